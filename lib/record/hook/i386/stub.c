/*
 * What a 32-bit process preloads in place of the hook, about which the dynamic linker would
 * complain. It captures nothing, and raises an alarm if the process gives work to an Intel GPU.
 *
 * It is built without a 32-bit C library, so it declares what it needs, and finds that in the
 * program's. All of it is weak, since a program can do without one.
 */
#include <stddef.h>

#include "hook/protocol.h"

#define WEAK __attribute__((weak))
WEAK void *dlsym(void *handle, const char *name);
WEAK char *secure_getenv(const char *name);
WEAK int sscanf(const char *text, const char *format, ...);
WEAK void *shmat(int id, const void *address, int flags);
WEAK int shmdt(const void *address);
WEAK long syscall(long number, ...);

#define RTLD_NEXT ((void *)-1)
#define SHM_RDONLY 010000
#define SYS_ioctl 54

#define DRM_IOCTL_XE_EXEC 0x40386449
#define DRM_IOCTL_I915_GEM_EXECBUFFER2 0x40406469
#define DRM_IOCTL_I915_GEM_EXECBUFFER2_WR 0xc0406469

typedef int ioctl_function(int fd, unsigned long request, void *argument);
ioctl_function ioctl;
/* The C library's other name for it, in programs with a 64-bit time_t. */
ioctl_function ioctl_time64 __asm__("__ioctl_time64") __attribute__((alias("ioctl")));

static ioctl_function *_Atomic next_ioctl;
static _Atomic int alarm_id = -1;

/* Before glibc 2.34, only some programs have dlsym(). */
static int call_kernel(int fd, unsigned long request, void *argument)
{
	return syscall(SYS_ioctl, fd, request, argument);
}

/* Early, because the program's first ioctl() can be in a signal handler. */
__attribute__((constructor)) static void configure(void)
{
	const char *address = secure_getenv ? secure_getenv(EUSTALL_HOOK_VARIABLE) : NULL;
	int id;
	if (address && sscanf(address, EUSTALL_STUB_SCAN_FORMAT, &id) == 1)
		alarm_id = id;
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	ioctl_function *next = dlsym ? dlsym(RTLD_NEXT, "ioctl") : NULL;
	next_ioctl = next ?: call_kernel;
}

static void raise_alarm(void)
{
	int id = atomic_exchange(&alarm_id, -1);
	if (id < 0)
		return;
	void *alarm = shmat(id, NULL, SHM_RDONLY);
	if ((intptr_t)alarm != -1)
		shmdt(alarm);
}

int ioctl(int fd, unsigned long request, void *argument)
{
	if (!next_ioctl)
		configure();
	if (request == DRM_IOCTL_XE_EXEC || request == DRM_IOCTL_I915_GEM_EXECBUFFER2 ||
	    request == DRM_IOCTL_I915_GEM_EXECBUFFER2_WR)
		raise_alarm();
	return next_ioctl(fd, request, argument);
}
