#include "store/code.h"

#include "store/connection.h"

/* Ties go by content, so that the order in which inputs were merged does not show. */
#define IP_ORDER " ORDER BY samples DESC, address, offset, kind, short_kernel, location"
#define OF_KIND " WHERE kind = ifnull(:kind, kind)"
#define LINE_ORDER " ORDER BY samples DESC, kind, kernel, file, line, kernel_id"

struct eustall_error *eustall_store_need_listing(struct eustall_store *store, int64_t kernel)
{
	/* Outside a transaction, each row would be one. */
	eustall_store_run(store, "SAVEPOINT listing", NULL);
	if (store->lister.add_listing)
		EUSTALL_TRY(store->lister.add_listing(store->lister.context, kernel));
	eustall_store_run(store, "RELEASE listing", NULL);
	return eustall_store_check(store);
}

struct eustall_error *eustall_store_visit_samples(struct eustall_store *store,
						  eustall_sample_visitor *visit, void *context)
{
	const struct eustall_samples *samples = &store->samples;
	for (size_t i = 0; i < samples->streams.count; i++) {
		const struct eustall_stream_samples *stream = &samples->streams.items[i];
		struct eustall_sample_row sample = { .stream = stream->stream };
		uint32_t index;
		for (size_t position = 0;
		     eustall_samples_next(samples, stream, &position, &index, &sample.sums);) {
			struct eustall_location_row location =
				eustall_samples_location(samples, index);
			sample.location = location.id;
			EUSTALL_TRY(visit(context, &location, &sample));
		}
	}
	return NULL;
}

const struct eustall_kernel_row *eustall_select_kernels(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_kernel_type(),
				    "SELECT * FROM kernels ORDER BY id", NULL);
}

struct eustall_kernel_row eustall_store_kernel(struct eustall_store *store, int64_t kernel)
{
	struct eustall_kernel_row row;
	eustall_store_fetch(store, eustall_kernel_type(),
			    "SELECT * FROM kernels WHERE id = :kernel",
			    EUSTALL_WITH(.kernel = kernel), &row);
	return row;
}

const struct eustall_file_row *eustall_select_file(struct eustall_store *store, int64_t file)
{
	return eustall_store_select(store, eustall_file_type(),
				    "SELECT * FROM files WHERE id = :file",
				    EUSTALL_WITH(.file = file));
}

const struct eustall_file_row *eustall_select_files_without_text(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_file_type(),
				    "SELECT id, path FROM files WHERE text IS NULL", NULL);
}

const struct eustall_kernel_total_row *eustall_select_kernel_totals(struct eustall_store *store,
								    const char *kind, int64_t limit)
{
	return eustall_store_select(
		store, eustall_kernel_total_type(),
		"SELECT kernels.*, kind, $counts FROM kernel_totals LEFT JOIN kernels ON id = "
		"kernel_id" OF_KIND " ORDER BY samples DESC, kind, kernel, kernel_id LIMIT :limit",
		EUSTALL_WITH(.kind = kind, .limit = limit));
}

const struct eustall_place_row *eustall_select_functions(struct eustall_store *store,
							 const char *kind, int64_t limit)
{
	eustall_store_keep(store, "function_totals");
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT * FROM function_totals" OF_KIND
		" ORDER BY samples DESC, kind, kernel, function, kernel_id LIMIT :limit",
		EUSTALL_WITH(.kind = kind, .limit = limit));
}

const struct eustall_place_row *eustall_select_lines(struct eustall_store *store, const char *kind,
						     int64_t limit)
{
	eustall_store_keep(store, "line_totals");
	return eustall_store_select(store, eustall_place_type(),
				    "SELECT * FROM line_totals" OF_KIND LINE_ORDER " LIMIT :limit",
				    EUSTALL_WITH(.kind = kind, .limit = limit));
}

int64_t eustall_store_count_places(struct eustall_store *store, enum eustall_grouping by)
{
	return eustall_store_run(store,
				 by == EUSTALL_BY_LINE ? "SELECT count(*) FROM line_totals"
						       : "SELECT count(*) FROM function_totals",
				 NULL);
}

const struct eustall_place_row *eustall_select_ips(struct eustall_store *store, int64_t limit)
{
	eustall_store_keep(store, "recording_names");
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT *, (SELECT has_code FROM kernels WHERE id = kernel_id) AS has_code, (SELECT"
		" origin FROM recording_names WHERE recording = t.recording) AS origin FROM (SELECT"
		" * FROM ip_totals" IP_ORDER " LIMIT :limit) AS t",
		EUSTALL_WITH(.limit = limit));
}

/* In the order of IP_ORDER, without summing the locations that wait for nothing. */
const struct eustall_cause_row *eustall_select_ip_waits(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT l.id AS location, cause_offset AS offset, w.file, w.line, w.instruction, "
		"w.reason FROM kernels AS k CROSS JOIN locations AS l ON l.kernel = k.id CROSS JOIN"
		" wait_causes AS w ON w.kernel_id = k.id AND w.offset = l.offset ORDER BY (SELECT "
		"sum(samples) FROM samples WHERE location = l.id) DESC, address, l.offset, kind, "
		"short_name, l.id, w.reason DESC, cause_offset",
		NULL);
}

const struct eustall_time_slice_row *eustall_select_slice_samples(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_time_slice_type(),
		"SELECT stream, start_ns, end_ns, address, k.id AS kernel_id, k.name AS kernel, "
		"l.offset, $counts FROM slice_samples JOIN locations AS l ON l.id = location LEFT "
		"JOIN kernels AS k ON k.id = l.kernel ORDER BY stream, start_ns, samples DESC, "
		"address, location",
		NULL);
}

const struct eustall_time_slice_row *eustall_select_busiest_kernels(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_time_slice_type(),
		"SELECT stream, start_ns, end_ns, short_name AS kernel FROM (SELECT stream, start_ns, end_ns, kernel, max(samples)"
		" FROM timeline GROUP BY stream, start_ns) JOIN kernels ON id = kernel ORDER BY stream, start_ns",
		NULL);
}

const struct eustall_stack_row *eustall_select_stacks(struct eustall_store *store,
						      enum eustall_grouping by)
{
#define STACKS(frames) \
	"SELECT " frames " AS text, kernel_id, $sums FROM stacks GROUP BY 1, 2 ORDER BY 1, 2"
	static const char *const statements[] = {
		[EUSTALL_BY_KERNEL] = STACKS("root"),
		[EUSTALL_BY_FUNCTION] = STACKS("root || calls"),
		[EUSTALL_BY_LINE] =
			STACKS("root || calls || ifnull(';' || ifnull(line, place), '')"),
		[EUSTALL_BY_IP] =
			STACKS("root || calls || ifnull(';' || line, '') || ';' || place"),
	};
	return eustall_store_select(store, eustall_stack_type(), statements[by], NULL);
}

static void keep_causes(struct eustall_store *store)
{
	eustall_store_keep(store, "cause_counts");
	eustall_store_keep(store, "cause_totals");
	eustall_store_keep(store, "cause_line_totals");
}

const struct eustall_cause_row *eustall_select_causes(struct eustall_store *store, int64_t limit)
{
	keep_causes(store);
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT * FROM cause_totals ORDER BY stalls DESC, kernel, offset, reason, kernel_id LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_cause_row *eustall_select_cause_lines(struct eustall_store *store,
							   int64_t limit)
{
	keep_causes(store);
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT * FROM cause_line_totals ORDER BY stalls DESC, kernel, file, line, reason, kernel_id LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

/* The bare columns come from the row with the maximum. */
const struct eustall_cause_row *eustall_select_token_causes(struct eustall_store *store,
							    int64_t kernel, double least_stalls)
{
	keep_causes(store);
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT offset, file_id, line, file, instruction, sum(stalls) AS stalls, count(*) "
		"AS count, max(stalls) AS most_stalls, iif(line IS NULL, sum(shared_stalls), "
		"(SELECT shared_stalls FROM cause_line_totals AS l WHERE (l.kernel_id, l.reason, "
		"l.file_id, l.line) = (:kernel, 'sbid', c.file_id, c.line))) AS shared_stalls FROM "
		"cause_totals AS c WHERE kernel_id = :kernel AND reason = 'sbid' AND offset IS NOT "
		"NULL GROUP BY file_id, line, iif(line IS NULL, offset, NULL) HAVING sum(stalls) >="
		" :least ORDER BY sum(stalls) DESC, offset",
		EUSTALL_WITH(.kernel = kernel, .least = least_stalls));
}

struct eustall_peak_row eustall_store_hottest_line(struct eustall_store *store, int64_t kernel,
						   enum eustall_reason reason)
{
	struct eustall_peak_row row;
	eustall_store_fetch(
		store, eustall_peak_type(),
		"SELECT l.offset, i.file AS file_id, i.line, f.path AS file, max(n) AS "
		"most_samples, sum(n) AS samples FROM (SELECT kernel, offset, sum($reason) AS n "
		"FROM locations JOIN samples ON location = id WHERE kernel = :kernel GROUP BY "
		"offset HAVING n > 0) AS l LEFT JOIN instructions AS i USING (kernel, offset) LEFT "
		"JOIN files AS f ON f.id = i.file GROUP BY i.file, i.line, iif(i.line IS NULL, "
		"l.offset, NULL) ORDER BY sum(n) DESC, l.offset LIMIT 1",
		EUSTALL_WITH(.kernel = kernel, .reason = reason), &row);
	return row;
}

struct eustall_peak_row eustall_store_hottest_unknown(struct eustall_store *store,
						      enum eustall_reason reason)
{
	struct eustall_peak_row row;
	eustall_store_fetch(
		store, eustall_peak_type(),
		"SELECT address, sum($reason) AS samples FROM samples CROSS JOIN locations ON id = "
		"location WHERE $reason > 0 AND kind = 'unknown' GROUP BY location ORDER BY "
		"sum($reason) DESC, address LIMIT 1",
		EUSTALL_WITH(.reason = reason), &row);
	return row;
}

/* With these, each kernel's listing costs only its own size. */
static void index_by_kernel(struct eustall_store *store)
{
	eustall_store_keep(store, "location_counts");
	eustall_store_keep(store, "line_totals");
	eustall_store_keep(store, "cause_counts");
	eustall_store_script(
		store,
		"CREATE INDEX IF NOT EXISTS temp.counts_by_location ON location_counts (location);"
		"CREATE INDEX IF NOT EXISTS temp.lines_by_kernel ON line_totals (kernel_id);"
		"CREATE INDEX IF NOT EXISTS temp.causes_by_offset ON cause_counts (kernel_id, offset)");
}

const struct eustall_place_row *eustall_select_kernel_files(struct eustall_store *store,
							    int64_t kernel, int64_t limit)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT file_id, file, (SELECT max(line) FROM instructions WHERE kernel = :kernel "
		"AND instructions.file = file_id) AS line FROM (SELECT file_id, file FROM "
		"line_totals WHERE kernel_id = :kernel AND file_id >= 0 GROUP BY file_id ORDER BY "
		"sum(samples) DESC, file LIMIT :limit)",
		EUSTALL_WITH(.kernel = kernel, .limit = limit));
}

const struct eustall_place_row *eustall_select_kernel_lines(struct eustall_store *store,
							    int64_t kernel, int64_t limit)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT * FROM line_totals WHERE kernel_id = :kernel AND file_id >= 0 AND line > 0" LINE_ORDER
		" LIMIT :limit",
		EUSTALL_WITH(.kernel = kernel, .limit = limit));
}

const struct eustall_place_row *eustall_select_listing(struct eustall_store *store, int64_t kernel)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT o.offset, i.text AS instruction, k.has_code AND i.offset IS NULL AS "
		"misaligned, i.offset IS NOT NULL AS is_instruction, i.file AS file_id, f.path AS "
		"file, i.line, iif(fn.name <> k.name, fn.short_name, NULL) AS short_function, "
		"$counts FROM (SELECT offset FROM instructions WHERE kernel = :kernel UNION SELECT "
		"offset FROM locations WHERE kernel = :kernel ORDER BY 1) AS o CROSS JOIN kernels "
		"AS k ON k.id = :kernel LEFT JOIN instructions AS i ON i.kernel = :kernel AND "
		"i.offset = o.offset LEFT JOIN functions AS fn ON fn.id = i.function LEFT JOIN "
		"files AS f ON f.id = i.file LEFT JOIN locations AS l ON l.kernel = :kernel AND "
		"l.offset = o.offset LEFT JOIN location_counts ON location = l.id ORDER BY o.offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_place_row *eustall_select_bare_addresses(struct eustall_store *store,
							      const char *kind)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT address, origin, $counts FROM locations AS l JOIN location_counts ON "
		"location = l.id LEFT JOIN recording_names USING (recording) WHERE kernel IS NULL "
		"AND kind = :text ORDER BY recording, address < 0, address",
		EUSTALL_WITH(.text = kind));
}

const struct eustall_wait_cause_row *eustall_select_kernel_waits(struct eustall_store *store,
								 int64_t kernel)
{
	return eustall_store_select(
		store, eustall_wait_cause_type(),
		"SELECT offset, reason, cause_offset, file, line, count(*) OVER wait AS candidates,"
		" row_number() OVER (wait ORDER BY cause_offset) AS position FROM wait_causes WHERE"
		" kernel_id = :kernel WINDOW wait AS (PARTITION BY offset, reason) ORDER BY offset,"
		" reason DESC, cause_offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_cause_row *eustall_select_kernel_causes(struct eustall_store *store,
							     int64_t kernel)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT offset, reason, stalls, shared_stalls FROM cause_counts WHERE kernel_id = "
		":kernel AND offset IS NOT NULL AND stalls > 0 ORDER BY offset, reason DESC",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_place_row *eustall_select_instructions(struct eustall_store *store,
							    int64_t kernel)
{
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT offset, instruction, file, line FROM listing WHERE kernel_id = :kernel "
		"ORDER BY offset",
		EUSTALL_WITH(.kernel = kernel));
}
