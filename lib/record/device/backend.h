/* Private to this folder: what differs between the drivers. */
#pragma once

#include "base/bytes.h"
#include "device/monitor.h"
#include "gpu/ring.h"

#define EUSTALL_MAX_GTS 16

/** Constant once the device has been found, except where noted. */
struct eustall_device_state {
	/** NULL unless the node is open and the driver is known. */
	const struct eustall_backend *backend;
	int fd;
	/** As in card0. Empty if there is none. */
	char card[32];
	/** i915: a compute engine of each GT, by which the driver knows its tile. */
	uint16_t engines[EUSTALL_MAX_GTS];
	/** xe: the inode of the last crash dump seen, and the new ones so far. The monitor's own.
	 */
	ino_t crash_dump;
	int64_t crash_dump_count;
};

struct eustall_stream_request {
	size_t gt_index;
	uint32_t rate_cycles;
	uint32_t wake_records;
};

/** Where a GT's clock is found in sysfs. */
struct eustall_clock_files {
	char directory[128];
	/* Both within `directory`. */
	const char *frequency;
	const char *throttle_directory;
	/* Both within `throttle_directory`. */
	const char *throttle_status;
	const char *reason_prefix;
};

struct eustall_backend {
	const char *driver;
	/** The sysctl that reserves sampling for privileged users. */
	const char *paranoid_setting;
	/** Where a stream's entry in /proc/PID/fd points. */
	const char *stream_link;
	/** Whether a read reports overflow and resets as errors. */
	bool reports_by_errno;
	/** Whether disabling and enabling a stream is enough after a reset. */
	bool restarts_in_place;

	/** Fill in the GTs and rates. An error is why it cannot sample; the GTs so far are kept. */
	struct eustall_error *(*describe)(struct eustall_device *device);
	struct eustall_error *(*read_topology)(const struct eustall_device *device, size_t gt_index,
					       struct eustall_topology *ret);
	/** A disabled, non-blocking, close-on-exec descriptor, or -1 and errno. */
	int (*open_stream)(const struct eustall_device *device,
			   const struct eustall_stream_request *request);

	/** NULL if the driver does not count them. Any thread may call it. */
	int64_t (*engine_resets)(const struct eustall_device *device, size_t gt_index);
	struct eustall_gt_health (*health)(struct eustall_device *device, size_t gt_index);
	struct eustall_clock_files (*clock_files)(const struct eustall_device *device,
						  size_t gt_index);
};

extern const struct eustall_backend eustall_xe_backend;
extern const struct eustall_backend eustall_i915_backend;
