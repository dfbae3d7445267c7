/* From an instruction's text to its place in the scoreboard and in the flow of control. */
#include "isa/assembly.h"
#include "isa/flow.h"

/* Steps past an operand, and gives its type: the end of r2.0<1>:f, or of Mesa's g2<1>F. */
static struct eustall_chars take_type(struct eustall_chars *operands)
{
	struct eustall_chars operand = eustall_chars_word(operands);
	/* A condition, as in (lt)f0.0, or (sat) standing alone. */
	while (eustall_chars_peek(operand) == '(' && !eustall_chars_find(operand, ":"))
		operand = eustall_chars_word(operands);
	/* An indirect register has spaces in its brackets. */
	if (eustall_chars_find(operand, "[") && !eustall_chars_find(operand, "]") &&
	    eustall_chars_skip_past(operands, "]"))
		operand = eustall_chars_word(operands);
	if (!eustall_chars_skip_past(&operand, ":") && !eustall_chars_skip_past(&operand, ">"))
		operand.start = operand.end;
	return operand;
}

static uint8_t pipe_of_operands(const struct eustall_asm_line *statement, bool is_xe3p)
{
	struct eustall_chars operands = statement->operands;
	struct eustall_chars target = take_type(&operands);
	bool is_move = eustall_chars_is(statement->mnemonic, "mov");
	bool is_immediate = !eustall_chars_find(operands, "<");
	struct eustall_chars source = take_type(&operands);
	if (eustall_chars_starts(statement->operands, "s0"))
		return is_move && is_immediate ? EUSTALL_PIPE_SCALAR : EUSTALL_PIPE_INTEGER;
	if (eustall_chars_among(target, " df DF "))
		return EUSTALL_PIPE_LONG;
	bool moves_conversions = is_xe3p;
	if (eustall_chars_among(statement->mnemonic, " srnd fcvt "))
		return moves_conversions ? EUSTALL_PIPE_INTEGER : EUSTALL_PIPE_FLOAT;
	bool is_float = eustall_chars_find(target, "f") || eustall_chars_find(target, "F");
	bool converts =
		is_move && !eustall_chars_equal(source, target) && !eustall_chars_is(source, "vf");
	return is_float && !(converts && moves_conversions) ? EUSTALL_PIPE_FLOAT
							    : EUSTALL_PIPE_INTEGER;
}

static uint8_t pipes_of(const struct eustall_asm_line *statement, bool is_xe3p)
{
	if (eustall_chars_among(statement->mnemonic, " sync nop illegal dpas dpasw bdpas ") ||
	    eustall_chars_starts(statement->mnemonic, "send"))
		return 0;
	if (eustall_chars_is(statement->mnemonic, "math"))
		return EUSTALL_PIPE_MATH;
	if (eustall_assembly_is_branch(statement))
		return EUSTALL_PIPE_INTEGER;
	return pipe_of_operands(statement, is_xe3p);
}

static uint32_t take_token(struct eustall_chars *text)
{
	uint64_t token;
	bool valid = eustall_chars_number(text, 10, &token) && token < EUSTALL_TOKEN_COUNT;
	return valid ? 1U << token : 0;
}

static void read_distance(struct eustall_chars mark, uint8_t own_pipe,
			  struct eustall_operation *operation)
{
	/* In the order of enum eustall_pipe. */
	static const char letters[] = "IFLMS";
	char letter = *mark.start;
	uint64_t distance;
	if (!eustall_chars_skip_past(&mark, "@") || !eustall_chars_number(&mark, 10, &distance) ||
	    distance > EUSTALL_MAX_DISTANCE)
		return;
	const char *pipe = strchr(letters, letter);
	operation->distance = (uint8_t)distance;
	if (pipe)
		operation->awaited_pipes = 1 << (pipe - letters);
	else if (letter == '@' && own_pipe)
		operation->awaited_pipes = own_pipe;
	else
		operation->awaited_pipes = EUSTALL_ALL_PIPES;
}

static void read_marks(const struct eustall_asm_line *statement, bool is_xe3p,
		       struct eustall_operation *operation)
{
	struct eustall_chars marks = statement->marks;
	for (struct eustall_chars mark; eustall_assembly_next_mark(&marks, &mark);) {
		if (eustall_chars_is(mark, "EOT")) {
			operation->falls_through = false;
		} else if (eustall_chars_skip(&mark, "$")) {
			uint32_t token = take_token(&mark);
			if (eustall_chars_is(mark, ".src"))
				operation->awaits_sources |= token;
			else if (eustall_chars_is(mark, ".dst"))
				operation->awaits_result |= token;
			else
				operation->takes |= token;
		} else {
			read_distance(mark,
				      pipes_of(statement, is_xe3p)
					      ? pipe_of_operands(statement, is_xe3p)
					      : 0,
				      operation);
		}
	}
	operation->names = operation->awaits_sources | operation->awaits_result;
}

/* The operand of sync.allrd or sync.allwr: null for every token, ($1,$3), or a mask. */
static uint32_t read_token_set(struct eustall_chars operands, struct eustall_operation *operation)
{
	if (eustall_chars_starts(operands, "null"))
		return UINT32_MAX;
	uint64_t tokens = 0;
	if (eustall_chars_skip(&operands, "0x"))
		eustall_chars_number(&operands, 16, &tokens);
	while (eustall_chars_skip_past(&operands, "$"))
		tokens |= take_token(&operands);
	operation->names |= (uint32_t)tokens;
	return (uint32_t)tokens;
}

/*
 * Only jmpi, call and ret move the whole thread. The other branches switch lanes off, and the
 * thread runs on as long as any is left, whatever the predicate.
 */
static void read_transfer(const struct eustall_asm_line *statement,
			  struct eustall_operation *operation)
{
	struct eustall_chars operands = statement->operands;
	uint64_t target;
	/* calla takes an absolute address, which says nothing about where in the kernel it is. */
	while (!eustall_chars_is(statement->mnemonic, "calla") &&
	       operation->target_count < EUSTALL_ARRAY_SIZE(operation->targets) &&
	       eustall_chars_skip_past(&operands, EUSTALL_TARGET_PREFIX) &&
	       eustall_chars_number(&operands, 16, &target))
		operation->targets[operation->target_count++] = (uint32_t)target;

	bool is_conditional = eustall_chars_find(statement->predicate, "f");
	if (eustall_chars_is(statement->mnemonic, "ret")) {
		operation->transfer = EUSTALL_TRANSFER_RETURN;
		operation->falls_through = is_conditional;
	} else if (operation->target_count &&
		   eustall_chars_among(statement->mnemonic, " jmpi call ")) {
		if (eustall_chars_is(statement->mnemonic, "call"))
			operation->transfer = EUSTALL_TRANSFER_CALL;
		operation->falls_through = is_conditional;
	}
}

struct eustall_operation eustall_operation_parse(const char *text, bool is_xe3p)
{
	struct eustall_operation operation = { .falls_through = true };
	struct eustall_asm_line statement;
	if (!text || !eustall_assembly_parse(eustall_chars_of(text), &statement))
		return operation;
	read_marks(&statement, is_xe3p, &operation);
	read_transfer(&statement, &operation);
	if (eustall_chars_is(statement.function, "allrd"))
		operation.awaits_sources |= read_token_set(statement.operands, &operation);
	else if (eustall_chars_is(statement.function, "allwr"))
		operation.awaits_result |= read_token_set(statement.operands, &operation);
	operation.pipes = operation.takes ? EUSTALL_OUT_OF_ORDER : pipes_of(&statement, is_xe3p);
	return operation;
}
