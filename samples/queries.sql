-- Questions to ask of a database; eustall-db(5) describes the views.
--
--   eustall analyze samples/particles.eustall --db run.db
--   sqlite3 -box run.db < samples/queries.sql

-- Which kernels stall most?
SELECT ifnull(short_kernel, kind) AS kernel, samples,
	round(100.0 * (samples - active) / samples, 1) AS stalled_percent
FROM kernel_totals
ORDER BY samples DESC;

-- Which source lines do others wait for?
SELECT short_kernel AS kernel, file, line, reason, stalls
FROM cause_line_totals
WHERE line IS NOT NULL
ORDER BY stalls DESC
LIMIT 10;

-- Which accesses are not contiguous, and what do they cost?
SELECT short_kernel AS kernel, site_line, pattern, stride_bytes, stalls
FROM cause_totals
WHERE pattern IN ('strided', 'gather')
ORDER BY stalls DESC
LIMIT 10;

-- Where do threads wait for room to send a message?
SELECT short_kernel AS kernel, printf('0x%x', offset) AS offset, site_line, send
FROM ip_totals
WHERE send > 0
ORDER BY send DESC
LIMIT 10;

-- Do spills or the register count hold a kernel back?
SELECT short_name AS kernel, simd_width, registers, spill_bytes, threads_per_eu, max_threads_per_eu
FROM kernels;

-- When was data lost?
SELECT name AS stream, cause, start_ns / 1e9 AS start_s, (end_ns - start_ns) / 1e6 AS width_ms
FROM windows
JOIN stream_names USING (stream)
ORDER BY start_ns;

-- How did the wait for memory develop, by quarters of a second?
SELECT start_ns / 250000000 * 0.25 AS start_s, sum(samples) AS samples,
	round(100.0 * sum(sbid) / sum(samples), 1) AS sbid_percent
FROM timeline
GROUP BY 1;
