/* A kernel's payload: the bytes that the runtime gives all threads of a launch alike. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "gpu/geometry.h"

/** A kernel with more is replayed without its arguments. */
#define EUSTALL_MAX_PAYLOAD_BYTES 8192
/** Of a pointer, only the remainder by this is kept. */
#define EUSTALL_CACHE_LINE_BYTES 64

enum __attribute__((packed)) eustall_parameter_kind {
	/** Anything else, such as an image's width. */
	EUSTALL_PARAMETER_OTHER,
	/** An argument that is passed by value, or a member of one. It may hold pointers. */
	EUSTALL_PARAMETER_VALUE,
	/** An argument that points to global memory. */
	EUSTALL_PARAMETER_POINTER,
	/** An argument in local memory: the offset at which the runtime has placed it. */
	EUSTALL_PARAMETER_LOCAL_POINTER,
	/** Where a pointer argument lies within its surface. */
	EUSTALL_PARAMETER_BUFFER_OFFSET,
	/** A pointer that the runtime adds, as to the module's variables. */
	EUSTALL_PARAMETER_RUNTIME_POINTER,
	/** The base of private memory or of the stack. */
	EUSTALL_PARAMETER_PRIVATE_POINTER,
	/** The address of the payload itself, on Xe3p. */
	EUSTALL_PARAMETER_PAYLOAD_POINTER,
	/* These have 4 bytes for each dimension. */
	EUSTALL_PARAMETER_GROUP_SIZE,
	EUSTALL_PARAMETER_GROUP_COUNT,
	EUSTALL_PARAMETER_GLOBAL_SIZE,
	EUSTALL_PARAMETER_GLOBAL_OFFSET,
	/** How many dimensions the launch has. */
	EUSTALL_PARAMETER_DIMENSIONS,
	/** The address of the module's constants. */
	EUSTALL_PARAMETER_CONSTANTS_POINTER,
	EUSTALL_PARAMETER_KIND_COUNT,
};

/** One part of a payload. It ends within EUSTALL_MAX_PAYLOAD_BYTES. */
struct eustall_parameter {
	uint16_t offset, bytes;
	enum eustall_parameter_kind kind;
};

/** Where the compiler expects what. It has no parameters if the input does not tell. */
struct eustall_payload_layout {
	struct eustall_parameter *parameters;
	uint32_t count;
	/** So many bytes come in a register as a thread starts, and it loads the rest. */
	uint32_t inline_bytes;
};

enum __attribute__((packed)) eustall_byte_state {
	/** It was not captured, or not kept. It is 0. */
	EUSTALL_BYTE_MISSING,
	EUSTALL_BYTE_KNOWN,
	/**
	 * One of the 8 bytes of a pointer that is not null. They are all 0, except that the first
	 * has the pointer's place in its cache line.
	 */
	EUSTALL_BYTE_POINTER,
};

/** Launches of one kernel that are alike, or for which one of them stands. */
struct eustall_launch_sample {
	struct eustall_geometry geometry;
	/** How many launches it stands for. */
	double launches;
	/** False if only the geometry is known. True also for a kernel that needs none. */
	bool has_arguments;
	/**
	 * By their offsets in the payload. Those beyond `size` are missing, and so are the sizes
	 * and counts, which follow from the geometry.
	 */
	uint32_t size;
	uint8_t *bytes;
	enum eustall_byte_state *states;
	/** How many picks its arguments come from. With fewer than `launches`, that is an estimate.
	 */
	uint32_t picks;
};

/** For one kernel. */
#define EUSTALL_MAX_LAUNCH_SAMPLES 256

/** What an input tells of how a kernel was run. */
struct eustall_kernel_launches {
	struct eustall_payload_layout layout;
	uint32_t simd_width;
	/** The size of work-group that the kernel requires, or zeros. */
	uint32_t required_size[3];
	/** No two are alike. Together they stand for all launches, and there may be none. */
	struct eustall_launch_sample *samples;
	uint32_t count;
};
