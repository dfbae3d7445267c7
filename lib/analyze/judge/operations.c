#include "judge/operations.h"

#include <inttypes.h>
#include <string.h>

#include "judge/terms.h"
#include "view/obstacles.h"

/* Times the fewest cache lines. Vectors of three in room for four stay below it. */
#define MANY_LINES 1.4
/* That of the largest blocks of quantised weights. */
#define LARGEST_SHARED_RECORD_BYTES 256
/* The compiler unrolls loops, so that one turn takes several elements. */
#define LONGEST_STEP_BYTES 128
/* Of a work-group. */
#define FEW_ITEMS 0.75

const struct eustall_class_words eustall_classes[EUSTALL_CLASS_COUNT] = {
	{ EUSTALL_CLASS_GLOBAL_LOAD, "load", "loads", 0.1 },
	{ EUSTALL_CLASS_GLOBAL_STORE, "store", "stores", 0.1 },
	{ EUSTALL_CLASS_PREFETCH, "prefetch", "prefetches", 0.1 },
	{ EUSTALL_CLASS_LOCAL_LOAD, "local memory load", "local memory loads", 0.1 },
	{ EUSTALL_CLASS_LOCAL_STORE, "local memory store", "local memory stores", 0.1 },
	{ EUSTALL_CLASS_ATOMIC, "atomic", "atomics", 0.05 },
	{ EUSTALL_CLASS_SCRATCH, "scratch memory access", "scratch memory accesses", 0.05 },
	{ EUSTALL_CLASS_FENCE, "memory fence", "memory fences", 0.1 },
	{ EUSTALL_CLASS_BARRIER, "barrier", "barriers", 0.1 },
	{ EUSTALL_CLASS_MATRIX, "matrix multiply", "matrix multiplies", 0.1 },
	{ EUSTALL_CLASS_MATH, "math function", "math functions", 0.1 },
	{ EUSTALL_CLASS_ARGUMENTS, "load of the kernel's arguments",
	  "loads of the kernel's arguments", 0.2 },
	{ EUSTALL_CLASS_SAMPLER, "image read", "image reads", 0.1 },
	{ EUSTALL_CLASS_INPUT, "read of the shader's input", "reads of the shader's input", 0.1 },
	{ EUSTALL_CLASS_OUTPUT, "write of the shader's output", "writes of the shader's output",
	  0.1 },
	{ EUSTALL_CLASS_RAY_TRACING, "ray-tracing request", "ray-tracing requests", 0.1 },
	{ EUSTALL_CLASS_ARITHMETIC, "arithmetic result", "arithmetic results", 0.2 },
	{ EUSTALL_CLASS_OTHER, "instruction", "instructions", 0.15 },
};

const struct eustall_class_words *eustall_class_words(enum eustall_class class)
{
	size_t i = 0;
	while (i + 1 < EUSTALL_CLASS_COUNT && eustall_classes[i].class != class)
		i++;
	return &eustall_classes[i];
}

/* A barrier between the turns says that other work-items change what is there. */
bool eustall_is_repeated(const struct eustall_view_operation *operation)
{
	const struct eustall_view_loop *loop = operation->loop;
	return operation->access.repeats_in_loop && loop && !loop->has_barrier && !loop->in_library;
}

/* Any access that is not aligned takes one line more. */
enum eustall_answer eustall_is_spread(const struct eustall_access *access)
{
	double lines = access->cache_lines, fewest = access->fewest_cache_lines;
	if (!(lines > 0 && fewest > 0) || access->has_assumed_stride)
		return EUSTALL_UNANSWERED;
	return lines > MANY_LINES * fewest && lines > fewest + 1 ? EUSTALL_YES : EUSTALL_NO;
}

bool eustall_walks_along(const struct eustall_access *access)
{
	int64_t step = llabs(access->turn_bytes);
	return step && step <= LONGEST_STEP_BYTES &&
	       (access->pattern != EUSTALL_PATTERN_STRIDED || !access->stride_bytes ||
		step < llabs(access->stride_bytes));
}

/* Runs within the rows of a matrix have such addresses too, but leave the rest of each row. */
bool eustall_shares_records(const struct eustall_access *access)
{
	return access->record_lanes > 1 && access->neighbours_use_rest == EUSTALL_YES &&
	       access->record_bytes > access->record_lanes * access->element_bytes &&
	       access->record_bytes <= LARGEST_SHARED_RECORD_BYTES &&
	       access->record_bytes & (access->record_bytes - 1);
}

static struct eustall_phrase describe_block(const struct eustall_view_operation *operation)
{
	const struct eustall_rectangle *block = &operation->block;
	struct eustall_phrase text =
		block->blocks > 1 ? eustall_phrase("is %d adjacent 2D blocks", block->blocks)
				  : eustall_phrase("is a 2D block");
	if (block->rows)
		eustall_phrase_append(
			&text, " of %s of %s (%s each)",
			eustall_phrase_counted(block->rows, "row").text,
			eustall_phrase_counted(block->width, "element").text,
			eustall_phrase_counted(operation->access.element_bytes, "byte").text);
	if (block->form != EUSTALL_FORM_PLAIN)
		eustall_phrase_append(&text, block->form == EUSTALL_FORM_VNNI
						     ? ", interleaved (VNNI)"
						     : ", transposed");
	return text;
}

static struct eustall_phrase describe_stride(const struct eustall_access *access)
{
	if (access->has_assumed_stride)
		return eustall_phrase(
			"has a stride between lanes that an argument sets, whose value is not known and may well be 1");
	if (!access->stride_bytes)
		return eustall_phrase("has a stride between lanes that varies");
	/* The compiler can join the expression's access with those of its neighbours. */
	return eustall_phrase(
		"has a stride of %s bytes between lanes (the instruction takes %" PRIu32 ")",
		eustall_phrase_count(access->stride_bytes).text, access->element_bytes);
}

static const char *name_inputs(int64_t stage)
{
	if (stage == EUSTALL_STAGE_VERTEX)
		return "the index or the attributes of the vertex";
	if (stage == EUSTALL_STAGE_FRAGMENT)
		return "the position or the inputs of the fragment";
	return "the shader's inputs, such as its built-in ids";
}

struct eustall_phrase eustall_phrase_obstacle(const struct eustall_kernel_view *view,
					      enum eustall_obstacle obstacle)
{
	bool is_shader = eustall_is_shader(view);
	if (is_shader && obstacle == EUSTALL_OBSTACLE_START_VALUES)
		return eustall_phrase("it depends on %s", name_inputs(view->kernel.stage));
	if (is_shader && obstacle == EUSTALL_OBSTACLE_UNSIZED)
		return eustall_phrase(
			"it depends on an image's format and layout, which the code does not show");
	if (is_shader && obstacle == EUSTALL_OBSTACLE_DATA)
		return eustall_phrase(
			"it depends on values that the shader loads, such as those of a uniform buffer or a buffer's length");
	return eustall_in_terms_of(view, eustall_or_empty(eustall_obstacles[obstacle].reason));
}

static struct eustall_phrase describe_pattern(const struct eustall_kernel_view *view,
					      enum eustall_class class,
					      const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	bool reads = class == EUSTALL_CLASS_GLOBAL_LOAD || class == EUSTALL_CLASS_LOCAL_LOAD ||
		     class == EUSTALL_CLASS_PREFETCH;
	if (access->reads_constants)
		return eustall_phrase(
			"reads a table of constants, the program's or a math function's");
	switch (access->pattern) {
	case EUSTALL_PATTERN_SINGLE:
		return eustall_phrase("runs in one lane of a thread");
	case EUSTALL_PATTERN_UNIFORM:
		return eustall_phrase("has one address for all lanes");
	case EUSTALL_PATTERN_CONTIGUOUS:
		return eustall_phrase("is contiguous%s",
				      access->stride_bytes < 0 ? " (backwards)" : "");
	case EUSTALL_PATTERN_STRIDED:
		return describe_stride(access);
	case EUSTALL_PATTERN_IRREGULAR:
		if (eustall_shares_records(access))
			return eustall_phrase("takes one record for every %d lanes, %d bytes apart",
					      access->record_lanes, access->record_bytes);
		return eustall_phrase("has irregular addresses");
	case EUSTALL_PATTERN_GATHER:
		if (eustall_walks_along(access))
			return eustall_phrase("walks along a segment of each lane's own");
		return eustall_phrase("is a %s %s", reads ? "gather" : "scatter",
				      access->is_nearly_contiguous
					      ? "within one element of contiguous"
					      : "through loaded values");
	case EUSTALL_PATTERN_RECTANGLE:
		return describe_block(operation);
	case EUSTALL_PATTERN_UNKNOWN:
		break;
	}
	if (operation->follows_descriptor && access->obstacle == EUSTALL_OBSTACLE_DATA)
		return eustall_phrase(
			"has a stride that comes from the array's descriptor, whose value is not known");
	return eustall_phrase("has an unknown pattern, because %s",
			      eustall_phrase_obstacle(view, access->obstacle).text);
}

static void append_shape(struct eustall_phrase *text, const struct eustall_access *access)
{
	if (access->pattern == EUSTALL_PATTERN_UNKNOWN || access->pattern == EUSTALL_PATTERN_GATHER)
		return;
	if (access->row_lanes)
		eustall_phrase_append(text, " in each row of %d", access->row_lanes);
	if (access->assumed_width)
		eustall_phrase_append(text, ", if work-groups are at least %d wide",
				      access->assumed_width);
}

/* Where the pattern alone tells the cost, the lines go without saying. */
static void append_cost(struct eustall_phrase *text, const struct eustall_access *access)
{
	bool looks_costly = access->pattern == EUSTALL_PATTERN_STRIDED ||
			    access->pattern == EUSTALL_PATTERN_IRREGULAR;
	enum eustall_answer is_spread = eustall_is_spread(access);
	struct eustall_phrase lines =
		eustall_phrase_counted(lroundf(access->cache_lines), "cache line");
	if (is_spread == EUSTALL_YES)
		eustall_phrase_append(text, ", and touches %s where %ld would do%s", lines.text,
				      lroundf(access->fewest_cache_lines),
				      access->neighbours_use_rest == EUSTALL_YES
					      ? ", but the accesses beside it use the rest"
					      : "");
	else if (is_spread == EUSTALL_NO && looks_costly)
		eustall_phrase_append(text, ", but touches only %s, about the fewest that would do",
				      lines.text);
	/* The models of the banks differ in degree. */
	if (access->bank_conflicts > 1)
		eustall_phrase_append(text, ", and has bank conflicts");
}

static void append_basis(struct eustall_phrase *text, const struct eustall_access *access)
{
	/* These say so themselves, or do not rest on any value. */
	if (access->has_assumed_stride || access->pattern == EUSTALL_PATTERN_UNKNOWN ||
	    access->pattern == EUSTALL_PATTERN_RECTANGLE)
		return;
	if (access->basis == EUSTALL_BASIS_ASSUMED)
		eustall_phrase_append(text, ", going by assumed values");
	if (access->basis == EUSTALL_BASIS_FORCED)
		eustall_phrase_append(text, ", on a path that no replayed thread took");
}

struct eustall_phrase eustall_phrase_items(unsigned active_items, unsigned group_items,
					   const char *what)
{
	if (!active_items || active_items > FEW_ITEMS * group_items)
		return eustall_phrase("%s", "");
	return eustall_phrase("only %s of a work-group's %s work-items run%s %s",
			      eustall_phrase_count(active_items).text,
			      eustall_phrase_count(group_items).text, active_items == 1 ? "s" : "",
			      what);
}

struct eustall_phrase eustall_phrase_access(const struct eustall_kernel_view *view,
					    enum eustall_class class,
					    const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	if (!operation->has_access)
		return eustall_phrase("%s", "");
	if (operation->reads_descriptor_set)
		return eustall_phrase(
			"reads the descriptor set, as Mesa does to get a buffer's length or address");
	if (operation->reads_descriptor)
		return eustall_phrase(
			"reads an array's descriptor (its address, bounds or strides), not its elements");
	struct eustall_phrase text = describe_pattern(view, class, operation),
			      items = eustall_phrase_items(access->active_items,
							   access->group_items, "it");
	append_shape(&text, access);
	if (access->pattern != EUSTALL_PATTERN_RECTANGLE)
		append_cost(&text, access);
	if (eustall_is_repeated(operation))
		eustall_phrase_append(&text, "%s %s the same addresses on every turn of its loop",
				      access->pattern == EUSTALL_PATTERN_UNKNOWN ? "; it" : ", and",
				      class == EUSTALL_CLASS_GLOBAL_STORE ||
						      class == EUSTALL_CLASS_LOCAL_STORE
					      ? "is stored to"
					      : "has");
	if (*items.text)
		eustall_phrase_append(&text, "; %s", items.text);
	append_basis(&text, access);
	if (operation->may_serve_rays)
		eustall_phrase_append(
			&text,
			"; it may be one of Mesa's own, which keep the state of rays and ray queries");
	return eustall_in_terms_of(view, text.text);
}

struct eustall_phrase eustall_phrase_loop_run(const struct eustall_kernel_view *view,
					      const struct eustall_loop_run *run)
{
	struct eustall_phrase text = eustall_phrase_mean(run->turns),
			      items = eustall_phrase_items(run->active_items, run->group_items,
							   "it");
	if (*text.text)
		eustall_phrase_append(&text, " turn%s each time%s",
				      strcmp(text.text, "1") ? "s" : "", *items.text ? "; " : "");
	eustall_phrase_append(&text, "%s", items.text);
	return eustall_in_terms_of(view, text.text);
}

struct eustall_phrase eustall_phrase_operation(enum eustall_class class,
					       const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	const struct eustall_rectangle *block = &operation->block;
	struct eustall_phrase text =
		eustall_phrase("%s", eustall_or_empty(eustall_view_class_name(class)));
	if (operation->reads_descriptor)
		return eustall_phrase("%s, %s", text.text,
				      operation->reads_descriptor_set ? "descriptor set"
								      : "array descriptor");
	if (block->rows)
		eustall_phrase_append(&text, ", %dx%dx%d", block->width, block->rows,
				      block->blocks);
	else if (access->has_assumed_stride)
		eustall_phrase_append(&text, ", stride unknown");
	else if (access->pattern == EUSTALL_PATTERN_STRIDED && access->stride_bytes)
		eustall_phrase_append(&text, ", stride %" PRId32, access->stride_bytes);
	else if (access->pattern != EUSTALL_PATTERN_UNKNOWN)
		eustall_phrase_append(&text, ", %s", eustall_pattern_name(access->pattern));
	if (block->form != EUSTALL_FORM_PLAIN)
		eustall_phrase_append(&text, " %s", eustall_block_form_name(block->form));
	if (access->bank_conflicts > 1)
		eustall_phrase_append(&text, ", bank conflicts");
	if (eustall_is_repeated(operation))
		eustall_phrase_append(&text, ", repeated");
	return text;
}

struct eustall_phrase eustall_phrase_site(struct eustall_view_frame site, int64_t offset)
{
	return site.file->path && site.line ? eustall_phrase_line(site.file->path, site.line)
					    : eustall_phrase("+0x%" PRIx64, (uint64_t)offset);
}
