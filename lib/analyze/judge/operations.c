#include "judge/operations.h"

#include <inttypes.h>

const struct eustall_class_words eustall_classes[EUSTALL_CLASS_COUNT] = {
	{ EUSTALL_CLASS_GLOBAL_LOAD, "load", "loads", 0.1 },
	{ EUSTALL_CLASS_GLOBAL_STORE, "store", "stores", 0.1 },
	{ EUSTALL_CLASS_PREFETCH, "prefetch", "prefetches", 0.1 },
	{ EUSTALL_CLASS_LOCAL_LOAD, "local memory load", "local memory loads", 0.1 },
	{ EUSTALL_CLASS_LOCAL_STORE, "local memory store", "local memory stores", 0.1 },
	{ EUSTALL_CLASS_ATOMIC, "atomic", "atomics", 0.1 },
	{ EUSTALL_CLASS_SCRATCH, "scratch memory access", "scratch memory accesses", 0.05 },
	{ EUSTALL_CLASS_FENCE, "memory fence", "memory fences", 0.1 },
	{ EUSTALL_CLASS_BARRIER, "barrier", "barriers", 0.1 },
	{ EUSTALL_CLASS_MATRIX, "matrix multiply", "matrix multiplies", 0.1 },
	{ EUSTALL_CLASS_MATH, "math function", "math functions", 0.1 },
	{ EUSTALL_CLASS_ARGUMENTS, "load of the kernel's arguments",
	  "loads of the kernel's arguments", 0.1 },
	{ EUSTALL_CLASS_SAMPLER, "image read", "image reads", 0.1 },
	{ EUSTALL_CLASS_OUTPUT, "write of the shader's output", "writes of the shader's output",
	  0.1 },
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
	if (!access->stride_bytes)
		return eustall_phrase(
			"has a stride between lanes that an argument or a variable sets");
	/* The compiler can join the expression's access with those of its neighbours. */
	return eustall_phrase("has a stride of %" PRId32
			      " bytes between lanes (the instruction takes %" PRIu32 ")",
			      access->stride_bytes, access->element_bytes);
}

static struct eustall_phrase describe_pattern(enum eustall_class class,
					      const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	bool reads = class == EUSTALL_CLASS_GLOBAL_LOAD || class == EUSTALL_CLASS_LOCAL_LOAD ||
		     class == EUSTALL_CLASS_PREFETCH;
	if (access->bank_conflicts > 1)
		return eustall_phrase("has %" PRIu32 "-way bank conflicts", access->bank_conflicts);
	switch (access->pattern) {
	case EUSTALL_PATTERN_UNIFORM:
		return eustall_phrase("has one address for all lanes");
	case EUSTALL_PATTERN_CONTIGUOUS:
		return eustall_phrase("is contiguous%s",
				      access->stride_bytes < 0 ? " (backwards)" : "");
	case EUSTALL_PATTERN_STRIDED:
		return describe_stride(access);
	case EUSTALL_PATTERN_GATHER:
		return eustall_phrase("is a %s through loaded values",
				      reads ? "gather" : "scatter");
	case EUSTALL_PATTERN_RECTANGLE:
		return describe_block(operation);
	case EUSTALL_PATTERN_UNKNOWN:
		break;
	}
	return eustall_phrase("%s", "");
}

struct eustall_phrase eustall_phrase_access(enum eustall_class class,
					    const struct eustall_view_operation *operation)
{
	struct eustall_phrase text = describe_pattern(class, operation);
	if (*text.text && operation->access.pattern != EUSTALL_PATTERN_GATHER) {
		if (operation->access.row_lanes)
			eustall_phrase_append(&text, " in each row of %d",
					      operation->access.row_lanes);
		if (operation->access.assumed_width)
			eustall_phrase_append(&text, ", if work-groups are at least %d wide",
					      operation->access.assumed_width);
	}
	if (eustall_is_repeated(operation))
		eustall_phrase_append(&text, "%shas the same addresses on every turn of its loop",
				      *text.text ? ", and " : "");
	return text;
}

struct eustall_phrase eustall_phrase_operation(enum eustall_class class,
					       const struct eustall_view_operation *operation)
{
	const struct eustall_access *access = &operation->access;
	const struct eustall_rectangle *block = &operation->block;
	struct eustall_phrase text =
		eustall_phrase("%s", eustall_or_empty(eustall_view_class_name(class)));
	if (block->rows)
		eustall_phrase_append(&text, ", %dx%dx%d", block->width, block->rows,
				      block->blocks);
	else if (access->pattern == EUSTALL_PATTERN_STRIDED && access->stride_bytes)
		eustall_phrase_append(&text, ", stride %" PRId32, access->stride_bytes);
	else if (access->pattern != EUSTALL_PATTERN_UNKNOWN)
		eustall_phrase_append(&text, ", %s", eustall_pattern_name(access->pattern));
	if (block->form != EUSTALL_FORM_PLAIN)
		eustall_phrase_append(&text, " %s", eustall_block_form_name(block->form));
	if (access->bank_conflicts > 1)
		eustall_phrase_append(&text, ", %" PRIu32 "-way conflicts", access->bank_conflicts);
	if (eustall_is_repeated(operation))
		eustall_phrase_append(&text, ", repeated");
	return text;
}
