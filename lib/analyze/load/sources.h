/* Gives the files of a kernel's listing what traces know of their text. */
#pragma once

#include "profile/profile.h"
#include "store/write.h"

/**
 * The digests of the source files of modules. They are kept apart from their traces, so that a
 * listing need not be made while each trace of its kernel is open. Zero-initialise.
 */
struct eustall_digest_lists {
	/** Each is the content of a chunk, and the ranks of a job share it. */
	struct eustall_intern lists;
	/** Spares fetching it for each kernel of a module. Reset it when its trace is closed. */
	const struct eustall_chunk *last_chunk;
	uint32_t last_list;
};

/** Gives EUSTALL_NOT_FOUND if the trace has no digests for its module of this index. */
struct eustall_error *eustall_digest_lists_add(struct eustall_digest_lists *digests,
					       const struct eustall_trace *trace, size_t module,
					       uint32_t *ret);

/** What the traces of one kernel know of its source files. */
struct eustall_source_offers {
	const struct eustall_digest_lists *digests;
	/** May be EUSTALL_NOT_FOUND, like the others. */
	uint32_t list;
	/** Has the embedded text of the same trace. May be NULL. */
	const struct eustall_profile *profile;
	/** Those of other traces. */
	const uint32_t *more_lists;
	size_t more_count;
};

/** Replace the id of a file by that of the version that tells most about its text. */
struct eustall_error *eustall_choose_source(struct eustall_store *store,
					    const struct eustall_source_offers *offers,
					    const char *path, int64_t *file);
/** The same for each file of a listing that is in the store. */
struct eustall_error *eustall_load_sources(struct eustall_store *store, int64_t kernel,
					   const struct eustall_source_offers *offers);
