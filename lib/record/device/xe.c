/* The xe driver. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "device/backend.h"
#include "device/diagnosis.h"
#include "device/replies.h"
#include "device/sysfs.h"
#include "device/xe_uapi.h"
#include "gpu/product.h"

#define MAX_RING_BYTES (16 << 20)

/** The kernel first gives the size, and then accepts no other. */
static struct eustall_error *query(const struct eustall_device *device, uint32_t id,
				   struct eustall_buffer *reply)
{
	struct xe_device_query request = { .query = id };
	if (drmIoctl(device->state->fd, XE_IOCTL_DEVICE_QUERY, &request) < 0)
		return eustall_diagnose_request("query the GPU", errno);
	EUSTALL_TRY(eustall_reply_prepare(reply, request.size));
	request.data = (uintptr_t)reply->data;
	if (request.size && drmIoctl(device->state->fd, XE_IOCTL_DEVICE_QUERY, &request) < 0)
		return eustall_diagnose_request("query the GPU", errno);
	return NULL;
}

static struct eustall_error *read_topology(const struct eustall_device *device, size_t gt_index,
					   struct eustall_topology *ret)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query(device, XE_QUERY_HWCONFIG, &reply));
	struct eustall_hardware_table table = eustall_parse_hardware_table(&reply);
	EUSTALL_TRY(query(device, XE_QUERY_GT_TOPOLOGY, &reply));
	EUSTALL_TRY(eustall_parse_xe_topology(&reply, device->gts.items[gt_index].id, &table, ret));
	ret->threads_per_eu = eustall_threads_per_eu(&table, device->identity.pci_id);
	ret->local_memory_bytes = table.local_memory_bytes;
	return NULL;
}

static struct eustall_error *read_revision(struct eustall_device *device)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query(device, XE_QUERY_CONFIG, &reply));
	const struct xe_config *config = (const void *)reply.data;
	if (reply.size < sizeof(*config))
		return eustall_reply_malformed("configuration");
	device->identity.revision = config->revision_and_id >> 16 & 0xff;
	return NULL;
}

/* No query tells. A kernel with the change backported is found out at its first reset. */
static bool kernel_reports_resets(void)
{
	struct utsname system;
	return uname(&system) == 0 && strverscmp(system.release, "7.2") >= 0;
}

/* The conditions of workaround 18041344222. The driver's steering groups are our slices. */
static bool driver_turns_sampling_off(const struct eustall_gt *gt)
{
	unsigned version = 100U * gt->ip_major + gt->ip_minor;
	bool has_gap = false;
	for (unsigned slice = 1; slice < gt->topology.max_slices; slice++)
		has_gap |= eustall_topology_has_slice(&gt->topology, slice) &&
			   !eustall_topology_has_slice(&gt->topology, slice - 1);
	return has_gap && version >= 2001 && version <= 3000;
}

static struct eustall_error *add_gt(struct eustall_device *device, const struct xe_gt *entry)
{
	/* PVC and older have no version register, and keep the version that their id gave. */
	if (entry->ip_ver_major) {
		device->identity.ip_major = entry->ip_ver_major;
		device->identity.ip_minor = entry->ip_ver_minor;
	}
	struct eustall_gt gt = device->identity;
	gt.id = entry->gt_id;
	gt.tile = entry->tile_id;
	gt.reference_clock_hz = entry->reference_clock;
	gt.layout = gt.ip_major >= 35	? EUSTALL_LAYOUT_XE3P
		    : gt.ip_major >= 20 ? EUSTALL_LAYOUT_XE2
					: EUSTALL_LAYOUT_PVC;
	/* An old crash dump keeps the kernel from making a new one. */
	if (*device->state->card && !device->state->crash_dump)
		gt.flags = EUSTALL_GT_COUNTS_HANGS;
	if (!kernel_reports_resets())
		gt.flags |= EUSTALL_GT_HIDES_RESETS | EUSTALL_GT_REPLAYS;
	EUSTALL_TRY(EUSTALL_APPEND(&device->gts, gt));
	size_t index = device->gts.count - 1;
	struct eustall_gt *added = &device->gts.items[index];
	EUSTALL_TRY(read_topology(device, index, &added->topology));
	if (driver_turns_sampling_off(added))
		added->flags |= EUSTALL_GT_SAMPLING_OFF;
	return NULL;
}

static struct eustall_error *read_gts(struct eustall_device *device)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query(device, XE_QUERY_GT_LIST, &reply));
	const struct xe_gt_list *list = (const void *)reply.data;
	if (reply.size < sizeof(*list) || list->num_gt > EUSTALL_MAX_GTS ||
	    !eustall_reply_holds(&reply, sizeof(*list), list->num_gt, sizeof(list->gts[0])))
		return eustall_reply_malformed("GTs");
	for (uint32_t i = 0; i < list->num_gt; i++)
		if (list->gts[i].type == XE_GT_TYPE_MAIN)
			EUSTALL_TRY(add_gt(device, &list->gts[i]));
	return device->gts.count ? NULL : eustall_reply_malformed("GTs");
}

/** Distributions backport, so this query decides and the kernel's version does not. */
static struct eustall_error *query_sampling(const struct eustall_device *device,
					    struct eustall_buffer *reply)
{
	struct eustall_error *error = query(device, XE_QUERY_EU_STALL, reply);
	int os_code = error ? error->os_code : 0;
	if (os_code != EINVAL && os_code != ENODEV)
		return error;
	eustall_error_destroy(error);
	return os_code == EINVAL ? eustall_diagnose_old_xe() : eustall_diagnose_virtual_function();
}

static struct eustall_error *read_sampling(struct eustall_device *device)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	EUSTALL_TRY(query_sampling(device, &reply));
	const struct xe_eu_stall *offer = (const void *)reply.data;
	if (reply.size < sizeof(*offer) || !(offer->capabilities & XE_EU_STALL_CAPS_BASE) ||
	    !offer->num_sampling_rates || offer->num_sampling_rates > EUSTALL_MAX_RATES ||
	    !eustall_reply_holds(&reply, sizeof(*offer), offer->num_sampling_rates, 8))
		return eustall_reply_malformed("sampling rates");
	if (offer->record_size != EUSTALL_RECORD_BYTES)
		return eustall_error_new("its records have %" PRIu64
					 " bytes, and this eustall knows "
					 "only those of %d; a newer eustall may understand them",
					 offer->record_size, EUSTALL_RECORD_BYTES);
	uint64_t ring_bytes = offer->per_xecore_buf_size;
	if (!ring_bytes || ring_bytes > MAX_RING_BYTES || ring_bytes % EUSTALL_RECORD_BYTES)
		return eustall_reply_malformed("buffers");

	for (size_t i = 0; i < offer->num_sampling_rates; i++) {
		if (!offer->sampling_rates[i] || offer->sampling_rates[i] > UINT32_MAX)
			return eustall_reply_malformed("sampling rates");
		device->rates_cycles[i] = (uint32_t)offer->sampling_rates[i];
	}
	device->rate_count = (uint32_t)offer->num_sampling_rates;
	for (size_t i = 0; i < device->gts.count; i++)
		device->gts.items[i].ring_bytes = (uint32_t)ring_bytes;
	return NULL;
}

static ino_t find_crash_dump(const struct eustall_device *device)
{
	return eustall_sysfs_inode(EUSTALL_DRM_CLASS "/%s/device/devcoredump", device->state->card);
}

static struct eustall_error *describe(struct eustall_device *device)
{
	device->state->crash_dump = find_crash_dump(device);
	EUSTALL_TRY(read_revision(device));
	EUSTALL_TRY(read_gts(device));
	if (!eustall_version_can_sample(device->identity.ip_major, device->identity.ip_minor))
		return eustall_diagnose_hardware();
	return read_sampling(device);
}

static int open_stream(const struct eustall_device *device,
		       const struct eustall_stream_request *request)
{
	struct xe_set_property properties[] = {
		{ .property = XE_EU_STALL_PROP_GT_ID,
		  .value = device->gts.items[request->gt_index].id },
		{ .property = XE_EU_STALL_PROP_SAMPLE_RATE, .value = request->rate_cycles },
		{ .property = XE_EU_STALL_PROP_WAIT_NUM_REPORTS, .value = request->wake_records },
	};
	for (size_t i = 1; i < EUSTALL_ARRAY_SIZE(properties); i++)
		properties[i - 1].next_extension = (uintptr_t)&properties[i];
	struct xe_observation_param parameters = {
		.observation_type = XE_OBSERVATION_TYPE_EU_STALL,
		.observation_op = XE_OBSERVATION_OP_STREAM_OPEN,
		.param = (uintptr_t)properties,
	};
	int fd = drmIoctl(device->state->fd, XE_IOCTL_OBSERVATION, &parameters);
	/* There are no flags to open with. A child that inherited it would keep the GT busy. */
	if (fd < 0 || (fcntl(fd, F_SETFD, FD_CLOEXEC) == 0 && fcntl(fd, F_SETFL, O_NONBLOCK) == 0))
		return fd;
	int os_code = errno;
	close(fd);
	errno = os_code;
	return -1;
}

static struct eustall_gt_health health(struct eustall_device *device, size_t gt_index)
{
	(void)gt_index;
	struct eustall_device_state *state = device->state;
	ino_t crash_dump = find_crash_dump(device);
	state->crash_dump_count += crash_dump && crash_dump != state->crash_dump;
	state->crash_dump = crash_dump;

	struct xe_device_query request = { .query = XE_QUERY_CONFIG };
	bool answers = drmIoctl(state->fd, XE_IOCTL_DEVICE_QUERY, &request) == 0;
	return (struct eustall_gt_health){
		.engine_resets = EUSTALL_UNKNOWN_COUNT,
		.full_resets = EUSTALL_UNKNOWN_COUNT,
		.hangs = state->crash_dump_count,
		.lost = answers ? NULL : eustall_diagnose_loss(errno),
	};
}

static struct eustall_clock_files clock_files(const struct eustall_device *device, size_t gt_index)
{
	const struct eustall_gt *gt = &device->gts.items[gt_index];
	struct eustall_clock_files files = {
		.frequency = "act_freq",
		.throttle_directory = "throttle",
		.throttle_status = "status",
		.reason_prefix = "reason_",
	};
	snprintf(files.directory, sizeof(files.directory),
		 EUSTALL_DRM_CLASS "/%s/device/tile%u/gt%u/freq0", device->state->card, gt->tile,
		 gt->id);
	return files;
}

const struct eustall_backend eustall_xe_backend = {
	.driver = "xe",
	.paranoid_setting = "dev.xe.observation_paranoid",
	.stream_link = "anon_inode:[xe_eu_stall]",
	.reports_by_errno = true,
	.restarts_in_place = true,
	.describe = describe,
	.read_topology = read_topology,
	.open_stream = open_stream,
	.health = health,
	.clock_files = clock_files,
};
