#include "render/json_launches.h"

#include "base/chars.h"
#include "judge/phrase.h"
#include "store/launches.h"

static void put_extent(struct eustall_json *json, const char *key, int64_t x, int64_t y, int64_t z)
{
	if (!eustall_json_begin_array_if(json, key, x != EUSTALL_NULL))
		return;
	eustall_json_int(json, NULL, x);
	eustall_json_int(json, NULL, y);
	eustall_json_int(json, NULL, z);
	eustall_json_end_array(json);
}

static void put_launches(struct eustall_json *json, struct eustall_store *store, int64_t launches)
{
	eustall_json_int(json, "launches", launches);
	if (launches == EUSTALL_NULL)
		eustall_json_null(json, "launches_exact");
	else
		eustall_json_bool(json, "launches_exact",
				  !eustall_store_launch_overview(store)->may_be_short);
}

static void put_counts(struct eustall_json *json, struct eustall_store *store,
		       const struct eustall_kernel_launch_row *kernel)
{
	put_launches(json, store, kernel->launches);
	EUSTALL_JSON_MEMBERS(json, kernel, draws, timed_launches);
	eustall_json_real(json, "gpu_time_s", eustall_time_s(kernel->gpu_ns));
}

void eustall_json_kernel_launches(struct eustall_json *json, struct eustall_store *store,
				  int64_t kernel)
{
	struct eustall_kernel_launch_row row = eustall_store_kernel_launches(store, kernel);
	put_counts(json, store, &row);
	eustall_json_real(json, "samples_per_launch",
			  eustall_store_samples_per_launch(store, &row));
	if (row.launches == EUSTALL_NULL) {
		eustall_json_null(json, "geometries");
		return;
	}
	EUSTALL_JSON_FOR_EACH(json, "geometries", shape, eustall_select_geometries(store, kernel)) {
		put_extent(json, "group_size", shape->size_x, shape->size_y, shape->size_z);
		put_extent(json, "group_count", shape->count_x, shape->count_y, shape->count_z);
		EUSTALL_JSON_MEMBERS(json, shape, local_memory_bytes, threads, launches,
				     resident_threads, capacity_threads);
		eustall_json_text(json, "limited_by", eustall_limits[shape->limited_by]);
		EUSTALL_JSON_MEMBERS(json, shape, lane_share);
		if (shape->group_by_runtime == EUSTALL_NULL)
			eustall_json_null(json, "group_by_runtime");
		else
			eustall_json_bool(json, "group_by_runtime", shape->group_by_runtime);
	}
}

static void put_frames(struct eustall_json *json, const char *frames)
{
	if (!eustall_json_begin_array_if(json, "frames", frames))
		return;
	for (struct eustall_chars rest = eustall_chars_of(frames); eustall_chars_size(rest);) {
		struct eustall_chars function =
			eustall_chars_before(eustall_chars_until(&rest, "\n"), "\t");
		eustall_json_text(
			json, NULL,
			eustall_phrase("%.*s", (int)eustall_chars_size(function), function.start)
				.text);
	}
	eustall_json_end_array(json);
}

static void put_stacks(struct eustall_json *json, struct eustall_store *store, int64_t limit)
{
	EUSTALL_JSON_FOR_EACH(json, "stacks", stack, eustall_select_call_stacks(store, limit)) {
		put_frames(json, stack->frames);
		EUSTALL_JSON_MEMBERS(json, stack, kernel_id, samples, estimated, shared_by, draws);
		put_launches(json, store, stack->launches);
		eustall_json_text(json, "function", stack->site_function);
		eustall_json_text(json, "file", stack->site_file);
		eustall_json_int(json, "line", stack->site_line);
		eustall_json_text(json, "range", stack->range_name);
	}
}

void eustall_json_launches(struct eustall_json *json, struct eustall_store *store,
			   const struct eustall_report_options *options)
{
	const struct eustall_launch_overview_row *run = eustall_store_launch_overview(store);
	int64_t limit = eustall_report_limit(options, EUSTALL_NO_LIMIT);
	if (run->are_known) {
		EUSTALL_JSON_FOR_EACH(json, "unsampled_kernels", kernel,
				      eustall_select_unsampled_kernels(store)) {
			EUSTALL_JSON_MEMBERS(json, kernel, name, short_name);
			put_counts(json, store, kernel);
		}
		EUSTALL_JSON_FOR_EACH(json, "processes", process, eustall_select_launchers(store)) {
			EUSTALL_JSON_MEMBERS(json, process, trace, pid, rank, pci_address, tile);
			put_launches(json, store, process->launches);
		}
	} else {
		eustall_json_null(json, "unsampled_kernels");
		eustall_json_null(json, "processes");
	}
	if (run->has_stacks)
		put_stacks(json, store, limit);
	else
		eustall_json_null(json, "stacks");
	if (options->by == EUSTALL_BY_RANGE)
		EUSTALL_JSON_FOR_EACH(json, "ranges", range,
				      eustall_select_range_totals(store, limit)) {
			eustall_json_text(json, "name", range->range_name);
			EUSTALL_JSON_MEMBERS(json, range, samples, estimated);
			put_launches(json, store, range->launches);
		}
}
