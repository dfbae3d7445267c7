#include "capture/sync_thread.h"

#include <errno.h>

#include "base/clock.h"

void eustall_sync_thread_init(struct eustall_sync_thread *syncer)
{
	*syncer = (struct eustall_sync_thread){ .fd = -1, .retired_fd = -1 };
	eustall_lock_init(&syncer->lock);
}

static int sync_file(int fd, bool then_close)
{
	/* Pipes and some file systems have nothing to sync. */
	bool synced = fsync(fd) == 0 || errno == EINVAL || errno == EROFS || errno == ENOTSUP;
	int os_code = synced ? 0 : errno;
	if (then_close && close(fd) < 0 && !os_code)
		os_code = errno;
	return os_code;
}

static void *run(void *argument)
{
	struct eustall_sync_thread *syncer = argument;
	EUSTALL_HOLD(&syncer->lock);
	for (;;) {
		int64_t deadline_ns = eustall_now_ns() + EUSTALL_SYNC_SECONDS * EUSTALL_SECOND;
		while (syncer->retired_fd < 0 && !syncer->stopping &&
		       eustall_lock_wait_until(&syncer->lock, deadline_ns))
			continue;
		bool retiring = syncer->retired_fd >= 0;
		int fd = retiring ? syncer->retired_fd : syncer->fd;
		if (fd < 0)
			return NULL;
		syncer->retired_fd = -1;
		eustall_lock_announce(&syncer->lock);

		eustall_lock_release(&syncer->lock);
		int os_code = sync_file(fd, retiring);
		eustall_lock_acquire(&syncer->lock);
		if (!syncer->os_code)
			syncer->os_code = os_code;
	}
}

struct eustall_error *eustall_sync_thread_start(struct eustall_sync_thread *syncer)
{
	return eustall_thread_start(&syncer->thread, "eustall-sync", run, syncer);
}

void eustall_sync_thread_switch(struct eustall_sync_thread *syncer, int fd)
{
	EUSTALL_HOLD(&syncer->lock);
	while (syncer->retired_fd >= 0)
		eustall_lock_wait(&syncer->lock);
	syncer->retired_fd = syncer->fd;
	syncer->fd = fd;
	syncer->stopping = fd < 0;
	eustall_lock_announce(&syncer->lock);
}

int eustall_sync_thread_os_code(struct eustall_sync_thread *syncer)
{
	EUSTALL_HOLD(&syncer->lock);
	return syncer->os_code;
}

void eustall_sync_thread_finish(struct eustall_sync_thread *syncer)
{
	if (syncer->thread.running)
		eustall_sync_thread_switch(syncer, -1);
	eustall_thread_join(&syncer->thread);
}

void eustall_sync_thread_deinit(struct eustall_sync_thread *syncer)
{
	eustall_sync_thread_finish(syncer);
	close_at_scope_end(&syncer->fd);
	eustall_lock_deinit(&syncer->lock);
}
