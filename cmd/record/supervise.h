/* A recording and its command: session.c starts them, and supervise.c sees them to their end. */
#pragma once

#include "command/control.h"
#include "command/launch.h"
#include "record/progress.h"
#include "record/ranks.h"

#define NEVER INT64_MAX

struct session {
	const struct record_settings *settings;
	struct targets targets;
	struct progress progress;
	struct gpu_code code;
	/** NULL unless other ranks share the recording. */
	struct eustall_host *host;
	struct eustall_control *control;
	/** NULL once the recording is over. */
	struct eustall_capture *capture;
	bool stopping;
	bool failed;
	bool stopped_at_drop;
	bool owes_answer;
	bool had_ctrl_c;

	struct eustall_child child;
	/* As the trace gets them. */
	struct eustall_words masked_command;
	char *masked_note;

	/* CLOCK_MONOTONIC, or NEVER. */
	int64_t enable_ns;
	int64_t stop_ns;
	int64_t kill_ns;
	int64_t signalled_ns;
};

/** Returns once the trace is closed and the command has ended. */
void supervise(struct session *session);
