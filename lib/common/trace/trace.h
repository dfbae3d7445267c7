/*
 * What a trace holds; eustall-trace(5) gives the bytes. Enum values are stored in traces.
 *
 * Times count from the moment the run's sampling began, also in the later pieces of a split run.
 */
#pragma once

#include "base/digest.h"
#include "gpu/gt.h"
#include "trace/notice.h"

#define EUSTALL_TRACE_VERSION 2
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
	 * The records may be old ring contents replayed after a reset. They are left out of the
	 * counts, and shown as an inferred reset, unless an ACQUITTAL event covers time_ns.
	 */
	bool suspect;
};

enum eustall_event_kind {
	/** The hardware dropped records between start and end. */
	EUSTALL_EVENT_OVERFLOW = 1,
	/** The recorder's queue was full. value: bytes thrown away. */
	EUSTALL_EVENT_BACKLOG = 2,
	/** From the last sign of life until sampling resumed. value: enum eustall_reset_kind. */
	EUSTALL_EVENT_RESET = 3,
	EUSTALL_EVENT_HANG = 4,
	/** The suspect reads from start to end, inclusive, proved to be real. */
	EUSTALL_EVENT_ACQUITTAL = 5,
	/** The recorder changed how often it reads. value: the new interval in ns. text: why. */
	EUSTALL_EVENT_INTERVAL = 6,
	/** Sampling was off on request from start to end. */
	EUSTALL_EVENT_PAUSE = 7,
	/** The stream could not be opened, or ended for good at start. text: why. */
	EUSTALL_EVENT_STREAM_FAILED = 8,
	/** From start on. value: actual MHz. text: throttle reasons separated by spaces, if any. */
	EUSTALL_EVENT_FREQUENCY = 9,
	/** A process outside the command used the GPU from start to end. value: pid. text: name. */
	EUSTALL_EVENT_OTHER_CLIENT = 10,
	/** value: a status, as a shell gives it. text: the rank, if another than the recorder's. */
	EUSTALL_EVENT_EXIT = 11,
	/** Code was unloaded, or its process ended, by start. value: the id of the load. */
	EUSTALL_EVENT_UNLOAD = 12,
	/** value: enum eustall_trace_notice. text: its detail. */
	EUSTALL_EVENT_NOTICE = 13,
	/** The recorder restarted a silent stream, which can have lost records from start to end.
	 */
	EUSTALL_EVENT_RESTART = 14,
	/** The driver's counters show work on the GPU from start to end, and no records came. */
	EUSTALL_EVENT_BUSY = 15,
	EUSTALL_EVENT_KIND_END,
};

enum eustall_reset_kind {
	/** The driver reported a reset, but not of what. */
	EUSTALL_RESET_UNSPECIFIED,
	EUSTALL_RESET_ENGINE,
	EUSTALL_RESET_FULL,
	/** The driver said nothing; the records gave it away. */
	EUSTALL_RESET_INFERRED,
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
};
