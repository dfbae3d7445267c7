-- Hosts and GPUs compared with each other.

-- One row for each host and one for each GPU; `scope` says which. `load` is the samples of an
-- average Xe-core, scaled to rate 1004, so that different GPUs, rates and numbers of recordings
-- compare. Different models of GPU that were at one address have a row each.
CREATE VIEW unit_totals AS
SELECT scope, t.host, iif(scope = 'gpu', pci_address, NULL) AS pci_address,
	count(*) AS streams, count(failure) AS failed_streams, sum(l.windows) AS windows,
	total(samples * (rate_cycles / 1004.0) / xe_cores) /
		count(DISTINCT recording || ' ' || pci_address || ' ' || gt) AS load,
	sum(samples) AS samples, sum(active) AS active, sum(sbid) AS sbid, sum(send) AS send,
	sum(dist_acc) AS dist_acc, sum(pipestall) AS pipestall, sum(sync) AS sync,
	sum(control) AS control, sum(inst_fetch) AS inst_fetch, sum(ps_dep) AS ps_dep,
	sum(other) AS other
FROM stream_totals AS s
JOIN traces AS t ON t.id = s.trace
JOIN stream_loss AS l ON l.stream = s.id
CROSS JOIN (SELECT 'host' AS scope UNION ALL SELECT 'gpu')
WHERE t.host IS NOT NULL AND s.pci_address IS NOT NULL
GROUP BY 1, 2, 3, iif(scope = 'gpu', pci_id, NULL);

-- Hosts and GPUs that stand out among three or more of their kind. `measure` is 'load', or a
-- reason, whose `value` is then its share. To stand out, a value must be further from the median
-- (`typical`) than three times the interquartile range, and by a quarter of the load or ten points
-- of a share. `excess` is the distance in units of that limit.
CREATE VIEW outliers AS
WITH measured AS (
	SELECT scope, host, pci_address, m.column1 AS measure, samples,
		iif(m.column1 = 'load', load, 1.0 * CASE m.column1
			WHEN 'active' THEN active WHEN 'sbid' THEN sbid WHEN 'send' THEN send
			WHEN 'dist_acc' THEN dist_acc WHEN 'pipestall' THEN pipestall
			WHEN 'sync' THEN sync WHEN 'control' THEN control
			WHEN 'inst_fetch' THEN inst_fetch WHEN 'ps_dep' THEN ps_dep
			ELSE other END / samples) AS value
	FROM unit_totals
	CROSS JOIN (VALUES ('load'), ('active'), ('sbid'), ('send'), ('dist_acc'), ('pipestall'),
		('sync'), ('control'), ('inst_fetch'), ('ps_dep'), ('other')) AS m
	WHERE failed_streams = 0 AND (m.column1 = 'load' OR samples >= 1000)
), ranked AS MATERIALIZED (
	SELECT *, row_number() OVER (PARTITION BY scope, measure ORDER BY value) AS position
	FROM measured
	WHERE value IS NOT NULL
), sizes AS (
	SELECT scope, measure, count(*) AS n, avg(samples) AS mean_samples
	FROM ranked
	GROUP BY scope, measure
	HAVING n >= 3 AND mean_samples >= 1000
), spread AS (
	SELECT scope, measure,
		avg(value) FILTER (WHERE position IN ((n + 1) / 2, (n + 2) / 2)) AS typical,
		max(value) FILTER (WHERE position = n + 1 - (n + 5) / 4) -
			max(value) FILTER (WHERE position = (n + 5) / 4) AS quartile_range
	FROM ranked
	JOIN sizes USING (scope, measure)
	GROUP BY scope, measure
)
SELECT scope, host, pci_address, measure, value, typical,
	abs(value - typical) /
		max(3 * quartile_range, iif(measure = 'load', typical / 4, 0.1)) AS excess
FROM ranked
JOIN spread USING (scope, measure)
WHERE excess > 1 AND (measure <> 'load' OR typical > 0);
