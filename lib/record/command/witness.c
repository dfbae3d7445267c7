#include "command/witness.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "command/privilege.h"

#define NAME "signal-witness"
#define EVERY_SIGNAL 0
#define NO_SENDER (-1)
/* It answers at once, unless someone has stopped it. */
#define ANSWER_TIMEOUT_MS 2000

/* `pkill eustall` does not reach the command, and `pkill -f` with the command's name does. */
static void take_name(char *const *command)
{
	prctl(PR_SET_NAME, NAME);
	size_t room = (size_t)(command[0] - program_invocation_name);
	for (size_t i = 0; i < room; i++)
		program_invocation_name[i] = (char)(i < strlen(NAME) ? NAME[i] : ' ');
}

static pid_t take_pending(int signal)
{
	sigset_t set;
	sigfillset(&set);
	if (signal != EVERY_SIGNAL) {
		sigemptyset(&set);
		sigaddset(&set, signal);
	}
	siginfo_t info;
	return sigtimedwait(&set, &info, &(struct timespec){ 0 }) > 0 ? info.si_pid : NO_SENDER;
}

static _Noreturn void serve(int fd, char *const *command)
{
	take_name(command);
	/* It must not keep the command's pipes open. */
	dup2(fd, STDIN_FILENO);
	closefrom(STDIN_FILENO + 1);
	if (!eustall_privilege_drop_from_file())
		_exit(1);
	for (int signal; TEMP_FAILURE_RETRY(recv(STDIN_FILENO, &signal, sizeof(signal), 0)) > 0;) {
		pid_t sender = take_pending(signal);
		while (signal == EVERY_SIGNAL && sender != NO_SENDER)
			sender = take_pending(signal);
		send(STDIN_FILENO, &sender, sizeof(sender), MSG_NOSIGNAL);
	}
	_exit(0);
}

struct eustall_error *eustall_witness_start(struct eustall_witness *witness, char *const *command)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) < 0)
		return eustall_error_os(errno, "cannot make a socket");
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	pid_t pid = fork();
	if (pid == 0)
		serve(ends[1], command);
	int os_code = errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	close(ends[1]);
	if (pid < 0) {
		close(ends[0]);
		return eustall_error_os(os_code, "cannot start a process");
	}
	*witness = (struct eustall_witness){ pid, ends[0] };
	return NULL;
}

void eustall_witness_deinit(struct eustall_witness *witness)
{
	if (!witness->pid)
		return;
	close(witness->fd);
	kill(witness->pid, SIGKILL);
	waitpid(witness->pid, NULL, 0);
	witness->pid = 0;
}

static pid_t ask(const struct eustall_witness *witness, int signal)
{
	pid_t sender;
	/* An answer that came too late is not this one's. */
	while (witness->pid && recv(witness->fd, &sender, sizeof(sender), MSG_DONTWAIT) > 0)
		continue;
	bool answered = witness->pid &&
			send(witness->fd, &signal, sizeof(signal), MSG_NOSIGNAL) > 0 &&
			poll(&(struct pollfd){ witness->fd, POLLIN }, 1, ANSWER_TIMEOUT_MS) > 0 &&
			recv(witness->fd, &sender, sizeof(sender), 0) == sizeof(sender);
	return answered ? sender : NO_SENDER;
}

bool eustall_witness_saw(const struct eustall_witness *witness, int signal, pid_t sender)
{
	return ask(witness, signal) == sender;
}

void eustall_witness_forget(const struct eustall_witness *witness)
{
	ask(witness, EVERY_SIGNAL);
}
