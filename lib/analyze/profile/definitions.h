/*
 * What the numbers of a trace's frames, stacks or sites stand for. Each process counts from 1, so a
 * look-up is nearly always one in an array. Any other number costs only its own entry.
 */
#pragma once

#include "base/intern.h"

/** By number. EUSTALL_NOT_FOUND where that is not defined, or is among the strays. */
struct eustall_process_definitions {
	EUSTALL_ARRAY(uint32_t) values;
	uint32_t count;
};

/** Zero-initialise. */
struct eustall_definitions {
	size_t count;
	/** By the process's own number. */
	EUSTALL_ARRAY(struct eustall_process_definitions) processes;
	struct eustall_intern stray_keys;
	EUSTALL_ARRAY(uint32_t) stray_values;
};

/** The number must not be defined yet. */
struct eustall_error *eustall_definitions_add(struct eustall_definitions *definitions,
					      uint32_t process, uint32_t number, uint32_t value);

/** Gives EUSTALL_NOT_FOUND if it is not defined. */
static inline uint32_t eustall_definitions_find(const struct eustall_definitions *definitions,
						uint32_t process, uint32_t number)
{
	if (process < definitions->processes.count) {
		const struct eustall_process_definitions *own =
			&definitions->processes.items[process];
		if (number < own->values.count && own->values.items[number] != EUSTALL_NOT_FOUND)
			return own->values.items[number];
	}
	const uint32_t key[] = { process, number };
	uint32_t stray = eustall_intern_find(&definitions->stray_keys, key, sizeof(key));
	return stray < definitions->stray_values.count ? definitions->stray_values.items[stray]
						       : EUSTALL_NOT_FOUND;
}

void eustall_definitions_deinit(struct eustall_definitions *definitions);
