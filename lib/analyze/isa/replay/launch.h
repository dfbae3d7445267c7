/* What a launch gives each of its threads: the payload and the ids. What is missing is assumed. */
#pragma once

#include "gpu/payload.h"
#include "isa/replay/registers.h"

#define EUSTALL_PAYLOAD_WORDS (EUSTALL_MAX_PAYLOAD_BYTES / EUSTALL_WORD_BYTES)

struct eustall_launch {
	const struct eustall_parsed_code *code;
	bool has_arguments;
	/** Of the group at hand, as are the items and the threads. */
	uint32_t size[3];
	uint32_t count[3], whole_size[3], last_size[3];
	/** What their values depend on. It is 0 unless they are assumed. */
	uint32_t size_depends, count_depends;
	/** Work-items in a group, and in a thread. */
	uint32_t items, simd_width;
	uint32_t thread_count;
	uint64_t group_count;
	/** The first dimension in which a group has several work-items. */
	uint32_t row_dimension;
	/** Whether the rows of a group are long enough for each to have a pattern of its own. */
	bool has_rows;

	uint32_t inline_bytes, pointer_count;
	/** The address of the module's constants, or 0. */
	uint64_t constants;
	uint8_t payload[EUSTALL_MAX_PAYLOAD_BYTES];
	uint32_t depends[EUSTALL_PAYLOAD_WORDS];
	/** The word is made up anew for each run. */
	bool is_open[EUSTALL_PAYLOAD_WORDS];
};

void eustall_launch_init(struct eustall_launch *launch, const struct eustall_parsed_code *code,
			 const struct eustall_kernel_launches *kernel,
			 const struct eustall_launch_sample *sample);

/** Keep the arguments' values, but mark them as assumed, so that what they lead to shows. */
void eustall_launch_doubt_arguments(struct eustall_launch *launch,
				    const struct eustall_payload_layout *layout);

void eustall_launch_enter_group(struct eustall_launch *launch, uint64_t group);

/** Whether the GPU gives the lanes their local ids in an order that is not known. */
static inline bool eustall_has_unknown_order(const struct eustall_shader_start *start)
{
	return start->id_registers && !start->walks_linearly;
}

static inline struct eustall_span eustall_inline_span(const struct eustall_launch *launch)
{
	return (struct eustall_span){ eustall_inline_place(launch->code), launch->inline_bytes };
}

bool eustall_lies_in_constants(const struct eustall_launch *launch, uint64_t address);

/** One thread of a launch. Set the first three members. */
struct eustall_dispatch {
	const struct eustall_launch *launch;
	uint64_t group;
	uint32_t number;

	/** The lanes that begin a row, if each row has a pattern of its own. */
	uint32_t row_starts;
	uint32_t loaded_dimensions;
};

/** Give registers that have been reset what the thread starts with. */
void eustall_dispatch_start(struct eustall_dispatch *dispatch, struct eustall_registers *registers);

/** The offset in the payload that a load of arguments reads, or EUSTALL_NO_INDEX for local ids. */
uint32_t eustall_payload_offset(const struct eustall_launch *launch, struct eustall_value address);
void eustall_load_arguments(struct eustall_dispatch *dispatch, struct eustall_registers *registers,
			    struct eustall_value address, struct eustall_span result);
