/*
 * kernel SOCKET: the system calls and the timer around the real driver, in one thread.
 *
 * The hardware and the driver's worker catch up with the clock before each call, so a loaded
 * machine cannot starve them. A stream's descriptor is a pipe that holds a byte during POLLIN.
 */
#include "hardware.h"

#include <poll.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <uapi/drm/xe_drm.h>
#include <unistd.h>

#include "call.h"
#include "xe_eu_stall.h"
#include "xe_observation.h"
#include "xe_query.h"

#define MAX_SLEEP_NS (100 * MS)

static struct xe_device xe;
static struct {
	const struct file_operations *operations;
	struct file file;
	/** The end that is written to, or -1 without a stream. */
	int pipe_fd;
	bool pollin;
} stream = { .pipe_fd = -1 };
static struct delayed_work *queued_work;
static int64_t work_due_ns, starved_until_ns;
static pid_t caller;

long setting(const char *name, long otherwise)
{
	const char *text = getenv(name);
	return text ? (long)strtoul(text, NULL, 0) : otherwise;
}

static int64_t clock_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 * MS + now.tv_nsec;
}

static int64_t tick_ns(void)
{
	return 1000 * MS / setting("XE_HZ", 250);
}

unsigned long copy_from_user(void *to, const void *from, size_t n)
{
	struct iovec ours = { to, n }, theirs = { (void *)from, n };
	return n && process_vm_readv(caller, &ours, 1, &theirs, 1, 0) != (ssize_t)n ? n : 0;
}

unsigned long copy_to_user(void *to, const void *from, size_t n)
{
	struct iovec ours = { (void *)from, n }, theirs = { to, n };
	if (n && process_vm_writev(caller, &ours, 1, &theirs, 1, 0) != (ssize_t)n)
		return n;
	hardware_note_copy(from, n);
	return 0;
}

unsigned long msecs_to_jiffies(unsigned ms)
{
	return (ms * MS + tick_ns() - 1) / tick_ns();
}

/* The timer wheel never fires early, and so one tick late. */
bool queue_delayed_work(struct workqueue_struct *queue, struct delayed_work *work,
			unsigned long jiffies)
{
	(void)queue;
	if (queued_work)
		return false;
	queued_work = work;
	work_due_ns = (hardware_now_ns() / tick_ns() + (int64_t)jiffies + 1) * tick_ns();
	return true;
}

bool cancel_delayed_work_sync(struct delayed_work *work)
{
	bool was_queued = queued_work == work;
	queued_work = NULL;
	return was_queued;
}

static int64_t next_work_ns(void)
{
	return work_due_ns > starved_until_ns ? work_due_ns : starved_until_ns;
}

static void catch_up(void)
{
	int64_t now_ns = clock_ns();
	while (queued_work && next_work_ns() <= now_ns) {
		struct work_struct *work = &queued_work->work;
		hardware_run_until(next_work_ns());
		queued_work = NULL;
		work->function(work);
	}
	hardware_run_until(now_ns);
}

int anon_inode_getfd(const char *name, const struct file_operations *operations, void *data,
		     int flags)
{
	int ends[2];
	if (pipe(ends) < 0)
		return -errno;
	stream = (typeof(stream)){ operations, { data, flags }, ends[1] };
	truth_log(hardware_now_ns(), "open %s", name);
	return ends[0];
}

/* The pipe is opened anew each time, because a lasting reader here would hide the caller's close.
 */
static void set_pollin(bool pollin)
{
	char path[32], byte = 0;
	snprintf(path, sizeof(path), "/proc/self/fd/%d", stream.pipe_fd);
	int fd = open(path, O_RDWR);
	if ((pollin ? write(fd, &byte, 1) : read(fd, &byte, 1)) != 1)
		abort();
	close(fd);
	stream.pollin = pollin;
}

static void update_stream(void)
{
	if (stream.pipe_fd < 0)
		return;
	bool was_closed = poll(&(struct pollfd){ .fd = stream.pipe_fd }, 1, 0) > 0;
	if (was_closed) {
		stream.operations->release(NULL, &stream.file);
		close(stream.pipe_fd);
		stream.pipe_fd = -1;
		truth_log(hardware_now_ns(), "close");
	} else if ((stream.operations->poll(&stream.file, NULL) != 0) != stream.pollin) {
		set_pollin(!stream.pollin);
	}
}

static long device_ioctl(unsigned request, void *argument, int *new_fd)
{
	u64 copy[8];
	if (copy_from_user(copy, argument, _IOC_SIZE(request)))
		return -EFAULT;
	if (request == DRM_IOCTL_XE_OBSERVATION) {
		*new_fd = xe_observation_ioctl(&xe.drm, copy, NULL);
		return *new_fd;
	}
	long result = xe_query_ioctl(&xe.drm, copy, NULL);
	return copy_to_user(argument, copy, _IOC_SIZE(request)) ? -EFAULT : result;
}

static long read_stream(const struct call *call)
{
	stream.file.f_flags = call->file_flags;
	long result = stream.operations->read(&stream.file, call->address, call->number, NULL);
	if (result != -EAGAIN)
		truth_log(hardware_now_ns(), "read %ld %llu", result < 0 ? result : result / 64,
			  (unsigned long long)truth_records(DELIVERED));
	return result;
}

static long carry_out(const char *order)
{
	static const char starve[] = "starve ";
	if (strncmp(order, starve, strlen(starve)) != 0)
		return hardware_order(order);
	starved_until_ns = hardware_now_ns() + (int64_t)(atof(order + strlen(starve)) * 1e9);
	return hardware_now_ns();
}

static long serve(const struct call *call, int *new_fd)
{
	if (!stream.operations && (call->kind == CALL_STREAM_IOCTL || call->kind == CALL_READ))
		return -EBADF;
	switch (call->kind) {
	case CALL_DEVICE_IOCTL:
		return device_ioctl(call->number, call->address, new_fd);
	case CALL_STREAM_IOCTL:
		return stream.operations->unlocked_ioctl(&stream.file, call->number,
							 (uintptr_t)call->address);
	case CALL_READ:
		return read_stream(call);
	case CALL_BUSY_CYCLES:
		return hardware_busy_cycles();
	case CALL_ORDER:
		return carry_out(call->order);
	default:
		return 0;
	}
}

static void serve_next(int listener)
{
	struct call call;
	struct sockaddr_un sender;
	union {
		struct cmsghdr header;
		char room[CMSG_SPACE(sizeof(struct ucred))];
	} extra;
	struct iovec data = { &call, sizeof(call) };
	struct msghdr message = { &sender, sizeof(sender), &data, 1, &extra, sizeof(extra) };
	bool called = recvmsg(listener, &message, MSG_DONTWAIT) > 0;
	catch_up();
	update_stream();
	if (!called)
		return;

	caller = ((struct ucred *)CMSG_DATA(&extra.header))->pid;
	int new_fd = -1;
	long result = serve(&call, &new_fd);
	update_stream();
	fflush(stdout);

	data = (struct iovec){ &result, sizeof(result) };
	extra.header = (struct cmsghdr){ CMSG_LEN(sizeof(new_fd)), SOL_SOCKET, SCM_RIGHTS };
	memcpy(CMSG_DATA(&extra.header), &new_fd, sizeof(new_fd));
	message.msg_controllen = new_fd < 0 ? 0 : CMSG_SPACE(sizeof(new_fd));
	sendmsg(listener, &message, 0);
	if (new_fd >= 0)
		close(new_fd);
}

static void wait_for_call_or_work(int listener)
{
	int64_t wait_ns = queued_work ? next_work_ns() - clock_ns() : MAX_SLEEP_NS;
	struct timespec timeout = { 0, wait_ns < 0 ? 0 : min_t(int64_t, wait_ns, MAX_SLEEP_NS) };
	struct pollfd polls[] = { { listener, POLLIN }, { stream.pipe_fd } };
	ppoll(polls, ARRAY_SIZE(polls), &timeout, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	hardware_init(&xe, clock_ns());
	if (xe_eu_stall_init(&xe.gts[0]) || xe_eu_stall_init(&xe.gts[1]))
		return 1;

	struct sockaddr_un address = { AF_UNIX };
	snprintf(address.sun_path, sizeof(address.sun_path), "%s", argv[1]);
	int listener = socket(AF_UNIX, SOCK_DGRAM, 0);
	if (setsockopt(listener, SOL_SOCKET, SO_PASSCRED, &(int){ 1 }, sizeof(int)) < 0 ||
	    bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0)
		return 1;
	for (;;) {
		wait_for_call_or_work(listener);
		serve_next(listener);
	}
}
