/*
 * The database behind every report, and the only code that speaks SQL. schema/ defines it.
 *
 * A store is filled through write.h, then sealed, and then read through the other headers.
 * Use it from one thread at a time.
 */
#pragma once

#include "base/error.h"
#include "store/tables.h"

struct eustall_store;

/** An empty database in a nameless temporary file. */
struct eustall_error *eustall_store_create(struct eustall_store **ret);
void eustall_store_destroy(struct eustall_store *store);
EUSTALL_DEFINE_AUTO(struct eustall_store, eustall_store_destroy)

/** The first failure so far, or NULL. After one, the store does nothing more. */
struct eustall_error *eustall_store_check(struct eustall_store *store);

#define EUSTALL_NO_LIMIT INT64_MAX

/**
 * How much the reports will look at single locations. The totals of streams and kernels are always
 * whole. A run can have millions of locations, of which a screen shows ten.
 */
struct eustall_detail {
	/** The busiest kernels keep all their locations, and get a view: at least so many... */
	int64_t kernels;
	/** ...and more while they have fewer instructions than this in all. */
	int64_t instructions;
	/** So many of the busiest locations, with their kernels, and of the busiest bare addresses.
	 */
	int64_t locations;
	int64_t bare_addresses;
	/** Whether all samples stay at hand for eustall_store_visit_samples(). */
	bool keeps_samples;
	/** Whether the database is to be saved. Only then does SQLite get all that its views read.
	 */
	bool is_saved;
	/** Whether the times of launches, ranges and each kernel's samples are kept. */
	bool launch_times;
	/** Which of the views get summaries. One that is made on demand always does. */
	enum eustall_summarized {
		/** Those that can have findings. */
		EUSTALL_SUMMARIZE_FIRST,
		EUSTALL_SUMMARIZE_WHOLE,
		EUSTALL_SUMMARIZE_ALL,
	} summarized;
};

static inline struct eustall_detail eustall_every_location(void)
{
	return (struct eustall_detail){ EUSTALL_NO_LIMIT, EUSTALL_NO_LIMIT, 0, EUSTALL_NO_LIMIT };
}

/** Widen `detail` to cover `more` as well. */
static inline void eustall_detail_add(struct eustall_detail *detail, struct eustall_detail more)
{
	detail->kernels = EUSTALL_MAX(detail->kernels, more.kernels);
	detail->instructions = EUSTALL_MAX(detail->instructions, more.instructions);
	detail->locations = EUSTALL_MAX(detail->locations, more.locations);
	detail->bare_addresses = EUSTALL_MAX(detail->bare_addresses, more.bare_addresses);
	detail->keeps_samples |= more.keeps_samples;
	detail->is_saved |= more.is_saved;
	detail->launch_times |= more.launch_times;
	detail->summarized = EUSTALL_MAX(detail->summarized, more.summarized);
}

/** The filters that apply to sums, and so to every kind of input. */
struct eustall_selection {
	/** If not NULL, only the samples of the kernels that match it stay. */
	const char *kernel_glob;
	/** The values of --device. Without any, GPUs that only other processes used are set apart.
	 */
	const char *const *devices;
	size_t device_count;
};

struct eustall_error *eustall_store_seal(struct eustall_store *store,
					 const struct eustall_selection *selection,
					 const struct eustall_detail *detail);

/** Put a notice into words, which the caller frees. NULL if memory ran out. */
typedef char *eustall_notice_wording(const struct eustall_notice_row *notice);

/** Copy a store that has every detail to an empty file, which the caller syncs and puts in place.
 */
struct eustall_error *eustall_store_save(struct eustall_store *store, const char *path,
					 eustall_notice_wording *wording);

#define EUSTALL_STORE_MAGIC_BYTES 16

/** Whether a file starts like an SQLite database, eustall's or not. */
bool eustall_store_has_magic(const uint8_t *start, size_t size);
