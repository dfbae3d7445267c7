/*
 * What a trace holds; eustall-trace(5) gives the bytes. Enum values are stored in traces.
 *
 * Times count from the moment the run's sampling began, also in the later pieces of a split run.
 */
#pragma once

#include "base/digest.h"
#include "gpu/gt.h"
#include "trace/notice.h"

#define EUSTALL_TRACE_VERSION 3
#define EUSTALL_ALL_STREAMS UINT32_MAX

struct eustall_stream_info {
	struct eustall_gt gt;
	/** 0 if unknown. */
	uint32_t rate_cycles;
};

/** Strings may be NULL when written; they are read back as empty. */
struct eustall_run {
	/** Random, and shared by the pieces of a split run. */
	struct eustall_digest id;
	uint32_t piece;
	/** When this piece begins. 0 for the first. */
	int64_t start_ns;
	/** The wall clock at time 0. */
	int64_t started_unix_ns;
	/** The records came from a file, so neither their times nor their losses are known. */
	bool imported;
	const char *host;
	const char *kernel_release;
	const char *note;
	const char *const *command;
	uint32_t command_count;
	/** Streams that could not be opened are listed too, and get a STREAM_FAILED event. */
	const struct eustall_stream_info *streams;
	uint32_t stream_count;
};

/** One read() of a stream. */
struct eustall_read {
	/** When the stream was last seen drained: the records arrived after this. */
	int64_t since_ns;
	/** When read() returned. Never decreases within a stream. */
	int64_t time_ns;
	uint32_t record_count;
	/** The errno of a failed read, or 0. Reads that only gave EAGAIN are not stored. */
	uint16_t os_code;
	/**
	 * Only in format version 1, whose recorder judged reads itself: it took these for a replay,
	 * unless an ACQUITTAL event covers time_ns.
	 */
	bool suspect;
	/**
	 * With this read, the stream's records come to a whole number of double laps of a ring, as
	 * they do when a replay ends.
	 */
	bool aligned;
};

enum eustall_event_kind {
	/** The hardware dropped records between start and end. */
	EUSTALL_EVENT_OVERFLOW = 1,
	/** The recorder's queue was full. value: bytes thrown away. */
	EUSTALL_EVENT_BACKLOG = 2,
	/** From the last sign of life until sampling resumed. value: enum eustall_reset_kind. */
	EUSTALL_EVENT_RESET = 3,
	EUSTALL_EVENT_HANG = 4,
	/** Only in version 1: the suspect reads from start to end, inclusive, proved to be real. */
	EUSTALL_EVENT_ACQUITTAL = 5,
	/** The recorder changed how often it reads. value: the new interval in ns. text: why. */
	EUSTALL_EVENT_INTERVAL = 6,
	/** Sampling was off on request from start to end. */
	EUSTALL_EVENT_PAUSE = 7,
	/** The stream could not be opened, or ended for good at start. text: why. */
	EUSTALL_EVENT_STREAM_FAILED = 8,
	/** From start on. value: actual MHz. text: throttle reasons separated by spaces, if any. */
	EUSTALL_EVENT_FREQUENCY = 9,
	/**
	 * A process outside the command used the GPU from start to end. value: pid. text: its name,
	 * unless it is another user's.
	 */
	EUSTALL_EVENT_OTHER_CLIENT = 10,
	/** value: a status, as a shell gives it. text: the rank, if another than the recorder's. */
	EUSTALL_EVENT_EXIT = 11,
	/** Code was unloaded, or its process ended, by start. value: the id of the load. */
	EUSTALL_EVENT_UNLOAD = 12,
	/** value: enum eustall_trace_notice. text: a whole sentence. */
	EUSTALL_EVENT_NOTICE = 13,
	/** The recorder restarted the stream at end. value: enum eustall_restart_reason. */
	EUSTALL_EVENT_RESTART = 14,
	/** No records came from start to end. value: the ns of work that the counters showed. */
	EUSTALL_EVENT_BUSY = 15,
	/** In the place of a read of memory that the GPU never wrote. value: its records. */
	EUSTALL_EVENT_UNWRITTEN = 16,
	/** --duration ended the recording, whether or not the work was done. */
	EUSTALL_EVENT_DEADLINE = 17,
	/** The driver's counters showed work on this GPU by a process of the command. */
	EUSTALL_EVENT_OWN_CLIENT = 18,
	/**
	 * The read that returned at end was far larger than the stream's pace explains. value: 1 if
	 * it was only twice as large as any before.
	 */
	EUSTALL_EVENT_LARGE_READ = 19,
	/**
	 * On a driver that hides resets, no records came from start to end, nothing showed the GT
	 * idle, and no later records show that the stream was still alive.
	 */
	EUSTALL_EVENT_SILENCE = 20,
	/** Goes with each OTHER_CLIENT. value: the ns of work that its counters showed. */
	EUSTALL_EVENT_OTHER_WORK = 21,
	/** At end a display of this GPU was on, and no other process was seen to drive it. */
	EUSTALL_EVENT_UNSEEN_DISPLAY = 22,
	EUSTALL_EVENT_KIND_END,
};

enum eustall_reset_kind {
	/** The driver reported a reset, but not of what. */
	EUSTALL_RESET_UNSPECIFIED,
	EUSTALL_RESET_ENGINE,
	EUSTALL_RESET_FULL,
	/** The driver said nothing, and the recorder inferred it. */
	EUSTALL_RESET_INFERRED,
	EUSTALL_RESET_KINDS,
};

enum eustall_restart_reason {
	EUSTALL_RESTART_NONE,
	/** The last reads held memory that the GPU never wrote. */
	EUSTALL_RESTART_UNWRITTEN,
	/** The GPU worked, and no records came. */
	EUSTALL_RESTART_BUSY,
	/** The last reads before a silence had the size of a replay. */
	EUSTALL_RESTART_ODD_READS,
	/** Sampling did not come on at the first try after a pause. */
	EUSTALL_RESTART_RESUME_FAILED,
	/** The command launched kernels, and no records came. */
	EUSTALL_RESTART_LAUNCHED,
};

/** Events may be written in any order, and long after they happened. */
struct eustall_event {
	enum eustall_event_kind kind;
	/** An index into the run's streams, or EUSTALL_ALL_STREAMS. */
	uint32_t stream;
	int64_t start_ns;
	/** Equal to start_ns for an instant. */
	int64_t end_ns;
	uint64_t value;
	const char *text;
};

/** A process put a module's code at some addresses. */
struct eustall_load {
	/** Unique within the run. */
	uint32_t id;
	/** The id under which the module's ELF is stored. */
	uint32_t module;
	uint32_t pid;
	/** No later than the first moment at which the code could run. */
	int64_t time_ns;
	/** The GPU's PCI address. If empty, or that of no stream, the load applies to all. */
	const char *pci_address;
	/** sh_addr of each section whose name starts with ".text.", in section order. */
	const uint64_t *addresses;
	uint32_t address_count;
	/** Bit n is set if the code can run on tile n of that GPU. 0 if unknown. */
	uint32_t tile_mask;
	/** By which the sites of launches name the module. 0 unless all its launches are observed.
	 */
	uint64_t key;
};
