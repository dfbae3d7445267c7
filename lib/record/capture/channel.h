/* One stream, as the reading thread reads and paces it. Calls that take time return the new time.
 */
#pragma once

#include <stdatomic.h>

#include "capture/gpu_users.h"
#include "capture/inspection.h"
#include "capture/shared_state.h"
#include "capture/unwritten.h"

/** A time that no deadline reaches. */
#define EUSTALL_NEVER INT64_MAX

/** A kind of loss that can recur at every read. Touching windows are joined before they leave. */
struct eustall_loss {
	struct eustall_event event;
	bool pending;
	/** Whether it carries on from a window that has left. */
	bool continues;
	int64_t due_ns;
};

/** What the watching thread saw happen since `since_ns`. */
struct eustall_incidents {
	int64_t since_ns;
	/** The running total, which reads tell as well. */
	int64_t engine_reset_count;
	uint64_t full_resets;
	uint64_t hangs;
	const char *lost;
};

struct eustall_channel {
	struct eustall_shared_state *shared;
	uint32_t index;
	/** The channels of the same GPU, this one included. */
	struct eustall_channel *siblings;
	size_t sibling_count;
	struct eustall_capture_target target;
	const struct eustall_gt *gt;
	/** NULL once the channel has ended. */
	struct eustall_stream *stream;
	/** Takes the reads for which the queue has no room. */
	uint8_t *spill;
	struct eustall_record_habits habits;
	struct eustall_unwritten_filter unwritten;
	/** Until the driver reports one, these are as the GT's flags say. */
	bool hides_resets;
	bool replays;
	bool enabled;
	int64_t armed_ns;

	int64_t drained_ns;
	int64_t interval_ns;
	/** The wait after a read with data. It works up to the interval when a GPU turns busy. */
	int64_t gap_ns;
	bool idle;
	int64_t last_pass_ns;
	/** POLLIN is heeded from this time on. */
	int64_t poll_from_ns;
	/** The stream is read at this time, with or without POLLIN. */
	int64_t read_by_ns;

	/** The time of the last read with records, or 0. */
	int64_t last_data_ns;
	/** When the stream was seen empty before that read, and when that read began. */
	int64_t last_data_since_ns;
	int64_t last_data_start_ns;
	/** The times of the last reads that were aligned, and that were far above the pace. */
	int64_t last_aligned_ns;
	int64_t last_large_ns;
	struct eustall_pace pace;
	uint64_t largest_read;
	uint64_t records_since_open;
	uint64_t records_since_restart;

	struct eustall_loss overflow;
	struct eustall_loss backlog;
	/** Since when reads or restarts have been failing, or EUSTALL_NEVER. */
	int64_t troubled_ns;
	char trouble[256];
	bool needs_restart;
	/** Resets that reads have shown, by kind, and of which nobody has taken note yet. */
	uint64_t found_resets[EUSTALL_RESET_KINDS];
	/** The driver's running total, as far as it has been dealt with. */
	int64_t engine_reset_count;

	/* Set by the watching thread, under the shared lock. */
	struct eustall_incidents incidents;
	struct eustall_gpu_work work;
	atomic_bool has_incidents;
};

/** eustall_channel_deinit() is due even if this fails. */
struct eustall_error *eustall_channel_open(struct eustall_channel *channel,
					   struct eustall_shared_state *shared, uint32_t index);
void eustall_channel_deinit(struct eustall_channel *channel);

/** Turn sampling on, by a restart if it needs one. Either way `read_by_ns` is then the time. */
struct eustall_error *eustall_channel_arm(struct eustall_channel *channel);
bool eustall_channel_is_readable(const struct eustall_channel *channel);
/** Takes the error. */
void eustall_channel_note_trouble(struct eustall_channel *channel, struct eustall_error *error,
				  int64_t now_ns);

/** Read until the driver is empty, within bounds. */
int64_t eustall_channel_drain(struct eustall_channel *channel, int64_t now_ns);
/** Send on the windows that have become due. */
void eustall_channel_send_losses(struct eustall_channel *channel, int64_t now_ns);
/** Send on all that is pending, and turn sampling off. */
void eustall_channel_disable(struct eustall_channel *channel);

/** Everything that the reads showed up to this time is in the queue. */
int64_t eustall_channel_horizon_ns(const struct eustall_channel *channel);
/** From when the stream can have lost records, if it has not worked since its last ones. */
int64_t eustall_channel_unproven_from_ns(const struct eustall_channel *channel);
/** The same for a reset that has just come to light, which cannot be much older than that. */
int64_t eustall_channel_reset_from_ns(const struct eustall_channel *channel);
