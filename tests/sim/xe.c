/* The ioctls of the xe driver. */
#include "render.h"

#include <errno.h>
#include <string.h>

#define XE_DEVICE_QUERY 0xC0286440
#define XE_OBSERVATION 0x4020644B

enum {
	QUERY_ENGINES = 0,
	QUERY_MEM_REGIONS = 1,
	QUERY_CONFIG = 2,
	QUERY_GT_LIST = 3,
	QUERY_HWCONFIG = 4,
	QUERY_GT_TOPOLOGY = 5,
	QUERY_ENGINE_CYCLES = 6,
	QUERY_EU_STALL = 10,
};

enum {
	ENGINE_RENDER = 0,
	ENGINE_COPY = 1,
	ENGINE_COMPUTE = 4,
};

enum {
	DSS_GEOMETRY = 1,
	DSS_COMPUTE,
	L3_BANK,
	EU_PER_DSS,
	SIMD16_EU_PER_DSS
};

enum {
	PROPERTY_GT_ID = 1,
	PROPERTY_SAMPLE_RATE,
	PROPERTY_WAIT_NUM_REPORTS
};

static struct sim_gt *find_gt(struct sim_gpu *gpu, uint64_t id)
{
	for (struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		if ((uint64_t)gt->id == id)
			return gt;
	}
	return NULL;
}

static int check_support(const struct sim_gpu *gpu)
{
	if (sim.kernel < SIM_KERNEL(6, 15))
		return -EINVAL;
	return gpu->layout == SIM_CANNOT_SAMPLE || gpu->vf ? -ENODEV : 0;
}

static void add_engines(struct sim_reply *reply, const struct sim_gt *gt, unsigned class, int count)
{
	for (int instance = 0; instance < count; instance++) {
		sim_reply_add(reply, 2, class);
		sim_reply_add(reply, 2, (uint64_t)instance);
		sim_reply_add(reply, 28, (uint64_t)gt->id);
		sim_store(reply->bytes, 0, 4, sim_load(reply->bytes, 0, 4) + 1);
	}
}

static void reply_engines(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	sim_reply_add(reply, 8, 0);
	for (const struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		if (gt->media)
			continue;
		add_engines(reply, gt, ENGINE_RENDER, gpu->geometry);
		add_engines(reply, gt, ENGINE_COPY, 1);
		add_engines(reply, gt, ENGINE_COMPUTE, gt->compute_engines);
	}
}

/* Region 0 is the system's memory. The CPU can see all of the GPU's own. */
static void reply_memory_regions(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	const uint64_t size_bytes = 12ULL << 30;
	sim_reply_add(reply, 8, 1 + gpu->vram);
	for (unsigned is_vram = 0; is_vram <= gpu->vram; is_vram++) {
		sim_reply_add(reply, 2, is_vram);
		sim_reply_add(reply, 2, is_vram);
		sim_reply_add(reply, 4, is_vram ? 65536 : 4096);
		sim_reply_add(reply, 16, size_bytes);
		sim_reply_add(reply, 64, is_vram ? size_bytes : 0);
	}
}

static void reply_config(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	sim_reply_add(reply, 8, 5);
	sim_reply_add(reply, 8, gpu->device_id | gpu->revision << 16);
	sim_reply_add(reply, 8, gpu->vram | 6U);
	sim_reply_add(reply, 8, gpu->vram ? 65536 : 4096);
	sim_reply_add(reply, 8, 48);
	sim_reply_add(reply, 8, 1);
}

static void reply_gt_list(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	sim_reply_add(reply, 8, (uint64_t)gpu->gt_count);
	for (const struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		sim_reply_add(reply, 2, gt->media);
		sim_reply_add(reply, 2, (uint64_t)gt->tile);
		sim_reply_add(reply, 8, (uint64_t)gt->id);
		sim_reply_add(reply, 4, gpu->reference_clock_hz);
		sim_reply_add(reply, 8, gpu->vram ? 2U << gt->tile : 1);
		sim_reply_add(reply, 8, gpu->vram);
		/* A media GT has a version of its own, which says nothing about the layout. */
		sim_reply_add(reply, 2, gt->media ? 13 : gpu->ip_major);
		sim_reply_add(reply, 2, gt->media ? 1 : gpu->ip_minor);
		sim_reply_add(reply, 60, 0);
	}
}

static uint8_t *add_mask(struct sim_reply *reply, const struct sim_gt *gt, unsigned type,
			 size_t size, uint64_t bits)
{
	sim_reply_add(reply, 2, (uint64_t)gt->id);
	sim_reply_add(reply, 2, type);
	sim_reply_add(reply, 4, size);
	sim_reply_add(reply, size, bits);
	return reply->bytes + reply->size - size;
}

static void reply_topology(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	for (const struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		uint8_t *geometry = add_mask(reply, gt, DSS_GEOMETRY, 16, 0);
		uint8_t *compute = add_mask(reply, gt, DSS_COMPUTE, 16, 0);
		for (int i = 0; i < gt->core_count; i++) {
			int core = gt->cores[i];
			compute[core / 8] |= (uint8_t)(1 << core % 8);
			geometry[core / 8] |= (uint8_t)(gpu->geometry << core % 8);
		}
		if (!gt->media || gpu->ip_major < 30)
			add_mask(reply, gt, L3_BANK, 8, gt->media ? 0 : 0xff);
		add_mask(reply, gt,
			 gpu->layout == SIM_CANNOT_SAMPLE ? EU_PER_DSS : SIMD16_EU_PER_DSS, 8,
			 gt->media ? 0 : gpu->eu_masks[0]);
	}
}

static int reply_eu_stall(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	sim_reply_add(reply, 8, 0);
	sim_reply_add(reply, 8, 1);
	sim_reply_add(reply, 8, gpu->record_bytes);
	sim_reply_add(reply, 8, gpu->ring_bytes);
	sim_reply_add(reply, 40, 0);
	sim_reply_add(reply, 8, (uint64_t)gpu->rate_count);
	for (int i = 0; i < gpu->rate_count; i++)
		sim_reply_add(reply, 8, gpu->rates[i]);
	return check_support(gpu);
}

static int reply_engine_cycles(struct sim_reply *reply, struct sim_gpu *gpu, const void *input)
{
	if (gpu->vf)
		return -EOPNOTSUPP;
	if (input && !find_gt(gpu, sim_load(input, 4, 2)))
		return -EINVAL;
	uint64_t now_ns = sim_now_ns();
	sim_reply_add(reply, 8, input ? sim_load(input, 0, 8) : 0);
	sim_reply_add(reply, 4, input ? sim_load(input, 8, 4) : 0);
	sim_reply_add(reply, 4, gpu->ip_major >= 20 ? 64 : 36);
	sim_reply_add(reply, 8, (uint64_t)((double)now_ns * 1e-9 * gpu->reference_clock_hz));
	sim_reply_add(reply, 8, now_ns);
	sim_reply_add(reply, 8, 1000);
	return 0;
}

static int build_reply(struct sim_reply *reply, struct sim_gpu *gpu, const void *query)
{
	switch (sim_load(query, 8, 4)) {
	case QUERY_ENGINES:
		reply_engines(reply, gpu);
		return 0;
	case QUERY_MEM_REGIONS:
		reply_memory_regions(reply, gpu);
		return 0;
	case QUERY_CONFIG:
		reply_config(reply, gpu);
		return 0;
	case QUERY_GT_LIST:
		reply_gt_list(reply, gpu);
		return 0;
	case QUERY_HWCONFIG:
		sim_reply_hwconfig(reply, gpu);
		return 0;
	case QUERY_GT_TOPOLOGY:
		reply_topology(reply, gpu);
		return 0;
	case QUERY_ENGINE_CYCLES:
		return reply_engine_cycles(
			reply, gpu,
			sim_load(query, 12, 4) == 40 ? sim_load_pointer(query, 16) : NULL);
	case QUERY_EU_STALL:
		return reply_eu_stall(reply, gpu);
	default:
		return -EINVAL;
	}
}

static int device_query(struct sim_gpu *gpu, void *query)
{
	if (!sim_is_zero(query, 0, 8) || !sim_is_zero(query, 24, 16))
		return -EINVAL;
	struct sim_reply reply = { 0 };
	int error = build_reply(&reply, gpu, query);
	if (error)
		return error;

	uint64_t size = sim_load(query, 12, 4);
	void *data = sim_load_pointer(query, 16);
	if (!size) {
		sim_store(query, 12, 4, reply.size);
		return 0;
	}
	if (size != reply.size)
		return -EINVAL;
	if (!data)
		return -EFAULT;
	memcpy(data, reply.bytes, reply.size);
	return 0;
}

static int set_rate(const struct sim_gpu *gpu, uint64_t cycles, struct sim_open_request *request)
{
	for (int i = 0; i < gpu->rate_count; i++) {
		if (gpu->rates[i] == cycles || gpu->rates[i] == cycles / 251 * 251) {
			request->rate_cycles = gpu->rates[i];
			return 0;
		}
	}
	return -EINVAL;
}

static int set_property(struct sim_gpu *gpu, const void *link, struct sim_gt **gt,
			struct sim_open_request *request)
{
	if (!sim_is_zero(link, 8, 8) || !sim_is_zero(link, 20, 4))
		return -EINVAL;
	uint64_t value = sim_load(link, 24, 8);
	switch (sim_load(link, 16, 4)) {
	case 0:
		sim_log_forbidden("property id 0");
		return -EINVAL;
	case PROPERTY_GT_ID:
		*gt = find_gt(gpu, value);
		return *gt ? 0 : -EINVAL;
	case PROPERTY_SAMPLE_RATE:
		return set_rate(gpu, value, request);
	case PROPERTY_WAIT_NUM_REPORTS:
		request->wait_records = value;
		return 0;
	default:
		return -EINVAL;
	}
}

static int open_stream(struct sim_gpu *gpu, const void *parameters)
{
	if (sim_load(parameters, 0, 8) || sim_load(parameters, 8, 8) != 1 ||
	    sim_load(parameters, 16, 8))
		return -EINVAL;
	int error = check_support(gpu);
	if (error)
		return error;
	if (!sim_may_observe())
		return -EACCES;

	struct sim_gt *gt = NULL;
	struct sim_open_request request = { .rate_cycles = 1004,
					    .wait_records = 1,
					    .period_ns = 5 * SIM_MS,
					    .ring_bytes = gpu->ring_bytes };
	const void *link = sim_load_pointer(parameters, 24);
	if (!link)
		return -EFAULT;
	for (int links = 1; link; link = sim_load_pointer(link, 0), links++) {
		error = links > 5 ? -E2BIG : set_property(gpu, link, &gt, &request);
		if (error)
			return error;
	}
	return gt ? sim_stream_open(gt, &request) : -EINVAL;
}

int sim_xe_ioctl(struct sim_gpu *gpu, int fd, unsigned request, void *argument)
{
	if (request == XE_DEVICE_QUERY)
		return device_query(gpu, argument);
	if (request == XE_OBSERVATION)
		return open_stream(gpu, argument);
	return sim_render_ioctl(sim_file_of(gpu, fd), request, argument);
}
