#include "isa/replay/choices.h"

/* A loop whose end is not known is left after about so many turns. */
#define GUESSED_TURNS 2
/* Blocks that are followed to see whether a way leads out of a loop. */
#define EXIT_DISTANCE 8

bool eustall_doubt_turns(struct eustall_thread *thread, uint32_t loop, uint32_t end,
			 uint32_t depends)
{
	uint32_t innermost = loop;
	for (; loop != EUSTALL_NO_INDEX && end > eustall_loop_at(thread, loop)->last;
	     loop = eustall_loop_at(thread, loop)->parent) {
		thread->turns.loops[loop].is_guessed = true;
		thread->observer.tallies[thread->plan->access_count + loop].depends |= depends;
	}
	return loop != innermost;
}

void eustall_note_outcome(struct eustall_thread *thread, const struct eustall_frame *frame,
			  uint32_t index, struct eustall_value taken)
{
	thread->flow_depends |= taken.depends;
	eustall_note_branch(&thread->paths, thread->plan->slice->blocks->of[index], taken.depends);
	if (taken.depends & EUSTALL_ON_REMAINDER && !(taken.depends & EUSTALL_MADE_UP))
		eustall_watch_branch(&thread->turns, eustall_enclosing_loop(frame), index,
				     (uint32_t)taken.bits, frame->active);
}

/* The work that a guess decides over may yet prove slight, unless the guess can repeat it. */
static void note_guess(struct eustall_thread *thread, const struct eustall_frame *frame,
		       uint32_t index, uint32_t depends)
{
	struct eustall_work_tally *work = &thread->observer.work;
	struct eustall_region region = eustall_open_region(&thread->regions, index, depends);
	if (eustall_doubt_turns(thread, frame->loop, region.end, depends)) {
		eustall_obstruct_work(work, region.figures, eustall_obstacle_of(depends));
		/* No mix of guesses shows how far apart the lanes get in a loop of their own. */
		if (thread->registers->mixes_guesses && depends & EUSTALL_BY_LOAD)
			eustall_open_region(&thread->regions, index, EUSTALL_ON_CHANCE);
	}
	EUSTALL_FOR_BITS(figure, region.figures) {
		work->guessed[figure] +=
			frame->weight * __builtin_popcount(frame->active) * region.amounts[figure];
		work->guesses_depend[figure] |= depends;
	}
	if (depends & EUSTALL_ON_SKIPPED && region.figures && !thread->is_forced)
		eustall_regret_loss(&thread->turns);
}

/* Whether lanes that go on at this instruction leave the loop without another choice. */
static bool leads_out(const struct eustall_thread *thread, const struct eustall_loop *loop,
		      uint32_t index)
{
	const struct eustall_blocks *blocks = thread->plan->slice->blocks;
	for (int i = 0; i < EXIT_DISTANCE && eustall_loop_has(loop, index); i++) {
		uint32_t ways = 0;
		struct eustall_edges next = blocks->items[blocks->of[index]].next;
		EUSTALL_FOR_EDGES(edge, next, EUSTALL_LANE_GRAPH) {
			ways++;
			index = blocks->items[edge->block].first;
		}
		if (ways != 1 || index == loop->first)
			return !ways;
	}
	return !eustall_loop_has(loop, index);
}

/* Returns the lanes that take a branch, if it is one that can end the loop at hand. */
static uint32_t bound_loop(struct eustall_thread *thread, const struct eustall_frame *frame,
			   uint32_t index, uint32_t destination, struct eustall_value taken)
{
	const struct eustall_loop *loop = eustall_loop_at(thread, frame->loop);
	bool is_guess = taken.depends & EUSTALL_MADE_UP;
	if (!is_guess && !thread->is_forced && eustall_has_steps(thread))
		return (uint32_t)taken.bits;
	bool leaves = leads_out(thread, loop, destination);
	if (leaves == leads_out(thread, loop, index + 1))
		return (uint32_t)taken.bits;
	uint64_t turn = thread->turns.loops[frame->loop].turn;
	bool is_over = turn > GUESSED_TURNS ||
		       (turn == GUESSED_TURNS && eustall_mix(thread->registers->seed, index) & 1);
	if (!is_guess && !is_over)
		return (uint32_t)taken.bits;
	uint32_t chosen = leaves == is_over ? frame->active : 0;
	if (!is_guess && chosen != taken.bits) {
		thread->is_forced = thread->is_cut_short = true;
		eustall_doubt_turns(thread, frame->loop, loop->last + 1, EUSTALL_ON_SKIPPED);
		eustall_obstruct_work(&thread->observer.work, EUSTALL_ALL_FIGURES,
				      EUSTALL_OBSTACLE_STEP_BUDGET);
	}
	return chosen;
}

/* Returns the lanes that take a branch, of which some must go where an unseen access is nearer. */
static uint32_t steer(struct eustall_thread *thread, const struct eustall_frame *frame,
		      uint32_t index, uint32_t destination, struct eustall_value taken)
{
	const uint32_t *of = thread->plan->slice->blocks->of, *ahead = thread->run.unseen_ahead;
	uint32_t if_taken = destination > index ? ahead[of[destination]] : EUSTALL_NO_INDEX;
	uint32_t if_not = index + 1 < eustall_code_of(thread)->count ? ahead[of[index + 1]]
								     : EUSTALL_NO_INDEX;
	uint32_t lanes = (uint32_t)taken.bits;
	if (destination <= index || if_taken == if_not ||
	    (if_taken < if_not ? lanes : frame->active & ~lanes))
		return lanes;
	bool is_for_one = taken.depends & EUSTALL_ON_EQUALITY;
	thread->is_forced |= is_for_one || !(taken.depends & EUSTALL_MADE_UP);
	return lanes ^ (is_for_one ? frame->active & -frame->active : frame->active);
}

uint32_t eustall_choose_lanes(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index, uint32_t destination)
{
	const struct eustall_instruction *branch = &eustall_code_of(thread)->instructions[index];
	struct eustall_value taken =
		eustall_read_predicate(thread->registers, branch, frame->active);
	if (branch->lanes == 1)
		taken.bits = taken.bits >> branch->first_lane & 1 ? UINT32_MAX : 0;
	/* It is the lanes that fail an if that go elsewhere. */
	taken.bits = (branch->opcode == EUSTALL_OP_IF ? ~taken.bits : taken.bits) & frame->active;
	eustall_note_outcome(thread, frame, index, taken);
	if (taken.depends & EUSTALL_MADE_UP)
		note_guess(thread, frame, index, taken.depends);
	if (!branch->predicate.is_present || destination == EUSTALL_NO_INDEX)
		return (uint32_t)taken.bits;
	uint32_t natural = (uint32_t)taken.bits;
	if (thread->run.unseen_ahead)
		taken.bits = steer(thread, frame, index, destination, taken);
	/* Mesa tests a loop's end at its top, where the accesses ahead would keep a thread for
	 * ever. */
	if (frame->loop != EUSTALL_NO_INDEX &&
	    (taken.bits == natural || thread->turns.loops[frame->loop].turn > GUESSED_TURNS))
		taken.bits = bound_loop(thread, frame, index, destination, taken);
	return (uint32_t)taken.bits;
}

/* The register of a jump into a table has the distance from the jump. Else any entry will do. */
uint32_t eustall_choose_entry(struct eustall_thread *thread, const struct eustall_frame *frame,
			      uint32_t index)
{
	const struct eustall_parsed_code *code = eustall_code_of(thread);
	const struct eustall_blocks *blocks = thread->plan->slice->blocks;
	const struct eustall_operand *source = code->instructions[index].sources;
	struct eustall_edges entries = blocks->items[blocks->of[index]].next;
	struct eustall_value distance = { 0, EUSTALL_ON_UNFOLLOWED };
	if (source->kind == EUSTALL_OPERAND_REGISTER)
		distance = eustall_read(thread->registers, source->place, sizeof(uint32_t));
	eustall_note_outcome(thread, frame, index, (struct eustall_value){ 0, distance.depends });
	bool is_free = distance.depends & EUSTALL_MADE_UP || thread->run.unseen_ahead;
	for (uint32_t i = 0; !is_free && i < entries.count; i++) {
		uint32_t first = blocks->items[entries.items[i].block].first;
		if (code->offsets[first] == code->offsets[index] + (uint32_t)distance.bits)
			return first;
	}
	if (!entries.count)
		return EUSTALL_NO_INDEX;
	uint32_t chosen = entries.items[eustall_mix(thread->registers->seed, distance.history) %
					entries.count]
				  .block;
	for (uint32_t i = 0; thread->run.unseen_ahead && i < entries.count; i++)
		if (thread->run.unseen_ahead[entries.items[i].block] <
		    thread->run.unseen_ahead[chosen])
			chosen = entries.items[i].block;
	thread->is_forced |= thread->run.unseen_ahead && !(distance.depends & EUSTALL_MADE_UP);
	note_guess(thread, frame, index,
		   distance.depends & EUSTALL_MADE_UP ?: EUSTALL_ON_UNFOLLOWED);
	return blocks->items[chosen].first;
}
