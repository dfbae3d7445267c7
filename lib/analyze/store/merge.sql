-- Copies the database attached as `input` into the main one, matching code by its identity.
-- temp.trace_ids already lists the traces to take. Each *_ids table maps old ids to new ones.
-- A reference that leads nowhere becomes NULL, which the tables refuse where counts would be lost.

UPDATE temp.trace_ids SET new = ranked.new FROM (
	SELECT old, (SELECT ifnull(max(id), -1) FROM main.traces) + row_number() OVER (ORDER BY old) AS new
	FROM temp.trace_ids
) AS ranked WHERE ranked.old = trace_ids.old;

CREATE TEMP TABLE stream_ids (old INTEGER PRIMARY KEY, new);
INSERT INTO temp.stream_ids
SELECT s.id, (SELECT ifnull(max(id), -1) FROM main.streams) + row_number() OVER (ORDER BY s.id)
FROM input.streams AS s JOIN temp.trace_ids AS t ON t.old = s.trace;

INSERT OR IGNORE INTO main.recordings (identity) SELECT identity FROM input.recordings;
CREATE TEMP TABLE recording_ids (old INTEGER PRIMARY KEY, new);
INSERT INTO temp.recording_ids
SELECT i.id, m.id FROM input.recordings AS i CROSS JOIN main.recordings AS m USING (identity);

INSERT INTO main.traces
SELECT t.new, (SELECT new FROM temp.recording_ids WHERE old = recording), piece, path, tool, host,
	kernel_release, note, started_unix_ns, start_ns, end_ns, complete, loss_known, exit_status,
	filter
FROM input.traces JOIN temp.trace_ids AS t ON t.old = id;

INSERT INTO main.arguments
SELECT new, position, text FROM input.arguments JOIN temp.trace_ids ON old = trace;

INSERT INTO main.streams
SELECT s.new, t.new, number, device_name, pci_id, pci_address, driver, gt, tile, layout,
	rate_cycles, reference_clock_hz, records, excluded_records, replayed_records, failure,
	failed_ns, resets, engine_resets, full_resets, hangs, max_slices, max_subslices, max_eus,
	subslice_stride, eu_stride, slices_enabled_mask, xe_cores, eus, threads_per_eu, dispersion,
	suspect_records, counted_suspect_records, busy_without_records_ns
FROM input.streams
JOIN temp.stream_ids AS s ON s.old = id
JOIN temp.trace_ids AS t ON t.old = trace;

INSERT INTO main.topology_slices
SELECT new, slice, enabled, subslices_enabled_mask
FROM input.topology_slices JOIN temp.stream_ids ON old = stream;

INSERT INTO main.topology_subslices
SELECT new, slice, subslice, enabled, eus_enabled_mask, eus
FROM input.topology_subslices JOIN temp.stream_ids ON old = stream;

INSERT INTO main.xe_core_samples
SELECT new, xe_core, samples, overflows
FROM input.xe_core_samples JOIN temp.stream_ids ON old = stream;

INSERT INTO main.windows
SELECT new, cause, start_ns, end_ns, inferred
FROM input.windows CROSS JOIN temp.stream_ids ON old = stream;

INSERT INTO main.events
SELECT t.new, (SELECT new FROM temp.stream_ids WHERE old = stream), kind, start_ns, end_ns, value,
	text
FROM input.events CROSS JOIN temp.trace_ids AS t ON t.old = trace;

INSERT OR IGNORE INTO main.notices SELECT text FROM input.notices;
INSERT OR IGNORE INTO main.unreadable_inputs SELECT path, error FROM input.unreadable_inputs;

-- Code is copied only for kernels that are new here.
CREATE TEMP TABLE kernel_ids (old INTEGER PRIMARY KEY, new, is_new);
INSERT INTO temp.kernel_ids
SELECT i.id, m.id, m.id IS NULL
FROM input.kernels AS i LEFT JOIN main.kernels AS m USING (identity);

INSERT INTO main.kernels
SELECT NULL, identity, has_code, symbol, name, short_name, size_bytes, simd_width, registers,
	spill_bytes, local_memory_bytes, threads_per_eu, max_threads_per_eu
FROM input.kernels JOIN temp.kernel_ids ON old = id WHERE is_new ORDER BY id;

UPDATE temp.kernel_ids
SET new = (SELECT m.id FROM input.kernels AS i JOIN main.kernels AS m USING (identity) WHERE i.id = old)
WHERE is_new;

INSERT OR IGNORE INTO main.functions SELECT NULL, name, short_name FROM input.functions;
CREATE TEMP TABLE function_ids (old INTEGER PRIMARY KEY, new);
INSERT INTO temp.function_ids
SELECT i.id, m.id FROM input.functions AS i CROSS JOIN main.functions AS m USING (name);

INSERT OR IGNORE INTO main.files SELECT NULL, path, digest, text FROM input.files;
CREATE TEMP TABLE file_ids (old INTEGER PRIMARY KEY, new);
INSERT INTO temp.file_ids
SELECT i.id, m.id FROM input.files AS i CROSS JOIN main.files AS m USING (path, digest);

-- Other tools list only the instructions that they sampled, so each input may add some.
UPDATE temp.kernel_ids SET is_new = 1 WHERE old IN (SELECT id FROM input.kernels WHERE NOT has_code);

INSERT OR IGNORE INTO main.instructions
SELECT k.new, offset, size_bytes, text, (SELECT new FROM temp.function_ids WHERE old = function),
	(SELECT new FROM temp.file_ids WHERE old = file), line
FROM temp.kernel_ids AS k CROSS JOIN input.instructions ON kernel = k.old WHERE is_new;

INSERT OR IGNORE INTO main.inlined_calls
SELECT k.new, offset, depth, (SELECT new FROM temp.function_ids WHERE old = function),
	(SELECT new FROM temp.file_ids WHERE old = file), line
FROM temp.kernel_ids AS k CROSS JOIN input.inlined_calls ON kernel = k.old WHERE is_new;

INSERT OR IGNORE INTO main.waits
SELECT k.new, offset, reason, cause_offset
FROM temp.kernel_ids AS k CROSS JOIN input.waits ON kernel = k.old WHERE is_new;

CREATE TEMP TABLE new_locations (old INTEGER PRIMARY KEY, kind, kernel, offset, recording, address);
INSERT INTO temp.new_locations
SELECT id, kind, (SELECT new FROM temp.kernel_ids WHERE old = kernel), offset,
	(SELECT new FROM temp.recording_ids WHERE old = recording), address
FROM input.locations;

INSERT INTO main.locations
SELECT NULL, kind, kernel, offset, recording, address FROM temp.new_locations WHERE true
ON CONFLICT DO UPDATE SET address = excluded.address WHERE excluded.address < address;

CREATE TEMP TABLE location_ids (old INTEGER PRIMARY KEY, new);
INSERT INTO temp.location_ids
SELECT old, iif(n.kernel IS NULL,
	(SELECT id FROM main.locations AS m WHERE m.kernel IS NULL AND m.recording = n.recording
		AND m.address = n.address AND m.kind = n.kind),
	(SELECT id FROM main.locations AS m WHERE m.kernel = n.kernel AND m.offset = n.offset))
FROM temp.new_locations AS n;

INSERT INTO main.samples
SELECT (SELECT new FROM temp.location_ids WHERE old = location), s.new,
	active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other, samples
FROM input.samples CROSS JOIN temp.stream_ids AS s ON s.old = stream;

INSERT INTO main.timeline
SELECT s.new, start_ns, end_ns, (SELECT new FROM temp.kernel_ids WHERE old = kernel),
	active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other, samples
FROM input.timeline CROSS JOIN temp.stream_ids AS s ON s.old = stream;

INSERT INTO main.slice_samples
SELECT s.new, start_ns, end_ns, (SELECT new FROM temp.location_ids WHERE old = location),
	active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other, samples
FROM input.slice_samples CROSS JOIN temp.stream_ids AS s ON s.old = stream;

DROP TABLE temp.trace_ids;
DROP TABLE temp.stream_ids;
DROP TABLE temp.recording_ids;
DROP TABLE temp.kernel_ids;
DROP TABLE temp.function_ids;
DROP TABLE temp.file_ids;
DROP TABLE temp.new_locations;
DROP TABLE temp.location_ids;
