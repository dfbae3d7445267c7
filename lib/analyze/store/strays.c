#include "store/strays.h"

#include "store/connection.h"

/* Addresses count as near if they lie in the same one of 64 regions of this size. */
#define REGION_BYTES (64 << 20)

EUSTALL_ROW(stray_share, (double, share))

struct region {
	double shader_samples, unknown_samples;
};

static double share_in(const struct eustall_samples *samples, const bool *is_shader)
{
	struct region regions[(UINT64_C(1) << 32) / REGION_BYTES] = { 0 }, all = { 0 };
	for (size_t i = 0; i < samples->streams.count; i++) {
		struct eustall_numbered_counts entry;
		for (size_t position = 0;
		     eustall_counts_unpack(&samples->streams.items[i].packed, &position, &entry);) {
			const struct eustall_location *location =
				&samples->locations.items[entry.number];
			struct region *region =
				&regions[(uint32_t)location->address / REGION_BYTES];
			double count = (double)eustall_counts_sum(&entry.counts);
			if (location->key.kind == EUSTALL_LOCATION_UNKNOWN)
				region->unknown_samples += count;
			else if (location->key.kind == EUSTALL_LOCATION_CODE &&
				 is_shader[location->key.owner])
				region->shader_samples += count;
		}
	}
	for (const struct region *region = regions; region < regions + EUSTALL_ARRAY_SIZE(regions);
	     region++) {
		all.shader_samples += region->shader_samples;
		all.unknown_samples += region->shader_samples ? region->unknown_samples : 0;
	}
	return all.unknown_samples
		       ? all.unknown_samples / (all.unknown_samples + all.shader_samples)
		       : 0;
}

struct eustall_error *eustall_store_count_strays(struct eustall_store *store, size_t kernel_end)
{
	bool *is_shader EUSTALL_AUTO(free) = calloc(kernel_end + 1, sizeof(*is_shader));
	if (!is_shader)
		return eustall_error_nomem();
	bool has_shaders = false;
	EUSTALL_FOR_EACH(shader, (const struct eustall_parameters_row *)eustall_store_select(
					 store, eustall_parameters_type(),
					 "SELECT id FROM kernels WHERE stage > 0", NULL))
		has_shaders = is_shader[shader->id] = true;
	if (!has_shaders)
		return NULL;
	struct eustall_stray_share_row most = { 0 };
	eustall_store_fetch(store, eustall_stray_share_type(),
			    "SELECT max(ifnull(max(stray_share), 0), :least) AS share FROM traces",
			    EUSTALL_WITH(.least = share_in(&store->samples, is_shader)), &most);
	store->overview.stray_share = most.share;
	eustall_store_run(store,
			  "UPDATE traces SET stray_share = :least WHERE filter GLOB '*--kernel *'",
			  EUSTALL_WITH(.least = most.share));
	return NULL;
}
