#include "profile/call_stacks.h"

#include <stdio.h>

#include "base/chars.h"
#include "symbols/listing.h"
#include "symbols/names.h"

static struct eustall_error *add_frame(struct eustall_call_stacks *stacks, const char *text,
				       uint32_t *ret)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&stacks->frames, 1));
	EUSTALL_TRY(eustall_intern_add(&stacks->frame_texts, text, strlen(text) + 1, ret));
	return *ret == stacks->frames.count
		       ? EUSTALL_APPEND(&stacks->frames, (struct eustall_frame_lines){ 0 })
		       : NULL;
}

static struct eustall_error *define_frame(struct eustall_call_stacks *stacks,
					  const struct eustall_definition *definition)
{
	if (eustall_definitions_find(&stacks->defined_frames, definition->process,
				     definition->number) != EUSTALL_NOT_FOUND)
		return NULL;
	uint32_t frame;
	EUSTALL_TRY(add_frame(stacks, definition->text, &frame));
	return eustall_definitions_add(&stacks->defined_frames, definition->process,
				       definition->number, frame);
}

static struct eustall_error *define_names(struct eustall_call_stacks *stacks,
					  const struct eustall_definition *definition)
{
	uint32_t frame;
	EUSTALL_TRY(add_frame(stacks, definition->text, &frame));
	char **names = &stacks->frames.items[frame].names;
	return *names || (*names = strdup(definition->names)) ? NULL : eustall_error_nomem();
}

static struct eustall_error *define_stack(struct eustall_call_stacks *stacks,
					  const struct eustall_definition *definition)
{
	if (eustall_definitions_find(&stacks->defined_stacks, definition->process,
				     definition->number) != EUSTALL_NOT_FOUND)
		return NULL;
	struct eustall_call_stack stack = { stacks->lists.count,
					    (uint32_t)definition->frame_count };
	EUSTALL_TRY(EUSTALL_RESERVE(&stacks->lists, stack.count));
	for (size_t i = 0; i < stack.count; i++)
		stacks->lists.items[stack.first + i] = (uint32_t)eustall_load_le(
			definition->frames + 4 * (stack.count - 1 - i), 4);
	stacks->lists.count += stack.count;
	EUSTALL_TRY(EUSTALL_APPEND(&stacks->all, stack));
	return eustall_definitions_add(&stacks->defined_stacks, definition->process,
				       definition->number, (uint32_t)stacks->all.count - 1);
}

struct eustall_error *eustall_call_stacks_define(struct eustall_call_stacks *stacks,
						 const struct eustall_definition *definition)
{
	switch (definition->kind) {
	case EUSTALL_DEFINE_FRAME:
		return define_frame(stacks, definition);
	case EUSTALL_DEFINE_NAMES:
		return define_names(stacks, definition);
	case EUSTALL_DEFINE_STACK:
		return define_stack(stacks, definition);
	default:
		return NULL;
	}
}

static bool starts_with_any(struct eustall_chars text, const char *prefixes)
{
	for (struct eustall_chars rest = eustall_chars_of(prefixes), prefix;
	     eustall_chars_next_word(&rest, &prefix);)
		if (eustall_chars_size(text) >= eustall_chars_size(prefix) &&
		    memcmp(text.start, prefix.start, eustall_chars_size(prefix)) == 0)
			return true;
	return false;
}

static bool is_runtime_library(struct eustall_chars name)
{
	return starts_with_any(
		name,
		"libeustall-hook libze_ libsycl libur_ libpi_ libumf libxpti libOpenCL libigdrcl libomptarget "
		"libvulkan.so libvulkan_intel libVkLayer_ libMangoHud steamoverlayvulkanlayer "
		"libc.so libc- libpthread libstdc++ ld-linux libffi _ctypes libpython python");
}

static bool is_runtime_function(const char *name, const char *file)
{
	return starts_with_any(
		       eustall_chars_of(name),
		       "sycl:: cl::sycl:: std:: __libc_start __gnu_cxx:: vk::Queue:: vk::raii::Queue::") ||
	       strcmp(name, "_start") == 0 || strstr(file, "/include/sycl/") ||
	       strstr(file, "/include/vulkan/") || strstr(file, "/include/c++/");
}

static struct eustall_error *show_function(const struct eustall_call_stacks *stacks,
					   struct eustall_chars line, const char *otherwise,
					   FILE *out)
{
	char *fields EUSTALL_AUTO(free) = strndup(line.start, eustall_chars_size(line));
	if (!fields)
		return eustall_error_nomem();
	char *rest = fields, *name EUSTALL_AUTO(free) = NULL;
	const char *symbol = strsep(&rest, "\t"), *file = strsep(&rest, "\t") ?: "";
	struct eustall_function function EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	EUSTALL_TRY(eustall_function_init(&function, symbol));
	EUSTALL_TRY(eustall_name_of_call(function.name, &name));
	if (stacks->keeps_runtimes || !is_runtime_function(name, file))
		fprintf(out, "%s\t%s\t%ld\n", *name ? name : otherwise, file,
			rest ? strtol(rest, NULL, 10) : 0);
	return NULL;
}

static struct eustall_error *show_native(const struct eustall_call_stacks *stacks, const char *text,
					 const char *names, FILE *out)
{
	struct eustall_chars library = eustall_chars_before(eustall_chars_of(text), "\t");
	while (eustall_chars_skip_past(&library, "/"))
		continue;
	if (!stacks->keeps_runtimes && is_runtime_library(library))
		return NULL;
	char otherwise[128];
	snprintf(otherwise, sizeof(otherwise), "[%.*s]", (int)eustall_chars_size(library),
		 library.start);
	struct eustall_chars lines = eustall_chars_of(names && *names ? names : "\t");
	while (eustall_chars_size(lines)) {
		const char *end = lines.end - (lines.end[-1] == '\n');
		const char *previous = memrchr(lines.start, '\n', (size_t)(end - lines.start));
		lines.end = previous ? previous + 1 : lines.start;
		EUSTALL_TRY(show_function(stacks, (struct eustall_chars){ lines.end, end },
					  otherwise, out));
	}
	return NULL;
}

static struct eustall_error *show_frame(struct eustall_call_stacks *stacks, uint32_t number)
{
	struct eustall_frame_lines *frame = &stacks->frames.items[number];
	const char *text = eustall_intern_key(&stacks->frame_texts, number);
	if (*text == EUSTALL_FRAME_NATIVE) {
		size_t size;
		FILE *out = open_memstream(&frame->shown, &size);
		if (!out)
			return eustall_error_nomem();
		struct eustall_error *error = show_native(stacks, text + 1, frame->names, out);
		return (fclose(out) != 0 || !frame->shown) && !error ? eustall_error_nomem()
								     : error;
	}
	bool is_range = *text == EUSTALL_FRAME_RANGE;
	bool is_known = is_range || *text == EUSTALL_FRAME_PYTHON;
	size_t size = is_known ? strcspn(text + 1, "\n") : 0;
	const char *end = is_range ? "\t\t0\n" : "\n";
	if (!(frame->shown = calloc(size + strlen(end) + 1, 1)) ||
	    (is_range && !(frame->range = strndup(text + 1, strcspn(text + 1, "\t\n")))))
		return eustall_error_nomem();
	if (is_known)
		stpcpy(mempcpy(frame->shown, text + 1, size), end);
	return NULL;
}

static struct eustall_error *resolve(struct eustall_call_stacks *stacks, uint32_t process,
				     struct eustall_call_stack *stack)
{
	uint32_t kept = 0;
	const char *previous = "";
	for (size_t i = 0; i < stack->count; i++) {
		uint32_t frame = eustall_definitions_find(&stacks->defined_frames, process,
							  stacks->lists.items[stack->first + i]);
		if (frame == EUSTALL_NOT_FOUND)
			continue;
		if (!stacks->frames.items[frame].shown)
			EUSTALL_TRY(show_frame(stacks, frame));
		const char *shown = stacks->frames.items[frame].shown;
		/* A run of frames of which only the library is known tells no more than one. */
		if (!*shown || (*shown == '[' && strcmp(shown, previous) == 0))
			continue;
		stacks->lists.items[stack->first + kept++] = frame;
		previous = shown;
	}
	stack->count = kept;
	stack->is_resolved = true;
	return NULL;
}

struct eustall_error *eustall_call_stacks_find(struct eustall_call_stacks *stacks, uint32_t process,
					       uint32_t number, uint32_t *ret)
{
	*ret = eustall_definitions_find(&stacks->defined_stacks, process, number);
	if (*ret == EUSTALL_NOT_FOUND)
		return NULL;
	struct eustall_call_stack *stack = &stacks->all.items[*ret];
	if (!stack->is_resolved)
		EUSTALL_TRY(resolve(stacks, process, stack));
	if (!stack->count)
		*ret = EUSTALL_NOT_FOUND;
	return NULL;
}

const char *eustall_call_stacks_range(const struct eustall_call_stacks *stacks, uint32_t index)
{
	const struct eustall_call_stack *stack = &stacks->all.items[index];
	return stacks->frames.items[stacks->lists.items[stack->first + stack->count - 1]].range;
}

void eustall_call_stacks_deinit(struct eustall_call_stacks *stacks)
{
	for (size_t i = 0; i < stacks->frames.count; i++) {
		free(stacks->frames.items[i].names);
		free(stacks->frames.items[i].shown);
		free(stacks->frames.items[i].range);
	}
	free(stacks->frames.items);
	free(stacks->all.items);
	free(stacks->lists.items);
	eustall_intern_deinit(&stacks->frame_texts);
	eustall_definitions_deinit(&stacks->defined_frames);
	eustall_definitions_deinit(&stacks->defined_stacks);
	*stacks = (struct eustall_call_stacks){ 0 };
}
