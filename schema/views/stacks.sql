-- Each location as the frames of a flame graph, down to its site. Semicolons separate frames, so
-- those in names become colons. `calls` has the functions from the outermost inwards, each after a
-- semicolon, without the kernel's own.
CREATE VIEW stacks AS
SELECT t.location, t.kernel_id,
	replace(ifnull(t.short_kernel, '[' || t.kind || ']'), ';', ':') AS root,
	ifnull((
		SELECT group_concat(';' || replace(short_name, ';', ':'), '') FROM (
			SELECT fn.short_name
			FROM inlined_calls AS c
			JOIN functions AS fn ON fn.id = c.function
			WHERE c.kernel = t.kernel_id AND c.offset = t.offset AND c.depth > i.site_depth AND
				fn.name <> t.kernel
			ORDER BY c.depth DESC
		)
	), '') || iif(s.name <> t.kernel, ';' || replace(s.short_name, ';', ':'), '') AS calls,
	replace(substr(t.site_file, length(rtrim(t.site_file, replace(t.site_file, '/', ''))) + 1),
		';', ':') || ':' || t.site_line AS line,
	iif(t.offset IS NULL, ifnull(replace(origin, ';', ':') || ';', '') || t.ip,
		printf('+0x%x', t.offset)) AS place,
	samples, active, sbid, send, dist_acc, pipestall, sync, control, inst_fetch, ps_dep, other
FROM ip_totals AS t
LEFT JOIN instructions AS i ON i.kernel = t.kernel_id AND i.offset = t.offset
LEFT JOIN functions AS s ON s.id = i.site_function
LEFT JOIN recording_names USING (recording);
