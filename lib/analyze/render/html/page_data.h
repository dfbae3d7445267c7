/*
 * The JSON inside the page; data.js has its types. Every table is written most important row first
 * and stops at a ceiling in bytes, which is what bounds the page whatever the profile holds.
 */
#pragma once

#include "render/json_writer.h"
#include "render/report.h"
#include "store/page.h"
#include "store/run.h"

/** Longer texts are cut. */
#define EUSTALL_HTML_NAME_BYTES 300
#define EUSTALL_HTML_TEXT_BYTES 4000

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
 * { columns, rows, complete }, with an array for each row. Ends the selection.
 *
 * @return The number of rows written.
 */
int64_t eustall_html_table(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			   size_t max_text_bytes, const void *selection);

/** The same with the one column "text". */
void eustall_html_texts(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			char *const *texts, size_t count);

/* The parts, in the order in which they are written. */
struct eustall_error *eustall_html_write_overview(struct eustall_html *page);
/** @return How many of the busiest kernels are listed. */
int64_t eustall_html_write_kernels(struct eustall_html *page);
void eustall_html_write_timeline(struct eustall_html *page, int64_t kernel_count);
struct eustall_error *eustall_html_write_code(struct eustall_html *page, int64_t kernel_count);
