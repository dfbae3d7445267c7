#include "isa/code.h"

struct eustall_error *eustall_parse_code(const struct eustall_code_line *lines, uint32_t count,
					 struct eustall_parsed_code *code)
{
	code->instructions = reallocarray(NULL, count + 1, sizeof(*code->instructions));
	code->offsets = reallocarray(NULL, count + 1, sizeof(*code->offsets));
	if (!code->instructions || !code->offsets)
		return eustall_error_nomem();
	code->count = count;
	/* Messages give Xe3p away, and widths Mesa. Either comes within the first few lines. */
	unsigned flags = 0;
	for (uint32_t i = 0; i < count;) {
		code->offsets[i] = lines[i].offset;
		eustall_instruction_parse(lines[i].text, flags, &code->instructions[i]);
		const struct eustall_instruction *parsed = &code->instructions[i++];
		if (!flags && eustall_opcode_is_sendg(parsed->opcode)) {
			flags = EUSTALL_CONVERTS_IN_INTEGER_PIPE;
			i = 0;
		} else if (!flags && parsed->syntax == EUSTALL_SYNTAX_MESA) {
			flags = EUSTALL_PRINTED_BY_MESA;
			i = 0;
		}
	}
	return NULL;
}

void eustall_parsed_code_deinit(struct eustall_parsed_code *code)
{
	free(code->instructions);
	free(code->offsets);
}

uint32_t eustall_branch_target(const struct eustall_parsed_code *code, uint32_t branch,
			       uint32_t number)
{
	const struct eustall_instruction *instruction = &code->instructions[branch];
	if (number >= instruction->target_count)
		return EUSTALL_NO_INDEX;
	for (uint32_t low = 0, high = code->count; low < high;) {
		uint32_t middle = low + (high - low) / 2;
		if (code->offsets[middle] == instruction->targets[number])
			return middle;
		if (code->offsets[middle] < instruction->targets[number])
			low = middle + 1;
		else
			high = middle;
	}
	return EUSTALL_NO_INDEX;
}

uint32_t eustall_branch_destination(const struct eustall_parsed_code *code, uint32_t branch)
{
	const struct eustall_instruction *instruction = &code->instructions[branch];
	switch (instruction->opcode) {
	case EUSTALL_OP_JOIN:
	case EUSTALL_OP_ENDIF:
		return EUSTALL_NO_INDEX;
	case EUSTALL_OP_BRC:
	case EUSTALL_OP_CONT:
	case EUSTALL_OP_GOTO:
	case EUSTALL_OP_HALT:
		return eustall_branch_target(code, branch, 1);
	case EUSTALL_OP_BREAK: {
		/* It names the while of its loop, and its lanes go on after that. */
		uint32_t end = eustall_branch_target(code, branch, 1);
		return end < code->count - 1 ? end + 1 : EUSTALL_NO_INDEX;
	}
	default:
		return eustall_branch_target(code, branch, 0);
	}
}

/* Mesa can split a payload anywhere. Other compilers pad the addresses of a narrow message. */
static bool has_data_after_addresses(const struct eustall_instruction *instruction)
{
	const struct eustall_message *message = &instruction->message;
	bool sends_data = message->operation == EUSTALL_MESSAGE_STORE ||
			  message->operation == EUSTALL_MESSAGE_ATOMIC;
	bool is_narrow = instruction->lanes < EUSTALL_MAX_LANES / 2;
	return sends_data && message->layout == EUSTALL_LAYOUT_LANES &&
	       (!is_narrow ||
		(message->operation == EUSTALL_MESSAGE_STORE && !message->data.bytes)) &&
	       message->address.bytes >
		       eustall_address_registers(instruction) * EUSTALL_REGISTER_BYTES;
}

struct eustall_span eustall_without_padding(const struct eustall_instruction *instruction,
					    struct eustall_span span)
{
	const struct eustall_message *message = eustall_message_of(instruction);
	if (!message || message->layout == EUSTALL_LAYOUT_UNKNOWN)
		return span;
	uint32_t lanes = message->layout == EUSTALL_LAYOUT_LANES ? instruction->lanes : 1;
	bool is_rectangle = message->layout == EUSTALL_LAYOUT_RECTANGLE;
	uint32_t used = span.bytes;
	if (message->data.bytes && span.place == message->data.place) {
		if (message->layout == EUSTALL_LAYOUT_BLOCK)
			used = eustall_message_bytes(message);
		else if (!is_rectangle && span.bytes == EUSTALL_REGISTER_BYTES)
			used = lanes * EUSTALL_MAX(message->value_bytes, 4);
	} else if (span.place == message->address.place && !has_data_after_addresses(instruction)) {
		used = is_rectangle ? EUSTALL_DESCRIPTION_BYTES : lanes * message->address_bytes;
	}
	return (struct eustall_span){ span.place, (uint16_t)EUSTALL_MIN(used, span.bytes) };
}
