/* The names that go with the enumerations. */
#include "isa/purposes.h"

const char *eustall_mix_name(enum eustall_mix mix)
{
	static const char *const names[EUSTALL_MIX_COUNT] = {
		[EUSTALL_MIX_MATRIX] = "matrix",
		[EUSTALL_MIX_FLOAT] = "float",
		[EUSTALL_MIX_DOUBLE] = "double",
		[EUSTALL_MIX_INTEGER] = "integer",
		[EUSTALL_MIX_DP4A] = "dp4a",
		[EUSTALL_MIX_MATH] = "math",
		[EUSTALL_MIX_CONVERSION] = "conversion",
		[EUSTALL_MIX_MOVE] = "move",
		[EUSTALL_MIX_SCALAR] = "scalar",
		[EUSTALL_MIX_LOAD] = "load",
		[EUSTALL_MIX_STORE] = "store",
		[EUSTALL_MIX_PREFETCH] = "prefetch",
		[EUSTALL_MIX_LOCAL] = "local",
		[EUSTALL_MIX_ATOMIC] = "atomic",
		[EUSTALL_MIX_SCRATCH] = "scratch",
		[EUSTALL_MIX_BRANCH] = "branch",
		[EUSTALL_MIX_OTHER] = "other",
	};
	return names[mix];
}

const char *eustall_purpose_name(enum eustall_purpose purpose)
{
	static const char *const names[EUSTALL_PURPOSE_COUNT] = {
		[EUSTALL_PURPOSE_ADDRESS] = "address",
		[EUSTALL_PURPOSE_RUNNING_SUM] = "running_sum",
		[EUSTALL_PURPOSE_REORDERING] = "reordering",
		[EUSTALL_PURPOSE_UNPACKING] = "unpacking",
		[EUSTALL_PURPOSE_DIVISION] = "division",
		[EUSTALL_PURPOSE_LONG_DIVISION] = "long_division",
	};
	return names[purpose];
}
