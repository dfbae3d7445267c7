/* The language that a kernel's symbol gives away. Each compiler names kernels in its own way. */
#pragma once

/** This holds functions that other kernels call, if any, and is never launched itself. */
#define EUSTALL_FUNCTIONS_KERNEL "Intel_Symbol_Table_Void_Program"

enum eustall_language {
	EUSTALL_LANGUAGE_OTHER,
	EUSTALL_LANGUAGE_SYCL,
	EUSTALL_LANGUAGE_OPENMP,
};

enum eustall_language eustall_kernel_language(const char *symbol);
