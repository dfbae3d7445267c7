#include <signal.h>
#include <sys/mman.h>

#include "base/worker.h"
#include "unit.h"

#define LIMIT_MS 10000

/* Shared with the children. */
struct script {
	int signal;
	int deaths_left;
	int request_count;
};

static void echo_or_die(void *context, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	struct script *script = context;
	script->request_count++;
	if (script->deaths_left-- > 0)
		raise(script->signal);
	eustall_buffer_put_string(reply, eustall_cursor_string(request));
}

/* Returns whether the worker answered, and checks how often the request reached a child. */
static bool ask(struct eustall_worker *worker, int signal, int deaths, int expected_request_count)
{
	struct script *script = worker->context;
	*script = (struct script){ signal, deaths };
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_string(&request, "module");
	bool answered = false;
	assert_ok(eustall_worker_ask(worker, &request, LIMIT_MS, &reply, &answered));
	assert_int_equal(script->request_count, expected_request_count);
	struct eustall_cursor echo = { .data = reply.data, .size = reply.size };
	assert_string_equal(eustall_cursor_string(&echo), answered ? "module" : "");
	return answered;
}

static struct eustall_worker new_worker(void)
{
	void *script = mmap(NULL, sizeof(struct script), PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	assert_true(script != MAP_FAILED);
	return (struct eustall_worker){ .serve = echo_or_die, .context = script };
}

TEST(each_request_outlives_one_kill)
{
	struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = new_worker();
	assert_true(ask(&worker, SIGKILL, 1, 2));
	assert_true(ask(&worker, SIGKILL, 1, 2));
	assert_true(ask(&worker, SIGALRM, 1, 2));
}

TEST(signals_between_requests_cost_nothing)
{
	struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = new_worker();
	assert_true(ask(&worker, 0, 0, 1));
	for (int signal = 1; signal <= SIGSYS; signal++) {
		if (signal == SIGSTOP)
			continue;
		kill(worker.pid, signal);
		assert_true(ask(&worker, 0, 0, 1));
	}
}

TEST(a_request_that_is_always_killed_is_given_up)
{
	struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = new_worker();
	assert_false(ask(&worker, SIGKILL, 9, 2));
	assert_true(ask(&worker, SIGKILL, 1, 2));
}

TEST(a_request_that_runs_out_of_time_is_not_repeated)
{
	struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = new_worker();
	assert_false(ask(&worker, SIGPROF, 1, 1));
	assert_true(ask(&worker, SIGPROF, 0, 1));
}

TEST(a_kill_is_outlived_where_children_leave_no_status)
{
	struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = new_worker();
	signal(SIGCHLD, SIG_IGN);
	bool answered = ask(&worker, SIGKILL, 1, 2);
	signal(SIGCHLD, SIG_DFL);
	assert_true(answered);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_request_outlives_one_kill),
		cmocka_unit_test(signals_between_requests_cost_nothing),
		cmocka_unit_test(a_request_that_is_always_killed_is_given_up),
		cmocka_unit_test(a_request_that_runs_out_of_time_is_not_repeated),
		cmocka_unit_test(a_kill_is_outlived_where_children_leave_no_status),
	};
	return cmocka_run_group_tests(tests, NULL, NULL);
}
