#include "gpu/topology.h"

#define MAX_MASK_BITS 256

static bool bit_is_set(const uint8_t *mask, unsigned bit)
{
	return mask[bit / 8] >> bit % 8 & 1;
}

bool eustall_topology_is_valid(const struct eustall_topology *topology)
{
	const struct eustall_topology *t = topology;
	uint64_t subslices = (uint64_t)t->max_slices * t->max_subslices;
	return t->size_bytes <= sizeof(t->masks) && t->max_slices <= MAX_MASK_BITS &&
	       t->max_subslices <= MAX_MASK_BITS && t->max_eus <= 64 &&
	       subslices <= sizeof(t->masks) && t->max_slices <= t->size_bytes * 8 &&
	       t->max_subslices <= t->subslice_stride * 8 && t->max_eus <= t->eu_stride * 8 &&
	       t->subslice_offset + (uint64_t)t->max_slices * t->subslice_stride <= t->size_bytes &&
	       t->eu_offset + subslices * t->eu_stride <= t->size_bytes;
}

static const uint8_t *subslice_mask(const struct eustall_topology *topology, unsigned slice)
{
	return &topology->masks[topology->subslice_offset + slice * topology->subslice_stride];
}

bool eustall_topology_has_slice(const struct eustall_topology *topology, unsigned slice)
{
	return slice < topology->max_slices && bit_is_set(topology->masks, slice);
}

bool eustall_topology_has_subslice(const struct eustall_topology *topology, unsigned slice,
				   unsigned subslice)
{
	return eustall_topology_has_slice(topology, slice) && subslice < topology->max_subslices &&
	       bit_is_set(subslice_mask(topology, slice), subslice);
}

uint64_t eustall_topology_eu_mask(const struct eustall_topology *topology, unsigned slice,
				  unsigned subslice)
{
	if (!eustall_topology_has_subslice(topology, slice, subslice))
		return 0;
	unsigned index = slice * topology->max_subslices + subslice;
	const uint8_t *bits = &topology->masks[topology->eu_offset + index * topology->eu_stride];
	uint64_t mask = 0;
	for (unsigned eu = 0; eu < topology->max_eus; eu++)
		mask |= (uint64_t)bit_is_set(bits, eu) << eu;
	return mask;
}

unsigned eustall_topology_xe_cores(const struct eustall_topology *topology)
{
	unsigned count = 0;
	for (unsigned slice = 0; slice < topology->max_slices; slice++)
		for (unsigned subslice = 0; subslice < topology->max_subslices; subslice++)
			count += eustall_topology_has_subslice(topology, slice, subslice);
	return count;
}

unsigned eustall_topology_eus(const struct eustall_topology *topology)
{
	int count = 0;
	for (unsigned slice = 0; slice < topology->max_slices; slice++)
		for (unsigned subslice = 0; subslice < topology->max_subslices; subslice++)
			count += __builtin_popcountll(
				eustall_topology_eu_mask(topology, slice, subslice));
	return (unsigned)count;
}

static struct eustall_mask_text format_mask(const uint8_t *mask, unsigned bits)
{
	struct eustall_mask_text result = { "0x0" };
	char *end = result.text + 2;
	for (unsigned digit = (bits + 3) / 4; digit-- > 0;) {
		unsigned value = 0;
		for (unsigned bit = digit * 4; bit < digit * 4 + 4 && bit < bits; bit++)
			value |= (unsigned)bit_is_set(mask, bit) << bit % 4;
		if (value || end > result.text + 2)
			*end++ = "0123456789abcdef"[value];
	}
	return result;
}

struct eustall_mask_text eustall_topology_slice_mask(const struct eustall_topology *topology)
{
	return format_mask(topology->masks, topology->max_slices);
}

struct eustall_mask_text eustall_topology_subslice_mask(const struct eustall_topology *topology,
							unsigned slice)
{
	return format_mask(subslice_mask(topology, slice), topology->max_subslices);
}
