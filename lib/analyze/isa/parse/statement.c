/*
 * The syntaxes are told apart by the execution size:
 *
 *	libiga64, IGC	add (16|M0) r2.0<1>:ud r3.0<1;1,0>:ud 0x1:ud {I@1}
 *	Mesa 26.2	add (16) r2 r3 0x00000001 {I@1}
 *	older Mesa	add(16) g2<1>UD g3<1,1,0>UD 0x00000001UD { align1 1H I@1 }
 */
#include "isa/statement.h"

#include "isa/parse/words.h"

static const eustall_keyword mnemonics[EUSTALL_OPCODE_COUNT] = {
	[EUSTALL_OP_ILLEGAL] = "illegal", [EUSTALL_OP_NOP] = "nop",
	[EUSTALL_OP_SYNC] = "sync",	  [EUSTALL_OP_THRYLD] = "thryld",
	[EUSTALL_OP_WAIT] = "wait",	  [EUSTALL_OP_BRC] = "brc",
	[EUSTALL_OP_BRD] = "brd",	  [EUSTALL_OP_BREAK] = "break",
	[EUSTALL_OP_CALL] = "call",	  [EUSTALL_OP_CALLA] = "calla",
	[EUSTALL_OP_CONT] = "cont",	  [EUSTALL_OP_ELSE] = "else",
	[EUSTALL_OP_ENDIF] = "endif",	  [EUSTALL_OP_GOTO] = "goto",
	[EUSTALL_OP_HALT] = "halt",	  [EUSTALL_OP_IF] = "if",
	[EUSTALL_OP_JMPI] = "jmpi",	  [EUSTALL_OP_JOIN] = "join",
	[EUSTALL_OP_RET] = "ret",	  [EUSTALL_OP_WHILE] = "while",
	[EUSTALL_OP_SEND] = "send",	  [EUSTALL_OP_SENDC] = "sendc",
	[EUSTALL_OP_SENDG] = "sendg",	  [EUSTALL_OP_SENDGC] = "sendgc",
	[EUSTALL_OP_SENDGX] = "sendgx",	  [EUSTALL_OP_SENDGXC] = "sendgxc",
	[EUSTALL_OP_BDPAS] = "bdpas",	  [EUSTALL_OP_DPAS] = "dpas",
	[EUSTALL_OP_DPASW] = "dpasw",	  [EUSTALL_OP_ADD] = "add",
	[EUSTALL_OP_ADD3] = "add3",	  [EUSTALL_OP_ADDC] = "addc",
	[EUSTALL_OP_AND] = "and",	  [EUSTALL_OP_ASR] = "asr",
	[EUSTALL_OP_AVG] = "avg",	  [EUSTALL_OP_BFE] = "bfe",
	[EUSTALL_OP_BFI1] = "bfi1",	  [EUSTALL_OP_BFI2] = "bfi2",
	[EUSTALL_OP_BFN] = "bfn",	  [EUSTALL_OP_BFREV] = "bfrev",
	[EUSTALL_OP_CBIT] = "cbit",	  [EUSTALL_OP_CMP] = "cmp",
	[EUSTALL_OP_CMPN] = "cmpn",	  [EUSTALL_OP_CSEL] = "csel",
	[EUSTALL_OP_DNSCL] = "dnscl",	  [EUSTALL_OP_DP4A] = "dp4a",
	[EUSTALL_OP_FBH] = "fbh",	  [EUSTALL_OP_FBL] = "fbl",
	[EUSTALL_OP_FCVT] = "fcvt",	  [EUSTALL_OP_FRC] = "frc",
	[EUSTALL_OP_LFSR] = "lfsr",	  [EUSTALL_OP_LZD] = "lzd",
	[EUSTALL_OP_MAC] = "mac",	  [EUSTALL_OP_MACH] = "mach",
	[EUSTALL_OP_MACL] = "macl",	  [EUSTALL_OP_MAD] = "mad",
	[EUSTALL_OP_MADM] = "madm",	  [EUSTALL_OP_MADW] = "madw",
	[EUSTALL_OP_MATH] = "math",	  [EUSTALL_OP_MOV] = "mov",
	[EUSTALL_OP_MOVI] = "movi",	  [EUSTALL_OP_MUL] = "mul",
	[EUSTALL_OP_MULLH] = "mullh",	  [EUSTALL_OP_NOT] = "not",
	[EUSTALL_OP_OR] = "or",		  [EUSTALL_OP_RNDD] = "rndd",
	[EUSTALL_OP_RNDE] = "rnde",	  [EUSTALL_OP_RNDU] = "rndu",
	[EUSTALL_OP_RNDZ] = "rndz",	  [EUSTALL_OP_ROL] = "rol",
	[EUSTALL_OP_ROR] = "ror",	  [EUSTALL_OP_SEL] = "sel",
	[EUSTALL_OP_SHFL] = "shfl",	  [EUSTALL_OP_SHL] = "shl",
	[EUSTALL_OP_SHR] = "shr",	  [EUSTALL_OP_SMOV] = "smov",
	[EUSTALL_OP_SRND] = "srnd",	  [EUSTALL_OP_SUBB] = "subb",
	[EUSTALL_OP_XOR] = "xor",
};

const char *eustall_opcode_name(enum eustall_opcode opcode)
{
	return opcode == EUSTALL_OP_UNDECODED ? "undecoded" : mnemonics[opcode];
}

static enum eustall_opcode find_opcode(struct eustall_chars mnemonic)
{
	static const eustall_keyword messages[] = { "", "load", "store", "atomic", "fence" };
	enum eustall_opcode opcode = EUSTALL_FIND_KEYWORD(mnemonics, mnemonic);
	if (!opcode && EUSTALL_FIND_KEYWORD(messages, eustall_chars_before(mnemonic, "_")))
		return EUSTALL_OP_SEND;
	return opcode;
}

static bool starts_width(struct eustall_chars text)
{
	return eustall_chars_skip(&text, "(") && eustall_is_digit(eustall_chars_peek(text));
}

/* Consumes the likes of .d32.a64 and .(a & b), but not a width that follows at once. */
static void skip_suffixes(struct eustall_chars *rest)
{
	for (long depth = 0; rest->start < rest->end && !starts_width(*rest); rest->start++) {
		if (depth <= 0 && eustall_is_space(eustall_chars_peek(*rest)))
			break;
		depth += (*rest->start == '(') - (*rest->start == ')');
	}
}

static void take_suffixes(struct eustall_chars *rest, struct eustall_statement *statement)
{
	struct eustall_chars *suffixes = &statement->suffixes;
	suffixes->start = rest->start;
	skip_suffixes(rest);
	suffixes->end = rest->start;
	/* Before 26.2, Mesa writes "sync nop(1)" and "math.sat inv(16)". */
	if ((statement->opcode == EUSTALL_OP_SYNC || statement->opcode == EUSTALL_OP_MATH) &&
	    (!eustall_chars_size(*suffixes) || eustall_chars_is(*suffixes, ".sat")) &&
	    eustall_chars_skip(rest, " ")) {
		eustall_chars_name(rest);
		suffixes->end = rest->start;
	}
}

static void take_width(struct eustall_chars *rest, struct eustall_statement *statement)
{
	struct eustall_chars after = *rest;
	eustall_skip_spaces(&after);
	const char *end = starts_width(after) ? eustall_chars_find(after, ")") : NULL;
	if (!end)
		return;
	statement->width = (struct eustall_chars){ after.start + 1, end };
	if (!eustall_chars_find(statement->width, "|"))
		statement->syntax =
			after.start == rest->start ? EUSTALL_SYNTAX_OLD_MESA : EUSTALL_SYNTAX_MESA;
	rest->start = end + 1;
}

static bool has_shape(const struct eustall_statement *statement)
{
	if (eustall_chars_size(statement->width) || statement->opcode == EUSTALL_OP_JMPI)
		return true;
	if (statement->opcode == EUSTALL_OP_SYNC)
		return eustall_chars_peek(statement->suffixes) == '.';
	return (statement->opcode == EUSTALL_OP_NOP || statement->opcode == EUSTALL_OP_ILLEGAL) &&
	       !eustall_chars_size(statement->operands);
}

bool eustall_statement_split(struct eustall_chars line, struct eustall_statement *ret)
{
	struct eustall_chars none = { line.end, line.end };
	*ret = (struct eustall_statement){
		EUSTALL_OP_UNDECODED, EUSTALL_SYNTAX_IGA, none, none, none, none, none, none, none
	};
	struct eustall_chars rest = eustall_chars_trim(eustall_chars_until(&line, "//"));
	if (eustall_chars_size(line))
		ret->comment = eustall_chars_trim(eustall_chars_before(line, "//"));
	eustall_chars_drop(&rest, ";");
	if (eustall_chars_skip(&rest, "(")) {
		ret->predicate = eustall_chars_until(&rest, ")");
		eustall_skip_spaces(&rest);
	}
	if (!eustall_is_lower(eustall_chars_peek(rest)))
		return false;
	ret->mnemonic = eustall_chars_name(&rest);
	ret->opcode = find_opcode(ret->mnemonic);
	take_suffixes(&rest, ret);
	take_width(&rest, ret);
	ret->operands = eustall_chars_trim(eustall_chars_until(&rest, "{"));
	ret->marks = eustall_chars_before(rest, "}");
	ret->has_shape = has_shape(ret);
	return ret->has_shape;
}
