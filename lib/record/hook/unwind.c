#include "hook/unwind.h"

#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

static int (*_Atomic unwind)(void **addresses, int capacity) = backtrace;

/*
 * libunwind tests addresses by writing them to a pipe. If the program has given the pipe's numbers
 * to files of its own, libunwind would read, write and close those.
 */
static int probe_ends[2];
static bool has_probe;
/* Without O_ASYNC this has no effect, and it is read back far faster than an inode. */
#define PROBE_MARK SIGSYS

static bool mark_pipe(int fd)
{
	return fcntl(fd, F_GETPIPE_SZ) > 0 && !(fcntl(fd, F_GETFL) & O_ASYNC) &&
	       fcntl(fd, F_SETSIG, PROBE_MARK) == 0;
}

void eustall_hook_unwind_start(void)
{
	/* The first call of either loads what it needs. */
	void *addresses[2];
	backtrace(addresses, 2);
	/* Ten times as fast as glibc's. In the global scope it would take over C++ exceptions. */
	void *library = dlopen("libunwind.so.8", RTLD_NOW | RTLD_LOCAL);
	int (*fast)(void **, int) = library ? dlsym(library, "unw_backtrace") : NULL;
	/* Its pipe will get the numbers that this one gives back. */
	if (!fast || pipe2(probe_ends, O_CLOEXEC) < 0)
		return;
	close(probe_ends[0]);
	close(probe_ends[1]);
	fast(addresses, 2);
	has_probe = mark_pipe(probe_ends[0]) && mark_pipe(probe_ends[1]);
	unwind = fast;
}

static bool probe_is_intact(void)
{
	int saved_errno = errno;
	bool is_intact = !has_probe || (fcntl(probe_ends[0], F_GETSIG) == PROBE_MARK &&
					fcntl(probe_ends[1], F_GETSIG) == PROBE_MARK);
	errno = saved_errno;
	return is_intact;
}

int eustall_hook_unwind(void **addresses, int capacity)
{
	if (unwind != backtrace && !probe_is_intact())
		unwind = backtrace;
	return unwind(addresses, capacity);
}
