#include "store/coverage.h"

#include "store/connection.h"

/* A launch without a tile can run on all of its GPU. */
#define RUNS_ON_STREAM \
	"s.trace = l.trace AND s.pci_address = l.pci_address AND ifnull(s.tile = l.tile, 1)"

// clang-format off
static const char coverage_sql[] =
	"WITH targets AS MATERIALIZED (SELECT DISTINCT trace, pci_address, tile FROM temp.launchers"
	"  WHERE launches > 0),"
	" ends AS MATERIALIZED (SELECT min(start_ns) AS start_ns, max(filter GLOB '--time *') AS is_cut,"
	"  max(id IN (SELECT trace FROM arguments)) AS has_command, count(exit_status) AS exits"
	"  FROM traces WHERE loss_known GROUP BY recording),"
	" silences AS (SELECT 1.0 * silence_end_ns - silence_start_ns AS ns FROM stream_totals"
	"  WHERE samples > 0),"
	" tiles AS MATERIALIZED (SELECT recording, pci_address, total(samples) AS samples"
	"  FROM stream_totals AS s JOIN traces AS t ON t.id = s.trace WHERE pci_address NOT NULL"
	"  AND failure IS NULL GROUP BY recording, pci_address, gt)"
	" SELECT"
	" (SELECT group_concat(device_name, ', ') FROM (SELECT DISTINCT device_name FROM stream_totals"
	"  WHERE samples > 0 AND pci_id NOT NULL ORDER BY 1)) AS busy_models,"
	" (SELECT count(*) FROM tiles) AS tiles,"
	" (SELECT max(count) FROM (SELECT count(*) AS count FROM tiles GROUP BY recording, pci_address"
	"  HAVING max(samples) > 0)) AS tiles_of_gpu,"
	" (SELECT count(*) FROM tiles WHERE samples > 0 AND"
	"  10 * samples >= (SELECT max(samples) FROM tiles)) AS busy_tiles,"
	" EXISTS (SELECT 1 FROM streams WHERE failure NOT NULL) AS has_failed_stream,"
	" EXISTS (SELECT 1 FROM streams WHERE gpu_is_partial) OR"
	"  EXISTS (SELECT 1 FROM owned_notices WHERE kind = 'gpu_skipped') AS skips_tiles,"
	" (SELECT max(launches_missing) FROM traces) AS has_short_launches,"
	" (SELECT min(launches_known AND NOT launches_missing) FROM traces) AND"
	"  (SELECT min(pci_address NOT NULL) FROM targets) AS knows_gpus,"
	" (SELECT min(tile NOT NULL) FROM targets) AS knows_tiles,"
	" (SELECT min(pci_address) FROM targets AS l WHERE NOT EXISTS (SELECT 1 FROM streams AS s WHERE "
	   RUNS_ON_STREAM " AND (l.tile NOT NULL OR gpu_is_partial IS NOT 1))) AS unsampled_gpu,"
	" EXISTS (SELECT 1 FROM streams AS s JOIN targets AS l ON " RUNS_ON_STREAM
	"  WHERE failure NOT NULL) AS has_launches_on_failed_stream,"
	" EXISTS (SELECT 1 FROM ends WHERE NOT exits AND NOT has_command) AS lacks_command,"
	" EXISTS (SELECT 1 FROM ends WHERE NOT exits AND has_command) AS lacks_exit,"
	" EXISTS (SELECT 1 FROM ends WHERE is_cut AND start_ns > 0) AS starts_late,"
	" EXISTS (SELECT 1 FROM streams WHERE resets > 0 OR hangs > 0) AS had_resets,"
	" (SELECT total(busy_without_records_ns) FROM streams) AS silent_ns,"
	" (SELECT total(ns) FROM silences) AS unproven_ns,"
	" (SELECT ifnull(max(ns), 0) FROM silences) AS longest_unproven_ns,"
	/* Traces before version 3 tell only from when to when another process was at work. */
	" (SELECT total(ifnull(other_busy_ns, (SELECT total(1.0 * end_ns - start_ns) FROM events"
	"  WHERE stream = s.id AND kind = 'other_client'))) FROM streams AS s) AS other_busy_ns,"
	" (SELECT total(samples) FROM unlaunched_samples WHERE identity IN"
	"  (SELECT identity FROM kernels)) AS unlaunched_samples,"
	" EXISTS (SELECT 1 FROM events WHERE kind = 'unseen_display' AND stream IN"
	"  (SELECT stream FROM stream_counts WHERE samples > 0)) AS has_unseen_display,"
	" (SELECT min(shader_source) FROM kernels) AS least_shader_source,"
	" (SELECT max(shader_source) FROM kernels) AS most_shader_source,"
	/* A low reading without throttling is from a moment at which the GPU was idle. */
	" (SELECT total(1.0 * samples * iif(throttle_reasons IS NULL, highest_mhz, mhz)) / sum(samples)"
	"  FROM (SELECT *, max(mhz) OVER (PARTITION BY stream) AS highest_mhz FROM frequency_samples"
	"  WHERE mhz > 0 AND EXISTS (SELECT 1 FROM events WHERE kind = 'frequency'))) AS mhz";
// clang-format on

struct eustall_coverage_row eustall_store_coverage(struct eustall_store *store)
{
	struct eustall_coverage_row row;
	eustall_store_fetch(store, eustall_coverage_type(), coverage_sql, NULL, &row);
	return row;
}
