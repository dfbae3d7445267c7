#include "device/replies.h"

#include "device/i915_uapi.h"
#include "device/xe_uapi.h"
#include "gpu/product.h"

#define MAX_XE_CORES 256
#define MAX_EUS 64
#define MAX_THREADS_PER_EU 64
#define MAX_LOCAL_KIB 16384

enum hardware_key {
	KEY_SLICES = 1,
	KEY_DUAL_SUBSLICES = 2,
	KEY_EUS_PER_DUAL_SUBSLICE = 3,
	KEY_THREADS_PER_EU = 15,
	KEY_LOCAL_KIB_PER_DUAL_SUBSLICE = 65,
	KEY_SUBSLICES = 70,
	KEY_EUS_PER_SUBSLICE = 71,
	KEY_LOCAL_KIB_PER_SUBSLICE = 73,
};

/** xe numbers the Xe-cores of a GT straight through, and gives them all one EU mask. */
struct xe_masks {
	uint8_t xe_cores[MAX_XE_CORES / 8];
	uint8_t eus[MAX_EUS / 8];
};

struct eustall_error *eustall_reply_malformed(const char *subject)
{
	return eustall_error_new("the driver's description of its %s makes no sense; "
				 "a newer eustall may understand it",
				 subject);
}

struct eustall_error *eustall_reply_prepare(struct eustall_buffer *reply, size_t size_bytes)
{
	if (size_bytes > EUSTALL_MAX_REPLY_BYTES)
		return eustall_error_new(
			"the driver announces a reply of %zu bytes, and the limit is %d",
			size_bytes, EUSTALL_MAX_REPLY_BYTES);
	reply->size = 0;
	if (size_bytes == 0)
		return NULL;
	uint8_t *room = eustall_buffer_reserve(reply, size_bytes);
	if (!room)
		return eustall_error_nomem();
	memset(room, 0, size_bytes);
	reply->size = size_bytes;
	return NULL;
}

bool eustall_reply_holds(const struct eustall_buffer *reply, size_t header_bytes, uint64_t count,
			 size_t item_bytes)
{
	return reply->size >= header_bytes && count <= (reply->size - header_bytes) / item_bytes;
}

struct eustall_hardware_table eustall_parse_hardware_table(const struct eustall_buffer *reply)
{
	struct eustall_hardware_table table = { 0 };
	struct eustall_cursor cursor = { reply->data, reply->size };
	while (eustall_cursor_left(&cursor)) {
		uint64_t key = eustall_cursor_le(&cursor, 4);
		uint64_t words = eustall_cursor_le(&cursor, 4);
		const uint8_t *values = eustall_cursor_take(&cursor, words * 4);
		if (!values || !words)
			continue;
		uint32_t value = (uint32_t)eustall_load_le(values, 4);
		if (key == KEY_SLICES)
			table.slices = value;
		else if (key == KEY_DUAL_SUBSLICES || key == KEY_SUBSLICES)
			table.xe_cores = EUSTALL_MAX(table.xe_cores, value);
		else if (key == KEY_EUS_PER_DUAL_SUBSLICE || key == KEY_EUS_PER_SUBSLICE)
			table.eus_per_xe_core = EUSTALL_MAX(table.eus_per_xe_core, value);
		else if (key == KEY_THREADS_PER_EU)
			table.threads_per_eu = value;
		else if ((key == KEY_LOCAL_KIB_PER_DUAL_SUBSLICE ||
			  key == KEY_LOCAL_KIB_PER_SUBSLICE) &&
			 value <= MAX_LOCAL_KIB)
			table.local_memory_bytes =
				EUSTALL_MAX(table.local_memory_bytes, value << 10);
	}
	return table;
}

uint16_t eustall_threads_per_eu(const struct eustall_hardware_table *table, uint16_t pci_id)
{
	if (table->threads_per_eu && table->threads_per_eu <= MAX_THREADS_PER_EU)
		return (uint16_t)table->threads_per_eu;
	return eustall_platform_of(pci_id).threads_per_eu;
}

/** False if a bit is set beyond the target. */
static bool merge_mask(uint8_t *target, size_t target_bytes, const uint8_t *mask, size_t mask_bytes)
{
	for (size_t i = 0; i < mask_bytes; i++) {
		if (i < target_bytes)
			target[i] |= mask[i];
		else if (mask[i])
			return false;
	}
	return true;
}

static bool collect_xe_masks(const struct eustall_buffer *reply, uint16_t gt_id,
			     struct xe_masks *masks)
{
	struct eustall_cursor cursor = { reply->data, reply->size };
	bool fits = true;
	while (fits && eustall_cursor_left(&cursor)) {
		struct xe_topology_entry entry;
		const uint8_t *header = eustall_cursor_take(&cursor, sizeof(entry));
		if (!header)
			return false;
		memcpy(&entry, header, sizeof(entry));
		const uint8_t *mask = eustall_cursor_take(&cursor, entry.num_bytes);
		if (!mask)
			return false;
		if (entry.gt_id != gt_id)
			continue;
		if (entry.type == XE_TOPOLOGY_DSS_GEOMETRY || entry.type == XE_TOPOLOGY_DSS_COMPUTE)
			fits = merge_mask(masks->xe_cores, sizeof(masks->xe_cores), mask,
					  entry.num_bytes);
		else if (entry.type == XE_TOPOLOGY_EU_PER_DSS ||
			 entry.type == XE_TOPOLOGY_SIMD16_EU_PER_DSS)
			fits = merge_mask(masks->eus, sizeof(masks->eus), mask, entry.num_bytes);
	}
	return fits;
}

static bool has_bit(const uint8_t *mask, unsigned bit)
{
	return mask[bit / 8] >> bit % 8 & 1;
}

static void set_bit(uint8_t *mask, unsigned bit)
{
	mask[bit / 8] |= 1U << bit % 8;
}

/** The highest set bit, plus 1. */
static unsigned mask_width(const uint8_t *mask, unsigned bits)
{
	while (bits && !has_bit(mask, bits - 1))
		bits--;
	return bits;
}

/* xe does not name slices. The table does; where it cannot hold the masks there is one slice. */
static void choose_shape(const struct xe_masks *masks, const struct eustall_hardware_table *table,
			 struct eustall_topology *topology)
{
	unsigned xe_cores = mask_width(masks->xe_cores, MAX_XE_CORES);
	unsigned eus = mask_width(masks->eus, MAX_EUS);
	unsigned slices = 1;
	if (table->xe_cores >= xe_cores && table->xe_cores <= MAX_XE_CORES) {
		xe_cores = table->xe_cores;
		if (table->slices && table->slices <= xe_cores && xe_cores % table->slices == 0)
			slices = table->slices;
	}
	if (table->eus_per_xe_core <= MAX_EUS)
		eus = EUSTALL_MAX(eus, table->eus_per_xe_core);

	topology->max_slices = slices;
	topology->max_subslices = xe_cores / slices;
	topology->max_eus = eus;
	topology->subslice_offset = (slices + 7) / 8;
	topology->subslice_stride = (topology->max_subslices + 7) / 8;
	topology->eu_offset = topology->subslice_offset + slices * topology->subslice_stride;
	topology->eu_stride = (eus + 7) / 8;
	topology->size_bytes = topology->eu_offset + xe_cores * topology->eu_stride;
}

struct eustall_error *eustall_parse_xe_topology(const struct eustall_buffer *reply, uint16_t gt_id,
						const struct eustall_hardware_table *table,
						struct eustall_topology *ret)
{
	struct xe_masks masks = { 0 };
	struct eustall_topology topology = { 0 };
	if (!collect_xe_masks(reply, gt_id, &masks) || !mask_width(masks.xe_cores, MAX_XE_CORES))
		return eustall_reply_malformed("topology");
	choose_shape(&masks, table, &topology);
	if (!eustall_topology_is_valid(&topology))
		return eustall_reply_malformed("topology");

	for (unsigned index = 0; index < MAX_XE_CORES; index++) {
		if (!has_bit(masks.xe_cores, index))
			continue;
		unsigned slice = index / topology.max_subslices;
		set_bit(topology.masks, slice);
		set_bit(&topology.masks[topology.subslice_offset +
					slice * topology.subslice_stride],
			index % topology.max_subslices);
		memcpy(topology.masks + topology.eu_offset + index * topology.eu_stride, masks.eus,
		       topology.eu_stride);
	}
	*ret = topology;
	return NULL;
}

struct eustall_error *eustall_parse_i915_topology(const struct eustall_buffer *reply,
						  struct eustall_topology *ret)
{
	const struct drm_i915_query_topology_info *info = (const void *)reply->data;
	if (reply->size < sizeof(*info) || reply->size - sizeof(*info) > sizeof(ret->masks))
		return eustall_reply_malformed("topology");
	struct eustall_topology topology = {
		.max_slices = info->max_slices,
		.max_subslices = info->max_subslices,
		.max_eus = info->max_eus_per_subslice,
		.subslice_offset = info->subslice_offset,
		.subslice_stride = info->subslice_stride,
		.eu_offset = info->eu_offset,
		.eu_stride = info->eu_stride,
		.size_bytes = reply->size - sizeof(*info),
	};
	memcpy(topology.masks, info->data, topology.size_bytes);
	if (!eustall_topology_is_valid(&topology) || !eustall_topology_xe_cores(&topology))
		return eustall_reply_malformed("topology");
	*ret = topology;
	return NULL;
}
