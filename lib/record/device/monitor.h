/*
 * What an ordinary user can see of a GT's health and surroundings. These calls read sysfs and
 * procfs and can block, so they belong off the reading thread; they may run beside it, but not
 * beside each other.
 */
#pragma once

#include <sys/types.h>

#include "device/device.h"

struct eustall_gt_health {
	/*
	 * Running totals, of which only the growth has meaning, or EUSTALL_UNKNOWN_COUNT. The GT's
	 * flags say which can be relied on to grow. Full resets and hangs are those of the whole
	 * GPU.
	 */
	int64_t engine_resets;
	int64_t full_resets;
	int64_t hangs;
	/** NULL, or a static text such as "the GPU is wedged": its streams will not come back. */
	const char *lost;
};

struct eustall_gt_health eustall_device_health(struct eustall_device *device, size_t gt_index);

/** Bring a running total up to date. One that could not be read this time keeps its last value. */
static inline uint64_t eustall_take_growth(int64_t *last, int64_t count)
{
	bool grew = *last != EUSTALL_UNKNOWN_COUNT && count > *last;
	uint64_t growth = grew ? (uint64_t)(count - *last) : 0;
	if (count > *last)
		*last = count;
	return growth;
}

struct eustall_gt_clock {
	/** -1 if unknown. */
	int frequency_mhz;
	/** Separated by spaces; empty if not throttled. */
	char throttle_reasons[128];
};

struct eustall_gt_clock eustall_device_clock(struct eustall_device *device, size_t gt_index);

struct eustall_client {
	/** The driver's number for the client. */
	uint64_t id;
	pid_t pid;
	/** Empty for another user's process. */
	char name[32];
	/** Render and compute use so far, summed over the engines. */
	uint64_t busy_ns;
	/** The process's descriptor, or -1 if the driver lists the client in sysfs. */
	int fd;
	/** It has opened the GPU's primary node, as a compositor must. */
	bool may_drive_display;
};

struct eustall_clients {
	EUSTALL_ARRAY(struct eustall_client) list;
};

/** Replace `clients` with the visible users of the GPU, each once. The caller frees the items. */
struct eustall_error *eustall_device_clients(struct eustall_device *device,
					     struct eustall_clients *clients);

/** Whether a display that is connected to the GPU is on. */
struct eustall_error *eustall_device_has_display(const struct eustall_device *device, bool *ret);

/** Update one client's `busy_ns`, at far less cost than a listing. Returns false if it is gone. */
bool eustall_device_refresh_client(const struct eustall_device *device,
				   struct eustall_client *client);
