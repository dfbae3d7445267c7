-- The counts at each level. Every view here has `samples` and the ten reasons.

CREATE VIEW stream_counts AS
SELECT stream,
	sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, sum(send) AS send,
	sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, sum(sync) AS sync,
	sum(control) AS control, sum(inst_fetch) AS inst_fetch, sum(ps_dep) AS ps_dep,
	sum(other) AS other
FROM samples
GROUP BY stream;

CREATE VIEW location_counts AS
SELECT location,
	sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, sum(send) AS send,
	sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, sum(sync) AS sync,
	sum(control) AS control, sum(inst_fetch) AS inst_fetch, sum(ps_dep) AS ps_dep,
	sum(other) AS other
FROM samples
GROUP BY location;

-- Every stream, sampled or not. A stream without samples has zeros, not unknowns.
CREATE VIEW stream_totals AS
SELECT s.*, s.eus * s.threads_per_eu AS threads, ifnull(samples, 0) AS samples,
	iif(samples IS NULL, 0, active) AS active, iif(samples IS NULL, 0, sbid) AS sbid,
	iif(samples IS NULL, 0, send) AS send, iif(samples IS NULL, 0, dist_acc) AS dist_acc,
	iif(samples IS NULL, 0, pipestall) AS pipestall, iif(samples IS NULL, 0, sync) AS sync,
	iif(samples IS NULL, 0, control) AS control,
	iif(samples IS NULL, 0, inst_fetch) AS inst_fetch,
	iif(samples IS NULL, 0, ps_dep) AS ps_dep, iif(samples IS NULL, 0, other) AS other
FROM streams AS s
LEFT JOIN stream_counts AS c ON c.stream = s.id;

-- The zeros of streams without samples would hide that the others lack a counter.
CREATE VIEW totals AS
SELECT (SELECT iif(count(records) = count(*), sum(records), NULL) FROM streams) AS records,
	sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, sum(send) AS send,
	sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, sum(sync) AS sync,
	sum(control) AS control, sum(inst_fetch) AS inst_fetch, sum(ps_dep) AS ps_dep,
	sum(other) AS other
FROM stream_totals
WHERE samples > 0 OR NOT EXISTS (SELECT 1 FROM stream_counts WHERE samples > 0);

-- Instructions with their names spelled out.
CREATE VIEW listing AS
SELECT i.kernel AS kernel_id, i.offset, i.size_bytes, i.text AS instruction, fn.name AS function,
	fn.short_name AS short_function, f.id AS file_id, f.path AS file,
	iif(i.site_depth = -2, NULL, i.line) AS line,
	i.site_file AS site_file_id, sf.path AS site_file, i.site_line, i.site_column,
	sf.is_library OR i.site_depth = -1 AS in_library
FROM instructions AS i
LEFT JOIN functions AS fn ON fn.id = i.function
LEFT JOIN files AS f ON f.id = i.file AND i.site_depth IS NOT -2
LEFT JOIN files AS sf ON sf.id = i.site_file;

-- One row for each location. `misaligned` marks samples inside an instruction, which is what a
-- wrong base address gives.
CREATE VIEW ip_totals AS
SELECT c.location, l.kind, l.recording, l.address,
	iif(l.address IS NULL, NULL, printf('0x%x', l.address)) AS ip,
	l.kernel AS kernel_id, k.name AS kernel, k.label AS short_kernel, l.offset,
	fn.name AS function, fn.short_name AS short_function, f.id AS file_id, f.path AS file,
	iif(i.site_depth = -2, NULL, i.line) AS line,
	i.text AS instruction, ifnull(k.has_code AND i.offset IS NULL, 0) AS misaligned,
	i.site_file AS site_file_id, sf.path AS site_file, i.site_line, i.site_column,
	sf.is_library OR i.site_depth = -1 AS in_library,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM location_counts AS c
JOIN locations AS l ON l.id = c.location
LEFT JOIN kernels AS k ON k.id = l.kernel
LEFT JOIN instructions AS i ON i.kernel = l.kernel AND i.offset = l.offset
LEFT JOIN functions AS fn ON fn.id = i.function
LEFT JOIN files AS f ON f.id = i.file AND i.site_depth IS NOT -2
LEFT JOIN files AS sf ON sf.id = i.site_file;

-- In the next three, unknown and ambiguous samples are one row each, without a kernel, so that
-- every view adds up to the totals. Names can run to kilobytes, so they join after the grouping.
-- Functions and lines are those of the sites.
CREATE VIEW kernel_totals AS
SELECT kind, kernel_id, k.name AS kernel, k.label AS short_kernel,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM (
	SELECT l.kind, l.kernel AS kernel_id,
		sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid,
		sum(send) AS send, sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall,
		sum(sync) AS sync, sum(control) AS control, sum(inst_fetch) AS inst_fetch,
		sum(ps_dep) AS ps_dep, sum(other) AS other
	FROM samples AS s
	CROSS JOIN locations AS l ON l.id = s.location
	GROUP BY l.kind, l.kernel
)
LEFT JOIN kernels AS k ON k.id = kernel_id;

CREATE VIEW function_totals AS
SELECT kind, kernel_id, k.name AS kernel, k.label AS short_kernel, fn.name AS function,
	fn.short_name AS short_function,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM (
	SELECT l.kind, l.kernel AS kernel_id, i.site_function AS function_id,
		sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid,
		sum(send) AS send, sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall,
		sum(sync) AS sync, sum(control) AS control, sum(inst_fetch) AS inst_fetch,
		sum(ps_dep) AS ps_dep, sum(other) AS other
	FROM samples AS s
	CROSS JOIN locations AS l ON l.id = s.location
	LEFT JOIN instructions AS i ON i.kernel = l.kernel AND i.offset = l.offset
	GROUP BY l.kind, l.kernel, i.site_function
)
LEFT JOIN kernels AS k ON k.id = kernel_id
LEFT JOIN functions AS fn ON fn.id = function_id;

CREATE VIEW line_totals AS
SELECT kind, kernel_id, k.name AS kernel, k.label AS short_kernel, file_id, f.path AS file,
	line,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM (
	SELECT l.kind, l.kernel AS kernel_id, i.site_file AS file_id, i.site_line AS line,
		sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid,
		sum(send) AS send, sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall,
		sum(sync) AS sync, sum(control) AS control, sum(inst_fetch) AS inst_fetch,
		sum(ps_dep) AS ps_dep, sum(other) AS other
	FROM samples AS s
	CROSS JOIN locations AS l ON l.id = s.location
	LEFT JOIN instructions AS i ON i.kernel = l.kernel AND i.offset = l.offset
	GROUP BY l.kind, l.kernel, i.site_file, i.site_line
)
LEFT JOIN kernels AS k ON k.id = kernel_id
LEFT JOIN files AS f ON f.id = file_id;

-- Each loop with the samples in it, those of inner loops included. Its line is that of its end.
CREATE VIEW loop_totals AS
SELECT kernel_id, k.name AS kernel, k.label AS short_kernel, start_offset, end_offset, depth,
	i.site_file AS file_id, f.path AS file, i.site_line AS line,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM (
	SELECT p.kernel AS kernel_id, start_offset, end_offset, depth,
		sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid,
		sum(send) AS send, sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall,
		sum(sync) AS sync, sum(control) AS control, sum(inst_fetch) AS inst_fetch,
		sum(ps_dep) AS ps_dep, sum(other) AS other
	FROM loops AS p
	CROSS JOIN locations AS l ON l.kernel = p.kernel AND l.offset BETWEEN start_offset AND end_offset
	CROSS JOIN samples AS s ON s.location = l.id
	GROUP BY p.kernel, start_offset
)
JOIN kernels AS k ON k.id = kernel_id
LEFT JOIN instructions AS i ON i.kernel = kernel_id AND i.offset = (
	SELECT offset FROM instructions
	WHERE kernel = kernel_id AND offset BETWEEN start_offset AND end_offset AND site_line > 0
	ORDER BY offset DESC
)
LEFT JOIN files AS f ON f.id = i.site_file;

-- One row: how many samples fit one piece of code, none or several. The misaligned ones are among
-- the named ones.
CREATE VIEW attribution AS
SELECT ifnull(sum(samples), 0) AS samples,
	ifnull(sum(samples) FILTER (WHERE kind = 'code'), 0) AS named,
	ifnull(sum(samples) FILTER (WHERE kind = 'unknown'), 0) AS unknown,
	ifnull(sum(samples) FILTER (WHERE kind = 'ambiguous'), 0) AS ambiguous, (
		SELECT ifnull(sum(s.samples), 0)
		FROM kernels AS k
		CROSS JOIN locations AS l ON l.kernel = k.id
		CROSS JOIN samples AS s ON s.location = l.id
		WHERE k.has_code AND NOT EXISTS (
			SELECT 1 FROM instructions AS i
			WHERE i.kernel = k.id AND i.offset = l.offset
		)
	) AS misaligned
FROM kernel_totals;

-- The timeline of each stream, over all kernels.
CREATE VIEW timeline_totals AS
SELECT stream, start_ns, end_ns,
	sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, sum(send) AS send,
	sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, sum(sync) AS sync,
	sum(control) AS control, sum(inst_fetch) AS inst_fetch, sum(ps_dep) AS ps_dep,
	sum(other) AS other
FROM timeline
GROUP BY stream, start_ns;
