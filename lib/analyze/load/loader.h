/* What the files of this folder share. Failed statements are remembered by the store. */
#pragma once

#include "import/import.h"
#include "load/load.h"
#include "profile/profile.h"

struct eustall_loader {
	struct eustall_store *store;
	const struct eustall_load_options *options;
	struct eustall_code given_code;
	struct eustall_disassembler *disassembler;
};

/** An empty string is unknown. */
static inline const char *eustall_text_or_null(const char *text)
{
	return text && *text ? text : NULL;
}

static inline int64_t eustall_value_if(bool known, int64_t value)
{
	return known ? value : EUSTALL_SQL_NULL;
}

/* rows.c */

struct eustall_trace_ids {
	int64_t recording;
	int64_t trace;
	/** The trace's streams have consecutive ids. */
	int64_t first_stream;
};

/** The ids that the next trace gets. Adds its recording if that is new. */
struct eustall_trace_ids eustall_load_ids(struct eustall_store *store, const char *identity);

/** The id of a location, which is added if it is new. `address` may be EUSTALL_SQL_NULL. */
int64_t eustall_load_code_location(struct eustall_store *store, int64_t kernel, int64_t offset,
				   int64_t address);
/** @param code EUSTALL_UNKNOWN_CODE or EUSTALL_AMBIGUOUS_CODE. */
int64_t eustall_load_bare_location(struct eustall_store *store, int64_t recording, uint32_t code,
				   int64_t address);
void eustall_load_samples(struct eustall_store *store, int64_t location, int64_t stream,
			  const struct eustall_counts *counts, unsigned known_reasons);
/** @param text May be NULL. */
int64_t eustall_load_file(struct eustall_store *store, const char *path, const char *text);
void eustall_load_notice(struct eustall_store *store, const char *text);

/* kernels.c */

/** The id of a stored kernel, or 0. */
int64_t eustall_load_find_kernel(struct eustall_store *store,
				 const struct eustall_digest *identity);

/**
 * Describe and store a kernel, unless it is there already.
 *
 * @param profile Where embedded source text comes from. May be NULL.
 */
struct eustall_error *eustall_load_kernel(struct eustall_loader *loader,
					  const struct eustall_profile *profile,
					  struct eustall_module *module,
					  const struct eustall_kernel *kernel, int64_t *ret);

/* streams.c */

/** The streams of a profile, with their topology, windows and events. */
void eustall_load_streams(struct eustall_store *store, const struct eustall_profile *profile,
			  const struct eustall_trace_ids *ids);

/* traces.c */

struct eustall_error *eustall_load_profile(struct eustall_loader *loader,
					   const struct eustall_profile *profile);

/* imported.c */

struct eustall_error *eustall_load_imported(struct eustall_loader *loader, const char *path,
					    const struct eustall_imported *imported);
