/* The parts of the text report, in order. The annotated listing borrows some. */
#pragma once

#include "report/text/table.h"
#include "report/trust.h"

/** The height that the report keeps to, as far as its warnings allow. */
#define EUSTALL_SCREEN_LINES 50

void eustall_text_recorded(struct eustall_page *page);
/** Only the notes and filters of that part, which no reader must miss. */
void eustall_text_notes(struct eustall_page *page);

void eustall_text_statement(struct eustall_page *page, const struct eustall_statement *statement);

/** As in "sbid 75%", from the ten reasons that start at `column`. `active` may be the one. */
struct eustall_phrase eustall_text_main_reason(struct eustall_query *row, int column);

/** @param lines_after How many lines the report has still to print below this part. */
struct eustall_error *eustall_text_where(struct eustall_page *page, int64_t samples,
					 int lines_after);

/** The line that ends a list which was cut. */
void eustall_text_more(struct eustall_page *page, int64_t count, const char *noun);

/** The notices, or the first `limit`; -1 for all. */
void eustall_text_hints(struct eustall_page *page, int64_t limit);
