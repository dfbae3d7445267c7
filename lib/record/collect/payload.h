/*
 * Puts a launch's arguments where the runtime would, and leaves out what is not needed.
 * This is the only way from a process's arguments to a trace.
 */
#pragma once

#include "gpu/payload_map.h"
#include "hook/protocol.h"

struct eustall_kept_payload {
	uint32_t size;
	uint8_t bytes[EUSTALL_MAX_PAYLOAD_BYTES];
	enum eustall_byte_state states[EUSTALL_MAX_PAYLOAD_BYTES];
};

/** Whether all that it names lies within its size. The functions below rely on that. */
bool eustall_pick_is_sound(const struct eustall_hook_pick *pick, size_t size);
bool eustall_pick_has_arguments(const struct eustall_hook_pick *pick, size_t size);

/** @param needed A byte for each of the payload's, not 0 if it is needed. May end early. */
void eustall_keep_payload(const struct eustall_hook_pick *pick,
			  const struct eustall_payload_map *map, struct eustall_cursor needed,
			  struct eustall_kept_payload *ret);
