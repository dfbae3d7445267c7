/*
 * The ranks of a job on one node share a recording, because a tile has only one stream.
 *
 * They meet at an abstract socket named after the job. The rank that binds it is the host and
 * records. The others are guests: each waits for the host's invitation, runs its own command, and
 * tells the host how that ended. Nothing that happens to the host can hold up a guest's command.
 */
#pragma once

#include <limits.h>

#include "job/rank.h"

/** What a guest needs to hand over its GPU code. Both are empty if none is collected. */
struct eustall_invitation {
	char library_path[PATH_MAX];
	char collector_address[128];
};

enum eustall_role {
	/** Not one of several ranks. */
	EUSTALL_ROLE_ALONE,
	EUSTALL_ROLE_HOST,
	/** Sampling is on, and stays on until this process ends. */
	EUSTALL_ROLE_GUEST,
	/** The recording is over, or its host did not answer in time. */
	EUSTALL_ROLE_LEFT_OUT,
};

struct eustall_host;

struct eustall_meeting {
	enum eustall_role role;
	/** For a host, who must destroy it only after closing the streams. */
	struct eustall_host *host;
	/** For a guest. */
	struct eustall_invitation invitation;
	int connection;
};

struct eustall_error *eustall_job_meet(int64_t timeout_ns, struct eustall_meeting *ret);

/**
 * Call it when a guest's connection is readable. Gives the signal that the host has for the
 * command, or 0. If the host has gone, the connection is closed and set to -1.
 */
int eustall_guest_take_signal(int *connection);

/** Close a guest's connection, which may be -1. A failure is first given a moment to be written. */
void eustall_guest_leave(int connection, int status);

/** Let guests in, from a thread of the host's own. Call it once sampling is on. */
struct eustall_error *eustall_host_open(struct eustall_host *host,
					const struct eustall_invitation *invitation);

/** Readable when a guest has ended. */
int eustall_host_fd(const struct eustall_host *host);

/** `rank` is the number within the whole job, and `status` is as a shell gives it. */
typedef void eustall_guest_end_callback(void *context, uint32_t rank, int status);

/** Call back for each guest that has ended. Its launcher hears of that only afterwards. */
void eustall_host_take_ends(struct eustall_host *host, eustall_guest_end_callback *callback,
			    void *context);

enum eustall_job_state {
	EUSTALL_JOB_RUNNING,
	EUSTALL_JOB_ENDED,
	/** Other ranks still run, but the launcher must now hear that the host's command failed. */
	EUSTALL_JOB_ABANDONED,
};

/**
 * Ask repeatedly once the host's own command has ended. Ranks that have yet to join are waited
 * for while their processes exist. Any answer but RUNNING closes the recording to guests.
 */
enum eustall_job_state eustall_host_poll(struct eustall_host *host, bool own_command_failed);

/** The recording has ended: ranks that come now are left out. */
void eustall_host_close(struct eustall_host *host);

/** Returns whether any guest is still running. Signal 0 only asks that. */
bool eustall_host_signal_guests(struct eustall_host *host, int signal);

/** Whether a process belongs to one of the job's ranks. Any thread may ask. */
bool eustall_host_owns(const struct eustall_host *host, pid_t pid);

void eustall_host_destroy(struct eustall_host *host);
EUSTALL_DEFINE_AUTO(struct eustall_host, eustall_host_destroy)
