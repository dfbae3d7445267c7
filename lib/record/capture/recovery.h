/* Brings a stream back after a reset or an error, or ends it. Calls that take time return it. */
#pragma once

#include "capture/silence.h"

/** Zero-initialise, and set `channel`. Those of one GPU follow each other, as its channels do. */
struct eustall_recovery {
	struct eustall_channel *channel;
	struct eustall_silence silence;
	int64_t retry_ns;

	/** A window of loss, open until the stream works again. */
	bool is_open;
	int64_t start_ns;
	/** By eustall_reset_kind. Without any, the window is that of a restart for this reason. */
	uint64_t resets[EUSTALL_RESET_KINDS];
	enum eustall_restart_reason reason;
	int64_t last_reset_end_ns;
};

/** Act on what the reads and the watching thread have found. */
int64_t eustall_recovery_tend(struct eustall_recovery *recovery, int64_t now_ns);
/** Turn sampling off, and close what is open. */
void eustall_recovery_suspend(struct eustall_recovery *recovery, int64_t now_ns);
int64_t eustall_recovery_resume(struct eustall_recovery *recovery, int64_t now_ns);
/** End the channel if its reads are still failing: what its rings hold is lost. */
void eustall_recovery_give_up(struct eustall_recovery *recovery, int64_t now_ns);
/** End the channel for good. */
void eustall_recovery_end(struct eustall_recovery *recovery, int64_t failed_ns, const char *why,
			  int64_t now_ns);

/** Everything about the stream up to this time is in the queue. */
int64_t eustall_recovery_horizon_ns(const struct eustall_recovery *recovery);
