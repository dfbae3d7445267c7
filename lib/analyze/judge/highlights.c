#include "judge/highlights.h"

/* A listing or a hot loop up to this length is shown whole. */
#define SHORT_ROWS 48
#define CONTEXT_ROWS 2
/* Of a kernel's samples. */
#define HOT_INSTRUCTION 0.01
#define HOT_LOOP 0.1
/* The heaviest rows are shown even if none is hot, and not all hot ones are. */
#define FEWEST_ROWS 5
#define MOST_ROWS 20

static size_t seek(const struct eustall_highlights *highlights, int64_t offset)
{
	size_t low = 0, high = highlights->rows.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (highlights->rows.items[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static void show(struct eustall_highlights *highlights, size_t first, size_t last, size_t context)
{
	for (size_t i = first - EUSTALL_MIN(first, context);
	     i <= last + context && i < highlights->rows.count; i++)
		highlights->rows.items[i].is_shown = true;
}

static void show_heaviest(struct eustall_highlights *highlights, double least, size_t context)
{
	struct eustall_highlight *rows = highlights->rows.items;
	for (size_t rank = 0; rank < MOST_ROWS; rank++) {
		size_t best = 0;
		for (size_t i = 1; i < highlights->rows.count; i++)
			best = rows[i].weight > rows[best].weight ? i : best;
		if (rows[best].weight <= 0 ||
		    (rank >= FEWEST_ROWS && (double)rows[best].weight < least))
			return;
		show(highlights, best, best, context);
		/* So that it is known as one of the heaviest, and not found again. */
		rows[best].weight = -1;
	}
}

static bool is_taken(const struct eustall_highlights *highlights, int64_t offset)
{
	size_t index = seek(highlights, offset);
	return index < highlights->rows.count && highlights->rows.items[index].weight < 0;
}

static void show_related(struct eustall_store *store, const struct eustall_kernel_total_row *code,
			 struct eustall_highlights *highlights)
{
	EUSTALL_FOR_EACH(wait, eustall_select_kernel_waits(store, code->id)) {
		size_t cause = seek(highlights, wait->cause_offset);
		if (is_taken(highlights, wait->offset) && wait->position <= EUSTALL_CAUSES_LISTED)
			show(highlights, cause, cause, 0);
	}
	EUSTALL_FOR_EACH(loop, eustall_select_kernel_loops(store, code->id)) {
		size_t first = seek(highlights, loop->start_offset),
		       last = seek(highlights, loop->end_offset);
		if ((double)loop->sums.samples < HOT_LOOP * (double)code->sums.samples)
			continue;
		show(highlights, first, last - first < SHORT_ROWS ? last : first, 0);
		show(highlights, last, last, 0);
	}
}

struct eustall_error *eustall_highlights_choose(struct eustall_store *store,
						const struct eustall_kernel_total_row *code,
						struct eustall_highlights *highlights)
{
	bool is_bare = code->id == EUSTALL_NULL;
	EUSTALL_FOR_EACH(row, is_bare ? eustall_select_bare_addresses(store, code->kind)
				      : eustall_select_listing(store, code->id))
		EUSTALL_TRY(EUSTALL_APPEND(
			&highlights->rows,
			(struct eustall_highlight){ row->offset, row->sums.samples }));
	if (highlights->rows.count <= SHORT_ROWS) {
		show(highlights, 0, SHORT_ROWS, 0);
		return NULL;
	}
	EUSTALL_FOR_EACH(cause, eustall_select_kernel_causes(store, code->id)) {
		size_t index = seek(highlights, cause->offset);
		if (index < highlights->rows.count)
			highlights->rows.items[index].weight =
				EUSTALL_MAX(highlights->rows.items[index].weight, cause->stalls);
	}
	show_heaviest(highlights, HOT_INSTRUCTION * (double)code->sums.samples,
		      is_bare ? 0 : CONTEXT_ROWS);
	show_related(store, code, highlights);
	/* A line that stands for one instruction may as well be that instruction. */
	struct eustall_highlight *rows = highlights->rows.items;
	for (size_t i = 1; i + 1 < highlights->rows.count; i++)
		rows[i].is_shown |= rows[i - 1].is_shown && rows[i + 1].is_shown;
	return NULL;
}

void eustall_highlights_deinit(struct eustall_highlights *highlights)
{
	free(highlights->rows.items);
}
