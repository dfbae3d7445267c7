#include "isa/program.h"

struct eustall_program {
	uint32_t count;
	struct eustall_flow flow;
	struct eustall_decoded *decoded;
	struct eustall_role *roles;
	struct eustall_loops loops;
	struct eustall_waits waits;
	struct eustall_rectangle *rectangles;
	struct eustall_access *accesses;
	uint16_t *live;
	bool is_whole, has_waits;
};

struct eustall_error *eustall_program_create(const struct eustall_code_line *lines, uint32_t count,
					     bool is_whole, struct eustall_program **ret)
{
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) =
		calloc(1, sizeof(*program));
	if (!program)
		return eustall_error_nomem();
	program->count = count;
	program->is_whole = is_whole;
	program->decoded = calloc(count + 1, sizeof(*program->decoded));
	program->roles = calloc(count + 1, sizeof(*program->roles));
	program->rectangles = calloc(count + 1, sizeof(*program->rectangles));
	program->accesses = calloc(count + 1, sizeof(*program->accesses));
	program->live = calloc(count + 1, sizeof(*program->live));
	program->loops.innermost = calloc(count + 1, sizeof(uint32_t));
	if (!program->decoded || !program->roles || !program->rectangles || !program->accesses ||
	    !program->live || !program->loops.innermost)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_flow_build(lines, count, &program->flow));
	eustall_find_roles(lines, &program->flow, program->roles);
	for (uint32_t i = 0; i < count; i++) {
		program->decoded[i] = eustall_decode(lines, count, i);
		program->rectangles[i].is_present = program->decoded[i].message.is_rectangle;
		program->loops.innermost[i] = EUSTALL_NO_INDEX;
		if (!is_whole)
			program->roles[i].flight = EUSTALL_NO_INDEX;
	}
	if (is_whole)
		EUSTALL_TRY(eustall_find_loops(&program->flow, &program->loops));
	*ret = EUSTALL_TAKE(program);
	return NULL;
}

void eustall_program_destroy(struct eustall_program *program)
{
	if (!program)
		return;
	eustall_flow_deinit(&program->flow);
	eustall_loops_deinit(&program->loops);
	free(program->decoded);
	free(program->roles);
	free(program->waits.items);
	free(program->rectangles);
	free(program->accesses);
	free(program->live);
	free(program);
}

struct eustall_error *eustall_program_loops(struct eustall_program *program,
					    const struct eustall_loops **ret)
{
	*ret = &program->loops;
	return NULL;
}

struct eustall_error *eustall_program_waits(struct eustall_program *program,
					    const struct eustall_waits **ret)
{
	if (program->is_whole && !program->has_waits)
		EUSTALL_TRY(eustall_find_waits(&program->flow, &program->waits));
	program->has_waits = true;
	*ret = &program->waits;
	return NULL;
}

struct eustall_error *eustall_program_roles(struct eustall_program *program,
					    const struct eustall_role **ret)
{
	*ret = program->roles;
	return NULL;
}

struct eustall_error *eustall_program_rectangles(struct eustall_program *program,
						 const struct eustall_rectangle **ret)
{
	*ret = program->rectangles;
	return NULL;
}

struct eustall_error *eustall_program_accesses(struct eustall_program *program,
					       const struct eustall_group_shape *shape,
					       const struct eustall_access **ret)
{
	*ret = program->accesses;
	return program->is_whole ? eustall_find_accesses(program->decoded, program->count,
							 &program->loops, shape, program->accesses)
				 : NULL;
}

struct eustall_error *eustall_program_live_registers(struct eustall_program *program,
						     const uint16_t **ret)
{
	*ret = program->live;
	return NULL;
}
