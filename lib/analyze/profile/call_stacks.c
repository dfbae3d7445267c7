#include "profile/call_stacks.h"

#include <stdio.h>

#include "base/chars.h"
#include "symbols/library_paths.h"
#include "symbols/listing.h"
#include "symbols/names.h"

struct eustall_known_frame {
	/** As the trace defines them, or NULL. */
	char *names;
	/** The lines that it adds to a stack, or NULL until needed. */
	char *shown;
};

/* A frame's number in `frames`, or a stack's run of `frame_lists` and then its index in `all`. */
struct eustall_defined {
	uint32_t number;
	uint32_t frame_count;
	size_t list_offset;
	bool is_made;
};

struct key {
	uint32_t kind, process, number;
};

static struct eustall_error *add_frame(struct eustall_call_stacks *stacks, const char *text,
				       uint32_t *ret)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&stacks->frames, 1));
	EUSTALL_TRY(eustall_intern_add(&stacks->frame_texts, text, strlen(text) + 1, ret));
	return *ret == stacks->frames.count
		       ? EUSTALL_APPEND(&stacks->frames, (struct eustall_known_frame){ 0 })
		       : NULL;
}

struct eustall_error *eustall_call_stacks_define(struct eustall_call_stacks *stacks,
						 const struct eustall_definition *definition)
{
	struct eustall_defined new = { 0, (uint32_t)definition->frame_count,
				       stacks->frame_lists.size };
	if (definition->kind == EUSTALL_DEFINE_FRAME || definition->kind == EUSTALL_DEFINE_NAMES)
		EUSTALL_TRY(add_frame(stacks, definition->text, &new.number));
	if (definition->kind == EUSTALL_DEFINE_NAMES) {
		char **names = &stacks->frames.items[new.number].names;
		return *names || (*names = strdup(definition->names)) ? NULL
								      : eustall_error_nomem();
	}
	if (definition->kind != EUSTALL_DEFINE_FRAME && definition->kind != EUSTALL_DEFINE_STACK)
		return NULL;
	if (definition->frame_count)
		eustall_buffer_put(&stacks->frame_lists, definition->frames,
				   4 * definition->frame_count);
	EUSTALL_TRY(eustall_buffer_check(&stacks->frame_lists));
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(
		&stacks->keys,
		&(struct key){ definition->kind, definition->process, definition->number },
		sizeof(struct key), &index));
	return index == stacks->defined.count ? EUSTALL_APPEND(&stacks->defined, new) : NULL;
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
		"libc.so libc- libpthread libstdc++ ld-linux libffi _ctypes libpython python");
}

static bool is_runtime_function(const char *name, const char *file)
{
	return starts_with_any(eustall_chars_of(name),
			       "sycl:: cl::sycl:: std:: __libc_start __gnu_cxx::") ||
	       strcmp(name, "_start") == 0 || strstr(file, "/include/sycl/") ||
	       strstr(file, "/include/c++/");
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
	struct eustall_known_frame *frame = &stacks->frames.items[number];
	const char *text = eustall_intern_key(&stacks->frame_texts, number);
	size_t size;
	FILE *out = frame->shown ? NULL : open_memstream(&frame->shown, &size);
	if (!out)
		return frame->shown ? NULL : eustall_error_nomem();
	struct eustall_error *error = *text == EUSTALL_FRAME_NATIVE
					      ? show_native(stacks, text + 1, frame->names, out)
					      : NULL;
	if (*text == EUSTALL_FRAME_PYTHON || *text == EUSTALL_FRAME_RANGE)
		fprintf(out, "%.*s%s\n", (int)strcspn(text + 1, "\n"), text + 1,
			*text == EUSTALL_FRAME_RANGE ? "\t\t0" : "");
	return (fclose(out) != 0 || !frame->shown) && !error ? eustall_error_nomem() : error;
}

static bool is_users_own(const struct eustall_call_stacks *stacks, struct eustall_chars line)
{
	char file[EUSTALL_MAX_FRAME_BYTES];
	eustall_chars_until(&line, "\t");
	line = eustall_chars_until(&line, "\t");
	snprintf(file, sizeof(file), "%.*s", (int)eustall_chars_size(line), line.start);
	return *file && !eustall_path_is_library(stacks->boundary, file);
}

static char *copy_of(struct eustall_chars text, bool *failed)
{
	char *copy = text.start ? strndup(text.start, eustall_chars_size(text)) : NULL;
	*failed |= text.start && !copy;
	return copy;
}

/* @param call_bytes So much of the text is calls, and the rest is ranges. */
static struct eustall_error *add_stack(struct eustall_call_stacks *stacks,
				       const struct eustall_buffer *text, size_t call_bytes,
				       uint32_t *ret)
{
	*ret = EUSTALL_NOT_FOUND;
	EUSTALL_TRY(eustall_buffer_check(text));
	if (!text->size)
		return NULL;
	EUSTALL_TRY(EUSTALL_RESERVE(&stacks->all, 1));
	EUSTALL_TRY(eustall_intern_add(&stacks->texts, text->data, text->size, ret));
	if (*ret < stacks->all.count)
		return NULL;
	const char *start = (const char *)text->data;
	struct eustall_chars whole = { start, start + text->size }, own = { 0 }, innermost = { 0 },
			     range = { 0 };
	for (struct eustall_chars rest = whole; eustall_chars_size(rest);) {
		struct eustall_chars line = eustall_chars_until(&rest, "\n");
		if (line.start >= start + call_bytes)
			range = eustall_chars_before(line, "\t");
		else if (is_users_own(stacks, innermost = line))
			own = line;
	}
	bool failed = false;
	stacks->all.items[stacks->all.count++] =
		(struct eustall_call_stack){ copy_of(whole, &failed),
					     copy_of(own.start ? own : innermost, &failed),
					     copy_of(range, &failed) };
	return failed ? eustall_error_nomem() : NULL;
}

static struct eustall_defined *find_defined(const struct eustall_call_stacks *stacks,
					    struct key key)
{
	uint32_t index = eustall_intern_find(&stacks->keys, &key, sizeof(key));
	return index < stacks->defined.count ? &stacks->defined.items[index] : NULL;
}

struct eustall_error *eustall_call_stacks_find(struct eustall_call_stacks *stacks, uint32_t process,
					       uint32_t number, uint32_t *ret)
{
	struct eustall_defined *stack =
		find_defined(stacks, (struct key){ EUSTALL_DEFINE_STACK, process, number });
	*ret = stack ? stack->number : EUSTALL_NOT_FOUND;
	if (!stack || stack->is_made)
		return NULL;
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	size_t call_bytes = 0;
	const char *previous = "";
	for (size_t i = stack->frame_count; i-- > 0;) {
		uint32_t id = (uint32_t)eustall_load_le(
			stacks->frame_lists.data + stack->list_offset + 4 * i, 4);
		const struct eustall_defined *frame =
			find_defined(stacks, (struct key){ EUSTALL_DEFINE_FRAME, process, id });
		if (!frame)
			continue;
		EUSTALL_TRY(show_frame(stacks, frame->number));
		const char *shown = stacks->frames.items[frame->number].shown;
		/* A run of frames of which only the library is known tells no more than one. */
		if (!*shown || (*shown == '[' && strcmp(shown, previous) == 0))
			continue;
		eustall_buffer_put(&text, previous = shown, strlen(shown));
		if (*(const char *)eustall_intern_key(&stacks->frame_texts, frame->number) !=
		    EUSTALL_FRAME_RANGE)
			call_bytes = text.size;
	}
	EUSTALL_TRY(add_stack(stacks, &text, call_bytes, ret));
	*stack = (struct eustall_defined){ *ret, .is_made = true };
	return NULL;
}

struct eustall_error *eustall_call_stacks_add_folded(struct eustall_call_stacks *stacks,
						     const char *folded, uint32_t *ret)
{
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (size_t length; *(folded += strspn(folded, ";\t\n")); folded += length) {
		length = strcspn(folded, ";\t\n");
		eustall_buffer_put(&text, folded, length);
		eustall_buffer_put(&text, "\t\t0\n", 4);
	}
	return add_stack(stacks, &text, text.size, ret);
}

void eustall_call_stacks_deinit(struct eustall_call_stacks *stacks)
{
	for (size_t i = 0; i < stacks->frames.count; i++) {
		free(stacks->frames.items[i].names);
		free(stacks->frames.items[i].shown);
	}
	for (size_t i = 0; i < stacks->all.count; i++) {
		free(stacks->all.items[i].frames);
		free(stacks->all.items[i].site);
		free(stacks->all.items[i].range);
	}
	free(stacks->frames.items);
	free(stacks->all.items);
	free(stacks->defined.items);
	eustall_buffer_deinit(&stacks->frame_lists);
	eustall_intern_deinit(&stacks->texts);
	eustall_intern_deinit(&stacks->frame_texts);
	eustall_intern_deinit(&stacks->keys);
	*stacks = (struct eustall_call_stacks){ 0 };
}
