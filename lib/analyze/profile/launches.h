/* A trace's launches, summed for each site, with as many of their times as a timeline can use. */
#pragma once

#include "profile/call_stacks.h"
#include "profile/picks.h"
#include "profile/windows.h"
#include "trace/reader.h"

/** A kernel of one loaded module. */
struct eustall_launched_kernel {
	/** A number in `strings`. */
	uint32_t symbol;
	/** Its number in the recorded code, or EUSTALL_NOT_FOUND. Gathering the code sets it. */
	uint32_t code;
	int64_t first_ns;
	/** Bit n is set if it may have been launched on tile n. */
	uint32_t tile_mask;
};

struct eustall_launch_sums {
	int64_t launches;
	int64_t timed_launches;
	int64_t gpu_ns;
};

struct eustall_launch_site {
	/** Its strings are NULL. */
	struct eustall_site site;
	uint32_t process;
	/* Numbers in `strings`. */
	uint32_t rank, pci_address;
	/** An index into `kernels`, or EUSTALL_NOT_FOUND for a range. */
	uint32_t kernel;
	/** An index into the stacks' `all`, or EUSTALL_NOT_FOUND. */
	uint32_t stack;
	/** Whether picks stand for its launches. They can be those of other sites. */
	bool has_picks;
	struct eustall_launch_sums sums;
};

/** One launch, one range, or the launches in a slice of time. */
struct eustall_launch_time {
	/** An index into `sites`, or EUSTALL_NOT_FOUND for the sum of many. */
	uint32_t site;
	int64_t start_ns;
	int64_t end_ns;
	struct eustall_launch_sums sums;
};

/** Zero-initialise, and set the stacks' option. */
struct eustall_trace_launches {
	bool are_observed;
	bool are_timed;
	/** Then a kernel without launches may still have run. */
	bool are_incomplete;
	/** There were too many sites, so some were summed without their geometry and stack. */
	bool are_folded;
	/** Each with its NUL. */
	struct eustall_intern strings;
	struct eustall_call_stacks stacks;
	EUSTALL_ARRAY(struct eustall_launched_kernel) kernels;
	EUSTALL_ARRAY(struct eustall_launch_site) sites;
	EUSTALL_ARRAY(struct eustall_launch_time) times;
	struct eustall_picks picks;

	/** They stand for indexes into `sites`. */
	struct eustall_definitions defined_sites;
	/** For each of `fold_keys`, its index in `sites`. */
	EUSTALL_ARRAY(uint32_t) fold_indexes;
	struct eustall_intern kernel_keys, fold_keys, time_keys;
};

/** Damage that is found is added to the trace's gaps. */
struct eustall_error *eustall_launches_read_sites(struct eustall_trace_launches *launches,
						  struct eustall_trace *trace);

/** NULL if it was never launched. */
struct eustall_launched_kernel *
eustall_launches_find_kernel(const struct eustall_trace_launches *launches, uint64_t module_key,
			     const char *symbol);

struct eustall_launch_filter {
	/** Launches count from the first up to, but not at, the second. */
	int64_t start_ns;
	int64_t end_ns;
	/** 0 if no times are needed. */
	int64_t slice_ns;
};

/** Those in a pause do not count, as their samples do not. This also weighs the picks. */
struct eustall_error *eustall_launches_sum(struct eustall_trace_launches *launches,
					   struct eustall_trace *trace,
					   struct eustall_launch_filter filter);

/** After summing: whether the counts are only lower bounds. */
bool eustall_launches_may_be_short(const struct eustall_trace_launches *launches,
				   const struct eustall_trace *trace);

void eustall_trace_launches_deinit(struct eustall_trace_launches *launches);
