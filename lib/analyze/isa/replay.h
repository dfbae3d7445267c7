/* What a replay of a kernel's threads finds. eustall-symbols(7) has the method. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum __attribute__((packed)) eustall_pattern {
	EUSTALL_PATTERN_UNKNOWN,
	EUSTALL_PATTERN_UNIFORM,
	EUSTALL_PATTERN_CONTIGUOUS,
	EUSTALL_PATTERN_STRIDED,
	EUSTALL_PATTERN_GATHER,
	/** A 2D block. */
	EUSTALL_PATTERN_RECTANGLE,
	/** One lane runs. */
	EUSTALL_PATTERN_SINGLE,
	/** The addresses are known, and have no simple form. */
	EUSTALL_PATTERN_IRREGULAR,
};

#define EUSTALL_PATTERN_COUNT (EUSTALL_PATTERN_IRREGULAR + 1)

const char *eustall_pattern_name(enum eustall_pattern pattern);

enum __attribute__((packed)) eustall_basis {
	/** Nothing was replayed. */
	EUSTALL_BASIS_NONE,
	/** The arguments and ids of a launch that was recorded. */
	EUSTALL_BASIS_LAUNCH,
	/** Assumed arguments or geometry. */
	EUSTALL_BASIS_ASSUMED,
	/** The launch's arguments, on a path that none of the replayed threads took by itself. */
	EUSTALL_BASIS_FORCED,
};

/** Why a pattern, or a launch's work, is unknown. */
enum __attribute__((packed)) eustall_obstacle {
	EUSTALL_NO_OBSTACLE,
	/* The first three keep a whole kernel from being replayed. */
	/** Another tool listed only the instructions that it sampled. */
	EUSTALL_OBSTACLE_NO_CODE,
	/** The kernel has too few of the samples. */
	EUSTALL_OBSTACLE_FEW_SAMPLES,
	/** Busier kernels have used up the budget for code. */
	EUSTALL_OBSTACLE_CODE_BUDGET,
	/** The kernel's own budget of steps ran out. */
	EUSTALL_OBSTACLE_STEP_BUDGET,
	/** No path leads there. */
	EUSTALL_OBSTACLE_UNREACHED,
	/** It comes after, or is, an instruction that was not understood. */
	EUSTALL_OBSTACLE_UNDECODED,
	/** It depends on an argument whose value is not in the input. */
	EUSTALL_OBSTACLE_ARGUMENT,
	/** The input does not have the numbers of groups and work-items. */
	EUSTALL_OBSTACLE_GEOMETRY,
	/** It depends on what the kernel loads, for a pattern on a value that all lanes share. */
	EUSTALL_OBSTACLE_DATA,
	/** It depends on what the GPU gives each lane as it starts, such as a vertex or a pixel. */
	EUSTALL_OBSTACLE_START_VALUES,
	/** It depends on local ids, and the GPU may not go through the group row by row. */
	EUSTALL_OBSTACLE_LANE_ORDER,
	/** It depends on arithmetic that is not replayed, or on a call through a pointer. */
	EUSTALL_OBSTACLE_UNFOLLOWED,
	/** It depends on more of a pointer than its place in a cache line, as on a distance between
	 * two. */
	EUSTALL_OBSTACLE_POINTER,
	/** One address serves the thread, and nothing shows whether the lanes share the values. */
	EUSTALL_OBSTACLE_BLOCK_USE,
	/** For work alone: groups or launches differ too much for those replayed to stand for all.
	 */
	EUSTALL_OBSTACLE_UNEVEN,
	/** For work alone: it reads or writes images, or blocks whose shape is unknown. */
	EUSTALL_OBSTACLE_UNSIZED,
	EUSTALL_OBSTACLE_COUNT,
};

enum __attribute__((packed)) eustall_answer {
	EUSTALL_UNANSWERED,
	EUSTALL_NO,
	EUSTALL_YES,
};

/** Zero-initialise. A number that is unknown is 0. Fractions are means over the executions. */
struct eustall_access {
	enum eustall_pattern pattern;
	enum eustall_basis basis;
	/** Only if the pattern is unknown. */
	enum eustall_obstacle obstacle;
	/** 0, or the lanes of a row of the work-group, if the pattern is only a row's. */
	uint8_t row_lanes;
	/** 0, or the width that was assumed for a work-group whose shape matters. */
	uint8_t assumed_width;
	/**
	 * In local memory: how many times as long it takes as without conflicts, by the milder of
	 * two models of the banks. It is unknown if only one of them has a conflict.
	 */
	uint8_t bank_conflicts;
	/** At most one is set. */
	bool repeats_in_loop, moves_in_loop;
	/** An assumed argument sets the stride, which may then be one element. */
	bool has_assumed_stride;
	/** In global memory: an argument, known or not, sets the stride, even if that is
	 * contiguous. */
	bool stride_is_argument;
	/** Of a gather: each lane stays within one element of a contiguous run. */
	bool is_nearly_contiguous;
	/** It reads the module's own constants: a table of a built-in such as exp, or the user's.
	 */
	bool reads_constants;
	/**
	 * If it touches more cache lines than the fewest: whether, with the like messages in the
	 * same turn of its loop, it uses nearly all that it touches.
	 */
	enum eustall_answer neighbours_use_rest;
	/**
	 * In global memory: whether several threads of the launch ask for the same addresses with
	 * this message, as all rows of a matrix product do for the right operand.
	 */
	enum eustall_answer is_shared;
	/**
	 * If groups of so many neighbouring lanes each stay within one record, and the records of
	 * successive groups are `record_bytes` apart. Only for an irregular pattern.
	 */
	uint8_t record_lanes;
	uint16_t record_bytes;
	/** If every lane's address moves by this much on each turn of the innermost loop. */
	int32_t turn_bytes;
	/** From one lane to the next. It is 0 for a stride that is assumed or that varies. */
	int32_t stride_bytes;
	uint32_t element_bytes;
	/** In global memory, for one execution: those touched, and those that would hold its bytes.
	 */
	float cache_lines, fewest_cache_lines;
	/** For one execution. A block has the lanes that it serves. */
	float active_lanes;
	/** Of a work-group in which it runs at all: the work-items that ever run it, and all of
	 * them.
	 */
	uint16_t active_items, group_items;
};

/** The mean for one launch, over the lanes that run. A figure that is unknown is NAN. */
struct eustall_work {
	double flops;
	/** What is asked of global memory, which is not the traffic behind the caches. */
	double loaded_bytes, stored_bytes;
	/** Why one of them is unknown. */
	enum eustall_obstacle obstacle;
};

struct eustall_loop_run {
	/** The mean for one entry of one thread, or NAN. */
	double turns;
	/** As for an access. */
	uint16_t active_items, group_items;
};

/** How many steps a replay may take. A step is about one instruction of one thread. */
#define EUSTALL_THOROUGH_STEPS 2000000
#define EUSTALL_BRIEF_STEPS 200000

struct eustall_replay {
	/** One for each instruction. */
	struct eustall_access *accesses;
	/** One for each loop. */
	struct eustall_loop_run *loops;
	struct eustall_work work;
};
