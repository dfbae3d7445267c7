-- Launches, and the samples that go with them.

-- Each kernel's samples in the traces whose launches are known.
CREATE VIEW observed_samples AS
SELECT l.kernel AS kernel_id, sum(samples) AS samples
FROM samples AS s
CROSS JOIN locations AS l ON l.id = s.location
WHERE l.kernel IS NOT NULL AND s.stream IN (
	SELECT s.id FROM streams AS s JOIN traces AS t ON t.id = s.trace WHERE launches_known
)
GROUP BY l.kernel;

-- One row for each kernel that was launched. Without samples it has no kernel_id. Here and below,
-- `launches_exact` is 0 if any trace may lack launches: the counts are then lower bounds.
-- Only the first stage of a draw counts it in `launches`, and each of its shaders in `draws`.
CREATE VIEW kernel_launches AS
SELECT n.id AS launched_kernel, k.id AS kernel_id, n.name, n.short_name, launches,
	iif(is_timed, min(timed_launches, launches), NULL) AS timed_launches,
	iif(timed_launches, gpu_ns, NULL) AS gpu_ns, ifnull(o.samples, 0) AS samples,
	(SELECT NOT max(launches_missing) FROM traces) AS launches_exact, draws
FROM (
	SELECT kernel, sum(launches) AS launches, sum(timed_launches) AS timed_launches,
		sum(draws) AS draws, sum(gpu_ns) AS gpu_ns, max(launches_timed) AS is_timed
	FROM launches AS l
	JOIN traces AS t ON t.id = l.trace
	GROUP BY kernel
	HAVING sum(launches) > 0 OR sum(draws) > 0
) AS l
JOIN launched_kernels AS n ON n.id = l.kernel
LEFT JOIN kernels AS k USING (identity)
LEFT JOIN observed_samples AS o ON o.kernel_id = k.id;

-- The mean GPU time of a launch, for kernels that have a timed launch of each geometry. Those stand
-- for the rest. The GPU's `pci_id` and `on_one_tile` are NULL unless all launches agree.
CREATE VIEW launch_means AS
SELECT k.id AS kernel_id, sum(1.0 * launches * gpu_ns / timed) / sum(launches) AS gpu_ns,
	iif(min(least_id) = max(most_id), nullif(min(least_id), 0), NULL) AS pci_id,
	iif(sum(on_tiles) IN (0, sum(launches)), sum(on_tiles) > 0, NULL) AS on_one_tile
FROM (
	SELECT kernel, sum(launches) AS launches, sum(timed_launches) AS timed, sum(gpu_ns) AS gpu_ns,
		min(ifnull(pci_id, 0)) AS least_id, max(ifnull(pci_id, 0)) AS most_id,
		sum(iif(tile IS NULL, 0, launches)) AS on_tiles
	FROM launches
	LEFT JOIN (SELECT trace, pci_address, max(pci_id) AS pci_id FROM streams GROUP BY 1, 2)
		USING (trace, pci_address)
	WHERE launches > 0 AND (SELECT NOT max(launches_missing) FROM traces)
	GROUP BY kernel, size_x, size_y, size_z, count_x, count_y, count_z
) AS l
JOIN launched_kernels AS n ON n.id = l.kernel
JOIN kernels AS k USING (identity)
GROUP BY k.id
HAVING min(ifnull(timed, 0)) > 0;

-- Each shape in which a sampled kernel was launched. `resident_threads` is the most that can be
-- on the GPU at once, of its `capacity_threads`: an upper bound, and no measurement. `limited_by`
-- is launch (it has no more), local_memory, barriers, registers, group_size, or NULL if it fills the
-- GPU. The sizes of local memory and the number of barriers are those of Intel's runtime.
-- `group_by_runtime` is NULL unless all of the launches agree. Draws have no shape.
CREATE VIEW geometries AS
WITH gpus AS MATERIALIZED (
	-- Where the firmware's figure is missing, the most that any GPU with these records has.
	SELECT trace, pci_address AS gpu, max(eus / xe_cores) AS core_eus,
		max(ifnull(core_local_memory_bytes,
			1024 * CASE layout WHEN 'pvc' THEN 128 WHEN 'xe2' THEN 192 ELSE 384 END)) AS core_bytes,
		max(layout NOT IN ('pvc', 'xe2')) AS has_small_steps
	FROM streams
	WHERE xe_cores > 0
	GROUP BY trace, pci_address
), sizes (kib) AS (
	VALUES (1), (2), (4), (8), (16), (24), (32), (48), (64), (96), (128), (192), (256), (320), (384)
), placed AS (
	-- Launches that do not name their GPU count for the first.
	SELECT *, ifnull(pci_address, (
		SELECT pci_address FROM streams WHERE trace = l.trace AND xe_cores > 0 ORDER BY number
	)) AS gpu
	FROM launches AS l
), shapes AS (
	SELECT k.id AS kernel_id, size_x, size_y, size_z, count_x, count_y, count_z,
		l.local_memory_bytes, sum(launches) AS launches, simd_width,
		iif(total(group_by_runtime IS 1) = count(*), 1,
			iif(total(group_by_runtime IS 0) = count(*), 0, NULL)) AS group_by_runtime,
		(size_x * size_y * size_z + simd_width - 1) / simd_width AS group_threads,
		k.threads_per_eu, k.max_threads_per_eu, barrier_count, (
			SELECT sum(xe_cores) FROM streams AS s
			WHERE s.trace = l.trace AND pci_address = l.gpu AND xe_cores > 0
				AND ifnull(s.tile = l.tile, 1)
		) AS xe_cores, max(core_eus) AS core_eus, max(has_small_steps) AS has_small_steps,
		max(max(core_bytes, ifnull(device_local_memory_bytes, 0))) AS core_bytes
	FROM placed AS l
	JOIN launched_kernels AS n ON n.id = l.kernel
	JOIN kernels AS k USING (identity)
	LEFT JOIN gpus USING (trace, gpu)
	WHERE launches > 0 AND draws IS NULL
	GROUP BY k.id, size_x, size_y, size_z, count_x, count_y, count_z, l.local_memory_bytes,
		xe_cores
), fits AS MATERIALIZED (
	SELECT *, CAST(group_threads * count_x * count_y * count_z AS INTEGER) AS threads,
		core_eus * threads_per_eu / group_threads AS groups_by_threads,
		core_bytes / 1024 / CASE
			WHEN local_memory_bytes <= 0 THEN NULL
			WHEN has_small_steps AND local_memory_bytes <= 16384 THEN (local_memory_bytes + 1023) / 1024
			ELSE (SELECT min(kib) FROM sizes WHERE 1024 * kib >= local_memory_bytes)
		END AS groups_by_memory,
		32 / nullif(barrier_count, 0) AS groups_by_barriers,
		xe_cores * core_eus * max_threads_per_eu AS capacity_threads
	FROM shapes
), bounds AS (
	SELECT *, xe_cores * group_threads * max(1, min(groups_by_threads,
		ifnull(groups_by_memory, groups_by_threads), ifnull(groups_by_barriers, groups_by_threads)
	)) AS room
	FROM fits
)
SELECT kernel_id, size_x, size_y, size_z, count_x, count_y, count_z, local_memory_bytes, launches,
	threads, min(ifnull(threads, room), room, capacity_threads) AS resident_threads, capacity_threads,
	CASE
		WHEN threads < room THEN 'launch'
		WHEN room IS NULL OR room >= capacity_threads THEN NULL
		WHEN groups_by_memory < groups_by_threads
			AND ifnull(groups_by_memory <= groups_by_barriers, 1) THEN 'local_memory'
		WHEN groups_by_barriers < groups_by_threads THEN 'barriers'
		WHEN threads_per_eu < max_threads_per_eu THEN 'registers'
		ELSE 'group_size'
	END AS limited_by,
	1.0 * size_x * size_y * size_z / (group_threads * simd_width) AS lane_share,
	(SELECT NOT max(launches_missing) FROM traces) AS launches_exact, group_by_runtime
FROM bounds;

-- Each kernel's samples, divided among the stacks that launched it. The rows add up to the named
-- samples; those without a known stack have a row whose stack is NULL. With several stacks the
-- division is an estimate: by GPU time if each has some, else by threads, else by launches.
-- Counts that may be short divide nothing: a kernel's several stacks then become one that is NULL,
-- and even an only stack is an estimate. Draws whose first stage has no samples have rows without
-- a kernel, so that `launches` counts each draw once.
CREATE VIEW stack_totals AS
WITH run AS MATERIALIZED (
	SELECT NOT max(launches_missing) AS launches_exact FROM traces
), undivided AS MATERIALIZED (
	SELECT kernel FROM run CROSS JOIN launches
	WHERE NOT launches_exact AND ifnull(draws, launches) > 0
	GROUP BY kernel
	HAVING min(ifnull(stack, 0)) < max(ifnull(stack, 0))
), stacks AS MATERIALIZED (
	SELECT k.id AS kernel_id,
		iif(given_samples IS NULL AND l.kernel IN undivided, NULL, stack) AS stack,
		sum(launches) AS launches, sum(draws) AS draws, sum(given_samples) AS given,
		1.0 * sum(gpu_ns) * sum(launches) / nullif(sum(timed_launches), 0) AS gpu_time,
		iif(count(size_x * count_x * simd_width) = count(*), total(1.0 * launches * count_x *
			count_y * count_z * ((size_x * size_y * size_z + simd_width - 1) / simd_width)),
			NULL) AS threads
	FROM launches AS l
	JOIN launched_kernels AS n ON n.id = l.kernel
	JOIN kernels AS k USING (identity)
	WHERE ifnull(draws, launches) > 0 OR given_samples > 0
	GROUP BY k.id, 2, given_samples IS NULL
	UNION ALL
	-- A kernel that was submitted only outside the chosen time keeps its stack, if it has just one.
	SELECT k.id, min(stack), 0, sum(draws), NULL, NULL, NULL
	FROM launches AS l
	JOIN launched_kernels AS n ON n.id = l.kernel
	JOIN kernels AS k USING (identity)
	GROUP BY k.id
	HAVING sum(ifnull(draws, launches)) = 0 AND count(given_samples) = 0 AND min(stack) = max(stack)
), chosen AS (
	-- The samples come in as a row of their own, since SQLite would join them without an index.
	SELECT *, max(samples) OVER kernel AS observed, CASE
		WHEN min(ifnull(gpu_time, 0)) OVER kernel > 0 THEN 'gpu_time'
		WHEN min(ifnull(threads, 0)) OVER kernel > 0 THEN 'threads'
		ELSE 'launches'
	END AS shared_by
	FROM (
		SELECT kernel_id, stack, launches, draws, gpu_time, threads, NULL AS samples
		FROM stacks
		WHERE given IS NULL
		UNION ALL
		SELECT kernel_id, NULL, NULL, NULL, 1, 1, samples FROM observed_samples
	)
	WINDOW kernel AS (PARTITION BY kernel_id)
), weighed AS (
	SELECT *, CASE shared_by
		WHEN 'gpu_time' THEN gpu_time WHEN 'threads' THEN threads ELSE 1.0 * ifnull(draws, launches)
	END AS weight
	FROM chosen
	WHERE samples IS NULL AND observed IS NOT NULL
), running AS (
	-- Rounding the running total keeps the sum.
	SELECT kernel_id, stack, launches, draws, shared_by, row_number() OVER so_far AS position,
		iif(row_number() OVER so_far = count(*) OVER kernel, observed, min(observed, CAST(round(
			observed * sum(weight) OVER so_far / sum(weight) OVER kernel) AS INTEGER))) AS reached
	FROM weighed
	LEFT JOIN call_stacks AS c ON c.id = stack
	WINDOW kernel AS (PARTITION BY kernel_id), so_far AS (kernel ORDER BY frames)
), shares AS MATERIALIZED (
	SELECT kernel_id, stack, launches, draws, shared_by,
		reached - lag(reached, 1, 0) OVER (PARTITION BY kernel_id ORDER BY position) AS samples
	FROM running
	UNION ALL
	SELECT kernel_id, stack, NULL, NULL, 'iaprof', given FROM stacks WHERE given IS NOT NULL
), counted AS (
	SELECT kernel_id, stack, launches, draws, samples,
		iif(count(*) OVER (PARTITION BY kernel_id) > 1, shared_by, NULL) AS shared_by
	FROM shares
	UNION ALL
	SELECT kernel_id, NULL, NULL, NULL, sum(samples), NULL FROM (
		SELECT kernel_id, samples FROM kernel_totals WHERE kernel_id IS NOT NULL
		UNION ALL
		SELECT kernel_id, -samples FROM shares
	)
	GROUP BY kernel_id
	HAVING sum(samples) > 0
	UNION ALL
	SELECT NULL, stack, launches, launches, 0, NULL
	FROM launches AS l
	JOIN launched_kernels AS n ON n.id = l.kernel
	WHERE draws > 0 AND launches > 0 AND identity NOT IN (SELECT identity FROM kernels)
)
SELECT kernel_id, stack, sum(launches) AS launches, sum(samples) AS samples,
	max(shared_by) IS NOT NULL OR (NOT launches_exact AND stack IS NOT NULL AND count(launches) > 0)
		AS estimated,
	max(shared_by) AS shared_by, launches_exact, sum(draws) AS draws
FROM counted CROSS JOIN run
GROUP BY kernel_id, stack;
