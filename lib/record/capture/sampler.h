/*
 * Decides when each stream is read, restarted, paused and ended. It has no clock and never sleeps:
 *
 *	init, begin, (plan, wait, step)... until it has stopped, finish, deinit
 */
#pragma once

#include <poll.h>

#include "capture/recovery.h"

enum eustall_sampling {
	EUSTALL_SAMPLING_ON,
	EUSTALL_SAMPLING_PAUSED,
	EUSTALL_SAMPLING_STOPPED,
};

/** Zero-initialise. */
struct eustall_sampler {
	struct eustall_shared_state *shared;
	struct eustall_channel *channels;
	/** One for each channel. */
	struct eustall_recovery *recoveries;
	size_t channel_count;
	uint8_t *spill;
	/** One for each channel, and a last one that is the caller's. */
	struct pollfd *polls;

	enum eustall_sampling state;
	/** While the last records are fetched, the state that follows and when. Else they are 0. */
	enum eustall_sampling next_state;
	int64_t next_state_ns;
};

/** Open every stream that can be opened. eustall_sampler_deinit() is due even if this fails. */
struct eustall_error *eustall_sampler_init(struct eustall_sampler *sampler,
					   struct eustall_shared_state *shared);
void eustall_sampler_deinit(struct eustall_sampler *sampler);

/** At time 0: turn sampling on, unless it starts paused. */
struct eustall_error *eustall_sampler_begin(struct eustall_sampler *sampler);

/** Fill in `polls`. Returns the time of the next step, should none of them be ready before. */
int64_t eustall_sampler_plan(struct eustall_sampler *sampler, int64_t now_ns,
			     enum eustall_sampling wanted);

/** Serve the streams that are due or that `polls` shows ready, and move on towards `wanted`. */
void eustall_sampler_step(struct eustall_sampler *sampler, int64_t now_ns,
			  enum eustall_sampling wanted);

/** Once it has stopped and the watcher has had its last look: close the streams and the queue. */
void eustall_sampler_finish(struct eustall_sampler *sampler, int64_t end_ns);
