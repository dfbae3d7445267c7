#pragma once

#include "base/clock.h"
#include "record/targets.h"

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

/** Warn of GPUs that will give no samples. */
void progress_begin(const struct progress *progress);
/** Pass on the capture's notices, and bring the status line up to date. */
void progress_update(struct progress *progress, struct eustall_capture *capture,
		     const struct eustall_capture_status *status);
/** Call before printing anything else. */
void progress_clear(struct progress *progress);
void progress_summarize(const struct progress *progress,
			const struct eustall_capture_status *status, int command_status);
