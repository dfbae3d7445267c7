-- What happened to each stream, beside its counts.

-- What reports call a stream. The host is left out if there is only one, and the file takes its
-- place where several traces have the same GT.
CREATE VIEW stream_names AS
SELECT s.id AS stream,
	CASE
		WHEN count(s.pci_address) OVER (PARTITION BY t.host, s.pci_address, s.gt) > 1
			THEN t.path || ' '
		WHEN (SELECT count(DISTINCT host) FROM traces) > 1 THEN ifnull(t.host || ' ', '')
		ELSE ''
	END ||
	ifnull(s.pci_address || ifnull(' gt' || s.gt, ''),
		t.path || ifnull(' ' || s.device_name, '')) AS name
FROM streams AS s
JOIN traces AS t ON t.id = s.trace;

-- What tells the bare addresses of several recordings apart: the host, and the file where that is
-- not enough. A single recording needs no name, and has no row.
CREATE VIEW recording_names AS
SELECT r.id AS recording, (
	SELECT iif(
		host IN (SELECT host FROM traces GROUP BY 1 HAVING count(DISTINCT recording) = 1),
		host, ifnull(host || ' ', '') || path)
	FROM traces WHERE recording = r.id ORDER BY piece LIMIT 1
) AS origin
FROM recordings AS r
WHERE (SELECT count(*) FROM recordings) > 1;

-- The pieces of split recordings that come before the last one here, but are not here themselves.
CREATE VIEW missing_pieces AS
SELECT recording, max(piece) + 1 - count(DISTINCT piece) AS pieces
FROM traces
GROUP BY recording
HAVING pieces > 0;

-- When sampling was off on request, within the stretch that the counts cover.
CREATE VIEW pauses AS
SELECT e.trace, e.stream, max(e.start_ns, t.start_ns) AS start_ns,
	min(e.end_ns, t.end_ns) AS end_ns
FROM events AS e
JOIN traces AS t ON t.id = e.trace
WHERE e.kind = 'pause' AND e.end_ns > t.start_ns AND e.start_ns < t.end_ns;

-- For how long each stream was meant to sample, and how much of that lies in windows, overlaps
-- counted once. A truncation has no end, so it adds no time.
CREATE VIEW stream_loss AS
WITH clipped AS (
	SELECT w.stream, max(w.start_ns, t.start_ns) AS start_ns, min(w.end_ns, t.end_ns) AS end_ns
	FROM windows AS w
	JOIN streams AS s ON s.id = w.stream
	JOIN traces AS t ON t.id = s.trace
), ordered AS (
	SELECT *, max(end_ns) OVER (
		PARTITION BY stream ORDER BY start_ns
		ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING
	) AS reached_ns
	FROM clipped
), lost AS (
	SELECT stream, count(*) AS windows,
		sum(max(0, end_ns - max(start_ns, ifnull(reached_ns, start_ns)))) AS affected_ns
	FROM ordered
	GROUP BY stream
), paused AS MATERIALIZED (
	SELECT trace, stream, sum(end_ns - start_ns) AS ns FROM pauses GROUP BY trace, stream
)
SELECT s.id AS stream, ifnull(windows, iif(t.loss_known, 0, NULL)) AS windows,
	ifnull(affected_ns, iif(t.loss_known, 0, NULL)) AS affected_ns,
	t.end_ns - t.start_ns - ifnull(whole.ns, 0) - ifnull(own.ns, 0) AS sampled_ns
FROM streams AS s
JOIN traces AS t ON t.id = s.trace
LEFT JOIN lost ON lost.stream = s.id
LEFT JOIN paused AS whole ON whole.trace = s.trace AND whole.stream IS NULL
LEFT JOIN paused AS own ON own.stream = s.id;

-- Each overflow with the time between reads that was in force; NULL if it was never raised.
CREATE VIEW overflows AS
SELECT w.stream, w.start_ns, w.end_ns, s.rate_cycles, ifnull((
	SELECT value FROM events AS e
	WHERE e.stream = w.stream AND e.kind = 'interval' AND e.start_ns <= w.start_ns
	ORDER BY e.start_ns DESC LIMIT 1
), initial.interval_ns) AS interval_ns
FROM windows AS w
JOIN streams AS s ON s.id = w.stream
LEFT JOIN (
	SELECT trace, max(value) AS interval_ns
	FROM events
	WHERE stream IS NULL AND kind = 'interval'
	GROUP BY trace
) AS initial USING (trace)
WHERE w.cause = 'overflow';

-- How evenly the enabled Xe-cores of a stream were sampled, where its records name them.
CREATE VIEW xe_core_balance AS
SELECT stream, count(*) AS xe_cores, sum(samples) AS samples, avg(samples) AS mean_samples,
	sum(samples = 0) AS idle_xe_cores, max(samples) AS most_samples,
	xe_core AS busiest_xe_core, sum(overflows) AS overflows,
	sum(overflows > 0) AS overflowed_xe_cores
FROM xe_core_samples
GROUP BY stream;

-- Samples by the frequency and throttling that were last seen when their time slice ended.
-- Weighing by samples keeps an idle GPU's low clock out of the picture.
CREATE VIEW frequency_samples AS
SELECT t.stream, nullif(e.value, 0) AS mhz, nullif(e.text, '') AS throttle_reasons,
	sum(t.samples) AS samples
FROM timeline AS t
CROSS JOIN events AS e ON e.rowid = (
	SELECT rowid FROM events
	WHERE stream = t.stream AND kind = 'frequency' AND start_ns < t.end_ns
	ORDER BY start_ns DESC LIMIT 1
)
GROUP BY 1, 2, 3;

-- `slow_samples` came at less than 80% of the stream's highest frequency.
CREATE VIEW frequency_totals AS
SELECT stream, sum(samples) AS samples, min(mhz) AS min_mhz, max(mhz) AS max_mhz,
	sum(iif(mhz < 0.8 * highest_mhz, samples, 0)) AS slow_samples,
	sum(iif(throttle_reasons IS NULL, 0, samples)) AS throttled_samples,
	group_concat(DISTINCT throttle_reasons) AS throttle_reasons
FROM (SELECT *, max(mhz) OVER (PARTITION BY stream) AS highest_mhz FROM frequency_samples)
GROUP BY stream;

-- Processes outside the command that used a GPU during the stretch that the counts cover.
CREATE VIEW other_processes AS
SELECT e.trace, e.value AS pid, e.text AS name, min(e.start_ns) AS start_ns,
	max(e.end_ns) AS end_ns
FROM events AS e
JOIN traces AS t ON t.id = e.trace
WHERE e.kind = 'other_client' AND e.end_ns >= t.start_ns AND e.start_ns <= t.end_ns
GROUP BY e.trace, e.value, e.text;

-- Windows, pauses and hangs together, for each stream that they concern. `track` numbers the kinds.
CREATE VIEW interruptions AS
SELECT *, dense_rank() OVER (ORDER BY kind) AS track FROM (
	SELECT stream, cause AS kind, 1 AS is_loss, inferred, start_ns, end_ns FROM windows
	UNION ALL
	SELECT s.id, 'pause', 0, 0, start_ns, end_ns
	FROM pauses AS p
	JOIN streams AS s ON s.trace = p.trace AND s.id = ifnull(p.stream, s.id)
	UNION ALL
	SELECT s.id, kind, 0, 0, start_ns, end_ns
	FROM events AS e
	JOIN streams AS s ON s.trace = e.trace AND s.id = ifnull(e.stream, s.id)
	WHERE kind = 'hang'
);

-- Each hint and caveat once.
CREATE VIEW notices AS
SELECT DISTINCT text FROM owned_notices;
