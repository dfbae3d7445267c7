/* The parts of Linux's xe_drm.h that eustall uses; distributions' headers can be older than 6.15.
 */
#pragma once

#include <assert.h>
#include <stddef.h>
#include <stdint.h>
#include <xf86drm.h>

enum {
	XE_QUERY_CONFIG = 2,
	XE_QUERY_GT_LIST = 3,
	XE_QUERY_HWCONFIG = 4,
	XE_QUERY_GT_TOPOLOGY = 5,
	XE_QUERY_EU_STALL = 10,
};

struct xe_device_query {
	uint64_t extensions;
	uint32_t query;
	uint32_t size;
	uint64_t data;
	uint64_t reserved[2];
};

struct xe_config {
	uint32_t num_params;
	uint32_t pad;
	/** The first of the parameters: the PCI id in bits 0-15 and the revision in 16-23. */
	uint64_t revision_and_id;
};

#define XE_GT_TYPE_MAIN 0

struct xe_gt {
	uint16_t type;
	uint16_t tile_id;
	uint16_t gt_id;
	uint16_t pad[3];
	uint32_t reference_clock;
	uint64_t near_mem_regions;
	uint64_t far_mem_regions;
	uint16_t ip_ver_major;
	uint16_t ip_ver_minor;
	uint16_t ip_ver_rev;
	uint16_t pad2;
	uint64_t reserved[7];
};

struct xe_gt_list {
	uint32_t num_gt;
	uint32_t pad;
	struct xe_gt gts[];
};

enum {
	XE_TOPOLOGY_DSS_GEOMETRY = 1,
	XE_TOPOLOGY_DSS_COMPUTE = 2,
	XE_TOPOLOGY_EU_PER_DSS = 4,
	XE_TOPOLOGY_SIMD16_EU_PER_DSS = 5,
};

/** The mask follows, and then the next entry, which need not be aligned. */
struct xe_topology_entry {
	uint16_t gt_id;
	uint16_t type;
	uint32_t num_bytes;
};

#define XE_EU_STALL_CAPS_BASE 1

struct xe_eu_stall {
	uint64_t extensions;
	uint64_t capabilities;
	uint64_t record_size;
	uint64_t per_xecore_buf_size;
	uint64_t reserved[5];
	uint64_t num_sampling_rates;
	uint64_t sampling_rates[];
};

#define XE_OBSERVATION_TYPE_EU_STALL 1
#define XE_OBSERVATION_OP_STREAM_OPEN 0

struct xe_observation_param {
	uint64_t extensions;
	uint64_t observation_type;
	uint64_t observation_op;
	uint64_t param;
};

/* Property 0 must never be sent: kernels before 6.19 call a null pointer for it. */
enum {
	XE_EU_STALL_PROP_GT_ID = 1,
	XE_EU_STALL_PROP_SAMPLE_RATE = 2,
	XE_EU_STALL_PROP_WAIT_NUM_REPORTS = 3,
};

struct xe_set_property {
	uint64_t next_extension;
	/** 0 means "set a property". */
	uint32_t name;
	uint32_t pad;
	uint32_t property;
	uint32_t pad2;
	uint64_t value;
	uint64_t reserved[2];
};

#define XE_IOCTL_DEVICE_QUERY DRM_IOWR(DRM_COMMAND_BASE + 0x00, struct xe_device_query)
#define XE_IOCTL_OBSERVATION DRM_IOW(DRM_COMMAND_BASE + 0x0b, struct xe_observation_param)

#define XE_ASSERT_SIZE(type, size) static_assert(sizeof(struct type) == (size), "size of " #type)
#define XE_ASSERT_OFFSET(type, field, offset) \
	static_assert(offsetof(struct type, field) == (offset), "offset of " #field)

static_assert(DRM_IOCTL_VERSION == 0xc0406400, "request number");
static_assert(XE_IOCTL_DEVICE_QUERY == 0xc0286440, "request number");
static_assert(XE_IOCTL_OBSERVATION == 0x4020644b, "request number");
XE_ASSERT_SIZE(xe_device_query, 40);
XE_ASSERT_OFFSET(xe_device_query, query, 8);
XE_ASSERT_OFFSET(xe_device_query, size, 12);
XE_ASSERT_OFFSET(xe_device_query, data, 16);
XE_ASSERT_OFFSET(xe_config, revision_and_id, 8);
XE_ASSERT_SIZE(xe_gt, 96);
XE_ASSERT_OFFSET(xe_gt, tile_id, 2);
XE_ASSERT_OFFSET(xe_gt, gt_id, 4);
XE_ASSERT_OFFSET(xe_gt, reference_clock, 12);
XE_ASSERT_OFFSET(xe_gt, ip_ver_major, 32);
XE_ASSERT_OFFSET(xe_gt, ip_ver_minor, 34);
XE_ASSERT_OFFSET(xe_gt_list, gts, 8);
XE_ASSERT_SIZE(xe_topology_entry, 8);
XE_ASSERT_OFFSET(xe_topology_entry, type, 2);
XE_ASSERT_OFFSET(xe_topology_entry, num_bytes, 4);
XE_ASSERT_OFFSET(xe_eu_stall, capabilities, 8);
XE_ASSERT_OFFSET(xe_eu_stall, record_size, 16);
XE_ASSERT_OFFSET(xe_eu_stall, per_xecore_buf_size, 24);
XE_ASSERT_OFFSET(xe_eu_stall, num_sampling_rates, 72);
XE_ASSERT_OFFSET(xe_eu_stall, sampling_rates, 80);
XE_ASSERT_SIZE(xe_observation_param, 32);
XE_ASSERT_OFFSET(xe_observation_param, observation_type, 8);
XE_ASSERT_OFFSET(xe_observation_param, observation_op, 16);
XE_ASSERT_OFFSET(xe_observation_param, param, 24);
XE_ASSERT_SIZE(xe_set_property, 48);
XE_ASSERT_OFFSET(xe_set_property, name, 8);
XE_ASSERT_OFFSET(xe_set_property, property, 16);
XE_ASSERT_OFFSET(xe_set_property, value, 24);
