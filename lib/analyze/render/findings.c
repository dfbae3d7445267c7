#include "render/findings.h"

#include <inttypes.h>
#include <string.h>

#include "render/views.h"

#define KERNELS_CONSIDERED 12
/* Shares of a kernel's samples from which a statement is worth making. */
#define NOTABLE_CAUSE 0.15
#define NOTABLE_STALLS 0.1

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
	/** -1 for all the code that is unknown. */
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
	return (struct eustall_finding){ kind, kernel->id, -1, -1, -1, samples, .cure = cure };
}

static int64_t index_at(struct eustall_query *row, int column)
{
	return eustall_query_is_null(row, column) ? -1 : eustall_query_int(row, column);
}

/* Takes the columns offset, file_id, line and file. */
static struct eustall_phrase locate(struct eustall_finding *finding, struct eustall_query *row)
{
	finding->offset = index_at(row, 0);
	finding->file_id = index_at(row, 1);
	finding->line = index_at(row, 2);
	if (finding->file_id >= 0 && finding->line > 0)
		return eustall_phrase_line(eustall_query_text(row, 3), finding->line);
	return eustall_phrase("+0x%" PRIx64, (uint64_t)finding->offset);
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

/* Causes go by line where there are lines. The bare columns come from the row with the maximum. */
static const char causes_sql[] =
	"SELECT offset, file_id, line, file, instruction, sum(stalls), count(*), max(stalls),"
	" iif(line IS NULL, sum(shared_stalls), (SELECT shared_stalls FROM cause_line_totals AS l"
	"  WHERE (l.kernel_id, l.reason, l.file_id, l.line) = (?1, 'sbid', c.file_id, c.line)))"
	" FROM cause_totals AS c WHERE kernel_id = ?1 AND reason = 'sbid' AND offset IS NOT NULL"
	" GROUP BY file_id, line, iif(line IS NULL, offset, NULL) HAVING sum(stalls) >= ?2"
	" ORDER BY sum(stalls) DESC, offset LIMIT 2";

/* Returns whether any cause was notable. */
static bool find_causes(struct search *search, const struct kernel *kernel)
{
	bool found = false;
	EUSTALL_FOR_EACH_ROW(row, search->store, causes_sql, "id", kernel->id,
			     NOTABLE_CAUSE * (double)kernel->samples) {
		const struct operation *operation = find_operation(eustall_query_text(row, 4));
		int64_t stalls = eustall_query_int(row, 5);
		int64_t shared = eustall_query_int(row, 8);
		struct eustall_finding finding = about(kernel, "wait", stalls, operation->cure);
		struct eustall_phrase where = locate(&finding, row);
		struct eustall_phrase statement = eustall_phrase(
			"%s%d%% of samples wait for the %s%s at %s%s", kernel->prefix.text,
			eustall_whole_percent(stalls, kernel->samples), operation->noun,
			eustall_query_int(row, 6) > 1 ? "s" : "", where.text,
			shared > stalls / 2 ? " (one of several possible causes)" : "");
		struct eustall_phrase evidence = eustall_phrase(
			"%s %s+0x%" PRIx64, count_of(kernel, stalls, "sbid stalls").text,
			eustall_query_int(row, 6) > 1
				? "caused on that line, most by the instruction at "
				: "caused by the instruction at ",
			(uint64_t)finding.offset);
		place(search, (double)stalls, finding, statement.text, evidence.text);
		found = true;
	}
	return found;
}

/* The line with most of one reason, or the instruction where there are no lines. */
static const char hottest_line_format[] =
	"SELECT l.offset, i.file, i.line, f.path, NULL, max(n), sum(n) FROM (SELECT kernel, offset,"
	" sum(%s) AS n FROM locations JOIN samples ON location = id WHERE kernel = ?"
	" GROUP BY offset HAVING n > 0) AS l LEFT JOIN instructions AS i USING (kernel, offset)"
	" LEFT JOIN files AS f ON f.id = i.file GROUP BY i.file, i.line,"
	" iif(i.line IS NULL, l.offset, NULL) ORDER BY 7 DESC, l.offset LIMIT 1";

static const char hottest_address_format[] =
	"SELECT NULL, NULL, NULL, NULL, printf('0x%%x', address), n, n FROM (SELECT address,"
	" sum(%1$s) AS n FROM samples CROSS JOIN locations ON id = location"
	" WHERE %1$s > 0 AND kind = 'unknown'  GROUP BY location"
	" ORDER BY n DESC, address LIMIT 1)";

static void find_reason(struct search *search, const struct kernel *kernel,
			enum eustall_reason reason)
{
	const struct eustall_reason_info *info = &eustall_reasons[reason];
	int64_t samples = (int64_t)kernel->counts.of[reason];
	if ((double)samples < reason_rules[reason].notable * (double)kernel->samples ||
	    !would_place(search, (double)samples))
		return;
	struct eustall_phrase sql = kernel->id < 0
					    ? eustall_phrase(hottest_address_format, info->name)
					    : eustall_phrase(hottest_line_format, info->name);
	EUSTALL_FOR_EACH_ROW(row, search->store, sql.text, kernel->id < 0 ? "" : "i", kernel->id) {
		struct eustall_finding finding = about(kernel, info->name, samples, info->cure);
		struct eustall_phrase where = locate(&finding, row);
		if (kernel->id < 0)
			where = eustall_phrase("%s", eustall_query_text(row, 4));
		int64_t there = eustall_query_int(row, 6);
		bool concentrated = there > samples / 2 && reason != EUSTALL_REASON_ACTIVE;
		struct eustall_phrase statement = eustall_phrase(
			"%s%d%% of samples %s%s%s", kernel->prefix.text,
			eustall_whole_percent(samples, kernel->samples),
			reason_rules[reason].predicate,
			concentrated ? there < samples ? ", mostly at " : ", all at " : "",
			concentrated ? where.text : "");
		struct eustall_phrase evidence = eustall_phrase(
			"%s, %s of them at %s", count_of(kernel, samples, info->name).text,
			there < samples ? eustall_format_count((uint64_t)there).text : "all",
			where.text);
		place(search, (double)samples, finding, statement.text, evidence.text);
	}
}

/* The counts cannot say how much these two cost, so they rank by a guess that keeps them modest. */
static void find_properties(struct search *search, const struct kernel *kernel)
{
	const uint64_t *counts = kernel->counts.of;
	int64_t memory = (int64_t)(counts[EUSTALL_REASON_SBID] + counts[EUSTALL_REASON_SEND]);
	int64_t stalled = kernel->samples - (int64_t)counts[EUSTALL_REASON_ACTIVE];
	double weight = NOTABLE_CAUSE * (double)kernel->samples;
	EUSTALL_FOR_EACH_ROW(row, search->store,
			     "SELECT spill_bytes, registers, threads_per_eu, max_threads_per_eu,"
			     " 2 * threads_per_eu <= max_threads_per_eu FROM kernels WHERE id = ?",
			     "i", kernel->id) {
		if (eustall_query_int(row, 0) > 0)
			place(search, weight,
			      about(kernel, "spill", memory,
				    "keep fewer values live, or compile with a narrower SIMD width "
				    "or more registers"),
			      eustall_phrase(
				      "%sthe compiler spills %s bytes of registers to memory",
				      kernel->prefix.text, eustall_phrase_count(row, 0).text)
				      .text,
			      count_of(kernel, memory, "sbid or send, where spills show").text);
		if (eustall_query_int(row, 4) &&
		    (double)stalled >= NOTABLE_STALLS * (double)kernel->samples)
			place(search, weight,
			      about(kernel, "registers", stalled,
				    "compile with fewer registers, unless it then spills"),
			      eustall_phrase("%sits %s registers halve the threads, "
					     "to %s of %s per EU",
					     kernel->prefix.text, eustall_phrase_count(row, 1).text,
					     eustall_query_text(row, 2), eustall_query_text(row, 3))
				      .text,
			      count_of(kernel, stalled, "stalls, which more threads could hide")
				      .text);
	}
}

static void examine(struct search *search, const struct kernel *kernel)
{
	bool explained = kernel->id >= 0 && find_causes(search, kernel);
	for (enum eustall_reason reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (reason != EUSTALL_REASON_SBID || !explained)
			find_reason(search, kernel, reason);
	find_properties(search, kernel);
}

struct eustall_error *eustall_findings_collect(struct eustall_store *store,
					       struct eustall_findings *findings)
{
	struct search search = { store, findings };
	eustall_view_keep(store, "kernel_totals");
	eustall_view_keep_causes(store);
	/* A kernel with under 2% of the run is not worth changing. */
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT kernel_id, ifnull(short_kernel, iif((SELECT count(*) FROM kernel_totals) > 1,"
		" 'Unknown code', NULL)), samples,"
		" " EUSTALL_REASON_COLUMNS " FROM kernel_totals WHERE kind <> 'ambiguous'"
		" AND samples >= max(?, (SELECT sum(samples) FROM kernel_totals) / 50)"
		" " EUSTALL_KERNEL_ORDER " LIMIT ?",
		"ii", (int64_t)EUSTALL_MIN_SAMPLES, (int64_t)KERNELS_CONSIDERED) {
		struct kernel kernel = { .id = index_at(row, 0),

					 .samples = eustall_query_int(row, 2) };
		if (!eustall_query_is_null(row, 1))
			kernel.prefix = eustall_phrase(
				"%s: ", eustall_phrase_name(eustall_query_text(row, 1)).text);
		eustall_query_counts(row, 3, &kernel.counts);
		examine(&search, &kernel);
	}
	return search.out_of_memory ? eustall_error_nomem() : eustall_store_check(store);
}

void eustall_findings_deinit(struct eustall_findings *findings)
{
	while (findings->count)
		finding_deinit(&findings->items[--findings->count]);
}
