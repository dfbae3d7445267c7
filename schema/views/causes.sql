-- Stalls moved from the instruction that waits to the one it waits for.

-- A wait with several possible causes is split by their weights, with the remainder going to the
-- first ones, so the rows add up to exactly the sbid and dist_acc stalls of all kernels. A wait
-- without a known cause has one row whose cause_offset is NULL.
CREATE VIEW blame AS
WITH stalled AS (
	SELECT l.kernel, l.offset, sum(sbid) AS sbid, sum(dist_acc) AS dist_acc
	FROM locations AS l
	CROSS JOIN samples AS s ON s.location = l.id
	WHERE l.kernel IS NOT NULL
	GROUP BY l.kernel, l.offset
), by_reason AS (
	SELECT kernel, offset, 'sbid' AS reason, sbid AS stalls FROM stalled WHERE sbid > 0
	UNION ALL
	SELECT kernel, offset, 'dist_acc', dist_acc FROM stalled WHERE dist_acc > 0
), counted AS MATERIALIZED (
	SELECT *, (
		SELECT count(*) FROM waits AS w
		WHERE (w.kernel, w.offset, w.reason) = (s.kernel, s.offset, s.reason)
	) AS candidates
	FROM by_reason AS s
)
SELECT kernel AS kernel_id, offset, reason, cause_offset, 1 AS candidates, 0 AS several_lines,
	stalls, ifnull(for_sources, 0) AS for_sources
FROM counted
LEFT JOIN waits USING (kernel, offset, reason)
WHERE counted.candidates <= 1
UNION ALL
-- Window functions are slow, so only the few waits that need them come here.
SELECT kernel, offset, reason, cause_offset, candidates, several_lines,
	part + (row_number() OVER (wait ORDER BY cause_offset) <= stalls - sum(part) OVER wait),
	for_sources
FROM (
	SELECT s.kernel, s.offset, s.reason, cause_offset, candidates, stalls, for_sources,
		ifnull(min(site_line) OVER wait < max(site_line) OVER wait OR
			min(site_file) OVER wait < max(site_file) OVER wait OR
			count(site_line) OVER wait < candidates, 1) AS several_lines,
		-- In two steps, so that no product overflows.
		stalls / sum(weight) OVER wait * weight +
			stalls % sum(weight) OVER wait * weight / sum(weight) OVER wait AS part
	FROM counted AS s
	CROSS JOIN waits AS w USING (kernel, offset, reason)
	LEFT JOIN instructions AS i ON i.kernel = w.kernel AND i.offset = w.cause_offset
	WHERE candidates > 1
	WINDOW wait AS (PARTITION BY s.kernel, s.offset, s.reason)
)
WINDOW wait AS (PARTITION BY kernel, offset, reason);

-- Each wait beside every instruction that it may be waiting for, sampled or not.
CREATE VIEW wait_causes AS
SELECT w.kernel AS kernel_id, w.offset, w.reason, w.cause_offset, i.text AS instruction,
	f.id AS file_id, f.path AS file, iif(i.site_depth = -2, NULL, i.line) AS line,
	for_sources, sf.path AS site_file, i.site_line
FROM waits AS w
LEFT JOIN instructions AS i ON i.kernel = w.kernel AND i.offset = w.cause_offset
LEFT JOIN files AS f ON f.id = i.file AND i.site_depth IS NOT -2
LEFT JOIN files AS sf ON sf.id = i.site_file;

-- `shared_stalls` is the part that came from waits with several possible causes, and
-- `shared_line_stalls` the part from waits whose possible causes lie on several lines.
-- `source_stalls` wait until the cause has read its registers, and the others for its result.
CREATE VIEW cause_counts AS
SELECT kernel_id, reason, cause_offset AS offset, sum(stalls) AS stalls,
	sum(iif(candidates > 1, stalls, 0)) AS shared_stalls,
	sum(iif(several_lines, stalls, 0)) AS shared_line_stalls,
	sum(iif(for_sources, stalls, 0)) AS source_stalls
FROM blame
GROUP BY kernel_id, reason, cause_offset;

-- The same with names. The offset is NULL for the stalls of a kernel whose cause is not known.
CREATE VIEW cause_totals AS
SELECT c.kernel_id, k.name AS kernel, k.label AS short_kernel, c.reason, c.offset,
	i.text AS instruction, f.id AS file_id, f.path AS file,
	iif(i.site_depth = -2, NULL, i.line) AS line, stalls, shared_stalls,
	source_stalls, i.site_file AS site_file_id, sf.path AS site_file, i.site_line, i.site_column,
	sf.is_library OR i.site_depth = -1 AS in_library,
	ifnull(class, iif(i.text IS NULL, NULL, 'arithmetic')) AS class,
	loop, flight, pattern, stride_bytes, element_bytes, loop_invariant, bank_conflicts, row_lanes,
	assumed_width, width, rows, blocks, form
FROM cause_counts AS c
JOIN kernels AS k ON k.id = c.kernel_id
LEFT JOIN instructions AS i ON i.kernel = c.kernel_id AND i.offset = c.offset
LEFT JOIN operations AS o ON o.kernel = c.kernel_id AND o.offset = c.offset
LEFT JOIN files AS f ON f.id = i.file AND i.site_depth IS NOT -2
LEFT JOIN files AS sf ON sf.id = i.site_file;

-- The causes, and the instructions that hold up a thread themselves: barriers with their sync
-- stalls, and messages with their send stalls. The class is NULL where the cause is not known.
CREATE VIEW class_stalls AS
SELECT kernel_id, offset, reason, class, stalls, shared_stalls, source_stalls
FROM cause_totals
UNION ALL
SELECT l.kernel, l.offset, 'sync', 'barrier', sum(sync), 0, 0
FROM locations AS l
CROSS JOIN samples ON location = l.id
WHERE l.kernel IS NOT NULL AND sync > 0
GROUP BY l.id
UNION ALL
SELECT o.kernel, o.offset, 'send', class, sum(send), 0, 0
FROM operations AS o
CROSS JOIN locations AS l USING (kernel, offset)
CROSS JOIN samples ON location = l.id
WHERE send > 0 AND class <> 'other'
GROUP BY l.id;

CREATE VIEW class_totals AS
SELECT kernel_id, k.name AS kernel, k.label AS short_kernel, class, stalls, shared_stalls,
	source_stalls
FROM (
	SELECT kernel_id, class, sum(stalls) AS stalls, sum(shared_stalls) AS shared_stalls,
		sum(source_stalls) AS source_stalls
	FROM class_stalls
	GROUP BY kernel_id, class
)
JOIN kernels AS k ON k.id = kernel_id;

-- Causes by the line of their site.
-- `shared_stalls` counts waits that may have a cause on another line too.
CREATE VIEW cause_line_totals AS
SELECT kernel_id, k.name AS kernel, k.label AS short_kernel, reason, file_id, f.path AS file,
	line, stalls, shared_stalls
FROM (
	SELECT c.kernel_id, c.reason, site_file AS file_id, site_line AS line, sum(stalls) AS stalls,
		sum(shared_line_stalls) AS shared_stalls
	FROM cause_counts AS c
	LEFT JOIN instructions AS i ON i.kernel = c.kernel_id AND i.offset = c.offset
	GROUP BY c.kernel_id, c.reason, site_file, site_line
)
JOIN kernels AS k ON k.id = kernel_id
LEFT JOIN files AS f ON f.id = file_id;
