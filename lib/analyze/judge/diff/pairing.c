/* Finds each kernel of one run in the other. eustall-diff(1) gives the rules. */
#include <inttypes.h>

#include "judge/diff/pairing.h"
#include "store/launches.h"

/* Finding where a kernel starts takes its listing, so it is done for the busiest only. */
#define MOST_SITES 200

struct pairing {
	struct eustall_diff *diff;
	struct eustall_diff_inputs *inputs;
	EUSTALL_ARRAY(struct eustall_member) members;
	/** Keys of side and identity, numbered as `members`. */
	struct eustall_intern identities;
	/** The kernels before this one were paired by more than their names. */
	size_t first_by_name_alone;
};

static void pairing_deinit(struct pairing *pairing)
{
	free(pairing->members.items);
	eustall_intern_deinit(&pairing->identities);
}

static struct eustall_error *find_member(struct pairing *pairing, enum eustall_side side,
					 const char *identity, const char *name, const char *label,
					 struct eustall_member **ret)
{
	struct eustall_member member = { side, EUSTALL_NULL, .file = EUSTALL_NOT_FOUND,
					 .kernel = EUSTALL_NOT_FOUND };
	uint32_t index;
	EUSTALL_TRY(eustall_diff_keep(pairing->diff, identity, &member.identity));
	EUSTALL_TRY(
		eustall_diff_keep(pairing->diff, eustall_unless_empty(name) ?: "?", &member.name));
	EUSTALL_TRY(eustall_diff_keep(pairing->diff, eustall_unless_empty(label) ?: "?",
				      &member.label));
	EUSTALL_TRY(eustall_member_find_stem(pairing->diff, eustall_or_empty(name), &member));
	const uint32_t key[] = { side, member.identity };
	EUSTALL_TRY(eustall_intern_add(&pairing->identities, key, sizeof(key), &index));
	while (pairing->members.count <= index)
		EUSTALL_TRY(EUSTALL_APPEND(&pairing->members, member));
	*ret = &pairing->members.items[index];
	return NULL;
}

/* The busiest come first. */
static struct eustall_error *read_members(struct pairing *pairing, enum eustall_side side)
{
	struct eustall_store *store = pairing->inputs->stores[side];
	struct eustall_member *member;
	EUSTALL_FOR_EACH(
		row, eustall_select_kernel_totals(store, EUSTALL_LOCATION_CODE, EUSTALL_NO_LIMIT)) {
		EUSTALL_TRY(
			find_member(pairing, side, row->identity, row->name, row->label, &member));
		member->id = row->id;
		member->has_code = row->has_code;
		member->samples = row->sums.samples;
		memcpy(member->shape,
		       (int64_t[]){ row->size_bytes, row->simd_width, row->registers,
				    row->local_memory_bytes },
		       sizeof(member->shape));
		struct eustall_kernel_launch_row launches =
			eustall_store_kernel_launches(store, row->id);
		member->launches = eustall_value_if(eustall_kernel_uses(&launches) > 0 &&
							    launches.samples == row->sums.samples,
						    eustall_kernel_uses(&launches));
		member->is_drawn = launches.draws > 0;
	}
	EUSTALL_FOR_EACH(row, eustall_select_unsampled_kernels(store)) {
		EUSTALL_TRY(find_member(pairing, side, row->identity, row->name, row->short_name,
					&member));
		member->launches = eustall_kernel_uses(row);
		member->is_drawn = row->draws > 0;
	}
	EUSTALL_FOR_EACH(row, eustall_select_candidates(store, false)) {
		EUSTALL_TRY(find_member(pairing, side, row->identity, row->name, row->short_name,
					&member));
		member->ambiguous_samples = row->samples;
	}
	return eustall_store_check(store);
}

/* Marks the members of one run that a name means, and returns whether there are any. */
static bool mark_meant(const struct pairing *pairing, enum eustall_side side, const char *glob,
		       bool *marks)
{
	bool any = false;
	for (int only_whole = 1; only_whole >= 0 && !any; only_whole--) {
		for (size_t i = 0; i < pairing->members.count; i++) {
			const struct eustall_member *member = &pairing->members.items[i];
			if (member->side != side || member->id == EUSTALL_NULL)
				continue;
			struct eustall_kernel_row row =
				eustall_store_kernel(pairing->inputs->stores[side], member->id);
			any |= marks[i] = eustall_kernel_matches(glob, &row, only_whole);
		}
	}
	return any;
}

/* Pairs that share a kernel join, as when two kernels were fused into one. */
static struct eustall_error *join_marked(struct pairing *pairing, const bool *marks)
{
	uint32_t kernel;
	EUSTALL_TRY(eustall_diff_add_kernel(pairing->diff, EUSTALL_PAIRED_BY_OPTION, &kernel));
	struct eustall_member *members = pairing->members.items;
	for (size_t i = 0; i < pairing->members.count; i++) {
		uint32_t earlier = members[i].kernel;
		if (!marks[i] || earlier == kernel)
			continue;
		members[i].kernel = kernel;
		for (size_t j = 0; earlier != EUSTALL_NOT_FOUND && j < pairing->members.count; j++)
			if (members[j].kernel == earlier)
				members[j].kernel = kernel;
	}
	return NULL;
}

/* A name can hold "=" too, so each one is tried. */
static struct eustall_error *pair_by_option(struct pairing *pairing, const char *text)
{
	char *old EUSTALL_AUTO(free) = strdup(text);
	bool *marks EUSTALL_AUTO(free) = calloc(pairing->members.count + 1, sizeof(*marks));
	if (!old || !marks)
		return eustall_error_nomem();
	bool has_old = false;
	for (char *sign = strchr(old, '='); sign; sign = strchr(sign + 1, '=')) {
		*sign = '\0';
		if (mark_meant(pairing, EUSTALL_BEFORE, old, marks)) {
			if (mark_meant(pairing, EUSTALL_AFTER, sign + 1, marks))
				return join_marked(pairing, marks);
			has_old = true;
		}
		*sign = '=';
	}
	return eustall_error_new("--pair %s: no kernel with samples in the run %s has the %s name; "
				 "'eustall analyze --by kernel' lists them",
				 text, has_old ? "after" : "before", has_old ? "second" : "first");
}

/* A lambda's label is function@file:line. Gives NULL for other kernels. */
static const char *end_of_function(const struct pairing *pairing,
				   const struct eustall_member *member)
{
	return strchr(eustall_diff_string(pairing->diff, member->label), '@');
}

static struct eustall_error *find_site(struct pairing *pairing, struct eustall_member *member)
{
	const struct eustall_kernel_view *view;
	EUSTALL_TRY(eustall_run_view_listing(pairing->inputs->views[member->side], member->id,
					     false, &view));
	struct eustall_view_frame site = view->first_site;
	if (!site.line)
		return NULL;
	const char *colon = strchr(eustall_or_empty(end_of_function(pairing, member)), ':');
	member->line = colon ? (uint32_t)strtoul(colon + 1, NULL, 10) : site.line;
	member->is_line_followed = true;
	EUSTALL_TRY(eustall_diff_keep(pairing->diff, basename(site.file->path), &member->file));
	if (member->side == EUSTALL_BEFORE) {
		const struct eustall_line_map *map;
		EUSTALL_TRY(eustall_diff_line_map(pairing->inputs, site.file->id, &map));
		member->is_line_followed = map->later_lines.count;
		member->line = eustall_line_map_follow(map, member->line);
	}
	return NULL;
}

/* The run after comes first, since lines are followed into its files. */
static struct eustall_error *find_sites(struct pairing *pairing)
{
	for (int side = EUSTALL_AFTER; side >= EUSTALL_BEFORE; side--) {
		for (size_t i = 0, found = 0; i < pairing->members.count && found < MOST_SITES;
		     i++) {
			struct eustall_member *member = &pairing->members.items[i];
			if ((int)member->side != side || member->kernel != EUSTALL_NOT_FOUND ||
			    member->id == EUSTALL_NULL)
				continue;
			EUSTALL_TRY(find_site(pairing, member));
			found++;
		}
	}
	return NULL;
}

/* What two members have in common if they are one kernel. */
enum trait {
	NAME = 1 << 0,
	CODE = 1 << 1,
	SHAPE = 1 << 2,
	FUNCTION = 1 << 3,
	FOLLOWED_LINE = 1 << 4,
	LINE = 1 << 5,
	LAUNCH_FUNCTION = 1 << 6,
	LAUNCH_LINE = 1 << 7,
	/** The name, without the numbers that a compiler put into it. */
	STEM = 1 << 8,
};

/* Among which members of a run one must be alone with its traits. */
enum rivals {
	NO_RIVALS,
	UNPAIRED_RIVALS,
	ALL_RIVALS
};

struct rule {
	unsigned traits;
	enum rivals rivals;
	enum eustall_pairing_rule name;
};

/* Returns false unless all of its launches come from one known site. */
static bool add_launch_site(const struct pairing *pairing, const struct eustall_member *member,
			    bool with_line, struct eustall_phrase *key)
{
	EUSTALL_ROWS(site) =
		eustall_select_kernel_sites(pairing->inputs->stores[member->side], member->id);
	if (!eustall_rows_next(site) || !site->site_function)
		return false;
	eustall_phrase_append(key, "%" PRId64 " %s %s", with_line ? site->site_line : 0,
			      basename(eustall_or_empty(site->site_file)), site->site_function);
	return !eustall_rows_next(site);
}

/* Empty if the member lacks one of the traits. */
static struct eustall_phrase key_of(const struct pairing *pairing,
				    const struct eustall_member *member, unsigned traits)
{
	const struct eustall_phrase none = { 0 };
	const char *label = eustall_diff_string(pairing->diff, member->label);
	const char *end = end_of_function(pairing, member);
	if ((traits & ~(NAME | CODE) && member->id == EUSTALL_NULL) ||
	    (traits & SHAPE && member->shape[0] == EUSTALL_NULL) || (traits & FUNCTION && !end) ||
	    (traits & LINE && !member->line) ||
	    (traits & FOLLOWED_LINE && !member->is_line_followed))
		return none;
	bool has_stem = member->stem != EUSTALL_NOT_FOUND;
	/* Without code the identity is only the name, whose number may have passed to another. */
	if (traits & CODE && has_stem && !member->has_code)
		return none;
	uint32_t name = traits & STEM && has_stem ? member->stem : member->name;
	struct eustall_phrase key = eustall_phrase("%u %u ", traits & (NAME | STEM) ? name : 0,
						   traits & CODE ? member->identity : 0);
	for (size_t i = 0; traits & SHAPE && i < EUSTALL_ARRAY_SIZE(member->shape); i++)
		eustall_phrase_append(&key, "%" PRId64 " ", member->shape[i]);
	if (traits & LINE)
		eustall_phrase_append(&key, "%u:%u ", member->file, member->line);
	if (traits & FUNCTION)
		eustall_phrase_append(&key, "%.*s", (int)(end - label + strcspn(end, ":")), label);
	if (traits & LAUNCH_FUNCTION &&
	    !add_launch_site(pairing, member, traits & LAUNCH_LINE, &key))
		return none;
	return key;
}

/* The members that have one key. */
struct group {
	uint32_t unpaired[EUSTALL_SIDES];
	uint32_t all[EUSTALL_SIDES];
	uint32_t kernel;
};

static bool forms_kernel(const struct group *group, const struct rule *rule)
{
	for (int side = 0; rule->name != EUSTALL_PAIRED_NOT && side < EUSTALL_SIDES; side++)
		if (!group->unpaired[side] ||
		    (rule->rivals != NO_RIVALS && group->unpaired[side] > 1) ||
		    (rule->rivals == ALL_RIVALS && group->all[side] > 1))
			return false;
	return true;
}

static bool may_pair(const struct pairing *pairing)
{
	bool has_unpaired[EUSTALL_SIDES] = { 0 };
	for (size_t i = 0; i < pairing->members.count; i++)
		has_unpaired[pairing->members.items[i].side] |=
			pairing->members.items[i].kernel == EUSTALL_NOT_FOUND;
	return has_unpaired[EUSTALL_BEFORE] && has_unpaired[EUSTALL_AFTER];
}

static struct eustall_error *apply_rule(struct pairing *pairing, const struct rule *rule)
{
	size_t count = pairing->members.count;
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	struct group *groups EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*groups));
	uint32_t *group_of EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*group_of));
	if (!groups || !group_of)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct eustall_member *member = &pairing->members.items[i];
		bool is_unpaired = member->kernel == EUSTALL_NOT_FOUND;
		group_of[i] = EUSTALL_NOT_FOUND;
		if (!is_unpaired && rule->rivals != ALL_RIVALS)
			continue;
		struct eustall_phrase key = key_of(pairing, member, rule->traits);
		if (!*key.text)
			continue;
		EUSTALL_TRY(eustall_intern_add(&keys, key.text, strlen(key.text), &group_of[i]));
		groups[group_of[i]].all[member->side]++;
		groups[group_of[i]].unpaired[member->side] += is_unpaired;
		groups[group_of[i]].kernel = EUSTALL_NOT_FOUND;
	}
	for (size_t i = 0; i < count; i++) {
		if (group_of[i] == EUSTALL_NOT_FOUND || !forms_kernel(&groups[group_of[i]], rule))
			continue;
		struct group *group = &groups[group_of[i]];
		if (group->kernel == EUSTALL_NOT_FOUND)
			EUSTALL_TRY(
				eustall_diff_add_kernel(pairing->diff, rule->name, &group->kernel));
		pairing->members.items[i].kernel = group->kernel;
	}
	return NULL;
}

/* Lambdas are numbered in their function, so a name alone can lead to another one. */
static struct eustall_error *apply_rules(struct pairing *pairing)
{
	static const struct rule rules[] = {
		{ NAME | CODE, NO_RIVALS, EUSTALL_PAIRED_BY_NAME },
		{ STEM | SHAPE, UNPAIRED_RIVALS, EUSTALL_PAIRED_BY_NAME },
		{ FUNCTION | SHAPE, UNPAIRED_RIVALS, EUSTALL_PAIRED_BY_SOURCE },
		{ LINE | FOLLOWED_LINE, UNPAIRED_RIVALS, EUSTALL_PAIRED_BY_SOURCE },
		{ NAME, NO_RIVALS, EUSTALL_PAIRED_BY_NAME },
		{ LINE, UNPAIRED_RIVALS, EUSTALL_PAIRED_BY_SOURCE },
		{ FUNCTION, ALL_RIVALS, EUSTALL_PAIRED_BY_SOURCE },
		{ LAUNCH_FUNCTION | LAUNCH_LINE, ALL_RIVALS, EUSTALL_PAIRED_BY_LAUNCH },
		{ LAUNCH_FUNCTION, ALL_RIVALS, EUSTALL_PAIRED_BY_LAUNCH },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(rules) && may_pair(pairing); i++) {
		if (rules[i].traits & FOLLOWED_LINE)
			EUSTALL_TRY(find_sites(pairing));
		if (rules[i].traits == NAME) {
			EUSTALL_TRY(eustall_pair_by_stem(pairing->diff, pairing->members.items,
							 pairing->members.count));
			pairing->first_by_name_alone = pairing->diff->kernels.count;
		}
		EUSTALL_TRY(apply_rule(pairing, &rules[i]));
	}
	return apply_rule(pairing, &(struct rule){ NAME, NO_RIVALS, EUSTALL_PAIRED_NOT });
}

/* Several builds go by the label of the busiest, without what told it from the others. */
static struct eustall_error *name_kernel(struct eustall_diff *diff,
					 struct eustall_diff_kernel *kernel,
					 const struct eustall_member *member)
{
	uint32_t *label = &kernel->labels[member->side];
	if (*label == EUSTALL_NOT_FOUND) {
		kernel->names[member->side] = member->name;
		*label = member->label;
		return NULL;
	}
	struct eustall_phrase text = eustall_phrase("%s", eustall_diff_string(diff, *label));
	char *digest = strrchr(text.text, '#');
	if (member->name != kernel->names[member->side]) {
		if (kernel->rule == EUSTALL_PAIRED_BY_OPTION)
			eustall_phrase_append(&text, " + %s",
					      eustall_diff_string(diff, member->label));
	} else if (digest && digest > text.text) {
		*digest = '\0';
	}
	return eustall_diff_keep(diff, text.text, label);
}

static struct eustall_error *add_builds(struct pairing *pairing)
{
	struct eustall_diff *diff = pairing->diff;
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	for (size_t i = 0; i < pairing->members.count; i++) {
		const struct eustall_member *member = &pairing->members.items[i];
		struct eustall_diff_kernel *kernel = &diff->kernels.items[member->kernel];
		kernel->is_sum |= member->id != EUSTALL_NULL &&
				  kernel->labels[member->side] != EUSTALL_NOT_FOUND;
		kernel->stem = member->stem;
		EUSTALL_TRY(name_kernel(diff, kernel, member));
		if (kernel->rule == EUSTALL_PAIRED_BY_NAME &&
		    member->name != kernel->names[EUSTALL_BEFORE] &&
		    member->stem != EUSTALL_NOT_FOUND)
			kernel->rule = EUSTALL_PAIRED_BY_STEM;
		kernel->part.has_short_launches[member->side] =
			diff->runs[member->side].coverage.has_short_launches;
		kernel->part.is_drawn |= member->is_drawn;
		int64_t *launches = &kernel->part.launches[member->side];
		*launches = eustall_value_if(
			*launches != EUSTALL_NULL && member->launches != EUSTALL_NULL,
			eustall_or_zero(*launches) + eustall_or_zero(member->launches));
		kernel->part.possible_samples[member->side] += member->ambiguous_samples;
		if (member->id == EUSTALL_NULL)
			continue;

		const uint32_t key[] = { member->kernel, member->identity };
		uint32_t index;
		EUSTALL_TRY(eustall_intern_add(&keys, key, sizeof(key), &index));
		while (diff->builds.count <= index) {
			EUSTALL_TRY(EUSTALL_APPEND(
				&diff->builds,
				(struct eustall_diff_build){ member->kernel,
							     kernel->first_build,
							     member->has_code,
							     { EUSTALL_NULL, EUSTALL_NULL } }));
			kernel->first_build = index;
		}
		diff->builds.items[index].ids[member->side] = member->id;
	}
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		int64_t *launches = kernel->part.launches;
		if (launches[EUSTALL_BEFORE] <= 0 || launches[EUSTALL_AFTER] <= 0)
			launches[EUSTALL_BEFORE] = launches[EUSTALL_AFTER] = 0;
	}
	return NULL;
}

/* A lambda that moved may have got its number from another, if its function gained or lost one. */
static struct eustall_error *doubt_lambdas(const struct pairing *pairing)
{
	struct eustall_diff *diff = pairing->diff;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		const char *label = eustall_or_empty(eustall_diff_latest(diff, kernel->labels));
		if (!strchr(label, '@'))
			continue;
		struct eustall_phrase function = eustall_phrase("%s", label);
		EUSTALL_TRY(eustall_intern_add(&diff->strings, function.text,
					       strcspn(function.text, "@"), &kernel->stem));
	}
	bool *has_odd_one EUSTALL_AUTO(free) =
		calloc(eustall_intern_count(&diff->strings) + 1, sizeof(*has_odd_one));
	if (!has_odd_one)
		return eustall_error_nomem();
	for (size_t i = 0; i < diff->kernels.count; i++)
		if (diff->kernels.items[i].stem != EUSTALL_NOT_FOUND)
			has_odd_one[diff->kernels.items[i].stem] |=
				diff->kernels.items[i].rule == EUSTALL_PAIRED_NOT;
	for (size_t i = pairing->first_by_name_alone; i < diff->kernels.count; i++) {
		struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		if (kernel->rule == EUSTALL_PAIRED_BY_NAME && kernel->stem != EUSTALL_NOT_FOUND &&
		    has_odd_one[kernel->stem] &&
		    kernel->labels[EUSTALL_BEFORE] != kernel->labels[EUSTALL_AFTER])
			kernel->rule = EUSTALL_PAIRED_BY_GUESS;
	}
	return NULL;
}

struct eustall_error *eustall_diff_pair(struct eustall_diff *diff,
					struct eustall_diff_inputs *inputs)
{
	struct pairing pairing EUSTALL_CLEANUP(
		pairing_deinit) = { diff, inputs, .first_by_name_alone = SIZE_MAX };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(read_members(&pairing, side));
	for (size_t i = 0; i < diff->options.pair_count; i++)
		EUSTALL_TRY(pair_by_option(&pairing, diff->options.pairs[i]));
	EUSTALL_TRY(apply_rules(&pairing));
	EUSTALL_TRY(add_builds(&pairing));
	EUSTALL_TRY(doubt_lambdas(&pairing));
	return eustall_store_check(inputs->stores[EUSTALL_BEFORE])
		       ?: eustall_store_check(inputs->stores[EUSTALL_AFTER]);
}
