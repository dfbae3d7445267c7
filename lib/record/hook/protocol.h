/*
 * How a profiled process hands its GPU code to the recorder. Both ends are built together.
 *
 * At its first module a process makes a ring in a memfd, maps it, sends the descriptor to the
 * recorder's abstract socket, and closes both. From then on it only writes to memory: it never
 * waits for the recorder, and holds no descriptor that the program could close or reuse.
 *
 * The process takes flock() on the memfd before closing it. The mapping keeps that lock. A forked
 * child can go on running the code, so it inherits the header's page, and the lock falls when the
 * last of them dies or calls exec.
 */
#pragma once

#include <stdatomic.h>
#include <stdint.h>

/** Its value is the socket's name, the token, the recorder's user id, and 1 to ask for source. */
#define EUSTALL_HOOK_VARIABLE "EUSTALL_HOOK"
#define EUSTALL_HOOK_PRINT_FORMAT "%s,%s,%u,%d"
#define EUSTALL_HOOK_SCAN_FORMAT "%63[^,],%32[^,],%u,%d"
#define EUSTALL_HOOK_VERSION 2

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
};

enum eustall_hook_part {
	/** For a bare kernel, one with only its DWARF, or nothing. */
	EUSTALL_PART_ELF,
	/** The text that an OpenCL program was made from, if source was asked for. */
	EUSTALL_PART_SOURCE,
	/** The working directory, if source was asked for. */
	EUSTALL_PART_DIRECTORY,
	/** These two make the load a bare kernel: one from a driver that has no ELF of modules. */
	EUSTALL_PART_NAME,
	EUSTALL_PART_CODE,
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
	/** Of a bare kernel. */
	uint64_t address;
	uint32_t pci_id;
	/** Bit N is set if the code can run on tile N of that GPU. 0 if unknown. */
	uint32_t tile_mask;
};
