#include "gpu/language.h"

#include "base/chars.h"

enum eustall_language eustall_kernel_language(const char *symbol)
{
	struct eustall_chars name = eustall_chars_of(symbol);
	if (eustall_chars_starts(name, "_ZTS") || eustall_chars_find(name, "__sycl_kernel"))
		return EUSTALL_LANGUAGE_SYCL;
	return eustall_chars_starts(name, "__omp_offloading") ? EUSTALL_LANGUAGE_OPENMP
							      : EUSTALL_LANGUAGE_OTHER;
}
