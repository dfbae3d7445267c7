-- Each location as the frames of a flame graph. Semicolons separate frames, so those in names
-- become colons. A kernel has its short name unless another kernel would share it. `calls` has
-- the functions from the outermost inwards, each after a semicolon, without the kernel's own.
CREATE VIEW stacks AS
WITH labels AS MATERIALIZED (
	SELECT id, name,
		iif(min(name) OVER namesakes < max(name) OVER namesakes, name, short_name) AS label
	FROM kernels
	WINDOW namesakes AS (PARTITION BY short_name)
)
SELECT t.location, t.kernel_id, replace(ifnull(k.label, '[' || t.kind || ']'), ';', ':') AS root,
	ifnull((
		SELECT group_concat(';' || replace(short_name, ';', ':'), '') FROM (
			SELECT fn.short_name
			FROM inlined_calls AS c
			JOIN functions AS fn ON fn.id = c.function
			WHERE c.kernel = t.kernel_id AND c.offset = t.offset AND fn.name <> k.name
			ORDER BY c.depth DESC
		)
	), '') ||
		iif(t.function <> k.name, ';' || replace(t.short_function, ';', ':'), '') AS calls,
	replace(substr(t.file, length(rtrim(t.file, replace(t.file, '/', ''))) + 1), ';', ':') ||
		':' || t.line AS line,
	iif(t.offset IS NULL, ifnull(replace(origin, ';', ':') || ';', '') || t.ip,
		printf('+0x%x', t.offset)) AS place,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM ip_totals AS t
LEFT JOIN labels AS k ON k.id = t.kernel_id
LEFT JOIN recording_names USING (recording);
