/*
 * In Fortran, a word of a descriptor lies at a fixed distance from an argument, and ends in
 * addresses. So can an index, but that is scaled on the way, whereas each descriptor has an address
 * that is only added.
 */
#include "isa/descriptors.h"

#include "isa/marks.h"
#include "isa/shader.h"

#define WORD_BYTES 8

enum {
	/* What an instruction is. Constants and the loads of arguments are none of these. */
	ACCESS = 1 << 0,
	/** Also a move. */
	ADDITION = 1 << 1,
	OTHER = 1 << 2,
	/* What an access is besides. */
	/** A load of words for the whole thread. */
	WORDS = 1 << 3,
	DESCRIPTOR = 1 << 4,
	DATA = 1 << 5,
	/* What spreads upstream. */
	ADDRESS = 1 << 6,
	IN_ADDRESS = 1 << 7,
	SUM = 1 << 8,
	IN_SUM = 1 << 9,
	/* And downstream. */
	COMPUTED = 1 << 10,
	FROM_DESCRIPTOR = 1 << 11,
	FROM_DATA = 1 << 12,
};

/* The compiler loads neighbouring words in one message, and multiplies 0, 1, 2... by their size. */
static bool scales_constants(const struct eustall_parsed_code *code,
			     const struct eustall_flow *flow, uint32_t index)
{
	bool has_input = false;
	EUSTALL_FOR_LINKS(link, flow, index, EUSTALL_UPSTREAM) {
		if (link->node >= code->count ||
		    code->instructions[link->node].opcode != EUSTALL_OP_MOV ||
		    code->instructions[link->node].sources[0].kind != EUSTALL_OPERAND_VECTOR)
			return false;
		has_input = true;
	}
	return has_input && code->instructions[index].sources[1].kind == EUSTALL_OPERAND_IMMEDIATE;
}

static uint32_t kind_of(const struct eustall_parsed_code *code, const struct eustall_flow *flow,
			uint32_t index, enum eustall_class class)
{
	const struct eustall_instruction *instruction = &code->instructions[index];
	if (class == EUSTALL_CLASS_GLOBAL_LOAD && instruction->ignores_mask &&
	    instruction->message.value_bytes == WORD_BYTES)
		return ACCESS | WORDS;
	if (eustall_class_has_access(class))
		return ACCESS;
	if (class == EUSTALL_CLASS_ARGUMENTS || scales_constants(code, flow, index))
		return 0;
	bool adds = instruction->opcode == EUSTALL_OP_MOV ||
		    instruction->opcode == EUSTALL_OP_ADD || instruction->opcode == EUSTALL_OP_ADD3;
	return adds ? ADDITION : OTHER;
}

/* Returns whether there is any. */
static bool mark_descriptors(const struct eustall_marks *marks)
{
	static const struct eustall_spread spreads[] = {
		{ COMPUTED, EUSTALL_DOWNSTREAM, ACCESS | OTHER, .into = ADDITION | WORDS,
		  .inputs = EUSTALL_ALL_INPUTS },
		{ ADDRESS, EUSTALL_UPSTREAM, ACCESS, .into = ADDITION | OTHER,
		  .inputs = EUSTALL_INPUT_ADDRESS },
		{ IN_ADDRESS, EUSTALL_UPSTREAM, ADDRESS, .into = ADDITION | OTHER | WORDS,
		  .inputs = EUSTALL_ARITHMETIC_INPUTS },
		{ SUM, EUSTALL_UPSTREAM, ACCESS, .into = ADDITION,
		  .inputs = EUSTALL_INPUT_ADDRESS },
		{ IN_SUM, EUSTALL_UPSTREAM, SUM, .into = ADDITION | WORDS,
		  .inputs = EUSTALL_INPUT_OPERAND },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(spreads); i++)
		eustall_spread(marks, spreads[i]);
	bool loads_address = false;
	for (uint32_t i = 0; i < marks->flow->instruction_count; i++) {
		uint32_t *mark = &marks->of[i];
		bool is_descriptor =
			(*mark & (WORDS | COMPUTED | IN_ADDRESS)) == (WORDS | IN_ADDRESS);
		loads_address |= is_descriptor && *mark & IN_SUM;
		if (*mark & ACCESS)
			*mark |= is_descriptor ? DESCRIPTOR : DATA;
	}
	return loads_address;
}

static bool follows_descriptor(const struct eustall_marks *marks, uint32_t index)
{
	uint32_t sources = 0;
	EUSTALL_FOR_LINKS(link, marks->flow, index, EUSTALL_UPSTREAM)
		sources |= link->input & EUSTALL_INPUT_ADDRESS ? marks->of[link->node] : 0;
	return sources & FROM_DESCRIPTOR && !(sources & (DATA | FROM_DATA));
}

struct eustall_error *eustall_find_descriptor_uses(const struct eustall_parsed_code *code,
						   const struct eustall_role *roles,
						   const struct eustall_flow *flow,
						   struct eustall_descriptor_use *uses)
{
	if (!flow->node_count)
		return NULL;
	if (code->start.stage) {
		for (uint32_t i = 0; i < code->count; i++)
			uses[i].reads = eustall_reads_descriptor_set(code, flow, i);
		return NULL;
	}
	struct eustall_marks marks EUSTALL_CLEANUP(eustall_marks_deinit) = { 0 };
	EUSTALL_TRY(eustall_marks_init(&marks, flow));
	for (uint32_t i = 0; i < code->count; i++)
		marks.of[i] = kind_of(code, flow, i, roles[i].class);
	if (!mark_descriptors(&marks))
		return NULL;
	struct eustall_spread spread = { FROM_DESCRIPTOR, EUSTALL_DOWNSTREAM, DESCRIPTOR,
					 .into = ADDITION | OTHER,
					 .inputs = EUSTALL_ARITHMETIC_INPUTS };
	eustall_spread(&marks, spread);
	spread.mark = FROM_DATA;
	spread.from = DATA;
	eustall_spread(&marks, spread);
	for (uint32_t i = 0; i < code->count; i++)
		uses[i] = (struct eustall_descriptor_use){ marks.of[i] & DESCRIPTOR,
							   marks.of[i] & DATA &&
								   follows_descriptor(&marks, i) };
	return NULL;
}
