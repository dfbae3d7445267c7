/* Decides when the recording and the command end, from signals, deadlines, drops and ranks. */
#include "record/supervise.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>

/* How long a command has to obey SIGTERM after --on-drop stop. */
#define KILL_AFTER_NS (3 * EUSTALL_SECOND)
/* Signals closer together than this are one request: timeout(1) sends its signal twice. */
#define REPEATED_SIGNAL_NS EUSTALL_SECOND
/* After a signal that ends the recording, so that the trace can tell how the command took it. */
#define LAST_EXITS_NS (200 * EUSTALL_MS)
#define RANK_POLL_NS (20 * EUSTALL_MS)

static void stop_recording(struct session *session)
{
	if (session->capture && !session->stopping)
		eustall_capture_stop(session->capture);
	if (session->host)
		eustall_host_close(session->host);
	session->stopping = true;
	session->enable_ns = session->stop_ns = NEVER;
}

static void note_failure(struct session *session, struct eustall_error *error)
{
	progress_clear(&session->progress);
	fail(error);
	session->failed = true;
	stop_recording(session);
}

/* --duration counts from the moment sampling first begins. */
static void note_sampling(struct session *session)
{
	if (session->settings->duration_ns && session->stop_ns == NEVER)
		session->stop_ns = eustall_now_ns() + session->settings->duration_ns;
}

static void set_paused(struct session *session, bool paused)
{
	session->enable_ns = NEVER;
	if (session->stopping)
		return;
	eustall_capture_set_paused(session->capture, paused);
	if (!paused)
		note_sampling(session);
}

static void obey_control(struct session *session)
{
	char word[EUSTALL_CONTROL_WORD_BYTES];
	if (!session->control || session->owes_answer ||
	    !eustall_control_next(session->control, word))
		return;
	const char *answer = "ack\n";
	if (strcmp(word, "stop") == 0) {
		stop_recording(session);
		session->owes_answer = session->capture != NULL;
	} else if (strcmp(word, "enable") == 0 || strcmp(word, "disable") == 0) {
		set_paused(session, strcmp(word, "disable") == 0);
	} else if (strcmp(word, "ping") != 0) {
		progress_clear(&session->progress);
		say("unknown control command '%s'; use enable, disable, stop or ping", word);
		answer = "error\n";
	}
	if (!session->owes_answer)
		eustall_control_answer(session->control, answer);
}

static bool is_ignored(int signal)
{
	struct sigaction action;
	return sigaction(signal, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

/* Any other signal is the command's alone, and the recording goes on. */
static bool ends_recording(const struct session *session, const struct signalfd_siginfo *info)
{
	switch (info->ssi_signo) {
	case SIGINT:
	case SIGTERM:
		return true;
	case SIGHUP:
		return !is_ignored(SIGHUP);
	case SIGQUIT:
	case SIGALRM:
	case SIGABRT:
		return !session->settings->command_count;
	case SIGXCPU:
		/* Our own limit, which SIGKILL follows. */
		return info->ssi_code == SI_KERNEL;
	default:
		return false;
	}
}

static void end_at_signal(struct session *session)
{
	int64_t now_ns = eustall_now_ns();
	if (!session->child.pid && session->capture &&
	    now_ns - REPEATED_SIGNAL_NS >= session->signalled_ns) {
		progress_clear(&session->progress);
		say("gave up waiting for the output; the trace is cut short");
		_exit(STATUS_RECORDER_FAILED);
	}
	session->signalled_ns = EUSTALL_MIN(session->signalled_ns, now_ns);
	if (session->capture)
		eustall_capture_hurry(session->capture);
	if (!session->stopping)
		session->stop_ns = EUSTALL_MIN(
			session->stop_ns,
			now_ns + (session->settings->command_count ? LAST_EXITS_NS : 0));
}

static void follow_command(struct session *session)
{
	/* One at a time, since passing one on takes a while and more may keep coming. */
	struct signalfd_siginfo info;
	if (eustall_child_next_signal(&session->child, &info) && ends_recording(session, &info)) {
		session->had_ctrl_c |= info.ssi_signo == SIGINT && info.ssi_code == SI_KERNEL;
		end_at_signal(session);
	}
	if (!eustall_child_has_ended(&session->child))
		return;
	if (!session->stopping)
		eustall_capture_add_exit(session->capture, NULL, session->child.status);
	if (!session->host)
		stop_recording(session);
}

static void note_rank_end(void *context, uint32_t rank, int status)
{
	struct session *session = context;
	char number[16];
	snprintf(number, sizeof(number), "%" PRIu32, rank);
	if (status && !session->stopping)
		eustall_capture_add_exit(session->capture, number, status);
}

static bool awaits_ranks(const struct session *session)
{
	return session->host && session->settings->command_count && !session->child.pid &&
	       !session->stopping;
}

static void follow_ranks(struct session *session)
{
	if (session->host)
		eustall_host_take_ends(session->host, note_rank_end, session);
	if (!awaits_ranks(session))
		return;
	enum eustall_job_state state = eustall_host_poll(session->host, session->child.status != 0);
	if (state == EUSTALL_JOB_ABANDONED) {
		progress_clear(&session->progress);
		say("the command failed, so the recording ends although other ranks still run");
	}
	if (state != EUSTALL_JOB_RUNNING)
		stop_recording(session);
}

/* Of this rank and the others. Returns whether any is still running. */
static bool signal_commands(const struct session *session, int signal)
{
	if (session->child.pid)
		kill(session->child.pid, signal);
	return (session->host && eustall_host_signal_guests(session->host, signal)) ||
	       session->child.pid;
}

static void stop_at_drop(struct session *session)
{
	progress_clear(&session->progress);
	say("stopping at the first drop (--on-drop stop)");
	session->stopped_at_drop = true;
	stop_recording(session);
	if (signal_commands(session, SIGTERM))
		session->kill_ns = eustall_now_ns() + KILL_AFTER_NS;
}

static void conclude(struct session *session, const struct eustall_capture_status *status)
{
	progress_clear(&session->progress);
	struct eustall_error *error = eustall_capture_finish(session->capture);
	gpu_code_conclude(&session->code);
	if (error)
		note_failure(session, eustall_error_wrap(error, "the recording is cut short"));
	else if (!session->failed)
		progress_summarize(&session->progress, status, session->child.status);
	/* A GPU that is gone is the run's misfortune; streams that fail otherwise are ours. */
	if (!status->live_streams && !status->lost_streams)
		note_failure(session,
			     eustall_error_new("the recording ended early: no stream is left"));
	eustall_capture_destroy(EUSTALL_TAKE(session->capture));

	if (session->owes_answer)
		eustall_control_answer(session->control, "ack\n");
	session->owes_answer = false;
	if (session->child.pid && session->signalled_ns == NEVER && !session->stopped_at_drop)
		say("waiting for %s to finish", session->settings->command[0]);
}

static void follow_capture(struct session *session)
{
	if (!session->capture)
		return;
	struct eustall_capture_status status = eustall_capture_status(session->capture);
	progress_update(&session->progress, session->capture, &status);
	if (status.drops && session->settings->on_drop == ON_DROP_STOP && !session->stopping)
		stop_at_drop(session);
	if (status.failed || !status.live_streams)
		stop_recording(session);
	if (status.finished)
		conclude(session, &status);
}

static void keep_deadlines(struct session *session)
{
	int64_t now_ns = eustall_now_ns();
	if (now_ns >= session->enable_ns)
		set_paused(session, false);
	if (now_ns >= session->stop_ns) {
		if (session->signalled_ns == NEVER)
			eustall_capture_add_deadline(session->capture);
		stop_recording(session);
	}
	if (now_ns >= session->kill_ns) {
		session->kill_ns = NEVER;
		signal_commands(session, SIGKILL);
	}
}

static void wait_for_news(const struct session *session)
{
	bool listens = session->control && !session->owes_answer;
	struct pollfd polls[] = {
		{ session->child.signal_fd, POLLIN },
		{ session->capture ? eustall_capture_fd(session->capture) : -1, POLLIN },
		{ session->host ? eustall_host_fd(session->host) : -1, POLLIN },
		{ listens ? eustall_control_fd(session->control) : -1, POLLIN },
	};
	int64_t deadline_ns = EUSTALL_MIN(session->enable_ns, session->stop_ns);
	deadline_ns = EUSTALL_MIN(deadline_ns, session->kill_ns);
	int64_t longest_ns = awaits_ranks(session) ? RANK_POLL_NS : PROGRESS_LINE_NS;
	int64_t wait_ns = EUSTALL_MIN(deadline_ns - eustall_now_ns(), longest_ns);
	ppoll(polls, EUSTALL_ARRAY_SIZE(polls),
	      &(struct timespec){ .tv_nsec = EUSTALL_MAX(wait_ns, 0) }, NULL);
}

void supervise(struct session *session)
{
	const struct record_settings *settings = session->settings;
	if (!settings->delay_ns)
		note_sampling(session);
	if (settings->delay_ns > 0) {
		session->enable_ns = eustall_now_ns() + settings->delay_ns;
		say("sampling begins in %g s", eustall_seconds(settings->delay_ns));
	}
	if (!settings->command_count && !settings->duration_ns && !settings->control)
		say("recording until Ctrl-C");

	struct eustall_error *error = eustall_capture_commit(session->capture);
	if (!error && session->host)
		error = invite_ranks(session->host, &session->code);
	if (error)
		note_failure(session, error);
	while (session->capture || session->child.pid ||
	       (session->kill_ns != NEVER && signal_commands(session, 0))) {
		wait_for_news(session);
		follow_command(session);
		follow_ranks(session);
		obey_control(session);
		keep_deadlines(session);
		follow_capture(session);
	}
}
