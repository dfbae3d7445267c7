/* The rows of the tables. schema/tables.sql says what each column means. */
#pragma once

#include "store/row.h"

struct eustall_recording_row {
	int64_t id;
	const char *identity;
};

struct eustall_trace_row {
	int64_t id;
	int64_t recording;
	int64_t piece;
	const char *path;
	const char *tool;
	const char *host;
	const char *kernel_release;
	const char *note;
	int64_t started_unix_ns;
	int64_t start_ns;
	int64_t end_ns;
	/** 0, 1 or EUSTALL_NULL. */
	int64_t complete;
	bool loss_known;
	int64_t exit_status;
	/** The next four, as they were typed. */
	const char *filter;
	const char *time_filter;
	const char *kernel_filter;
	bool exclude_drops;
	bool count_suspect;
};

struct eustall_argument_row {
	int64_t trace;
	int64_t position;
	const char *text;
};

struct eustall_stream_row {
	int64_t id;
	int64_t trace;
	int64_t number;
	const char *device_name;
	int64_t pci_id;
	const char *pci_address;
	const char *driver;
	int64_t gt;
	int64_t tile;
	const char *layout;
	int64_t rate_cycles;
	int64_t reference_clock_hz;
	int64_t records;
	int64_t excluded_records;
	int64_t replayed_records;
	int64_t suspect_records;
	int64_t busy_without_records_ns;
	const char *failure;
	int64_t failed_ns;
	int64_t resets;
	int64_t engine_resets;
	int64_t full_resets;
	int64_t hangs;
	int64_t max_slices;
	int64_t max_subslices;
	int64_t max_eus;
	int64_t subslice_stride;
	int64_t eu_stride;
	const char *slices_enabled_mask;
	int64_t xe_cores;
	int64_t eus;
	int64_t threads_per_eu;
	double dispersion;
	/** Not a column: the store adds up the stream's samples here. */
	struct eustall_sums sums;
};

struct eustall_slice_row {
	int64_t stream;
	int64_t slice;
	bool enabled;
	const char *subslices_enabled_mask;
};

struct eustall_subslice_row {
	int64_t stream;
	int64_t slice;
	int64_t subslice;
	bool enabled;
	const char *eus_enabled_mask;
	int64_t eus;
};

struct eustall_xe_core_row {
	int64_t stream;
	int64_t xe_core;
	int64_t samples;
	int64_t overflows;
};

enum eustall_window_cause {
	EUSTALL_WINDOW_OVERFLOW,
	EUSTALL_WINDOW_RESET,
	EUSTALL_WINDOW_BACKLOG,
	EUSTALL_WINDOW_DAMAGE,
	EUSTALL_WINDOW_TRUNCATION,
	EUSTALL_WINDOW_RESTART,
	EUSTALL_WINDOW_SUSPECT,
	EUSTALL_WINDOW_CAUSE_COUNT,
};

extern const char *const eustall_window_causes[];

struct eustall_window_row {
	int64_t stream;
	enum eustall_window_cause cause;
	int64_t start_ns;
	int64_t end_ns;
	bool inferred;
};

enum eustall_event_row_kind {
	EUSTALL_ROW_HANG,
	EUSTALL_ROW_INTERVAL,
	EUSTALL_ROW_PAUSE,
	EUSTALL_ROW_FREQUENCY,
	EUSTALL_ROW_OTHER_CLIENT,
	/** A rank other than the recorder's failed. value: its status. text: the rank. */
	EUSTALL_ROW_RANK_EXIT,
};

extern const char *const eustall_event_row_kinds[];

struct eustall_event_row {
	int64_t trace;
	int64_t stream;
	enum eustall_event_row_kind kind;
	int64_t start_ns;
	int64_t end_ns;
	int64_t value;
	const char *text;
};

/** Each comment begins with the owner. A notice leaves the store when its owner does. */
enum eustall_notice_kind {
	/** A trace, or nothing if it is from format version 1. detail: a whole sentence. */
	EUSTALL_NOTICE_SENTENCE,
	/** A trace. detail: why other users of the GPU could not be listed. */
	EUSTALL_NOTICE_CLIENTS_UNSEEN,
	/** A trace. detail: the GPU's name and PCI address, ": ", and why. */
	EUSTALL_NOTICE_GPU_SKIPPED,
	/** A stream, on whose chip the driver turns sampling off. */
	EUSTALL_NOTICE_SAMPLING_OFF,
	/** A trace. value: when it ends, which is before the range of --time. */
	EUSTALL_NOTICE_RANGE_AFTER_END,
	/** The trace that is counted. detail: the path of another copy, which is not. */
	EUSTALL_NOTICE_REPEATED_TRACE,
	/** A trace of which --kernel left nothing. detail: the pattern. */
	EUSTALL_NOTICE_NO_KERNEL_MATCHES,
	/** A trace with no sample in the code of --module or --mesa-dump. */
	EUSTALL_NOTICE_GIVEN_CODE_UNUSED,
	/** A kernel. detail: a sentence on what its listing lacks, and how to get it. */
	EUSTALL_NOTICE_LISTING_HINT,
};

extern const char *const eustall_notice_kinds[];

struct eustall_notice_row {
	enum eustall_notice_kind kind;
	int64_t trace;
	int64_t stream;
	int64_t kernel;
	int64_t value;
	const char *detail;
};

struct eustall_unreadable_row {
	const char *path;
	const char *error;
};

struct eustall_kernel_row {
	int64_t id;
	const char *identity;
	bool has_code;
	const char *symbol;
	const char *name;
	const char *short_name;
	int64_t size_bytes;
	int64_t simd_width;
	int64_t registers;
	int64_t spill_bytes;
	int64_t local_memory_bytes;
	int64_t threads_per_eu;
	int64_t max_threads_per_eu;
};

struct eustall_function_row {
	int64_t id;
	const char *name;
	const char *short_name;
};

struct eustall_file_row {
	int64_t id;
	const char *path;
	const char *digest;
	const char *text;
};

/* The rows of a listing leave out their kernel. A uint32_t is 0 where it is not known. */

struct eustall_instruction_row {
	int64_t offset;
	const char *text;
	uint32_t size_bytes;
	uint32_t function;
	uint32_t file;
	uint32_t line;
};

struct eustall_call_row {
	int64_t offset;
	uint32_t depth;
	uint32_t function;
	uint32_t file;
	uint32_t line;
};

struct eustall_wait_row {
	int64_t offset;
	enum eustall_reason reason;
	int64_t cause_offset;
};

enum eustall_location_kind {
	EUSTALL_LOCATION_CODE,
	EUSTALL_LOCATION_UNKNOWN,
	EUSTALL_LOCATION_AMBIGUOUS,
};

extern const char *const eustall_location_kinds[];

struct eustall_location_row {
	int64_t id;
	enum eustall_location_kind kind;
	int64_t kernel;
	int64_t offset;
	int64_t recording;
	int64_t address;
	/** Not a column: the location's samples on all streams. */
	struct eustall_sums sums;
};

struct eustall_sample_row {
	int64_t location;
	int64_t stream;
	struct eustall_sums sums;
};

struct eustall_timeline_row {
	int64_t stream;
	int64_t start_ns;
	int64_t end_ns;
	int64_t kernel;
	struct eustall_sums sums;
};

struct eustall_slice_sample_row {
	int64_t stream;
	int64_t start_ns;
	int64_t end_ns;
	int64_t location;
	struct eustall_sums sums;
};

/** The tables that describe runs, as opposed to code and counts. */
struct eustall_runs {
	EUSTALL_ARRAY(struct eustall_recording_row) recordings;
	EUSTALL_ARRAY(struct eustall_trace_row) traces;
	EUSTALL_ARRAY(struct eustall_argument_row) arguments;
	EUSTALL_ARRAY(struct eustall_stream_row) streams;
	EUSTALL_ARRAY(struct eustall_slice_row) slices;
	EUSTALL_ARRAY(struct eustall_subslice_row) subslices;
	EUSTALL_ARRAY(struct eustall_xe_core_row) xe_cores;
	EUSTALL_ARRAY(struct eustall_window_row) windows;
	EUSTALL_ARRAY(struct eustall_event_row) events;
	EUSTALL_ARRAY(struct eustall_notice_row) notices;
	EUSTALL_ARRAY(struct eustall_unreadable_row) unreadable_inputs;
};
