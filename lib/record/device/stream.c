#include <assert.h>
#include <errno.h>
#include <stdio.h>
#include <xf86drm.h>

#include "device/backend.h"
#include "device/diagnosis.h"

/* Both drivers use these. */
#define STREAM_IOCTL_ENABLE _IO('i', 0)
#define STREAM_IOCTL_DISABLE _IO('i', 1)
static_assert(STREAM_IOCTL_ENABLE == 0x6900 && STREAM_IOCTL_DISABLE == 0x6901, "request numbers");

/** More than the rings of any GT hold. */
#define IMPOSSIBLE_WAKE_RECORDS (1 << 30)

struct eustall_stream {
	const struct eustall_device *device;
	const struct eustall_backend *backend;
	struct eustall_stream_request request;
	size_t buffer_bytes;
	int fd;
	int64_t time_ns;
};

struct eustall_error *eustall_device_check_rate(const struct eustall_device *device,
						uint32_t rate_cycles)
{
	char offered[EUSTALL_MAX_RATES * sizeof(", 4294967295")] = "";
	char *end = offered;
	for (uint32_t i = 0; i < device->rate_count; i++) {
		if (device->rates_cycles[i] == rate_cycles)
			return NULL;
		end += sprintf(end, "%s%u", i ? ", " : "", device->rates_cycles[i]);
	}
	return eustall_error_new("the driver does not offer a rate of %u cycles; choose from %s",
				 rate_cycles, offered);
}

/* Both drivers check the wake-up threshold last, after permission and other users. */
struct eustall_error *eustall_stream_probe(const struct eustall_device *device, size_t gt_index)
{
	struct eustall_stream_request request = { gt_index, device->rates_cycles[0],
						  IMPOSSIBLE_WAKE_RECORDS };
	int fd EUSTALL_AUTO(close) = device->state->backend->open_stream(device, &request);
	return fd >= 0 || errno == EINVAL ? NULL : eustall_diagnose_stream_open(device, errno);
}

static struct eustall_error *open_descriptor(struct eustall_stream *stream)
{
	stream->fd = stream->backend->open_stream(stream->device, &stream->request);
	int os_code = errno;
	stream->time_ns = eustall_now_ns();
	return stream->fd < 0 ? eustall_diagnose_stream_open(stream->device, os_code) : NULL;
}

static void close_descriptor(struct eustall_stream *stream)
{
	if (stream->fd >= 0)
		close(stream->fd);
	stream->fd = -1;
}

struct eustall_error *eustall_stream_open(struct eustall_device *device, size_t gt_index,
					  uint32_t rate_cycles, struct eustall_stream **ret)
{
	if (device->why_not)
		return eustall_error_new("%s", device->why_not);
	/* The drivers would round any other rate down without a word. */
	EUSTALL_TRY(eustall_device_check_rate(device, rate_cycles));

	struct eustall_stream *stream EUSTALL_AUTO(eustall_stream_close) = malloc(sizeof(*stream));
	if (!stream)
		return eustall_error_nomem();
	const struct eustall_gt *gt = &device->gts.items[gt_index];
	*stream = (struct eustall_stream){
		.device = device,
		.backend = device->state->backend,
		.request = { gt_index, rate_cycles, .wake_records = 1 },
		.buffer_bytes = (size_t)gt->ring_bytes * eustall_topology_xe_cores(&gt->topology),
	};
	EUSTALL_TRY(open_descriptor(stream));
	*ret = EUSTALL_TAKE(stream);
	return NULL;
}

void eustall_stream_close(struct eustall_stream *stream)
{
	if (stream)
		close_descriptor(stream);
	free(stream);
}

int eustall_stream_fd(const struct eustall_stream *stream)
{
	return stream->fd;
}

size_t eustall_stream_buffer_bytes(const struct eustall_stream *stream)
{
	return stream->buffer_bytes;
}

int64_t eustall_stream_time_ns(const struct eustall_stream *stream)
{
	return stream->time_ns;
}

/* Gives an errno or 0. */
static int control(struct eustall_stream *stream, unsigned long request)
{
	int os_code = drmIoctl(stream->fd, request, NULL) == 0 ? 0 : errno;
	stream->time_ns = eustall_now_ns();
	return os_code;
}

struct eustall_error *eustall_stream_enable(struct eustall_stream *stream)
{
	int os_code = control(stream, STREAM_IOCTL_ENABLE);
	if (!os_code)
		return NULL;
	/* xe may now count it as enabled, so that a second try would succeed and sample nothing. */
	close_descriptor(stream);
	return eustall_diagnose_request("start sampling", os_code);
}

struct eustall_error *eustall_stream_disable(struct eustall_stream *stream)
{
	int os_code = control(stream, STREAM_IOCTL_DISABLE);
	return os_code ? eustall_diagnose_request("stop sampling", os_code) : NULL;
}

struct eustall_error *eustall_stream_restart(struct eustall_stream *stream)
{
	/* Keeping the descriptor keeps other profilers out, but i915 sets up only when opening. */
	if (stream->fd >= 0 && stream->backend->restarts_in_place) {
		EUSTALL_TRY(eustall_stream_disable(stream));
	} else {
		close_descriptor(stream);
		EUSTALL_TRY(open_descriptor(stream));
	}
	return eustall_stream_enable(stream);
}

static enum eustall_stream_outcome failure_outcome(const struct eustall_stream *stream, int os_code)
{
	if (os_code == EAGAIN || os_code == EINTR)
		return EUSTALL_STREAM_EMPTY;
	/* On i915, EIO means that the stream is disabled. */
	if (stream->backend->reports_by_errno && os_code == EIO)
		return EUSTALL_STREAM_OVERFLOW;
	if (stream->backend->reports_by_errno && os_code == ENODEV)
		return EUSTALL_STREAM_RESET;
	return EUSTALL_STREAM_FAILED;
}

static bool any_record_overflowed(const uint8_t *records, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (eustall_record_overflowed(records + i * EUSTALL_RECORD_BYTES))
			return true;
	return false;
}

static struct eustall_stream_result read_records(const struct eustall_stream *stream,
						 uint8_t *buffer, size_t size_bytes)
{
	/* i915 would split a record, and then misalign all that follow. */
	ssize_t got = read(stream->fd, buffer, size_bytes - size_bytes % EUSTALL_RECORD_BYTES);
	if (got < 0)
		return (struct eustall_stream_result){ failure_outcome(stream, errno), 0, errno };
	if (got % EUSTALL_RECORD_BYTES)
		return (struct eustall_stream_result){ EUSTALL_STREAM_FAILED, 0, EPROTO };

	size_t count = (size_t)got / EUSTALL_RECORD_BYTES;
	if (!stream->backend->reports_by_errno && any_record_overflowed(buffer, count))
		return (struct eustall_stream_result){ EUSTALL_STREAM_OVERFLOW, count };
	return (struct eustall_stream_result){ count ? EUSTALL_STREAM_DATA : EUSTALL_STREAM_EMPTY,
					       count };
}

struct eustall_stream_result eustall_stream_read(struct eustall_stream *stream, uint8_t *buffer,
						 size_t size_bytes)
{
	int64_t start_ns = eustall_now_ns();
	struct eustall_stream_result result = read_records(stream, buffer, size_bytes);
	stream->time_ns = eustall_now_ns();
	result.start_ns = start_ns;
	result.engine_resets = EUSTALL_UNKNOWN_COUNT;
	/* This is a number in memory, on a GPU that is awake, so it does not block. */
	if (result.record_count && stream->backend->engine_resets)
		result.engine_resets =
			stream->backend->engine_resets(stream->device, stream->request.gt_index);
	return result;
}
