/* The i915 driver. Only Intel's out-of-tree version can sample, and only on PVC. */
#include <errno.h>
#include <linux/capability.h>
#include <stdio.h>
#include <xf86drm.h>

#include "device/backend.h"
#include "device/diagnosis.h"
#include "device/i915_uapi.h"
#include "device/replies.h"
#include "device/sysfs.h"
#include "gpu/product.h"

/** 0 if the driver does not know it. */
static int parameter(const struct eustall_device *device, int id)
{
	int value = 0;
	struct drm_i915_getparam request = { .param = id, .value = &value };
	return drmIoctl(device->state->fd, DRM_IOCTL_I915_GETPARAM, &request) == 0 ? value : 0;
}

/** Gives an errno or 0. An item's own failure comes back in its length. */
static int submit(const struct eustall_device *device, struct drm_i915_query_item *item)
{
	struct drm_i915_query request = { .num_items = 1, .items_ptr = (uintptr_t)item };
	if (drmIoctl(device->state->fd, DRM_IOCTL_I915_QUERY, &request) < 0)
		return errno;
	return item->length < 0 ? -EUSTALL_MAX(item->length, -4095) : 0;
}

/** The reply is empty if the GPU or the kernel is too old for the query. */
static struct eustall_error *query(const struct eustall_device *device, uint64_t id, uint32_t flags,
				   struct eustall_buffer *reply)
{
	struct drm_i915_query_item item = { .query_id = id, .flags = flags };
	int os_code = submit(device, &item);
	if (os_code == EINVAL || item.length == -ENODEV)
		return eustall_reply_prepare(reply, 0);
	if (!os_code) {
		EUSTALL_TRY(eustall_reply_prepare(reply, (size_t)item.length));
		item.data_ptr = (uintptr_t)reply->data;
		os_code = submit(device, &item);
	}
	return os_code ? eustall_diagnose_request("query the GPU", os_code) : NULL;
}

static bool has_stall_streams(const struct eustall_gt *gt)
{
	return gt->ring_bytes;
}

static struct eustall_error *read_topology(const struct eustall_device *device, size_t gt_index,
					   struct eustall_topology *ret)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query(device, DRM_I915_QUERY_HWCONFIG_BLOB, 0, &reply));
	struct eustall_hardware_table table = eustall_parse_hardware_table(&reply);

	/* The ordinary query describes tile 0 only. */
	bool per_tile = has_stall_streams(&device->gts.items[gt_index]);
	uint32_t engine = I915_ENGINE_CLASS_COMPUTE | device->state->engines[gt_index] << 8;
	EUSTALL_TRY(per_tile ? query(device, PRELIM_QUERY_COMPUTE_SUBSLICES, engine, &reply)
			     : query(device, DRM_I915_QUERY_TOPOLOGY_INFO, 0, &reply));
	if (per_tile || reply.size)
		EUSTALL_TRY(eustall_parse_i915_topology(&reply, ret));
	ret->threads_per_eu = eustall_threads_per_eu(&table, device->identity.pci_id);
	ret->local_memory_bytes = table.local_memory_bytes;
	return NULL;
}

static struct eustall_error *add_gt(struct eustall_device *device, const struct eustall_gt *gt)
{
	EUSTALL_TRY(EUSTALL_APPEND(&device->gts, *gt));
	size_t index = device->gts.count - 1;
	return read_topology(device, index, &device->gts.items[index].topology);
}

/** Engines are numbered across the GPU; only the distance to a tile's memory gives their tile. */
static bool is_on_tile(const struct eustall_device *device,
		       struct i915_engine_class_instance engine, uint16_t tile)
{
	struct prelim_distance_info info = { engine, { I915_MEMORY_CLASS_DEVICE, tile } };
	struct drm_i915_query_item item = {
		.query_id = PRELIM_QUERY_DISTANCE_INFO,
		.length = sizeof(info),
		.data_ptr = (uintptr_t)&info,
	};
	return submit(device, &item) == 0 && info.distance == 0;
}

/** The driver leaves out the resets of a context that it has banned, as when its process died. */
static int64_t engine_resets(const struct eustall_device *device, size_t gt_index)
{
	return eustall_sysfs_number(EUSTALL_DRM_CLASS "/%s/gt/gt%u/error_counter/engine_reset",
				    device->state->card, device->gts.items[gt_index].tile);
}

static struct eustall_error *add_tiles(struct eustall_device *device, struct eustall_gt gt)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query(device, DRM_I915_QUERY_ENGINE_INFO, 0, &reply));
	const struct drm_i915_query_engine_info *list = (const void *)reply.data;
	if (reply.size < sizeof(*list) ||
	    !eustall_reply_holds(&reply, sizeof(*list), list->num_engines,
				 sizeof(list->engines[0])))
		return eustall_reply_malformed("engines");

	for (uint16_t tile = 0; tile < EUSTALL_MAX_GTS; tile++) {
		for (uint32_t i = 0; i < list->num_engines; i++) {
			struct i915_engine_class_instance engine = list->engines[i].engine;
			if (engine.engine_class != I915_ENGINE_CLASS_COMPUTE ||
			    !is_on_tile(device, engine, tile))
				continue;
			gt.id = gt.tile = tile;
			size_t index = device->gts.count;
			device->state->engines[index] = engine.engine_instance;
			EUSTALL_TRY(add_gt(device, &gt));
			if (engine_resets(device, index) >= 0)
				device->gts.items[index].flags |= EUSTALL_GT_COUNTS_ENGINE_RESETS;
			break;
		}
	}
	return device->gts.count ? NULL : eustall_reply_malformed("engines");
}

/** Without CAP_SYS_ADMIN over the whole machine, the count of full resets is silently 0. */
static bool may_count_full_resets(void)
{
	char text[4096];
	eustall_sysfs_text(text, sizeof(text), "/proc/self/status");
	const char *line = strstr(text, "\nCapEff:");
	if (!line || !(strtoull(strchr(line, ':') + 1, NULL, 16) >> CAP_SYS_ADMIN & 1))
		return false;
	/* Only the first user namespace maps every id. */
	return !eustall_sysfs_text(text, sizeof(text), "/proc/self/uid_map") ||
	       strstr(text, " 4294967295");
}

static int64_t full_resets(const struct eustall_device *device)
{
	struct drm_i915_reset_stats statistics = { 0 };
	if (drmIoctl(device->state->fd, DRM_IOCTL_I915_GET_RESET_STATS, &statistics) < 0)
		return EUSTALL_UNKNOWN_COUNT;
	return statistics.reset_count;
}

/** Gives an errno or 0. This waits for the caller's own work, which is none, unless wedged. */
static int check_alive(const struct eustall_device *device)
{
	return drmIoctl(device->state->fd, DRM_IOCTL_I915_GEM_THROTTLE, NULL) < 0 ? errno : 0;
}

static struct eustall_error *describe(struct eustall_device *device)
{
	device->identity.revision = (uint16_t)parameter(device, I915_PARAM_REVISION);
	struct eustall_gt gt = device->identity;
	gt.reference_clock_hz = (uint32_t)parameter(device, I915_PARAM_CS_TIMESTAMP_FREQUENCY);

	bool is_pvc = eustall_version_is_pvc(gt.ip_major, gt.ip_minor);
	if (!is_pvc ||
	    !eustall_sysfs_inode(EUSTALL_DRM_CLASS "/%s/prelim_uapi_version",
				 device->state->card) ||
	    parameter(device, I915_PARAM_PERF_REVISION) < PRELIM_PERF_REVISION_EU_STALL) {
		EUSTALL_TRY(add_gt(device, &gt));
		return is_pvc ? eustall_diagnose_old_i915() : eustall_diagnose_hardware();
	}

	gt.layout = EUSTALL_LAYOUT_PVC;
	gt.ring_bytes = PRELIM_MAX_RING_BYTES;
	gt.flags = EUSTALL_GT_NAMES_XE_CORES | EUSTALL_GT_REPLAYS_AND_GOES_ON;
	gt.flags |= may_count_full_resets() && full_resets(device) >= 0
			    ? EUSTALL_GT_COUNTS_FULL_RESETS
			    : EUSTALL_GT_HIDES_RESETS;
	for (uint32_t multiple = 1; multiple <= PRELIM_MAX_RATE; multiple++)
		device->rates_cycles[device->rate_count++] = multiple * PRELIM_RATE_UNIT_CYCLES;
	EUSTALL_TRY(add_tiles(device, gt));
	int os_code = check_alive(device);
	return eustall_diagnose_loss(os_code) ? eustall_diagnose_request("use the GPU", os_code)
					      : NULL;
}

static int open_stream(const struct eustall_device *device,
		       const struct eustall_stream_request *request)
{
	const uint64_t properties[][2] = {
		{ PRELIM_EU_STALL_PROP_BUF_SZ, device->gts.items[request->gt_index].ring_bytes },
		{ PRELIM_EU_STALL_PROP_SAMPLE_RATE,
		  request->rate_cycles / PRELIM_RATE_UNIT_CYCLES },
		{ PRELIM_EU_STALL_PROP_POLL_PERIOD, EUSTALL_DRIVER_PERIOD_NS },
		{ PRELIM_EU_STALL_PROP_ENGINE_CLASS, I915_ENGINE_CLASS_COMPUTE },
		{ PRELIM_EU_STALL_PROP_ENGINE_INSTANCE, device->state->engines[request->gt_index] },
		{ PRELIM_EU_STALL_PROP_EVENT_REPORT_COUNT, request->wake_records },
	};
	struct drm_i915_perf_open_param parameters = {
		.flags = I915_PERF_FLAG_FD_CLOEXEC | I915_PERF_FLAG_FD_NONBLOCK |
			 I915_PERF_FLAG_DISABLED | PRELIM_PERF_FLAG_FD_EU_STALL,
		.num_properties = EUSTALL_ARRAY_SIZE(properties),
		.properties_ptr = (uintptr_t)properties,
	};
	return drmIoctl(device->state->fd, DRM_IOCTL_I915_PERF_OPEN, &parameters);
}

static struct eustall_gt_health health(struct eustall_device *device, size_t gt_index)
{
	const struct eustall_gt *gt = &device->gts.items[gt_index];
	bool counts_full_resets = gt->flags & EUSTALL_GT_COUNTS_FULL_RESETS;
	return (struct eustall_gt_health){
		.engine_resets = engine_resets(device, gt_index),
		.full_resets = counts_full_resets ? full_resets(device) : EUSTALL_UNKNOWN_COUNT,
		.hangs = EUSTALL_UNKNOWN_COUNT,
		.lost = eustall_diagnose_loss(check_alive(device)),
	};
}

static struct eustall_clock_files clock_files(const struct eustall_device *device, size_t gt_index)
{
	struct eustall_clock_files files = {
		.frequency = "rps_act_freq_mhz",
		.throttle_directory = ".",
		.throttle_status = "throttle_reason_status",
		.reason_prefix = "throttle_reason_",
	};
	snprintf(files.directory, sizeof(files.directory), EUSTALL_DRM_CLASS "/%s/gt/gt%u",
		 device->state->card, device->gts.items[gt_index].tile);
	return files;
}

const struct eustall_backend eustall_i915_backend = {
	.driver = "i915",
	.paranoid_setting = "dev.i915.perf_stream_paranoid",
	.stream_link = "anon_inode:[i915_eu_stall]",
	.describe = describe,
	.read_topology = read_topology,
	.open_stream = open_stream,
	.engine_resets = engine_resets,
	.health = health,
	.clock_files = clock_files,
};
