#include "isa/program.h"

#include <string.h>

#include "isa/contributions.h"
#include "isa/live.h"
#include "isa/replay/needed.h"
#include "isa/replay/survey.h"

enum pass {
	PASS_BLOCKS,
	PASS_ROLES,
	PASS_LOOPS,
	PASS_WAITS,
	PASS_INDIRECTIONS,
	PASS_RECTANGLES,
	PASS_LIVE_REGISTERS,
	PASS_PLAN,
	PASS_CONTRIBUTIONS,
	PASS_DESCRIPTOR_USES,
};

struct eustall_program {
	struct eustall_parsed_code code;
	bool is_whole;
	/** A bit for each pass that has its result, and for each that has been tried. */
	uint32_t done, begun;
	struct eustall_blocks blocks;
	struct eustall_role *roles;
	struct eustall_loops loops;
	struct eustall_waits waits;
	struct eustall_indirections indirections;
	struct eustall_rectangle *rectangles;
	uint16_t *live_registers;
	struct eustall_slice slice;
	struct eustall_plan plan;
	struct eustall_contribution *contributions;
	struct eustall_descriptor_use *descriptor_uses;
	struct eustall_replay replay;
};

static struct eustall_error *run_blocks(struct eustall_program *program)
{
	return eustall_find_blocks(&program->code, &program->blocks);
}

static struct eustall_error *run_roles(struct eustall_program *program)
{
	program->roles = calloc(program->code.count + 1, sizeof(*program->roles));
	if (!program->roles)
		return eustall_error_nomem();
	eustall_find_roles(&program->code, &program->blocks, program->roles);
	if (program->is_whole)
		eustall_find_flights(&program->code, program->roles);
	return NULL;
}

static struct eustall_error *run_loops(struct eustall_program *program)
{
	return eustall_find_loops(&program->code, program->is_whole ? &program->blocks : NULL,
				  &program->loops);
}

static struct eustall_error *run_waits(struct eustall_program *program)
{
	return program->is_whole
		       ? eustall_find_waits(&program->code, &program->blocks, &program->waits)
		       : NULL;
}

static struct eustall_error *run_indirections(struct eustall_program *program)
{
	return eustall_find_indirections(&program->code, &program->blocks, &program->indirections);
}

/* Xe3p prints no length for a 2D load, and the passes after this one need it. */
static void close_results(struct eustall_program *program)
{
	for (uint32_t i = 0; i < program->code.count; i++) {
		struct eustall_message *message = &program->code.instructions[i].message;
		if (!program->rectangles[i].blocks || !message->has_open_result)
			continue;
		uint32_t bytes =
			eustall_rectangle_registers(&program->rectangles[i], message->value_bytes) *
			EUSTALL_REGISTER_BYTES;
		if (message->result.place + bytes <=
		    EUSTALL_ACCUMULATORS * EUSTALL_REGISTER_BYTES) {
			message->result.bytes = (uint16_t)bytes;
			message->has_open_result = false;
		}
	}
}

static struct eustall_error *run_rectangles(struct eustall_program *program)
{
	program->rectangles = calloc(program->code.count + 1, sizeof(*program->rectangles));
	if (!program->rectangles)
		return eustall_error_nomem();
	if (!eustall_find_rectangles(&program->code, program->rectangles) || !program->is_whole)
		return NULL;
	struct eustall_uses uses EUSTALL_CLEANUP(eustall_uses_deinit) = { 0 };
	EUSTALL_TRY(eustall_find_uses(&program->code, &program->indirections, &uses));
	EUSTALL_TRY(
		eustall_find_shapes(&program->code, &program->blocks, &uses, program->rectangles));
	close_results(program);
	return NULL;
}

static struct eustall_error *run_live_registers(struct eustall_program *program)
{
	program->live_registers = calloc(program->code.count + 1, sizeof(*program->live_registers));
	if (!program->live_registers)
		return eustall_error_nomem();
	if (!program->is_whole)
		return NULL;
	struct eustall_uses uses EUSTALL_CLEANUP(eustall_uses_deinit) = { 0 };
	EUSTALL_TRY(eustall_find_uses(&program->code, &program->indirections, &uses));
	return eustall_count_live_registers(&program->code, &program->blocks, &uses,
					    program->live_registers);
}

static struct eustall_error *run_plan(struct eustall_program *program)
{
	program->slice =
		(struct eustall_slice){ &program->code, &program->blocks, &program->indirections };
	program->plan =
		(struct eustall_plan){ &program->slice, &program->loops, program->rectangles };
	EUSTALL_TRY(eustall_find_slice(&program->slice));
	return eustall_make_plan(&program->plan);
}

static struct eustall_error *find_flow(struct eustall_program *program, struct eustall_flow *flow)
{
	struct eustall_uses uses EUSTALL_CLEANUP(eustall_uses_deinit) = { program->slice.spills };
	EUSTALL_TRY(eustall_find_uses(&program->code, &program->indirections, &uses));
	return eustall_find_flow(&program->code, &program->blocks, &uses, flow);
}

static struct eustall_error *run_contributions(struct eustall_program *program)
{
	program->contributions = calloc(program->code.count + 1, sizeof(*program->contributions));
	if (!program->contributions)
		return eustall_error_nomem();
	struct eustall_flow flow EUSTALL_CLEANUP(eustall_flow_deinit) = { 0 };
	EUSTALL_TRY(find_flow(program, &flow));
	return eustall_find_contributions(&program->plan, &flow, program->contributions);
}

static struct eustall_error *run_descriptor_uses(struct eustall_program *program)
{
	program->descriptor_uses =
		calloc(program->code.count + 1, sizeof(*program->descriptor_uses));
	if (!program->descriptor_uses)
		return eustall_error_nomem();
	struct eustall_flow flow EUSTALL_CLEANUP(eustall_flow_deinit) = { 0 };
	EUSTALL_TRY(find_flow(program, &flow));
	return eustall_find_descriptor_uses(&program->code, program->roles, &flow,
					    program->descriptor_uses);
}

/* A pass needs only passes before it. */
static const struct {
	struct eustall_error *(*run)(struct eustall_program *program);
	uint32_t needs;
} passes[] = {
	[PASS_BLOCKS] = { run_blocks },
	[PASS_ROLES] = { run_roles, 1 << PASS_BLOCKS },
	[PASS_LOOPS] = { run_loops, 1 << PASS_BLOCKS },
	[PASS_WAITS] = { run_waits, 1 << PASS_BLOCKS },
	[PASS_INDIRECTIONS] = { run_indirections, 1 << PASS_BLOCKS },
	[PASS_RECTANGLES] = { run_rectangles, 1 << PASS_INDIRECTIONS },
	[PASS_LIVE_REGISTERS] = { run_live_registers, 1 << PASS_RECTANGLES },
	[PASS_PLAN] = { run_plan, 1 << PASS_LOOPS | 1 << PASS_RECTANGLES },
	[PASS_CONTRIBUTIONS] = { run_contributions, 1 << PASS_PLAN },
	[PASS_DESCRIPTOR_USES] = { run_descriptor_uses, 1 << PASS_ROLES | 1 << PASS_PLAN },
};

static struct eustall_error *require(struct eustall_program *program, enum pass pass)
{
	if (program->done >> pass & 1)
		return NULL;
	/* Nothing else makes a pass fail, and what it left cannot be built on. */
	if (program->begun >> pass & 1)
		return eustall_error_nomem();
	program->begun |= 1U << pass;
	for (uint32_t left = passes[pass].needs; left; left &= left - 1)
		EUSTALL_TRY(require(program, __builtin_ctz(left)));
	EUSTALL_TRY(passes[pass].run(program));
	program->done |= 1U << pass;
	return NULL;
}

struct eustall_error *eustall_program_create(const struct eustall_code_line *lines, uint32_t count,
					     bool is_whole, struct eustall_program **ret)
{
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		calloc(1, sizeof(*program));
	if (!program)
		return eustall_error_nomem();
	program->is_whole = is_whole;
	EUSTALL_TRY(eustall_parse_code(lines, count, &program->code));
	*ret = EUSTALL_TAKE(program);
	return NULL;
}

struct eustall_error *eustall_program_set_start(struct eustall_program *program,
						struct eustall_shader_start start)
{
	program->code.start = start;
	if (start.stage) {
		eustall_place_constants(&program->code);
		eustall_mark_descriptor_loads(&program->code);
	}
	if (start.stage != EUSTALL_STAGE_COMPUTE || !program->is_whole ||
	    (start.has_walker && !start.points_to_payload))
		return NULL;
	EUSTALL_TRY(require(program, PASS_INDIRECTIONS));
	struct eustall_uses uses EUSTALL_CLEANUP(eustall_uses_deinit) = { 0 };
	EUSTALL_TRY(eustall_find_uses(&program->code, &program->indirections, &uses));
	if (!start.has_walker)
		eustall_infer_start(&uses, &program->code);
	return eustall_mark_argument_loads(&program->blocks, &uses, &program->code);
}

void eustall_program_destroy(struct eustall_program *program)
{
	if (!program)
		return;
	eustall_parsed_code_deinit(&program->code);
	eustall_blocks_deinit(&program->blocks);
	free(program->roles);
	eustall_loops_deinit(&program->loops);
	free(program->waits.items);
	eustall_indirections_deinit(&program->indirections);
	free(program->rectangles);
	free(program->live_registers);
	eustall_slice_deinit(&program->slice);
	eustall_plan_deinit(&program->plan);
	free(program->contributions);
	free(program->descriptor_uses);
	free(program->replay.accesses);
	free(program->replay.loops);
	free(program);
}

const struct eustall_instruction *
eustall_program_instructions(const struct eustall_program *program)
{
	return program->code.instructions;
}

const struct eustall_parsed_code *eustall_program_code(const struct eustall_program *program)
{
	return &program->code;
}

struct eustall_error *eustall_program_blocks(struct eustall_program *program,
					     const struct eustall_blocks **ret)
{
	*ret = &program->blocks;
	return require(program, PASS_BLOCKS);
}

struct eustall_error *eustall_program_loops(struct eustall_program *program,
					    const struct eustall_loops **ret)
{
	*ret = &program->loops;
	return require(program, PASS_LOOPS);
}

struct eustall_error *eustall_program_waits(struct eustall_program *program,
					    const struct eustall_waits **ret)
{
	*ret = &program->waits;
	return require(program, PASS_WAITS);
}

struct eustall_error *eustall_program_resources(struct eustall_program *program,
						struct eustall_shader_resources *ret)
{
	EUSTALL_TRY(require(program, PASS_PLAN));
	*ret = eustall_count_resources(&program->slice);
	return NULL;
}

struct eustall_error *eustall_program_roles(struct eustall_program *program,
					    const struct eustall_role **ret)
{
	EUSTALL_TRY(require(program, PASS_ROLES));
	*ret = program->roles;
	return NULL;
}

struct eustall_error *eustall_program_rectangles(struct eustall_program *program,
						 const struct eustall_rectangle **ret)
{
	EUSTALL_TRY(require(program, PASS_RECTANGLES));
	*ret = program->rectangles;
	return NULL;
}

struct eustall_error *eustall_program_contributions(struct eustall_program *program,
						    const struct eustall_contribution **ret)
{
	EUSTALL_TRY(require(program, PASS_CONTRIBUTIONS));
	*ret = program->contributions;
	return NULL;
}

struct eustall_error *eustall_program_descriptor_uses(struct eustall_program *program,
						      const struct eustall_descriptor_use **ret)
{
	EUSTALL_TRY(require(program, PASS_DESCRIPTOR_USES));
	*ret = program->descriptor_uses;
	return NULL;
}

struct eustall_error *eustall_program_replay(struct eustall_program *program,
					     const struct eustall_kernel_launches *launches,
					     uint32_t steps, const struct eustall_replay **ret)
{
	struct eustall_replay *replay = &program->replay;
	*ret = replay;
	EUSTALL_TRY(require(program, PASS_PLAN));
	replay->accesses =
		replay->accesses ?: calloc(program->code.count + 1, sizeof(*replay->accesses));
	replay->loops =
		replay->loops ?: calloc(program->loops.all.count + 1, sizeof(*replay->loops));
	if (!replay->accesses || !replay->loops)
		return eustall_error_nomem();
	return eustall_survey(&program->plan, launches, steps, replay);
}

struct eustall_error *eustall_program_needed_payload(struct eustall_program *program,
						     const struct eustall_payload_layout *layout,
						     bool *is_needed)
{
	memset(is_needed, 0, EUSTALL_MAX_PAYLOAD_BYTES);
	if (!layout->count || !program->is_whole)
		return NULL;
	EUSTALL_TRY(require(program, PASS_PLAN));
	return program->slice.has ? eustall_find_needed_payload(&program->plan, layout, is_needed)
				  : NULL;
}

struct eustall_error *eustall_program_live_registers(struct eustall_program *program,
						     const uint16_t **ret)
{
	EUSTALL_TRY(require(program, PASS_LIVE_REGISTERS));
	*ret = program->live_registers;
	return NULL;
}
