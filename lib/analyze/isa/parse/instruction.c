/* Puts the parts of an instruction together, and finds what follows from them: pipe and class. */
#include "isa/parse/parts.h"

static bool take_operand(struct eustall_chars *text, const struct eustall_instruction *instruction,
			 struct eustall_operand *operand)
{
	return eustall_take_operand(text, instruction->syntax, operand);
}

static void describe_logic(struct eustall_instruction *instruction)
{
	static const uint8_t tables[EUSTALL_OPCODE_COUNT] = {
		[EUSTALL_OP_AND] = 0x88,
		[EUSTALL_OP_OR] = 0xee,
		[EUSTALL_OP_XOR] = 0x66,
		[EUSTALL_OP_NOT] = 0x55,
	};
	if (!tables[instruction->opcode])
		return;
	instruction->truth_table = tables[instruction->opcode];
	/* The bit that negates other sources inverts these, though Mesa 26.2 prints a minus. */
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(instruction->sources); i++) {
		instruction->sources[i].is_inverted |= instruction->sources[i].is_negated;
		instruction->sources[i].is_negated = false;
	}
}

static bool read_arithmetic(struct eustall_chars text, struct eustall_instruction *instruction)
{
	enum eustall_opcode opcode = instruction->opcode;
	instruction->writes_accumulator |=
		opcode == EUSTALL_OP_ADDC || opcode == EUSTALL_OP_SUBB || opcode == EUSTALL_OP_MACH;
	if (!eustall_take_condition(&text, instruction))
		return false;
	instruction->saturates |= eustall_chars_skip(&text, "(sat)");
	eustall_skip_spaces(&text);
	bool is_valid = take_operand(&text, instruction, &instruction->target) &&
			(eustall_chars_size(text) || opcode == EUSTALL_OP_WAIT);
	for (size_t i = 0; is_valid && i < EUSTALL_ARRAY_SIZE(instruction->sources); i++)
		is_valid = !eustall_chars_size(text) ||
			   take_operand(&text, instruction, &instruction->sources[i]);
	for (size_t i = 0;
	     opcode == EUSTALL_OP_BDPAS && i < EUSTALL_ARRAY_SIZE(instruction->scales); i++) {
		instruction->scales[i].width = 1;
		is_valid = is_valid && take_operand(&text, instruction, &instruction->scales[i]);
	}
	describe_logic(instruction);
	return is_valid && !eustall_chars_size(text);
}

static bool take_target(struct eustall_chars *text, struct eustall_instruction *instruction)
{
	uint64_t offset;
	if (!eustall_chars_number(text, 16, &offset) || offset > UINT32_MAX ||
	    !eustall_chars_skip(text, ">") ||
	    instruction->target_count == EUSTALL_ARRAY_SIZE(instruction->targets))
		return false;
	if (instruction->opcode != EUSTALL_OP_CALLA)
		instruction->targets[instruction->target_count++] = (uint32_t)offset;
	return true;
}

static bool read_branch(struct eustall_chars text, struct eustall_instruction *instruction)
{
	static const eustall_keyword prefixes[] = { "", "jip", "uip" };
	bool calls =
		instruction->opcode == EUSTALL_OP_CALL || instruction->opcode == EUSTALL_OP_CALLA;
	if ((calls && !take_operand(&text, instruction, &instruction->target)) ||
	    !eustall_chars_size(text))
		return false;
	while (eustall_chars_size(text)) {
		struct eustall_chars rest = text;
		if (EUSTALL_FIND_KEYWORD(prefixes, eustall_chars_name(&rest)) &&
		    eustall_chars_skip(&rest, ":"))
			text = rest;
		else if (eustall_chars_skip(&text, EUSTALL_TARGET_PREFIX)
				 ? !take_target(&text, instruction)
				 : !take_operand(&text, instruction, &instruction->sources[0]))
			return false;
		eustall_skip_spaces(&text);
	}
	/* Mesa prints a distance where it has no label. */
	return instruction->opcode == EUSTALL_OP_CALLA ||
	       instruction->sources[0].kind != EUSTALL_OPERAND_IMMEDIATE;
}

/* sync.allrd and sync.allwr take null for every token, a mask, or a list such as ($1,$3). */
static bool read_sync(struct eustall_chars text, struct eustall_instruction *instruction)
{
	struct eustall_operand *source = &instruction->sources[0];
	if (eustall_chars_skip(&text, "(")) {
		*source = (struct eustall_operand){ .kind = EUSTALL_OPERAND_IMMEDIATE,
						    .type = EUSTALL_TYPE_UD,
						    .bytes = 4,
						    .width = 1 };
		while (eustall_chars_skip_past(&text, "$"))
			source->immediate |= eustall_take_token(&text);
		eustall_chars_skip(&text, ")");
	} else if (!take_operand(&text, instruction, source)) {
		return false;
	}
	uint32_t named =
		source->kind == EUSTALL_OPERAND_IMMEDIATE ? (uint32_t)source->immediate : 0;
	uint32_t awaited = source->kind == EUSTALL_OPERAND_NONE ? UINT32_MAX : named;
	if (instruction->function == EUSTALL_SYNC_ALLRD)
		instruction->awaits_sources |= awaited;
	else if (instruction->function == EUSTALL_SYNC_ALLWR)
		instruction->awaits_result |= awaited;
	else
		named = 0;
	instruction->names |= named;
	return !eustall_chars_size(text);
}

static bool read_operands(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction)
{
	enum eustall_opcode opcode = statement->opcode;
	if (eustall_opcode_is_message(opcode))
		return eustall_read_message(statement, instruction);
	if (eustall_opcode_is_branch(opcode))
		return read_branch(statement->operands, instruction);
	if (opcode == EUSTALL_OP_SYNC)
		return read_sync(statement->operands, instruction);
	if (opcode == EUSTALL_OP_NOP || opcode == EUSTALL_OP_ILLEGAL || opcode == EUSTALL_OP_THRYLD)
		return !eustall_chars_size(statement->operands);
	return read_arithmetic(statement->operands, instruction);
}

static uint8_t pipe_of_operands(const struct eustall_instruction *instruction, unsigned flags)
{
	const struct eustall_operand *target = &instruction->target, *source = instruction->sources;
	enum eustall_opcode opcode = instruction->opcode;
	if (target->kind == EUSTALL_OPERAND_REGISTER &&
	    target->place >= EUSTALL_PLACE_OF(EUSTALL_SCALAR_REGISTER))
		return opcode == EUSTALL_OP_MOV && source->kind == EUSTALL_OPERAND_IMMEDIATE
			       ? EUSTALL_PIPE_SCALAR
			       : EUSTALL_PIPE_INTEGER;
	if (target->type == EUSTALL_TYPE_DF)
		return EUSTALL_PIPE_LONG;
	bool rounds = opcode == EUSTALL_OP_SRND || opcode == EUSTALL_OP_FCVT;
	bool converts = rounds || (opcode == EUSTALL_OP_MOV && source->type != target->type &&
				   source->type != EUSTALL_TYPE_VF);
	if (converts && flags & EUSTALL_CONVERTS_IN_INTEGER_PIPE)
		return EUSTALL_PIPE_INTEGER;
	return rounds || target->is_float ? EUSTALL_PIPE_FLOAT : EUSTALL_PIPE_INTEGER;
}

static void find_pipes(struct eustall_instruction *instruction, unsigned flags)
{
	enum eustall_opcode opcode = instruction->opcode;
	bool has_pipe = (opcode > EUSTALL_OP_SYNC && !eustall_opcode_is_message(opcode) &&
			 !eustall_opcode_is_matrix(opcode)) ||
			(opcode == EUSTALL_OP_UNDECODED && instruction->target.type);
	uint8_t own = has_pipe ? pipe_of_operands(instruction, flags) : 0;
	/* A distance that names no pipe counts in that of the operands, even for math. */
	if (instruction->distance && !instruction->awaited_pipes)
		instruction->awaited_pipes = own ?: EUSTALL_ALL_PIPES;
	instruction->pipes = instruction->takes		 ? EUSTALL_OUT_OF_ORDER
			     : opcode == EUSTALL_OP_MATH ? EUSTALL_PIPE_MATH
							 : own;
}

static enum eustall_class class_of_access(const struct eustall_message *message)
{
	bool loads = message->operation == EUSTALL_MESSAGE_LOAD;
	if (message->memory == EUSTALL_MEMORY_SCRATCH)
		return EUSTALL_CLASS_SCRATCH;
	if (message->operation == EUSTALL_MESSAGE_ATOMIC)
		return EUSTALL_CLASS_ATOMIC;
	if (message->memory == EUSTALL_MEMORY_LOCAL)
		return loads ? EUSTALL_CLASS_LOCAL_LOAD : EUSTALL_CLASS_LOCAL_STORE;
	if (message->memory == EUSTALL_MEMORY_VERTEX || message->memory == EUSTALL_MEMORY_PIXEL)
		return loads ? EUSTALL_CLASS_INPUT : EUSTALL_CLASS_OUTPUT;
	if (message->is_prefetch)
		return EUSTALL_CLASS_PREFETCH;
	if (message->memory == EUSTALL_MEMORY_ARGUMENTS)
		return EUSTALL_CLASS_ARGUMENTS;
	return loads ? EUSTALL_CLASS_GLOBAL_LOAD : EUSTALL_CLASS_GLOBAL_STORE;
}

static enum eustall_class class_of_message(const struct eustall_message *message)
{
	if (message->unit == EUSTALL_UNIT_RAY_TRACING)
		return EUSTALL_CLASS_RAY_TRACING;
	if (message->unit == EUSTALL_UNIT_INTERPOLATOR)
		return EUSTALL_CLASS_INPUT;
	switch (message->operation) {
	case EUSTALL_MESSAGE_LOAD:
	case EUSTALL_MESSAGE_STORE:
	case EUSTALL_MESSAGE_ATOMIC:
		return class_of_access(message);
	case EUSTALL_MESSAGE_FENCE:
		return EUSTALL_CLASS_FENCE;
	case EUSTALL_MESSAGE_BARRIER:
		return EUSTALL_CLASS_BARRIER;
	case EUSTALL_MESSAGE_SAMPLE:
		return EUSTALL_CLASS_SAMPLER;
	default:
		return EUSTALL_CLASS_OTHER;
	}
}

static enum eustall_class class_of(const struct eustall_instruction *instruction)
{
	enum eustall_opcode opcode = instruction->opcode;
	if (eustall_opcode_is_message(opcode))
		return class_of_message(&instruction->message);
	if (eustall_opcode_is_matrix(opcode))
		return EUSTALL_CLASS_MATRIX;
	if (opcode == EUSTALL_OP_MATH)
		return EUSTALL_CLASS_MATH;
	if (instruction->function == EUSTALL_SYNC_BAR)
		return EUSTALL_CLASS_BARRIER;
	return opcode >= EUSTALL_OP_ADD ? EUSTALL_CLASS_ARITHMETIC : EUSTALL_CLASS_OTHER;
}

void eustall_statement_parse(const struct eustall_statement *statement, unsigned flags,
			     struct eustall_instruction *ret)
{
	static const struct eustall_instruction empty = {
		.lanes = 1,
		.target.width = 1,
		.sources = { { .width = 1 }, { .width = 1 }, { .width = 1 } },
	};
	*ret = empty;
	ret->opcode = statement->opcode;
	ret->syntax = statement->syntax;
	bool is_complete = statement->has_shape && statement->opcode != EUSTALL_OP_UNDECODED;
	is_complete &= eustall_read_control(statement, ret);
	is_complete &= read_operands(statement, ret);
	ret->is_complete = is_complete;
	find_pipes(ret, flags);
	ret->class = class_of(ret);
}

void eustall_instruction_parse(const char *text, unsigned flags, struct eustall_instruction *ret)
{
	struct eustall_statement statement;
	eustall_statement_split(eustall_chars_of(text ?: ""), &statement);
	if (flags & EUSTALL_PRINTED_BY_MESA)
		statement.syntax = EUSTALL_SYNTAX_MESA;
	eustall_statement_parse(&statement, flags, ret);
}
