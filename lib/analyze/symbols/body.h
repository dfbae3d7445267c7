/*
 * Libraries, and programs too, wrap a kernel in templates of their own. Its body is the lambda or
 * the functor that was handed to the innermost of them.
 */
#pragma once

#include "base/chars.h"

enum eustall_body_kind {
	EUSTALL_BODY_NONE,
	EUSTALL_BODY_LAMBDA,
	/** In the place where Kokkos has its functor. */
	EUSTALL_BODY_FUNCTOR,
	/** The first of the user's types among a library's arguments. It may be only data. */
	EUSTALL_BODY_TYPE,
	/** A function whose address a library got as an argument. */
	EUSTALL_BODY_FUNCTION,
};

/** Its texts point into the name, and are empty where there is nothing to tell. */
struct eustall_body {
	enum eustall_body_kind kind;
	struct eustall_chars type;
	/** What its author calls it. For a lambda, that is the function in which it is written. */
	struct eustall_chars owner;
	/** The class that names a lambda's kernel, as parallel_for<class Spec> does. */
	struct eustall_chars local_class;
	/** The type by which Kokkos chooses among a functor's operators. */
	struct eustall_chars tag;
	/** How many lambdas and functors of the user's own are around it. */
	unsigned wrappers;
};

/** @param name Demangled, of a SYCL kernel or of the function that has an OpenMP region. */
struct eustall_body eustall_body_of(const char *name);
