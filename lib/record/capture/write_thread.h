/* The thread that takes entries off the queue and writes the trace, piece by piece. */
#pragma once

#include <stdatomic.h>
#include <sys/utsname.h>

#include "capture/shared_state.h"

struct eustall_write_thread_stream {
	/** Why the stream ended, which each later piece repeats. */
	char *failure;
	int64_t failed_ns;
};

/** Zero-initialise. */
struct eustall_write_thread {
	struct eustall_shared_state *shared;
	struct eustall_thread thread;
	struct eustall_trace_file *file;
	struct eustall_writer *writer;
	atomic_bool committed;

	struct utsname system;
	struct eustall_run run;
	struct eustall_stream_info *infos;
	struct eustall_write_thread_stream *streams;

	/** Everything up to this time has been written. */
	int64_t horizon_ns;
	int64_t last_read_ns;
	bool piece_has_reads;
	/** When the piece should have ended, or 0. */
	int64_t full_since_ns;
	uint64_t earlier_pieces_bytes;
	bool paused;
	int64_t paused_ns;
};

/** Create the file. eustall_write_thread_deinit() is due even if this fails. */
struct eustall_error *eustall_write_thread_init(struct eustall_write_thread *output,
						struct eustall_shared_state *shared);
void eustall_write_thread_deinit(struct eustall_write_thread *output);

/** Write the header, once time 0 is fixed, and start the thread. It ends with the queue. */
struct eustall_error *eustall_write_thread_start(struct eustall_write_thread *output);
struct eustall_error *eustall_write_thread_commit(struct eustall_write_thread *output);
