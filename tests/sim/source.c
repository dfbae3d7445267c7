/* Seeded sequences of records, and their encoding. */
#include "sim.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *const reason_names[SIM_REASONS] = {
	"active", "sbid",    "send",	   "dist_acc", "pipestall",
	"sync",	  "control", "inst_fetch", "ps_dep",   "other",
};

struct place {
	uint64_t address;
	double cumulative_weight;
	/* Weights, or the counts still to come. */
	double reasons[SIM_REASONS];
};

struct sim_source {
	struct sim_gt *gt;
	enum {
		WEIGHTED,
		EXACT,
		SPIN
	} kind;
	unsigned max_samples;
	uint64_t random;
	struct place *places;
	size_t count, first_unfinished;
};

static int find_reason(const struct sim_source *source, const char *name)
{
	for (int reason = 0; reason < SIM_REASONS; reason++) {
		if (strcmp(reason_names[reason], name) != 0)
			continue;
		bool has_field = reason != SIM_PS_DEP || source->gt->gpu->layout != SIM_PVC;
		return has_field ? reason : SIM_OTHER;
	}
	sim_die("unknown reason %s", name);
}

static double reason_sum(const struct place *place)
{
	double sum = 0;
	for (int reason = 0; reason < SIM_REASONS; reason++)
		sum += place->reasons[reason];
	return sum;
}

static void add_place(struct sim_source *source, struct place place, double weight)
{
	if (weight <= 0)
		return;
	double before = source->count ? source->places[source->count - 1].cumulative_weight : 0;
	place.cumulative_weight = before + weight;
	source->places[source->count++] = place;
}

/* Gives an address one to three reasons, the same ones under every seed. */
static void invent_reasons(const struct sim_source *source, struct place *place)
{
	uint64_t state = place->address;
	for (uint64_t i = 1 + sim_random(&state) % 3; i > 0; i--) {
		const char *name = reason_names[sim_random(&state) % SIM_REASONS];
		place->reasons[find_reason(source, name)] += (double)(i * i);
	}
}

static void parse_place(struct sim_source *source, const cJSON *json)
{
	sim_check_keys(json, " address weight reasons ");
	struct place place = { .address = sim_to_integer(sim_get(json, "address")) };
	const cJSON *reasons = sim_get(json, "reasons");
	if (!reasons)
		invent_reasons(source, &place);
	for (const cJSON *item = reasons ? reasons->child : NULL; item; item = item->next)
		place.reasons[find_reason(source, item->string)] += item->valuedouble;
	add_place(source, place, sim_number(json, "weight", reasons ? reason_sum(&place) : 1));
}

static void parse_places(struct sim_source *source, const cJSON *list)
{
	source->places = sim_alloc((size_t)cJSON_GetArraySize(list), sizeof(struct place));
	if (!cJSON_IsArray(list)) {
		parse_place(source, list);
		return;
	}
	for (const cJSON *item = list->child; item; item = item->next)
		parse_place(source, item);
}

static void parse_zipf(struct sim_source *source, const cJSON *json)
{
	if (json)
		sim_check_keys(json, " count base stride exponent ");
	uint64_t count = sim_integer(json, "count", 64);
	uint64_t base = sim_integer(json, "base", 0x100000);
	uint64_t stride = sim_integer(json, "stride", 16);
	double exponent = sim_number(json, "exponent", 1);

	source->places = sim_alloc(count, sizeof(struct place));
	for (uint64_t rank = 0; rank < count; rank++) {
		/* A prime factor scatters the hot addresses and visits each once. */
		struct place place = { .address = base + rank * 2654435761 % count * stride };
		invent_reasons(source, &place);
		add_place(source, place, pow((double)(rank + 1), -exponent));
	}
}

/* The header is "address" and then names of reasons. Nothing is quoted. */
static void parse_csv(struct sim_source *source, const char *path)
{
	char *text = sim_read_file(path, 0);
	char *rest = text;
	char *header = strsep(&rest, "\n");
	if (!rest || strcmp(strsep(&header, ","), "address") != 0)
		sim_die("%s is missing, or its first column is not \"address\"", path);

	int columns[SIM_REASONS], column_count = 0;
	while (header && column_count < SIM_REASONS)
		columns[column_count++] = find_reason(source, strsep(&header, ","));

	size_t lines = 1;
	for (const char *c = rest; *c; c++)
		lines += *c == '\n';
	source->places = sim_alloc(lines, sizeof(struct place));
	for (char *line; (line = strsep(&rest, "\n")) && *line;) {
		struct place place = { .address = strtoull(strsep(&line, ","), NULL, 0) };
		for (int column = 0; line && column < column_count; column++)
			place.reasons[columns[column]] += strtod(strsep(&line, ","), NULL);
		add_place(source, place, reason_sum(&place));
	}
	free(text);
}

struct sim_source *sim_source_create(struct sim_gt *gt, const cJSON *phase, unsigned max_samples)
{
	struct sim_source *source = sim_alloc(1, sizeof(*source));
	source->gt = gt;
	source->random = sim_random(&gt->random);
	if (sim_get(phase, "csv")) {
		source->kind = EXACT;
		parse_csv(source, sim_string(phase, "csv", NULL));
	} else if (sim_get(phase, "exact")) {
		source->kind = EXACT;
		parse_places(source, sim_get(phase, "exact"));
	} else if (sim_get(phase, "spin")) {
		source->kind = SPIN;
		parse_places(source, sim_get(phase, "spin"));
	} else if (sim_get(phase, "addresses")) {
		parse_places(source, sim_get(phase, "addresses"));
	} else {
		parse_zipf(source, sim_get(phase, "zipf"));
	}
	uint64_t samples = sim_integer(phase, "samples", source->kind == EXACT ? 255 : max_samples);
	if (!source->count || samples < 1 || samples > 255)
		sim_die("a phase needs an address with counts, and \"samples\" from 1 to 255");
	source->max_samples = (unsigned)samples;
	return source;
}

void sim_source_destroy(struct sim_source *source)
{
	if (source)
		free(source->places);
	free(source);
}

static double uniform(struct sim_source *source)
{
	return (double)(sim_random(&source->random) >> 11) * 0x1p-53;
}

static unsigned draw_samples(struct sim_source *source)
{
	return 1 + (unsigned)(uniform(source) * source->max_samples);
}

static struct place *draw_place(struct sim_source *source)
{
	size_t low = 0, high = source->count - 1;
	double point = uniform(source) * source->places[high].cumulative_weight;
	while (low < high) {
		size_t middle = (low + high) / 2;
		if (source->places[middle].cumulative_weight <= point)
			low = middle + 1;
		else
			high = middle;
	}
	return &source->places[low];
}

static void draw_counts(struct sim_source *source, const struct place *place, uint8_t *counts)
{
	double sum = reason_sum(place);
	for (unsigned left = draw_samples(source); left > 0; left--) {
		double point = uniform(source) * sum;
		int reason = 0;
		while (reason < SIM_REASONS - 1 && point >= place->reasons[reason])
			point -= place->reasons[reason++];
		counts[reason]++;
	}
}

static struct place *take_exact_counts(struct sim_source *source, struct place *place,
				       uint8_t *counts)
{
	while (reason_sum(place) < 1) {
		if (source->first_unfinished == source->count)
			return NULL;
		place = &source->places[source->first_unfinished];
		source->first_unfinished += reason_sum(place) < 1;
	}
	for (int reason = 0; reason < SIM_REASONS; reason++) {
		counts[reason] = (uint8_t)ceil(fmin(place->reasons[reason], draw_samples(source)));
		place->reasons[reason] -= counts[reason];
	}
	return place;
}

bool sim_source_next(struct sim_source *source, struct sim_record *ret)
{
	*ret = (struct sim_record){ .unread = true };
	struct place *place = draw_place(source);
	if (source->kind == WEIGHTED) {
		draw_counts(source, place, ret->counts);
	} else if (source->kind == EXACT) {
		place = take_exact_counts(source, place, ret->counts);
	} else {
		for (int reason = 0; reason < SIM_REASONS; reason++)
			ret->counts[reason] = (uint8_t)fmin(place->reasons[reason], 255);
	}
	if (!place)
		return false;
	ret->entry = sim_tally_entry(source->gt, place->address);
	return true;
}

unsigned sim_record_samples(const struct sim_record *record)
{
	unsigned samples = 0;
	for (int reason = 0; reason < SIM_REASONS; reason++)
		samples += record->counts[reason];
	return samples;
}

static void put_byte_at_bit(uint8_t *bytes, unsigned bit, unsigned value)
{
	bytes[bit / 8] |= (uint8_t)(value << bit % 8);
	bytes[bit / 8 + 1] |= (uint8_t)(value << bit % 8 >> 8);
}

void sim_record_encode(const struct sim_gt *gt, const struct sim_record *record, uint8_t *out)
{
	/* The first bit of each count, in the order of enum sim_reason, and of the end flag. */
	static const unsigned first_bits[][SIM_REASONS + 1] = {
		[SIM_PVC] = { 29, 77, 61, 69, 53, 85, 45, 93, 0, 37, 0 },
		[SIM_XE2] = { 101, 77, 61, 69, 53, 85, 45, 93, 29, 37, 112 },
		[SIM_XE3P] = { 133, 109, 93, 101, 85, 117, 77, 125, 61, 69, 144 },
	};
	const struct sim_gpu *gpu = gt->gpu;
	const unsigned *bits = first_bits[gpu->layout];
	uint8_t bytes[SIM_RECORD_BYTES] = { 0 };

	sim_store(bytes, 0, 8, gt->tally->entries[record->entry].address >> 3);
	for (int reason = 0; reason < SIM_REASONS; reason++)
		put_byte_at_bit(bytes, bits[reason], record->counts[reason]);
	put_byte_at_bit(bytes, bits[SIM_REASONS], gpu->layout != SIM_PVC);
	sim_store(bytes, SIM_RECORD_BYTES - 8, 8, gpu->unused_bits);
	memcpy(out, bytes, sim_min(sizeof(bytes), gpu->record_bytes));
}
