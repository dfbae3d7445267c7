-- Stalls moved from the instruction that waits to the one it waits for.

-- A wait with several possible causes is split evenly, with the remainder going to the first
-- ones, so the rows add up to exactly the sbid and dist_acc stalls of all kernels. A wait without
-- a known cause has one row whose cause_offset is NULL.
CREATE VIEW blame AS
WITH stalled AS (
	SELECT l.kernel, l.offset, r.reason, sum(iif(r.reason = 'sbid', sbid, dist_acc)) AS stalls
	FROM locations AS l
	CROSS JOIN samples AS s ON s.location = l.id
	CROSS JOIN (SELECT 'sbid' AS reason UNION ALL SELECT 'dist_acc') AS r
	WHERE l.kernel IS NOT NULL
	GROUP BY l.kernel, l.offset, r.reason
	HAVING stalls > 0
), paired AS (
	SELECT s.*, w.cause_offset, count(*) OVER wait AS candidates,
		row_number() OVER (wait ORDER BY w.cause_offset) AS position
	FROM stalled AS s
	LEFT JOIN waits AS w USING (kernel, offset, reason)
	WINDOW wait AS (PARTITION BY s.kernel, s.offset, s.reason)
)
SELECT kernel AS kernel_id, offset, reason, cause_offset, candidates,
	stalls / candidates + (position <= stalls % candidates) AS stalls
FROM paired;

-- `shared_stalls` is the part that came from waits with several possible causes.
CREATE VIEW cause_totals AS
SELECT b.kernel_id, k.name AS kernel, k.short_name AS short_kernel, b.reason,
	b.cause_offset AS offset, i.text AS instruction, i.file AS file_id, f.path AS file, i.line,
	sum(b.stalls) AS stalls, sum(iif(b.candidates > 1, b.stalls, 0)) AS shared_stalls
FROM blame AS b
JOIN kernels AS k ON k.id = b.kernel_id
LEFT JOIN instructions AS i ON i.kernel = b.kernel_id AND i.offset = b.cause_offset
LEFT JOIN files AS f ON f.id = i.file
GROUP BY b.kernel_id, b.reason, b.cause_offset;

CREATE VIEW cause_line_totals AS
SELECT kernel_id, kernel, short_kernel, reason, file_id, file, line, sum(stalls) AS stalls,
	sum(shared_stalls) AS shared_stalls
FROM cause_totals
GROUP BY kernel_id, reason, file_id, line;
