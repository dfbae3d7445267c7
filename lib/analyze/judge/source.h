/*
 * Source text for reports. It comes from the store, or from a source file beneath one directory,
 * whatever path a trace names. A file is used only if it has the digest that was recorded, or else
 * if it is older than the recording.
 */
#pragma once

#include "base/array.h"
#include "base/chars.h"
#include "base/digest.h"
#include "judge/phrase.h"
#include "store/store.h"
#include "view/origin.h"

struct eustall_source {
	/** Line n is item n - 1, without its ending. They may hold any bytes. */
	EUSTALL_ARRAY(const char *) lines;
	/** The file that was read, or NULL if the text is the store's or there is none. */
	char *found_path;
	/** NULL, or a sentence that says why there are no lines and what to try. */
	char *problem;
	/** The problem is that the file is no longer what was compiled. */
	bool has_changed;
	/** Of the text that was compiled. Empty if unknown. */
	struct eustall_digest digest;
	/** As far as its name tells. */
	enum eustall_kernel_origin language;
};

struct eustall_sources;

/** @param directory NULL for the current one. Not copied, and searched only when a file is needed.
 */
struct eustall_error *eustall_sources_create(struct eustall_store *store, const char *directory,
					     struct eustall_sources **ret);
void eustall_sources_destroy(struct eustall_sources *sources);
EUSTALL_DEFINE_AUTO(struct eustall_sources, eustall_sources_destroy)

/**
 * The text of a row of the files table. A file that is missing, ambiguous or refused is no error:
 * it has a `problem`.
 *
 * @param[out] ret Owned by `sources`, and valid as long as that is.
 */
struct eustall_error *eustall_sources_get(struct eustall_sources *sources, int64_t file_id,
					  const struct eustall_source **ret);
