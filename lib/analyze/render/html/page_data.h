/*
 * The JSON inside the page; data.js has its types. Every table is written most important row first
 * and stops at a ceiling in bytes, which is what bounds the page whatever the profile holds.
 */
#pragma once

#include "render/json_writer.h"
#include "render/report.h"

/** Longer texts are cut. */
#define EUSTALL_HTML_NAME_BYTES 300
#define EUSTALL_HTML_TEXT_BYTES 4000

/** The page's id for the addresses that have no kernel, as SQL. */
#define EUSTALL_HTML_NO_KERNEL "-1"
#define EUSTALL_HTML_COUNTS "samples, " EUSTALL_REASON_COLUMNS
#define EUSTALL_HTML_SUMS                                                             \
	"sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, "         \
	"sum(send) AS send, sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, " \
	"sum(sync) AS sync, sum(control) AS control, sum(inst_fetch) AS inst_fetch, " \
	"sum(ps_dep) AS ps_dep, sum(other) AS other"

struct eustall_html {
	struct eustall_store *store;
	const struct eustall_report_options *options;
	struct eustall_json json;
	/** Where json.out leads. */
	FILE *out;
	char buffer[256];
	/** Lags by what the buffer holds. */
	int64_t size_bytes;
	int64_t texts_cut;
};

/** Start the JSON object. `page` must have store, options and out, and must not move. */
struct eustall_error *eustall_html_begin(struct eustall_html *page);
/** End it, and report any failure of a query or an allocation on the way. */
struct eustall_error *eustall_html_end(struct eustall_html *page);

/** The ceiling for something that may take `bytes` from here on. */
static inline int64_t eustall_html_allow(const struct eustall_html *page, int64_t bytes)
{
	return page->size_bytes + bytes;
}

void eustall_html_text(struct eustall_html *page, const char *key, const char *text,
		       size_t max_bytes);

/**
 * { columns, rows, complete }, with an array for each row. Ends the query, which may be NULL.
 *
 * @return The number of rows written.
 */
int64_t eustall_html_table(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			   size_t max_text_bytes, struct eustall_query *query);

/* The parts, in the order in which they are written. Later ones use temp.page_kernels. */
struct eustall_error *eustall_html_write_overview(struct eustall_html *page);
/** @return The number of kernels listed: those up to this rank in temp.page_kernels. */
int64_t eustall_html_write_kernels(struct eustall_html *page);
void eustall_html_write_timeline(struct eustall_html *page, int64_t kernel_count);
struct eustall_error *eustall_html_write_code(struct eustall_html *page, int64_t kernel_count);
