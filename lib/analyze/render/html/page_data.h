/*
 * The JSON inside the page; data.js has its types. Every table is written most important row first
 * and stops at a ceiling in bytes, which is what bounds the page whatever the profile holds.
 */
#pragma once

#include "judge/diff.h"
#include "render/json_writer.h"
#include "render/report.h"
#include "store/page.h"
#include "store/run.h"

/** Longer texts are cut. */
#define EUSTALL_HTML_NAME_BYTES 300
#define EUSTALL_HTML_TEXT_BYTES 4000

struct eustall_html {
	/** What the page shows: a run with its store, or else a comparison. */
	struct eustall_run_view *run;
	struct eustall_store *store;
	const struct eustall_diff *diff;
	const struct eustall_report_options *options;
	struct eustall_json json;
	FILE *out;
	int64_t texts_cut;
	/** Of the table that is being written. */
	const struct eustall_row_type *row_type;
	bool is_table_cut;
};

/**
 * Write a template, with its style, its data and its script filled in.
 *
 * @param page With `out`, and whatever `write_members` needs.
 */
struct eustall_error *
eustall_html_write_page(struct eustall_html *page, const char *template, const char *script,
			struct eustall_error *(*write_members)(struct eustall_html *page));

/** How much of the JSON is written. */
static inline int64_t eustall_html_size(const struct eustall_html *page)
{
	return eustall_sink_size(&page->json.sink);
}

/** The ceiling for something that may take `bytes` from here on. */
static inline int64_t eustall_html_allow(const struct eustall_html *page, int64_t bytes)
{
	return eustall_html_size(page) + bytes;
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

/* The same row by row, for rows that are not a selection's. */
void eustall_html_begin_table(struct eustall_html *page, const char *key,
			      const struct eustall_row_type *type);
/** Writes nothing and returns false once the ceiling is reached. */
bool eustall_html_row(struct eustall_html *page, int64_t ceiling_bytes, size_t max_text_bytes,
		      const void *row);
void eustall_html_end_table(struct eustall_html *page);

/** The same with the one column "text". */
void eustall_html_texts(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			char *const *texts, size_t count);

/* The parts, in the order in which they are written. */
struct eustall_error *eustall_html_write_overview(struct eustall_html *page);
/** @return How many of the busiest kernels are listed. */
int64_t eustall_html_write_kernels(struct eustall_html *page);
void eustall_html_write_timeline(struct eustall_html *page, int64_t kernel_count);
struct eustall_error *eustall_html_write_flames(struct eustall_html *page);
struct eustall_error *eustall_html_write_code(struct eustall_html *page, int64_t kernel_count);
