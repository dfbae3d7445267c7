/*
 * The driver's side of a stream.
 *
 * The descriptor is a FIFO that holds one byte while POLLIN is set, so every kind of polling
 * works. A lock on its open file description keeps the GT busy for exactly as long as the kernel
 * would: until the last copy, in whichever process, is closed.
 */
#include "sim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	STREAM_ENABLE = 0x6900,
	STREAM_DISABLE = 0x6901,
	MAX_FDS = 65536,
	MAX_LOGGED_READS = 50000
};

static struct sim_gt *gts_by_fd[MAX_FDS];

struct sim_gt *sim_stream_find(int fd)
{
	if (fd < 0 || fd >= MAX_FDS)
		return NULL;
	struct sim_gt *gt = __atomic_load_n(&gts_by_fd[fd], __ATOMIC_ACQUIRE);
	/* To a forked child the stream is just a descriptor. */
	return gt && gt->owner == getpid() ? gt : NULL;
}

bool sim_may_observe(void)
{
	return !sim.paranoid || sim.cap_perfmon || sim.cap_sys_admin;
}

/* Direct system calls, because ThreadSanitizer would take these for the program's own. */
void sim_stream_set_pollin(struct sim_stream *stream, bool pollin)
{
	char byte = 0;
	if (stream->pollin != pollin)
		syscall(pollin ? SYS_write : SYS_read, stream->fd, &byte, 1);
	stream->pollin = pollin;
}

static bool has_lasting_error(const struct sim_gt *gt)
{
	return gt->stream->reset_reported || gt->read_errors_left;
}

static void look_at_rings(struct sim_gt *gt)
{
	struct sim_stream *stream = gt->stream;
	if (stream->reset_pending)
		sim_rings_discard(gt, SIM_LOST_AT_RESET);
	stream->reset_reported |= stream->reset_pending;
	uint64_t records = 0;
	for (int i = 0; i < gt->core_count; i++) {
		struct sim_ring *ring = &stream->rings[gt->cores[i]];
		ring->seen_write = ring->write;
		ring->seen_drop = ring->drop;
		records += sim_ring_visible_bytes(stream, ring) / gt->gpu->record_bytes;
		records += ring->flood_records;
	}
	stream->replaying = stream->pointers_zeroed;
	sim_stream_set_pollin(stream, records >= stream->wait_records || has_lasting_error(gt) ||
					      gt->endless_records);
}

uint64_t sim_stream_look(struct sim_gt *gt, uint64_t now_ns)
{
	struct sim_stream *stream = gt->stream;
	if (!stream || !stream->enabled)
		return SIM_NEVER;
	if (stream->next_look_ns < gt->starved_until_ns)
		stream->next_look_ns = gt->starved_until_ns;
	if (now_ns >= stream->next_look_ns) {
		look_at_rings(gt);
		stream->next_look_ns = now_ns + stream->period_ns;
	}

	bool pending = has_lasting_error(gt) || gt->endless_records || stream->reset_pending ||
		       stream->pollin;
	for (int i = 0; i < gt->core_count; i++) {
		const struct sim_ring *ring = &stream->rings[gt->cores[i]];
		pending |= ring->read != ring->write || ring->read != ring->seen_write ||
			   ring->flood_records;
	}
	return pending ? stream->next_look_ns : SIM_NEVER;
}

static int enable(struct sim_gt *gt)
{
	struct sim_stream *stream = gt->stream;
	if (sim_state(gt->gpu, "unplugged"))
		return -ENODEV;
	if (stream->enabled)
		return 0;

	/* The worker may be asleep, and what is already due must happen unsampled. */
	sim_tracks_run(gt, sim_now_ns());
	stream->enabled = true;
	if (gt->gpu->enable_errno) {
		stream->sampling = false;
		return -gt->gpu->enable_errno;
	}
	if (gt->gpu->driver == SIM_XE) {
		stream->sampling = !sim_state(gt->gpu, "wedged");
		stream->drop_reported = stream->reset_pending = stream->reset_reported = false;
		stream->pointers_zeroed = stream->replaying = false;
	}
	sim_log(gt, "enable", "%s", "");
	stream->next_look_ns = sim_now_ns() + stream->period_ns;
	if (!gt->ever_enabled) {
		gt->clock_ns = sim_now_ns();
		sim_tracks_start_scenario(gt);
	}
	gt->ever_enabled = true;
	sim_worker_wake();
	return 0;
}

static int disable(struct sim_gt *gt)
{
	if (!gt->stream->enabled)
		return 0;
	sim_tracks_run(gt, sim_now_ns());
	gt->stream->enabled = false;
	if (gt->gpu->driver == SIM_XE)
		sim_rings_discard(gt, gt->stream->pointers_zeroed ? SIM_LOST_AT_RESET
								  : SIM_LOST_AT_DISABLE);
	sim_log(gt, "disable", "%s", "");
	return 0;
}

int sim_stream_ioctl(struct sim_gt *gt, unsigned request)
{
	if (request == STREAM_ENABLE)
		return enable(gt);
	return request == STREAM_DISABLE ? disable(gt) : -EINVAL;
}

static int claim_descriptor(const struct sim_gt *gt, const struct sim_open_request *request)
{
	char path[PATH_MAX];
	sim_path(path, "%s/streams/%d.%d.%s", sim.directory, gt->gpu->index, gt->id,
		 gt->gpu->driver_name);
	sim_make_parents(path);
	mkfifo(path, 0666);
	int fd = open(path, O_RDWR | (request->cloexec ? O_CLOEXEC : 0) |
				    (request->nonblock ? O_NONBLOCK : 0));
	if (fd < 0)
		return -errno;
	if (fd >= MAX_FDS)
		sim_die("descriptor %d is too high", fd);

	struct flock lock = { .l_type = F_WRLCK };
	if (fcntl(fd, F_OFD_SETLK, &lock)) {
		close(fd);
		return -EBUSY;
	}
	/* A killed holder can leave its byte behind. */
	struct sim_stream stale = { .fd = fd };
	stale.pollin = poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, 0) > 0;
	sim_stream_set_pollin(&stale, false);
	return fd;
}

static size_t ring_memory_bytes(const struct sim_gt *gt)
{
	size_t size = gt->stream->ring_bytes;
	return size + size / gt->gpu->record_bytes * sizeof(struct sim_record);
}

/* A kernel timer is rounded up to whole ticks, and then fires at the tick after. */
static uint64_t real_period_ns(uint64_t period_ns)
{
	uint64_t hz = sim_integer(sim.scenario, "hz", 0);
	if (!hz)
		return period_ns;
	uint64_t tick_ns = 1000 * SIM_MS / hz;
	return (period_ns + 2 * tick_ns - 1) / tick_ns * tick_ns;
}

static void create_stream(struct sim_gt *gt, int fd, const struct sim_open_request *request)
{
	struct sim_stream *stream = gt->stream = sim_alloc(1, sizeof(*stream));
	stream->fd = fd;
	stream->sampling = true;
	stream->ring_bytes = request->ring_bytes;
	gt->rate_cycles = request->rate_cycles;
	stream->wait_records = request->wait_records;
	stream->period_ns = real_period_ns(request->period_ns);

	for (int i = 0; i < gt->core_count; i++) {
		struct sim_ring *ring = &stream->rings[gt->cores[i]];
		uint8_t *memory = mmap(NULL, ring_memory_bytes(gt), PROT_READ | PROT_WRITE,
				       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		if (memory == MAP_FAILED)
			sim_die("cannot allocate a ring: %s", strerror(errno));
		/* Kernel memory does not make a fork slower. */
		madvise(memory, ring_memory_bytes(gt), MADV_DONTFORK);
		ring->bytes = memory;
		ring->slots = (void *)(memory + stream->ring_bytes);
		size_t start = gt->ring_starts[i];
		ring->read = ring->write = ring->seen_write = start % (2 * stream->ring_bytes);
	}
}

int sim_stream_open(struct sim_gt *gt, const struct sim_open_request *request)
{
	if (gt->open_errno)
		return -gt->open_errno;
	if (sim_client_holds_stream(gt))
		return -EBUSY;
	/* Measured before the claim, since sim-submit counts on every holder to see its job. */
	off_t jobs_end = sim_jobs_end();
	int fd = claim_descriptor(gt, request);
	if (fd < 0)
		return fd;

	uint64_t capacity = request->ring_bytes / gt->gpu->record_bytes * (uint64_t)gt->core_count;
	if (request->wait_records < 1 || request->wait_records > capacity) {
		close(fd);
		return -EINVAL;
	}
	if (!gt->ever_opened) {
		sim_tally_create(gt);
		gt->jobs_offset = jobs_end;
		gt->clock_ns = sim_now_ns();
		gt->ever_opened = true;
		for (int i = 0; i < gt->core_count; i++)
			gt->ring_starts[i] = gt->gpu->ring_start_records * gt->gpu->record_bytes;
	}
	create_stream(gt, fd, request);
	gt->owner = getpid();
	__atomic_store_n(&gts_by_fd[fd], gt, __ATOMIC_RELEASE);
	sim_log(gt, "open",
		",\"rate_cycles\":%" PRIu64 ",\"wait_records\":%" PRIu64 ",\"period_ns\":%" PRIu64
		",\"ring_bytes\":%zu",
		request->rate_cycles, request->wait_records, request->period_ns,
		request->ring_bytes);
	sim_worker_wake();
	if (request->enable)
		enable(gt);
	return fd;
}

/* The caller closes the descriptor. */
void sim_stream_close(struct sim_gt *gt)
{
	disable(gt);
	sim_rings_discard(gt, SIM_LOST_AT_DISABLE);
	sim_log(gt, "close", "%s", "");
	__atomic_store_n(&gts_by_fd[gt->stream->fd], NULL, __ATOMIC_RELEASE);
	for (int i = 0; i < gt->core_count; i++) {
		gt->ring_starts[i] = gt->stream->rings[gt->cores[i]].write;
		munmap(gt->stream->rings[gt->cores[i]].bytes, ring_memory_bytes(gt));
	}
	free(gt->stream);
	gt->stream = NULL;
}

/* xe answers EIO once for the drops that its worker has seen, and data the next time. */
static bool must_report_drop(struct sim_gt *gt)
{
	bool dropped = false;
	for (int i = 0; i < gt->core_count; i++)
		dropped |= gt->stream->rings[gt->cores[i]].seen_drop;
	gt->stream->drop_reported = dropped && !gt->stream->drop_reported;
	return gt->stream->drop_reported;
}

static ssize_t read_rings(struct sim_gt *gt, uint8_t *buffer, size_t size)
{
	if (gt->stream->reset_reported)
		return -ENODEV;
	if (gt->read_errors_left) {
		gt->read_errors_left--;
		sim_stream_set_pollin(gt->stream, gt->read_errors_left > 0);
		return -gt->read_errno;
	}
	sim_stream_set_pollin(gt->stream, gt->endless_records > 0);
	if (gt->gpu->driver == SIM_XE && must_report_drop(gt))
		return -EIO;
	if (!buffer)
		return -EFAULT;

	size_t taken = 0;
	for (int i = 0; i < gt->core_count && taken < size; i++) {
		int core = gt->cores[i];
		if (gt->endless_records)
			sim_ring_flood(gt, core,
				       sim_min(gt->endless_records, sim_ring_room(gt, core)));
		taken += sim_ring_take(gt, core, buffer + taken, size - taken);
	}
	return taken ? (ssize_t)taken : -EAGAIN;
}

static ssize_t read_once(struct sim_gt *gt, void *buffer, size_t size, bool blocking)
{
	bool xe = gt->gpu->driver == SIM_XE;
	if (xe)
		size -= size % gt->gpu->record_bytes;
	else if (size % gt->gpu->record_bytes)
		sim_log_forbidden("read of part of a record");
	if (!size)
		return -EINVAL;
	if (!gt->stream->enabled)
		return xe ? -EINVAL : -EIO;

	/* A worker thread that the test machine starves must not make the reader miss data. */
	sim_delay_release(gt, sim_now_ns());
	sim_stream_look(gt, sim_now_ns());
	if (blocking && !gt->stream->pollin)
		return -EAGAIN;
	return read_rings(gt, buffer, size);
}

static void log_read(struct sim_gt *gt, const void *buffer, size_t size, ssize_t result)
{
	if (result > 0 && sim.keep_bytes)
		sim_keep_bytes(gt, buffer, (size_t)result);
	if (++gt->tally->reads > MAX_LOGGED_READS || sim.quiet_reads)
		return;

	uint64_t samples = 0;
	for (int i = 0; i < gt->core_count; i++)
		samples += gt->tally->cores[gt->cores[i]].samples;
	sim_log(gt, "read",
		",\"size\":%zu,\"result\":%zd,\"records_so_far\":%" PRIu64
		",\"samples_so_far\":%" PRIu64,
		size, result, gt->tally->records[SIM_DELIVERED], samples);
}

ssize_t sim_stream_read(struct sim_gt *gt, void *buffer, size_t size)
{
	int fd = gt->stream->fd;
	bool blocking = !(syscall(SYS_fcntl, fd, F_GETFL) & O_NONBLOCK);
	ssize_t result;
	while ((result = read_once(gt, buffer, size, blocking)) == -EAGAIN && blocking) {
		sim_leave();
		int ready = poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
		sim_enter();
		if (!gt->stream)
			return -EBADF;
		if (ready < 0)
			return -EINTR;
	}
	log_read(gt, buffer, size, result);
	return result;
}
