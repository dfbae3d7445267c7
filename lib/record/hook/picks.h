/* Chooses the launches whose arguments stand for those of the rest, and sends them. */
#pragma once

#include "hook/protocol.h"

/** For one kernel. Zero-initialise. */
struct eustall_hook_picker {
	/** The recorder's, when it last began afresh. */
	uint32_t round;
	uint32_t run;
	/** How many launches of that run have been seen. */
	uint32_t seen;
};

/** Count a launch. Returns how many it stands for, or 0 if it is not picked. */
uint32_t eustall_hook_pick(struct eustall_hook_picker *picker, uint32_t round);

/** @param arguments NULL if unknown. */
void eustall_hook_send_pick(struct eustall_hook_message message, const char *kernel_name,
			    uint32_t weight, const struct eustall_hook_arguments *arguments);
