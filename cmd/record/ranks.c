/* Shares the recording with the other ranks of a job on this node. */
#include "record/ranks.h"

#include <errno.h>
#include <poll.h>

#include "base/clock.h"
#include "command/privilege.h"
#include "record/launch.h"

#define MEETING_TIMEOUT_NS (30 * EUSTALL_SECOND)

static struct eustall_error *launch_as_guest(const struct record_settings *settings,
					     const struct eustall_invitation *invitation,
					     struct eustall_child *child)
{
	struct eustall_words environment EUSTALL_CLEANUP(eustall_words_deinit) = { 0 };
	struct eustall_words words EUSTALL_CLEANUP(eustall_words_deinit) = { 0 };
	char *const *command = settings->command;
	if (invitation->library_path[0] && !settings->no_symbols) {
		EUSTALL_TRY(eustall_hook_environment(invitation->library_path,
						     invitation->collector_address, &environment));
		EUSTALL_TRY(eustall_hook_command(invitation->library_path,
						 invitation->collector_address, command, &words));
		command = words.list.items;
	}
	/* Launchers join the output of all ranks. */
	EUSTALL_TRY(divert_command_output(settings));
	EUSTALL_TRY(eustall_child_prepare(child, settings->command));
	EUSTALL_TRY(eustall_child_catch_signals(child));
	struct eustall_error *error =
		eustall_child_launch(child, command, environment.list.items, true);
	if (error)
		child->status = status_of_failed_launch(error);
	return error;
}

static void follow_as_guest(struct eustall_child *child, int *connection)
{
	while (child->pid) {
		struct pollfd polls[] = { { child->signal_fd, POLLIN }, { *connection, POLLIN } };
		poll(polls, EUSTALL_ARRAY_SIZE(polls), -1);
		int signal = polls[1].revents ? eustall_guest_take_signal(connection) : 0;
		if (signal)
			kill(child->pid, signal);
		eustall_child_next_signal(child, &(struct signalfd_siginfo){ 0 });
		eustall_child_has_ended(child);
	}
}

/* Only a parent can learn how a process ended, so a guest stays, and then ends in the same way. */
static int run_as_guest(const struct record_settings *settings, struct eustall_meeting *meeting)
{
	struct eustall_child child = { .status = STATUS_RECORDER_FAILED, .signal_fd = -1 };
	struct eustall_error *error = NULL;
	/* The host's options count, but never against a rank's wish to keep its data. */
	if (settings->no_arguments || settings->no_launches)
		eustall_hook_withhold_arguments(meeting->invitation.collector_address);
	if (!settings->command_count)
		child.status = STATUS_OK;
	else if (eustall_privilege_drop_from_file())
		error = launch_as_guest(settings, &meeting->invitation, &child);
	else
		error = eustall_error_os(errno, "cannot give up privilege");
	if (error)
		fail(error);
	follow_as_guest(&child, &meeting->connection);
	eustall_guest_leave(meeting->connection, child.status);
	eustall_child_deinit(&child);
	eustall_child_share_fate(&child);
	return child.status;
}

static int run_unrecorded(const struct record_settings *settings)
{
	say("this rank is not recorded: the node's recording is over, or does not answer");
	if (!settings->command_count)
		return STATUS_OK;
	int status = STATUS_RECORDER_FAILED;
	struct eustall_error *error = divert_command_output(settings);
	if (!error) {
		error = eustall_launch_in_place(settings->command);
		status = status_of_failed_launch(error);
	}
	fail(error);
	return status;
}

bool meet_ranks(const struct record_settings *settings, struct eustall_host **ret, int *status)
{
	struct eustall_meeting meeting;
	struct eustall_error *error = eustall_job_meet(MEETING_TIMEOUT_NS, &meeting);
	*ret = meeting.host;
	*status = STATUS_RECORDER_FAILED;
	if (error)
		fail(error);
	else if (meeting.role == EUSTALL_ROLE_GUEST)
		*status = run_as_guest(settings, &meeting);
	else if (meeting.role == EUSTALL_ROLE_LEFT_OUT)
		*status = run_unrecorded(settings);
	else
		return true;
	return false;
}

struct eustall_error *invite_ranks(struct eustall_host *host, const struct gpu_code *code)
{
	struct eustall_invitation invitation = { 0 };
	if (code->source.context) {
		snprintf(invitation.library_path, sizeof(invitation.library_path), "%s",
			 code->library.path);
		snprintf(invitation.collector_address, sizeof(invitation.collector_address), "%s",
			 eustall_collector_address(code->collector));
	}
	return eustall_host_open(host, &invitation);
}
