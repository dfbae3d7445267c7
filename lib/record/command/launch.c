#include "command/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "command/environment.h"

/* Launchers signal a job's processes one by one, which takes them a moment. */
#define BROADCAST_MS 30

struct eustall_error *eustall_child_prepare(struct eustall_child *child, char *const *command)
{
	/* If this is ignored, the command's status is thrown away. */
	child->ignored_sigchld = signal(SIGCHLD, SIG_DFL) == SIG_IGN;
	return command[0] ? eustall_witness_start(&child->witness, command) : NULL;
}

void eustall_child_deinit(struct eustall_child *child)
{
	eustall_witness_deinit(&child->witness);
	close_at_scope_end(&child->signal_fd);
}

struct eustall_error *eustall_child_catch_signals(struct eustall_child *child)
{
	static const int our_own[] = { SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTTIN, SIGTTOU };
	sigset_t caught;
	sigfillset(&caught);
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(our_own); i++)
		sigdelset(&caught, our_own[i]);
	pthread_sigmask(SIG_BLOCK, &caught, &child->original_mask);
	child->signal_fd = signalfd(-1, &caught, SFD_CLOEXEC | SFD_NONBLOCK);
	return child->signal_fd < 0 ? eustall_error_os(errno, "cannot catch signals") : NULL;
}

static struct eustall_error *cannot_run(int os_code, char *const *command)
{
	return eustall_error_os(os_code, "cannot run %s", command[0]);
}

struct eustall_error *eustall_launch_in_place(char *const *command)
{
	char **environment EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_environment_list(NULL, &environment));
	eustall_environment_restore_stack_limit();
	execvpe(command[0], command, environment);
	return cannot_run(errno, command);
}

/* The capabilities of our file end with the exec. `parent` is 0 if it is to outlive us. */
static _Noreturn void become_command(const struct eustall_child *child, char *const *command,
				     char *const *environment, pid_t parent, int failure_fd)
{
	if (parent && (prctl(PR_SET_PDEATHSIG, SIGKILL) < 0 || getppid() != parent))
		_exit(1);
	if (child->ignored_sigchld)
		signal(SIGCHLD, SIG_IGN);
	sigprocmask(SIG_SETMASK, &child->original_mask, NULL);
	execvpe(command[0], command, environment);
	int os_code = errno;
	_exit(write(failure_fd, &os_code, sizeof(os_code)) < 0);
}

struct eustall_error *eustall_child_launch(struct eustall_child *child, char *const *command,
					   char *const *extra_environment, bool dies_with_us)
{
	char **environment EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_environment_list(extra_environment, &environment));
	eustall_environment_restore_stack_limit();
	int ends[2];
	if (pipe2(ends, O_CLOEXEC) < 0)
		return cannot_run(errno, command);
	int failure_fd EUSTALL_AUTO(close) = ends[0];

	/* What was sent before the command exists must still be passed on. */
	eustall_witness_forget(&child->witness);
	pid_t parent = dies_with_us ? getpid() : 0;
	pid_t pid = fork();
	if (pid == 0)
		become_command(child, command, environment, parent, ends[1]);
	int os_code = errno;
	close(ends[1]);
	if (pid < 0)
		return cannot_run(os_code, command);
	if (read(failure_fd, &os_code, sizeof(os_code)) > 0) {
		waitpid(pid, NULL, 0);
		return cannot_run(os_code, command);
	}
	child->pid = pid;
	return NULL;
}

/* Such as a closed pipe or a limit of CPU time, which the command has its own of. */
static bool is_our_own(const struct signalfd_siginfo *info)
{
	return info->ssi_signo == SIGCHLD || (pid_t)info->ssi_pid == getpid() ||
	       (info->ssi_signo == SIGXCPU && info->ssi_code == SI_KERNEL);
}

static sigset_t set_of(int signal)
{
	sigset_t set;
	sigemptyset(&set);
	sigaddset(&set, signal);
	return set;
}

/* A stop and a continuation cancel each other while pending, in the witness too. */
static bool is_cancelled(int signal)
{
	sigset_t pending;
	sigpending(&pending);
	return (signal == SIGTSTP && sigismember(&pending, SIGCONT)) ||
	       (signal == SIGCONT && sigismember(&pending, SIGTSTP));
}

static void pass_on(const struct eustall_child *child, const struct signalfd_siginfo *info)
{
	int signal = (int)info->ssi_signo;
	/* What the command sends to its parent or its group must not come back to it. */
	bool is_from_command = (pid_t)info->ssi_pid == child->pid;
	if (info->ssi_code == SI_QUEUE) {
		if (!is_from_command)
			sigqueue(child->pid, signal, (union sigval){ .sival_int = info->ssi_int });
		return;
	}
	poll(NULL, 0, BROADCAST_MS);
	bool was_broadcast = eustall_witness_saw(&child->witness, signal, (pid_t)info->ssi_pid);
	/* A second one in the meantime has merged with the first in the witness. */
	sigset_t set = set_of(signal);
	if (was_broadcast && signal < SIGRTMIN)
		sigtimedwait(&set, NULL, &(struct timespec){ 0 });
	if (!is_from_command && !is_cancelled(signal) &&
	    (!was_broadcast || getpgid(child->pid) != getpgrp()))
		kill(child->pid, signal);
}

bool eustall_child_next_signal(struct eustall_child *child, struct signalfd_siginfo *ret)
{
	if (read(child->signal_fd, ret, sizeof(*ret)) <= 0)
		return false;
	if (child->pid && !is_our_own(ret))
		pass_on(child, ret);
	if (ret->ssi_signo == SIGTSTP || ret->ssi_signo == SIGCONT)
		child->owes_stop = ret->ssi_signo == SIGTSTP;
	return true;
}

/* Take the signal's own action, although it is caught. */
static void obey(int signal)
{
	sigset_t set = set_of(signal);
	raise(signal);
	pthread_sigmask(SIG_UNBLOCK, &set, NULL);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
}

bool eustall_child_has_ended(struct eustall_child *child)
{
	for (int raw;
	     child->pid && waitpid(child->pid, &raw, WNOHANG | WUNTRACED | WCONTINUED) > 0;) {
		child->is_stopped = WIFSTOPPED(raw);
		if (!WIFEXITED(raw) && !WIFSIGNALED(raw))
			continue;
		child->pid = 0;
		child->owes_stop = false;
		child->fatal_signal = WIFSIGNALED(raw) ? WTERMSIG(raw) : 0;
		child->status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
		return true;
	}
	/* The shell waits for us, and must see that its job has stopped. */
	if (child->owes_stop && (child->is_stopped || !child->pid) && !is_cancelled(SIGTSTP)) {
		child->owes_stop = false;
		obey(SIGTSTP);
	}
	return false;
}

void eustall_child_share_fate(const struct eustall_child *child)
{
	if (!child->fatal_signal)
		return;
	/* Our core would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(child->fatal_signal, SIG_DFL);
	obey(child->fatal_signal);
}
