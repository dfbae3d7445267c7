#include "symbols/library_paths.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

bool eustall_path_has_part(const char *path, const char *part)
{
	char pattern[PATH_MAX];
	snprintf(pattern, sizeof(pattern), "*%s*", part);
	return strstr(path, part) || fnmatch(pattern, path, 0) == 0;
}

bool eustall_path_is_library(const struct eustall_boundary *boundary, const char *path)
{
	static const char *const marks[] = {
		/* Compilers and the C++ library. */
		"/include/c++/",
		"/lib/clang/",
		"/lib/gcc/",
		"/usr/include/",
		"/libdevice/",
		"/opencl-c",
		"CTHeader.h",
		/* SYCL, and what is built on it. */
		"/include/sycl/",
		"/include/CL/",
		"/include/oneapi/",
		"/include/syclcompat",
		"/include/dpct/",
		"/Kokkos_",
		"/desul/",
		"/RAJA/",
		"/include/camp/",
		"/include/c10/",
		"/include/ATen/",
		"/include/torch/",
		"/include/pybind11/",
		"/include/cute/",
		"/include/cutlass/",
		/* Python. */
		"/site-packages/",
		"/dist-packages/",
		"/lib/python3",
		"<frozen ",
	};
	for (size_t i = 0; boundary && i < boundary->library_count; i++)
		if (eustall_path_has_part(path, boundary->library[i]))
			return true;
	for (size_t i = 0; boundary && i < boundary->own_count; i++)
		if (eustall_path_has_part(path, boundary->own[i]))
			return false;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(marks); i++)
		if (strstr(path, marks[i]))
			return true;
	return false;
}
