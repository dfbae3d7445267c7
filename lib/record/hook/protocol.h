/*
 * How a profiled process hands its GPU code and its launches to the recorder. Both ends are built
 * together.
 *
 * At its first module a process makes a ring in a memfd, maps it, sends the descriptor to the
 * recorder's abstract socket, and closes both. From then on it only writes to memory: it never
 * waits for the recorder, and holds no descriptor that the program could close or reuse.
 *
 * The process takes flock() on the memfd before closing it. The mapping keeps that lock. A forked
 * child can go on running the code, so it inherits the header's page, and the lock falls when the
 * last of them dies or calls exec.
 *
 * A process that cannot make its ring, or cannot hand it over, raises the recorder's alarm instead.
 * That is a System V segment, which needs no descriptor, no file and no running recorder. The
 * process only attaches and detaches it, and the kernel keeps the time of that. A 32-bit process
 * has no ring, and raises a second alarm if it uses the GPU.
 */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "gpu/geometry.h"
#include "gpu/quantities.h"

/** Its value is the socket's name, the token, the recorder's user id, alarms and wishes. */
#define EUSTALL_HOOK_VARIABLE "EUSTALL_HOOK"
#define EUSTALL_HOOK_PRINT_FORMAT "%s,%s,%u,%d,%d,%d"
#define EUSTALL_HOOK_SCAN_FORMAT "%63[^,],%32[^,],%u,%d,%*d,%d"
#define EUSTALL_STUB_SCAN_FORMAT "%*[^,],%*[^,],%*u,%*d,%d"
#define EUSTALL_HOOK_VERSION 2

enum eustall_hook_wish {
	EUSTALL_WISH_LAUNCHES = 1 << 1,
	EUSTALL_WISH_STACKS = 1 << 2,
	EUSTALL_WISH_GPU_TIME = 1 << 3,
	EUSTALL_WISH_ARGUMENTS = 1 << 4,
};

/** The ring starts this far into the memfd, and its size is a multiple of it. Whole pages. */
#define EUSTALL_RING_GRANULE_BYTES 65536
/** Address space only: the recorder frees the pages that it has read. */
#define EUSTALL_RING_MAX_BYTES (1 << 30)

/** Sent with the memfd. Anyone can list socket names, so the token is what proves membership. */
struct eustall_hook_hello {
	uint32_t version;
	char token[32];
};

enum eustall_hook_failure {
	/** The ring, or the process's memory, was full. */
	EUSTALL_HOOK_NO_ROOM = 1 << 0,
	/** The driver gave no ELF for a module. */
	EUSTALL_HOOK_NO_ELF = 1 << 1,
	/** Some launches were not counted, or can have been made in a way that is not seen. */
	EUSTALL_HOOK_LOST_LAUNCHES = 1 << 2,
	/** There were too many sites, so some launches have no geometry or stack. */
	EUSTALL_HOOK_VAGUE_LAUNCHES = 1 << 3,
	EUSTALL_HOOK_UNKNOWN_PYTHON = 1 << 4,
	/** Mesa ran shaders whose copy into the heap, or that heap itself, was not seen. */
	EUSTALL_HOOK_UNKNOWN_HEAP = 1 << 5,
	/** Mesa's code was seen, but not which shaders some pipelines have. */
	EUSTALL_HOOK_UNKNOWN_PIPELINES = 1 << 6,
	/** Some dispatches were not found in what Mesa submitted. */
	EUSTALL_HOOK_UNKNOWN_DISPATCHES = 1 << 7,
};

/** At the start of the memfd. Positions count all bytes ever written. */
struct eustall_ring_header {
	/** Advanced by the process, past whole messages. */
	_Atomic uint64_t written;
	/** Advanced by the recorder, once it has freed the pages. */
	_Atomic uint64_t freed;
	_Atomic uint32_t failures;
	/** When a process that never forked began to exit, or 0. The recorder notices only later.
	 */
	_Atomic int64_t exiting_ns;
};

enum eustall_hook_kind {
	EUSTALL_HOOK_LOAD = 1,
	/** The code of every load with this handle can no longer run. */
	EUSTALL_HOOK_UNLOAD,
	/** The program let go of the handle, but queued launches may still run its code. */
	EUSTALL_HOOK_RELEASE,
	/** Nothing is queued: all released code is gone. */
	EUSTALL_HOOK_IDLE,
	/* For these three, the handle is a number. Each kind counts from 1, without gaps. */
	/** Its name is the frame, as in trace/launch.h. */
	EUSTALL_HOOK_FRAME,
	/** Its definition is the numbers of its frames, innermost first, as uint32_t. */
	EUSTALL_HOOK_STACK,
	/** Its definition is a struct eustall_hook_site, and its name the kernel's. */
	EUSTALL_HOOK_SITE,
	/**
	 * A launch that stands for others. Its handle is its site, its name and module key are the
	 * kernel's, and its definition is a struct eustall_hook_pick.
	 */
	EUSTALL_HOOK_PICK,
};

enum eustall_hook_part {
	/** For a bare kernel, one with only its DWARF, or nothing. */
	EUSTALL_PART_ELF,
	/** The text that an OpenCL program was made from, for its digest or for --embed-source. */
	EUSTALL_PART_SOURCE,
	/** The working directory, from which the paths of source files may start. */
	EUSTALL_PART_DIRECTORY,
	/** These two make the load a bare kernel: one from a driver that has no ELF of modules. */
	EUSTALL_PART_NAME,
	EUSTALL_PART_CODE,
	/** For a bare kernel, a struct eustall_hook_resources or nothing. */
	EUSTALL_PART_DEFINITION,
	EUSTALL_PART_COUNT,
};

/** Followed by its parts, unpadded. */
struct eustall_hook_message {
	uint32_t kind;
	uint32_t part_bytes[EUSTALL_PART_COUNT];
	/** Not 0. */
	uint64_t handle;
	/** CLOCK_MONOTONIC */
	int64_t time_ns;
	/** Empty if unknown. */
	char pci_address[16];
	/** Names a module to the sites of its kernels. 0 if launches are not observed. */
	uint64_t module_key;
	/** Of a bare kernel. */
	uint64_t address;
	uint32_t pci_id;
	/** Bit N is set if the code can run on tile N of that GPU. 0 if unknown. */
	uint32_t tile_mask;
};

/** What is known of a bare kernel, besides its code. */
struct eustall_hook_resources {
	union eustall_quantity_values quantities;
	/** Unless this is 0, its one argument is its whole payload, of at most this size. */
	uint64_t payload_bytes;
};

/** All that tells launches apart, besides kernel and device. Without a kernel it is a range. */
struct eustall_hook_site {
	struct eustall_geometry geometry;
	/** The most that a group can have on the device, or 0. */
	uint32_t device_local_memory_bytes;
	/** 0 for none. */
	uint32_t stack;
	/** Only for a range. */
	uint32_t thread;
};

enum eustall_hook_argument_kind {
	EUSTALL_ARGUMENT_UNKNOWN,
	/** Local memory of that size, or a null pointer. */
	EUSTALL_ARGUMENT_NO_VALUE,
	EUSTALL_ARGUMENT_VALUE,
	/** Where the kernel takes a pointer, the value is only the handle of a buffer. */
	EUSTALL_ARGUMENT_VALUE_OR_BUFFER,
};

struct eustall_hook_argument {
	uint32_t bytes;
	/** Of its value, from the start of the struct eustall_hook_arguments. */
	uint16_t offset;
	uint16_t room_bytes;
	uint32_t kind;
	/** The buffer's place in its cache line. */
	uint32_t buffer_start;
};

/** What a launch tells a kernel about its work-items, besides its geometry. */
struct eustall_hook_range {
	/** 0 if unknown. */
	uint32_t dimensions;
	uint32_t global_offset[3];
};

#define EUSTALL_HOOK_MAX_ARGUMENT_BYTES 65528

/** The values follow the items. */
struct eustall_hook_arguments {
	/** With all that follows. */
	uint32_t size;
	uint32_t count;
	struct eustall_hook_range range;
	struct eustall_hook_argument items[];
};

#define EUSTALL_HOOK_MAX_NUMBERS 256

/** A struct eustall_hook_arguments follows, unless they are unknown. */
struct eustall_hook_pick {
	uint32_t weight;
	uint32_t number_count;
	/** Words of the values that look like addresses but point nowhere, as two ints can. */
	uint64_t numbers[];
};

/** Compilers do not mark every pointer in a struct, and a program may pass one as a number. */
static inline bool eustall_hook_looks_like_address(uint64_t word)
{
	uint64_t magnitude = word >> 63 ? -word : word;
	return (word >> 56 == 0 || word >> 56 == 0xff) && magnitude >> 40;
}

#define EUSTALL_HOOK_MAX_SITES (1 << 18)
#define EUSTALL_HOOK_LOG_ENTRIES (1 << 16)

enum eustall_hook_event_kind {
	EUSTALL_HOOK_LAUNCHED,
	/** The launch that was submitted at that time took so long on the GPU. */
	EUSTALL_HOOK_TIMED,
	EUSTALL_HOOK_RANGE,
};

struct eustall_hook_event {
	int64_t time_ns;
	int64_t duration_ns;
	uint32_t site;
	uint32_t kind;
};

/** A launch goes into the log while that has room, and otherwise only into its site's sums. */
struct eustall_launch_area {
	/** Advanced by the process. */
	_Atomic uint64_t logged;
	/** Advanced by the recorder, to give back the room of entries that it has read. */
	_Atomic uint64_t reusable;
	/** Calls that wait for their launches to end, and so have yet to count them. */
	_Atomic uint32_t blocked_calls;
	char rank[32];
	/** Advanced by the recorder, to have launches picked as at the start. */
	_Atomic uint32_t pick_round;
	struct eustall_hook_event log[EUSTALL_HOOK_LOG_ENTRIES];
	struct eustall_hook_sums {
		_Atomic uint64_t launches;
		_Atomic uint64_t timed_launches;
		_Atomic uint64_t gpu_ns;
	} sums[EUSTALL_HOOK_MAX_SITES + 1];
};

/** The launch area ends the memfd, unless the process's limits leave no room for it. */
static inline uint64_t eustall_launch_area_bytes(uint64_t memfd_bytes)
{
	const uint64_t bytes = 8 << 20;
	_Static_assert(sizeof(struct eustall_launch_area) <= 8 << 20, "it must fit");
	return memfd_bytes >= 4 * bytes ? bytes : 0;
}
