/*
 * Has native frames named while their files are at hand, so that the trace stands alone. A child
 * process without privilege does that, and none of these calls waits for it, unless it says so.
 */
#pragma once

#include "trace/writer.h"

/** Runs in the child. Appends lines as for struct eustall_definition, or nothing. */
typedef struct eustall_error *eustall_call_namer(const char *path, uint64_t offset,
						 struct eustall_buffer *names);

struct eustall_frame_names;

/** Call it before there is a second thread. */
struct eustall_error *eustall_frame_names_create(eustall_call_namer *name,
						 struct eustall_frame_names **ret);
void eustall_frame_names_destroy(struct eustall_frame_names *names);

/** @param frame Of any kind. It must also be added again for each piece that has it. */
struct eustall_error *eustall_frame_names_add(struct eustall_frame_names *names, const char *frame);
/** Write the names that are ready, waiting for a batch at most so long, and ask for more. */
struct eustall_error *eustall_frame_names_write(struct eustall_frame_names *names,
						struct eustall_writer *writer, int64_t timeout_ns);
bool eustall_frame_names_are_complete(const struct eustall_frame_names *names);
/** Whether the file of some frame could not be read here. */
bool eustall_frame_names_have_failed(const struct eustall_frame_names *names);
/** The next batch goes to a new child. */
void eustall_frame_names_renew_worker(struct eustall_frame_names *names);
void eustall_frame_names_begin_piece(struct eustall_frame_names *names);
