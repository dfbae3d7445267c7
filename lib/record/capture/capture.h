/*
 * Records stall streams into a trace.
 *
 * One thread drains the driver into a bounded queue, a second encodes and writes, a third syncs
 * the file and a fourth watches the GPUs' health. The caller's thread decides when to stop:
 *
 *	open, create_trace, start, (launch the command,) commit, ..., stop, finish, destroy
 *
 * The threads inherit the caller's signal mask, which must block SIGPIPE and SIGXFSZ.
 */
#pragma once

#include <sys/types.h>

#include "capture/trace_file.h"
#include "device/device.h"
#include "trace/writer.h"

struct eustall_capture;

struct eustall_capture_target {
	struct eustall_device *device;
	size_t gt_index;
};

/** `origin_ns` is the CLOCK_MONOTONIC time of the trace's time 0. */
typedef struct eustall_error *eustall_code_callback(void *context, struct eustall_writer *writer,
						    int64_t origin_ns);

/** Adds GPU code to the trace. The callbacks run on the writing thread, and may be NULL. */
struct eustall_code_source {
	/** Called every 20 ms (200 on an idle GPU), before each flush, and at the end of a piece.
	 */
	eustall_code_callback *drain;
	/** Called before anything else goes into a piece, the first included. */
	eustall_code_callback *begin_piece;
	void *context;
	/** Whether the piece has all the code that it needs. It may wait until the deadline. */
	struct eustall_error *(*complete)(void *context, bool is_last, int64_t deadline_ns,
					  bool *ret);
	/** Sees the records of each read, so it must be quick. */
	void (*see_records)(void *context, enum eustall_layout layout, const uint8_t *records,
			    size_t count);
	/** Called when sampling has been paused or resumed. */
	eustall_code_callback *note_pause;
	/** The time in the trace of the latest launch on a GPU that has been drained, or 0. */
	int64_t (*last_launch_ns)(void *context, const char *pci_address);
};

/** What is pointed to must outlive the capture. */
struct eustall_capture_options {
	/** Those of one GPU follow each other. */
	const struct eustall_capture_target *targets;
	size_t target_count;
	uint32_t rate_cycles;
	/** The time between reads. 0 reads as soon as the driver has data. */
	int64_t interval_ns;
	/** Whether to shorten the interval when a ring fills up. */
	bool adapt;
	bool start_paused;
	/** Sentences that name the GPUs which are not recorded. Every piece repeats them. */
	char *const *skipped_gpus;
	size_t skipped_gpu_count;

	struct eustall_trace_file_options file;
	/** With `file.split`, a new piece begins at this size or age. 0 for no limit. */
	uint64_t piece_bytes;
	int64_t piece_ns;

	const char *note;
	const char *const *command;
	uint32_t command_count;

	struct eustall_code_source code;
	/** Whether a process is part of the run. Called from the watching thread. May be NULL. */
	bool (*belongs)(void *context, pid_t pid);
	void *belongs_context;
};

struct eustall_capture_status {
	/** Stands still once sampling has ended. */
	int64_t elapsed_ns;
	uint64_t samples;
	/** Of all pieces. */
	uint64_t size_bytes;
	uint32_t pieces;
	/** Separate windows of loss, of any cause. */
	uint64_t drops;
	uint32_t live_streams;
	/** Streams that ended because their GPU was wedged or unplugged. */
	uint32_t lost_streams;
	/** The driver's counters showed work on a GPU while none of its streams gave records. */
	bool busy_without_records;
	bool paused;
	/** The recording cannot go on; eustall_capture_finish() tells why. */
	bool failed;
	/** eustall_capture_finish() will not block. */
	bool finished;
};

/** An event that the user should hear of while the run lasts. */
struct eustall_capture_notice {
	enum eustall_event_kind kind;
	uint32_t stream;
	int64_t time_ns;
	uint64_t value;
	char text[512];
};

/** Open the streams, touching no file. It fails only if none of them opens. */
struct eustall_error *eustall_capture_open(const struct eustall_capture_options *options,
					   struct eustall_capture **ret);

/** An existing trace stays untouched until the commit. A named pipe waits for its reader. */
struct eustall_error *eustall_capture_create_trace(struct eustall_capture *capture);

/** Start the threads, and turn sampling on unless it starts paused. */
struct eustall_error *eustall_capture_start(struct eustall_capture *capture);

/** Put the trace in place. Without this, eustall_capture_destroy() removes it. */
struct eustall_error *eustall_capture_commit(struct eustall_capture *capture);

/** Readable when there is a notice or the status has changed in more than its running figures. */
int eustall_capture_fd(const struct eustall_capture *capture);
/** Also resets the descriptor, so fetch the notices after this. */
struct eustall_capture_status eustall_capture_status(struct eustall_capture *capture);
bool eustall_capture_next_notice(struct eustall_capture *capture,
				 struct eustall_capture_notice *ret);

/** Returns once the change has taken effect. A pause first fetches what the driver holds. */
void eustall_capture_set_paused(struct eustall_capture *capture, bool paused);

/**
 * Note a command's exit status in the trace. Call it before eustall_capture_stop(). A failure is
 * waited for, briefly, until it is in the file: the launcher may be about to kill the recorder.
 *
 * @param rank NULL for the recorder's own command.
 */
void eustall_capture_add_exit(struct eustall_capture *capture, const char *rank, int status);

/** Note in the trace that its time is up. Call it before eustall_capture_stop(). */
void eustall_capture_add_deadline(struct eustall_capture *capture);

/** Begin to end the recording, without waiting. */
void eustall_capture_stop(struct eustall_capture *capture);

/** Shorten the wait for instructions and names at the end, because SIGKILL may follow. */
void eustall_capture_hurry(struct eustall_capture *capture);

/** Stop, and wait until the trace is on disk. After an error it is readable but cut short. */
struct eustall_error *eustall_capture_finish(struct eustall_capture *capture);

void eustall_capture_destroy(struct eustall_capture *capture);
EUSTALL_DEFINE_AUTO(struct eustall_capture, eustall_capture_destroy)
