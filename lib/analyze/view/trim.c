#include <string.h>

#include "view/steps.h"

/* Gives each place that stays its new index, and the others EUSTALL_NO_INDEX. */
static void choose_places(const struct eustall_kernel_view *view, uint32_t *indexes)
{
	for (size_t i = 0; i < view->waits.count; i++) {
		const struct eustall_view_wait *wait = &view->waits.items[i];
		indexes[wait->cause] |= view->places.items[wait->waiter].is_sampled;
	}
	for (uint32_t i = 0, kept = 0; i < view->places.count; i++)
		indexes[i] =
			indexes[i] || view->places.items[i].is_sampled ? kept++ : EUSTALL_NO_INDEX;
}

/* Places refer to frames and operations in their own order, so all move forward. */
static void move_places(struct eustall_kernel_view *view, const uint32_t *indexes)
{
	size_t count = view->places.count;
	uint32_t last_frames = 0, moved_frames = 0;
	view->places.count = view->operations.count = 0;
	view->frames.count = 1;
	for (size_t i = 0, cause = 0; i < count; i++) {
		struct eustall_view_place place = view->places.items[i];
		if (indexes[i] == EUSTALL_NO_INDEX)
			continue;
		if (place.first_frame > last_frames) {
			last_frames = place.first_frame;
			moved_frames = (uint32_t)view->frames.count;
			memmove(view->frames.items + moved_frames,
				eustall_view_frames(view, &place),
				place.frame_count * sizeof(*view->frames.items));
			view->frames.count += place.frame_count;
		}
		place.first_frame = place.first_frame ? moved_frames : 0;
		while (cause < view->causes.count && view->causes.items[cause].place < i)
			cause++;
		if (cause == view->causes.count || view->causes.items[cause].place != i)
			place.operation = EUSTALL_NO_INDEX;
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
		if (wait.waiter != EUSTALL_NO_INDEX && view->places.items[wait.waiter].is_sampled)
			view->waits.items[view->waits.count++] = wait;
	}
	for (size_t i = 0; i < view->causes.count; i++) {
		uint32_t *place = &view->causes.items[i].place;
		*place = *place == EUSTALL_NO_INDEX ? *place : indexes[*place];
	}
}

/* Most instructions recur in other kernels. */
static struct eustall_error *share_texts(struct eustall_kernel_view *view,
					 struct eustall_intern *texts)
{
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		const char *text = eustall_view_text(view, place);
		uint32_t id;
		if (!text)
			continue;
		EUSTALL_TRY(eustall_intern_add(texts, text, strlen(text) + 1, &id));
		if (texts->keys.size >= EUSTALL_NO_INDEX)
			return eustall_error_new(
				"the sampled instructions have more than 4 GiB of text");
		place->text = (uint32_t)((const uint8_t *)eustall_intern_key(texts, id) -
					 texts->keys.data);
	}
	eustall_buffer_deinit(&view->own_texts);
	view->texts = &texts->keys;
	return NULL;
}

struct eustall_error *eustall_view_trim(struct eustall_kernel_view *view,
					struct eustall_intern *texts)
{
	uint32_t *indexes EUSTALL_AUTO(free) = calloc(view->places.count + 1, sizeof(*indexes));
	if (!indexes)
		return eustall_error_nomem();
	choose_places(view, indexes);
	move_places(view, indexes);
	move_waits(view, indexes);
	view->is_whole = false;
	EUSTALL_TRY(share_texts(view, texts));
	EUSTALL_TRY(EUSTALL_SHRINK(&view->places));
	EUSTALL_TRY(EUSTALL_SHRINK(&view->waits));
	EUSTALL_TRY(EUSTALL_SHRINK(&view->causes));
	EUSTALL_TRY(EUSTALL_SHRINK(&view->frames));
	return EUSTALL_SHRINK(&view->operations);
}
