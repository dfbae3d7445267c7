/* Runs the passes of isa/ over a view's instructions, and gives the results to its places. */
#include "gpu/family.h"
#include "isa/shader.h"
#include "view/steps.h"

struct explanation {
	struct eustall_kernel_view *view;
	struct eustall_program *program;
	/** For each instruction of the program, the index of its place. */
	uint32_t *places;
	uint32_t count;
	const struct eustall_role *roles;
	const struct eustall_loops *loops;
	/** NULL if the kernel is not replayed. */
	const struct eustall_replay *replay;
};

static void explanation_deinit(struct explanation *explanation)
{
	eustall_program_destroy(explanation->program);
	free(explanation->places);
}

static struct eustall_view_place *place_of(const struct explanation *explanation, uint32_t index)
{
	return &explanation->view->places.items[explanation->places[index]];
}

static struct eustall_error *make_program(struct explanation *explanation)
{
	const struct eustall_kernel_view *view = explanation->view;
	struct eustall_code_line *lines EUSTALL_AUTO(free) =
		calloc(view->places.count, sizeof(*lines));
	explanation->places = calloc(view->places.count, sizeof(*explanation->places));
	if (!lines || !explanation->places)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		const char *text = eustall_view_text(view, place);
		if (!text || (uint64_t)place->offset > UINT32_MAX)
			continue;
		lines[explanation->count] = (struct eustall_code_line){ place->offset, text };
		explanation->places[explanation->count++] = i;
	}
	EUSTALL_TRY(eustall_program_create(lines, explanation->count, view->kernel.has_code,
					   &explanation->program));
	union eustall_quantity_values quantities = eustall_kernel_quantities(&view->kernel);
	return eustall_program_set_start(explanation->program,
					 eustall_shader_start_of(&quantities));
}

static void add_to_loop(const struct eustall_kernel_view *view,
			const struct eustall_view_place *place, struct eustall_view_loop *loop)
{
	struct eustall_view_frame site = eustall_view_site(view, place);
	if (site.line) {
		loop->site = site;
		loop->in_library = place->site_depth == EUSTALL_SITE_AT_START;
	}
	loop->has_barrier |=
		place->class == EUSTALL_CLASS_BARRIER || place->class == EUSTALL_CLASS_FENCE;
	loop->prefetches |= place->class == EUSTALL_CLASS_PREFETCH;
	loop->is_sampled |= place->is_sampled;
	loop->samples += place->samples;
}

static struct eustall_error *add_loops(const struct explanation *explanation)
{
	struct eustall_kernel_view *view = explanation->view;
	EUSTALL_TRY(EUSTALL_RESERVE_EXACTLY(&view->loops, explanation->loops->all.count));
	for (size_t i = 0; i < explanation->loops->all.count; i++) {
		const struct eustall_loop *found = &explanation->loops->all.items[i];
		const struct eustall_view_place *first = place_of(explanation, found->first),
						*last = place_of(explanation, found->last);
		struct eustall_view_loop *loop = &view->loops.items[view->loops.count++];
		*loop = (struct eustall_view_loop){ first->offset, last->offset,
						    view->frames.items[0], found->depth };
		loop->run = explanation->replay ? explanation->replay->loops[i]
						: (struct eustall_loop_run){ NAN };
		loop->prefetches = found->parent < i && view->loops.items[found->parent].prefetches;
		for (const struct eustall_view_place *place = first; place <= last; place++)
			add_to_loop(view, place, loop);
		loop->own_samples = loop->samples;
	}
	for (size_t i = view->loops.count; i--;) {
		const struct eustall_view_loop *loop = &view->loops.items[i];
		uint32_t parent = explanation->loops->all.items[i].parent;
		if (parent != EUSTALL_NO_INDEX)
			view->loops.items[parent].own_samples -=
				loop->samples -
				(eustall_view_is_hot_loop(view, loop) ? 0 : loop->own_samples);
	}
	return NULL;
}

static void describe_access(const struct eustall_message *message,
			    struct eustall_view_operation *operation)
{
	struct eustall_access *access = &operation->access;
	/* This much needs no replay. */
	if (operation->block.is_present) {
		access->pattern = EUSTALL_PATTERN_RECTANGLE;
		access->obstacle = EUSTALL_NO_OBSTACLE;
		access->element_bytes = message->value_bytes;
	}
	/* The replay passes over messages in which it finds no addresses. */
	if (!access->pattern && !access->obstacle)
		access->obstacle = message->memory == EUSTALL_MEMORY_TYPED
					   ? EUSTALL_OBSTACLE_UNSIZED
					   : EUSTALL_OBSTACLE_UNDECODED;
}

static bool traces_rays(const struct explanation *explanation)
{
	int64_t stage = explanation->view->kernel.stage;
	for (uint32_t i = 0; stage > 0 && i < explanation->count; i++)
		if (explanation->roles[i].class == EUSTALL_CLASS_RAY_TRACING)
			return true;
	return stage == EUSTALL_STAGE_RAY_TRACING;
}

static struct eustall_error *add_operations(const struct explanation *explanation)
{
	struct eustall_kernel_view *view = explanation->view;
	const struct eustall_rectangle *rectangles;
	EUSTALL_TRY(eustall_program_rectangles(explanation->program, &rectangles));
	const struct eustall_instruction *code = eustall_program_instructions(explanation->program);
	bool has_rays = traces_rays(explanation);
	for (uint32_t i = 0; i < explanation->count; i++) {
		const struct eustall_role *role = &explanation->roles[i];
		if (role->class == EUSTALL_CLASS_ARITHMETIC || role->only_waits)
			continue;
		uint32_t loop =
			view->loops.count ? explanation->loops->innermost[i] : EUSTALL_NO_INDEX;
		struct eustall_view_operation operation = {
			.loop = loop == EUSTALL_NO_INDEX ? NULL : &view->loops.items[loop],
			.flight = role->flight == EUSTALL_NO_INDEX
					  ? EUSTALL_NULL
					  : place_of(explanation, role->flight)->offset,
			.ignores_mask = code[i].ignores_mask,
			.has_access = eustall_class_has_access(role->class),
		};
		if (operation.has_access) {
			operation.block = rectangles[i];
			operation.may_serve_rays =
				has_rays && eustall_has_form_of_ray_access(&code[i]);
			operation.is_block = code[i].message.layout >= EUSTALL_LAYOUT_BLOCK;
			if (explanation->replay)
				operation.access = explanation->replay->accesses[i];
			else
				operation.access.obstacle = view->work.obstacle;
			describe_access(&code[i].message, &operation);
		}
		place_of(explanation, i)->operation = (uint32_t)view->operations.count;
		EUSTALL_TRY(EUSTALL_APPEND(&view->operations, operation));
	}
	return NULL;
}

static struct eustall_error *add_waits(const struct explanation *explanation)
{
	struct eustall_kernel_view *view = explanation->view;
	const struct eustall_waits *waits;
	EUSTALL_TRY(eustall_program_waits(explanation->program, &waits));
	EUSTALL_TRY(EUSTALL_RESERVE_EXACTLY(&view->waits, waits->count));
	for (size_t i = 0; i < waits->count; i++) {
		const struct eustall_wait *wait = &waits->items[i];
		view->waits.items[view->waits.count++] = (struct eustall_view_wait){
			.waiter = explanation->places[wait->waiter],
			.cause = explanation->places[wait->cause],
			.reason = wait->kind == EUSTALL_WAIT_TOKEN ? EUSTALL_REASON_SBID
								   : EUSTALL_REASON_DIST_ACC,
			.for_sources = wait->for_sources,
		};
	}
	return NULL;
}

static const struct eustall_instruction *instruction_at(const struct explanation *explanation,
							uint32_t place)
{
	const struct {
		const uint32_t *items;
		size_t count;
	} places = { explanation->places, explanation->count };
	size_t index = EUSTALL_SEEK(&places, known, *known < place);
	return index < places.count && places.items[index] == place
		       ? &eustall_program_instructions(explanation->program)[index]
		       : NULL;
}

static void explain_given_waits(const struct explanation *explanation)
{
	for (size_t i = 0; i < explanation->view->waits.count; i++) {
		struct eustall_view_wait *wait = &explanation->view->waits.items[i];
		const struct eustall_instruction *waiter =
							 instruction_at(explanation, wait->waiter),
						 *cause = instruction_at(explanation, wait->cause);
		wait->for_sources = waiter && cause && eustall_waits_for_sources(waiter, cause);
	}
}

static struct eustall_error *note_blocks(const struct explanation *explanation,
					 struct eustall_view_draft *draft)
{
	if (!(draft->blocks = calloc(draft->view->places.count, sizeof(*draft->blocks))))
		return eustall_error_nomem();
	memset(draft->blocks, 0xff, draft->view->places.count * sizeof(*draft->blocks));
	for (uint32_t i = 0; i < explanation->count; i++)
		draft->blocks[explanation->places[i]] =
			explanation->places[explanation->roles[i].block];
	return NULL;
}

static struct eustall_error *add_summaries(const struct explanation *explanation)
{
	struct eustall_kernel_view *view = explanation->view;
	const struct eustall_contribution *contributions;
	EUSTALL_TRY(eustall_program_contributions(explanation->program, &contributions));
	uint64_t *active EUSTALL_AUTO(free) = calloc(explanation->count + 1, sizeof(*active));
	if (!active)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < explanation->count; i++) {
		struct eustall_view_place *place = place_of(explanation, i);
		place->mix = contributions[i].mix;
		place->purpose = contributions[i].purpose;
		if (place->operation != EUSTALL_NO_INDEX) {
			view->operations.items[place->operation].feeds = contributions[i].feeds;
			view->operations.items[place->operation].is_spill =
				contributions[i].is_spill;
		}
		active[i] = eustall_view_sums(view, place).counts.of[EUSTALL_REASON_ACTIVE];
	}
	return eustall_view_summarize(view, explanation->program, active,
				      explanation->replay ? explanation->replay->loops : NULL);
}

static struct eustall_error *mark_descriptors(const struct explanation *explanation)
{
	const struct eustall_descriptor_use *uses;
	EUSTALL_TRY(eustall_program_descriptor_uses(explanation->program, &uses));
	for (uint32_t i = 0; i < explanation->count; i++) {
		if (!uses[i].reads && !uses[i].follows)
			continue;
		struct eustall_view_operation *operation =
			&explanation->view->operations.items[place_of(explanation, i)->operation];
		operation->reads_descriptor = uses[i].reads;
		operation->reads_descriptor_set =
			uses[i].reads && explanation->view->kernel.stage > 0;
		operation->follows_descriptor = uses[i].follows;
	}
	return NULL;
}

/*
 * Only Xe3 gives a thread as many registers as it uses. The capture knows those of Xe2, and a dump
 * does not tell which GPU it is for.
 */
static struct eustall_error *add_resources(const struct explanation *explanation,
					   struct eustall_view_draft *draft)
{
	struct eustall_kernel_total_row *kernel = &draft->view->kernel;
	bool lacks_registers = kernel->registers < 0 && kernel->max_threads_per_eu > 0;
	if (kernel->stage <= 0 || (!lacks_registers && kernel->spill_bytes >= 0))
		return NULL;
	struct eustall_shader_resources found;
	EUSTALL_TRY(eustall_program_resources(explanation->program, &found));
	if (kernel->spill_bytes < 0 && found.spill_bytes >= 0)
		kernel->spill_bytes = found.spill_bytes;
	if (lacks_registers && found.registers > 0) {
		kernel->registers = eustall_allotted_registers(found.registers);
		kernel->threads_per_eu =
			eustall_resident_threads(found.registers, kernel->max_threads_per_eu);
	}
	draft->has_new_resources = true;
	return NULL;
}

struct eustall_error *eustall_view_explain(struct eustall_view_draft *draft)
{
	bool has_code = draft->view->has_text && draft->view->kernel.has_code;
	draft->view->work =
		(struct eustall_work){ NAN, NAN, NAN,
				       has_code ? draft->obstacle : EUSTALL_OBSTACLE_NO_CODE };
	if (!draft->view->has_text)
		return NULL;
	struct explanation explanation EUSTALL_CLEANUP(explanation_deinit) = { draft->view };
	EUSTALL_TRY(make_program(&explanation));
	EUSTALL_TRY(eustall_program_roles(explanation.program, &explanation.roles));
	EUSTALL_TRY(eustall_program_loops(explanation.program, &explanation.loops));
	for (uint32_t i = 0; i < explanation.count; i++)
		place_of(&explanation, i)->class = explanation.roles[i].class;
	eustall_view_distrust_lines(draft->view, eustall_program_instructions(explanation.program),
				    explanation.roles, explanation.places, explanation.count);
	if (!draft->obstacle) {
		EUSTALL_TRY(eustall_program_replay(explanation.program, &draft->launches,
						   draft->is_first ? EUSTALL_THOROUGH_STEPS
								   : EUSTALL_BRIEF_STEPS,
						   &explanation.replay));
		draft->view->work = explanation.replay->work;
	}
	EUSTALL_TRY(add_loops(&explanation));
	EUSTALL_TRY(add_operations(&explanation));
	EUSTALL_TRY(eustall_view_distrust_columns(draft->view));
	if (!has_code) {
		explain_given_waits(&explanation);
		return NULL;
	}
	EUSTALL_TRY(add_resources(&explanation, draft));
	const struct eustall_kernel_total_row *kernel = &draft->view->kernel;
	bool has_sets = kernel->stage > 0 && kernel->shader_source != EUSTALL_SHADER_OF_GALLIUM;
	if (draft->view->origin == EUSTALL_ORIGIN_FORTRAN || (has_sets && draft->is_summarized))
		EUSTALL_TRY(mark_descriptors(&explanation));
	if (draft->is_summarized)
		EUSTALL_TRY(add_summaries(&explanation));
	EUSTALL_TRY(add_waits(&explanation));
	return note_blocks(&explanation, draft);
}
