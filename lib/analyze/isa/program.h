/*
 * The model of one kernel. Each pass over it runs when its result is first asked for, and the
 * program owns that result. Programs share nothing, so each thread may have its own.
 */
#pragma once

#include "gpu/payload.h"
#include "isa/descriptors.h"
#include "isa/loops.h"
#include "isa/purposes.h"
#include "isa/rectangles.h"
#include "isa/replay.h"
#include "isa/roles.h"
#include "isa/shader.h"
#include "isa/waits.h"

struct eustall_program;

/**
 * @param lines In order of offset. They are not kept.
 * @param is_whole False if another tool listed only the instructions that it sampled. Nothing is
 * then known that needs the flow of control: no loop, flight, wait, shape, pattern or live
 * register.
 */
struct eustall_error *eustall_program_create(const struct eustall_code_line *lines, uint32_t count,
					     bool is_whole, struct eustall_program **ret);
void eustall_program_destroy(struct eustall_program *program);
EUSTALL_DEFINE_AUTO(struct eustall_program, eustall_program_destroy)

/** Say how a shader's threads start, before anything is asked. For other kernels it does nothing.
 */
struct eustall_error *eustall_program_set_start(struct eustall_program *program,
						struct eustall_shader_start start);

const struct eustall_parsed_code *eustall_program_code(const struct eustall_program *program);
struct eustall_error *eustall_program_blocks(struct eustall_program *program,
					     const struct eustall_blocks **ret);
struct eustall_error *eustall_program_loops(struct eustall_program *program,
					    const struct eustall_loops **ret);
struct eustall_error *eustall_program_waits(struct eustall_program *program,
					    const struct eustall_waits **ret);

/** The program must be a whole shader. */
struct eustall_error *eustall_program_resources(struct eustall_program *program,
						struct eustall_shader_resources *ret);

/* These give one item for each instruction. */

const struct eustall_instruction *
eustall_program_instructions(const struct eustall_program *program);
struct eustall_error *eustall_program_roles(struct eustall_program *program,
					    const struct eustall_role **ret);
struct eustall_error *eustall_program_rectangles(struct eustall_program *program,
						 const struct eustall_rectangle **ret);
/** How many general registers are in use while the instruction runs; 0 if unknown. */
struct eustall_error *eustall_program_live_registers(struct eustall_program *program,
						     const uint16_t **ret);
/** The program must be whole. */
struct eustall_error *eustall_program_contributions(struct eustall_program *program,
						    const struct eustall_contribution **ret);
/** The program must be whole, and from Fortran or a shader of Vulkan. */
struct eustall_error *eustall_program_descriptor_uses(struct eustall_program *program,
						      const struct eustall_descriptor_use **ret);

/** This is the slow one. Each call replaces the last result. The program must be whole. */
struct eustall_error *eustall_program_replay(struct eustall_program *program,
					     const struct eustall_kernel_launches *launches,
					     uint32_t steps, const struct eustall_replay **ret);
/**
 * Which bytes of the payload an address or a branch can depend on.
 *
 * @param[out] is_needed EUSTALL_MAX_PAYLOAD_BYTES items.
 */
struct eustall_error *eustall_program_needed_payload(struct eustall_program *program,
						     const struct eustall_payload_layout *layout,
						     bool *is_needed);
