-- Stalls moved from the instruction that waits to the one it waits for.

-- A wait with several possible causes is split evenly, with the remainder going to the first
-- ones, so the rows add up to exactly the sbid and dist_acc stalls of all kernels. A wait without
-- a known cause has one row whose cause_offset is NULL.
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
	stalls
FROM counted
LEFT JOIN waits USING (kernel, offset, reason)
WHERE counted.candidates <= 1
UNION ALL
-- Window functions are slow, so only the few waits that need them come here.
SELECT s.kernel, s.offset, s.reason, cause_offset, candidates,
	ifnull(min(i.line) OVER wait < max(i.line) OVER wait OR
		min(i.file) OVER wait < max(i.file) OVER wait OR
		count(i.line) OVER wait < candidates, 1),
	stalls / candidates +
		(row_number() OVER (wait ORDER BY cause_offset) <= stalls % candidates)
FROM counted AS s
CROSS JOIN waits AS w USING (kernel, offset, reason)
LEFT JOIN instructions AS i ON i.kernel = w.kernel AND i.offset = w.cause_offset
WHERE candidates > 1
WINDOW wait AS (PARTITION BY s.kernel, s.offset, s.reason);

-- Each wait beside every instruction that it may be waiting for, sampled or not.
CREATE VIEW wait_causes AS
SELECT w.kernel AS kernel_id, w.offset, w.reason, w.cause_offset, i.text AS instruction,
	i.file AS file_id, f.path AS file, i.line
FROM waits AS w
LEFT JOIN instructions AS i ON i.kernel = w.kernel AND i.offset = w.cause_offset
LEFT JOIN files AS f ON f.id = i.file;

-- `shared_stalls` is the part that came from waits with several possible causes, and
-- `shared_line_stalls` the part from waits whose possible causes lie on several lines.
CREATE VIEW cause_counts AS
SELECT kernel_id, reason, cause_offset AS offset, sum(stalls) AS stalls,
	sum(iif(candidates > 1, stalls, 0)) AS shared_stalls,
	sum(iif(several_lines, stalls, 0)) AS shared_line_stalls
FROM blame
GROUP BY kernel_id, reason, cause_offset;

-- The same with names. The offset is NULL for the stalls of a kernel whose cause is not known.
CREATE VIEW cause_totals AS
SELECT c.kernel_id, k.name AS kernel, k.short_name AS short_kernel, c.reason, c.offset,
	i.text AS instruction, i.file AS file_id, f.path AS file, i.line, stalls, shared_stalls
FROM cause_counts AS c
JOIN kernels AS k ON k.id = c.kernel_id
LEFT JOIN instructions AS i ON i.kernel = c.kernel_id AND i.offset = c.offset
LEFT JOIN files AS f ON f.id = i.file;

-- Causes by source line. `shared_stalls` counts waits that may have a cause on another line too.
CREATE VIEW cause_line_totals AS
SELECT kernel_id, k.name AS kernel, k.short_name AS short_kernel, reason, file_id, f.path AS file,
	line, stalls, shared_stalls
FROM (
	SELECT c.kernel_id, c.reason, i.file AS file_id, i.line, sum(stalls) AS stalls,
		sum(shared_line_stalls) AS shared_stalls
	FROM cause_counts AS c
	LEFT JOIN instructions AS i ON i.kernel = c.kernel_id AND i.offset = c.offset
	GROUP BY c.kernel_id, c.reason, i.file, i.line
)
JOIN kernels AS k ON k.id = kernel_id
LEFT JOIN files AS f ON f.id = file_id;
