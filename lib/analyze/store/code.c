#include "store/code.h"

#include "store/connection.h"

/* Ties go by content, so that the order in which inputs were merged does not show. */
#define IP_ORDER " ORDER BY samples DESC, address, offset, kind, short_kernel, location"
#define OF_KIND " WHERE kind = ifnull(:kind, kind)"
#define LINE_ORDER " ORDER BY samples DESC, kind, kernel, file, line, kernel_id"
#define OWN_CALLS \
	"FROM inlined_calls AS c JOIN files ON id = c.file WHERE c.kernel = i.kernel AND c.offset = i.offset AND NOT is_library"

struct eustall_error *eustall_store_need_listing(struct eustall_store *store, int64_t kernel)
{
	/* Outside a transaction, each row would be one. */
	eustall_store_run(store, "SAVEPOINT listing", NULL);
	if (store->lister.add_listing)
		EUSTALL_TRY(store->lister.add_listing(store->lister.context, kernel));
	eustall_store_run(
		store,
		"UPDATE instructions AS i SET (site_depth, site_function, site_file, "
		"site_line, site_column) = (SELECT depth, function, file, line, column " OWN_CALLS
		" ORDER BY depth) WHERE kernel = :kernel AND (SELECT is_library FROM files "
		"WHERE id = i.file) AND EXISTS (SELECT 1 " OWN_CALLS ")",
		EUSTALL_WITH(.kernel = kernel));
	eustall_store_run(
		store,
		"UPDATE instructions SET site_depth = -1, site_file = own_file, site_line = "
		"own_line, site_column = NULL FROM (SELECT site_file AS own_file, site_line AS "
		"own_line FROM instructions JOIN files ON id = site_file WHERE kernel = :kernel "
		"AND NOT is_library AND site_line > 0 ORDER BY offset LIMIT 1) WHERE kernel = "
		":kernel AND (SELECT is_library FROM files WHERE id = site_file)",
		EUSTALL_WITH(.kernel = kernel));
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

int64_t eustall_store_find_file(struct eustall_store *store, const char *path)
{
#define LAST_NAME "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)"
	eustall_store_run(
		store, "CREATE INDEX IF NOT EXISTS files_by_name ON files (" LAST_NAME ")", NULL);
	return eustall_store_run(
		store,
		"SELECT id FROM files WHERE path = ifnull((SELECT path FROM files WHERE path = :text), (SELECT "
		"iif(count(DISTINCT path) = 1, path, NULL) FROM files WHERE " LAST_NAME
		" = :more_text))"
		" ORDER BY text IS NULL, digest = ''",
		EUSTALL_WITH(.text = path, .more_text = basename(path)));
}

const struct eustall_file_row *eustall_select_paths(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_file_type(),
		"SELECT path FROM files UNION ALL SELECT frames FROM call_stacks", NULL);
}

bool eustall_store_has_named_kernels(struct eustall_store *store)
{
	return eustall_store_run(store,
				 "SELECT count(*) FROM traces WHERE tool IN ('unitrace', 'iaprof')",
				 NULL) > 0;
}

int64_t eustall_store_earliest_run_ns(struct eustall_store *store)
{
	return eustall_store_run(
		store, "SELECT min(ifnull(started_unix_ns, file_unix_ns)) FROM traces", NULL);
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
	static const char *const statements[] = {
		[EUSTALL_BY_FUNCTION] = "SELECT count(*) FROM function_totals",
		[EUSTALL_BY_LINE] = "SELECT count(*) FROM line_totals",
		[EUSTALL_BY_LOOP] = "SELECT count(*) FROM loop_totals",
		[EUSTALL_BY_CLASS] = "SELECT count(*) FROM class_totals",
	};
	return eustall_store_run(store, statements[by], NULL);
}

const struct eustall_loop_total_row *eustall_select_loops(struct eustall_store *store,
							  int64_t limit)
{
	eustall_store_keep(store, "loop_totals");
	return eustall_store_select(
		store, eustall_loop_total_type(),
		"SELECT * FROM loop_totals ORDER BY samples DESC, depth DESC, short_kernel, start_offset LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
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
		"w.reason, for_sources FROM kernels AS k CROSS JOIN locations AS l ON l.kernel = k.id CROSS JOIN"
		" wait_causes AS w ON w.kernel_id = k.id AND w.offset = l.offset ORDER BY (SELECT "
		"sum(samples) FROM samples WHERE location = l.id) DESC, address, l.offset, kind, "
		"label, l.id, w.reason DESC, cause_offset",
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
		"SELECT stream, start_ns, end_ns, label AS kernel FROM (SELECT stream, start_ns, end_ns, kernel, max(samples)"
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

const struct eustall_stack_row *eustall_select_undetailed_stacks(struct eustall_store *store)
{
	if (eustall_store_run(store, "SELECT count(*) FROM locations", NULL) ==
	    store->overview.locations)
		return NULL;
	return eustall_store_select(
		store, eustall_stack_type(),
		"SELECT replace(short_kernel, ';', ':') AS text, kernel_id, $counts FROM kernel_totals WHERE kernel_id NOT "
		"NULL AND NOT EXISTS (SELECT 1 FROM locations WHERE kernel = kernel_id) ORDER BY samples DESC",
		NULL);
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

const struct eustall_cause_row *eustall_select_classes(struct eustall_store *store, int64_t limit)
{
	keep_causes(store);
	eustall_store_keep(store, "class_stalls");
	eustall_store_keep(store, "class_totals");
	return eustall_store_select(
		store, eustall_cause_type(),
		"SELECT * FROM class_totals ORDER BY stalls DESC, short_kernel, class LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

bool eustall_store_has_text(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_listing_quality(store, kernel) & EUSTALL_LISTING_HAS_TEXT;
}

struct eustall_peak_row eustall_store_first_site(struct eustall_store *store, int64_t kernel)
{
	struct eustall_peak_row row;
	eustall_store_fetch(
		store, eustall_peak_type(),
		"SELECT id AS file_id, path AS file, site_line AS line FROM instructions JOIN files ON id = "
		"site_file WHERE kernel = :kernel AND site_line > 0 AND NOT is_library ORDER BY offset LIMIT 1",
		EUSTALL_WITH(.kernel = kernel), &row);
	return row;
}

/* The bare columns come from the row with the maximum. */
struct eustall_peak_row eustall_store_hottest_line(struct eustall_store *store, int64_t kernel,
						   enum eustall_reason reason)
{
	struct eustall_peak_row row;
	eustall_store_fetch(
		store, eustall_peak_type(),
		"SELECT l.offset, site_file AS file_id, site_line AS line, f.path AS file, max(n) AS "
		"most_samples, sum(n) AS samples FROM (SELECT kernel, offset, sum($reason) AS n "
		"FROM locations JOIN samples ON location = id WHERE kernel = :kernel GROUP BY "
		"offset HAVING n > 0) AS l LEFT JOIN instructions USING (kernel, offset) LEFT "
		"JOIN files AS f ON f.id = site_file GROUP BY site_file, site_line, iif(site_line IS NULL, "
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
	keep_causes(store);
	eustall_store_script(
		store,
		"CREATE INDEX IF NOT EXISTS temp.counts_by_location ON location_counts (location);"
		"CREATE INDEX IF NOT EXISTS temp.lines_by_kernel ON line_totals (kernel_id);"
		"CREATE INDEX IF NOT EXISTS temp.causes_by_kernel ON cause_line_totals (kernel_id)");
}

const struct eustall_place_row *eustall_select_kernel_files(struct eustall_store *store,
							    int64_t kernel, int64_t limit)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT id AS file_id, path AS file, is_library AS in_library, line FROM (SELECT "
		"site_file AS id, max(site_line) AS line FROM instructions WHERE kernel = :kernel GROUP "
		"BY 1) JOIN files USING (id) ORDER BY is_library, (SELECT total(samples) FROM line_totals "
		"WHERE kernel_id = :kernel AND file_id = id) DESC, path LIMIT :limit",
		EUSTALL_WITH(.kernel = kernel, .limit = limit));
}

const struct eustall_line_summary_row *eustall_select_kernel_lines(struct eustall_store *store,
								   int64_t kernel, int64_t limit)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_line_summary_type(),
		"SELECT file_id, path AS file, line, sum(caused) AS caused, $sums FROM (SELECT file_id, "
		"line, 0 AS caused, $counts FROM line_totals WHERE kernel_id = :kernel UNION ALL SELECT "
		"file_id, line, stalls, 0, $nulls FROM cause_line_totals WHERE kernel_id = :kernel) JOIN "
		"files ON id = file_id WHERE line > 0 GROUP BY file_id, line ORDER BY is_library, "
		"max(sum(samples), sum(caused)) DESC, path, line LIMIT :limit",
		EUSTALL_WITH(.kernel = kernel, .limit = limit));
}

const struct eustall_place_row *eustall_select_listing(struct eustall_store *store, int64_t kernel)
{
	index_by_kernel(store);
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT o.offset, i.text AS instruction, k.has_code AND i.offset IS NULL AS "
		"misaligned, i.offset IS NOT NULL AS is_instruction, site_file AS file_id, f.path AS "
		"file, site_line AS line, iif(fn.name <> k.name AND (SELECT min(is_library) FROM inlined_calls AS c JOIN "
		"files ON id = c.file WHERE c.kernel = :kernel AND c.offset = i.offset AND depth > site_depth) IS NOT 1, "
		"fn.short_name, NULL) AS short_function, "
		"$counts FROM (SELECT offset FROM instructions WHERE kernel = :kernel UNION SELECT "
		"offset FROM locations WHERE kernel = :kernel ORDER BY 1) AS o CROSS JOIN kernels "
		"AS k ON k.id = :kernel LEFT JOIN instructions AS i ON i.kernel = :kernel AND "
		"i.offset = o.offset LEFT JOIN functions AS fn ON fn.id = site_function LEFT JOIN "
		"files AS f ON f.id = site_file LEFT JOIN locations AS l ON l.kernel = :kernel AND "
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
		"SELECT offset, reason, cause_offset, for_sources, site_file AS file, site_line AS line, count(*) OVER wait AS candidates,"
		" row_number() OVER (wait ORDER BY cause_offset) AS position FROM wait_causes WHERE"
		" kernel_id = :kernel WINDOW wait AS (PARTITION BY offset, reason) ORDER BY offset,"
		" reason DESC, cause_offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_cause_row *eustall_select_kernel_causes(struct eustall_store *store,
							     int64_t kernel)
{
	keep_causes(store);
	eustall_store_keep(store, "class_stalls");
	eustall_store_script(
		store,
		"CREATE INDEX IF NOT EXISTS temp.classes_by_offset ON class_stalls (kernel_id, offset)");
	return eustall_store_select(
		store, eustall_cause_type(),
		/* The compiler can give different accesses one column, which then names neither. */
		"WITH clashes AS MATERIALIZED (SELECT site_file, site_line, site_column, class FROM operations "
		"CROSS JOIN instructions USING (kernel, offset) WHERE kernel = :kernel AND pattern != 'unknown' "
		"AND site_line > 0 AND site_column > 0 AND site_depth = 0 GROUP BY 1, 2, 3, 4 HAVING min(pattern) < max(pattern)) "
		"SELECT c.*, i.text AS instruction, site_file AS site_file_id, path AS site_file, site_line, "
		"iif((site_file, site_line, site_column, c.class) IN clashes, NULL, site_column) AS site_column, "
		"is_library OR site_depth < 0 AS in_library, loop, flight, pattern, stride_bytes, element_bytes, "
		"loop_invariant, bank_conflicts, row_lanes, assumed_width, CASE WHEN loop NOT NULL THEN (SELECT site_depth < 0 FROM "
		"loops CROSS JOIN instructions AS e USING (kernel) WHERE kernel = :kernel AND start_offset "
		"= o.loop AND e.offset BETWEEN start_offset AND end_offset AND e.site_line > 0 ORDER BY e.offset DESC) END AS loop_in_library, CASE WHEN loop_invariant THEN EXISTS "
		"(SELECT 1 FROM loops CROSS JOIN operations AS b USING (kernel) WHERE kernel = :kernel AND "
		"start_offset = o.loop AND b.offset BETWEEN start_offset AND end_offset AND b.class IN "
		"('barrier', 'fence')) END AS loop_has_barrier FROM (SELECT * FROM "
		"class_stalls WHERE kernel_id = :kernel AND offset NOT NULL AND stalls > 0 UNION ALL "
		"SELECT kernel, offset, 'sbid', class, 0, 0, 0 FROM operations AS o WHERE kernel = :kernel "
		"AND flight IN (SELECT flight FROM class_stalls CROSS JOIN operations AS p USING (offset) "
		"WHERE kernel_id = :kernel AND p.kernel = :kernel AND stalls > 0) AND NOT EXISTS (SELECT 1 "
		"FROM class_stalls WHERE kernel_id = :kernel AND offset = o.offset AND stalls > 0)) AS c "
		"LEFT JOIN instructions AS i ON i.kernel = :kernel AND i.offset = c.offset LEFT JOIN "
		"operations AS o ON o.kernel = :kernel AND o.offset = c.offset LEFT JOIN files ON id = "
		"site_file ORDER BY c.offset, reason DESC",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_loop_total_row *eustall_select_kernel_loops(struct eustall_store *store,
								 int64_t kernel)
{
	eustall_store_keep(store, "loop_totals");
	return eustall_store_select(
		store, eustall_loop_total_type(),
		"SELECT * FROM loop_totals WHERE kernel_id = :kernel ORDER BY start_offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_place_row *eustall_select_instructions(struct eustall_store *store,
							    int64_t kernel)
{
	return eustall_store_select(
		store, eustall_place_type(),
		"SELECT offset, instruction, site_file_id AS file_id, site_file AS file, site_line AS line, in_library FROM listing WHERE kernel_id = :kernel "
		"ORDER BY offset",
		EUSTALL_WITH(.kernel = kernel));
}
