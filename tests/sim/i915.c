/* The ioctls of the i915 driver, upstream and out of tree. */
#include "sim.h"

#include <errno.h>
#include <string.h>

#define I915_GETPARAM 0xC0106446
#define I915_GEM_THROTTLE 0x6458
#define I915_QUERY 0xC0106479
#define I915_PERF_OPEN 0x40106476
#define I915_GET_RESET_STATS 0xC0186472

enum {
	PARAM_CHIPSET_ID = 4,
	PARAM_REVISION = 32,
	PARAM_SUBSLICE_TOTAL = 33,
	PARAM_EU_TOTAL = 34,
	PARAM_CS_TIMESTAMP_FREQUENCY = 51,
	PARAM_PERF_REVISION = 54,
};

enum {
	QUERY_TOPOLOGY_INFO = 1,
	QUERY_ENGINE_INFO = 2,
	QUERY_HWCONFIG_BLOB = 5,
	QUERY_GEOMETRY_SUBSLICES = 6,
	QUERY_DISTANCE_INFO = 0x10005,
	QUERY_COMPUTE_SUBSLICES = 0x10008,
};

enum {
	CLASS_RENDER = 0,
	CLASS_COPY = 1,
	CLASS_COMPUTE = 4
};

enum {
	FLAG_CLOEXEC = 1,
	FLAG_NONBLOCK = 2,
	FLAG_DISABLED = 4,
	FLAG_EU_STALL = 0x10000
};

enum {
	PROPERTY_BUF_SZ = 1001,
	PROPERTY_SAMPLE_RATE,
	PROPERTY_POLL_PERIOD,
	PROPERTY_ENGINE_CLASS,
	PROPERTY_ENGINE_INSTANCE,
	PROPERTY_EVENT_REPORT_COUNT,
};

static unsigned count_engines(const struct sim_gt *gt, uint64_t kind)
{
	if (gt->media)
		return 0;
	if (kind == CLASS_RENDER)
		return gt->gpu->geometry;
	return kind == CLASS_COMPUTE ? (unsigned)gt->compute_engines : kind == CLASS_COPY;
}

/* Instances are numbered across the device, in tile order. */
static struct sim_gt *find_engine(struct sim_gpu *gpu, uint64_t kind, uint64_t instance)
{
	for (struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		if (instance < count_engines(gt, kind))
			return gt;
		instance -= count_engines(gt, kind);
	}
	return NULL;
}

static int parameter_value(const struct sim_gpu *gpu, uint64_t parameter)
{
	const struct sim_gt *gt = &gpu->gts[0];
	int eus = 0;
	for (int i = 0; i < gt->core_count; i++)
		eus += __builtin_popcount(gpu->eu_masks[gt->cores[i]]);

	switch (parameter) {
	case PARAM_CHIPSET_ID:
		return (int)gpu->device_id;
	case PARAM_REVISION:
		return (int)gpu->revision;
	case PARAM_SUBSLICE_TOTAL:
		return gpu->has_topology ? gt->core_count : -ENODEV;
	case PARAM_EU_TOTAL:
		return gpu->has_topology ? eus : -ENODEV;
	case PARAM_CS_TIMESTAMP_FREQUENCY:
		return (int)gpu->reference_clock_hz;
	case PARAM_PERF_REVISION:
		return gpu->perf_revision;
	default:
		return -EINVAL;
	}
}

static int get_parameter(const struct sim_gpu *gpu, const void *argument)
{
	int value = parameter_value(gpu, sim_load(argument, 0, 4));
	int *result = sim_load_pointer(argument, 8);
	if (value < 0)
		return value;
	if (!result)
		return -EFAULT;
	*result = value;
	return 0;
}

static int reply_topology(struct sim_reply *reply, const struct sim_gt *gt)
{
	if (!gt)
		return -EINVAL;
	const struct sim_gpu *gpu = gt->gpu;
	if (!gpu->has_topology)
		return -ENODEV;

	size_t per_slice = gpu->subslices_per_slice;
	size_t subslice_stride = (per_slice + 7) / 8;
	size_t eu_offset = 1 + gpu->slices * subslice_stride;
	size_t eu_stride = (gpu->eus_per_core + 7) / 8;
	const size_t header[] = { 0, gpu->slices,     per_slice, gpu->eus_per_core,
				  1, subslice_stride, eu_offset, eu_stride };
	for (size_t i = 0; i < SIM_COUNT(header); i++)
		sim_reply_add(reply, 2, header[i]);

	uint8_t *data = reply->bytes + reply->size;
	sim_reply_add(reply, eu_offset + gpu->slices * per_slice * eu_stride, 0);
	for (int i = 0; i < gt->core_count; i++) {
		size_t core = (size_t)gt->cores[i];
		size_t slice = core / per_slice, subslice = core % per_slice;
		data[0] |= (uint8_t)(1 << slice);
		data[1 + slice * subslice_stride + subslice / 8] |= (uint8_t)(1 << subslice % 8);
		sim_store(data, eu_offset + core * eu_stride, eu_stride, gpu->eu_masks[core]);
	}
	return 0;
}

static int reply_engines(struct sim_reply *reply, struct sim_gpu *gpu, const void *input)
{
	if (input && !sim_is_zero(input, 0, 16))
		return -EINVAL;
	uint64_t count = 0;
	sim_reply_add(reply, 16, 0);
	for (unsigned kind = 0; kind <= CLASS_COMPUTE; kind++) {
		for (unsigned instance = 0; find_engine(gpu, kind, instance); instance++, count++) {
			sim_reply_add(reply, 2, kind);
			sim_reply_add(reply, 54, instance);
		}
	}
	sim_store(reply->bytes, 0, 4, count);
	return 0;
}

static int reply_distance(struct sim_reply *reply, struct sim_gpu *gpu, const void *input)
{
	sim_reply_add(reply, 24, 0);
	if (!input)
		return 0;
	const struct sim_gt *gt = find_engine(gpu, sim_load(input, 0, 2), sim_load(input, 2, 2));
	int tile = (int)sim_load(input, 6, 2);
	if (!gt || sim_load(input, 4, 2) != 1 || tile > gpu->gts[gpu->gt_count - 1].tile ||
	    !sim_is_zero(input, 12, 12))
		return -EINVAL;
	memcpy(reply->bytes, input, 8);
	sim_store(reply->bytes, 8, 4, gt->tile == tile ? 0 : 1000);
	return 0;
}

/* @input is the caller's buffer, if it is large enough for the header of any query. */
static int build_reply(struct sim_reply *reply, struct sim_gpu *gpu, uint64_t id, uint64_t flags,
		       const void *input)
{
	if (id >= QUERY_DISTANCE_INFO && gpu->driver != SIM_I915_OOT)
		return -EINVAL;
	const struct sim_gt *named = find_engine(gpu, flags & 0xff, flags >> 8);
	switch (id) {
	case QUERY_TOPOLOGY_INFO:
		return flags ? -EINVAL : reply_topology(reply, &gpu->gts[0]);
	case QUERY_ENGINE_INFO:
		return flags ? -EINVAL : reply_engines(reply, gpu, input);
	case QUERY_HWCONFIG_BLOB:
		sim_reply_hwconfig(reply, gpu);
		return reply->size ? 0 : -ENODEV;
	case QUERY_GEOMETRY_SUBSLICES:
		return (flags & 0xff) == CLASS_RENDER ? reply_topology(reply, named) : -EINVAL;
	case QUERY_DISTANCE_INFO:
		return reply_distance(reply, gpu, input);
	case QUERY_COMPUTE_SUBSLICES:
		return reply_topology(reply, named);
	default:
		return -EINVAL;
	}
}

/* Returns the item's new length. */
static int answer_item(struct sim_gpu *gpu, const void *item)
{
	int length = (int)sim_load(item, 8, 4);
	void *data = sim_load_pointer(item, 16);
	struct sim_reply reply = { 0 };
	int error = build_reply(&reply, gpu, sim_load(item, 0, 8), sim_load(item, 12, 4),
				length >= 24 ? data : NULL);
	if (error)
		return error;
	if (!length)
		return (int)reply.size;
	if (length < (int)reply.size)
		return -EINVAL;
	if (!data)
		return -EFAULT;
	memcpy(data, reply.bytes, reply.size);
	return (int)reply.size;
}

static int query(struct sim_gpu *gpu, const void *argument)
{
	uint8_t *item = sim_load_pointer(argument, 8);
	if (sim_load(argument, 4, 4))
		return -EINVAL;
	for (uint64_t left = sim_load(argument, 0, 4); left > 0; left--, item += 24) {
		if (!item)
			return -EFAULT;
		sim_store(item, 8, 4, (uint32_t)answer_item(gpu, item));
	}
	return 0;
}

struct properties {
	struct sim_open_request request;
	uint64_t engine_class, engine_instance;
};

static bool set_property(struct properties *properties, uint64_t id, uint64_t value)
{
	switch (id) {
	case PROPERTY_BUF_SZ:
		properties->request.ring_bytes = value;
		return value == 131072 || value == 262144 || value == 524288;
	case PROPERTY_SAMPLE_RATE:
		properties->request.rate_cycles = value * 251;
		return value >= 1 && value <= 7;
	case PROPERTY_POLL_PERIOD:
		properties->request.period_ns = value;
		return value >= 100000;
	case PROPERTY_ENGINE_CLASS:
		properties->engine_class = value;
		return true;
	case PROPERTY_ENGINE_INSTANCE:
		properties->engine_instance = value;
		return true;
	case PROPERTY_EVENT_REPORT_COUNT:
		properties->request.wait_records = value;
		return true;
	default:
		return id >= 1 && id < PROPERTY_BUF_SZ;
	}
}

static int open_stream(struct sim_gpu *gpu, const void *argument)
{
	uint64_t flags = sim_load(argument, 0, 4);
	uint64_t count = sim_load(argument, 4, 4);
	const void *pairs = sim_load_pointer(argument, 8);
	if (gpu->vf)
		return -EOPNOTSUPP;
	if (gpu->perf_revision < 1006 || !count ||
	    (flags | FLAG_CLOEXEC | FLAG_NONBLOCK | FLAG_DISABLED) != (FLAG_EU_STALL | 7))
		return -EINVAL;
	if (!pairs)
		return -EFAULT;

	struct properties properties = {
		.request = { .rate_cycles = 1004,
			     .wait_records = 1,
			     .period_ns = 10 * SIM_MS,
			     .ring_bytes = 131072,
			     .cloexec = flags & FLAG_CLOEXEC,
			     .nonblock = flags & FLAG_NONBLOCK,
			     .enable = !(flags & FLAG_DISABLED) },
		.engine_class = UINT64_MAX,
		.engine_instance = UINT64_MAX,
	};
	for (size_t at = 0; at < 16 * count; at += 16) {
		if (!set_property(&properties, sim_load(pairs, at, 8), sim_load(pairs, at + 8, 8)))
			return -EINVAL;
	}
	struct sim_gt *gt = &gpu->gts[0];
	if (properties.engine_class != UINT64_MAX || properties.engine_instance != UINT64_MAX)
		gt = find_engine(gpu, properties.engine_class, properties.engine_instance);
	if (!gt)
		return -EINVAL;
	if (gpu->layout != SIM_PVC)
		return -EPERM;
	if (!sim_may_observe())
		return -EACCES;
	return sim_state(gpu, "wedged") ? -EIO : sim_stream_open(gt, &properties.request);
}

static int get_reset_stats(const struct sim_gpu *gpu, void *stats)
{
	if (sim_load(stats, 4, 4) || sim_load(stats, 20, 4))
		return -EINVAL;
	if (sim_load(stats, 0, 4))
		return -ENOENT;
	sim_store(stats, 8, 4, sim.cap_sys_admin ? sim_state(gpu, "full_resets") : 0);
	sim_store(stats, 12, 8, 0);
	return 0;
}

int sim_i915_ioctl(struct sim_gpu *gpu, unsigned request, void *argument)
{
	switch (request) {
	case I915_GETPARAM:
		return get_parameter(gpu, argument);
	case I915_GEM_THROTTLE:
		return sim_state(gpu, "wedged") ? -EIO : 0;
	case I915_QUERY:
		return query(gpu, argument);
	case I915_PERF_OPEN:
		return open_stream(gpu, argument);
	case I915_GET_RESET_STATS:
		return get_reset_stats(gpu, argument);
	default:
		return -ENOTTY;
	}
}
