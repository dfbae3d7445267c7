/* What the out-of-tree i915 driver adds to i915_drm.h, and checks on what libdrm declares. */
#pragma once

#include <assert.h>
#include <i915_drm.h>
#include <stddef.h>
#include <stdint.h>

#define PRELIM_PERF_REVISION_EU_STALL 1006
#define PRELIM_PERF_FLAG_FD_EU_STALL 0x10000

enum {
	PRELIM_EU_STALL_PROP_BUF_SZ = 1001,
	/** A multiple of PRELIM_RATE_UNIT_CYCLES, unlike xe's. */
	PRELIM_EU_STALL_PROP_SAMPLE_RATE = 1002,
	PRELIM_EU_STALL_PROP_POLL_PERIOD = 1003,
	PRELIM_EU_STALL_PROP_ENGINE_CLASS = 1004,
	PRELIM_EU_STALL_PROP_ENGINE_INSTANCE = 1005,
	PRELIM_EU_STALL_PROP_EVENT_REPORT_COUNT = 1006,
};

#define PRELIM_RATE_UNIT_CYCLES 251
#define PRELIM_MAX_RATE 7
#define PRELIM_MAX_RING_BYTES 524288

#define PRELIM_QUERY_DISTANCE_INFO 0x10005
#define PRELIM_QUERY_COMPUTE_SUBSLICES 0x10008

struct prelim_distance_info {
	struct i915_engine_class_instance engine;
	struct drm_i915_gem_memory_class_instance region;
	int32_t distance;
	uint32_t reserved[3];
};

static_assert(DRM_IOCTL_I915_GETPARAM == 0xc0106446, "request number");
static_assert(DRM_IOCTL_I915_GEM_THROTTLE == 0x6458, "request number");
static_assert(DRM_IOCTL_I915_QUERY == 0xc0106479, "request number");
static_assert(DRM_IOCTL_I915_PERF_OPEN == 0x40106476, "request number");
static_assert(DRM_IOCTL_I915_GET_RESET_STATS == 0xc0186472, "request number");
static_assert(sizeof(struct drm_i915_query_item) == 24, "size of a query item");
static_assert(sizeof(struct drm_i915_engine_info) == 56, "size of an engine");
static_assert(offsetof(struct drm_i915_query_engine_info, engines) == 16, "offset of engines");
static_assert(offsetof(struct drm_i915_query_topology_info, data) == 16, "offset of the masks");
static_assert(sizeof(struct prelim_distance_info) == 24, "size of a distance");
static_assert(offsetof(struct prelim_distance_info, region) == 4, "offset of region");
static_assert(offsetof(struct prelim_distance_info, distance) == 8, "offset of distance");
