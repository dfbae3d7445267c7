/*
 * Stores kernels. Disassembly and lines take far longer than all else, so a kernel first gets only
 * its name and properties, and its listing when the store finds that it is needed.
 */
#pragma once

#include "load/load.h"
#include "profile/profile.h"

struct eustall_kernel_loader;

/** A trace that has been read, and that holds the code of its kernels. */
struct eustall_opened_trace {
	int fd;
	struct eustall_trace *trace;
	struct eustall_profile *profile;
};

void eustall_opened_trace_destroy(struct eustall_opened_trace *opened);
EUSTALL_DEFINE_AUTO(struct eustall_opened_trace, eustall_opened_trace_destroy)

/** Reads the code that the options name. The store owns the result, also after a failure. */
struct eustall_error *eustall_kernel_loader_create(struct eustall_store *store,
						   const struct eustall_load_options *options,
						   struct eustall_kernel_loader **ret);

/** Any thread may read it. */
const struct eustall_code *eustall_given_code(const struct eustall_kernel_loader *loader);

/**
 * Store a kernel, unless it is there already.
 *
 * @param opened NULL for given code. Otherwise eustall_kernel_loader_take() is due afterwards.
 * @param number As the profile numbers it, or else the given code.
 */
struct eustall_error *eustall_load_kernel(struct eustall_kernel_loader *loader,
					  struct eustall_opened_trace *opened, uint32_t number,
					  int64_t *ret);

/** Store the code that a trace's ambiguous samples may belong to. */
struct eustall_error *eustall_load_candidates(struct eustall_kernel_loader *loader,
					      struct eustall_opened_trace *opened, int64_t trace);

/** Takes the trace over, and keeps it open if its listings may be needed. */
struct eustall_error *eustall_kernel_loader_take(struct eustall_kernel_loader *loader,
						 struct eustall_opened_trace *opened);

struct eustall_disassembler *eustall_loader_disassembler(struct eustall_kernel_loader *loader);
