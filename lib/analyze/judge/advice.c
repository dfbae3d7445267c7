#include "judge/advice.h"

#include <inttypes.h>
#include <string.h>

/* A longer stride steps over a row of a matrix, not over the other members of a structure. */
#define LARGEST_RECORD_BYTES 128

const struct eustall_class_words eustall_classes[EUSTALL_CLASSES] = {
	{ "global_load", "load", "loads", 0.1 },
	{ "global_store", "store", "stores", 0.1 },
	{ "local_load", "local memory load", "local memory loads", 0.1 },
	{ "local_store", "local memory store", "local memory stores", 0.1 },
	{ "atomic", "atomic", "atomics", 0.1 },
	{ "scratch", "scratch memory access", "scratch memory accesses", 0.05,
	  "index private arrays only with constants, so that they can stay in registers" },
	{ "fence", "memory fence", "memory fences", 0.1,
	  "use a narrower memory scope or a relaxed order, where that is correct" },
	{ "barrier", "barrier", "barriers", 0.1,
	  "do more work between barriers, even out that work, or make the work-groups smaller" },
	{ "matrix", "matrix multiply", "matrix multiplies", 0.1,
	  "give each sub-group several independent accumulators" },
	{ "math", "math function", "math functions", 0.1 },
	{ "arguments", "load of the kernel's arguments", "loads of the kernel's arguments", 0.1,
	  "give each work-item more to do, since every thread that starts loads them" },
	{ "sampler", "image read", "image reads", 0.1 },
	{ "arithmetic", "arithmetic result", "arithmetic results", 0.2,
	  "break the chain of dependent results, for instance with several accumulators" },
	{ "other", "instruction", "instructions", 0.15 },
};

const struct eustall_class_words *eustall_class_words(const char *name)
{
	size_t i = 0;
	while (i + 1 < EUSTALL_CLASSES &&
	       strcmp(eustall_classes[i].name, eustall_or_empty(name)) != 0)
		i++;
	return &eustall_classes[i];
}

static bool has_pattern(const struct eustall_cause_row *cause, const char *pattern)
{
	return strcmp(eustall_or_empty(cause->pattern), pattern) == 0;
}

/* A barrier between the turns says that other work-items change what is there. */
static bool is_repeated(const struct eustall_cause_row *cause)
{
	return cause->loop_invariant > 0 && !cause->loop_has_barrier && !cause->loop_in_library;
}

enum eustall_flaw eustall_flaw_of(const struct eustall_cause_row *cause)
{
	if (!cause->pattern)
		return EUSTALL_FLAW_NONE;
	if (strcmp(cause->class, "atomic") == 0)
		return has_pattern(cause, "contiguous") || has_pattern(cause, "strided")
			       ? EUSTALL_FLAW_NONE
			       : EUSTALL_FLAW_CONTENTION;
	if (is_repeated(cause))
		return EUSTALL_FLAW_REPEATED;
	if (strstr(cause->class, "local"))
		return cause->bank_conflicts > 1 ? EUSTALL_FLAW_BANK_CONFLICTS : EUSTALL_FLAW_NONE;
	if (has_pattern(cause, "gather"))
		return EUSTALL_FLAW_GATHER;
	if (!has_pattern(cause, "strided"))
		return EUSTALL_FLAW_NONE;
	return cause->stride_bytes != EUSTALL_NULL &&
			       llabs(cause->stride_bytes) <= LARGEST_RECORD_BYTES
		       ? EUSTALL_FLAW_RECORD_STRIDE
		       : EUSTALL_FLAW_ROW_STRIDE;
}

const char *eustall_flaw_cure(enum eustall_flaw flaw, const struct eustall_class_words *class)
{
	bool stores = strstr(class->name, "store");
	switch (flaw) {
	case EUSTALL_FLAW_CONTENTION:
		return "combine the values within the sub-group or work-group first, and use one atomic for all";
	case EUSTALL_FLAW_BANK_CONFLICTS:
		return "pad each row of the local array by one element, or swap its indices";
	case EUSTALL_FLAW_RECORD_STRIDE:
		return "use a structure of arrays, so that neighbouring work-items touch neighbouring elements";
	case EUSTALL_FLAW_ROW_STRIDE:
		return "let neighbouring work-items take neighbouring elements: swap the indices, or transpose a tile in local memory";
	case EUSTALL_FLAW_GATHER:
		return stores ? "sort the indices, so that neighbouring work-items write nearby elements"
			      : "sort the indices, so that neighbouring work-items read nearby elements, or cache the table in local memory";
	case EUSTALL_FLAW_REPEATED:
		return stores ? "keep the value in a local variable, and store it once after the loop"
			      : "hoist the load out of the loop, or declare the pointers restrict so that the compiler can";
	case EUSTALL_FLAW_NONE:
		break;
	}
	return class->cure;
}

static struct eustall_phrase describe_pattern(const struct eustall_cause_row *cause)
{
	if (cause->bank_conflicts > 1)
		return eustall_phrase("has %" PRId64 "-way bank conflicts", cause->bank_conflicts);
	if (has_pattern(cause, "uniform"))
		return eustall_phrase("has one address for all lanes");
	if (has_pattern(cause, "contiguous"))
		return eustall_phrase("is contiguous%s", eustall_or_zero(cause->stride_bytes) < 0
								 ? " (backwards)"
								 : "");
	if (has_pattern(cause, "gather"))
		return eustall_phrase("is a %s through loaded values",
				      strstr(cause->class, "load") ? "gather" : "scatter");
	if (!has_pattern(cause, "strided"))
		return eustall_phrase("%s", "");
	if (cause->stride_bytes == EUSTALL_NULL)
		return eustall_phrase(
			"has a stride between lanes that an argument or a variable sets");
	/* The compiler can join the expression's access with those of its neighbours. */
	return eustall_phrase("has a stride of %" PRId64
			      " bytes between lanes (the instruction takes %" PRId64 ")",
			      cause->stride_bytes, cause->element_bytes);
}

struct eustall_phrase eustall_phrase_access(const struct eustall_cause_row *cause)
{
	struct eustall_phrase text = describe_pattern(cause);
	if (*text.text && !has_pattern(cause, "gather")) {
		if (cause->row_lanes > 0)
			eustall_phrase_append(&text, " in each row of %" PRId64, cause->row_lanes);
		if (cause->assumed_width > 0)
			eustall_phrase_append(&text,
					      ", if work-groups are at least %" PRId64 " wide",
					      cause->assumed_width);
	}
	if (is_repeated(cause))
		eustall_phrase_append(&text, "%shas the same addresses on every turn of its loop",
				      *text.text ? ", and " : "");
	return text;
}

struct eustall_phrase eustall_phrase_operation(const struct eustall_cause_row *cause)
{
	struct eustall_phrase text = eustall_phrase("%s", eustall_or_empty(cause->class));
	if (has_pattern(cause, "strided") && cause->stride_bytes != EUSTALL_NULL)
		eustall_phrase_append(&text, ", stride %" PRId64, cause->stride_bytes);
	else if (cause->pattern && !has_pattern(cause, "unknown"))
		eustall_phrase_append(&text, ", %s", cause->pattern);
	if (cause->bank_conflicts > 1)
		eustall_phrase_append(&text, ", %" PRId64 "-way conflicts", cause->bank_conflicts);
	if (is_repeated(cause))
		eustall_phrase_append(&text, ", repeated");
	return text;
}
