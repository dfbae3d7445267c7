#include "load/call_stacks.h"

#include <stdio.h>

#include "base/chars.h"

/* Where two of a frame's lines start. */
struct eustall_loaded_frame {
	uint32_t innermost;
	/** The innermost in the user's own code, or EUSTALL_NOT_FOUND. */
	uint32_t own;
};

static bool is_range(const struct eustall_stack_loader *loader, uint32_t frame)
{
	return *(const char *)eustall_intern_key(&loader->frame_texts, frame);
}

static const char *lines_of(const struct eustall_stack_loader *loader, uint32_t frame)
{
	return (const char *)eustall_intern_key(&loader->frame_texts, frame) + 1;
}

static bool is_users_own(const struct eustall_stack_loader *loader, struct eustall_chars line)
{
	char file[EUSTALL_MAX_FRAME_BYTES];
	eustall_chars_until(&line, "\t");
	line = eustall_chars_until(&line, "\t");
	snprintf(file, sizeof(file), "%.*s", (int)eustall_chars_size(line), line.start);
	return *file && !eustall_caller_is_library(loader->boundary, file);
}

/* Its text is the two parts, joined. */
static struct eustall_error *add_frame(struct eustall_stack_loader *loader, bool range,
				       struct eustall_chars text, const char *rest, uint32_t *ret)
{
	loader->text.size = 0;
	eustall_buffer_put_le(&loader->text, range, 1);
	eustall_buffer_put(&loader->text, text.start, eustall_chars_size(text));
	eustall_buffer_put(&loader->text, rest, strlen(rest) + 1);
	EUSTALL_TRY(eustall_buffer_check(&loader->text));
	EUSTALL_TRY(EUSTALL_RESERVE(&loader->frames, 1));
	EUSTALL_TRY(eustall_intern_add(&loader->frame_texts, loader->text.data, loader->text.size,
				       ret));
	if (*ret < loader->frames.count)
		return NULL;
	struct eustall_loaded_frame frame = { .own = EUSTALL_NOT_FOUND };
	const char *start = lines_of(loader, *ret);
	for (struct eustall_chars lines = eustall_chars_of(start); eustall_chars_size(lines);) {
		frame.innermost = (uint32_t)(lines.start - start);
		if (is_users_own(loader, eustall_chars_until(&lines, "\n")))
			frame.own = frame.innermost;
	}
	return EUSTALL_APPEND(&loader->frames, frame);
}

/* The line of the innermost call in the user's own code, or else of the innermost call. */
static const char *find_site(const struct eustall_stack_loader *loader)
{
	const uint32_t *list = loader->list.items;
	size_t calls = loader->list.count;
	while (calls && is_range(loader, list[calls - 1]))
		calls--;
	for (size_t i = calls; i-- > 0;)
		if (loader->frames.items[list[i]].own != EUSTALL_NOT_FOUND)
			return lines_of(loader, list[i]) + loader->frames.items[list[i]].own;
	return calls ? lines_of(loader, list[calls - 1]) +
			       loader->frames.items[list[calls - 1]].innermost
		     : "";
}

static struct eustall_error *store_stack(struct eustall_stack_loader *loader, int64_t *ret)
{
	loader->text.size = 0;
	for (size_t i = 0; i < loader->list.count; i++) {
		const char *lines = lines_of(loader, loader->list.items[i]);
		eustall_buffer_put(&loader->text, lines, strlen(lines));
	}
	eustall_buffer_put(&loader->text, "", 1);
	EUSTALL_TRY(eustall_buffer_check(&loader->text));

	uint32_t last = loader->list.items[loader->list.count - 1];
	const char *site_line = find_site(loader), *last_line = lines_of(loader, last);
	char *site EUSTALL_AUTO(free) = strndup(site_line, strcspn(site_line, "\n"));
	char *last_name EUSTALL_AUTO(free) = strndup(last_line, strcspn(last_line, "\t"));
	if (!site || !last_name)
		return eustall_error_nomem();
	char *rest = site;
	struct eustall_call_stack_row row = { .frames = (const char *)loader->text.data,
					      .range_name =
						      is_range(loader, last) ? last_name : NULL };
	row.site_function = eustall_unless_empty(strsep(&rest, "\t"));
	row.site_file = eustall_unless_empty(strsep(&rest, "\t"));
	row.site_line = rest ? strtol(rest, NULL, 10) : 0;
	row.site_line = eustall_value_if(row.site_line > 0, row.site_line);
	*ret = eustall_store_add_call_stack(loader->store, &row);
	return NULL;
}

/* The one in `list`. */
static struct eustall_error *add_stack(struct eustall_stack_loader *loader, int64_t *ret)
{
	*ret = EUSTALL_NULL;
	if (!loader->list.count)
		return NULL;
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&loader->stacks, loader->list.items,
				       loader->list.count * sizeof(uint32_t), &number));
	if (number < loader->ids.count) {
		*ret = loader->ids.items[number];
		return NULL;
	}
	EUSTALL_TRY(store_stack(loader, ret));
	return EUSTALL_APPEND(&loader->ids, *ret);
}

struct eustall_error *eustall_load_call_stack(struct eustall_stack_loader *loader,
					      const struct eustall_call_stacks *stacks,
					      uint32_t index, uint32_t *numbers, int64_t *ret)
{
	const struct eustall_call_stack *stack = &stacks->all.items[index];
	loader->list.count = 0;
	EUSTALL_TRY(EUSTALL_RESERVE(&loader->list, stack->count));
	for (size_t i = 0; i < stack->count; i++) {
		uint32_t own = stacks->lists.items[stack->first + i];
		if (!numbers[own]) {
			const struct eustall_frame_lines *frame = &stacks->frames.items[own];
			EUSTALL_TRY(add_frame(loader, frame->range != NULL,
					      eustall_chars_of(frame->shown), "", &numbers[own]));
			numbers[own]++;
		}
		loader->list.items[i] = numbers[own] - 1;
	}
	loader->list.count = stack->count;
	return add_stack(loader, ret);
}

struct eustall_error *eustall_load_folded_stack(struct eustall_stack_loader *loader,
						const char *folded, int64_t *ret)
{
	loader->list.count = 0;
	for (size_t length; *(folded += strspn(folded, ";\t\n")); folded += length) {
		length = strcspn(folded, ";\t\n");
		uint32_t frame;
		EUSTALL_TRY(add_frame(loader, false,
				      (struct eustall_chars){ folded, folded + length }, "\t\t0\n",
				      &frame));
		EUSTALL_TRY(EUSTALL_APPEND(&loader->list, frame));
	}
	return add_stack(loader, ret);
}

void eustall_stack_loader_deinit(struct eustall_stack_loader *loader)
{
	eustall_intern_deinit(&loader->frame_texts);
	eustall_intern_deinit(&loader->stacks);
	eustall_buffer_deinit(&loader->text);
	free(loader->frames.items);
	free(loader->ids.items);
	free(loader->list.items);
	*loader = (struct eustall_stack_loader){ 0 };
}
