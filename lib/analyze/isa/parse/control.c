/* All of a line but its operands: which lanes run, the variant of the opcode, and the marks. */
#include "isa/parse/parts.h"

#define FLAG_REGISTERS 8
#define FLAG_REGISTER_BYTES 4

/* As in f1.0, whose second number counts words. */
static bool take_flag(struct eustall_chars *text, uint16_t *ret)
{
	uint32_t number = 0, half = 0;
	bool is_valid = eustall_chars_skip(text, "f") &&
			eustall_take_small(text, FLAG_REGISTERS - 1, &number) &&
			(!eustall_chars_skip(text, ".") || eustall_take_small(text, 1, &half));
	*ret = EUSTALL_PLACE_OF(EUSTALL_FLAGS) + number * FLAG_REGISTER_BYTES + 2 * half;
	return is_valid;
}

/* W&~f0.0.any, or -f0.0.any in older Mesa. */
static bool read_predicate(struct eustall_chars text, struct eustall_instruction *instruction)
{
	instruction->ignores_mask = eustall_chars_skip(&text, "W");
	if (!eustall_chars_skip(&text, "&"))
		eustall_chars_skip(&text, "+");
	if (!eustall_chars_size(text))
		return true;
	struct eustall_predicate *predicate = &instruction->predicate;
	predicate->is_present = true;
	predicate->is_inverted = eustall_chars_skip(&text, "~") || eustall_chars_skip(&text, "-");
	bool is_valid = take_flag(&text, &predicate->place);
	predicate->for_any = eustall_chars_starts(text, ".any");
	predicate->for_all = eustall_chars_starts(text, ".all");
	return is_valid && (predicate->for_any || predicate->for_all || !eustall_chars_size(text));
}

static bool read_width(struct eustall_chars text, struct eustall_instruction *instruction)
{
	uint32_t lanes, first = 0;
	if (!eustall_chars_size(text))
		return true;
	if (!eustall_take_small(&text, EUSTALL_MAX_LANES, &lanes) || !lanes ||
	    (eustall_chars_skip(&text, "|M") &&
	     !eustall_take_small(&text, EUSTALL_MAX_LANES - lanes, &first)))
		return false;
	instruction->lanes = lanes;
	instruction->first_lane = first;
	return !eustall_chars_size(text);
}

static uint8_t find_condition(struct eustall_chars name)
{
	/* In the order of the sets of enum eustall_condition. */
	static const eustall_keyword names[] = { "", "lt", "eq", "le", "gt", "ne", "ge" };
	static const eustall_keyword old_mesa_names[] = { "", "l", "z", "le", "g", "nz", "ge" };
	static const eustall_keyword exceptional[] = { "", "ov", "un", "eo", "o", "u" };
	unsigned set =
		EUSTALL_FIND_KEYWORD(names, name) ?: EUSTALL_FIND_KEYWORD(old_mesa_names, name);
	return !set && EUSTALL_FIND_KEYWORD(exceptional, name) ? EUSTALL_IF_EXCEPTIONAL : set;
}

bool eustall_take_condition(struct eustall_chars *text, struct eustall_instruction *instruction)
{
	if (eustall_chars_starts(*text, "(sat)") || !eustall_chars_skip(text, "("))
		return true;
	instruction->condition = find_condition(eustall_chars_name(text));
	bool is_valid = eustall_chars_skip(text, ")");
	is_valid &= take_flag(text, &instruction->flag_place);
	eustall_skip_spaces(text);
	return is_valid && instruction->condition;
}

static enum eustall_subfunction find_function(enum eustall_opcode opcode, struct eustall_chars name)
{
	static const eustall_keyword names[] = {
		[EUSTALL_MATH_COS] = "cos",	[EUSTALL_MATH_EXP] = "exp",
		[EUSTALL_MATH_FDIV] = "fdiv",	[EUSTALL_MATH_IDIV] = "idiv",
		[EUSTALL_MATH_INV] = "inv",	[EUSTALL_MATH_INVM] = "invm",
		[EUSTALL_MATH_IQOT] = "iqot",	[EUSTALL_MATH_IREM] = "irem",
		[EUSTALL_MATH_LOG] = "log",	[EUSTALL_MATH_POW] = "pow",
		[EUSTALL_MATH_RSQT] = "rsqt",	[EUSTALL_MATH_RSQTM] = "rsqtm",
		[EUSTALL_MATH_SIGM] = "sigm",	[EUSTALL_MATH_SIN] = "sin",
		[EUSTALL_MATH_SQT] = "sqt",	[EUSTALL_MATH_TANH] = "tanh",
		[EUSTALL_SYNC_ALLRD] = "allrd", [EUSTALL_SYNC_ALLWR] = "allwr",
		[EUSTALL_SYNC_BAR] = "bar",	[EUSTALL_SYNC_FENCE] = "fence",
		[EUSTALL_SYNC_FLUSH] = "flush", [EUSTALL_SYNC_HOST] = "host",
		[EUSTALL_SYNC_NOP] = "nop",
	};
	static const eustall_keyword mesa_names[] = {
		[EUSTALL_MATH_RSQT] = "rsq",
		[EUSTALL_MATH_RSQTM] = "rsqrtm",
		[EUSTALL_MATH_SQT] = "sqrt",
	};
	unsigned function =
		EUSTALL_FIND_KEYWORD(names, name) ?: EUSTALL_FIND_KEYWORD(mesa_names, name);
	return (function >= EUSTALL_SYNC_ALLRD) == (opcode == EUSTALL_OP_SYNC) ? function : 0;
}

/* As in dpas.8x4. */
static bool take_matrix_shape(struct eustall_chars *text, struct eustall_instruction *instruction)
{
	uint32_t depth, rows;
	if (!eustall_take_small(text, 16, &depth) || !eustall_chars_skip(text, "x") ||
	    !eustall_take_small(text, 8, &rows))
		return false;
	instruction->depth = depth;
	instruction->rows = rows;
	return true;
}

/* What no analysis needs is passed over, such as the .b of a branch. */
static bool read_suffixes(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction)
{
	enum eustall_opcode opcode = statement->opcode;
	struct eustall_chars text = statement->suffixes;
	bool has_function = opcode == EUSTALL_OP_MATH || opcode == EUSTALL_OP_SYNC;
	bool is_valid = true;
	if (opcode == EUSTALL_OP_BFN) {
		is_valid = (eustall_chars_skip(&text, ".") || eustall_chars_skip(&text, "[")) &&
			   eustall_take_truth_table(&text, &instruction->truth_table);
		eustall_chars_skip(&text, "]");
	} else if (eustall_opcode_is_matrix(opcode)) {
		is_valid = eustall_chars_skip(&text, ".") && take_matrix_shape(&text, instruction);
	}
	while (eustall_chars_skip(&text, ".") || eustall_chars_skip(&text, " ")) {
		struct eustall_chars name = eustall_chars_name(&text);
		is_valid &= eustall_chars_size(name) > 0;
		if (eustall_chars_is(name, "sat")) {
			instruction->saturates = true;
		} else if (has_function && !instruction->function) {
			instruction->function = find_function(opcode, name);
		} else if (statement->syntax == EUSTALL_SYNTAX_OLD_MESA &&
			   !instruction->condition) {
			/* cmp.ge.f0.0, and sel.l without a flag. */
			instruction->condition = find_condition(name);
			instruction->flag_place = EUSTALL_PLACE_OF(EUSTALL_FLAGS);
			if (eustall_chars_starts(text, ".f") && eustall_chars_skip(&text, "."))
				is_valid &= take_flag(&text, &instruction->flag_place);
		}
	}
	return is_valid && !eustall_chars_size(text) && (!has_function || instruction->function);
}

uint32_t eustall_take_token(struct eustall_chars *text)
{
	uint32_t token;
	return eustall_take_small(text, EUSTALL_TOKEN_COUNT - 1, &token) ? 1U << token : 0;
}

static bool read_token_mark(struct eustall_chars mark, struct eustall_instruction *instruction)
{
	uint32_t token = eustall_take_token(&mark);
	if (eustall_chars_is(mark, ".src"))
		instruction->awaits_sources |= token;
	else if (eustall_chars_is(mark, ".dst"))
		instruction->awaits_result |= token;
	else
		instruction->takes |= token;
	return token;
}

/* A distance without a letter is left without pipes, since they depend on the operands. */
static bool read_distance(char letter, struct eustall_chars number,
			  struct eustall_instruction *instruction)
{
	/* In the order of enum eustall_pipe. */
	static const char letters[] = { 'I', 'F', 'L', 'M', 'S' };
	uint32_t distance;
	if (!eustall_take_small(&number, EUSTALL_MAX_DISTANCE, &distance))
		return false;
	const char *pipe = memchr(letters, letter, sizeof(letters));
	instruction->distance = distance;
	instruction->awaited_pipes = pipe ? 1 << (pipe - letters) : letter ? EUSTALL_ALL_PIPES : 0;
	return true;
}

/* Older Mesa gives the first lane as 2H, 3Q or 5N: a count of halves, quarters or nibbles. */
static bool read_lane_group(struct eustall_chars mark, struct eustall_instruction *instruction)
{
	uint32_t number;
	if (!eustall_take_small(&mark, 8, &number) || !number)
		return false;
	char letter = (char)eustall_chars_peek(mark);
	uint32_t first = (number - 1) * (letter == 'H' ? 16 : letter == 'Q' ? 8 : 4);
	if (first + instruction->lanes > EUSTALL_MAX_LANES)
		return false;
	instruction->first_lane = first;
	return true;
}

static bool read_mark(struct eustall_chars mark, struct eustall_instruction *instruction)
{
	char first = *mark.start;
	struct eustall_chars rest = { mark.start + 1, mark.end };
	if (first == '$')
		return read_token_mark(rest, instruction);
	if (first == '@')
		return read_distance('\0', rest, instruction);
	if (eustall_chars_skip(&rest, "@"))
		return read_distance(first, rest, instruction);
	if (eustall_is_digit(first))
		return read_lane_group(mark, instruction);
	/* Older Mesa writes it in lower case. */
	instruction->is_compacted |= eustall_chars_is(rest, "ompacted");
	instruction->ends_thread |= eustall_chars_is(mark, "EOT");
	instruction->ignores_mask |= eustall_chars_is(mark, "WE_all");
	instruction->writes_accumulator |= eustall_chars_starts(mark, "AccWrEn");
	return true;
}

static int is_mark_character(int character)
{
	return character != ',' && character > ' ';
}

static bool read_marks(struct eustall_chars marks, struct eustall_instruction *instruction)
{
	bool is_valid = true;
	while (marks.start < marks.end) {
		struct eustall_chars mark = eustall_chars_take(&marks, is_mark_character);
		if (eustall_chars_size(mark))
			is_valid &= read_mark(mark, instruction);
		else
			marks.start++;
	}
	instruction->names = instruction->awaits_sources | instruction->awaits_result;
	return is_valid;
}

bool eustall_read_control(const struct eustall_statement *statement,
			  struct eustall_instruction *instruction)
{
	bool is_valid = read_predicate(statement->predicate, instruction);
	is_valid &= read_width(statement->width, instruction);
	is_valid &= read_marks(statement->marks, instruction);
	if (!eustall_opcode_is_message(statement->opcode))
		is_valid &= read_suffixes(statement, instruction);
	return is_valid;
}
