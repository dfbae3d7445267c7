#include "judge/findings.h"

#include <inttypes.h>
#include <string.h>

#include "judge/launch_phrases.h"
#include "store/code.h"
#include "store/run.h"

/* A kernel with a smaller share of the run is not worth changing. */
#define NOTABLE_KERNEL 0.02
#define CAUSES_PER_KERNEL 2
/* Shares of a kernel's samples from which a statement is worth making. */
#define NOTABLE_CAUSE 0.15
#define NOTABLE_STALLS 0.1
/* Of the GPU's threads, and of a thread's lanes. */
#define LOW_FILL 0.5
#define LOW_LANES 0.75

static const struct {
	double notable;
	const char *predicate;
} reason_rules[EUSTALL_REASON_COUNT] = {
	[EUSTALL_REASON_ACTIVE] = { 0.7, "are executing, so stalls are not what limits it" },
	[EUSTALL_REASON_SBID] = { 0.25, "wait for earlier loads or long operations" },
	[EUSTALL_REASON_SEND] = { 0.15, "wait for room to send a memory message" },
	[EUSTALL_REASON_DIST_ACC] = { 0.2, "wait for a nearby arithmetic result" },
	[EUSTALL_REASON_PIPESTALL] = { 0.2, "wait for a busy arithmetic pipe" },
	[EUSTALL_REASON_SYNC] = { 0.1, "wait at a barrier" },
	[EUSTALL_REASON_CONTROL] = { 0.15, "wait for the branch unit" },
	[EUSTALL_REASON_INST_FETCH] = { 0.1, "wait for instructions to be fetched" },
	[EUSTALL_REASON_PS_DEP] = { 0.2, "wait for pixel ordering" },
	[EUSTALL_REASON_OTHER] = { 0.3, "stall for a reason that the GPU does not name" },
};

/* What a waited-for instruction is, by a word in its text. The first match wins. */
static const struct operation {
	const char *word;
	const char *noun;
	const char *cure;
} operations[] = {
	{ "dpas", "matrix multiply", "keep several independent accumulators going" },
	{ "atomic", "atomic", "combine values within the work-group first, and use fewer atomics" },
	{ "fence", "memory fence", "use fewer fences, or fences of a narrower scope" },
	{ "load.slm", "local memory load", "avoid bank conflicts, and reuse values in registers" },
	{ "store", "store", "write wider, and do not reuse its registers so soon" },
	{ "load", "load", "coalesce accesses, load earlier, or tile in local memory" },
	{ "math", "math function", "use native or lower-precision functions, or start it earlier" },
	{ "send", "memory access", "coalesce accesses, load earlier, or tile in local memory" },
	{ "", "instruction", "start it earlier, or put independent work behind it" },
};

struct kernel {
	/** EUSTALL_NULL for all the code that is unknown. */
	int64_t id;
	/** What its statements start with. */
	struct eustall_phrase prefix;
	int64_t samples;
	struct eustall_counts counts;
};

struct search {
	struct eustall_store *store;
	struct eustall_findings *findings;
	/** What each finding is ranked by, in samples. */
	double weights[EUSTALL_MAX_FINDINGS];
	bool out_of_memory;
};

static bool would_place(const struct search *search, double weight)
{
	return search->findings->count < EUSTALL_MAX_FINDINGS ||
	       weight > search->weights[EUSTALL_MAX_FINDINGS - 1];
}

static void finding_deinit(struct eustall_finding *finding)
{
	free(finding->statement);
	free(finding->evidence);
}

static void place(struct search *search, double weight, struct eustall_finding finding,
		  const char *statement, const char *evidence)
{
	struct eustall_findings *findings = search->findings;
	if (!would_place(search, weight))
		return;
	if (findings->count == EUSTALL_MAX_FINDINGS)
		finding_deinit(&findings->items[--findings->count]);
	finding.statement = strdup(statement);
	finding.evidence = strdup(evidence);
	search->out_of_memory |= !finding.statement || !finding.evidence;

	size_t position = findings->count++;
	for (; position > 0 && search->weights[position - 1] < weight; position--) {
		findings->items[position] = findings->items[position - 1];
		search->weights[position] = search->weights[position - 1];
	}
	findings->items[position] = finding;
	search->weights[position] = weight;
}

static struct eustall_finding about(const struct kernel *kernel, const char *kind, int64_t samples,
				    const char *cure)
{
	return (struct eustall_finding){ kind,	       kernel->id, EUSTALL_NULL, EUSTALL_NULL,
					 EUSTALL_NULL, samples,	   .cure = cure };
}

static struct eustall_phrase locate(struct eustall_finding *finding,
				    const struct eustall_peak_row *peak)
{
	finding->offset = peak->offset;
	finding->file_id = peak->file_id;
	finding->line = peak->line;
	if (peak->file && peak->line > 0)
		return eustall_phrase_line(peak->file, peak->line);
	if (peak->offset == EUSTALL_NULL)
		return eustall_phrase("0x%" PRIx64, (uint64_t)peak->address);
	return eustall_phrase("+0x%" PRIx64, (uint64_t)peak->offset);
}

static struct eustall_phrase count_of(const struct kernel *kernel, int64_t samples,
				      const char *reason)
{
	return eustall_phrase("%s of %s samples are %s",
			      eustall_format_count((uint64_t)samples).text,
			      eustall_format_count((uint64_t)kernel->samples).text, reason);
}

static const struct operation *find_operation(const char *instruction)
{
	const struct operation *operation = operations;
	while (!strstr(instruction, operation->word))
		operation++;
	return operation;
}

static void place_cause(struct search *search, const struct kernel *kernel,
			const struct eustall_cause_row *cause)
{
	const struct operation *operation = find_operation(eustall_or_empty(cause->instruction));
	struct eustall_finding finding = about(kernel, "wait", cause->stalls, operation->cure);
	struct eustall_phrase where =
		locate(&finding, &(struct eustall_peak_row){ cause->offset, cause->file_id,
							     cause->file, cause->line });
	struct eustall_phrase statement = eustall_phrase(
		"%s%d%% of samples wait for the %s%s at %s%s", kernel->prefix.text,
		eustall_whole_percent(cause->stalls, kernel->samples), operation->noun,
		cause->count > 1 ? "s" : "", where.text,
		cause->shared_stalls > cause->stalls / 2 ? " (one of several possible causes)"
							 : "");
	struct eustall_phrase evidence = eustall_phrase(
		"%s %s+0x%" PRIx64, count_of(kernel, cause->stalls, "sbid stalls").text,
		cause->count > 1 ? "caused on that line, most by the instruction at "
				 : "caused by the instruction at ",
		(uint64_t)finding.offset);
	place(search, (double)cause->stalls, finding, statement.text, evidence.text);
}

/* Returns whether any cause was notable. */
static bool find_causes(struct search *search, const struct kernel *kernel)
{
	int count = 0;
	EUSTALL_FOR_EACH(cause,
			 eustall_select_token_causes(search->store, kernel->id,
						     NOTABLE_CAUSE * (double)kernel->samples))
		if (count++ < CAUSES_PER_KERNEL)
			place_cause(search, kernel, cause);
	return count;
}

static void find_reason(struct search *search, const struct kernel *kernel,
			enum eustall_reason reason)
{
	const struct eustall_reason_info *info = &eustall_reasons[reason];
	int64_t samples = (int64_t)kernel->counts.of[reason];
	if ((double)samples < reason_rules[reason].notable * (double)kernel->samples ||
	    !would_place(search, (double)samples))
		return;
	struct eustall_peak_row peak =
		kernel->id == EUSTALL_NULL
			? eustall_store_hottest_unknown(search->store, reason)
			: eustall_store_hottest_line(search->store, kernel->id, reason);
	if (peak.samples == EUSTALL_NULL)
		return;
	struct eustall_finding finding = about(kernel, info->name, samples, info->cure);
	struct eustall_phrase where = locate(&finding, &peak);
	bool concentrated = peak.samples > samples / 2 && reason != EUSTALL_REASON_ACTIVE;
	const char *extent = peak.samples < samples ? ", mostly at " : ", all at ";
	struct eustall_phrase statement = eustall_phrase(
		"%s%d%% of samples %s%s%s", kernel->prefix.text,
		eustall_whole_percent(samples, kernel->samples), reason_rules[reason].predicate,
		concentrated ? extent : "", concentrated ? where.text : "");
	struct eustall_phrase evidence = eustall_phrase(
		"%s, %s of them at %s", count_of(kernel, samples, info->name).text,
		peak.samples < samples ? eustall_phrase_count(peak.samples).text : "all",
		where.text);
	place(search, (double)samples, finding, statement.text, evidence.text);
}

/* The counts cannot say how much these two cost, so they rank by a guess that keeps them modest. */
static void find_properties(struct search *search, const struct kernel *kernel,
			    const struct eustall_kernel_total_row *row)
{
	const uint64_t *counts = kernel->counts.of;
	int64_t memory = (int64_t)(counts[EUSTALL_REASON_SBID] + counts[EUSTALL_REASON_SEND]);
	int64_t stalled = kernel->samples - (int64_t)counts[EUSTALL_REASON_ACTIVE];
	double weight = NOTABLE_CAUSE * (double)kernel->samples;
	if (row->spill_bytes > 0)
		place(search, weight,
		      about(kernel, "spill", memory,
			    "keep fewer values live, or compile with a narrower SIMD width "
			    "or more registers"),
		      eustall_phrase("%sthe compiler spills %s bytes of registers to memory",
				     kernel->prefix.text,
				     eustall_phrase_count(row->spill_bytes).text)
			      .text,
		      count_of(kernel, memory, "sbid or send, where spills show").text);
	if (row->threads_per_eu > 0 && row->threads_per_eu <= row->max_threads_per_eu / 2 &&
	    (double)stalled >= NOTABLE_STALLS * (double)kernel->samples)
		place(search, weight,
		      about(kernel, "registers", stalled,
			    "compile with fewer registers, unless it then spills"),
		      eustall_phrase("%sits %s registers halve the threads, to %" PRId64
				     " of %" PRId64 " per EU",
				     kernel->prefix.text, eustall_phrase_count(row->registers).text,
				     row->threads_per_eu, row->max_threads_per_eu)
			      .text,
		      count_of(kernel, stalled, "stalls, which more threads could hide").text);
}

static void find_geometry(struct search *search, const struct kernel *kernel,
			  const struct eustall_kernel_total_row *row)
{
	EUSTALL_ROWS(shape) = eustall_select_geometries(search->store, kernel->id);
	if (!eustall_rows_next(shape))
		return;
	struct eustall_phrase launched =
		eustall_phrase("launched %s as %s", eustall_phrase_times(shape->launches).text,
			       eustall_phrase_geometry(shape).text);
	if (shape->lane_share <= LOW_LANES)
		place(search, (1 - shape->lane_share) * (double)kernel->samples,
		      about(kernel, "lanes", kernel->samples,
			    "make the work-group size a multiple of the SIMD width"),
		      eustall_phrase(
			      "%sits work-groups leave %.0f%% of the SIMD%" PRId64 " lanes idle",
			      kernel->prefix.text, 100 * (1 - shape->lane_share), row->simd_width)
			      .text,
		      launched.text);
	double fill =
		eustall_or_nan(shape->resident_threads) / eustall_or_nan(shape->capacity_threads);
	if (!(fill <= LOW_FILL) || !shape->limited_by ||
	    strcmp(shape->limited_by, "registers") == 0)
		return;
	bool is_small = strcmp(shape->limited_by, "launch") == 0,
	     lacks_memory = strcmp(shape->limited_by, "local_memory") == 0;
	struct eustall_phrase limit =
		lacks_memory ? eustall_phrase("each group takes %s bytes of local memory",
					      eustall_phrase_count(shape->local_memory_bytes).text)
			     : eustall_phrase("%s",
					      is_small ? "its launches have too few work-items"
						       : "its groups do not fit an Xe-core evenly");
	const char *cure =
		is_small
			? "launch more work-items at once, for instance by batching, or give each less to do"
		: lacks_memory ? "use less local memory, or share it among more work-items"
			       : "make the work-groups smaller";
	double stalled = (double)kernel->samples - (double)kernel->counts.of[EUSTALL_REASON_ACTIVE];
	place(search, (1 - fill) * stalled, about(kernel, "occupancy", kernel->samples, cure),
	      eustall_phrase(
		      "%sit can fill at most %d%% of the GPU, because %s", kernel->prefix.text,
		      eustall_whole_percent(shape->resident_threads, shape->capacity_threads),
		      limit.text)
		      .text,
	      eustall_phrase("%s: at most %s of %s threads at a time", launched.text,
			     eustall_phrase_count(shape->resident_threads).text,
			     eustall_phrase_count(shape->capacity_threads).text)
		      .text);
}

static void examine(struct search *search, const struct eustall_kernel_total_row *row)
{
	struct kernel kernel = { .id = row->id,
				 .samples = row->sums.samples,
				 .counts = row->sums.counts };
	if (row->short_name)
		kernel.prefix = eustall_phrase("%s: ", eustall_phrase_name(row->short_name).text);
	else if (eustall_store_overview(search->store)->groups > 1)
		kernel.prefix = eustall_phrase("Unknown code: ");

	bool explained = kernel.id != EUSTALL_NULL && find_causes(search, &kernel);
	for (enum eustall_reason reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (reason != EUSTALL_REASON_SBID || !explained)
			find_reason(search, &kernel, reason);
	find_properties(search, &kernel, row);
	find_geometry(search, &kernel, row);
}

struct eustall_error *eustall_findings_collect(struct eustall_store *store,
					       struct eustall_findings *findings)
{
	struct search search = { store, findings };
	double least = fmax(EUSTALL_MIN_SAMPLES,
			    NOTABLE_KERNEL * (double)eustall_store_overview(store)->sums.samples);
	EUSTALL_FOR_EACH(kernel, eustall_select_kernel_totals(store, NULL, EUSTALL_FINDING_KERNELS))
		if ((double)kernel->sums.samples >= least && strcmp(kernel->kind, "ambiguous") != 0)
			examine(&search, kernel);
	return search.out_of_memory ? eustall_error_nomem() : eustall_store_check(store);
}

void eustall_findings_deinit(struct eustall_findings *findings)
{
	while (findings->count)
		finding_deinit(&findings->items[--findings->count]);
}
