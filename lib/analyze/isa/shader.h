/* What the code of one of Mesa's shaders tells: how it starts, its arguments and its resources. */
#pragma once

#include "isa/flow.h"
#include "isa/replay/slice.h"

/** As in Mesa's statistics. Negative where the code does not tell. */
struct eustall_shader_resources {
	int64_t registers, spill_bytes;
};

struct eustall_shader_resources eustall_count_resources(const struct eustall_slice *slice);

/** Mesa prints and copies code with a stand-in for the address of its constants. Align that. */
void eustall_place_constants(struct eustall_parsed_code *code);

/** Make global loads of the reads of descriptor sets, whose lines alone look like scratch. */
void eustall_mark_descriptor_loads(struct eustall_parsed_code *code);

/** Fill in the start of a compute shader that has no walker. What the code leaves open stays
 * unknown. */
void eustall_infer_start(const struct eustall_uses *uses, struct eustall_parsed_code *code);

/**
 * Make loads of arguments of those that go through the pointer in the inline payload. They get a
 * scale of 0, so that their offset alone is their address.
 */
struct eustall_error *eustall_mark_argument_loads(const struct eustall_blocks *blocks,
						  const struct eustall_uses *uses,
						  struct eustall_parsed_code *code);

/** False also where the load looks like that of a uniform buffer. The flow must have nodes. */
bool eustall_reads_descriptor_set(const struct eustall_parsed_code *code,
				  const struct eustall_flow *flow, uint32_t index);

/** Whether it is an access of the form that Mesa uses for the state and the stacks of rays. */
bool eustall_has_form_of_ray_access(const struct eustall_instruction *instruction);
