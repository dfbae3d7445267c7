#include <string.h>

#include "view/steps.h"

/* Gives each place that stays its new index, and the others EUSTALL_NO_INDEX. */
static void choose_places(const struct eustall_kernel_view *view, uint32_t *indexes)
{
	for (size_t i = 0; i < view->waits.count; i++) {
		const struct eustall_view_wait *wait = &view->waits.items[i];
		indexes[wait->cause] |= view->places.items[wait->waiter].location != 0;
	}
	for (uint32_t i = 0, kept = 0; i < view->places.count; i++)
		indexes[i] =
			indexes[i] || view->places.items[i].location ? kept++ : EUSTALL_NO_INDEX;
}

/* Places refer to texts, frames and operations in their own order, so all move forward. */
static void move_places(struct eustall_kernel_view *view, const uint32_t *indexes)
{
	size_t count = view->places.count;
	uint32_t last_frames = 0, moved_frames = 0;
	view->places.count = view->texts.size = view->operations.count = 0;
	view->frames.count = 1;
	for (size_t i = 0; i < count; i++) {
		struct eustall_view_place place = view->places.items[i];
		if (indexes[i] == EUSTALL_NO_INDEX)
			continue;
		const char *text = eustall_view_text(view, &place);
		if (text) {
			size_t size = strlen(text) + 1;
			place.text = (uint32_t)view->texts.size;
			memmove(view->texts.data + place.text, text, size);
			view->texts.size += size;
		}
		if (place.first_frame > last_frames) {
			last_frames = place.first_frame;
			moved_frames = (uint32_t)view->frames.count;
			memmove(view->frames.items + moved_frames,
				eustall_view_frames(view, &place),
				place.frame_count * sizeof(*view->frames.items));
			view->frames.count += place.frame_count;
		}
		place.first_frame = place.first_frame ? moved_frames : 0;
		if (place.operation != EUSTALL_NO_INDEX) {
			view->operations.items[view->operations.count] =
				*eustall_view_operation(view, &place);
			place.operation = (uint32_t)view->operations.count++;
		}
		view->places.items[view->places.count++] = place;
	}
}

static void move_waits(struct eustall_kernel_view *view, const uint32_t *indexes)
{
	size_t count = view->waits.count;
	view->waits.count = 0;
	for (size_t i = 0; i < count; i++) {
		struct eustall_view_wait wait = view->waits.items[i];
		wait.waiter = indexes[wait.waiter];
		wait.cause = indexes[wait.cause];
		if (wait.waiter != EUSTALL_NO_INDEX && view->places.items[wait.waiter].location)
			view->waits.items[view->waits.count++] = wait;
	}
	for (size_t i = 0; i < view->causes.count; i++) {
		uint32_t *place = &view->causes.items[i].place;
		*place = *place == EUSTALL_NO_INDEX ? *place : indexes[*place];
	}
}

struct eustall_error *eustall_view_trim(struct eustall_kernel_view *view)
{
	uint32_t *indexes EUSTALL_AUTO(free) = calloc(view->places.count + 1, sizeof(*indexes));
	if (!indexes)
		return eustall_error_nomem();
	choose_places(view, indexes);
	move_places(view, indexes);
	move_waits(view, indexes);
	view->is_whole = false;
	EUSTALL_SHRINK(&view->places);
	EUSTALL_SHRINK(&view->waits);
	EUSTALL_SHRINK(&view->causes);
	EUSTALL_SHRINK(&view->frames);
	EUSTALL_SHRINK(&view->operations);
	eustall_array_shrink(&view->texts.data, &view->texts.capacity, view->texts.size, 1);
	return NULL;
}
