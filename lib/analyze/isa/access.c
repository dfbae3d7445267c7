#include "isa/access.h"

#include <string.h>

/* Runs go on until some in a row have found no new path. */
#define FEWEST_RUNS 12
#define MOST_RUNS 48
#define QUIET_RUNS 6
#define MOST_STEPS 500000
/* Turns of a loop with the same address, before that is believed. */
#define FEWEST_REPEATS 4

#define BANKS 16
#define BANK_BYTES 4
/* A block that is smaller than any that a sub-group loads holds values that all lanes share. */
#define SMALLEST_LANE_BLOCK_BYTES 16
#define LARGEST_BLOCK_BYTES 512
#define WORD_BYTES 4
#define READER_DISTANCE 512

/* What all executions of one access have in common. */
struct summary {
	uint32_t executions;
	uint8_t depends_ever, depends_always;
	bool has_stride, strides_differ, is_irregular;
	int32_t stride;
	uint32_t conflicts;
	bool conflicts_differ;
	uint32_t repeats;
	bool moves, may_move;
	/* The last execution's first lane. */
	uint64_t loop_entry;
	uint32_t lane, address;
	uint16_t history;
};

struct survey {
	const struct eustall_instruction *code;
	struct summary *summaries;
	struct eustall_thread thread;
	bool has_rows;
};

const char *eustall_pattern_name(enum eustall_pattern pattern)
{
	return (const char *[]){ "unknown", "uniform",	 "contiguous", "strided",
				 "gather",  "rectangle", "single",     "irregular" }[pattern];
}

static void survey_deinit(struct survey *survey)
{
	free(survey->summaries);
	eustall_thread_deinit(&survey->thread);
}

static void note_stride(struct summary *summary, const struct eustall_request *request)
{
	/* Any two addresses are a stride apart. */
	if (__builtin_popcount(request->lanes) < 3)
		return;
	uint32_t rest = request->lanes & (request->lanes - 1);
	int first = __builtin_ctz(request->lanes), second = __builtin_ctz(rest);
	int32_t stride = (int32_t)(request->addresses[second] - request->addresses[first]) /
			 (second - first);
	for (; rest; rest &= rest - 1) {
		int lane = __builtin_ctz(rest);
		summary->is_irregular |= request->addresses[lane] - request->addresses[first] !=
					 (uint32_t)stride * (uint32_t)(lane - first);
	}
	summary->strides_differ |= summary->has_stride && stride != summary->stride;
	summary->has_stride = true;
	summary->stride = stride;
}

/* Sixteen lanes are served together. Lanes that want the same word share it. */
static void note_conflicts(struct summary *summary, const struct eustall_request *request,
			   uint32_t element_bytes)
{
	uint32_t words[BANKS * 8], per_bank[BANKS] = { 0 }, count = 0, most = 0;
	uint32_t each = EUSTALL_MIN((element_bytes + BANK_BYTES - 1) / BANK_BYTES, 8);
	for (uint32_t lane = 0; lane < BANKS && request->lanes >> lane & 1; lane++) {
		uint32_t first = (request->addresses[lane] - request->addresses[0]) / BANK_BYTES;
		for (uint32_t word = first; word < first + each; word++) {
			uint32_t i = 0;
			while (i < count && words[i] != word)
				i++;
			if (i < count)
				continue;
			words[count++] = word;
			per_bank[word % BANKS]++;
			most = EUSTALL_MAX(most, per_bank[word % BANKS]);
		}
	}
	uint32_t conflicts = most / EUSTALL_MAX((count + BANKS - 1) / BANKS, 1);
	summary->conflicts_differ |= summary->conflicts && conflicts != summary->conflicts;
	summary->conflicts = conflicts;
}

static void note_turn(struct summary *summary, const struct eustall_request *request)
{
	uint32_t lane = summary->lane;
	if (request->loop_entry && request->loop_entry == summary->loop_entry &&
	    request->lanes >> lane & 1) {
		summary->repeats++;
		summary->moves |= request->addresses[lane] != summary->address;
		summary->may_move |= request->histories[lane] != summary->history;
	}
	summary->loop_entry = request->loop_entry;
	summary->lane = lane = __builtin_ctz(request->lanes);
	summary->address = request->addresses[lane];
	summary->history = request->histories[lane];
}

static void observe(void *context, const struct eustall_request *request)
{
	struct survey *survey = context;
	const struct eustall_message *message = &survey->code[request->index].message;
	struct summary *summary = &survey->summaries[request->index];
	summary->depends_always =
		request->depends & (summary->executions++ ? summary->depends_always : UINT8_MAX);
	summary->depends_ever |= request->depends;
	survey->has_rows |= (request->depends & EUSTALL_ON_ROW) != 0;
	note_stride(summary, request);
	note_turn(summary, request);
	uint32_t served =
		(1U << EUSTALL_MIN(eustall_examined_lanes(&survey->thread.replay.shape), BANKS)) -
		1;
	if (message->memory == EUSTALL_MEMORY_LOCAL && (request->lanes & served) == served)
		note_conflicts(summary, request, message->value_bytes * message->components);
}

/* `is_stale` has one item for each word of the block. */
static void note_overwritten(const struct eustall_instruction *instruction, uint32_t start,
			     uint32_t bytes, bool *is_stale)
{
	struct eustall_footprint footprint;
	eustall_instruction_footprint(instruction, &footprint);
	for (uint32_t i = 0; i < footprint.write_count; i++) {
		struct eustall_span span = footprint.writes[i].span;
		uint32_t end = EUSTALL_MIN((uint32_t)span.place + span.bytes, start + bytes);
		for (uint32_t place = EUSTALL_MAX(span.place, start); place < end;
		     place += WORD_BYTES)
			is_stale[(place - start) / WORD_BYTES] = true;
	}
}

/* A block is either data for each lane or some shared values. Its first reader shows which. */
static enum eustall_pattern block_pattern(const struct survey *survey, uint32_t index)
{
	const struct eustall_message *block = &survey->code[index].message;
	uint32_t bytes = EUSTALL_MIN(block->value_bytes * block->components, LARGEST_BLOCK_BYTES);
	bool is_stale[LARGEST_BLOCK_BYTES / WORD_BYTES] = { 0 };
	uint32_t start = block->result.place;
	uint32_t end = EUSTALL_MIN(index + READER_DISTANCE, survey->thread.replay.code->count);
	for (uint32_t i = index + 1; block->result.bytes && i < end; i++) {
		const struct eustall_instruction *reader = &survey->code[i];
		for (size_t j = 0; j < EUSTALL_ARRAY_SIZE(reader->sources); j++) {
			const struct eustall_operand *source = &reader->sources[j];
			if (source->kind != EUSTALL_OPERAND_REGISTER ||
			    source->place - start >= bytes ||
			    is_stale[(source->place - start) / WORD_BYTES] ||
			    reader->target.kind == EUSTALL_OPERAND_NONE ||
			    reader->target.kind == EUSTALL_OPERAND_INDIRECT ||
			    eustall_opcode_is_matrix(reader->opcode))
				continue;
			if (!source->row_stride && !source->stride)
				return EUSTALL_PATTERN_UNIFORM;
			if (!reader->ignores_mask)
				return EUSTALL_PATTERN_CONTIGUOUS;
		}
		note_overwritten(reader, start, bytes, is_stale);
	}
	if (bytes < SMALLEST_LANE_BLOCK_BYTES)
		return EUSTALL_PATTERN_UNIFORM;
	return bytes >= EUSTALL_REGISTER_BYTES ? EUSTALL_PATTERN_CONTIGUOUS
					       : EUSTALL_PATTERN_UNKNOWN;
}

static enum eustall_pattern lane_pattern(const struct summary *summary, uint32_t element_bytes)
{
	if (summary->depends_always & EUSTALL_ON_LOAD)
		return EUSTALL_PATTERN_GATHER;
	if (!summary->executions || summary->depends_ever & EUSTALL_UNPREDICTABLE ||
	    summary->is_irregular)
		return EUSTALL_PATTERN_UNKNOWN;
	if (!summary->has_stride)
		return summary->depends_ever & EUSTALL_PER_LANE ? EUSTALL_PATTERN_UNKNOWN
								: EUSTALL_PATTERN_UNIFORM;
	/* A factor must show in the strides, and nothing else may. */
	if (summary->depends_always & EUSTALL_ON_FACTOR && summary->strides_differ)
		return EUSTALL_PATTERN_STRIDED;
	if (summary->depends_ever & EUSTALL_ON_FACTOR || summary->strides_differ)
		return EUSTALL_PATTERN_UNKNOWN;
	if (!summary->stride)
		return EUSTALL_PATTERN_UNIFORM;
	return llabs(summary->stride) <= element_bytes ? EUSTALL_PATTERN_CONTIGUOUS
						       : EUSTALL_PATTERN_STRIDED;
}

static struct eustall_access conclude(const struct survey *survey, uint32_t index)
{
	const struct eustall_message *message = &survey->code[index].message;
	const struct summary *summary = &survey->summaries[index];
	struct eustall_access access = {
		.element_bytes = message->value_bytes * message->components,
		.moves_in_loop = summary->moves,
		.repeats_in_loop =
			summary->repeats >= FEWEST_REPEATS && !summary->moves && !summary->may_move,
	};
	if (message->layout == EUSTALL_LAYOUT_RECTANGLE) {
		access.pattern = EUSTALL_PATTERN_RECTANGLE;
		access.element_bytes = message->value_bytes;
		return access;
	}
	if (message->layout == EUSTALL_LAYOUT_BLOCK) {
		access.pattern = block_pattern(survey, index);
		if (access.pattern == EUSTALL_PATTERN_CONTIGUOUS)
			access.element_bytes = message->value_bytes;
		access.bank_conflicts = message->memory == EUSTALL_MEMORY_LOCAL;
		return access;
	}
	access.pattern = lane_pattern(summary, access.element_bytes);
	const struct eustall_group_shape *shape = &survey->thread.replay.shape;
	uint32_t lanes = eustall_examined_lanes(shape);
	access.basis = EUSTALL_BASIS_ASSUMED;
	if (survey->has_rows && access.pattern) {
		access.row_lanes = lanes < shape->simd_width ? lanes : 0;
		access.assumed_width = shape->size[0] ? 0 : lanes;
	}
	if (access.pattern != EUSTALL_PATTERN_UNKNOWN && access.pattern != EUSTALL_PATTERN_GATHER &&
	    !summary->strides_differ)
		access.stride_bytes = summary->stride;
	if (!summary->conflicts_differ &&
	    !(summary->depends_ever & (EUSTALL_UNPREDICTABLE | EUSTALL_ON_FACTOR)))
		access.bank_conflicts = summary->conflicts;
	return access;
}

static bool needs_more_turns(const struct survey *survey)
{
	for (uint32_t i = 0; i < survey->thread.replay.code->count; i++) {
		const struct summary *summary = &survey->summaries[i];
		if (summary->loop_entry && !summary->moves && summary->repeats < FEWEST_REPEATS)
			return true;
	}
	return false;
}

static void run_threads(struct survey *survey)
{
	uint32_t runs = 0;
	for (uint32_t quiet = 0, paths = 0;
	     runs < MOST_RUNS && survey->thread.steps_left > 0 &&
	     (runs < FEWEST_RUNS || quiet < QUIET_RUNS || needs_more_turns(survey));
	     runs++) {
		uint32_t found = eustall_thread_run(&survey->thread, runs);
		quiet = found == paths ? quiet + 1 : 0;
		paths = found;
	}
	/* Too few runs prove nothing. */
	if (runs < FEWEST_RUNS)
		memset(survey->summaries, 0,
		       survey->thread.replay.code->count * sizeof(*survey->summaries));
}

struct eustall_error *eustall_find_accesses(const struct eustall_replayed *replay, bool is_whole,
					    struct eustall_access *accesses)
{
	const struct eustall_parsed_code *code = replay->code;
	struct survey survey EUSTALL_CLEANUP(survey_deinit) = {
		code->instructions, calloc(code->count + 1, sizeof(*survey.summaries))
	};
	if (!survey.summaries)
		return eustall_error_nomem();
	survey.thread = (struct eustall_thread){ *replay, observe, &survey, MOST_STEPS };
	if (is_whole) {
		EUSTALL_TRY(eustall_thread_prepare(&survey.thread));
		run_threads(&survey);
	}
	for (uint32_t i = 0; i < code->count; i++)
		if (eustall_is_access(&code->instructions[i]) &&
		    (is_whole || code->instructions[i].message.layout == EUSTALL_LAYOUT_RECTANGLE))
			accesses[i] = conclude(&survey, i);
	return NULL;
}
