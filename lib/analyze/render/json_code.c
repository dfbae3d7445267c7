#include "render/json_code.h"

#include "render/json_launches.h"

/* The waits come in the order of the ips, so one selection serves them all. */
struct waits {
	const struct eustall_cause_row *row;
	bool has_row;
};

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
		EUSTALL_JSON_MEMBERS(json, wait, file, line, instruction, reason);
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
		put_waits(json, ip, &waits);
	}
}

static void put_groups(struct eustall_json *json, struct eustall_store *store,
		       enum eustall_grouping by, int64_t limit)
{
	EUSTALL_JSON_FOR_EACH(json, "kernels", kernel,
			      eustall_select_kernel_totals(store, "code", limit)) {
		EUSTALL_JSON_MEMBERS(json, kernel, id, name, short_name, symbol);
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
		EUSTALL_JSON_MEMBERS(json, cause, file, line, instruction, stalls, shared_stalls);
	}
	EUSTALL_JSON_FOR_EACH(json, "cause_lines", cause, eustall_select_cause_lines(store, limit))
		EUSTALL_JSON_MEMBERS(json, cause, kernel_id, kernel, reason, file, line, stalls,
				     shared_stalls);
}
