/* The launches whose arguments a trace has, and how many launches each of them stands for. */
#pragma once

#include "profile/definitions.h"
#include "trace/launch.h"

struct eustall_trace_launches;

struct eustall_picked_launch {
	int64_t time_ns;
	/** The length of its run, until it is weighed. */
	int64_t launches;
	uint32_t process;
	/** Its number in the process. Once it is located, an index or EUSTALL_NOT_FOUND. */
	uint32_t site;
	/** A number in `arguments`, or EUSTALL_NOT_FOUND. */
	uint32_t arguments;
	/** Whether it lies in the time that counts. */
	bool is_inside;
	/** How many picks that agree were joined in it. */
	uint32_t count;
};

/** Zero-initialise. */
struct eustall_picks {
	EUSTALL_ARRAY(struct eustall_picked_launch) all;
	/** As the trace has them. */
	struct eustall_intern arguments;
	struct eustall_definitions defined_arguments;
	struct eustall_buffer key;
};

/** For arguments and picks. */
struct eustall_error *eustall_picks_define(struct eustall_picks *picks,
					   const struct eustall_definition *definition);

/**
 * Once the sites have their sums and the picks are located, share the launches out among the picks,
 * and mark the sites that they stand for. Those that remain differ, and are in the order of sites.
 */
struct eustall_error *eustall_picks_weigh(struct eustall_trace_launches *launches);

struct eustall_arguments eustall_picks_arguments(const struct eustall_picks *picks,
						 uint32_t number);

void eustall_picks_deinit(struct eustall_picks *picks);
