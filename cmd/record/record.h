/* The parts of `eustall record`. */
#pragma once

#include "capture/capture.h"
#include "collect/collector.h"
#include "collect/environment.h"
#include "command.h"
#include "job/job.h"

enum record_status {
	STATUS_STOPPED_AT_DROP = 3,
	STATUS_RECORDER_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

enum on_drop {
	ON_DROP_ADAPT,
	ON_DROP_CONTINUE,
	ON_DROP_STOP,
};

#define DELAY_UNTIL_ENABLED (-1)

struct piece_limit {
	uint64_t size_bytes;
	int64_t age_ns;
};

struct record_settings {
	/** With its placeholders expanded, once the options have been checked. */
	const char *output;
	bool force;
	struct option_list devices;
	struct option_list gts;
	int64_t rate_cycles;
	int64_t duration_ns;
	const char *note;
	int64_t interval_ns;
	enum on_drop on_drop;
	bool no_symbols;
	bool embed_source;
	int64_t delay_ns;
	/** "CTL" or "CTL,ACK". */
	const char *control;
	struct piece_limit piece;
	int64_t max_pieces;
	/** Ends with NULL. */
	char **command;
	int command_count;
};

static inline bool splits_output(const struct record_settings *settings)
{
	return settings->piece.size_bytes || settings->piece.age_ns;
}

/* code.c */

/** Start with all zeros but `library.fd`, which is -1. */
struct gpu_code {
	struct eustall_hook_library library;
	struct eustall_collector *collector;
	/** Its context is NULL if no code is collected; the two lists then do not apply. */
	struct eustall_code_source source;
	struct eustall_words command;
	struct eustall_words environment;
};

struct eustall_error *gpu_code_init(const struct record_settings *settings, struct gpu_code *code);
/** Once the capture has finished: say what the trace lacks, and stop listening for code. */
void gpu_code_conclude(struct gpu_code *code);
void gpu_code_deinit(struct gpu_code *code);

/* ranks.c */

/**
 * Find out whether this process is the one to record on its node. If not, it becomes its command.
 *
 * @param[out] ret NULL unless it records for other ranks too.
 * @return false if record should return `*status` now.
 */
bool meet_ranks(const struct record_settings *settings, struct eustall_host **ret, int *status);
struct eustall_error *invite_ranks(struct eustall_host *host, const struct gpu_code *code);

/* targets.c */

struct targets {
	struct eustall_devices *devices;
	EUSTALL_ARRAY(struct eustall_capture_target) list;
};

/** @param[out] status The exit status, should it fail. */
struct eustall_error *choose_targets(const struct record_settings *settings,
				     struct targets *targets, int *status);
void targets_deinit(struct targets *targets);

/* progress.c */

/** What the user is told on standard error. */
struct progress {
	const struct record_settings *settings;
	const struct targets *targets;
	bool on_terminal;
	bool line_is_shown;
	int64_t next_line_ns;
	unsigned warning_count;
	int64_t next_warning_ns;
};

#define PROGRESS_LINE_NS (250 * EUSTALL_MS)

/** Pass on the capture's notices, and bring the status line up to date. */
void progress_update(struct progress *progress, struct eustall_capture *capture,
		     const struct eustall_capture_status *status);
/** Call before printing anything else. */
void progress_clear(struct progress *progress);
void progress_summarize(const struct progress *progress,
			const struct eustall_capture_status *status, int command_status);

/* session.c */

/** If the trace goes to standard output, send the command's to standard error. */
struct eustall_error *divert_command_output(const struct record_settings *settings);
int status_of_failed_launch(const struct eustall_error *error);

/** Record, and run the command if there is one. `host` may be NULL. Returns the exit status. */
int run_session(const struct record_settings *settings, struct eustall_host *host);
