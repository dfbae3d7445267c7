#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/epoll.h>

#include "base/array.h"
#include "base/clock.h"
#include "base/socket.h"
#include "job/wire.h"

/* For the launcher to start a missing rank after the others have ended. */
#define ARRIVAL_NS (3 * EUSTALL_SECOND)
/* The other ranks may be waiting for the failed one until the launcher ends them. */
#define FAILURE_GRACE_NS (10 * EUSTALL_SECOND)
#define SCAN_INTERVAL_NS (500 * EUSTALL_MS)
#define REQUEST_TIMEOUT_MS 5000

struct guest {
	struct eustall_job_request rank;
	/** -1 once it has ended. */
	int connection;
	bool is_admitted;
};

struct eustall_host {
	struct eustall_rank rank;
	struct eustall_invitation invitation;
	int listener;
	/** An epoll set of the admitted guests' connections. */
	int ends_fd;
	pthread_t thread;
	bool has_thread;
	atomic_bool stopping;

	pthread_mutex_t lock;
	EUSTALL_ARRAY(struct guest) guests;
	uint32_t joined_count;
	bool closed;

	int64_t own_end_ns;
	int64_t scanned_ns;
	/** When a rank was last seen to exist. */
	int64_t last_sign_ns;
};

struct eustall_error *eustall_host_create(int listener, const struct eustall_rank *rank,
					  struct eustall_host **ret)
{
	*ret = malloc(sizeof(**ret));
	if (!*ret) {
		close(listener);
		return eustall_error_nomem();
	}
	**ret = (struct eustall_host){
		.rank = *rank,
		.listener = listener,
		.ends_fd = epoll_create1(EPOLL_CLOEXEC),
		.lock = PTHREAD_MUTEX_INITIALIZER,
	};
	return (*ret)->ends_fd < 0 ? eustall_error_os(errno, "cannot watch the other ranks") : NULL;
}

static bool has_joined(const struct eustall_host *host, uint32_t number)
{
	for (size_t i = 0; i < host->guests.count; i++)
		if (host->guests.items[i].rank.number == number)
			return true;
	return number == host->rank.number;
}

/* There must be room in the list, which takes over the connection. */
static void admit(struct eustall_host *host, int connection, struct eustall_job_request rank)
{
	struct guest guest = { rank, connection };
	/* A rank's second `eustall record` belongs to the next recording, and waits for it. */
	if (!has_joined(host, rank.number)) {
		struct epoll_event event = { EPOLLIN };
		guest.is_admitted = !host->closed && epoll_ctl(host->ends_fd, EPOLL_CTL_ADD,
							       connection, &event) == 0;
		struct eustall_job_reply reply = { guest.is_admitted, host->invitation };
		/* A rank that has given up waiting runs unrecorded, and has not failed. */
		if (send(connection, &reply, sizeof(reply), MSG_NOSIGNAL) < 0) {
			epoll_ctl(host->ends_fd, EPOLL_CTL_DEL, connection, NULL);
			guest.is_admitted = false;
		}
		host->joined_count++;
	}
	host->guests.items[host->guests.count++] = guest;
}

static void answer(struct eustall_host *host, int connection)
{
	struct eustall_job_request rank;
	struct pollfd request = { .fd = connection, .events = POLLIN };
	bool kept = false;
	if (eustall_socket_peer(connection).uid == geteuid() &&
	    poll(&request, 1, REQUEST_TIMEOUT_MS) > 0 &&
	    recv(connection, &rank, sizeof(rank), 0) == sizeof(rank)) {
		pthread_mutex_lock(&host->lock);
		/* Without memory the guest is turned away, and asks again. */
		struct eustall_error *error = EUSTALL_RESERVE(&host->guests, 1);
		kept = !error;
		if (kept)
			admit(host, connection, rank);
		eustall_error_destroy(error);
		pthread_mutex_unlock(&host->lock);
	}
	if (!kept)
		close(connection);
}

static void *serve(void *argument)
{
	struct eustall_host *host = argument;
	struct pollfd listener = { .fd = host->listener, .events = POLLIN };
	while (!host->stopping) {
		poll(&listener, 1, -1);
		int connection = eustall_socket_accept(host->listener);
		if (connection >= 0)
			answer(host, connection);
		else if (!host->stopping)
			poll(NULL, 0, 10); /* Out of descriptors: do not spin. */
	}
	return NULL;
}

struct eustall_error *eustall_host_open(struct eustall_host *host,
					const struct eustall_invitation *invitation)
{
	host->invitation = *invitation;
	sigset_t all;
	sigset_t before;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &before);
	int code = pthread_create(&host->thread, NULL, serve, host);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	host->has_thread = code == 0;
	return code ? eustall_error_os(code, "cannot start a thread for the other ranks") : NULL;
}

static bool is_running(const struct guest *guest)
{
	return guest->is_admitted && guest->connection >= 0;
}

int eustall_host_fd(const struct eustall_host *host)
{
	return host->ends_fd;
}

void eustall_host_take_ends(struct eustall_host *host, eustall_guest_end_callback *callback,
			    void *context)
{
	pthread_mutex_lock(&host->lock);
	for (size_t i = 0; i < host->guests.count; i++) {
		struct guest *guest = &host->guests.items[i];
		/* Nothing else keeps a guest from sending its command's status. */
		int status = 128 + SIGKILL;
		if (!is_running(guest) ||
		    (recv(guest->connection, &status, sizeof(status), 0) < 0 && errno == EAGAIN))
			continue;
		callback(context, guest->rank.job_wide_number, status);
		epoll_ctl(host->ends_fd, EPOLL_CTL_DEL, guest->connection, NULL);
		close(guest->connection);
		guest->connection = -1;
	}
	pthread_mutex_unlock(&host->lock);
}

static bool is_in_job(const struct eustall_host *host, pid_t pid, struct eustall_rank *ret)
{
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = eustall_rank_of(pid, ret);
	return !error && strcmp(ret->job.hex, host->rank.job.hex) == 0;
}

bool eustall_host_owns(const struct eustall_host *host, pid_t pid)
{
	return is_in_job(host, pid, &(struct eustall_rank){ 0 });
}

/* Only the launcher's own children count, so that a stray daemon cannot hold the job up. */
static bool absent_rank_exists(const struct eustall_host *host)
{
	DIR *processes = opendir("/proc");
	if (!processes)
		return false;
	bool found = false;
	for (struct dirent *entry; !found && (entry = readdir(processes));) {
		struct eustall_process process;
		struct eustall_rank rank;
		found = eustall_process_inspect((pid_t)strtol(entry->d_name, NULL, 10), &process) &&
			process.parent == host->rank.launcher &&
			is_in_job(host, process.pid, &rank) && !has_joined(host, rank.number);
	}
	closedir(processes);
	return found;
}

static bool others_remain(struct eustall_host *host, int64_t now_ns)
{
	for (size_t i = 0; i < host->guests.count; i++) {
		if (is_running(&host->guests.items[i])) {
			host->last_sign_ns = now_ns;
			return true;
		}
	}
	if (host->rank.count && host->joined_count + 1 >= host->rank.count)
		return false;
	if (now_ns - host->scanned_ns > SCAN_INTERVAL_NS) {
		host->scanned_ns = now_ns;
		if (absent_rank_exists(host))
			host->last_sign_ns = now_ns;
	}
	return now_ns - host->last_sign_ns < ARRIVAL_NS;
}

/* Hydra learns that a rank left without MPI_Finalize only when this socket closes. */
static void leave_process_manager(void)
{
	const char *number = getenv("PMI_FD");
	int fd = number ? (int)strtol(number, NULL, 10) : -1;
	/* Only an inherited descriptor lacks FD_CLOEXEC. */
	if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
		close(fd);
}

enum eustall_job_state eustall_host_poll(struct eustall_host *host, bool own_command_failed)
{
	int64_t now_ns = eustall_now_ns();
	if (!host->own_end_ns) {
		host->own_end_ns = host->last_sign_ns = now_ns;
		if (!own_command_failed)
			leave_process_manager();
	}

	pthread_mutex_lock(&host->lock);
	enum eustall_job_state state = EUSTALL_JOB_RUNNING;
	if (!others_remain(host, now_ns))
		state = EUSTALL_JOB_ENDED;
	else if (own_command_failed && now_ns - host->own_end_ns > FAILURE_GRACE_NS)
		state = EUSTALL_JOB_ABANDONED;
	host->closed |= state != EUSTALL_JOB_RUNNING;
	pthread_mutex_unlock(&host->lock);
	return state;
}

void eustall_host_close(struct eustall_host *host)
{
	pthread_mutex_lock(&host->lock);
	host->closed = true;
	pthread_mutex_unlock(&host->lock);
}

bool eustall_host_signal_guests(struct eustall_host *host, int signal)
{
	bool any = false;
	pthread_mutex_lock(&host->lock);
	for (size_t i = 0; i < host->guests.count; i++) {
		const struct guest *guest = &host->guests.items[i];
		if (signal && is_running(guest))
			send(guest->connection, &signal, sizeof(signal), MSG_NOSIGNAL);
		any |= is_running(guest);
	}
	pthread_mutex_unlock(&host->lock);
	return any;
}

void eustall_host_destroy(struct eustall_host *host)
{
	if (!host)
		return;
	host->stopping = true;
	shutdown(host->listener, SHUT_RDWR);
	if (host->has_thread)
		pthread_join(host->thread, NULL);
	close(host->listener);
	close_at_scope_end(&host->ends_fd);
	for (size_t i = 0; i < host->guests.count; i++)
		if (host->guests.items[i].connection >= 0)
			close(host->guests.items[i].connection);
	free(host->guests.items);
	free(host);
}
