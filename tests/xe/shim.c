/* Preloaded: sends xe's ioctls and the stream's calls to the kernel process at $XE_SOCKET. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <libdrm/drm.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "call.h"

#define XE_IOCTL_DEVICE_QUERY 0xC0286440
#define XE_IOCTL_OBSERVATION 0x4020644B
#define DRM_MAJOR 226

#define NEXT(name) ((typeof(name) *)dlsym(RTLD_NEXT, #name))
#define ARGUMENT_AFTER(last, type)                    \
	({                                            \
		va_list arguments;                    \
		va_start(arguments, last);            \
		type value = va_arg(arguments, type); \
		va_end(arguments);                    \
		value;                                \
	})

static _Atomic int stream_fd = -1;

static long call_kernel(struct call call)
{
	struct sockaddr_un address = { AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", getenv("XE_SOCKET"));
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(int))];
	} extra;
	long result;
	struct iovec data = { &result, sizeof(result) };
	struct msghdr reply = { NULL, 0, &data, 1, &extra, sizeof(extra) };

	/* Binding without a name picks one, to which the answer can be sent. */
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	if (bind(fd, (struct sockaddr *)&address, sizeof(sa_family_t)) < 0 ||
	    TEMP_FAILURE_RETRY(sendto(fd, &call, sizeof(call), 0, (struct sockaddr *)&address,
				      sizeof(address))) < 0 ||
	    TEMP_FAILURE_RETRY(recvmsg(fd, &reply, 0)) < 0)
		abort();
	syscall(SYS_close, fd);
	if (reply.msg_controllen) {
		result = *(int *)CMSG_DATA(&extra.header);
		stream_fd = (int)result;
	}
	if (result >= 0)
		return result;
	errno = (int)-result;
	return -1;
}

/** For program.py. */
long xe_order(const char *text)
{
	struct call call = { CALL_ORDER };
	snprintf(call.order, sizeof(call.order), "%s", text);
	return call_kernel(call);
}

static int name_driver(struct drm_version *version)
{
	if (version->name_len >= 2)
		memcpy(version->name, "xe", 2);
	version->name_len = 2;
	version->version_major = version->version_minor = 1;
	version->date_len = version->desc_len = 1;
	return 0;
}

int ioctl(int fd, unsigned long request, ...)
{
	void *argument = ARGUMENT_AFTER(request, void *);
	if (fd == stream_fd)
		return (int)call_kernel((struct call){ CALL_STREAM_IOCTL, request, argument });
	switch ((unsigned)request) {
	case XE_IOCTL_DEVICE_QUERY:
	case XE_IOCTL_OBSERVATION:
		return (int)call_kernel((struct call){ CALL_DEVICE_IOCTL, request, argument });
	case DRM_IOCTL_VERSION:
		return name_driver(argument);
	default:
		return NEXT(ioctl)(fd, request, argument);
	}
}

ssize_t read(int fd, void *buffer, size_t size)
{
	if (fd != stream_fd)
		return NEXT(read)(fd, buffer, size);
	return call_kernel((struct call){ CALL_READ, size, buffer, fcntl(fd, F_GETFL) });
}

int close(int fd)
{
	bool is_stream = fd >= 0 && fd == stream_fd;
	if (is_stream)
		stream_fd = -1;
	int result = NEXT(close)(fd);
	if (is_stream)
		call_kernel((struct call){ CALL_NOTHING });
	return result;
}

int uname(struct utsname *system)
{
	int result = NEXT(uname)(system);
	snprintf(system->release, sizeof(system->release), "%s", getenv("XE_RELEASE"));
	return result;
}

/* The process whose fdinfo of a GPU's node this is, or 0. */
static int holder_of_node(const char *path)
{
	int pid, fd;
	if (sscanf(path, "/proc/%d/fdinfo/%d", &pid, &fd) != 2)
		return 0;
	char link[64], target[64] = "";
	snprintf(link, sizeof(link), "/proc/%d/fd/%d", pid, fd);
	bool is_node = readlink(link, target, sizeof(target) - 1) > 0 &&
		       strncmp(target, "/dev/dri/", strlen("/dev/dri/")) == 0;
	return is_node ? pid : 0;
}

/* Whoever holds the node is credited with all of the GPU's work. */
static int open_fdinfo(int pid)
{
	int fd = memfd_create("fdinfo", MFD_CLOEXEC);
	dprintf(fd, "drm-driver:\txe\ndrm-client-id:\t%d\ndrm-pdev:\t0000:03:00.0\n", pid);
	dprintf(fd, "drm-cycles-ccs:\t%ld\n", call_kernel((struct call){ CALL_BUSY_CYCLES }));
	lseek(fd, 0, SEEK_SET);
	return fd;
}

int open(const char *path, int flags, ...)
{
	/* The nodes have no driver behind them, so only O_PATH can open them. */
	struct stat node;
	if (stat(path, &node) == 0 && S_ISCHR(node.st_mode) && major(node.st_rdev) == DRM_MAJOR)
		return NEXT(open)(path, O_PATH | (flags & O_CLOEXEC));
	int pid = holder_of_node(path);
	return pid ? open_fdinfo(pid) : NEXT(open)(path, flags, ARGUMENT_AFTER(flags, int));
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));

/* What a fortified program calls instead. */
// NOLINTBEGIN(bugprone-reserved-identifier)
int __open_2(const char *path, int flags)
{
	return open(path, flags, 0);
}

int __open64_2(const char *path, int flags) __attribute__((alias("__open_2")));

ssize_t __read_chk(int fd, void *buffer, size_t size, size_t capacity)
{
	(void)capacity;
	return read(fd, buffer, size);
}
// NOLINTEND(bugprone-reserved-identifier)
