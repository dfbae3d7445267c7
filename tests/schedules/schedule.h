/*
 * A schedule says what a GPU and the machine do at which millisecond. play() records it with the
 * product's sampler and watcher on a scripted clock, writes a trace, analyzes that, and compares.
 */
#pragma once

#include "profile/windows.h"
#include "trace/trace.h"

#define MAX_STEPS 48
#define MAX_TILES 2
#define CORES 3
#define RING_RECORDS 2048
/** Records in a millisecond from one Xe-core, at which a ring fills as soon as at the default rate.
 */
#define FULL_PACE 4.8

enum driver {
	/** Linux 6.15 to 7.1. */
	XE_SILENT,
	XE_TELLING,
	I915,
	/** With CAP_SYS_ADMIN, which counts full resets. */
	I915_ROOT,
};

/** What the rings hold before the GPU writes there. */
enum old_memory {
	OLD_TEXT,
	OLD_ZEROS,
	OLD_SMALL_INTEGERS,
	/** Text in every eighth page, and else zeros. */
	OLD_SPARSE,
};

/** What the GPU leaves in the unused bytes of a record. */
enum unused_bytes {
	UNUSED_ZEROED,
	UNUSED_ONE_BIT,
	UNUSED_NOISE,
	UNUSED_UNTOUCHED,
};

enum step_kind {
	END,
	/* These three take `ms`. */
	WORK,
	REST,
	/** The counters show work, and the execution units have none. */
	BUSY,
	/* These begin something that lasts `ms`, beside the steps that follow. */
	STARVE_WORKER,
	STALL_READER,
	FAIL_READS,
	/* The rest is instant. */
	ENGINE_RESET,
	FULL_RESET,
	HANG,
	LAUNCH,
	PAUSE,
	RESUME,
};

struct step {
	enum step_kind kind;
	int ms;
	/** For work, the records in a millisecond from each Xe-core. */
	double pace;
	/** For work. 0 is 64, and 1 is a spin loop, whose records are all alike. */
	int addresses;
	/** Masks. 0 is all. */
	unsigned cores;
	unsigned tiles;
	/** For a reset on xe, how many rings the worker had just looked at. */
	int scanned;
	/** For an engine reset on i915: the driver counts it `ms` later, or never. */
	bool is_uncounted;
};

struct schedule {
	enum driver driver;
	bool has_two_tiles;
	/** The record at which each ring's pointers start. */
	int ring_starts[CORES];
	enum old_memory old_memory;
	enum unused_bytes unused_bytes;
	/** 0 is 5. */
	int worker_period_ms;
	/** The recorder cannot see the process that does the work, and so has no counters. */
	bool is_unseen;
	/** It sees the process, but the driver does not count its work. */
	bool has_dead_counters;
	/** As --on-drop continue and --interval. */
	bool keeps_interval;
	int interval_ms;
	/** Of the recorder's calls to the driver, the share before or after which it loses the CPU.
	 */
	double stall_chance;
	uint64_t seed;
	struct step steps[MAX_STEPS];
};

/** All counts are of records, over all tiles. */
struct outcome {
	uint64_t counted;
	/** What the GPU's work would have given, and what the driver delivered of that. */
	uint64_t produced;
	uint64_t delivered;
	/** Old contents of the rings with samples in them: delivered, and counted. */
	uint64_t replayed;
	uint64_t falsely_counted;
	/** Delivered and real, but not counted; and the reads that held them. */
	uint64_t discarded;
	uint64_t discarded_reads;
	/** Not counted, in no window and in no pause; and of those, not even in a silence. */
	uint64_t untold;
	uint64_t ruled_out;
	bool trace_has_old_memory;
	/** By chance, a stream's real records came to where a replay ends. */
	bool was_aligned_by_chance;

	uint64_t reads;
	int restarts;
	int windows[EUSTALL_LOSS_SUSPECT + 1];
	int64_t widest_window_ns;
	int inferred_resets;
	int events[EUSTALL_EVENT_KIND_END];
	/** The last event of each kind, without its text. */
	struct eustall_event last[EUSTALL_EVENT_KIND_END];
	/** Of each tile, when its last counted record was made. */
	int64_t last_counted_ns[MAX_TILES];
	int64_t work_end_ns;
	int64_t end_ns;
};

struct outcome play(const struct schedule *schedule);

uint64_t next_random(uint64_t *state);
