/* Profiles and records in other tools' text formats, recognised by content. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "base/intern.h"
#include "gpu/record.h"

/** Strings are numbers in the profile's `strings`, or EUSTALL_NOT_FOUND where the file has none. */
struct eustall_imported_row {
	/** An index into `devices`. */
	uint32_t device;
	/** Without a kernel, `position` is a byte address; with one, an offset from its start. */
	uint32_t kernel;
	uint64_t position;
	uint32_t instruction;
	uint32_t file;
	/** 0 if unknown. */
	uint32_t line;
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
	/** Each with its NUL. */
	struct eustall_intern strings;
	EUSTALL_ARRAY(struct eustall_imported_device) devices;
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

void eustall_imported_destroy(struct eustall_imported *imported);
EUSTALL_DEFINE_AUTO(struct eustall_imported, eustall_imported_destroy)
