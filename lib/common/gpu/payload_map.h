/* Which argument fills which part of a payload, in a form that can pass between processes. */
#pragma once

#include "base/bytes.h"
#include "gpu/payload.h"
#include "gpu/shader_start.h"

/** Which of the program's arguments fills a parameter, and how. */
struct eustall_parameter_source {
	/** UINT32_MAX for what the runtime supplies. */
	uint32_t argument;
	/** Where a value starts within its argument. */
	uint32_t offset;
	/** Of a local pointer. */
	uint32_t alignment_bytes;
	/** Whether the compiler takes a value for a pointer. */
	bool is_pointer;
};

struct eustall_payload_map {
	struct eustall_payload_layout layout;
	/** One for each parameter. */
	struct eustall_parameter_source *sources;
	struct eustall_shader_start start;
};

/** Appends nothing for a map without parameters. */
void eustall_put_payload_map(struct eustall_buffer *buffer, const struct eustall_payload_map *map);
/** `ret` starts zeroed. It gets no parameters unless they are in order and within the limit. */
struct eustall_error *eustall_parse_payload_map(struct eustall_cursor bytes,
						struct eustall_payload_map *ret);
void eustall_payload_map_deinit(struct eustall_payload_map *map);
