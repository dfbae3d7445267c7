/* The parts of the text report, in order. The annotated listing borrows some. */
#pragma once

#include "judge/notices.h"
#include "judge/trust.h"
#include "render/text/table.h"
#include "store/run.h"
#include "view/rankings.h"

/** The height that the report keeps to, as far as its warnings allow. */
#define EUSTALL_SCREEN_LINES 50
/** Up to a node of six GPUs with two tiles each, every stream is listed; beyond that, a few. */
#define EUSTALL_STREAMS_LISTED 12

/** The longest ranking without --top. */
#define EUSTALL_MOST_PLACES 10

/** Lines left on the screen. With --top the reader has asked for more, and there is always room. */
static inline int eustall_text_room(const struct eustall_screen *screen)
{
	return screen->options->top ? INT16_MAX : EUSTALL_SCREEN_LINES - screen->lines;
}

void eustall_text_recorded(struct eustall_screen *screen);
/** Only the notes and filters of that part, which no reader must miss. */
void eustall_text_notes(struct eustall_screen *screen);

void eustall_text_statement(struct eustall_screen *screen,
			    const struct eustall_statement *statement);

/** As in "sbid 75%". `active` may be the one. */
struct eustall_phrase eustall_text_main_reason(const struct eustall_sums *sums);
/** For a kernel without a name, as in "(unknown code)". */
struct eustall_phrase eustall_text_kernel_name(const char *name, enum eustall_location_kind kind);

/** @param lines_after How many lines the report has still to print below this part. */
struct eustall_error *eustall_text_where(struct eustall_screen *screen, int64_t samples,
					 int lines_after);

/* The rankings of that part: `limit` rows, with their shares of `samples`. */
void eustall_text_rank_kernels(struct eustall_screen *screen, int64_t samples, int64_t limit);
/** Functions or lines, as the options say. */
struct eustall_error *eustall_text_rank_sites(struct eustall_screen *screen, int64_t samples,
					      int64_t limit);
struct eustall_error *eustall_text_rank_ips(struct eustall_screen *screen, int64_t samples,
					    int64_t limit);
struct eustall_error *eustall_text_rank_loops(struct eustall_screen *screen, int64_t samples,
					      int64_t limit);
struct eustall_error *eustall_text_rank_classes(struct eustall_screen *screen, int64_t samples,
						int64_t limit);
bool eustall_text_has_causes(const struct eustall_screen *screen);
struct eustall_error *eustall_text_rank_causes(struct eustall_screen *screen, int64_t samples,
					       int64_t limit);

/** Call sites or ranges, as the options say. */
void eustall_text_rank_callers(struct eustall_screen *screen, int64_t samples, int64_t limit);
void eustall_text_list_launches(struct eustall_screen *screen, int64_t limit);
/** Empty without launches. */
struct eustall_phrase eustall_text_launch_summary(struct eustall_store *store);
/** How often, how wide and from where, for a kernel's heading. */
void eustall_text_kernel_launches(struct eustall_screen *screen,
				  const struct eustall_kernel_view *view);

/** That of a launch of the busiest kernel. Empty unless it is worth its lines. */
struct eustall_phrase eustall_text_main_work(const struct eustall_screen *screen);
void eustall_text_list_work(struct eustall_screen *screen, int64_t limit);

/** Of a loop, or without one of the kernel's body. It prints nothing if that is not known. */
void eustall_text_summary(struct eustall_screen *screen, const struct eustall_kernel_view *view,
			  const struct eustall_view_loop *loop, bool with_details, int column);
/** Of the code in which a kernel has the most samples, in one sentence. Empty if unknown. */
struct eustall_phrase eustall_text_main_summary(const struct eustall_kernel_view *view);
/** Those of the busiest kernels: of each hot loop, or else of the body. */
struct eustall_error *eustall_text_list_summaries(struct eustall_screen *screen, int64_t limit);
struct eustall_error *eustall_text_list_loop_summaries(struct eustall_screen *screen,
						       const eustall_ranked_loops *loops,
						       int64_t limit);

/** A paragraph beneath a heading. */
void eustall_text_remark(struct eustall_screen *screen, enum eustall_style style, const char *text);
/** What stands above a table. */
void eustall_text_caption(struct eustall_screen *screen, const char *caption);
/** The line that ends a list which was cut. */
void eustall_text_more(struct eustall_screen *screen, int64_t count, const char *noun);

void eustall_text_hints(struct eustall_screen *screen, const struct eustall_notices *notices,
			int64_t limit);

/** A kernel's quantities as the last columns of a table, as their cells, and in words. */
void eustall_text_quantity_columns(struct eustall_table *table);
void eustall_text_quantity_cells(struct eustall_table *table,
				 const struct eustall_kernel_total_row *kernel);
struct eustall_phrase eustall_text_quantities(const struct eustall_kernel_total_row *kernel);
