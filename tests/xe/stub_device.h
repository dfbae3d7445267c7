/* Stands in for the headers of the rest of xe: registers, the device and its buffers. */
#pragma once

#include "stub_core.h"

/* Registers. Their addresses and fields come from the kernel's regs/xe_eu_stall_regs.h. */
struct xe_reg {
	u32 addr;
};
struct xe_reg_mcr {
	u32 addr;
	bool masked;
};
#define XE_REG_OPTION_MASKED true
#define XE_REG_MCR(...) ((struct xe_reg_mcr){ __VA_ARGS__ })
#define REG_BIT(n) (1u << (n))
#define REG_GENMASK(high, low) (~0u >> (31 - (high)) & ~0u << (low))
#define REG_FIELD_GET(mask, v) (((v) & (mask)) >> __builtin_ctz(mask))
#define REG_FIELD_PREP(mask, v) ((u32)(v) << __builtin_ctz(mask) & (mask))
#define REG_MASKED_FIELD(mask, v) ((mask) << 16 | (v))
#define REG_MASKED_FIELD_ENABLE(bit) REG_MASKED_FIELD(bit, bit)
#define REG_MASKED_FIELD_DISABLE(bit) REG_MASKED_FIELD(bit, 0)
#define _MASKED_FIELD REG_MASKED_FIELD
#define _MASKED_BIT_ENABLE REG_MASKED_FIELD_ENABLE
#define _MASKED_BIT_DISABLE REG_MASKED_FIELD_DISABLE
#define ROW_CHICKEN2 XE_REG_MCR(0)
#define DISABLE_DOP_GATING 1
#define GMD_ID_ARCH_MASK REG_GENMASK(31, 22)
#define GMD_ID_RELEASE_MASK REG_GENMASK(21, 14)
#define GMD_ID_REVID REG_GENMASK(5, 0)

/* The device: one tile, with a main GT and a media GT. */
enum {
	XE_PVC = 1,
	XE_GT_EU_TYPE_SIMD16 = 1,
	XE_VRAM_FLAGS_NEED64K = 1,
	XE_UC_FIRMWARE_RUNNING,
	XE_UC_FW_VER_RELEASE = 0,
	XE_UC_FW_VER_COMPATIBILITY
};
enum xe_force_wake_domains {
	XE_FW_RENDER = 1,
	XE_FORCEWAKE_ALL
};
struct xe_uc_fw_version {
	int major, minor, patch;
};
struct xe_uc_fw {
	int status;
	struct {
		struct xe_uc_fw_version found[2];
	} versions;
};
struct xe_guc {
	struct xe_uc_fw fw;
};
struct xe_huc {
	struct xe_uc_fw fw;
};
struct xe_mmio {
	int unused;
};
struct xe_oa_unit {
	int oa_unit_id, type, num_engines;
	struct xe_gt *gt;
};
struct xe_vram_region {
	int id;
};
struct xe_gt {
	struct xe_tile *tile;
	struct xe_eu_stall_gt *eu_stall;
	struct {
		int id;
		u32 reference_clock, gmdid;
	} info;
	struct {
		xe_dss_mask_t g_dss_mask, c_dss_mask;
		unsigned long l3_bank_mask[1], eu_mask_per_dss[1];
		int eu_type;
	} fuse_topo;
	struct {
		int uc_index;
	} mocs;
	struct xe_mmio mmio;
	struct {
		struct xe_guc guc;
		struct xe_huc huc;
	} uc;
	struct {
		int num_oa_units;
		struct xe_oa_unit *oa_unit;
	} oa;
};
struct xe_tile {
	struct xe_device *xe;
	int id;
	struct xe_gt *primary_gt, *media_gt;
	struct {
		struct xe_vram_region *vram;
	} mem;
};
struct drm_device {
	void *dev;
};
struct xe_device {
	struct drm_device drm;
	struct {
		int platform, devid, revid, gt_count, max_gt_per_tile, vram_flags, va_bits, has_usm,
			mem_region_mask, verx100;
	} info;
	struct {
		struct xe_vram_region *vram;
	} mem;
	struct xe_tile tiles[1];
	struct xe_gt gts[2];
};
#define to_xe_device(d) ((struct xe_device *)(d))
#define gt_to_tile(gt) ((gt)->tile)
#define gt_to_xe(gt) ((gt)->tile->xe)
#define gt_to_fw(gt) (gt)
#define xe_root_mmio_gt(xe) ((xe)->gts)
#define xe_device_get_root_tile(xe) ((xe)->tiles)
#define xe_device_get_gt(xe, id) ((u8)(id) < 2 ? &(xe)->gts[(u8)(id)] : NULL)
#define for_each_gt(gt, xe, i) for ((i) = 0; (i) < 2 && ((gt) = &(xe)->gts[i]); (i)++)
#define for_each_tile(t, xe, i) for ((i) = 0, (t) = (xe)->tiles; (i) < 1; (i)++)
#define xe_gt_is_media_type(gt) ((gt)->info.id)
#define GRAPHICS_VER(xe) ((xe)->info.verx100 / 100)
#define MEDIA_VER(xe) 13
#define IS_DGFX(xe) 0
#define IS_SRIOV_VF(xe) setting("XE_VF", 0)
#define XE_GT_WA(gt, id) ((id) == 14027054324 && gt_to_xe(gt)->info.verx100 == 3511)
#define XE_WA XE_GT_WA
#define xe_pm_runtime_get(xe) ((void)0)
#define xe_pm_runtime_put(xe) ((void)0)
bool hardware_handshake(void);
#define xe_force_wake_get(fw, domain) hardware_handshake()
#define xe_force_wake_ref_has_domain(ref, domain) (ref)
#define xe_force_wake_put(fw, ref) ((void)0)
#define xe_mmio_write32(...) ((void)0)
#define xe_mmio_wait32(...) (hardware_handshake() ? 0 : -ETIMEDOUT)
struct xe_bo {
	struct {
		void *vaddr;
	} vmap;
};
struct xe_bo *hardware_create_buffer(size_t size);
void xe_bo_unpin_map_no_vm(struct xe_bo *bo);
#define xe_bo_create_pin_map_at_novm(xe, tile, size, ...) hardware_create_buffer(size)
#define xe_bo_create_pin_map_at_aligned(xe, tile, vm, size, ...) hardware_create_buffer(size)
#define xe_bo_ggtt_addr(bo) 0x1000000u
size_t xe_guc_hwconfig_size(struct xe_guc *guc);
void xe_guc_hwconfig_copy(struct xe_guc *guc, void *to);
