/* What was recorded, on what, and what to make of it. At most about 3 MB with the kernels. */
#include "render/findings.h"
#include "render/html/page_data.h"
#include "render/trust.h"
#include "render/views.h"

#define MAX_LISTED "100"
#define SMALL_TABLE_BYTES 50000
#define TOPOLOGY_BYTES 400000
#define KERNEL_TABLE_BYTES 1200000
#define FULL_NAME_BYTES 600000

/* Those with trouble come first, so that they are never the ones left out. */
#define STREAMS_BY_INTEREST                                                                     \
	"SELECT s.*, host, windows FROM stream_totals AS s JOIN traces AS t ON t.id = s.trace " \
	"JOIN stream_loss AS l ON l.stream = s.id "                                             \
	"ORDER BY failure IS NULL, ifnull(windows, 0) = 0, samples DESC, s.id LIMIT " MAX_LISTED

static const struct {
	const char *key;
	const char *sql;
} small_tables[] = {
	{ "totals", "SELECT *, (SELECT count(*) FROM traces) AS traces, "
		    "(SELECT count(*) FROM recordings) AS recordings, "
		    "(SELECT count(DISTINCT host) FROM traces) AS hosts, "
		    "(SELECT count(*) FROM streams) AS streams, "
		    "(SELECT count(*) FROM windows) AS windows, "
		    "(SELECT max(end_ns) - min(start_ns) FROM traces) AS duration_ns FROM totals" },
	{ "devices",
	  "SELECT device_name AS name, count(DISTINCT t.recording || ' ' || "
	  "ifnull(pci_address, '')) AS count FROM streams JOIN traces AS t ON t.id = trace "
	  "WHERE name IS NOT NULL GROUP BY name ORDER BY count DESC, name" },
	{ "notes", "SELECT note AS text, count(*) AS count FROM traces WHERE note <> '' "
		   "GROUP BY note ORDER BY count DESC, min(id)" },
	{ "filters", "SELECT DISTINCT filter AS text FROM traces WHERE filter <> ''" },
	{ "notices", "SELECT text FROM notices" },
	{ "unreadable", "SELECT path, error FROM unreadable_inputs" },
	{ "traces",
	  "SELECT id, path, tool, host, complete, exit_status, started_unix_ns / 1000000 AS "
	  "started_unix_ms, end_ns - start_ns AS duration_ns, (SELECT group_concat(text, ' ') FROM "
	  "(SELECT text FROM arguments WHERE trace = t.id ORDER BY position)) AS command "
	  "FROM traces AS t ORDER BY complete IS NOT 0, id LIMIT " MAX_LISTED },
	{ "windows",
	  "SELECT host, device_name, pci_address, gt, cause, w.start_ns, w.end_ns, inferred "
	  "FROM windows AS w JOIN streams AS s ON s.id = stream "
	  "JOIN traces AS t ON t.id = trace ORDER BY w.start_ns, stream LIMIT " MAX_LISTED },
	{ "streams",
	  "SELECT id, host, device_name, pci_address, driver, gt, rate_cycles, failure, "
	  "windows, engine_resets, full_resets, hangs, slices_enabled_mask, max_eus, "
	  "xe_cores, eus, threads, " EUSTALL_HTML_COUNTS " FROM (" STREAMS_BY_INTEREST ")" },
};

static void write_reasons(struct eustall_json *json)
{
	eustall_json_begin_array(json, "reasons");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "name", eustall_reasons[reason].name);
		eustall_json_text(json, "meaning", eustall_reasons[reason].meaning);
		eustall_json_text(json, "cure", eustall_reasons[reason].cure);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static struct eustall_error *write_findings(struct eustall_html *page)
{
	struct eustall_findings findings EUSTALL_CLEANUP(eustall_findings_deinit) = { 0 };
	EUSTALL_TRY(eustall_findings_collect(page->store, &findings));
	struct eustall_json *json = &page->json;
	eustall_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings.count; i++) {
		const struct eustall_finding *finding = &findings.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_int(json, "kernel", finding->kernel_id);
		eustall_json_int(json, "offset", finding->offset);
		eustall_json_int(json, "file", finding->file_id);
		eustall_json_int(json, "line", finding->line);
		eustall_html_text(page, "statement", finding->statement, EUSTALL_HTML_TEXT_BYTES);
		eustall_html_text(page, "evidence", finding->evidence, EUSTALL_HTML_TEXT_BYTES);
		eustall_json_text(json, "cure", finding->cure);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
	return NULL;
}

static struct eustall_error *write_trust(struct eustall_html *page)
{
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(page->store, &trust));
	struct eustall_json *json = &page->json;
	eustall_json_begin_array(json, "trust");
	for (size_t i = 0; i < trust.statements.count; i++) {
		const struct eustall_statement *statement = &trust.statements.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "severity", eustall_severity_name(statement->severity));
		eustall_html_text(page, "text", statement->text, EUSTALL_HTML_TEXT_BYTES);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
	return NULL;
}

static void write_topology(struct eustall_html *page)
{
	static const char sql[] =
		"SELECT u.stream, u.slice, l.enabled AS slice_enabled, subslices_enabled_mask, "
		"u.subslice, u.enabled, u.eus_enabled_mask, x.samples, x.overflows "
		"FROM (SELECT id, max_subslices, row_number() OVER () AS rank "
		"FROM (" STREAMS_BY_INTEREST ")) AS s "
		"CROSS JOIN topology_subslices AS u ON u.stream = s.id "
		"JOIN topology_slices AS l ON l.stream = s.id AND l.slice = u.slice "
		"LEFT JOIN xe_core_samples AS x ON x.stream = s.id "
		"AND x.xe_core = u.slice * s.max_subslices + u.subslice "
		"ORDER BY s.rank, u.slice, u.subslice";
	eustall_html_table(page, "xeCores", eustall_html_allow(page, TOPOLOGY_BYTES),
			   EUSTALL_HTML_NAME_BYTES, eustall_query_start(page->store, sql, ""));
}

struct eustall_error *eustall_html_write_overview(struct eustall_html *page)
{
	eustall_view_keep_streams(page->store);
	eustall_json_text(&page->json, "version", EUSTALL_VERSION);
	write_reasons(&page->json);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(small_tables); i++)
		eustall_html_table(page, small_tables[i].key,
				   eustall_html_allow(page, SMALL_TABLE_BYTES),
				   EUSTALL_HTML_TEXT_BYTES,
				   eustall_query_start(page->store, small_tables[i].sql, ""));
	write_topology(page);
	EUSTALL_TRY(write_findings(page));
	return write_trust(page);
}

int64_t eustall_html_write_kernels(struct eustall_html *page)
{
	struct eustall_store *store = page->store;
	eustall_store_run(store,
			  "CREATE TEMP TABLE page_kernels AS SELECT *, "
			  "row_number() OVER (ORDER BY samples DESC, id) AS rank FROM "
			  "(SELECT ifnull(kernel_id, " EUSTALL_HTML_NO_KERNEL
			  ") AS id, " EUSTALL_HTML_SUMS " FROM kernel_totals GROUP BY kernel_id)",
			  "");
	eustall_store_run(store, "CREATE INDEX temp.page_kernels_index ON page_kernels (id)", "");
	eustall_json_int(&page->json, "kernelCount",
			 eustall_store_run(store, "SELECT count(*) FROM page_kernels", ""));

	int64_t count = eustall_html_table(
		page, "kernels", eustall_html_allow(page, KERNEL_TABLE_BYTES),
		EUSTALL_HTML_NAME_BYTES,
		eustall_query_start(
			store,
			"SELECT id, short_name AS name, simd_width, registers, spill_bytes, "
			"local_memory_bytes, threads_per_eu, max_threads_per_eu, " EUSTALL_HTML_COUNTS
			" FROM page_kernels LEFT JOIN kernels USING (id) "
			"ORDER BY rank LIMIT ?",
			"i", eustall_report_limit(page->options, -1)));
	eustall_html_table(
		page, "fullNames", eustall_html_allow(page, FULL_NAME_BYTES),
		EUSTALL_HTML_TEXT_BYTES,
		eustall_query_start(
			store,
			"SELECT id, name FROM page_kernels JOIN kernels USING (id) "
			"WHERE rank <= ? AND (name <> short_name OR length(CAST(name AS BLOB)) > ?) "
			"ORDER BY rank",
			"ii", count, (int64_t)EUSTALL_HTML_NAME_BYTES));
	return count;
}
