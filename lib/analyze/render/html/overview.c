/* What was recorded, on what, and what to make of it. At most 3.5 MB with the kernels. */
#include "judge/findings.h"
#include "judge/notices.h"
#include "judge/trust.h"
#include "render/html/page_data.h"

#define MAX_LISTED 100
#define SMALL_TABLE_BYTES 50000
#define TOPOLOGY_BYTES 400000
#define KERNEL_TABLE_BYTES 2000000
#define FULL_NAME_BYTES 600000

static void write_reasons(struct eustall_json *json)
{
	eustall_json_begin_array(json, "reasons");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "name", eustall_reasons[reason].name);
		eustall_json_text(json, "meaning", eustall_reasons[reason].meaning);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static struct eustall_error *write_findings(struct eustall_html *page)
{
	struct eustall_findings findings = { 0 };
	EUSTALL_TRY(eustall_findings_collect(page->run, &findings));
	struct eustall_sources *sources EUSTALL_AUTO(eustall_sources_destroy) = NULL;
	EUSTALL_TRY(eustall_sources_create(page->store, page->options->source_directory, &sources));
	struct eustall_json *json = &page->json;
	eustall_json_begin_array(json, "findings");
	for (size_t i = 0; i < findings.count; i++) {
		const struct eustall_finding *finding = &findings.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_int(json, "kernel", EUSTALL_MAX(finding->kernel_id, -1));
		eustall_json_int(json, "offset", EUSTALL_MAX(finding->offset, -1));
		eustall_json_int(json, "file", EUSTALL_MAX(finding->file_id, -1));
		eustall_json_int(json, "line", EUSTALL_MAX(finding->line, -1));
		eustall_html_text(page, "statement", finding->statement.text,
				  EUSTALL_HTML_TEXT_BYTES);
		eustall_json_hex(json, "ip", finding->address);
		struct eustall_phrase explanation;
		EUSTALL_TRY(eustall_finding_explain(sources, finding, &explanation));
		eustall_json_text(json, "explanation", explanation.text);
		eustall_html_text(page, "evidence", finding->evidence.text,
				  EUSTALL_HTML_TEXT_BYTES);
		eustall_json_text(json, "scope", eustall_finding_scope_name(finding));
		eustall_json_text(json, "summary", finding->summary.text);
		eustall_json_text(json, "cure", finding->cure.text);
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

static void write_small_table(struct eustall_html *page, const char *key, const void *selection)
{
	eustall_html_table(page, key, eustall_html_allow(page, SMALL_TABLE_BYTES),
			   EUSTALL_HTML_TEXT_BYTES, selection);
}

struct eustall_error *eustall_html_write_overview(struct eustall_html *page)
{
	struct eustall_store *store = page->store;
	struct eustall_notices notices EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_notices_collect(store, &notices));
	write_reasons(&page->json);
	write_small_table(page, "totals", eustall_select_page_totals(store));
	write_small_table(page, "devices", eustall_select_page_devices(store));
	write_small_table(page, "notes", eustall_select_notes(store));
	write_small_table(page, "filters", eustall_select_filters(store));
	eustall_html_texts(page, "notices", eustall_html_allow(page, SMALL_TABLE_BYTES),
			   notices.texts.items, notices.texts.count);
	write_small_table(page, "unreadable", eustall_select_unreadable_inputs(store));
	write_small_table(page, "traces", eustall_select_page_traces(store, MAX_LISTED));
	write_small_table(page, "windows", eustall_select_page_windows(store, MAX_LISTED));
	write_small_table(page, "streams", eustall_select_page_streams(store, MAX_LISTED));
	eustall_html_table(page, "xeCores", eustall_html_allow(page, TOPOLOGY_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_xe_cores(store, MAX_LISTED));
	EUSTALL_TRY(write_findings(page));
	return write_trust(page);
}

static void write_quantities(struct eustall_json *json)
{
	eustall_json_begin_array(json, "quantities");
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++) {
		if (!eustall_quantities[i].page_heading)
			continue;
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "name", eustall_quantities[i].name);
		eustall_json_text(json, "heading", eustall_quantities[i].page_heading);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static bool is_shown(const struct eustall_field *field)
{
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (strcmp(field->name, eustall_quantities[i].name) == 0)
			return eustall_quantities[i].page_heading != NULL;
	return true;
}

/* Without the quantities that the page does not show, which would take the room of kernels. */
static int64_t write_kernel_table(struct eustall_html *page)
{
	struct eustall_field fields[sizeof(struct eustall_page_kernel_row) / sizeof(int64_t)] = {
		0
	};
	struct eustall_row_type type = { sizeof(struct eustall_page_kernel_row), fields };
	struct eustall_field *end = fields;
	for (const struct eustall_field *field = eustall_page_kernel_type()->fields; field->name;
	     field++)
		if (is_shown(field))
			*end++ = *field;

	int64_t ceiling_bytes = eustall_html_allow(page, KERNEL_TABLE_BYTES), count = 0;
	int64_t limit = eustall_report_limit(page->options, EUSTALL_NO_LIMIT);
	eustall_html_begin_table(page, "kernels", &type);
	EUSTALL_ROWS(kernel) = eustall_select_page_kernels(page->store, limit);
	while (eustall_rows_next(kernel) &&
	       eustall_html_row(page, ceiling_bytes, EUSTALL_HTML_NAME_BYTES, kernel))
		count++;
	eustall_html_end_table(page);
	return count;
}

int64_t eustall_html_write_kernels(struct eustall_html *page)
{
	struct eustall_store *store = page->store;
	eustall_json_int(&page->json, "kernelCount", eustall_store_page_sizes(store).kernels);
	write_quantities(&page->json);
	int64_t count = write_kernel_table(page);
	eustall_html_table(page, "fullNames", eustall_html_allow(page, FULL_NAME_BYTES),
			   EUSTALL_HTML_TEXT_BYTES,
			   eustall_select_page_full_names(store, count, EUSTALL_HTML_NAME_BYTES));
	return count;
}
