#include "symbols/title.h"

#include <stdio.h>
#include <string.h>

#include "gpu/generated_name.h"
#include "symbols/body.h"
#include "symbols/names.h"

/* What a function of the debug information is to the body. */
enum relation {
	UNRELATED,
	/** The operator() of another type. */
	OTHER_OPERATOR,
	/** An operator() whose type is not told, as in line tables alone. */
	SOME_OPERATOR,
	ITS_OPERATOR,
};

struct search {
	const struct eustall_listing *listing;
	const struct eustall_body *body;
	/** For each file. */
	bool *is_own, *is_framework;
	/** For each function. */
	enum relation *relations;
};

static void search_deinit(struct search *search)
{
	free(search->is_own);
	free(search->is_framework);
	free(search->relations);
}

static enum relation relation_of(const char *function, struct eustall_chars type)
{
	struct eustall_chars name = eustall_chars_of(function);
	if (eustall_chars_starts(name, "operator()"))
		return SOME_OPERATOR;
	enum relation relation = UNRELATED;
	size_t size = eustall_chars_size(type);
	for (const char *end = function; (end = strstr(end, "::operator()")); end++) {
		if ((size_t)(end - function) >= size && size &&
		    memcmp(end - size, type.start, size) == 0)
			return ITS_OPERATOR;
		relation = OTHER_OPERATOR;
	}
	return relation;
}

static struct eustall_error *search_init(struct search *search,
					 const struct eustall_boundary *boundary)
{
	const struct eustall_listing *listing = search->listing;
	search->is_own = calloc(listing->files.count + 1, sizeof(bool));
	search->is_framework = calloc(listing->files.count + 1, sizeof(bool));
	search->relations = calloc(listing->functions.count + 1, sizeof(enum relation));
	if (!search->is_own || !search->is_framework || !search->relations)
		return eustall_error_nomem();
	for (size_t i = 0; i < listing->files.count; i++) {
		search->is_own[i] = !eustall_path_is_library(boundary, listing->files.items[i]);
		search->is_framework[i] = eustall_path_is_framework(listing->files.items[i]);
	}
	/* Function 0 is the kernel, whose name is a type. */
	for (size_t i = 1; i < listing->functions.count; i++)
		search->relations[i] =
			relation_of(listing->functions.items[i].name, search->body->type);
	return NULL;
}

/* An instruction's outermost frame in the user's own code, or its frame in the body. */
static const struct eustall_frame *frame_of(const struct search *search, size_t index, bool in_body)
{
	const struct eustall_listed_instruction *instruction =
		&search->listing->instructions.items[index];
	unsigned operators = 0;
	/* The outermost frame is the kernel itself, so that a frame in the body has a caller. */
	for (uint32_t depth = instruction->frame_count - (in_body && instruction->frame_count);
	     depth-- > 0;) {
		const struct eustall_frame *frame =
			&search->listing->frames.items[instruction->first_frame + depth];
		if (frame->file == EUSTALL_NO_INDEX)
			continue;
		bool is_own = frame->line && search->is_own[frame->file];
		if (!in_body && is_own)
			return frame;
		if (!in_body || frame->function == EUSTALL_NO_INDEX ||
		    search->is_framework[frame->file])
			continue;
		enum relation relation = search->relations[frame->function];
		if (relation == ITS_OPERATOR ||
		    (relation == SOME_OPERATOR && operators == search->body->wrappers))
			return is_own ? frame : NULL;
		operators += relation != UNRELATED;
	}
	return NULL;
}

/* The first line in the file of one frame. */
static const struct eustall_frame *find_start(const struct search *search, bool in_body)
{
	/* A wrapper may call other operators for its indices, but does so before the body. */
	bool from_end = in_body && search->body->wrappers;
	const struct eustall_frame *start = NULL;
	size_t count = search->listing->instructions.count;
	for (size_t i = 0; i < count; i++) {
		const struct eustall_frame *frame =
			frame_of(search, from_end ? count - 1 - i : i, in_body);
		if (!frame || frame->is_stray ||
		    (start && (frame->file != start->file || frame->line >= start->line)))
			continue;
		/* The frame that follows is that of the call. */
		if (!start || !from_end || frame[1].line == start[1].line)
			start = frame;
	}
	return start;
}

static void put(struct eustall_buffer *title, const char *text)
{
	eustall_buffer_put(title, text, strlen(text));
}

static bool mentions(const char *text, const char *end, const char *word)
{
	const char *found = strcasestr(text, word);
	return found && (!end || found < end);
}

/* What the wrappers in front of the body make of it, unless its own name says so. */
static const char *role_of(const struct eustall_body *body, const char *name, const char *owner)
{
	if (mentions(name, body->type.start, "scan"))
		return mentions(owner, NULL, "scan") ? "" : ".scan";
	if (mentions(name, body->type.start, "reduc") && !mentions(owner, NULL, "reduc"))
		return ".reduction";
	return eustall_name_is_rounded(name) ? ".rounded" : "";
}

/* Gives false if it has no name that is short enough. */
static bool put_body(struct eustall_buffer *title, const struct eustall_body *body,
		     const char *name)
{
	struct eustall_short_text owner = eustall_name_abridge(body->owner),
				  local_class = eustall_name_abridge(body->local_class),
				  tag = eustall_name_abridge(body->tag);
	if (!*owner.text)
		return false;
	put(title, owner.text);
	put(title, *local_class.text ? "::" : "");
	put(title, local_class.text);
	put(title, *tag.text ? "." : "");
	put(title, tag.text);
	put(title, role_of(body, name, owner.text));
	return true;
}

static void put_place(struct eustall_buffer *title, const char *path, uint32_t line, uint32_t count)
{
	char text[2 * EUSTALL_SHORT_NAME_BYTES];
	int size = snprintf(text, sizeof(text), "@%.*s:%u", EUSTALL_SHORT_NAME_BYTES,
			    basename(path), line);
	if (count)
		snprintf(text + size, sizeof(text) - (size_t)size, ".%u", count);
	put(title, text);
}

static struct eustall_error *finish(struct eustall_buffer *title, char **ret)
{
	EUSTALL_TRY(eustall_buffer_check(title));
	*ret = strndup((const char *)title->data, title->size);
	return *ret ? NULL : eustall_error_nomem();
}

struct eustall_error *eustall_title_of_name(const char *name, char **ret)
{
	*ret = NULL;
	struct eustall_buffer title EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_body body = eustall_body_of(name);
	if (body.kind == EUSTALL_BODY_FUNCTOR || body.kind == EUSTALL_BODY_FUNCTION)
		return put_body(&title, &body, name) ? finish(&title, ret) : NULL;
	struct eustall_short_text wrapped = eustall_name_of_rounded(name);
	if (body.kind == EUSTALL_BODY_LAMBDA || !*wrapped.text)
		return NULL;
	put(&title, wrapped.text);
	put(&title, ".rounded");
	return finish(&title, ret);
}

/* Leaves the title empty without a line. */
static void put_kernel(struct eustall_buffer *title, const struct search *search, const char *name)
{
	const struct eustall_body *body = search->body;
	bool is_outermost = body->kind == EUSTALL_BODY_FUNCTION ||
			    (body->kind == EUSTALL_BODY_LAMBDA && !body->wrappers);
	const struct eustall_frame *start = is_outermost ? NULL : find_start(search, true);
	if (!start && body->kind != EUSTALL_BODY_TYPE)
		start = find_start(search, false);
	if (start && put_body(title, body, name))
		put_place(title, search->listing->files.items[start->file], start->line, 0);
}

/* Its line is that of the pragma, unless it only runs a body that its function was given. */
static void put_region(struct eustall_buffer *title, const struct search *search,
		       const char *function, struct eustall_generated_name region)
{
	const struct eustall_listing *listing = search->listing;
	const struct eustall_frame *start = search->body->kind ? find_start(search, true) : NULL;
	if (start && put_body(title, search->body, function)) {
		put_place(title, listing->files.items[start->file], start->line, 0);
		return;
	}
	start = find_start(search, false);
	/* Further in, a line is not in the file of the pragma. */
	if (start && start->function == 0) {
		put(title, listing->kernel.short_name);
		put_place(title, listing->files.items[start->file], region.number, region.count);
	}
}

struct eustall_error *eustall_kernel_title(struct eustall_module *module, size_t section,
					   const struct eustall_boundary *boundary,
					   struct eustall_listing *outline, char **ret)
{
	*ret = NULL;
	if (outline->quantities.stage > 0)
		return NULL;
	const char *name = outline->kernel.name;
	struct eustall_generated_name region = eustall_generated_name_of(name);
	char *function EUSTALL_AUTO(free) = NULL;
	if (region.generator == EUSTALL_GENERATOR_OPENMP)
		EUSTALL_TRY(eustall_name_demangle(region.stem, &function));
	struct eustall_body body = eustall_body_of(function ?: name);
	/* A type that names its kernel gets no place, whether SYCL rounds its range or not. */
	bool is_rounded_type = body.kind != EUSTALL_BODY_LAMBDA && eustall_name_is_rounded(name);
	if (!function && (!body.kind || is_rounded_type))
		return eustall_title_of_name(name, ret);

	EUSTALL_TRY(eustall_module_add_lines(module, section, outline));
	struct search search EUSTALL_CLEANUP(search_deinit) = { outline, &body };
	EUSTALL_TRY(search_init(&search, boundary));
	struct eustall_buffer title EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (function)
		put_region(&title, &search, function, region);
	else
		put_kernel(&title, &search, name);
	EUSTALL_TRY(eustall_buffer_check(&title));
	return title.size ? finish(&title, ret) : eustall_title_of_name(name, ret);
}
