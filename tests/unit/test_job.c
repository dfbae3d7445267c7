#include "unit.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "job/job.h"

static struct eustall_meeting meet_as(const char *rank, int64_t timeout_ns)
{
	struct eustall_meeting meeting;
	setenv("PALS_LOCAL_RANKID", rank, 1);
	assert_ok(eustall_job_meet(timeout_ns, &meeting));
	return meeting;
}

static struct eustall_host *start_job(void)
{
	struct eustall_digest id;
	assert_ok(eustall_digest_random(&id));
	setenv("PALS_APID", id.hex, 1);
	setenv("PALS_LOCAL_SIZE", "3", 1);
	struct eustall_meeting meeting = meet_as("0", EUSTALL_SECOND);
	assert_int_equal(meeting.role, EUSTALL_ROLE_HOST);
	return meeting.host;
}

TEST(a_host_that_does_not_answer_holds_no_rank_up)
{
	struct eustall_host *host = start_job();
	assert_int_equal(meet_as("1", 50 * EUSTALL_MS).role, EUSTALL_ROLE_LEFT_OUT);
	eustall_host_destroy(host);
}

TEST(ranks_are_invited_until_the_recording_ends)
{
	struct eustall_host *host EUSTALL_AUTO(eustall_host_destroy) = start_job();
	assert_ok(eustall_host_open(host, &(struct eustall_invitation){ "hook", "address" }));
	struct eustall_meeting guest = meet_as("1", 60 * EUSTALL_SECOND);
	assert_int_equal(guest.role, EUSTALL_ROLE_GUEST);
	assert_string_equal(guest.invitation.collector_address, "address");

	eustall_host_close(host);
	assert_int_equal(meet_as("2", 60 * EUSTALL_SECOND).role, EUSTALL_ROLE_LEFT_OUT);
}

static bool owns_a_new_process(const struct eustall_host *host)
{
	int ends[2];
	assert_int_equal(pipe(ends), 0);
	posix_spawn_file_actions_t actions;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	pid_t pid;
	assert_int_equal(
		posix_spawnp(&pid, "yes", &actions, NULL, (char *[]){ "yes", NULL }, environ), 0);
	posix_spawn_file_actions_destroy(&actions);
	/* Its environment can be read only once exec is complete. */
	assert_int_equal(read(ends[0], &(char){ 0 }, 1), 1);

	bool owned = eustall_host_owns(host, pid);
	kill(pid, SIGKILL);
	waitpid(pid, NULL, 0);
	close(ends[0]);
	close(ends[1]);
	return owned;
}

TEST(the_processes_of_other_ranks_belong_to_the_run)
{
	struct eustall_host *host EUSTALL_AUTO(eustall_host_destroy) = start_job();
	setenv("PALS_LOCAL_RANKID", "1", 1);
	assert_true(owns_a_new_process(host));
	setenv("PALS_APID", "another job", 1);
	assert_false(owns_a_new_process(host));
}

TEST(a_batch_script_is_no_rank)
{
	unsetenv("PALS_LOCAL_RANKID");
	unsetenv("SLURM_STEP_ID");
	setenv("SLURM_JOB_ID", "7", 1);
	setenv("SLURM_LOCALID", "0", 1);
	struct eustall_meeting meeting;
	assert_ok(eustall_job_meet(EUSTALL_SECOND, &meeting));
	assert_int_equal(meeting.role, EUSTALL_ROLE_ALONE);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_host_that_does_not_answer_holds_no_rank_up),
		cmocka_unit_test(ranks_are_invited_until_the_recording_ends),
		cmocka_unit_test(the_processes_of_other_ranks_belong_to_the_run),
		cmocka_unit_test(a_batch_script_is_no_rank),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
