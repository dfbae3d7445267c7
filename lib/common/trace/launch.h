/* What a trace says about launches. All that launches have in common is defined once, as a site. */
#pragma once

#include <stddef.h>

#include "gpu/payload.h"
#include "trace/frame.h"

/** Thirteen days. A process that claims more in one go is broken. */
#define EUSTALL_MAX_GPU_NS (UINT64_C(1) << 50)

enum eustall_definition_kind {
	/** Launches were observed. Its number is 1 if the GPU time was asked for, and else 0. */
	EUSTALL_DEFINE_OBSERVED = 1,
	/** Some were not, so that no launch does not prove that code never ran. */
	EUSTALL_DEFINE_INCOMPLETE = 2,
	EUSTALL_DEFINE_FRAME = 3,
	/** What the native frame with this text stands for, in any process. */
	EUSTALL_DEFINE_NAMES = 4,
	EUSTALL_DEFINE_STACK = 5,
	/** Its text is the kernel's symbol. Without one it is a range, which its stack names. */
	EUSTALL_DEFINE_SITE = 6,
	/** What is kept of a payload. All processes share these, so `process` is 0. */
	EUSTALL_DEFINE_ARGUMENTS = 7,
	/** A launch that was picked to stand for others. Its number is that of its site. */
	EUSTALL_DEFINE_PICK = 8,
};

struct eustall_site {
	/** That of the module's loads, or 0. */
	uint64_t module_key;
	/** Of its first launch, even if that is in a pause or an earlier piece. */
	int64_t first_ns;
	/* Empty if unknown. */
	const char *rank;
	const char *pci_address;
	uint32_t pid;
	/** Only of a range. */
	uint32_t thread;
	uint32_t tile_mask;
	/** 0 for none. */
	uint32_t stack;
	/** The most that a group can have, or 0. */
	uint32_t device_local_memory_bytes;
	struct eustall_geometry geometry;
};

/** As in struct eustall_launch_sample. A kernel that needs no argument has a size of 0. */
struct eustall_arguments {
	uint32_t size;
	const uint8_t *bytes;
	const enum eustall_byte_state *states;
};

/**
 * A process's launches of a kernel are divided into runs, whatever their sites, and one launch is
 * picked from each. The last run may be cut short, so scale the weights to the launches counted.
 */
struct eustall_pick {
	/** A pick from before the piece began is only for a kernel that has no later one. */
	int64_t time_ns;
	/** The length of its run, which is at least 1. */
	uint32_t weight;
	/** The number of a definition that comes earlier in the piece, or 0 if they are unknown. */
	uint32_t arguments;
};

struct eustall_definition {
	enum eustall_definition_kind kind;
	/** Each process numbers its own frames, stacks and sites, from 1. */
	uint32_t process;
	uint32_t number;
	const char *text;
	/** A line for each function, innermost first: its symbol, a tab, the file, a tab and the
	 * line. */
	const char *names;
	/** The little-endian, 32-bit numbers of a stack's frames, innermost first. */
	const uint8_t *frames;
	size_t frame_count;
	struct eustall_site site;
	struct eustall_arguments arguments;
	struct eustall_pick pick;
};

/** What happened at a site between two times, which are equal for one launch. */
struct eustall_launches {
	uint32_t process;
	uint32_t site;
	int64_t start_ns;
	int64_t end_ns;
	uint32_t count;
	/** Those whose GPU time became known. They may have been counted earlier. */
	uint32_t timed_count;
	uint64_t gpu_ns;
};
