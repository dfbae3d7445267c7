/* Starts the recording and the command, and picks the exit status. */
#include "record/session.h"

#include <errno.h>
#include <string.h>
#include <sys/signalfd.h>

#include "base/clock.h"
#include "base/file.h"
#include "command/launch.h"

static void session_deinit(struct session *session)
{
	eustall_capture_destroy(session->capture);
	gpu_code_deinit(&session->code);
	eustall_control_close(session->control);
	targets_deinit(&session->targets);
	close_at_scope_end(&session->signal_fd);
}

static struct eustall_error *catch_signals(struct session *session)
{
	sigset_t caught;
	sigemptyset(&caught);
	sigaddset(&caught, SIGINT);
	sigaddset(&caught, SIGTERM);
	sigaddset(&caught, SIGCHLD);
	/* Under nohup it stays ignored. */
	struct sigaction hangup;
	if (sigaction(SIGHUP, NULL, &hangup) < 0 || hangup.sa_handler != SIG_IGN)
		sigaddset(&caught, SIGHUP);
	/* If this is ignored, the command's status is thrown away. */
	signal(SIGCHLD, SIG_DFL);

	/* With these blocked, a closed pipe and a file size limit are errors like any other. */
	sigset_t blocked = caught;
	sigaddset(&blocked, SIGPIPE);
	sigaddset(&blocked, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &blocked, &session->original_mask);
	session->signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	return session->signal_fd < 0 ? eustall_error_os(errno, "cannot catch signals") : NULL;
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
		.file = {
			.path = settings->output,
			.replace = settings->force,
			.split = splits_output(settings),
			.max_pieces = (uint32_t)EUSTALL_MIN(settings->max_pieces, UINT32_MAX),
		},
		.piece_bytes = settings->piece.size_bytes,
		.piece_ns = settings->piece.age_ns,
		.note = settings->note,
		.command = (const char *const *)settings->command,
		.command_count = (uint32_t)settings->command_count,
		.code = session->code.source,
		.belongs = belongs_to_run,
		.belongs_context = session,
	};
}

static struct eustall_error *start_recording(struct session *session, int *status)
{
	const struct record_settings *settings = session->settings;
	EUSTALL_TRY(choose_targets(settings, &session->targets, status));
	if (settings->control)
		EUSTALL_TRY(eustall_control_open(settings->control, &session->control));
	EUSTALL_TRY(gpu_code_init(settings, &session->code));
	struct eustall_capture_options options = capture_options(session);
	EUSTALL_TRY(eustall_capture_open(&options, &session->capture));
	/* A named pipe waits here for its reader, so Ctrl-C must still work. */
	EUSTALL_TRY(eustall_capture_create_trace(session->capture));
	EUSTALL_TRY(catch_signals(session));
	EUSTALL_TRY(eustall_capture_start(session->capture));
	return divert_command_output(settings);
}

struct eustall_error *divert_command_output(const struct record_settings *settings)
{
	bool takes_stdout = strcmp(settings->output, "-") == 0 ||
			    (eustall_same_file(settings->output, "/dev/stdout") &&
			     !eustall_same_file(settings->output, "/dev/null"));
	if (takes_stdout && dup2(STDERR_FILENO, STDOUT_FILENO) < 0)
		return eustall_error_os(errno, "cannot keep the command's output out of the trace");
	return NULL;
}

int status_of_failed_launch(const struct eustall_error *error)
{
	if (eustall_error_is_nomem(error) || error->os_code == EAGAIN)
		return STATUS_RECORDER_FAILED;
	return error->os_code == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
}

static struct eustall_error *start_command(struct session *session, int *status)
{
	if (!session->settings->command_count)
		return NULL;
	const struct gpu_code *code = &session->code;
	bool hooked = code->source.context != NULL;
	struct eustall_error *error =
		eustall_launch(hooked ? code->command.list.items : session->settings->command,
			       hooked ? code->environment.list.items : NULL,
			       &session->original_mask, &session->child);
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
		.signal_fd = -1,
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
	return session.stopped_at_drop ? STATUS_STOPPED_AT_DROP : session.child_status;
}
