/* Pairs the samples of two runs: by kernel name, and then by offset or by source line. */
#include "diff/model.h"

/* One piece of code. Without the code itself, as in another tool's file, all of one name. */
struct code {
	/** An index into the comparison's kernels. */
	uint32_t kernel;
	bool is_known;
	bool is_in[EUSTALL_SIDES];
};

/* What decides how the samples of a name can be matched. */
struct evidence {
	bool has_lines[EUSTALL_SIDES];
	bool has_other_code;
};

struct matcher {
	struct eustall_diff *diff;
	/* Each table numbers the items of the array below it; `names` also the kernels. */
	struct eustall_intern names;
	EUSTALL_ARRAY(struct evidence) evidence;
	struct eustall_intern identities;
	EUSTALL_ARRAY(struct code) codes;
	struct eustall_intern kernel_ids;
	EUSTALL_ARRAY(uint32_t) code_of_id;
	struct eustall_intern positions;
	EUSTALL_ARRAY(struct eustall_pairing) pairings;
	/** Numbers the comparison's places. */
	struct eustall_intern place_keys;
};

enum sample_column {
	KERNEL_ID,
	POSITION,
	PERIOD,
	PATH,
	LINE,
	INSTRUCTION,
	COUNTS
};

static void matcher_deinit(struct matcher *matcher)
{
	eustall_intern_deinit(&matcher->names);
	eustall_intern_deinit(&matcher->identities);
	eustall_intern_deinit(&matcher->kernel_ids);
	eustall_intern_deinit(&matcher->positions);
	eustall_intern_deinit(&matcher->place_keys);
	free(matcher->evidence.items);
	free(matcher->codes.items);
	free(matcher->code_of_id.items);
	free(matcher->pairings.items);
}

static struct eustall_error *find_kernel(struct matcher *matcher, const char *name,
					 const char *short_name, uint32_t *ret)
{
	struct eustall_diff *diff = matcher->diff;
	EUSTALL_TRY(eustall_intern_add(&matcher->names, name, strlen(name) + 1, ret));
	if (*ret < diff->kernels.count)
		return NULL;
	struct eustall_diff_kernel kernel = { 0 };
	EUSTALL_TRY(eustall_diff_keep(diff, *name ? name : "?", &kernel.name));
	EUSTALL_TRY(eustall_diff_keep(diff, *short_name ? short_name : "?", &kernel.short_name));
	EUSTALL_TRY(EUSTALL_APPEND(&matcher->evidence, (struct evidence){ 0 }));
	return EUSTALL_APPEND(&diff->kernels, kernel);
}

static struct eustall_error *add_code(struct matcher *matcher, enum eustall_side side,
				      struct eustall_query *row)
{
	struct code code = { .is_known = eustall_query_int(row, 3) };
	EUSTALL_TRY(find_kernel(matcher, eustall_query_text(row, 1), eustall_query_text(row, 2),
				&code.kernel));
	matcher->evidence.items[code.kernel].has_lines[side] |= eustall_query_int(row, 5) != 0;

	uint32_t identity[2] = { code.kernel }, index;
	EUSTALL_TRY(eustall_diff_keep(matcher->diff, eustall_query_text(row, 4), &identity[1]));
	EUSTALL_TRY(eustall_intern_add(&matcher->identities, identity, sizeof(identity), &index));
	if (index == matcher->codes.count)
		EUSTALL_TRY(EUSTALL_APPEND(&matcher->codes, code));
	matcher->codes.items[index].is_in[side] = true;

	const int64_t id[] = { side, eustall_query_int(row, 0) };
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&matcher->kernel_ids, id, sizeof(id), &number));
	return EUSTALL_APPEND(&matcher->code_of_id, index);
}

static struct eustall_error *load_kernels(struct matcher *matcher, enum eustall_side side,
					  struct eustall_store *store)
{
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT id, name, short_name, has_code, identity, "
			     "EXISTS (SELECT 1 FROM instructions WHERE kernel = k.id AND line > 0) "
			     "FROM kernels AS k ORDER BY name, identity",
			     "")
		EUSTALL_TRY(add_code(matcher, side, row));
	return eustall_store_check(store);
}

static void choose_matches(struct matcher *matcher)
{
	for (size_t i = 0; i < matcher->codes.count; i++) {
		const struct code *code = &matcher->codes.items[i];
		if (!code->is_known || !code->is_in[EUSTALL_BEFORE] || !code->is_in[EUSTALL_AFTER])
			matcher->evidence.items[code->kernel].has_other_code = true;
	}
	for (size_t i = 0; i < matcher->evidence.count; i++) {
		const struct evidence *evidence = &matcher->evidence.items[i];
		if (!evidence->has_other_code)
			matcher->diff->kernels.items[i].match = EUSTALL_MATCH_OFFSET;
		else if (evidence->has_lines[EUSTALL_BEFORE] && evidence->has_lines[EUSTALL_AFTER])
			matcher->diff->kernels.items[i].match = EUSTALL_MATCH_LINE;
	}
}

/* What one stream counted at one location. */
struct sample {
	enum eustall_side side;
	/** EUSTALL_NOT_FOUND for a bare address. */
	uint32_t code;
	uint64_t position;
	struct eustall_counts counts;
	double weight;
};

static void add_to_change(struct eustall_change *change, const struct sample *sample)
{
	struct eustall_tally *tally = &change->sides[sample->side];
	uint64_t samples = eustall_counts_sum(&sample->counts);
	tally->samples = (int64_t)((uint64_t)tally->samples + samples);
	tally->corrected += (double)samples * sample->weight;
	tally->squares += (double)samples * sample->weight * sample->weight;
}

static void add_to_part(struct eustall_diff_part *part, const struct sample *sample)
{
	add_to_change(&part->change, sample);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		part->reasons[reason].corrected[sample->side] +=
			(double)sample->counts.of[reason] * sample->weight;
}

/* Bare addresses take part too: if code has moved, that can only widen the intervals. */
static struct eustall_error *add_to_pairing(struct matcher *matcher, const struct sample *sample)
{
	const uint64_t key[] = { sample->code, sample->position };
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&matcher->positions, key, sizeof(key), &index));
	if (index == matcher->pairings.count)
		EUSTALL_TRY(EUSTALL_APPEND(&matcher->pairings,
					   (struct eustall_pairing){ .group = sample->code }));
	struct eustall_pairing *pairing = &matcher->pairings.items[index];
	*(sample->side == EUSTALL_BEFORE ? &pairing->before : &pairing->after) +=
		(double)eustall_counts_sum(&sample->counts) /
		matcher->diff->runs[sample->side].dispersion;
	return NULL;
}

static struct eustall_error *add_to_place(struct matcher *matcher, uint32_t kernel,
					  const struct sample *sample, struct eustall_query *row)
{
	struct eustall_diff *diff = matcher->diff;
	struct eustall_diff_place place = {
		.kernel = kernel,
		.instruction = EUSTALL_NOT_FOUND,
		.line = eustall_query_int(row, LINE),
	};
	const char *path = place.line > 0 ? eustall_query_text(row, PATH) : "";
	uint64_t key[] = { kernel, sample->code, sample->position };
	if (diff->kernels.items[kernel].match == EUSTALL_MATCH_OFFSET) {
		place.offset = sample->position;
		EUSTALL_TRY(eustall_diff_keep(diff, eustall_query_text(row, INSTRUCTION),
					      &place.instruction));
	} else {
		/* The two builds often come from different checkouts. */
		uint32_t file_name;
		EUSTALL_TRY(eustall_diff_keep(diff, basename(path), &file_name));
		key[1] = file_name;
		key[2] = (uint64_t)place.line;
	}
	EUSTALL_TRY(eustall_diff_keep(diff, path, &place.file));

	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&matcher->place_keys, key, sizeof(key), &index));
	if (index == diff->places.count)
		EUSTALL_TRY(EUSTALL_APPEND(&diff->places, place));
	/* The later run's source is the one at hand. */
	if (place.line > 0) {
		diff->places.items[index].file = place.file;
		diff->places.items[index].line = place.line;
	}
	add_to_change(&diff->places.items[index].change, sample);
	return NULL;
}

static struct eustall_error *add_sample(struct matcher *matcher, enum eustall_side side,
					struct eustall_query *row)
{
	struct eustall_diff *diff = matcher->diff;
	struct sample sample = {
		.side = side,
		.code = EUSTALL_NOT_FOUND,
		.position = (uint64_t)eustall_query_int(row, POSITION),
		.weight = eustall_query_real(row, PERIOD) / diff->reference_period,
	};
	eustall_query_counts(row, COUNTS, &sample.counts);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		sample.counts.of[reason] *= diff->reasons >> reason & 1;
	if (!eustall_counts_sum(&sample.counts))
		return NULL;

	const int64_t id[] = { side, eustall_query_int(row, KERNEL_ID) };
	uint32_t number = eustall_intern_find(&matcher->kernel_ids, id, sizeof(id));
	if (number != EUSTALL_NOT_FOUND && !eustall_query_is_null(row, KERNEL_ID))
		sample.code = matcher->code_of_id.items[number];
	add_to_part(&diff->whole, &sample);
	EUSTALL_TRY(add_to_pairing(matcher, &sample));
	if (sample.code == EUSTALL_NOT_FOUND) {
		add_to_change(&diff->unnamed, &sample);
		return NULL;
	}

	uint32_t kernel = matcher->codes.items[sample.code].kernel;
	add_to_part(&diff->kernels.items[kernel].part, &sample);
	if (diff->kernels.items[kernel].match == EUSTALL_MATCH_NONE)
		return NULL;
	return add_to_place(matcher, kernel, &sample, row);
}

/* Not from ip_totals, which has already summed streams whose rates can differ. */
static struct eustall_error *load_samples(struct matcher *matcher, enum eustall_side side,
					  struct eustall_store *store)
{
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT l.kernel, ifnull(l.offset, l.address), " EUSTALL_PERIOD_SQL
		", f.path, i.line, i.text, " EUSTALL_REASON_COLUMNS " FROM samples AS s "
		"JOIN streams ON streams.id = s.stream "
		"JOIN locations AS l ON l.id = s.location "
		"LEFT JOIN instructions AS i USING (kernel, offset) "
		"LEFT JOIN files AS f ON f.id = i.file",
		"ii", (int64_t)matcher->diff->rates_known, (int64_t)matcher->diff->clocks_known)
		EUSTALL_TRY(add_sample(matcher, side, row));
	return eustall_store_check(store);
}

struct eustall_error *eustall_diff_match(struct eustall_diff *diff,
					 struct eustall_store *const *stores,
					 double *ret_excess_variance)
{
	struct matcher matcher EUSTALL_CLEANUP(matcher_deinit) = { .diff = diff };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(load_kernels(&matcher, side, stores[side]));
	choose_matches(&matcher);
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(load_samples(&matcher, side, stores[side]));

	size_t count = 0;
	for (size_t i = 0; i < matcher.pairings.count; i++) {
		struct eustall_pairing pairing = matcher.pairings.items[i];
		if (pairing.before > 0 && pairing.after > 0)
			matcher.pairings.items[count++] = pairing;
	}
	*ret_excess_variance = eustall_excess_variance(matcher.pairings.items, count);
	return NULL;
}
