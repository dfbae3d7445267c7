/*
 * A GPU that only other processes used is set apart: its rows move to tables of their own, so that
 * no view or report counts them, and a saved database still has them.
 */
#include "store/choice.h"

// clang-format off
EUSTALL_ROW(apart_count, (int64_t, stream) (struct eustall_sums, sums))
// clang-format on

static void save_samples(struct eustall_store *store, int64_t id, bool keeps_locations)
{
	const struct eustall_samples *samples = &store->samples;
	struct eustall_apart_count_row total = { id };
	struct eustall_sums sums;
	uint32_t index;
	for (size_t position = 0; eustall_samples_next(samples, eustall_samples_of(samples, id),
						       &position, &index, &sums);) {
		eustall_sums_add(&total.sums, &sums);
		if (!keeps_locations)
			continue;
		struct eustall_location_row location = eustall_samples_location(samples, index);
		eustall_store_insert(store, "apart_locations", eustall_location_type(), &location,
				     true);
		eustall_store_insert(store, "apart_samples", eustall_sample_type(),
				     &(struct eustall_sample_row){ location.id, id, sums }, false);
	}
	if (!total.sums.samples)
		total.sums.known = EUSTALL_ALL_REASONS;
	eustall_store_insert(store, "temp.apart_counts", eustall_apart_count_type(), &total, false);
}

/* All pieces of a recording must agree, and show where the command did run its kernels. */
static void choose(struct eustall_store *store)
{
	eustall_store_script(
		store,
		"WITH known AS (SELECT s.id, recording, pci_address, work_of FROM streams AS s JOIN traces AS t"
		" ON t.id = s.trace WHERE ifnull(filter, '') NOT GLOB '*--device *')"
		" INSERT INTO temp.leaving SELECT id FROM known WHERE (recording, pci_address) IN"
		" (SELECT recording, pci_address FROM known GROUP BY 1, 2 HAVING max(work_of = 'others')"
		" AND min(ifnull(work_of, '') IN ('others', 'nobody')))"
		" AND recording IN (SELECT recording FROM known WHERE work_of = 'kernels')");
}

void eustall_store_set_apart(struct eustall_store *store, bool keeps_locations)
{
	if (!store->counts_every_gpu)
		choose(store);
	if (eustall_store_run(store, "SELECT count(*) FROM temp.leaving", NULL) <= 0)
		return;
	eustall_store_script(
		store,
		"CREATE TABLE apart_locations AS SELECT * FROM locations LIMIT 0;"
		"CREATE UNIQUE INDEX apart_locations_by_id ON apart_locations (id);"
		"CREATE TABLE apart_samples AS SELECT * FROM samples LIMIT 0;"
		"CREATE TEMP TABLE apart_counts AS SELECT * FROM main.stream_counts LIMIT 0");
	EUSTALL_FOR_EACH(stream, eustall_select_leaving(store))
		save_samples(store, stream->id, keeps_locations);
	eustall_store_script(store, "DELETE FROM slice_samples WHERE stream IN temp.leaving AND"
				    " location NOT IN (SELECT id FROM apart_locations)");
	eustall_store_remove_leaving(store, true);
	eustall_store_script(
		store,
		"CREATE INDEX apart_streams_by_trace ON apart_streams (trace);"
		"CREATE TEMP TABLE apart_processes AS SELECT host, pci_address, text AS name, value AS pid,"
		" total(1.0 * e.end_ns - e.start_ns) AS seen_ns FROM apart_streams AS s"
		" JOIN traces AS t ON t.id = s.trace JOIN apart_events AS e ON e.stream = s.id"
		" WHERE kind = 'other_client' GROUP BY 1, 2, 3, 4;"
		"CREATE INDEX temp.apart_processes_by_gpu ON apart_processes (host, pci_address)");
	store->has_apart = true;
}

const struct eustall_gpu_row *eustall_select_apart_gpus(struct eustall_store *store)
{
	if (!store->has_apart)
		return NULL;
	return eustall_store_select(
		store, eustall_gpu_type(),
		"SELECT host, pci_address, device_index, device_name, $sums FROM apart_streams AS s"
		" JOIN temp.apart_counts ON stream = s.id JOIN traces AS t ON t.id = s.trace"
		" GROUP BY host, pci_address ORDER BY sum(samples) DESC, host, pci_address",
		NULL);
}

const struct eustall_process_row *eustall_select_apart_processes(struct eustall_store *store,
								 const struct eustall_gpu_row *gpu)
{
	return eustall_store_select(
		store, eustall_process_type(),
		"SELECT name, pid FROM temp.apart_processes WHERE host IS :text"
		" AND pci_address = :more_text ORDER BY seen_ns DESC, pid, name",
		EUSTALL_WITH(.text = gpu->host, .more_text = gpu->pci_address));
}

const struct eustall_gpu_row *eustall_select_doubtful_gpus(struct eustall_store *store)
{
	if (store->counts_every_gpu)
		return NULL;
	return eustall_store_select(
		store, eustall_gpu_type(),
		"WITH known AS (SELECT s.*, recording, host, ifnull(work_of, '') IN ('kernels', 'command') AS is_own"
		" FROM stream_totals AS s JOIN traces AS t ON t.id = s.trace"
		" WHERE ifnull(filter, '') NOT GLOB '*--device *')"
		" SELECT host, pci_address, device_index, device_name, $sums FROM known"
		" WHERE work_of IN ('others', 'unknown') AND samples > 0"
		" AND recording IN (SELECT recording FROM known WHERE is_own) AND (recording, pci_address) NOT IN"
		" (SELECT recording, pci_address FROM known WHERE is_own AND pci_address NOT NULL)"
		" GROUP BY host, pci_address ORDER BY sum(samples) DESC, host, pci_address",
		NULL);
}
