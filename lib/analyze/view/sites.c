/* Which of an instruction's positions reports speak of, and when none is to be trusted. */
#include "base/chars.h"
#include "view/steps.h"

/* Of a 2D block, at the start of a register. */
#define DESCRIPTION_BYTES 32
/* Of a kernel's samples. */
#define NOTABLE_SHARE 0.05

static bool is_own_code(const struct eustall_view_frame *frame)
{
	return frame->file->path && !frame->file->is_library;
}

/* These libraries add no code around a kernel, so the compiler has lost the user's call of it. */
static bool is_only_called(const struct eustall_view_file *file)
{
	return strstr(file->path, "/ext/oneapi/matrix/") || strstr(file->path, "/include/cute/") ||
	       strstr(file->path, "/include/cutlass/");
}

void eustall_view_find_sites(struct eustall_kernel_view *view)
{
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		const struct eustall_view_frame *frames = eustall_view_frames(view, place);
		for (int depth = place->frame_count - 1; frames->file->is_library && depth > 0;
		     depth--)
			if (is_own_code(&frames[depth]))
				place->site_depth = (int16_t)depth;
		const struct eustall_view_frame *site = &frames[place->site_depth];
		if (!view->first_site.line && site->line && is_own_code(site))
			view->first_site = *site;
		if (place->site_depth && !site->line)
			place->site_depth = EUSTALL_NO_SITE;
	}
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		const struct eustall_view_file *file = eustall_view_site(view, place).file;
		if (view->first_site.line && file->is_library)
			place->site_depth =
				is_only_called(file) ? EUSTALL_NO_SITE : EUSTALL_SITE_AT_START;
	}
}

/* The compiler also turns the load of one value for all lanes into a block, at the right line. */
static bool moves_block(const struct eustall_message *message)
{
	return message->layout > EUSTALL_LAYOUT_BLOCK ||
	       (message->layout == EUSTALL_LAYOUT_BLOCK &&
		message->value_bytes * message->components >= EUSTALL_CACHE_LINE_BYTES / 2);
}

static bool is_misplaced(const struct eustall_instruction *instruction)
{
	return instruction->class == EUSTALL_CLASS_MATRIX ||
	       (eustall_class_has_access(instruction->class) && moves_block(&instruction->message));
}

static size_t register_at(uint16_t place)
{
	return EUSTALL_MIN(place / EUSTALL_REGISTER_BYTES, EUSTALL_ACCUMULATORS);
}

/* The compiler makes these from the same call as the 2D message that they describe. */
static bool writes_description(const struct eustall_instruction *instruction, const bool *describes)
{
	const struct eustall_operand *target = &instruction->target;
	return instruction->class == EUSTALL_CLASS_ARITHMETIC && instruction->ignores_mask &&
	       target->kind == EUSTALL_OPERAND_REGISTER && target->place < EUSTALL_GENERAL_BYTES &&
	       target->place % EUSTALL_REGISTER_BYTES < DESCRIPTION_BYTES &&
	       describes[register_at(target->place)];
}

void eustall_view_distrust_lines(struct eustall_kernel_view *view,
				 const struct eustall_instruction *code,
				 const struct eustall_role *roles, const uint32_t *places,
				 uint32_t count)
{
	/* A library's kernel can be written in the same way. */
	if (!eustall_origin_misplaces(view->origin) &&
	    (view->origin != EUSTALL_ORIGIN_LIBRARY || !eustall_view_lines_may_mislead(view)))
		return;
	bool describes[EUSTALL_ACCUMULATORS + 1] = { false };
	for (uint32_t i = 0; i < count; i++)
		if (eustall_class_has_access(code[i].class) &&
		    code[i].message.layout == EUSTALL_LAYOUT_RECTANGLE)
			describes[register_at(code[i].message.address.place)] = true;
	bool is_wrong = false;
	for (uint32_t i = count; i-- > 0;) {
		/* A wait is put before the instruction that needs it, and shares its position. */
		if (!roles[i].only_waits)
			is_wrong =
				is_misplaced(&code[i]) || writes_description(&code[i], describes);
		struct eustall_view_place *place = &view->places.items[places[i]];
		if (is_wrong && eustall_view_frames(view, place)->line)
			place->site_depth = EUSTALL_NO_SITE;
	}
}

bool eustall_view_lacks_many_sites(const struct eustall_kernel_view *view)
{
	int64_t samples = 0;
	EUSTALL_FOR_EACH_ITEM(place, &view->places)
		samples += place->site_depth == EUSTALL_NO_SITE ? place->samples : 0;
	return (double)samples > NOTABLE_SHARE * (double)view->kernel.sums.samples;
}

/* The file of the user's outermost frame, if that calls an operator() in another of theirs. */
static const char *find_caller_of_functor(const struct eustall_kernel_view *view,
					  const struct eustall_view_place *place)
{
	const struct eustall_view_frame *frames = eustall_view_frames(view, place), *outer = NULL;
	for (int depth = place->frame_count; depth-- > 0;) {
		if (!is_own_code(&frames[depth]))
			continue;
		outer = outer ?: &frames[depth];
		if (frames[depth].file != outer->file &&
		    strstr(eustall_or_empty(frames[depth].function->name), "operator()"))
			return outer->file->path;
	}
	return NULL;
}

/* An operator() that only indexes an array leaves the stores to its caller. */
const char *eustall_view_wrapper_file(const struct eustall_kernel_view *view)
{
	struct eustall_chars label = eustall_chars_of(eustall_or_empty(view->kernel.label));
	if (!eustall_chars_skip_past(&label, "@"))
		return NULL;
	const char *name = NULL;
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		if ((place->class != EUSTALL_CLASS_GLOBAL_STORE &&
		     place->class != EUSTALL_CLASS_ATOMIC) ||
		    place->site_depth < 0 || !eustall_view_site(view, place).line)
			continue;
		const char *path = find_caller_of_functor(view, place);
		if (!path || !eustall_chars_is(eustall_chars_before(label, ":"), basename(path)))
			return NULL;
		name = basename(path);
	}
	return name;
}

/* The accesses that have one column and class. */
struct column {
	const struct eustall_view_operation *first;
	bool differ;
};

struct columns {
	struct eustall_intern keys;
	EUSTALL_ARRAY(struct column) all;
};

static void columns_deinit(struct columns *columns)
{
	eustall_intern_deinit(&columns->keys);
	free(columns->all.items);
}

struct column_key {
	int64_t file, line, column, class;
};

static struct column_key key_of(const struct eustall_kernel_view *view,
				const struct eustall_view_place *place)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	return (struct column_key){ site.file->id, site.line, site.column, place->class };
}

/*
 * In Fortran, the columns of a statement's arrays also go to its scalars, to descriptors and to the
 * tables of intrinsic functions.
 */
static bool borrows_column(const struct eustall_kernel_view *view,
			   const struct eustall_view_operation *operation)
{
	return view->origin == EUSTALL_ORIGIN_FORTRAN &&
	       (operation->access.pattern == EUSTALL_PATTERN_UNIFORM || operation->ignores_mask ||
		operation->access.reads_constants);
}

static bool are_alike(const struct eustall_view_operation *a,
		      const struct eustall_view_operation *b)
{
	return a->access.pattern == b->access.pattern && a->block.width == b->block.width &&
	       a->block.rows == b->block.rows && a->block.blocks == b->block.blocks &&
	       a->block.form == b->block.form;
}

static struct eustall_error *note_column(struct columns *columns,
					 const struct eustall_kernel_view *view,
					 const struct eustall_view_place *place)
{
	const struct eustall_view_operation *operation = eustall_view_operation(view, place);
	if (operation->access.pattern == EUSTALL_PATTERN_UNKNOWN || place->site_depth ||
	    borrows_column(view, operation))
		return NULL;
	struct column_key key = key_of(view, place);
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(&columns->keys, &key, sizeof(key), &id));
	if (id == columns->all.count)
		EUSTALL_TRY(EUSTALL_APPEND(&columns->all, (struct column){ operation }));
	struct column *column = &columns->all.items[id];
	column->differ |= !are_alike(column->first, operation);
	return NULL;
}

struct eustall_error *eustall_view_distrust_columns(struct eustall_kernel_view *view)
{
	struct columns columns EUSTALL_CLEANUP(columns_deinit) = { 0 };
	EUSTALL_FOR_EACH_ITEM(place, &view->places)
		if (place->operation != EUSTALL_NO_INDEX)
			EUSTALL_TRY(note_column(&columns, view, place));
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		if (place->operation == EUSTALL_NO_INDEX)
			continue;
		struct eustall_view_operation *operation =
			&view->operations.items[place->operation];
		struct column_key key = key_of(view, place);
		uint32_t id = eustall_intern_find(&columns.keys, &key, sizeof(key));
		operation->shares_column =
			operation->has_access &&
			((id < columns.all.count && columns.all.items[id].differ) ||
			 borrows_column(view, operation));
	}
	return NULL;
}
