#include "render/json_code.h"

#include "render/json_launches.h"

/* The waits come in the order of the ips, so one selection serves them all. */
struct waits {
	const struct eustall_cause_row *row;
	bool has_row;
};

static void put_site(struct eustall_json *json, const char *file, int64_t line, int64_t column)
{
	if (!file) {
		eustall_json_null(json, "site");
		return;
	}
	eustall_json_begin_object(json, "site");
	eustall_json_text(json, "file", file);
	eustall_json_int(json, "line", line);
	eustall_json_int(json, "column", column);
	eustall_json_end_object(json);
}

static void put_access(struct eustall_json *json, const struct eustall_cause_row *cause)
{
	if (!cause->pattern) {
		eustall_json_null(json, "access");
		return;
	}
	eustall_json_begin_object(json, "access");
	EUSTALL_JSON_MEMBERS(json, cause, pattern, stride_bytes, element_bytes);
	if (cause->loop_invariant == EUSTALL_NULL)
		eustall_json_null(json, "loop_invariant");
	else
		eustall_json_bool(json, "loop_invariant", cause->loop_invariant);
	EUSTALL_JSON_MEMBERS(json, cause, bank_conflicts, row_lanes, assumed_width);
	eustall_json_end_object(json);
}

static void put_waits(struct eustall_json *json, const struct eustall_place_row *ip,
		      struct waits *waits)
{
	const struct eustall_cause_row *wait = waits->row;
	bool has_any = waits->has_row && wait->location == ip->location;
	if (!eustall_json_begin_array_if(json, "waits_on",
					 has_any || (ip->instruction && ip->has_code)))
		return;
	for (; waits->has_row && wait->location == ip->location;
	     waits->has_row = eustall_rows_next(wait)) {
		eustall_json_begin_object(json, NULL);
		eustall_json_hex(json, "offset", wait->offset);
		EUSTALL_JSON_MEMBERS(json, wait, file, line, instruction, reason, for_sources);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static void put_ips(struct eustall_json *json, struct eustall_store *store, int64_t limit)
{
	EUSTALL_ROWS(wait) = eustall_select_ip_waits(store);
	struct waits waits = { wait, eustall_rows_next(wait) };
	EUSTALL_JSON_FOR_EACH(json, "ips", ip, eustall_select_ips(store, limit)) {
		EUSTALL_JSON_MEMBERS(json, ip, ip);
		eustall_json_sums(json, &ip->sums);
		EUSTALL_JSON_MEMBERS(json, ip, kind, misaligned, recording, kernel_id, kernel);
		eustall_json_hex(json, "offset", ip->offset);
		EUSTALL_JSON_MEMBERS(json, ip, function, file, line, instruction);
		put_site(json, ip->site_file, ip->site_line, ip->site_column);
		put_waits(json, ip, &waits);
	}
}

static void put_groups(struct eustall_json *json, struct eustall_store *store,
		       enum eustall_grouping by, int64_t limit)
{
	EUSTALL_JSON_FOR_EACH(json, "kernels", kernel,
			      eustall_select_kernel_totals(store, "code", limit)) {
		EUSTALL_JSON_MEMBERS(json, kernel, id, name, short_name, label, symbol);
		eustall_json_sums(json, &kernel->sums);
		EUSTALL_JSON_MEMBERS(json, kernel, size_bytes, simd_width, registers, spill_bytes,
				     local_memory_bytes, threads_per_eu, max_threads_per_eu);
		eustall_json_kernel_launches(json, store, kernel->id);
	}
	if (by == EUSTALL_BY_FUNCTION) {
		EUSTALL_JSON_FOR_EACH(json, "functions", function,
				      eustall_select_functions(store, "code", limit)) {
			eustall_json_text(json, "name", function->function);
			EUSTALL_JSON_MEMBERS(json, function, kernel_id, kernel);
			eustall_json_sums(json, &function->sums);
		}
	}
	if (by == EUSTALL_BY_LINE) {
		EUSTALL_JSON_FOR_EACH(json, "lines", line,
				      eustall_select_lines(store, "code", limit)) {
			EUSTALL_JSON_MEMBERS(json, line, file, line, kernel_id, kernel);
			eustall_json_sums(json, &line->sums);
		}
	}
	if (by == EUSTALL_BY_LOOP) {
		EUSTALL_JSON_FOR_EACH(json, "loops", loop, eustall_select_loops(store, limit)) {
			EUSTALL_JSON_MEMBERS(json, loop, kernel_id, kernel, file, line, depth);
			eustall_json_hex(json, "start_offset", loop->start_offset);
			eustall_json_hex(json, "end_offset", loop->end_offset);
			eustall_json_sums(json, &loop->sums);
		}
	}
	if (by == EUSTALL_BY_CLASS)
		EUSTALL_JSON_FOR_EACH(json, "classes", class, eustall_select_classes(store, limit))
			EUSTALL_JSON_MEMBERS(json, class, kernel_id, kernel, class, stalls,
					     shared_stalls, source_stalls);
}

void eustall_json_code(struct eustall_json *json, struct eustall_store *store,
		       const struct eustall_report_options *options)
{
	int64_t limit = eustall_report_limit(options, EUSTALL_NO_LIMIT);
	put_groups(json, store, options->by, limit);
	put_ips(json, store, limit);
	EUSTALL_JSON_FOR_EACH(json, "causes", cause, eustall_select_causes(store, limit)) {
		EUSTALL_JSON_MEMBERS(json, cause, kernel_id, kernel, reason);
		eustall_json_hex(json, "offset", cause->offset);
		EUSTALL_JSON_MEMBERS(json, cause, file, line, instruction, stalls, shared_stalls,
				     source_stalls, class);
		put_site(json, cause->site_file, cause->site_line, cause->site_column);
		eustall_json_hex(json, "loop", cause->loop);
		eustall_json_hex(json, "flight", cause->flight);
		put_access(json, cause);
	}
	EUSTALL_JSON_FOR_EACH(json, "cause_lines", cause, eustall_select_cause_lines(store, limit))
		EUSTALL_JSON_MEMBERS(json, cause, kernel_id, kernel, reason, file, line, stalls,
				     shared_stalls);
}
