/*
 * Looks into what a profiled process sent, and reads the files that it names. That happens in a
 * child process without privilege: see command/privilege.h.
 *
 * Only a lack of memory is an error. Whatever else goes wrong gives an empty result.
 */
#pragma once

#include "base/worker.h"
#include "collect/bare_kernel.h"
#include "collect/identity.h"
#include "elf/reduced.h"

struct eustall_inspector {
	struct eustall_worker worker;
	eustall_module_reducer *reduce;
};

/** Call it before there is a second thread. `inspector` must not move. */
struct eustall_error *eustall_inspector_init(struct eustall_inspector *inspector,
					     eustall_module_reducer *reduce);
void eustall_inspector_deinit(struct eustall_inspector *inspector);

/** The digest of a malformed module is empty. */
struct eustall_error *eustall_inspect_identity(struct eustall_inspector *inspector, const void *elf,
					       size_t size, struct eustall_identity *ret);
struct eustall_error *eustall_inspect_bare_kernel(struct eustall_inspector *inspector,
						  const struct eustall_bare_kernel *kernel,
						  struct eustall_buffer *elf);
/** Debug information that the child cannot get through is left out. */
struct eustall_error *eustall_inspect_reduced(struct eustall_inspector *inspector, const void *elf,
					      size_t size, struct eustall_reduced_module *ret);
/** Only an ordinary file of text, and of at most `max_bytes`. */
struct eustall_error *eustall_inspect_source_text(struct eustall_inspector *inspector,
						  const char *path, size_t max_bytes,
						  struct eustall_buffer *text);
