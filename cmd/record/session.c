/* Starts the recording and the command, and picks the exit status. */
#include "record/session.h"

#include <string.h>

#include "command/process.h"
#include "command/secrets.h"
#include "record/launch.h"
#include "record/supervise.h"

static void session_deinit(struct session *session)
{
	eustall_capture_destroy(session->capture);
	gpu_code_deinit(&session->code);
	eustall_control_close(session->control);
	targets_deinit(&session->targets);
	eustall_child_deinit(&session->child);
	eustall_words_deinit(&session->masked_command);
	free(session->masked_note);
}

static bool belongs_to_run(void *context, pid_t pid)
{
	const struct session *session = context;
	return eustall_process_descends_from(pid, getpid()) ||
	       (session->host && eustall_host_owns(session->host, pid));
}

static struct eustall_capture_options capture_options(struct session *session)
{
	const struct record_settings *settings = session->settings;
	return (struct eustall_capture_options){
		.targets = session->targets.list.items,
		.target_count = session->targets.list.count,
		.rate_cycles = (uint32_t)settings->rate_cycles,
		.interval_ns = settings->interval_ns,
		.adapt = settings->on_drop == ON_DROP_ADAPT,
		.start_paused = settings->delay_ns != 0,
		.skipped_gpus = session->targets.skipped.list.items,
		.skipped_gpu_count = session->targets.skipped.list.count,
		.file = {
			.path = settings->output,
			.replace = settings->force,
			.split = splits_output(settings),
			.max_pieces = (uint32_t)EUSTALL_MIN(settings->max_pieces, UINT32_MAX),
		},
		.piece_bytes = settings->piece.size_bytes,
		.piece_ns = settings->piece.age_ns,
		.note = session->masked_note,
		.command = (const char *const *)session->masked_command.list.items,
		.command_count = (uint32_t)settings->command_count,
		.code = session->code.source,
		.belongs = belongs_to_run,
		.belongs_context = session,
	};
}

static struct eustall_error *start_recording(struct session *session, int *status)
{
	const struct record_settings *settings = session->settings;
	EUSTALL_TRY(eustall_child_prepare(&session->child, settings->command));
	EUSTALL_TRY(eustall_mask_secrets(settings->command, &session->masked_command));
	if (settings->note)
		EUSTALL_TRY(eustall_mask_secrets_in_text(settings->note, &session->masked_note));
	EUSTALL_TRY(choose_targets(settings, &session->targets, status));
	if (settings->control)
		EUSTALL_TRY(eustall_control_open(settings->control, &session->control));
	EUSTALL_TRY(gpu_code_init(settings, &session->code));
	struct eustall_capture_options options = capture_options(session);
	EUSTALL_TRY(eustall_capture_open(&options, &session->capture));
	/* A named pipe waits here for its reader, so Ctrl-C must still work. */
	EUSTALL_TRY(eustall_capture_create_trace(session->capture));
	EUSTALL_TRY(eustall_child_catch_signals(&session->child));
	EUSTALL_TRY(eustall_capture_start(session->capture));
	progress_begin(&session->progress);
	return divert_command_output(settings);
}

static struct eustall_error *start_command(struct session *session, int *status)
{
	if (!session->settings->command_count)
		return NULL;
	const struct gpu_code *code = &session->code;
	bool hooked = code->source.context != NULL;
	struct eustall_error *error = eustall_child_launch(
		&session->child, hooked ? code->command.list.items : session->settings->command,
		hooked ? code->environment.list.items : NULL, false);
	if (error)
		*status = status_of_failed_launch(error);
	return error;
}

int run_session(const struct record_settings *settings, struct eustall_host *host)
{
	const char *terminal = getenv("TERM");
	struct session session EUSTALL_CLEANUP(session_deinit) = {
		.settings = settings,
		.progress = {
			.settings = settings,
			.targets = &session.targets,
			.on_terminal = isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
			.next_line_ns = eustall_now_ns() + PROGRESS_LINE_NS,
		},
		.code.library.fd = -1,
		.host = host,
		.child.signal_fd = -1,
		.enable_ns = NEVER,
		.stop_ns = NEVER,
		.kill_ns = NEVER,
		.signalled_ns = NEVER,
	};
	int status = STATUS_RECORDER_FAILED;
	struct eustall_error *error = start_recording(&session, &status);
	if (!error)
		error = start_command(&session, &status);
	if (error) {
		fail(error);
		return status;
	}
	supervise(&session);
	if (session.failed)
		return STATUS_RECORDER_FAILED;
	/* A shell goes on with its loop or script unless its child died of the interrupt. */
	if (session.had_ctrl_c && session.child.fatal_signal == SIGINT)
		eustall_child_share_fate(&session.child);
	return session.stopped_at_drop ? STATUS_STOPPED_AT_DROP : session.child.status;
}
