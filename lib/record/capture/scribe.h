/* The thread that takes entries off the queue and writes the trace, piece by piece. */
#pragma once

#include <stdatomic.h>
#include <sys/utsname.h>

#include "capture/board.h"

struct eustall_scribe_stream {
	/** Suspect reads are in this piece, and their verdict must follow them into it. */
	bool awaits_verdict;
	/** Why the stream ended, which each later piece repeats. */
	char *failure;
	int64_t failed_ns;
};

/** Zero-initialise. */
struct eustall_scribe {
	struct eustall_board *board;
	struct eustall_thread thread;
	struct eustall_trace_file *file;
	struct eustall_writer *writer;
	atomic_bool committed;

	struct utsname system;
	struct eustall_run run;
	struct eustall_stream_info *infos;
	struct eustall_scribe_stream *streams;

	/** Everything up to this time has been written. */
	int64_t horizon_ns;
	int64_t last_read_ns;
	bool piece_has_reads;
	uint64_t earlier_pieces_bytes;
	bool paused;
	int64_t paused_ns;
};

/** Create the file. eustall_scribe_deinit() is due even if this fails. */
struct eustall_error *eustall_scribe_init(struct eustall_scribe *scribe,
					  struct eustall_board *board);
void eustall_scribe_deinit(struct eustall_scribe *scribe);

/** Write the header, once time 0 is fixed, and start the thread. It ends with the queue. */
struct eustall_error *eustall_scribe_start(struct eustall_scribe *scribe);
struct eustall_error *eustall_scribe_commit(struct eustall_scribe *scribe);
