#include "base/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/wait.h>

#define WALL_TIME_FACTOR 100
#define PREPARE_LIMIT_MS 1000

/* Precedes each request and each reply. */
struct header {
	uint64_t size_bytes;
	uint32_t cpu_limit_ms;
	uint32_t out_of_memory;
};

static bool send_all(int socket, const void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t sent = send(socket, (const char *)data + done, size - done, MSG_NOSIGNAL);
		if (sent < 0 && errno != EINTR)
			return false;
		done += (size_t)EUSTALL_MAX(sent, 0);
	}
	return true;
}

static bool receive_all(int socket, void *data, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = recv(socket, (char *)data + done, size - done, 0);
		if (got == 0 || (got < 0 && errno != EINTR))
			return false;
		done += (size_t)EUSTALL_MAX(got, 0);
	}
	return true;
}

static bool send_message(int socket, const struct eustall_buffer *body, uint32_t cpu_limit_ms)
{
	struct header header = { body->failed ? 0 : body->size, cpu_limit_ms, body->failed };
	return send_all(socket, &header, sizeof(header)) &&
	       send_all(socket, body->data, header.size_bytes);
}

/* A lack of memory on either side leaves `body` failed. */
static bool receive_body(int socket, const struct header *header, struct eustall_buffer *body)
{
	body->size = 0;
	uint8_t *room = eustall_buffer_reserve(body, header->size_bytes + 1);
	body->failed |= header->out_of_memory;
	if (body->failed || !receive_all(socket, room, header->size_bytes))
		return false;
	body->size = header->size_bytes;
	return true;
}

/* Leaves the child nothing of the parent's but memory: no handler, no file, no core dump. */
static int detach(int socket)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
	/* Signals to the whole job are not meant for it. It ends when its socket closes. */
	sigset_t blocked;
	sigfillset(&blocked);
	sigdelset(&blocked, SIGPROF);
	sigdelset(&blocked, SIGALRM);
	sigprocmask(SIG_SETMASK, &blocked, NULL);
	prctl(PR_SET_DUMPABLE, 0);

	int kept = STDERR_FILENO + 1;
	dup2(socket, kept);
	closefrom(kept + 1);
	for (int fd = 0; fd < kept; fd++) {
		close(fd);
		open("/dev/null", O_RDWR);
	}
	return kept;
}

/* The alarm is for a child that waits for a lock which another thread held when it was forked. */
static void limit_time(uint32_t cpu_limit_ms)
{
	struct itimerval limit = { .it_value = { cpu_limit_ms / 1000,
						 cpu_limit_ms % 1000 * 1000 } };
	setitimer(ITIMER_PROF, &limit, NULL);
	/* Without a limit, SIGPROF can only be a signal to the whole job. */
	signal(SIGPROF, cpu_limit_ms ? SIG_DFL : SIG_IGN);
	alarm(cpu_limit_ms / 1000.0 * WALL_TIME_FACTOR);
}

__attribute__((noreturn)) static void run_child(const struct eustall_worker *worker, int socket)
{
	struct eustall_buffer request = { 0 };
	struct eustall_buffer reply = { 0 };
	struct header header;
	limit_time(PREPARE_LIMIT_MS);
	if (worker->prepare && worker->prepare())
		_exit(1);
	limit_time(0);
	while (receive_all(socket, &header, sizeof(header))) {
		limit_time(header.cpu_limit_ms);
		if (!receive_body(socket, &header, &request))
			break;
		reply.size = 0;
		worker->serve(
			worker->context,
			&(struct eustall_cursor){ .data = request.data, .size = request.size },
			&reply);
		limit_time(0);
		send_message(socket, &reply, 0);
	}
	if (request.failed)
		send_message(socket, &request, 0);
	_exit(0);
}

struct eustall_error *eustall_worker_start(struct eustall_worker *worker)
{
	int ends[2];
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return eustall_error_os(errno, "cannot start a process");
	int child_end EUSTALL_AUTO(close) = ends[1];
	pid_t pid = fork();
	if (pid == 0) {
		close(ends[0]);
		run_child(worker, detach(child_end));
	}
	if (pid < 0) {
		int code = errno;
		close(ends[0]);
		return eustall_error_os(code, "cannot start a process");
	}
	worker->pid = pid;
	worker->socket = ends[0];
	return NULL;
}

bool eustall_worker_is_ready(const struct eustall_worker *worker, int timeout_ms)
{
	return !worker->pid || poll(&(struct pollfd){ worker->socket, POLLIN }, 1, timeout_ms) > 0;
}

struct eustall_error *eustall_worker_send(struct eustall_worker *worker,
					  const struct eustall_buffer *request,
					  uint32_t cpu_limit_ms)
{
	if (request->failed || worker->is_outdated)
		eustall_worker_deinit(worker);
	worker->is_outdated = false;
	EUSTALL_TRY(eustall_buffer_check(request));
	if (!worker->pid)
		EUSTALL_TRY(eustall_worker_start(worker));
	/* If this fails the child has gone, perhaps after saying why. */
	send_message(worker->socket, request, cpu_limit_ms);
	return NULL;
}

/* Returns whether the child is known to have run out of CPU time. */
static bool end_child(struct eustall_worker *worker)
{
	/* While its end of the socket is open, the pid is still its own, and it may be stuck. */
	if (poll(&(struct pollfd){ worker->socket, POLLRDHUP }, 1, 0) == 0)
		kill(worker->pid, SIGKILL);
	/* Unlike close(), this reaches the child even if another process holds a copy. */
	shutdown(worker->socket, SHUT_RDWR);
	close(worker->socket);
	int status;
	bool has_status = TEMP_FAILURE_RETRY(waitpid(worker->pid, &status, 0)) > 0;
	worker->pid = 0;
	return has_status && WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF;
}

enum eustall_worker_outcome eustall_worker_receive(struct eustall_worker *worker,
						   struct eustall_buffer *reply)
{
	bool was_second_try = worker->is_second_try;
	worker->is_second_try = false;
	if (!worker->pid)
		return EUSTALL_WORKER_FAILED;
	struct header header;
	if (receive_all(worker->socket, &header, sizeof(header)) &&
	    receive_body(worker->socket, &header, reply))
		return EUSTALL_WORKER_ANSWERED;
	worker->is_second_try = !end_child(worker) && !reply->failed && !was_second_try;
	return worker->is_second_try ? EUSTALL_WORKER_DIED : EUSTALL_WORKER_FAILED;
}

struct eustall_error *eustall_worker_ask(struct eustall_worker *worker,
					 const struct eustall_buffer *request,
					 uint32_t cpu_limit_ms, struct eustall_buffer *reply,
					 bool *answered_ret)
{
	struct eustall_error *error;
	enum eustall_worker_outcome outcome;
	do {
		/* An error leaves no child, and so ends the loop. */
		error = eustall_worker_send(worker, request, cpu_limit_ms);
		outcome = eustall_worker_receive(worker, reply);
	} while (outcome == EUSTALL_WORKER_DIED);
	*answered_ret = outcome == EUSTALL_WORKER_ANSWERED;
	return error ? error : eustall_buffer_check(reply);
}

void eustall_worker_deinit(struct eustall_worker *worker)
{
	if (worker->pid)
		end_child(worker);
}
