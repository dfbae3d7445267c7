/* The facts of a view, from the store: instructions, source positions and samples. */
#include <string.h>

#include "view/steps.h"

/* Of a usual instruction. */
#define INSTRUCTION_BYTES 16
#define TEXT_BYTES 64

struct reading {
	struct eustall_kernel_view *view;
	struct eustall_store *store;
	struct eustall_view_names *names;
};

void eustall_kernel_view_destroy(struct eustall_kernel_view *view)
{
	if (!view)
		return;
	eustall_row_free_texts(eustall_kernel_total_type(), &view->kernel);
	free(view->places.items);
	free(view->loops.items);
	free(view->waits.items);
	free(view->causes.items);
	free(view->frames.items);
	free(view->operations.items);
	eustall_buffer_deinit(&view->own_texts);
	free(view);
}

/* Neighbours mostly come from one position, and then share its frames. */
static void share_last_frames(struct eustall_kernel_view *view)
{
	if (view->places.count < 2)
		return;
	struct eustall_view_place *last = &view->places.items[view->places.count - 1];
	if (last->frame_count == last[-1].frame_count &&
	    memcmp(eustall_view_frames(view, last), eustall_view_frames(view, last - 1),
		   last->frame_count * sizeof(*view->frames.items)) == 0) {
		view->frames.count = last->first_frame;
		last->first_frame = last[-1].first_frame;
	}
}

static struct eustall_error *add_instruction(struct eustall_kernel_view *view,
					     const struct eustall_position_row *row)
{
	if (view->own_texts.size >= INT32_MAX || view->frames.count >= INT32_MAX)
		return eustall_error_new("the listing of a kernel is too long");
	share_last_frames(view);
	struct eustall_view_place place = eustall_unknown_place;
	place.offset = row->offset;
	place.size_bytes = eustall_small_or_zero(row->size_bytes, UINT8_MAX);
	place.is_instruction = true;
	place.first_frame = (uint32_t)view->frames.count;
	place.frame_count = 0;
	if (row->text) {
		view->has_text = true;
		place.text = (uint32_t)view->own_texts.size;
		eustall_buffer_put(&view->own_texts, row->text, strlen(row->text) + 1);
	}
	return EUSTALL_APPEND(&view->places, place);
}

static struct eustall_error *add_position(void *context, const struct eustall_position_row *row)
{
	const struct reading *reading = context;
	struct eustall_kernel_view *view = reading->view;
	if (!row->depth)
		EUSTALL_TRY(add_instruction(view, row));
	struct eustall_view_place *place =
		view->places.count ? &view->places.items[view->places.count - 1] : NULL;
	/* Only a database that was tampered with has calls that belong to no instruction. */
	if (!place || place->offset != row->offset || place->frame_count == INT16_MAX)
		return NULL;
	struct eustall_view_frame frame = { .line = eustall_small_or_zero(row->line, UINT32_MAX),
					    .column = eustall_small_or_zero(row->column,
									    UINT32_MAX) };
	EUSTALL_TRY(eustall_view_names_function(reading->names, reading->store, row->function,
						&frame.function));
	EUSTALL_TRY(
		eustall_view_names_file(reading->names, reading->store, row->file, &frame.file));
	place->frame_count++;
	return EUSTALL_APPEND(&view->frames, frame);
}

static int compare_places(const void *left, const void *right, void *view)
{
	const struct eustall_view_place *a = left, *b = right;
	int order = EUSTALL_COMPARE(a->offset, b->offset);
	order = order
			?: EUSTALL_COMPARE(eustall_view_recording(view, a),
					   eustall_view_recording(view, b));
	return order
		       ?: EUSTALL_COMPARE((uint64_t)eustall_view_address(view, a),
					  (uint64_t)eustall_view_address(view, b));
}

static struct eustall_error *add_samples(struct eustall_kernel_view *view,
					 const struct eustall_store *store)
{
	view->counts = eustall_store_detail(store, view->kind, view->kernel.id);
	if (view->counts.size > UINT32_MAX)
		return eustall_error_new("too many addresses have samples to list them all");
	struct {
		struct eustall_view_place *items;
		size_t count;
	} instructions = { .count = view->places.count };
	struct eustall_detail_entry entry;
	for (size_t start = 0, end = 0; eustall_detail_unpack(&view->counts, &end, &entry);
	     start = end) {
		int64_t offset =
			eustall_value_if(view->kind == EUSTALL_LOCATION_CODE, entry.head.within);
		instructions.items = view->places.items;
		size_t index = EUSTALL_SEEK(&instructions, known, known->offset < offset);
		if (index == instructions.count || instructions.items[index].offset != offset) {
			index = view->places.count;
			EUSTALL_TRY(EUSTALL_APPEND(&view->places, eustall_unknown_place));
		}
		struct eustall_view_place *place = &view->places.items[index];
		place->offset = offset;
		place->samples = (int64_t)eustall_counts_sum(&entry.sums.counts);
		place->counts = (uint32_t)start;
		place->is_sampled = true;
	}
	if (view->places.count > instructions.count)
		EUSTALL_SORT_WITH(&view->places, compare_places, view);
	return NULL;
}

static uint32_t place_at(const struct eustall_kernel_view *view, int64_t offset)
{
	uint32_t index = eustall_view_seek(view, offset);
	return index < view->places.count && view->places.items[index].offset == offset
		       ? index
		       : EUSTALL_NO_INDEX;
}

/* Another tool lists too few instructions to work the waits out, and may give its own. */
static struct eustall_error *add_given_waits(struct eustall_kernel_view *view,
					     struct eustall_store *store)
{
	EUSTALL_FOR_EACH(row, eustall_select_given_waits(store, view->kernel.id)) {
		struct eustall_view_wait wait = { place_at(view, row->offset),
						  place_at(view, row->cause_offset),
						  .reason = EUSTALL_REASON_SBID };
		if (wait.waiter != EUSTALL_NO_INDEX && wait.cause != EUSTALL_NO_INDEX)
			EUSTALL_TRY(EUSTALL_APPEND(&view->waits, wait));
	}
	return NULL;
}

struct eustall_error *eustall_view_read_listing(struct eustall_kernel_view *view,
						struct eustall_store *store,
						struct eustall_view_names *names, bool with_text)
{
	view->texts = &view->own_texts;
	view->first_site =
		(struct eustall_view_frame){ &eustall_unknown_function, &eustall_unknown_file };
	/* Growing from nothing would cost a small kernel as much as its analysis. */
	size_t expected =
		eustall_small_or_zero(view->kernel.size_bytes, 1 << 20) / INSTRUCTION_BYTES;
	EUSTALL_TRY(EUSTALL_RESERVE(&view->places, expected));
	EUSTALL_TRY(EUSTALL_RESERVE(&view->frames, expected + 1));
	eustall_buffer_reserve(&view->own_texts, expected * TEXT_BYTES);
	EUSTALL_TRY(EUSTALL_APPEND(&view->frames, view->first_site));
	if (view->kind != EUSTALL_LOCATION_CODE)
		return NULL;
	EUSTALL_TRY(eustall_store_visit_listing(store, view->kernel.id, with_text, add_position,
						&(struct reading){ view, store, names }));
	eustall_view_find_sites(view);
	return eustall_buffer_check(&view->own_texts);
}

struct eustall_error *eustall_view_read(struct eustall_view_draft *draft,
					struct eustall_store *store,
					struct eustall_view_names *names)
{
	struct eustall_kernel_view *view = draft->view;
	view->is_whole = true;
	if (!draft->obstacle)
		EUSTALL_TRY(eustall_view_read_launches(store, &view->kernel, &draft->launches));
	EUSTALL_TRY(eustall_view_read_listing(view, store, names, true));
	if (view->kind == EUSTALL_LOCATION_CODE)
		view->origin = eustall_view_find_origin(view, store);
	EUSTALL_TRY(add_samples(view, store));
	if (view->kind == EUSTALL_LOCATION_CODE && !view->kernel.has_code)
		EUSTALL_TRY(add_given_waits(view, store));
	return eustall_store_check(store);
}
