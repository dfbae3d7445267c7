/* Shares the recording with the other ranks of a job on this node. */
#include "base/clock.h"
#include "command/launch.h"
#include "record/record.h"

#define MEETING_TIMEOUT_NS (30 * EUSTALL_SECOND)

/* Returns only on failure. */
static struct eustall_error *become_command(const struct record_settings *settings,
					    const struct eustall_invitation *invitation,
					    int *status)
{
	struct eustall_words environment EUSTALL_CLEANUP(eustall_words_deinit) = { 0 };
	struct eustall_words words EUSTALL_CLEANUP(eustall_words_deinit) = { 0 };
	char *const *command = settings->command;
	if (invitation->library_path[0] && !settings->no_symbols) {
		EUSTALL_TRY(eustall_hook_environment(invitation->library_path,
						     invitation->collector_address, &environment));
		EUSTALL_TRY(eustall_hook_command(invitation->library_path, command, &words));
		command = words.list.items;
	}
	/* Launchers join the output of all ranks. */
	EUSTALL_TRY(divert_command_output(settings));

	struct eustall_error *error = eustall_launch_in_place(command, environment.list.items);
	*status = status_of_failed_launch(error);
	return error;
}

bool meet_ranks(const struct record_settings *settings, struct eustall_host **ret, int *status)
{
	struct eustall_meeting meeting;
	struct eustall_error *error = eustall_job_meet(MEETING_TIMEOUT_NS, &meeting);
	*ret = meeting.host;
	*status = error ? STATUS_RECORDER_FAILED : STATUS_OK;
	if (!error && (meeting.role == EUSTALL_ROLE_ALONE || meeting.role == EUSTALL_ROLE_HOST))
		return true;

	if (!error && meeting.role == EUSTALL_ROLE_LEFT_OUT)
		say("this rank is not recorded: the node's recording is over, or does not answer");
	if (!error && settings->command_count) {
		*status = STATUS_RECORDER_FAILED;
		error = become_command(settings, &meeting.invitation, status);
	}
	if (error)
		fail(error);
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
