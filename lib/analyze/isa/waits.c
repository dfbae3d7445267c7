#include "isa/waits.h"

/* Instructions looked at for one distance. What ran before so many others has long finished. */
#define DISTANCE_STEPS 256
/* A wait on all pipes passes over those that have been idle for this many instructions. */
#define RECENT_INSTRUCTIONS 10
/* In a tangle, each token reaches each block. After so many visits, a block admits one owner. */
#define VISITS_PER_BLOCK 128
#define SPARE_VISITS (1 << 22)

/* How long an instruction that took a token is followed. */
enum phase {
	/** Until a wait shows that it has read its sources. */
	PHASE_READING,
	/** Until a wait shows that it has finished. */
	PHASE_RUNNING,
	/** Until the token is taken again. For waits that the other two leave without a cause. */
	PHASE_OWNING,
	PHASE_COUNT,
};

/* An instruction that takes or awaits a token. Walks for tokens see no others. */
struct event {
	uint32_t index;
	/* The tokens for which it blames their owner, and those that it ends, in this phase. */
	uint32_t blames, ends;
	/** Its last cause, counted from 1. */
	uint32_t last_cause;
	uint32_t cause_count;
};

struct token_cause {
	uint32_t index;
	/** The event's cause before this one, counted from 1. */
	uint32_t previous;
};

struct stop {
	/** The block's events are those up to, but without, `end_event`. */
	uint32_t first_event, end_event;
	/** The walk that came by last. */
	uint32_t walk;
	/** Forwards: the owners that came by in this round. Backwards: the distances left, as bits.
	 */
	uint32_t visits;
	/** The next block that the walk has yet to leave. */
	uint32_t below;
};

struct search {
	const struct eustall_parsed_code *code;
	const struct eustall_blocks *blocks;
	/** One for each block. */
	struct stop *stops;
	struct event *events;
	uint32_t event_count;
	EUSTALL_ARRAY(struct token_cause) token_causes;
	uint32_t walk;
	/** The first walk for this token and phase. */
	uint32_t round;
	int64_t visits_left;
	/** The pipes that any instruction runs in. */
	uint8_t pipes;
};

/* Those of one instruction and kind, in order and without repeats. */
struct causes {
	uint32_t count;
	uint32_t items[EUSTALL_MAX_CAUSES];
};

static void search_deinit(struct search *search)
{
	free(search->stops);
	free(search->events);
	free(search->token_causes.items);
}

static void list_events(struct search *search)
{
	for (uint32_t i = 0; i < search->blocks->count; i++) {
		const struct eustall_basic_block *block = &search->blocks->items[i];
		search->stops[i].first_event = search->event_count;
		for (uint32_t index = block->first; index < block->end; index++) {
			const struct eustall_instruction *instruction =
				&search->code->instructions[index];
			search->pipes |= instruction->pipes;
			if (instruction->takes | instruction->awaits_sources |
			    instruction->awaits_result)
				search->events[search->event_count++] = (struct event){ index };
		}
		search->stops[i].end_event = search->event_count;
	}
}

/* Taking a token waits until its last owner has finished. Returns the tokens that are blamed. */
static uint32_t begin_phase(struct search *search, enum phase phase)
{
	uint32_t blamed = 0;
	for (uint32_t i = 0; i < search->event_count; i++) {
		struct event *event = &search->events[i];
		const struct eustall_instruction *instruction =
			&search->code->instructions[event->index];
		uint32_t finished = instruction->takes | instruction->awaits_result;
		if (phase == PHASE_READING) {
			event->blames = instruction->awaits_sources;
			event->ends = finished | instruction->awaits_sources;
		} else if (phase == PHASE_RUNNING) {
			event->blames = event->ends = finished;
		} else {
			event->blames = event->cause_count ? 0 : instruction->names;
			event->ends = instruction->takes;
		}
		blamed |= event->blames;
	}
	return blamed;
}

/* Blame the owner at each wait from event `from` on. `*ret`: whether its token outlasts the block.
 */
static struct eustall_error *cross_block(struct search *search, uint32_t block, uint32_t from,
					 uint32_t owner, uint32_t token, bool *ret)
{
	*ret = true;
	for (uint32_t i = from; i < search->stops[block].end_event && *ret; i++) {
		struct event *event = &search->events[i];
		*ret = !(event->ends & token);
		if (!(event->blames & token) || event->cause_count == EUSTALL_MAX_CAUSES)
			continue;
		EUSTALL_TRY(EUSTALL_APPEND(&search->token_causes,
					   (struct token_cause){ owner, event->last_cause }));
		event->last_cause = (uint32_t)search->token_causes.count;
		event->cause_count++;
	}
	return NULL;
}

/*
 * A block that enough owners have reached ends the walk: they have reached all beyond it too.
 * That bounds the work for each block, where iterating to a fixed point would not.
 */
static struct eustall_error *follow_owner(struct search *search, uint32_t event, uint32_t token)
{
	uint32_t owner = search->events[event].index, top = search->blocks->of[owner];
	bool outlasts;
	EUSTALL_TRY(cross_block(search, top, event + 1, owner, token, &outlasts));
	uint32_t most = search->visits_left > 0 ? EUSTALL_MAX_CAUSES : 1;
	search->stops[top].below = EUSTALL_NO_INDEX;
	search->walk++;
	for (top = outlasts ? top : EUSTALL_NO_INDEX; top != EUSTALL_NO_INDEX;) {
		struct eustall_edges next = search->blocks->items[top].next;
		top = search->stops[top].below;
		EUSTALL_FOR_EDGES(edge, next, EUSTALL_THREAD_GRAPH) {
			struct stop *stop = &search->stops[edge->block];
			if (stop->walk < search->round)
				stop->visits = 0;
			if (stop->walk == search->walk || stop->visits >= most)
				continue;
			stop->walk = search->walk;
			stop->visits++;
			search->visits_left--;
			EUSTALL_TRY(cross_block(search, edge->block, stop->first_event, owner,
						token, &outlasts));
			if (outlasts) {
				stop->below = top;
				top = edge->block;
			}
		}
	}
	return NULL;
}

static struct eustall_error *follow_tokens(struct search *search, enum phase phase)
{
	for (uint32_t left = begin_phase(search, phase); left; left &= left - 1) {
		uint32_t token = left & -left;
		search->round = search->walk + 1;
		/* From the end, so that a wait with too many owners keeps the closest before it. */
		for (uint32_t i = search->event_count; i-- > 0;) {
			const struct event *event = &search->events[i];
			if (event->ends & token &&
			    search->code->instructions[event->index].takes & token)
				EUSTALL_TRY(follow_owner(search, i, token));
		}
	}
	return NULL;
}

static void add_cause(struct causes *causes, uint32_t index)
{
	uint32_t place = causes->count;
	while (place && causes->items[place - 1] > index)
		place--;
	if (causes->count == EUSTALL_MAX_CAUSES || (place && causes->items[place - 1] == index))
		return;
	for (uint32_t i = causes->count++; i > place; i--)
		causes->items[i] = causes->items[i - 1];
	causes->items[place] = index;
}

/* A place on a path backwards: before the instruction `end` of a block. */
struct step {
	uint32_t block, end;
	/** Instructions of the pipe that are yet to be passed, and all that have been. */
	uint32_t left, age;
};

struct paths {
	struct step queue[DISTANCE_STEPS + 1];
	uint32_t count;
	int looks_left;
};

static void fork_path(struct search *search, struct paths *paths, struct step step)
{
	const struct eustall_basic_block *blocks = search->blocks->items;
	struct eustall_edges previous = blocks[step.block].previous;
	previous.count = EUSTALL_MIN(previous.count, DISTANCE_STEPS);
	EUSTALL_FOR_EDGES(edge, previous, EUSTALL_THREAD_GRAPH) {
		struct stop *stop = &search->stops[edge->block];
		if (paths->looks_left-- <= 0)
			return;
		if (stop->walk != search->walk)
			stop->visits = 0;
		stop->walk = search->walk;
		if (!(stop->visits >> step.left & 1))
			paths->queue[paths->count++] =
				(struct step){ edge->block, blocks[edge->block].end, step.left,
					       step.age };
		stop->visits |= 1U << step.left;
	}
}

/* Backwards, counting down the instructions of `pipe`. The paths take turns, so none starves. */
static void follow_distance(struct search *search, uint32_t waiter, uint8_t pipe, uint8_t distance,
			    uint32_t max_age, struct causes *causes)
{
	struct paths paths;
	paths.queue[0] = (struct step){ search->blocks->of[waiter], waiter, distance, 0 };
	paths.count = 1;
	paths.looks_left = DISTANCE_STEPS;
	search->walk++;
	for (uint32_t head = 0; head < paths.count; head++) {
		struct step step = paths.queue[head];
		uint32_t first = search->blocks->items[step.block].first;
		if (step.end > first) {
			step.left -= (search->code->instructions[--step.end].pipes & pipe) != 0;
			step.age++;
		}
		if (!step.left)
			add_cause(causes, step.end);
		else if (step.age >= max_age)
			continue;
		else if (step.end == first)
			fork_path(search, &paths, step);
		else if (paths.looks_left-- > 0)
			paths.queue[paths.count++] = step;
	}
}

static void follow_pipes(struct search *search, uint32_t waiter, uint32_t max_age,
			 struct causes *causes)
{
	const struct eustall_instruction *instruction = &search->code->instructions[waiter];
	for (uint8_t left = instruction->awaited_pipes & search->pipes; left; left &= left - 1)
		follow_distance(search, waiter, left & -left, instruction->distance, max_age,
				causes);
}

static void find_token_causes(struct search *search, const struct event *event,
			      struct causes *causes)
{
	const struct token_cause *all = search->token_causes.items;
	for (uint32_t i = event->last_cause; i; i = all[i - 1].previous)
		add_cause(causes, all[i - 1].index);
	/* A wait for all tokens with none pending should not stall. If it does, the last is
	 * likeliest. */
	const struct eustall_instruction *instruction = &search->code->instructions[event->index];
	if (!causes->count &&
	    (instruction->awaits_sources | instruction->awaits_result) == UINT32_MAX)
		follow_distance(search, event->index, EUSTALL_OUT_OF_ORDER, 1, DISTANCE_STEPS,
				causes);
}

static void find_distance_causes(struct search *search, uint32_t waiter, struct causes *causes)
{
	if (search->code->instructions[waiter].awaited_pipes == EUSTALL_ALL_PIPES)
		follow_pipes(search, waiter, RECENT_INSTRUCTIONS, causes);
	if (!causes->count)
		follow_pipes(search, waiter, DISTANCE_STEPS, causes);
}

/* Empties `causes`. */
static struct eustall_error *add_waits(const struct eustall_parsed_code *code, uint32_t waiter,
				       enum eustall_wait_kind kind, struct causes *causes,
				       struct eustall_waits *waits)
{
	EUSTALL_TRY(EUSTALL_RESERVE(waits, causes->count));
	for (uint32_t i = 0; i < causes->count; i++)
		waits->items[waits->count++] = (struct eustall_wait){
			waiter, causes->items[i], kind,
			eustall_waits_for_sources(&code->instructions[waiter],
						  &code->instructions[causes->items[i]])
		};
	causes->count = 0;
	return NULL;
}

struct eustall_error *eustall_find_waits(const struct eustall_parsed_code *code,
					 const struct eustall_blocks *blocks,
					 struct eustall_waits *waits)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = {
		code,
		blocks,
		calloc(blocks->count + 1, sizeof(*search.stops)),
		reallocarray(NULL, code->count + 1, sizeof(*search.events)),
		.visits_left = (int64_t)blocks->count * VISITS_PER_BLOCK + SPARE_VISITS,
	};
	if (!search.stops || !search.events)
		return eustall_error_nomem();
	list_events(&search);
	EUSTALL_TRY(EUSTALL_RESERVE(&search.token_causes, search.event_count));
	EUSTALL_TRY(EUSTALL_RESERVE(waits, code->count));
	for (enum phase phase = 0; phase < PHASE_COUNT; phase++)
		EUSTALL_TRY(follow_tokens(&search, phase));

	struct causes causes = { 0 };
	for (uint32_t i = 0, event = 0; i < code->count; i++) {
		if (event < search.event_count && search.events[event].index == i) {
			find_token_causes(&search, &search.events[event++], &causes);
			EUSTALL_TRY(add_waits(code, i, EUSTALL_WAIT_TOKEN, &causes, waits));
		}
		if (code->instructions[i].distance) {
			find_distance_causes(&search, i, &causes);
			EUSTALL_TRY(add_waits(code, i, EUSTALL_WAIT_DISTANCE, &causes, waits));
		}
	}
	return NULL;
}
