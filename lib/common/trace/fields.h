/* The bytes of runs, events, loads and launches. What is parsed points into the cursor's data. */
#pragma once

#include "base/bytes.h"
#include "trace/launch.h"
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

void eustall_put_definition(struct eustall_buffer *buffer,
			    const struct eustall_definition *definition);
void eustall_put_launches(struct eustall_buffer *buffer, const struct eustall_launches *launches);
void eustall_put_arguments(struct eustall_buffer *buffer,
			   const struct eustall_arguments *arguments);
/* These give false for what is malformed. */
bool eustall_parse_arguments(struct eustall_cursor *cursor, struct eustall_arguments *ret);
bool eustall_parse_definition(struct eustall_cursor *cursor, struct eustall_definition *ret);
bool eustall_parse_launches(struct eustall_cursor *cursor, struct eustall_launches *ret);
