#include <limits.h>
#include <stdio.h>

#include "device/backend.h"
#include "device/sysfs.h"

struct eustall_gt_health eustall_device_health(struct eustall_device *device, size_t gt_index)
{
	return device->state->backend->health(device, gt_index);
}

/* The set of reasons differs between GPUs, so the directory is listed. */
static void list_throttle_reasons(const struct eustall_clock_files *files, char *text, size_t size)
{
	DIR *directory EUSTALL_AUTO(closedir) = NULL;
	eustall_error_destroy(eustall_sysfs_list(&directory, "%s/%s", files->directory,
						 files->throttle_directory));
	size_t used = 0;
	for (const char *name; (name = eustall_sysfs_next(directory, files->reason_prefix));) {
		const char *reason = name + strlen(files->reason_prefix);
		if (strcmp(name, files->throttle_status) != 0 &&
		    used + strlen(reason) + 2 <= size &&
		    eustall_sysfs_number("%s/%s/%s", files->directory, files->throttle_directory,
					 name) > 0)
			used += (size_t)sprintf(text + used, "%s%s", used ? " " : "", reason);
	}
	if (!used)
		snprintf(text, size, "unknown");
}

struct eustall_gt_clock eustall_device_clock(struct eustall_device *device, size_t gt_index)
{
	struct eustall_clock_files files = device->state->backend->clock_files(device, gt_index);
	int64_t frequency_mhz = eustall_sysfs_number("%s/%s", files.directory, files.frequency);
	struct eustall_gt_clock clock = { frequency_mhz <= INT_MAX ? (int)frequency_mhz : -1 };
	if (eustall_sysfs_number("%s/%s/%s", files.directory, files.throttle_directory,
				 files.throttle_status) > 0)
		list_throttle_reasons(&files, clock.throttle_reasons,
				      sizeof(clock.throttle_reasons));
	return clock;
}
