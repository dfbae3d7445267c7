/* The names that go with the enumerations. */
#include "isa/instruction.h"

const char *eustall_class_name(enum eustall_class class)
{
	static const char *const names[EUSTALL_CLASS_COUNT] = {
		[EUSTALL_CLASS_ARITHMETIC] = "arithmetic",
		[EUSTALL_CLASS_GLOBAL_LOAD] = "global_load",
		[EUSTALL_CLASS_GLOBAL_STORE] = "global_store",
		[EUSTALL_CLASS_LOCAL_LOAD] = "local_load",
		[EUSTALL_CLASS_LOCAL_STORE] = "local_store",
		[EUSTALL_CLASS_PREFETCH] = "prefetch",
		[EUSTALL_CLASS_ATOMIC] = "atomic",
		[EUSTALL_CLASS_SCRATCH] = "scratch",
		[EUSTALL_CLASS_FENCE] = "fence",
		[EUSTALL_CLASS_BARRIER] = "barrier",
		[EUSTALL_CLASS_MATRIX] = "matrix",
		[EUSTALL_CLASS_MATH] = "math",
		[EUSTALL_CLASS_ARGUMENTS] = "arguments",
		[EUSTALL_CLASS_SAMPLER] = "sampler",
		[EUSTALL_CLASS_INPUT] = "input",
		[EUSTALL_CLASS_OUTPUT] = "output",
		[EUSTALL_CLASS_RAY_TRACING] = "ray_tracing",
		[EUSTALL_CLASS_OTHER] = "other",
	};
	return names[class];
}

const char *eustall_block_form_name(enum eustall_block_form form)
{
	static const char *const names[] = {
		[EUSTALL_FORM_PLAIN] = "plain",
		[EUSTALL_FORM_VNNI] = "vnni",
		[EUSTALL_FORM_TRANSPOSED] = "transposed",
	};
	return names[form];
}
