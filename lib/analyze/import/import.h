/* Profiles and records in other tools' text formats, recognised by content. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/digest.h"
#include "base/intern.h"
#include "gpu/record.h"

/** A kernel as the file tells it from others. */
struct eustall_imported_kernel {
	/** A number in `strings`. */
	uint32_t name;
	/** The index of the kernel that stands for all that are the same code as this one. */
	uint32_t build;
	/** Both 0 where the file has only names. Within one process, ids mean different kernels. */
	uint64_t process;
	uint64_t id;
};

/** Strings are numbers in the profile's `strings`, or EUSTALL_NOT_FOUND where the file has none. */
struct eustall_imported_row {
	/** An index into `devices`. */
	uint32_t device;
	/** An index into `kernels`, in which `position` is an offset. Without, it is an address. */
	uint32_t kernel;
	uint64_t position;
	uint32_t instruction;
	uint32_t file;
	/** 0 if unknown. */
	uint32_t line;
	/** Another row of its build says the same about the instruction. */
	bool is_described_elsewhere;
	struct eustall_counts counts;
};

/** The file says that the instruction of `row` waits for the one at `cause_offset`. */
struct eustall_imported_wait {
	uint32_t row;
	uint64_t cause_offset;
	/* Of the cause. */
	uint32_t instruction;
	uint32_t file;
	uint32_t line;
};

/** The samples of a kernel that the file gives to one CPU stack. */
struct eustall_imported_stack {
	uint32_t kernel;
	/** Outermost first, joined by semicolons. */
	uint32_t frames;
	uint64_t samples;
};

struct eustall_imported_device {
	/** As the file numbers it, or -1. */
	int number;
	/** Bit n is set if the file has a count for reason n. The others are unknown, not zero. */
	unsigned known_reasons;
};

struct eustall_imported {
	/** "unitrace", "intel_monitor" or "iaprof". */
	const char *tool;
	/** NULL, or a static sentence that readers of a report should know. */
	const char *caveat;
	/** Whether several of `kernels` have one name. */
	bool has_namesakes;
	/** Whether rows were summed that the file shows to be of different kernels. */
	bool mixes_kernels;
	/** Each with its NUL. */
	struct eustall_intern strings;
	EUSTALL_ARRAY(struct eustall_imported_device) devices;
	EUSTALL_ARRAY(struct eustall_imported_kernel) kernels;
	/** One for each device, kernel and position. The sum of all counts fits an int64_t. */
	EUSTALL_ARRAY(struct eustall_imported_row) rows;
	EUSTALL_ARRAY(struct eustall_imported_wait) waits;
	EUSTALL_ARRAY(struct eustall_imported_stack) stacks;
};

/**
 * Read a profile from the start of `fd`, which is seekable.
 *
 * @param[out] ret NULL, without an error, if the file is nothing like any known format.
 */
struct eustall_error *eustall_import_profile(int fd, const char *name,
					     struct eustall_imported **ret);

/** The same for every copy, however it was saved and in whatever order its rows are. */
struct eustall_error *eustall_imported_identity(const struct eustall_imported *profile,
						struct eustall_digest *ret);
/** The one by which databases of versions 1 and 2 know the profile. */
struct eustall_error *eustall_imported_former_identity(const struct eustall_imported *profile,
						       struct eustall_digest *ret);

void eustall_imported_destroy(struct eustall_imported *imported);
EUSTALL_DEFINE_AUTO(struct eustall_imported, eustall_imported_destroy)
