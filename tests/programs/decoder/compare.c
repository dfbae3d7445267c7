#include "compare.h"

#include <err.h>
#include <string.h>

#include "base/macros.h"

/* Our value for one of libiga's, or -1. */
#define TRANSLATE(table, value) ((value) < EUSTALL_ARRAY_SIZE(table) ? (int)(table)[value] : -1)

/* These tables are in the order of libiga's enumerations. */
static const struct type {
	enum eustall_type ours;
	uint32_t bits;
} types[] = {
	[2] = { EUSTALL_TYPE_U2, 2 },	  [3] = { EUSTALL_TYPE_U4, 4 },
	[4] = { EUSTALL_TYPE_S2, 2 },	  [5] = { EUSTALL_TYPE_S4, 4 },
	[6] = { EUSTALL_TYPE_UB, 8 },	  [7] = { EUSTALL_TYPE_B, 8 },
	[8] = { EUSTALL_TYPE_UW, 16 },	  [9] = { EUSTALL_TYPE_W, 16 },
	[10] = { EUSTALL_TYPE_UD, 32 },	  [11] = { EUSTALL_TYPE_D, 32 },
	[12] = { EUSTALL_TYPE_UQ, 64 },	  [13] = { EUSTALL_TYPE_Q, 64 },
	[14] = { EUSTALL_TYPE_HF, 16 },	  [16] = { EUSTALL_TYPE_BF, 16 },
	[19] = { EUSTALL_TYPE_TF32, 32 }, [20] = { EUSTALL_TYPE_F, 32 },
	[21] = { EUSTALL_TYPE_DF, 64 },	  [23] = { EUSTALL_TYPE_V, 32 },
	[24] = { EUSTALL_TYPE_UV, 32 },	  [25] = { EUSTALL_TYPE_VF, 32 },
};
static const enum eustall_subfunction math_functions[] = {
	[1] = EUSTALL_MATH_INV, EUSTALL_MATH_LOG,   EUSTALL_MATH_EXP,  EUSTALL_MATH_SQT,
	EUSTALL_MATH_RSQT,	EUSTALL_MATH_SIN,   EUSTALL_MATH_COS,  EUSTALL_MATH_FDIV,
	EUSTALL_MATH_POW,	EUSTALL_MATH_IDIV,  EUSTALL_MATH_IQOT, EUSTALL_MATH_IREM,
	EUSTALL_MATH_INVM,	EUSTALL_MATH_RSQTM,
};
static const enum eustall_subfunction sync_functions[] = {
	[0] = EUSTALL_SYNC_NOP,	 [2] = EUSTALL_SYNC_ALLRD, [3] = EUSTALL_SYNC_ALLWR,
	[14] = EUSTALL_SYNC_BAR, [15] = EUSTALL_SYNC_HOST,
};
static const uint8_t conditions[] = {
	0,
	EUSTALL_IF_EQUAL,
	EUSTALL_IF_LESS | EUSTALL_IF_GREATER,
	EUSTALL_IF_GREATER,
	EUSTALL_IF_GREATER | EUSTALL_IF_EQUAL,
	EUSTALL_IF_LESS,
	EUSTALL_IF_LESS | EUSTALL_IF_EQUAL,
};
static const uint8_t pipes[] = {
	[2] = EUSTALL_ALL_PIPES, EUSTALL_PIPE_FLOAT, EUSTALL_PIPE_INTEGER,
	EUSTALL_PIPE_LONG,	 EUSTALL_PIPE_MATH,  EUSTALL_PIPE_SCALAR,
};
enum {
	OWN_PIPE = 1
};
enum {
	PREDICATE_ANY = 14,
	PREDICATE_ALL
};
enum {
	ABSOLUTE = 1,
	NEGATED = 2
};
enum {
	NO_WIDTH = 31,
	ROW_ADDRESSES = 31
};

struct operand {
	uint32_t kind, file, type, modifier;
	int32_t number, element;
	uint32_t row_stride, width, stride;
	uint64_t immediate;
	int16_t indirect_offset;
};

void expect(const struct subject *subject, const char *what, int64_t ours, int64_t expected)
{
	if (ours == expected)
		return;
	cJSON *entry = cJSON_CreateObject();
	cJSON_AddStringToObject(entry, "what", what);
	cJSON_AddNumberToObject(entry, "ours", (double)ours);
	cJSON_AddNumberToObject(entry, "expected", (double)expected);
	cJSON_AddNumberToObject(entry, "offset", subject->offset);
	cJSON_AddStringToObject(entry, "text", subject->text);
	cJSON_AddItemToArray(subject->disagreements, entry);
}

static struct operand target_of(const struct view *view)
{
	struct operand operand = {
		.kind = ASK(view, get_destination_register_kind),
		.file = ASK(view, get_destination_register_type),
		.type = ASK(view, get_destination_data_type),
		.number = ASK(view, get_destination_register),
		.element = ASK(view, get_destination_sub_register),
		.width = 1,
	};
	ASK(view, get_destination_region, &operand.row_stride);
	ASK(view, get_destination_indirect_imm_off, &operand.indirect_offset);
	return operand;
}

static struct operand source_of(const struct view *view, uint32_t index)
{
	struct operand operand = {
		.kind = ASK(view, get_source_register_kind, index),
		.file = ASK(view, get_source_register_type, index),
		.type = ASK(view, get_source_data_type, index),
		.modifier = ASK(view, get_source_modifier, index),
		.number = ASK(view, get_source_register, index),
		.element = ASK(view, get_source_sub_register, index),
	};
	ASK(view, get_source_region, index, &operand.row_stride, &operand.width, &operand.stride);
	ASK(view, get_source_immediate, index, &operand.immediate);
	ASK(view, get_source_indirect_imm_off, index, &operand.indirect_offset);
	return operand;
}

/* -1 for a register that holds the thread's state. */
static int place_of(uint32_t file, int number)
{
	switch (file) {
	case IGA_GENERAL:
		return number * EUSTALL_REGISTER_BYTES;
	case IGA_ACCUMULATOR:
		return (EUSTALL_ACCUMULATORS + number) * EUSTALL_REGISTER_BYTES;
	case IGA_FLAG:
		return EUSTALL_FLAGS * EUSTALL_REGISTER_BYTES + number * 4;
	case IGA_ADDRESS:
		return EUSTALL_ADDRESS_REGISTER * EUSTALL_REGISTER_BYTES;
	case IGA_SCALAR:
		return EUSTALL_SCALAR_REGISTER * EUSTALL_REGISTER_BYTES;
	default:
		return -1;
	}
}

static enum eustall_operand_kind kind_of(const struct operand *operand, struct type type)
{
	if (operand->kind == IGA_LABEL || operand->file == IGA_NULL)
		return EUSTALL_OPERAND_NONE;
	if (operand->kind == IGA_INDIRECT)
		return EUSTALL_OPERAND_INDIRECT;
	if (operand->kind != IGA_IMMEDIATE)
		return place_of(operand->file, 0) < 0 ? EUSTALL_OPERAND_STATE
						      : EUSTALL_OPERAND_REGISTER;
	bool is_vector = type.ours == EUSTALL_TYPE_V || type.ours == EUSTALL_TYPE_UV;
	return is_vector ? EUSTALL_OPERAND_VECTOR : EUSTALL_OPERAND_IMMEDIATE;
}

/* One region can be written in several ways, so this compares the element of the last lane. */
static void compare_region(const struct subject *subject, const struct eustall_operand *ours,
			   const struct operand *theirs)
{
	expect(subject, "row addresses", ours->has_row_addresses,
	       theirs->row_stride == ROW_ADDRESSES);
	if (theirs->width == NO_WIDTH || ours->has_row_addresses ||
	    eustall_opcode_is_matrix(subject->instruction.opcode))
		return;
	uint32_t lane = subject->instruction.lanes - 1;
	expect(subject, "region",
	       lane / ours->width * ours->row_stride + lane % ours->width * ours->stride,
	       lane / theirs->width * theirs->row_stride + lane % theirs->width * theirs->stride);
}

static void compare_operand(const struct subject *subject, const struct eustall_operand *ours,
			    struct operand theirs)
{
	struct type type = types[theirs.type < EUSTALL_ARRAY_SIZE(types) ? theirs.type : 0];
	/* A branch's registers have no type of their own, and are counted in dwords. */
	if (eustall_opcode_is_branch(subject->instruction.opcode))
		type = (struct type){ EUSTALL_TYPE_UD, 32 };
	enum eustall_operand_kind kind = kind_of(&theirs, type);
	expect(subject, "kind of operand", ours->kind, kind);
	if (ours->kind != kind || kind == EUSTALL_OPERAND_NONE)
		return;
	expect(subject, "type", ours->type, type.ours);
	expect(subject, "absolute", ours->is_absolute, (theirs.modifier & ABSOLUTE) != 0);
	expect(subject, "negated", ours->is_negated || ours->is_inverted,
	       (theirs.modifier & NEGATED) != 0);
	if (theirs.kind == IGA_IMMEDIATE) {
		uint64_t mask = type.bits < 64 ? (UINT64_C(1) << type.bits) - 1 : UINT64_MAX;
		expect(subject, "immediate", (int64_t)(ours->immediate & mask),
		       (int64_t)(theirs.immediate & mask));
	} else if (kind == EUSTALL_OPERAND_INDIRECT) {
		expect(subject, "address", ours->place,
		       place_of(IGA_ADDRESS, 0) + 2 * theirs.element);
		expect(subject, "indirect offset", ours->indirect_offset, theirs.indirect_offset);
		compare_region(subject, ours, &theirs);
	} else if (kind == EUSTALL_OPERAND_REGISTER) {
		int bytes = theirs.kind == IGA_MACRO ? 0 : theirs.element * (int)type.bits / 8;
		expect(subject, "register", ours->place,
		       place_of(theirs.file, theirs.number) + bytes);
		compare_region(subject, ours, &theirs);
	}
}

static void compare_operands(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	if (ASK(view, get_has_destination) == 1)
		compare_operand(subject, &ours->target, target_of(view));
	else
		expect(subject, "kind of operand", ours->target.kind, EUSTALL_OPERAND_NONE);
	uint32_t count = ASK(view, get_number_sources);
	for (uint32_t i = 0; i < EUSTALL_ARRAY_SIZE(ours->sources); i++) {
		if (i < count)
			compare_operand(subject, &ours->sources[i], source_of(view, i));
		else
			expect(subject, "kind of operand", ours->sources[i].kind,
			       EUSTALL_OPERAND_NONE);
	}
	expect(subject, "saturation", ours->saturates, ASK(view, get_destination_modifier));
}

static void compare_function(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	uint32_t function = 0;
	ASK(view, get_subfunction, &function);
	if (ours->opcode == EUSTALL_OP_MATH)
		expect(subject, "function", ours->function, TRANSLATE(math_functions, function));
	else if (ours->opcode == EUSTALL_OP_SYNC)
		expect(subject, "function", ours->function, TRANSLATE(sync_functions, function));
	else if (ours->opcode == EUSTALL_OP_BFN)
		expect(subject, "truth table", ours->truth_table, function);
	else if (eustall_opcode_is_matrix(ours->opcode))
		expect(subject, "depth and rows", ours->depth << 8 | ours->rows, function);
}

static void compare_flags(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	uint32_t predicate = ASK(view, get_predicate), condition = ASK(view, get_flag_modifier);
	int place = place_of(IGA_FLAG, ASK(view, get_flag_register)) +
		    2 * ASK(view, get_flag_sub_register);
	expect(subject, "predicate", ours->predicate.is_present, predicate != 0);
	if (predicate) {
		expect(subject, "predicate's flag", ours->predicate.place, place);
		expect(subject, "inverted predicate", ours->predicate.is_inverted,
		       ASK(view, get_is_inverse_predicate));
		expect(subject, "any", ours->predicate.for_any, predicate == PREDICATE_ANY);
		expect(subject, "all", ours->predicate.for_all, predicate == PREDICATE_ALL);
	}
	int outcomes = TRANSLATE(conditions, condition);
	expect(subject, "condition", ours->condition,
	       outcomes < 0 ? EUSTALL_IF_EXCEPTIONAL : outcomes);
	if (condition && ours->opcode != EUSTALL_OP_SEL && ours->opcode != EUSTALL_OP_CSEL)
		expect(subject, "condition's flag", ours->flag_place, place);
}

static void compare_scoreboard(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	struct iga_scoreboard theirs = { 0 };
	ASK(view, get_swsb_info, 0, &theirs);
	expect(subject, "distance", ours->distance, theirs.pipe ? theirs.distance : 0);
	if (theirs.pipe != OWN_PIPE)
		expect(subject, "awaited pipes", ours->awaited_pipes,
		       TRANSLATE(pipes, theirs.pipe));

	uint32_t tokens[IGA_AWAITS_RESULT + 1] = { 0 };
	tokens[theirs.token_use] = 1U << theirs.token;
	if (ours->function == EUSTALL_SYNC_ALLRD || ours->function == EUSTALL_SYNC_ALLWR) {
		uint64_t listed = UINT32_MAX;
		ASK(view, get_source_immediate, 0, &listed);
		bool is_for_sources = ours->function == EUSTALL_SYNC_ALLRD;
		tokens[is_for_sources ? IGA_AWAITS_SOURCES : IGA_AWAITS_RESULT] |= listed;
	}
	expect(subject, "taken token", ours->takes, tokens[IGA_TAKES]);
	expect(subject, "awaited sources", ours->awaits_sources, tokens[IGA_AWAITS_SOURCES]);
	expect(subject, "awaited results", ours->awaits_result, tokens[IGA_AWAITS_RESULT]);
}

static void compare_targets(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	int32_t targets[3];
	uint32_t count = ASK(view, get_inst_targets, targets);
	expect(subject, "count of targets", ours->target_count, count);
	for (uint32_t i = 0; i < EUSTALL_MIN(count, ours->target_count); i++)
		expect(subject, "target", ours->targets[i], targets[i]);
}

void compare_opcode_table(const struct view *view, cJSON *disagreements)
{
	void *opcodes[256];
	size_t count = EUSTALL_ARRAY_SIZE(opcodes);
	if (view->iga_opspec_enumerate(view->platform, opcodes, &count) || !count ||
	    count > EUSTALL_ARRAY_SIZE(opcodes))
		errx(1, "libiga64 does not list its opcodes");
	for (size_t i = 0; i < count; i++) {
		struct subject subject = { .text = view_mnemonic_of(view, opcodes[i]),
					   .disagreements = disagreements };
		eustall_instruction_parse(subject.text, 0, &subject.instruction);
		expect(&subject, "known opcode",
		       strcmp(eustall_opcode_name(subject.instruction.opcode), subject.text) == 0,
		       true);
	}
}

void compare_instruction(const struct subject *subject, const struct view *view)
{
	const struct eustall_instruction *ours = &subject->instruction;
	bool has_same_opcode = strcmp(eustall_opcode_name(ours->opcode), view_mnemonic(view)) == 0;
	expect(subject, "same opcode", has_same_opcode, true);
	if (!has_same_opcode)
		return;
	expect(subject, "compacted", ours->is_compacted, ASK(view, has_inst_opt, IGA_COMPACTED));
	expect(subject, "end of thread", ours->ends_thread,
	       ASK(view, has_inst_opt, IGA_END_OF_THREAD));
	compare_function(subject, view);
	compare_flags(subject, view);
	compare_scoreboard(subject, view);
	compare_targets(subject, view);
	/* libiga prints no lanes for these, and the list of a sync counts as its tokens. */
	if (ours->opcode == EUSTALL_OP_SYNC || ours->opcode == EUSTALL_OP_NOP)
		return;
	expect(subject, "lanes", ours->lanes, ASK(view, get_execution_size));
	expect(subject, "first lane", ours->first_lane, ASK(view, get_channel_offset) << 2);
	expect(subject, "ignores mask", ours->ignores_mask, ASK(view, get_mask_control));
	if (eustall_opcode_is_message(ours->opcode)) {
		compare_message(subject, view);
		return;
	}
	compare_operands(subject, view);
	/* Its analysis of dependencies passes over the registers of branches. */
	if (!eustall_opcode_is_branch(ours->opcode))
		compare_footprint(subject, view);
}
