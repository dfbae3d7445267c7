#include "isa/replay/thread.h"

#include <math.h>

#include "isa/replay/choices.h"

#define MAX_CALL_DEPTH 8
/* A thread is given up in a loop that no guess has ended after so many turns. */
#define MOST_GUESSED_TURNS 32
/* So many instructions that are only looked at take as long as one that is executed. */
#define VISITS_PER_STEP 16
#define FLOAT_STEPS 3

static struct eustall_moment moment_of(const struct eustall_thread *thread,
				       const struct eustall_frame *frame)
{
	return (struct eustall_moment){
		.dispatch = &thread->run.dispatch,
		.rank = thread->is_forced ? EUSTALL_RANK_FORCED
			: thread->run.dispatch.launch->has_arguments
				? EUSTALL_RANK_WITH_ARGUMENTS
				: EUSTALL_RANK_WITHOUT_ARGUMENTS,
		.weight = frame->weight,
		.active = frame->active,
		.lanes_depend = eustall_regions_depend(&thread->regions),
		.loop_entry = frame->loop == EUSTALL_NO_INDEX
				      ? 0
				      : thread->turns.loops[frame->loop].entry,
		.turn = frame->loop == EUSTALL_NO_INDEX ? 0 : thread->turns.loops[frame->loop].turn,
	};
}

static void stop(struct eustall_thread *thread, struct eustall_frame *frame,
		 enum eustall_obstacle obstacle)
{
	thread->obstacle = thread->obstacle ?: obstacle;
	thread->is_cut_short = true;
	eustall_doubt_turns(thread, frame->loop, UINT32_MAX, EUSTALL_ON_UNFOLLOWED);
	eustall_obstruct_work(&thread->observer.work, EUSTALL_ALL_FIGURES, obstacle);
	frame->next = EUSTALL_NO_INDEX;
}

static void add_work(struct eustall_thread *thread, const struct eustall_frame *frame,
		     uint32_t index, uint32_t lanes, double share)
{
	const struct eustall_step *step = &thread->plan->steps[index];
	struct eustall_work_tally *work = &thread->observer.work;
	if (!lanes)
		return;
	if (step->obstacle)
		eustall_obstruct_work(work, step->figures, step->obstacle);
	if (step->counting == EUSTALL_FOR_EACH_WORK_ITEM)
		lanes = frame->active &
			UINT32_MAX >> (EUSTALL_MAX_LANES - thread->run.dispatch.launch->simd_width);
	double amount = frame->weight * share * step->amount *
			(step->counting ? __builtin_popcount(lanes) : 1);
	/* A guess has counted one turn of a loop here. Each has let half of the runs pass. */
	double guessed =
		thread->regions.open_count && (frame->depth || frame->loop != EUSTALL_NO_INDEX)
			? ldexp(amount, (int)thread->regions.open_count)
			: 0;
	EUSTALL_FOR_BITS(figure, step->figures) {
		work->amounts[figure] += amount;
		work->guessed[figure] += guessed;
	}
}

static void send(struct eustall_thread *thread, const struct eustall_frame *frame, uint32_t index)
{
	const struct eustall_instruction *instruction =
		&eustall_code_of(thread)->instructions[index];
	const struct eustall_step *step = &thread->plan->steps[index];
	const struct eustall_launch *launch = thread->run.dispatch.launch;
	struct eustall_request request;
	eustall_send(&thread->run.dispatch, thread->registers, instruction, frame->active,
		     &request);
	thread->steps_left -= instruction->message.result.bytes / (4 * EUSTALL_REGISTER_BYTES);
	thread->flow_depends |= request.predicate_depends | request.share_depends;
	if (request.predicate_depends && step->figures)
		eustall_note_outcome(
			thread, frame, index,
			(struct eustall_value){ request.lanes, request.predicate_depends });
	eustall_obstruct_work(&thread->observer.work, step->figures,
			      eustall_obstacle_of(request.predicate_depends));
	if (!request.lanes)
		return;
	if (thread->payload_offsets && instruction->class == EUSTALL_CLASS_ARGUMENTS &&
	    instruction->message.layout == EUSTALL_LAYOUT_BLOCK &&
	    instruction->message.address.bytes)
		thread->payload_offsets[index] =
			eustall_payload_offset(launch, eustall_first_address(&request));
	if (!(request.depends & EUSTALL_ON_PRIVATE))
		add_work(thread, frame, index, request.lanes, request.share);
	if (step->access == EUSTALL_NO_INDEX)
		return;
	struct eustall_moment moment = moment_of(thread, frame);
	if (request.depends & EUSTALL_ON_SKIPPED)
		moment.rank = EUSTALL_RANK_FORCED;
	/* A guess that leaves few lanes says little of a pattern. */
	if ((moment.lanes_depend | request.predicate_depends) & EUSTALL_MADE_UP)
		moment.weight *= (double)__builtin_popcount(request.lanes) / EUSTALL_MAX_LANES;
	thread->addresses_depend |= request.depends;
	thread->steps_left -= 2;
	eustall_observe_access(&thread->observer, &moment, index, &request);
}

static void multiply_matrices(struct eustall_thread *thread, uint32_t index)
{
	struct eustall_footprint footprint;
	eustall_instruction_footprint(&eustall_code_of(thread)->instructions[index], &footprint);
	for (uint32_t i = 0; i < footprint.write_count; i++)
		eustall_registers_doubt(thread->registers, footprint.writes[i].span.place,
					footprint.writes[i].span.bytes,
					EUSTALL_ON_DATA | EUSTALL_ON_CHANCE | EUSTALL_BY_LOAD);
}

static void doubt_unnamed(struct eustall_thread *thread, uint32_t index, uint32_t depends)
{
	eustall_doubt_indirect_writes(thread->plan->slice->indirections, thread->registers, index,
				      depends);
	thread->steps_left -= thread->registers->count / VISITS_PER_STEP;
}

static void watch(struct eustall_thread *thread, const struct eustall_frame *frame, uint32_t index,
		  const struct eustall_computed *computed)
{
	const struct eustall_instruction *instruction = computed->calculation.instruction;
	uint32_t loop = eustall_enclosing_loop(frame);
	eustall_note_comparison(&thread->paths, index, computed);
	if (loop != EUSTALL_NO_INDEX &&
	    !eustall_watch_comparison(&thread->turns, loop, index, computed) &&
	    computed->sets_flags)
		eustall_doubt_flags(thread->registers, instruction, EUSTALL_ON_REMAINDER);
}

/* Returns false for the reciprocal of an id or an argument, with which a division starts. */
static bool compute(struct eustall_thread *thread, const struct eustall_frame *frame,
		    uint32_t index)
{
	const struct eustall_instruction *instruction =
		&eustall_code_of(thread)->instructions[index];
	struct eustall_computed computed;
	eustall_compute(thread->registers, instruction, index, frame->active, &computed);
	if (computed.lost_target)
		doubt_unnamed(thread, index, computed.lost_target);
	if (instruction->condition && computed.lanes && !(computed.depends & EUSTALL_MADE_UP) &&
	    !eustall_starts_macro(instruction))
		watch(thread, frame, index, &computed);
	if (thread->plan->steps[index].figures)
		thread->steps_left -= FLOAT_STEPS;
	return instruction->function != EUSTALL_MATH_INV || computed.depends & EUSTALL_ON_DATA;
}

static void execute(struct eustall_thread *thread, const struct eustall_frame *frame,
		    uint32_t index)
{
	const struct eustall_instruction *instruction =
		&eustall_code_of(thread)->instructions[index];
	/* IGC divides integers with floats, in a mode of rounding that it sets for that. */
	bool is_work = thread->plan->steps[index].figures &&
		       (eustall_code_of(thread)->start.stage ||
			!eustall_rounding(thread->registers->control));
	if (thread->plan->slice->has[index]) {
		thread->steps_left--;
		if (eustall_opcode_is_message(instruction->opcode)) {
			send(thread, frame, index);
			return;
		}
		if (eustall_opcode_is_matrix(instruction->opcode))
			multiply_matrices(thread, index);
		else
			is_work &= compute(thread, frame, index);
	}
	if (is_work)
		add_work(thread, frame, index, eustall_enabled_lanes(instruction, frame->active),
			 1);
}

static void weigh(const struct eustall_thread *thread, struct eustall_frame *frame)
{
	frame->weight = frame->call_weight;
	for (uint32_t loop = frame->loop; loop != EUSTALL_NO_INDEX;
	     loop = eustall_loop_at(thread, loop)->parent)
		frame->weight *= thread->turns.loops[loop].weight;
}

static void begin_turn(struct eustall_thread *thread, struct eustall_frame *frame, bool is_first)
{
	weigh(thread, frame);
	struct eustall_moment moment = moment_of(thread, frame);
	eustall_observe_turn(&thread->observer, &moment, frame->loop, is_first);
}

static void end_turn(struct eustall_thread *thread, uint32_t loop)
{
	eustall_observe_turn_end(&thread->observer, loop, thread->registers->has_guessed);
}

static void enter_loops(struct eustall_thread *thread, struct eustall_frame *frame, uint32_t loop)
{
	if (loop == frame->loop)
		return;
	enter_loops(thread, frame, eustall_loop_at(thread, loop)->parent);
	eustall_enter_loop(&thread->turns, loop, frame->active);
	frame->loop = loop;
	begin_turn(thread, frame, true);
}

static void leave_loops(struct eustall_thread *thread, struct eustall_frame *frame, uint32_t index)
{
	while (frame->loop != EUSTALL_NO_INDEX &&
	       !eustall_loop_has(eustall_loop_at(thread, frame->loop), index)) {
		end_turn(thread, frame->loop);
		eustall_leave_loop(&thread->turns, frame->loop);
		frame->loop = eustall_loop_at(thread, frame->loop)->parent;
		weigh(thread, frame);
	}
}

/*
 * Mesa tests most loops at their top, so the last pass only leaves. It does so with a break at the
 * end of the first block, or of one that an if there guards.
 */
static bool has_only_tested(const struct eustall_thread *thread, const struct eustall_loop *loop,
			    uint32_t last_block)
{
	const struct eustall_instruction *instructions = eustall_code_of(thread)->instructions;
	const struct eustall_blocks *blocks = thread->plan->slice->blocks;
	uint32_t end = blocks->items[last_block].end;
	if (last_block - blocks->of[loop->first] > 1 ||
	    instructions[end - 1].opcode != EUSTALL_OP_BREAK)
		return false;
	for (uint32_t i = loop->first; i < end; i++)
		if (eustall_opcode_is_message(instructions[i].opcode) &&
		    instructions[i].class != EUSTALL_CLASS_SCRATCH)
			return false;
	return true;
}

/* The lanes have come to the start of a block, from the block that starts at `previous`. */
static void arrive(struct eustall_thread *thread, struct eustall_frame *frame, uint32_t previous,
		   uint32_t index)
{
	eustall_close_regions(&thread->regions, thread->registers, index, frame->active,
			      frame->outer_regions);
	if (frame->loop != EUSTALL_NO_INDEX && index > eustall_loop_at(thread, frame->loop)->last &&
	    has_only_tested(thread, eustall_loop_at(thread, frame->loop),
			    thread->plan->slice->blocks->of[previous]))
		eustall_retract_turn(&thread->observer, frame->loop, frame->weight);
	leave_loops(thread, frame, index);
	if (frame->loop != EUSTALL_NO_INDEX &&
	    index == eustall_loop_at(thread, frame->loop)->first && previous >= index) {
		struct eustall_turning *turning = &thread->turns.loops[frame->loop];
		end_turn(thread, frame->loop);
		eustall_next_turn(&thread->turns, frame->loop, frame->active);
		thread->steps_left -= (int64_t)turning->carried.count / (2 * EUSTALL_MAX_LANES);
		begin_turn(thread, frame, false);
		if (turning->guessed_turns > MOST_GUESSED_TURNS)
			stop(thread, frame, EUSTALL_OBSTACLE_DATA);
	}
	enter_loops(thread, frame, thread->plan->loops->innermost[index]);
}

static bool run_function(struct eustall_thread *thread, struct eustall_frame frame);

static void call(struct eustall_thread *thread, struct eustall_frame *frame, uint32_t index,
		 uint32_t destination, uint32_t lanes)
{
	add_work(thread, frame, index, lanes, 1);
	struct eustall_frame callee = { lanes,
					lanes,
					destination,
					frame->weight,
					frame->weight,
					frame->depth + 1,
					thread->regions.open_count,
					EUSTALL_NO_INDEX,
					eustall_enclosing_loop(frame) };
	if (destination == EUSTALL_NO_INDEX)
		doubt_unnamed(thread, index, EUSTALL_ON_UNFOLLOWED);
	else if (frame->depth == MAX_CALL_DEPTH)
		stop(thread, frame, EUSTALL_OBSTACLE_UNFOLLOWED);
	else if (!run_function(thread, callee) && !thread->turns.has_misjudged)
		stop(thread, frame, thread->obstacle);
}

/* Lanes that branch forward wait there, and the thread goes on with those that are furthest behind.
 */
static void branch(struct eustall_thread *thread, struct eustall_frame *frame, uint32_t index)
{
	const struct eustall_instruction *instruction =
		&eustall_code_of(thread)->instructions[index];
	enum eustall_opcode opcode = instruction->opcode;
	if (opcode == EUSTALL_OP_JOIN || opcode == EUSTALL_OP_ENDIF)
		return;
	uint32_t destination = eustall_branch_destination(eustall_code_of(thread), index);
	uint32_t taken = eustall_choose_lanes(thread, frame, index, destination);
	if (!taken)
		return;
	if (opcode == EUSTALL_OP_RET) {
		frame->active &= ~taken;
		frame->lanes &= ~taken;
		return;
	}
	if (eustall_opcode_is_call(opcode)) {
		call(thread, frame, index, destination, taken);
		return;
	}
	if (!instruction->target_count)
		destination = eustall_choose_entry(thread, frame, index);
	if (destination == EUSTALL_NO_INDEX) {
		stop(thread, frame, EUSTALL_OBSTACLE_UNFOLLOWED);
	} else if (destination > index && taken != frame->lanes) {
		thread->waiting[destination] |= taken;
		frame->active &= ~taken;
	} else {
		thread->waiting[index + 1] |= frame->active & ~taken;
		frame->active = taken;
		frame->next = destination;
	}
}

static void run_block(struct eustall_thread *thread, struct eustall_frame *frame,
		      const struct eustall_basic_block *block)
{
	const struct eustall_instruction *instructions = eustall_code_of(thread)->instructions;
	eustall_note_block(&thread->paths, thread->plan->slice->blocks->of[block->first],
			   frame->weight * __builtin_popcount(frame->active));
	if (eustall_enclosing_loop(frame) != EUSTALL_NO_INDEX)
		thread->turns.loops[eustall_enclosing_loop(frame)].effort +=
			(double)(block->end - block->first) * __builtin_popcount(frame->active);
	uint32_t index = block->first;
	for (; index < block->end && instructions[index].is_complete &&
	       !eustall_opcode_is_branch(instructions[index].opcode);
	     index++)
		execute(thread, frame, index);
	thread->steps_left -=
		(int64_t)(index - block->first + thread->regions.visits) / VISITS_PER_STEP;
	thread->regions.visits = 0;
	if (index == block->end && instructions[index - 1].ends_thread) {
		frame->lanes &= ~frame->active;
		frame->active = 0;
	} else if (index < block->end && instructions[index].is_complete) {
		branch(thread, frame, index);
	} else if (index < block->end) {
		/* Nothing can be known after text that is not understood. */
		stop(thread, frame, EUSTALL_OBSTACLE_UNDECODED);
	}
}

/* Returns whether all its lanes have returned, so that the caller goes on. */
static bool run_function(struct eustall_thread *thread, struct eustall_frame frame)
{
	const struct eustall_blocks *blocks = thread->plan->slice->blocks;
	uint32_t previous = 0;
	while (frame.lanes && frame.next < eustall_code_of(thread)->count &&
	       !thread->turns.has_misjudged) {
		const struct eustall_basic_block *block = &blocks->items[blocks->of[frame.next]];
		frame.next = block->end;
		frame.active |= thread->waiting[block->first] & frame.lanes;
		thread->waiting[block->first] &= ~frame.lanes;
		if (--thread->steps_left < 0)
			stop(thread, &frame, EUSTALL_OBSTACLE_STEP_BUDGET);
		else if (frame.active)
			arrive(thread, &frame, previous, block->first);
		if (frame.active && frame.next != EUSTALL_NO_INDEX) {
			run_block(thread, &frame, block);
			previous = block->first;
		}
	}
	/* The listing has no end for these lanes. */
	if (frame.lanes && frame.next == eustall_code_of(thread)->count &&
	    !thread->turns.has_misjudged)
		stop(thread, &frame, EUSTALL_OBSTACLE_UNDECODED);
	if (frame.lanes)
		return false;
	leave_loops(thread, &frame, EUSTALL_NO_INDEX);
	if (frame.depth)
		eustall_close_regions(&thread->regions, thread->registers, EUSTALL_NO_INDEX, 0,
				      frame.outer_regions);
	return true;
}

struct eustall_error *eustall_thread_prepare(struct eustall_thread *thread)
{
	thread->registers = calloc(1, sizeof(*thread->registers));
	thread->waiting = calloc(eustall_code_of(thread)->count + 1, sizeof(*thread->waiting));
	if (!thread->registers || !thread->waiting)
		return eustall_error_nomem();
	thread->registers->count = thread->plan->slice->register_count;
	thread->observer.plan = thread->regions.plan = thread->turns.plan = thread->paths.plan =
		thread->plan;
	thread->turns.registers = thread->registers;
	EUSTALL_TRY(eustall_observer_prepare(&thread->observer));
	EUSTALL_TRY(eustall_paths_prepare(&thread->paths));
	EUSTALL_TRY(eustall_regions_prepare(&thread->regions));
	return eustall_turns_prepare(&thread->turns);
}

void eustall_thread_run(struct eustall_thread *thread, struct eustall_run run)
{
	struct eustall_registers *registers = thread->registers;
	thread->run = run;
	thread->is_forced = false;
	thread->regions.open_count = 0;
	eustall_registers_reset(registers, run.number);
	eustall_dispatch_start(&thread->run.dispatch, registers);
	thread->steps_left -=
		(registers->count + registers->scratch_count + thread->observer.count) /
		VISITS_PER_STEP;
	struct eustall_frame frame = { registers->dispatched,
				       registers->dispatched,
				       0,
				       run.weight,
				       run.weight,
				       .loop = EUSTALL_NO_INDEX,
				       .calling_loop = EUSTALL_NO_INDEX };
	if (!run_function(thread, frame))
		memset(thread->waiting, 0,
		       (eustall_code_of(thread)->count + 1) * sizeof(*thread->waiting));
	end_turn(thread, EUSTALL_NO_INDEX);
}

void eustall_thread_deinit(struct eustall_thread *thread)
{
	eustall_observer_deinit(&thread->observer);
	eustall_paths_deinit(&thread->paths);
	eustall_regions_deinit(&thread->regions);
	eustall_turns_deinit(&thread->turns);
	free(thread->registers);
	free(thread->waiting);
}
