/*
 * One stream, as the reading thread sees it. channel.c reads and paces it, inquiry.c decides
 * whether its last reads were real, and recovery.c brings it back after a reset.
 */
#pragma once

#include <stdatomic.h>

#include "capture/gpu_users.h"
#include "capture/replay.h"
#include "capture/shared_state.h"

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
	uint64_t engine_resets;
	uint64_t full_resets;
	uint64_t hangs;
	const char *lost;
};

struct eustall_inquiry {
	bool may_replay;
	/** Whether every reset that stops the stream is known to be reported. */
	bool resets_are_reported;
	struct eustall_replay replay;
	/** Reads that wait for a verdict, oldest first. */
	struct eustall_entry *held;
	/** Whether the stream was seen empty after its last records. */
	bool ran_dry;
	int64_t last_data_ns;
	/** From when the batch can hold records. */
	int64_t batch_since_ns[EUSTALL_REPLAY_READS];

	/** Unless NONE, the batch has gone into the trace as suspect. */
	enum eustall_suspicion suspicion;
	int64_t suspect_from_ns;
	uint64_t suspect_samples;

	/** When the watching thread was last asked to search for the run. */
	int64_t asked_ns;
	/** The stream was re-armed to see whether records then flow. */
	bool probing;
	/** If they do, it had been dead since this time. */
	int64_t probe_loss_ns;
};

struct eustall_recovery {
	/** Since when reads or re-arms have been failing, or EUSTALL_NEVER. */
	int64_t troubled_ns;
	char trouble[256];
	bool needs_rearm;
	int64_t retry_ns;
	/** Resets whose window is open until the stream works again, by eustall_reset_kind. */
	uint64_t resets[EUSTALL_RESET_INFERRED + 1];
	bool reset_is_open;
	int64_t reset_start_ns;
	int64_t last_reset_end_ns;
};

struct eustall_channel {
	struct eustall_shared_state *shared;
	uint32_t index;
	/** The channels of the same GPU, this one included. */
	const struct eustall_channel *siblings;
	size_t sibling_count;
	struct eustall_capture_target target;
	const struct eustall_gt *gt;
	/** NULL once the channel has ended. */
	struct eustall_stream *stream;
	/** Takes the reads for which the queue has no room. */
	uint8_t *spill;
	int64_t period_ns;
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

	struct eustall_loss overflow;
	struct eustall_loss backlog;
	struct eustall_inquiry inquiry;
	struct eustall_recovery recovery;

	/* Set by the watching thread. The shared lock guards the incidents and the usage. */
	struct eustall_incidents incidents;
	struct eustall_usage usage;
	atomic_bool has_incidents;
	/** Asks the watching thread to look for the run on this GPU. It clears this when it has. */
	atomic_bool wants_search;
};

/* channel.c */

/** eustall_channel_deinit() is due even if this fails. */
struct eustall_error *eustall_channel_open(struct eustall_channel *channel,
					   struct eustall_shared_state *shared, uint32_t index);
void eustall_channel_deinit(struct eustall_channel *channel);

/** Note that sampling has just been turned on. */
void eustall_channel_armed(struct eustall_channel *channel);
bool eustall_channel_is_readable(const struct eustall_channel *channel);

/** Read until the driver is empty, within bounds. */
void eustall_channel_drain(struct eustall_channel *channel);
/** Do what has become due, other than reading. */
void eustall_channel_tend(struct eustall_channel *channel);
/** Send on all that is pending, and turn sampling off. */
void eustall_channel_disable(struct eustall_channel *channel);

/** Everything about the stream up to this time is in the queue. */
int64_t eustall_channel_horizon_ns(const struct eustall_channel *channel);
/** The earliest moment at which something can have happened that a read at `time_ns` missed. */
int64_t eustall_channel_unseen_from_ns(const struct eustall_channel *channel, int64_t time_ns);

/* inquiry.c */

/** Call before each read with records is examined. */
void eustall_inquiry_begin_read(struct eustall_channel *channel, const struct eustall_read *read);
/** Send a read to the queue, now or after a verdict. */
void eustall_inquiry_submit(struct eustall_channel *channel, struct eustall_entry *entry);
void eustall_inquiry_ran_dry(struct eustall_channel *channel);
/** @param hurry Sampling is about to end, so nothing is gained by waiting for records. */
void eustall_inquiry_tend(struct eustall_channel *channel, bool hurry);
bool eustall_inquiry_is_open(const struct eustall_channel *channel);
/** Decide on the evidence at hand. A known reset removes the benefit of the doubt. */
void eustall_inquiry_close(struct eustall_channel *channel, bool reset_is_known);

/* recovery.c */

/** Open a window of loss. It closes when the stream works again. */
void eustall_recovery_add_reset(struct eustall_channel *channel, enum eustall_reset_kind kind,
				uint64_t count, int64_t start_ns);
/** Re-arm now. A failure is retried. */
void eustall_recovery_rearm(struct eustall_channel *channel);
void eustall_recovery_resume(struct eustall_channel *channel);
void eustall_recovery_note_read(struct eustall_channel *channel,
				const struct eustall_stream_result *result);
void eustall_recovery_tend(struct eustall_channel *channel);
/** Close open windows at `end_ns`. */
void eustall_recovery_close(struct eustall_channel *channel, int64_t end_ns);
/** End the channel if its reads are still failing: what its rings hold is lost. */
void eustall_recovery_give_up(struct eustall_channel *channel);
/** End the channel for good. */
void eustall_recovery_end(struct eustall_channel *channel, int64_t time_ns, const char *why);
