#include "symbols/library_paths.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/chars.h"

bool eustall_path_has_part(const char *path, const char *part)
{
	char pattern[PATH_MAX];
	snprintf(pattern, sizeof(pattern), "*%s*", part);
	return strstr(path, part) || fnmatch(pattern, path, 0) == 0;
}

static bool has_any(const char *path, const char *const *marks, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strstr(path, marks[i]))
			return true;
	return false;
}

/* Its files can be in any folder, so their names tell: Kokkos_View.hpp, KokkosBlas1_dot.hpp. */
static bool is_kokkos_file(const char *path)
{
	struct eustall_chars name = eustall_chars_of(basename(path));
	return eustall_chars_skip(&name, "Kokkos") &&
	       (eustall_chars_starts(name, "_") ||
		eustall_chars_among(eustall_chars_before(name, "_"),
				    " Exp Core Kernels Blas Blas1 Blas2 Blas3 Batched Sparse Graph"
				    " Lapack ODE "));
}

bool eustall_path_is_framework(const char *path)
{
	static const char *const marks[] = {
		/* Compilers and the C++ library. */
		"/include/c++/",
		"/lib/clang/",
		"/lib/gcc/",
		"/libdevice/",
		"/opencl-c",
		"CTHeader.h",
		/* SYCL, and what is built on it. */
		"/include/sycl/",
		"/include/CL/",
		"/include/oneapi/",
		"/include/syclcompat",
		"/include/dpct/",
		"/desul/",
		/* The folders of mdspan are named after proposals, as is __p0009_bits. */
		"/experimental/__p",
		"/include/RAJA/",
		"/include/camp/",
		"/include/c10/",
		"/include/ATen/",
		"/include/torch/",
		"/include/pybind11/",
		"/include/cute/",
		"/include/cutlass/",
		/* What Triton and Inductor inline into a kernel. */
		"/triton/language/",
		"/torch/_inductor/",
	};
	return has_any(path, marks, EUSTALL_ARRAY_SIZE(marks)) || is_kokkos_file(path);
}

static bool is_installed(const char *path)
{
	static const char *const marks[] = { "/usr/include/", "/site-packages/", "/dist-packages/",
					     "/lib/python3", "<frozen " };
	return has_any(path, marks, EUSTALL_ARRAY_SIZE(marks));
}

static bool is_library(const struct eustall_boundary *boundary, const char *path, bool is_tunable)
{
	for (size_t i = 0; boundary && i < boundary->library_count; i++)
		if (eustall_path_has_part(path, boundary->library[i]))
			return true;
	for (size_t i = 0; boundary && i < boundary->own_count; i++)
		if (eustall_path_has_part(path, boundary->own[i]))
			return false;
	return eustall_path_is_framework(path) || (!is_tunable && is_installed(path));
}

bool eustall_path_is_library(const struct eustall_boundary *boundary, const char *path)
{
	/* A kernel in Python is compiled where it runs, so its user can tune and edit it. */
	return is_library(boundary, path, eustall_chars_ends(eustall_chars_of(path), ".py"));
}

bool eustall_caller_is_library(const struct eustall_boundary *boundary, const char *path)
{
	return is_library(boundary, path, false);
}
