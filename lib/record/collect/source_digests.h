/*
 * Has the digests of each module's source files taken, so that reports can tell an edited file.
 *
 * A child process without privilege reads the files, which may be slow. None of these calls waits
 * for it, unless it says so. Use them from one thread at a time.
 */
#pragma once

#include "collect/source_files.h"
#include "trace/writer.h"

struct eustall_source_digests;

/** Call it before there is a second thread. */
struct eustall_error *eustall_source_digests_create(struct eustall_source_digests **ret);
void eustall_source_digests_destroy(struct eustall_source_digests *digests);
EUSTALL_DEFINE_AUTO(struct eustall_source_digests, eustall_source_digests_destroy)

/** This piece has a module under this id. One that the last piece had keeps its digests. */
struct eustall_error *eustall_source_digests_add(struct eustall_source_digests *digests,
						 const struct eustall_digest *module, uint32_t id,
						 const struct eustall_module_code *code);

/** Write those that are ready, and ask for more. It waits until `deadline_ns` for them all. */
struct eustall_error *eustall_source_digests_write(struct eustall_source_digests *digests,
						   struct eustall_writer *writer,
						   int64_t deadline_ns);
bool eustall_source_digests_are_complete(const struct eustall_source_digests *digests);

/** The next batch goes to a new child. */
void eustall_source_digests_renew_worker(struct eustall_source_digests *digests);
void eustall_source_digests_begin_piece(struct eustall_source_digests *digests);
