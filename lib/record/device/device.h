/* Finding Intel GPUs and reading their stall streams, the same way on every driver. */
#pragma once

#include <stdbool.h>

#include "base/array.h"
#include "gpu/gt.h"

#define EUSTALL_MAX_RATES 32
#define EUSTALL_UNKNOWN_COUNT (-1)

/** What to say when eustall_devices_find() finds nothing. */
#define EUSTALL_NO_GPU_MESSAGE \
	"no Intel GPU found; record on a machine that has one, and in a container or a job make sure that /dev/dri is passed in"

struct eustall_device {
	/** The render node. Empty if it has none. */
	char *node_path;
	/** Name, ids and driver. Valid even if the node cannot be opened and there are no GTs. */
	struct eustall_gt identity;
	/** Main GTs only. */
	EUSTALL_ARRAY(struct eustall_gt) gts;
	/** NULL if it can sample; else the cause and its remedy, with the GPU's name left out. */
	char *why_not;
	uint32_t rates_cycles[EUSTALL_MAX_RATES];
	uint32_t rate_count;
	/** The back end's own. */
	struct eustall_device_state *state;
};

struct eustall_devices {
	/** In order of PCI address; a position is the index that `info` shows. */
	EUSTALL_ARRAY(struct eustall_device) list;
};

/** Every Intel GPU, whether or not it can sample. Finding none is not an error. */
struct eustall_error *eustall_devices_find(struct eustall_devices **ret);

/** @param name A node path, a PCI address or an index. */
struct eustall_error *eustall_devices_lookup(struct eustall_devices *devices, const char *name,
					     struct eustall_device **ret);

/** Query a GT again, for the snapshot at the end of a run. */
struct eustall_error *eustall_device_snapshot(struct eustall_device *device, size_t gt_index,
					      struct eustall_gt *ret);

/** An error that lists the rates on offer, unless this is one of them. */
struct eustall_error *eustall_device_check_rate(const struct eustall_device *device,
						uint32_t rate_cycles);

void eustall_devices_destroy(struct eustall_devices *devices);
EUSTALL_DEFINE_AUTO(struct eustall_devices, eustall_devices_destroy)

struct eustall_stream;

/**
 * Open a stream: disabled, non-blocking, close-on-exec, and readable at its first record.
 *
 * The error names the cause and its remedy. For EBUSY (see os_code) it names the holder, if seen.
 */
struct eustall_error *eustall_stream_open(struct eustall_device *device, size_t gt_index,
					  uint32_t rate_cycles, struct eustall_stream **ret);

/**
 * The error that opening would give for lack of permission or because of another profiler. No
 * stream is opened, so this disturbs nobody.
 */
struct eustall_error *eustall_stream_probe(const struct eustall_device *device, size_t gt_index);

/** To poll for POLLIN. It may change at eustall_stream_restart(). */
int eustall_stream_fd(const struct eustall_stream *stream);
/** A buffer of this size takes every ring of the GT in one read. */
size_t eustall_stream_buffer_bytes(const struct eustall_stream *stream);
/**
 * When the last call that enabled, disabled, restarted or read the stream returned, on
 * CLOCK_MONOTONIC. With this, the code that paces a stream needs no clock of its own.
 */
int64_t eustall_stream_time_ns(const struct eustall_stream *stream);

/** After a failure the stream has no descriptor until it is restarted. */
struct eustall_error *eustall_stream_enable(struct eustall_stream *stream);
/** Unread records may be lost. */
struct eustall_error *eustall_stream_disable(struct eustall_stream *stream);
/** Make sampling resume after a reset. Unread records are lost. */
struct eustall_error *eustall_stream_restart(struct eustall_stream *stream);

enum eustall_stream_outcome {
	EUSTALL_STREAM_DATA,
	EUSTALL_STREAM_EMPTY,
	/** Records were dropped. There may be data too; if there is none, read again at once. */
	EUSTALL_STREAM_OVERFLOW,
	/** Nothing more comes until the stream is restarted. */
	EUSTALL_STREAM_RESET,
	EUSTALL_STREAM_FAILED,
};

struct eustall_stream_result {
	enum eustall_stream_outcome outcome;
	size_t record_count;
	/** The errno of read(), or 0. */
	int os_code;
	/** Just before read(), on CLOCK_MONOTONIC. */
	int64_t start_ns;
	/** The GT's running total just after a read with records, or EUSTALL_UNKNOWN_COUNT. */
	int64_t engine_resets;
};

/** One read(). It neither blocks nor allocates. */
struct eustall_stream_result eustall_stream_read(struct eustall_stream *stream, uint8_t *buffer,
						 size_t size_bytes);

void eustall_stream_close(struct eustall_stream *stream);
EUSTALL_DEFINE_AUTO(struct eustall_stream, eustall_stream_close)
