#include <errno.h>
#include <poll.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/socket.h"
#include "job/wire.h"

/* Another user can take a name first. All ranks then move on to the next. */
#define NAME_COUNT 8
/* A host listens right after binding, so a name that stays mute this long is not a host's. */
#define MUTE_NS EUSTALL_SECOND
#define RETRY_MS 10
#define FAILURE_WRITTEN_MS 1000

enum attempt {
	ATTEMPT_SETTLED,
	/** The host went away; one of the waiting ranks will take its place. */
	ATTEMPT_HOST_LEFT,
	ATTEMPT_NAME_MUTE,
	ATTEMPT_NAME_FOREIGN,
};

static enum attempt ask_host(int *connection, const struct eustall_rank *rank, int64_t deadline_ns,
			     struct eustall_meeting *meeting)
{
	struct eustall_job_request request = { rank->number, rank->job_wide_number };
	if (send(*connection, &request, sizeof(request), MSG_NOSIGNAL) < 0)
		return ATTEMPT_HOST_LEFT;
	struct pollfd answer = { .fd = *connection, .events = POLLIN };
	while (poll(&answer, 1, 100) <= 0)
		if (eustall_now_ns() > deadline_ns)
			return ATTEMPT_SETTLED;

	struct eustall_job_reply reply;
	if (recv(*connection, &reply, sizeof(reply), 0) != sizeof(reply))
		return ATTEMPT_HOST_LEFT;
	if (!reply.is_recording)
		return ATTEMPT_SETTLED;
	meeting->role = EUSTALL_ROLE_GUEST;
	meeting->invitation = reply.invitation;
	meeting->connection = *connection;
	*connection = -1;
	return ATTEMPT_SETTLED;
}

static struct eustall_error *try_name(const char *name, const struct eustall_rank *rank,
				      int64_t deadline_ns, struct eustall_meeting *meeting,
				      enum attempt *ret)
{
	int fd EUSTALL_AUTO(close) = eustall_socket();
	if (fd >= 0 && eustall_socket_listen(fd, name)) {
		int listener = fd;
		fd = -1;
		*ret = ATTEMPT_SETTLED;
		meeting->role = EUSTALL_ROLE_HOST;
		return eustall_host_create(listener, rank, &meeting->host);
	}
	if (errno != EADDRINUSE)
		return eustall_error_os(errno,
					"cannot make a socket to meet the job's other ranks");

	if (!eustall_socket_connect(fd, name))
		*ret = ATTEMPT_NAME_MUTE;
	else if (eustall_socket_peer(fd).uid != geteuid())
		*ret = ATTEMPT_NAME_FOREIGN;
	else
		*ret = ask_host(&fd, rank, deadline_ns, meeting);
	return NULL;
}

struct eustall_error *eustall_job_meet(int64_t timeout_ns, struct eustall_meeting *ret)
{
	*ret = (struct eustall_meeting){ .role = EUSTALL_ROLE_ALONE, .connection = -1 };
	struct eustall_rank rank;
	EUSTALL_TRY(eustall_rank_of(getpid(), &rank));
	if (rank.count == 1)
		return NULL;

	ret->role = EUSTALL_ROLE_LEFT_OUT;
	int64_t mute_since_ns = eustall_now_ns();
	int64_t deadline_ns = mute_since_ns + timeout_ns;
	for (int index = 0; index < NAME_COUNT;) {
		char name[64];
		snprintf(name, sizeof(name), "eustall-job-%s-%d", rank.job.hex, index);
		enum attempt attempt = ATTEMPT_SETTLED;
		EUSTALL_TRY(try_name(name, &rank, deadline_ns, ret, &attempt));

		int64_t now_ns = eustall_now_ns();
		if (attempt == ATTEMPT_SETTLED || now_ns > deadline_ns)
			return NULL;
		if (attempt == ATTEMPT_NAME_MUTE && now_ns - mute_since_ns < MUTE_NS) {
			poll(NULL, 0, RETRY_MS);
			continue;
		}
		mute_since_ns = now_ns;
		index += attempt != ATTEMPT_HOST_LEFT;
	}
	return eustall_error_new(
		"cannot meet the job's other ranks: other programs hold the sockets @eustall-job-%s-*; 'ss -xap' names them",
		rank.job.hex);
}

int eustall_guest_take_signal(int *connection)
{
	int signal;
	if (recv(*connection, &signal, sizeof(signal), 0) == sizeof(signal))
		return signal;
	close(*connection);
	*connection = -1;
	return 0;
}

void eustall_guest_leave(int connection, int status)
{
	/* Some launchers kill the host as soon as they hear of a failure. */
	if (send(connection, &status, sizeof(status), MSG_NOSIGNAL) > 0 && status)
		poll(&(struct pollfd){ .fd = connection }, 1, FAILURE_WRITTEN_MS);
	close_at_scope_end(&connection);
}
