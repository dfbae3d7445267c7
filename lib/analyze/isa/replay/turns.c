#include "isa/replay/turns.h"

#include <math.h>

/*
 * Where the turns differ, so many stand for a stretch. They lie an odd number of turns apart, so
 * that what happens on every second or sixteenth turn gets its share.
 */
#define UNEVEN_SAMPLES 16
/* If a branch goes one way in fewer of them, its share is not known, and there must be more. */
#define FEWEST_OUTCOMES 4
#define FEWEST_LATER_OUTCOMES 12
/* Turns after which it is believed that steps will not become even. */
#define PATIENCE 6
/* A value without even steps is lost by a skip, which only so many turns are worth. */
#define LONG_STRETCH 256
#define SHORTEST_STRETCH 3
#define NO_END UINT64_MAX

/* Four bytes that one turn hands to the next. */
struct eustall_carried {
	uint32_t place;
	/** The bits that are needed. */
	uint32_t mask;
	uint32_t value, step;
	/** Whether the last two steps were the same, or one undid the other. */
	bool is_even, alternates;
	bool has_misled;
};

struct eustall_watch {
	/** The next of its loop. */
	struct eustall_watch *next;
	uint64_t entry, turn;
	uint32_t lanes;
	/** How often in a row the steps have been the same. */
	uint32_t even_steps;
	bool has_misled;
	/** Of a branch: in how many of the turns that stand for a stretch some lane took it, and
	 * did not. */
	uint32_t outcomes[2];
	int64_t differences[EUSTALL_MAX_LANES], steps[EUSTALL_MAX_LANES];
};

struct eustall_error *eustall_turns_prepare(struct eustall_turns *turns)
{
	turns->loops = calloc(turns->plan->loops->all.count + 1, sizeof(*turns->loops));
	turns->watches =
		calloc(turns->plan->slice->code->count + 1, sizeof(struct eustall_watch *));
	return turns->loops && turns->watches ? NULL : eustall_error_nomem();
}

void eustall_turns_deinit(struct eustall_turns *turns)
{
	for (size_t i = 0; turns->loops && i < turns->plan->loops->all.count; i++)
		free(turns->loops[i].carried.items);
	for (uint32_t i = 0; turns->watches && i < turns->plan->slice->code->count; i++)
		free(turns->watches[i]);
	free(turns->loops);
	free(turns->watches);
}

void eustall_enter_loop(struct eustall_turns *turns, uint32_t loop, uint32_t active)
{
	struct eustall_turning *turning = &turns->loops[loop];
	turning->entry = ++turns->entry_count;
	turning->turn = turning->skip_start = turning->steady_turns = turning->samples_left = 0;
	turning->weight = 1;
	turning->effort = 0;
	turning->is_guessed = false;
	turning->guessed_turns = 0;
	turning->active = active;
}

static void give_up_skips(struct eustall_turns *turns, struct eustall_turning *turning)
{
	turning->is_unskippable = turns->has_misjudged = true;
}

void eustall_regret_loss(struct eustall_turns *turns)
{
	if (turns->lossy && !turns->lossy->is_unskippable)
		give_up_skips(turns, turns->lossy);
}

/* A turn counts for the loop around it as often as it stands for. */
static void pass_effort_out(struct eustall_turns *turns, uint32_t loop)
{
	struct eustall_turning *turning = &turns->loops[loop];
	uint32_t parent = turns->plan->loops->all.items[loop].parent;
	if (parent != EUSTALL_NO_INDEX)
		turns->loops[parent].effort += turning->effort * turning->weight;
}

void eustall_leave_loop(struct eustall_turns *turns, uint32_t loop)
{
	pass_effort_out(turns, loop);
	if (turns->loops[loop].samples_left && !turns->loops[loop].is_guessed)
		give_up_skips(turns, &turns->loops[loop]);
}

static struct eustall_watch *find_watch(struct eustall_turns *turns, uint32_t index,
					struct eustall_watch **list)
{
	struct eustall_watch *watch = turns->watches[index];
	if (watch)
		return watch;
	watch = turns->watches[index] = calloc(1, sizeof(*watch));
	turns->lacks_memory |= !watch;
	if (watch) {
		watch->next = *list;
		*list = watch;
	}
	return watch;
}

void eustall_watch_branch(struct eustall_turns *turns, uint32_t loop, uint32_t index,
			  uint32_t taken, uint32_t active)
{
	while (loop != EUSTALL_NO_INDEX &&
	       !(turns->loops[loop].samples_left && turns->loops[loop].sample_count > 1))
		loop = turns->plan->loops->all.items[loop].parent;
	struct eustall_watch *watch =
		loop == EUSTALL_NO_INDEX ? NULL : find_watch(turns, index, &turns->branches);
	if (!watch)
		return;
	watch->entry = turns->loops[loop].entry;
	watch->outcomes[0] += taken != 0;
	watch->outcomes[1] += taken != active;
}

/* Returns whether a branch has gone one way too seldom in the stretch that has just ended. */
static bool has_rare_outcome(struct eustall_turns *turns, const struct eustall_turning *turning)
{
	uint32_t fewest =
		turning->sample_count > UNEVEN_SAMPLES ? FEWEST_LATER_OUTCOMES : FEWEST_OUTCOMES;
	bool is_rare = false;
	for (struct eustall_watch *watch = turns->branches; watch; watch = watch->next) {
		if (watch->entry != turning->entry)
			continue;
		is_rare |= EUSTALL_MIN(watch->outcomes[0], watch->outcomes[1]) < fewest;
		watch->entry = watch->outcomes[0] = watch->outcomes[1] = 0;
	}
	return is_rare;
}

bool eustall_watch_comparison(struct eustall_turns *turns, uint32_t loop, uint32_t index,
			      const struct eustall_computed *computed)
{
	struct eustall_turning *turning = &turns->loops[loop];
	struct eustall_watch *watch = find_watch(turns, index, &turning->watches);
	if (!watch)
		return true;
	const int64_t *differences = computed->calculation.differences;
	uint64_t gap = turning->turn - watch->turn;
	bool has_past = watch->entry == turning->entry && gap, is_even = has_past;
	EUSTALL_FOR_BITS(lane, has_past ? computed->lanes & watch->lanes : 0)
		is_even &= (uint64_t)differences[lane] - (uint64_t)watch->differences[lane] ==
			   gap * (uint64_t)watch->steps[lane];
	bool was_trusted = turning->skip_start && watch->turn + 1 >= turning->skip_start &&
			   watch->even_steps > 1 && !watch->has_misled;
	if (has_past && !is_even && was_trusted && (gap > 1 || turning->samples_left))
		watch->has_misled = turns->has_misjudged = true;
	is_even &= !(computed->lanes & ~watch->lanes);
	watch->even_steps =
		is_even && watch->even_steps ? watch->even_steps + 1 : has_past && gap == 1;
	EUSTALL_FOR_BITS(lane, computed->lanes) {
		if (!is_even)
			watch->steps[lane] = (int64_t)((uint64_t)differences[lane] -
						       (uint64_t)watch->differences[lane]);
		watch->differences[lane] = differences[lane];
	}
	watch->entry = turning->entry;
	watch->turn = turning->turn;
	watch->lanes = computed->lanes;
	return !turning->samples_left || (!watch->has_misled && (is_even || !has_past));
}

static void add_carried(struct eustall_turns *turns, struct eustall_turning *turning,
			uint32_t place, uint64_t bytes)
{
	for (; bytes; bytes >>= sizeof(uint32_t), place += sizeof(uint32_t)) {
		uint32_t mask = 0;
		for (uint32_t i = 0; i < sizeof(uint32_t); i++)
			mask |= (bytes >> i & 1 ? 0xffU : 0) << 8 * i;
		struct eustall_error *error =
			mask ? EUSTALL_APPEND(&turning->carried,
					      (struct eustall_carried){ place, mask })
			     : NULL;
		turns->lacks_memory |= error != NULL;
		eustall_error_destroy(error);
	}
}

/* They are what the loop needs as a turn begins. Of scratch, that is not known by place. */
static void list_carried(struct eustall_turns *turns, uint32_t loop)
{
	struct eustall_turning *turning = &turns->loops[loop];
	const struct eustall_slice *slice = turns->plan->slice;
	if (!turning->is_listed) {
		turning->is_listed = true;
		struct eustall_byte_set needs;
		eustall_needs_before_block(
			slice, slice->blocks->of[turns->plan->loops->all.items[loop].first],
			&needs);
		for (uint32_t i = 0; i < EUSTALL_REGISTER_COUNT; i++)
			add_carried(turns, turning, i * EUSTALL_REGISTER_BYTES, needs.bytes[i]);
	}
	for (; turning->carried_scratch_lines < turns->registers->scratch_count;
	     turning->carried_scratch_lines++) {
		add_carried(turns, turning,
			    EUSTALL_SCRATCH_PLACE +
				    turning->carried_scratch_lines * EUSTALL_REGISTER_BYTES,
			    UINT64_MAX);
		turning->steady_turns = 0;
	}
}

static uint32_t read_bits(const struct eustall_turns *turns, const struct eustall_carried *carried)
{
	uint32_t bits;
	memcpy(&bits, &turns->registers->bytes[carried->place], sizeof(bits));
	return bits;
}

static bool is_made_up(const struct eustall_turns *turns, const struct eustall_carried *carried)
{
	const struct eustall_origin *words =
		&turns->registers->words[carried->place / EUSTALL_WORD_BYTES];
	return (((uint16_t)carried->mask ? words[0].depends : 0) |
		(carried->mask >> 16 ? words[1].depends : 0)) &
	       EUSTALL_MADE_UP;
}

static bool is_predictable(const struct eustall_carried *carried)
{
	return (carried->is_even || carried->alternates) && !carried->has_misled;
}

static void observe_carried(struct eustall_turns *turns, struct eustall_turning *turning)
{
	EUSTALL_FOR_EACH_ITEM(carried, &turning->carried) {
		uint32_t value = read_bits(turns, carried) & carried->mask;
		uint32_t step = value - carried->value;
		if (turning->samples_left && is_predictable(carried) &&
		    step != (carried->is_even ? carried->step : -carried->step) &&
		    !is_made_up(turns, carried))
			carried->has_misled = turns->has_misjudged = true;
		carried->is_even = step == carried->step;
		carried->alternates = step == -carried->step;
		carried->value = value;
		carried->step = step;
	}
}

static void skip(struct eustall_turns *turns, struct eustall_turning *turning, uint64_t count)
{
	turning->turn += count;
	EUSTALL_FOR_FIRST_ITEMS(carried, &turning->carried, count ? SIZE_MAX : 0) {
		if (!is_predictable(carried)) {
			if (is_made_up(turns, carried))
				continue;
			eustall_registers_doubt(turns->registers, carried->place, sizeof(uint32_t),
						EUSTALL_ON_SKIPPED);
			turns->lossy = turning;
			continue;
		}
		if (!carried->is_even && count % 2)
			carried->step = -carried->step;
		carried->value += carried->step * (uint32_t)(carried->is_even ? count : count % 2);
		carried->value &= carried->mask;
		uint32_t bits = (read_bits(turns, carried) & ~carried->mask) | carried->value;
		memcpy(&turns->registers->bytes[carried->place], &bits, sizeof(bits));
	}
}

/* For how many more turns no difference changes its sign. */
static uint64_t find_horizon(const struct eustall_watch *watch)
{
	uint64_t horizon = NO_END;
	EUSTALL_FOR_BITS(lane, watch->lanes) {
		int64_t difference = watch->differences[lane], step = watch->steps[lane];
		if (step && !difference)
			return 0;
		if (step && (difference < 0) != (step < 0)) {
			uint64_t distance =
				difference < 0 ? -(uint64_t)difference : (uint64_t)difference;
			horizon =
				EUSTALL_MIN(horizon, (distance - 1) / (step < 0 ? -(uint64_t)step
										: (uint64_t)step));
		}
	}
	return horizon;
}

static bool loses_values(const struct eustall_turns *turns, const struct eustall_turning *turning)
{
	EUSTALL_FOR_EACH_ITEM(carried, &turning->carried)
		if (!is_predictable(carried) && !is_made_up(turns, carried))
			return true;
	return false;
}

static bool has_same_effort(const struct eustall_turning *turning)
{
	return fabs(turning->effort - turning->last_effort) <= turning->last_effort / 1000;
}

static void begin_skip(struct eustall_turns *turns, struct eustall_turning *turning)
{
	bool is_even = !turning->is_uneven && has_same_effort(turning);
	uint64_t stretch = NO_END;
	for (const struct eustall_watch *watch = turning->watches; watch; watch = watch->next) {
		if (watch->entry != turning->entry || watch->turn + 1 != turning->turn)
			continue;
		if (watch->even_steps > 1 && !watch->has_misled)
			stretch = EUSTALL_MIN(stretch, find_horizon(watch));
		else
			is_even = false;
	}
	bool is_patient = turning->steady_turns < PATIENCE;
	uint64_t samples = is_even ? 1 : (uint64_t)UNEVEN_SAMPLES << 4 * turning->refinements;
	if (stretch == NO_END || stretch < samples + SHORTEST_STRETCH || (!is_even && is_patient) ||
	    (loses_values(turns, turning) && (is_patient || stretch < LONG_STRETCH)))
		return;
	uint64_t spacing = stretch / samples | 1;
	/* Periods are mostly round numbers. */
	while ((samples - 1) * spacing >= stretch ||
	       (turning->refinements && samples > 1 && spacing > 1 &&
		(spacing % 3 == 0 || spacing % 5 == 0)))
		spacing -= 2;
	uint64_t outside = stretch - 1 - (samples - 1) * spacing;
	turning->samples_left = turning->sample_count = (uint32_t)samples;
	turning->weight = (double)stretch / (double)samples;
	turning->gap = spacing - 1;
	turning->rest = outside - outside / 2;
	turning->skip_start = turning->turn;
	skip(turns, turning, outside / 2);
}

static void continue_skip(struct eustall_turns *turns, struct eustall_turning *turning)
{
	if (turning->sample_count == 1 && !has_same_effort(turning))
		turning->is_uneven = turns->has_misjudged = true;
	skip(turns, turning, --turning->samples_left ? turning->gap : turning->rest);
	if (turning->samples_left)
		return;
	turning->weight = 1;
	if (turning->sample_count > 1 && has_rare_outcome(turns, turning)) {
		turning->refinements++;
		turns->has_misjudged = true;
	}
}

void eustall_next_turn(struct eustall_turns *turns, uint32_t loop, uint32_t active)
{
	struct eustall_turning *turning = &turns->loops[loop];
	pass_effort_out(turns, loop);
	turning->turn++;
	turning->steady_turns = active == turning->active ? turning->steady_turns + 1 : 0;
	turning->active = active;
	if (turning->is_guessed) {
		turning->guessed_turns++;
		turning->samples_left = 0;
		turning->weight = 1;
	} else if (turning->samples_left && !turning->steady_turns) {
		give_up_skips(turns, turning);
	} else if (!turning->is_unskippable) {
		list_carried(turns, loop);
		observe_carried(turns, turning);
		if (turning->samples_left)
			continue_skip(turns, turning);
		else if (turning->steady_turns > 2)
			begin_skip(turns, turning);
	}
	turning->last_effort = turning->effort;
	turning->effort = 0;
}
