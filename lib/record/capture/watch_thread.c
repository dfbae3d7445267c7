#include "capture/watch_thread.h"

#include <sys/eventfd.h>

void eustall_watch_thread_init(struct eustall_watch_thread *watching)
{
	eustall_lock_init(&watching->lock);
}

void eustall_watch_thread_deinit(struct eustall_watch_thread *watching)
{
	eustall_watcher_deinit(&watching->watcher);
	eustall_lock_deinit(&watching->lock);
}

static void look(struct eustall_watch_thread *watching, bool last)
{
	struct eustall_watcher *watcher = &watching->watcher;
	uint64_t scan_count = watcher->scan_count;
	int64_t start_cpu_ns = eustall_clock_ns(CLOCK_THREAD_CPUTIME_ID);
	if (eustall_watcher_look(watcher, eustall_shared_time_ns(watcher->shared), last))
		eventfd_write(watching->reader_fd, 1);
	if (watcher->scan_count != scan_count)
		watcher->scan_cost_ns = eustall_clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_cpu_ns;
}

static bool rest(struct eustall_watch_thread *watching)
{
	int64_t deadline_ns = eustall_now_ns() + EUSTALL_LOOK_NS;
	EUSTALL_HOLD(&watching->lock);
	while (!watching->stopping && eustall_lock_wait_until(&watching->lock, deadline_ns))
		continue;
	return !watching->stopping;
}

static void *run(void *argument)
{
	do
		look(argument, false);
	while (rest(argument));
	look(argument, true);
	return NULL;
}

struct eustall_error *eustall_watch_thread_start(struct eustall_watch_thread *watching,
						 int reader_fd)
{
	watching->reader_fd = reader_fd;
	return eustall_thread_start(&watching->thread, "eustall-watch", run, watching);
}

void eustall_watch_thread_finish(struct eustall_watch_thread *watching)
{
	{
		EUSTALL_HOLD(&watching->lock);
		watching->stopping = true;
		eustall_lock_announce(&watching->lock);
	}
	eustall_thread_join(&watching->thread);
}
