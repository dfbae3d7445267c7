/*
 * Takes the launches that the hook picked into the trace.
 *
 * Which bytes of its arguments a kernel needs is known once it has had a sample and been listed.
 * Until then its picks wait in memory, and those of a kernel that never has one are dropped.
 */
#pragma once

#include "collect/listings.h"
#include "hook/protocol.h"

/** Set the first two, and zero the rest. */
struct eustall_pick_relay {
	const struct eustall_payload_maps *maps;
	const struct eustall_listings *listings;
	EUSTALL_ARRAY(struct eustall_held_pick) waiting;
	/** Of all picks in memory. */
	size_t held_bytes;
	/** The listings' count of verdicts, when those that wait were last looked at. */
	uint64_t verdict_count;
	/** The arguments that the piece has, from the number after `forgotten_count` on. */
	struct eustall_intern written;
	uint32_t forgotten_count;
};

/** A process's latest pick of each kernel, which may still run in the next piece. Starts zeroed. */
struct eustall_latest_picks {
	/** Numbers `picks`. */
	struct eustall_intern kernels;
	EUSTALL_ARRAY(struct eustall_held_pick) picks;
};

/** A message of the hook, with what is known to be so about it. */
struct eustall_received_pick {
	const struct eustall_hook_message *message;
	char *const *parts;
	uint32_t process;
	int64_t time_ns;
};

/**
 * @param latest NULL if there will be no further piece.
 * @param[out] is_sound_ret False for a pick that no hook would send.
 */
struct eustall_error *eustall_pick_relay_take(struct eustall_pick_relay *relay,
					      struct eustall_latest_picks *latest,
					      const struct eustall_received_pick *received,
					      struct eustall_writer *writer, bool *is_sound_ret);

/** Write those that need wait no longer. */
struct eustall_error *eustall_pick_relay_write(struct eustall_pick_relay *relay,
					       struct eustall_writer *writer);

/** Then give it each process's latest picks, once the piece has its sites. */
void eustall_pick_relay_begin_piece(struct eustall_pick_relay *relay);
struct eustall_error *eustall_pick_relay_repeat(struct eustall_pick_relay *relay,
						const struct eustall_latest_picks *latest,
						struct eustall_writer *writer);

void eustall_pick_relay_end_process(struct eustall_pick_relay *relay,
				    struct eustall_latest_picks *latest);
void eustall_pick_relay_deinit(struct eustall_pick_relay *relay);
