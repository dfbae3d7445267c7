/* Moves one process's launches into the trace. Nothing that the process says is trusted. */
#pragma once

#include "base/array.h"
#include "base/limits.h"
#include "collect/frame_names.h"
#include "collect/pick_relay.h"

/** What all processes share. */
struct eustall_launch_output {
	struct eustall_writer *writer;
	/* These two may be NULL. */
	struct eustall_frame_names *names;
	struct eustall_pick_relay *picks;
	/** CLOCK_MONOTONIC at the trace's time 0. */
	int64_t origin_ns;
	bool has_pieces;
	/** The latest launch on each GPU, as evidence of work. The first is any unknown GPU. */
	struct {
		char pci_address[16];
		int64_t launched_ns;
	} gpus[EUSTALL_MAX_STREAMS];
};

/** Set the first three, and zero the rest. */
struct eustall_process_launches {
	/** May be NULL. */
	struct eustall_launch_area *area;
	uint32_t process;
	uint32_t pid;
	/** It has sent something impossible, and is not listened to any more. */
	bool is_broken;

	uint32_t frame_count;
	uint32_t stack_count;
	/** The sums of each site as far as they are in the trace. */
	EUSTALL_ARRAY(struct eustall_site_sums) sites;
	uint64_t log_position;
	/* When the sums were last taken, and when they are next due. */
	int64_t summed_ns;
	int64_t due_ns;
	/* For later pieces. */
	struct eustall_buffer definitions;
	struct eustall_latest_picks latest_picks;
};

/** Take a message that defines a frame, a stack or a site. Its PCI address and time are checked. */
struct eustall_error *eustall_launches_define(struct eustall_process_launches *launches,
					      struct eustall_launch_output *output,
					      const struct eustall_hook_message *message,
					      char *const *parts);

/** Likewise for a pick. */
struct eustall_error *eustall_launches_take_pick(struct eustall_process_launches *launches,
						 struct eustall_launch_output *output,
						 const struct eustall_hook_message *message,
						 char *const *parts);

/** Write what has been logged, and the sums if they are due or `is_urgent`. */
struct eustall_error *eustall_launches_write(struct eustall_process_launches *launches,
					     struct eustall_launch_output *output, bool is_urgent);

/** The time of the latest launch that was written and may have gone to this GPU, or 0. */
int64_t eustall_launches_last_ns(const struct eustall_launch_output *output,
				 const char *pci_address);

/** Let the process log single launches again, and pick launches as it did at the start. */
void eustall_launches_begin_afresh(struct eustall_process_launches *launches);
struct eustall_error *eustall_launches_begin_piece(struct eustall_process_launches *launches,
						   struct eustall_launch_output *output);
void eustall_launches_deinit(struct eustall_process_launches *launches,
			     struct eustall_launch_output *output);
