/*
 * They bound what a hostile file can cost; eustall(1) lists them. No recording may be refused for
 * its length or width, so each limit on traces is one that the recorder keeps, one that grows with
 * the file, or one past which the analysis loses only detail.
 */
#pragma once

#include <stdint.h>

#define EUSTALL_MAX_STREAMS 256
/** Records in one block of a trace. */
#define EUSTALL_MAX_BLOCK_RECORDS (1 << 20)
/** One block, or one list of events, decompressed. */
#define EUSTALL_MAX_BLOCK_BYTES (32 << 20)
/** One module of GPU code. */
#define EUSTALL_MAX_MODULE_BYTES (1 << 30)
/** One source file that a report quotes. */
#define EUSTALL_MAX_SOURCE_BYTES (64 << 20)
#define EUSTALL_MAX_MODULES (1 << 20)
/** Kernels of one trace, counted once for each time they are loaded. */
#define EUSTALL_MAX_KERNEL_LOADS (1 << 23)
/**
 * Launches that differ in kernel, process, device, geometry or stack, in one trace. Further ones
 * lose their geometry and stack.
 */
#define EUSTALL_MAX_LAUNCH_SITES (1 << 23)
/** Beyond so many, they are not counted. */
#define EUSTALL_MAX_COUNTED_SITES (1 << 25)
/**
 * Distinct sampled instructions and bare addresses of one input, however many streams have them. In
 * a recording, the samples of further ones count as unknown.
 */
#define EUSTALL_MAX_ADDRESSES (1 << 22)
/** Rows that --slice gives for one trace. */
#define EUSTALL_MAX_SLICE_ROWS (1 << 22)
#define EUSTALL_MAX_NAME_BYTES (1 << 20)
/** Time slices of one trace. */
#define EUSTALL_MAX_SLICES (1 << 20)
/** One line of another tool's file. */
#define EUSTALL_MAX_LINE_BYTES (4 << 20)
/** Console text before the first line of another tool's profile. */
#define EUSTALL_MAX_PREAMBLE_BYTES (64 << 20)
/** Distinct names, instructions and dependencies in another tool's file, each. */
#define EUSTALL_MAX_IMPORTED_ITEMS (1 << 23)
/* An imported kernel that is none of the first so many builds of its name is one of its own. */
#define EUSTALL_COMPARED_BUILDS 256

/*
 * Events never end while a recording lasts. But their times in nanoseconds do not compress, so each
 * takes some bytes of the file, and only a file made for the purpose outgrows the limits that the
 * two functions give. These constants are those of the smallest file.
 */
#define EUSTALL_MAX_EVENT_BYTES (1 << 30)
#define EUSTALL_MAX_WINDOWS (1 << 25)

/** All events and loads of one trace, decompressed. Its sites and stacks may take as much again. */
static inline uint64_t eustall_max_event_bytes(uint64_t file_bytes)
{
	return EUSTALL_MAX_EVENT_BYTES + 32 * file_bytes;
}

/** Recorded drop windows and pauses of one trace, counted once for each stream. */
static inline uint64_t eustall_max_windows(uint64_t file_bytes)
{
	return EUSTALL_MAX_WINDOWS + 8 * file_bytes;
}
