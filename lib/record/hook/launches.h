/* Counts launches, whatever their API, in memory that the recorder reads. */
#pragma once

#include "hook/sender.h"

/* These two are made once for each content, and last for ever. */
struct eustall_hook_kernel {
	uint64_t module_key;
	char name[];
};

struct eustall_hook_device {
	char pci_address[16];
	uint32_t tile_mask;
	uint32_t local_memory_bytes;
};

/** It has no padding, since the whole struct is a key. */
struct eustall_hook_launch {
	/** Either may be NULL if unknown. */
	const struct eustall_hook_kernel *kernel;
	const struct eustall_hook_device *device;
	struct eustall_geometry geometry;
	/** From eustall_hook_stack_number(), or 0. */
	uint32_t stack;
};

/** Call it outside any callback. Returns whether launches are to be observed. */
bool eustall_hook_launches_start(void);

/** The one lock for all that is known about launches. Never hold it across a call of the driver. */
void eustall_hook_lock(void);
void eustall_hook_unlock(void);

/* These need the lock. */

const struct eustall_hook_kernel *eustall_hook_kernel(const void *module, const char *name);
const struct eustall_hook_device *eustall_hook_device(const struct eustall_hook_device *device);
/**
 * Ask before the work of a new definition. After one has failed, ever fewer are worth a try, so
 * that a process without a ring is not slowed down.
 */
bool eustall_hook_may_define(void);
/** Send a frame, a stack or a site. Returns whether there was room. */
bool eustall_hook_define(struct eustall_hook_message message, const char *name,
			 const void *definition, size_t size);
/** Without counting it. A call that blocks is counted only on return, which a trace may not see. */
void eustall_hook_announce_launch(const struct eustall_hook_kernel *kernel,
				  const struct eustall_hook_device *device, int64_t time_ns);
/** 1 once such a call has announced its launches, and -1 once it has counted them. */
void eustall_hook_add_blocked_calls(int more);
/**
 * @param arguments NULL if unknown.
 * @return Its site, or 0 if it could not be counted.
 */
uint32_t eustall_hook_count_launch(const struct eustall_hook_launch *launch,
				   const struct eustall_hook_arguments *arguments, int64_t time_ns);
/** The same for several that are alike, of which the caller picks some by itself. */
uint32_t eustall_hook_count_launches(const struct eustall_hook_launch *launch, uint32_t count,
				     int64_t time_ns);
/** At a site whose number that gave, in the same generation. */
void eustall_hook_count_again(uint32_t site, uint32_t count, int64_t time_ns);
/** For eustall_hook_pick(). */
uint32_t eustall_hook_pick_round(void);
/** @param site As the launch was counted. */
void eustall_hook_send_launch_pick(const struct eustall_hook_launch *launch, uint32_t site,
				   uint32_t weight, const struct eustall_hook_arguments *arguments,
				   int64_t time_ns);
void eustall_hook_count_gpu_time(uint32_t site, int64_t submitted_ns, int64_t duration_ns);
void eustall_hook_log_range(uint32_t stack, uint32_t thread, int64_t start_ns, int64_t end_ns);
/** Changes at each fork. Numbers from another generation mean nothing to the recorder. */
uint32_t eustall_hook_generation(void);
