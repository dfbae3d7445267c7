/* The bytes of runs, events and loads. What is parsed points into the cursor's data. */
#pragma once

#include "base/bytes.h"
#include "trace/trace.h"

void eustall_put_run(struct eustall_buffer *buffer, const struct eustall_run *run);
void eustall_put_event(struct eustall_buffer *buffer, const struct eustall_event *event);
void eustall_put_load(struct eustall_buffer *buffer, const struct eustall_load *load);

/** The caller frees run->command and run->streams, also after an error. */
struct eustall_error *eustall_parse_run(struct eustall_cursor *cursor, struct eustall_run *run);
struct eustall_error *eustall_parse_event(struct eustall_cursor *cursor,
					  struct eustall_event *event);
/** @param addresses Receives the load's addresses; has room for as many as the cursor can hold. */
struct eustall_error *eustall_parse_load(struct eustall_cursor *cursor, struct eustall_load *load,
					 uint64_t *addresses);
