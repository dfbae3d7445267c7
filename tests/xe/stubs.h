/* Included before each of the driver's files, whose own includes are mostly empty. */
#pragma once

#include "stub_device.h"

/* What only the queries and streams that eustall never asks for need. */
enum xe_engine_class {
	XE_ENGINE_CLASS_RENDER,
	XE_ENGINE_CLASS_COPY,
	XE_ENGINE_CLASS_VIDEO_DECODE,
	XE_ENGINE_CLASS_VIDEO_ENHANCE,
	XE_ENGINE_CLASS_COMPUTE
};
enum xe_hw_engine_id {
	XE_PL_TT,
	XE_PL_VRAM0,
	XE_PL_VRAM1
};
struct xe_hw_engine {
	struct xe_gt *gt;
	int class, logical_instance, mmio_base;
};
struct ttm_resource_manager {
	u64 size;
};
static inline u64 no_clock(void)
{
	return 0;
}
#define ktime_get_ns no_clock
#define ktime_get_raw_ns no_clock
#define ktime_get_real_ns no_clock
#define ktime_get_boottime_ns no_clock
#define ktime_get_clocktai_ns no_clock
#define local_clock no_clock
#define for_each_hw_engine(hwe, gt, id) for ((hwe) = NULL; (hwe);)
#define xe_with_force_wake(ref, ...) for (struct { int domains; } ref = { 0 }; ref.domains;)
#define RING_TIMESTAMP(base) ((struct xe_reg){ 0 })
#define RING_TIMESTAMP_UDW RING_TIMESTAMP
#define ttm_manager_type(...) (&(struct ttm_resource_manager){ 0 })
#define ttm_resource_manager_usage(...) 0
#define xe_device_is_admin_only(...) 0
#define xe_exec_queue_device_get_max_priority(...) 2
#define xe_gt_hw_engine(...) NULL
#define xe_hw_engine_is_reserved(...) 0
#define xe_hw_engine_to_fw_domain(...) 0
#define xe_mmio_read32(...) 0
#define xe_oa_add_config_ioctl(...) (-ENODEV)
#define xe_oa_remove_config_ioctl(...) (-ENODEV)
#define xe_oa_stream_open_ioctl(...) (-ENODEV)
#define xe_oa_timestamp_frequency(...) 0
#define xe_oa_unit_id(...) 0
#define xe_pxp_get_readiness_status(...) (-ENODEV)
#define xe_ttm_vram_get_cpu_visible_size(...) 0
#define xe_ttm_vram_get_used(...) ((void)0)
