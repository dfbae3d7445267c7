/*
 * A message is printed in one of three ways:
 *
 *	load.ugm.d32.a64 (32|M0) r26:2 [r20:4+0x40]
 *	send.ugm (32|M0) r26 r20 null:0 0x0 0x8200580 // wr:4+0, rd:2; load.ugm.d32.a64
 *	sendg.ugm (32|M0) r18 r16:2 null:0 s0.16 0x5000 // rd:128 B; load.ugm.d32.a32s
 *[s0.16+0x4*src0]
 */
#include "isa/message.h"

const char *eustall_class_name(enum eustall_class class)
{
	static const char *const names[] = {
		[EUSTALL_CLASS_ARITHMETIC] = "arithmetic",
		[EUSTALL_CLASS_GLOBAL_LOAD] = "global_load",
		[EUSTALL_CLASS_GLOBAL_STORE] = "global_store",
		[EUSTALL_CLASS_LOCAL_LOAD] = "local_load",
		[EUSTALL_CLASS_LOCAL_STORE] = "local_store",
		[EUSTALL_CLASS_ATOMIC] = "atomic",
		[EUSTALL_CLASS_SCRATCH] = "scratch",
		[EUSTALL_CLASS_FENCE] = "fence",
		[EUSTALL_CLASS_BARRIER] = "barrier",
		[EUSTALL_CLASS_MATRIX] = "matrix",
		[EUSTALL_CLASS_MATH] = "math",
		[EUSTALL_CLASS_ARGUMENTS] = "arguments",
		[EUSTALL_CLASS_SAMPLER] = "sampler",
		[EUSTALL_CLASS_OTHER] = "other",
	};
	return names[class];
}

static bool is_message(struct eustall_chars mnemonic)
{
	return eustall_chars_starts(mnemonic, "send") || eustall_chars_starts(mnemonic, "load") ||
	       eustall_chars_starts(mnemonic, "store") ||
	       eustall_chars_starts(mnemonic, "atomic") || eustall_chars_starts(mnemonic, "fence");
}

static bool is_local(const char *text)
{
	return strstr(text, ".slm") || strstr(text, "SLM") || strstr(text, "bti[254]");
}

static enum eustall_class classify_message(const char *text)
{
	/* The first match wins. Only a kernel's arguments lie behind binding table entry 255. */
	static const struct {
		const char *word;
		enum eustall_class class;
	} words[] = {
		{ "barrier", EUSTALL_CLASS_BARRIER },	 { "fence", EUSTALL_CLASS_FENCE },
		{ "scratch", EUSTALL_CLASS_SCRATCH },	 { " ss[", EUSTALL_CLASS_SCRATCH },
		{ ".ss[", EUSTALL_CLASS_SCRATCH },	 { "atomic", EUSTALL_CLASS_ATOMIC },
		{ ".smpl", EUSTALL_CLASS_SAMPLER },	 { "t.a32u.ovf", EUSTALL_CLASS_ARGUMENTS },
		{ "store", EUSTALL_CLASS_GLOBAL_STORE }, { "write", EUSTALL_CLASS_GLOBAL_STORE },
		{ "load", EUSTALL_CLASS_GLOBAL_LOAD },	 { "read", EUSTALL_CLASS_GLOBAL_LOAD },
	};
	if (strstr(text, "end of thread"))
		return EUSTALL_CLASS_OTHER;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(words); i++) {
		enum eustall_class class = words[i].class;
		if (!strstr(text, words[i].word))
			continue;
		if (class == EUSTALL_CLASS_GLOBAL_STORE && is_local(text))
			return EUSTALL_CLASS_LOCAL_STORE;
		if (class == EUSTALL_CLASS_GLOBAL_LOAD && is_local(text))
			return EUSTALL_CLASS_LOCAL_LOAD;
		if (class == EUSTALL_CLASS_GLOBAL_LOAD && strstr(text, "t.a32") &&
		    strstr(text, "bti[255]"))
			return EUSTALL_CLASS_ARGUMENTS;
		return class;
	}
	return EUSTALL_CLASS_OTHER;
}

enum eustall_class eustall_classify(const char *text)
{
	struct eustall_asm_line statement;
	/* The mnemonic is set even where the rest is missing. */
	eustall_assembly_parse(eustall_chars_of(text), &statement);
	if (is_message(statement.mnemonic))
		return classify_message(text);
	if (eustall_chars_among(statement.mnemonic, " dpas dpasw bdpas "))
		return EUSTALL_CLASS_MATRIX;
	if (eustall_chars_is(statement.mnemonic, "math"))
		return EUSTALL_CLASS_MATH;
	if (eustall_chars_is(statement.mnemonic, "sync") &&
	    eustall_chars_is(statement.function, "bar"))
		return EUSTALL_CLASS_BARRIER;
	bool computes = eustall_chars_size(statement.mnemonic) &&
			!eustall_assembly_is_branch(&statement) &&
			!eustall_chars_among(statement.mnemonic, " sync nop ret illegal ");
	return computes ? EUSTALL_CLASS_ARITHMETIC : EUSTALL_CLASS_OTHER;
}

static bool take_number(struct eustall_chars *text, uint32_t *ret)
{
	uint64_t number;
	int base = eustall_chars_skip(text, "0x") ? 16 : 10;
	if (!eustall_chars_number(text, base, &number) || number > UINT16_MAX)
		return false;
	*ret = (uint32_t)number;
	return true;
}

static bool take_register(struct eustall_chars *text, uint32_t *ret)
{
	return eustall_chars_skip(text, "r") && take_number(text, ret);
}

/* As in load.ugm.d32x4.a64, d16u32 and d32x16t. */
static bool read_sizes(struct eustall_chars name, struct eustall_message *message)
{
	message->is_rectangle = eustall_chars_find(name, "_block2d");
	bool is_plain = !eustall_chars_find(name, "_quad") && !eustall_chars_find(name, "_strided");
	uint32_t bits, address_bits;
	if (!is_plain || !eustall_chars_skip_past(&name, ".d") || !take_number(&name, &bits))
		return false;
	struct eustall_chars data = eustall_chars_name(&name);
	message->is_block = message->is_rectangle || eustall_chars_ends(data, "t");
	message->value_bytes = bits / 8;
	if (eustall_chars_skip_past(&data, "x"))
		take_number(&data, &message->components);
	if (!eustall_chars_skip(&name, ".a") || !take_number(&name, &address_bits))
		return false;
	message->address_bytes = address_bits / 8;
	return (address_bits == 32 || address_bits == 64) && bits >= 8 && bits <= 64 &&
	       message->components && message->components <= 64;
}

/* What is in the last brackets. A constant offset changes no pattern. */
static struct eustall_chars read_scaling(struct eustall_chars text, struct eustall_message *message)
{
	struct eustall_chars inside = eustall_chars_drop_after(&text, '[');
	uint32_t base;
	if (eustall_chars_skip(&inside, "s0.") && take_number(&inside, &base)) {
		message->base = (int32_t)base;
		eustall_chars_skip(&inside, "+");
	}
	if (eustall_chars_find(inside, "*") && take_number(&inside, &message->scale))
		eustall_chars_skip(&inside, "*");
	return inside;
}

bool eustall_message_parse(const struct eustall_asm_line *statement, struct eustall_message *ret)
{
	if (!is_message(statement->mnemonic))
		return false;
	*ret = (struct eustall_message){ .scale = 1, .base = -1, .components = 1 };
	struct eustall_chars operands = statement->operands, comment = statement->comment;
	struct eustall_chars target = eustall_chars_word(&operands), name, address;
	bool has_target = take_register(&target, &ret->target);
	if (eustall_chars_starts(statement->mnemonic, "send")) {
		if (eustall_chars_skip_past(&comment, "rd:"))
			take_number(&comment, &ret->target_count);
		if (eustall_chars_skip(&comment, " B"))
			ret->target_count = (ret->target_count + EUSTALL_REGISTER_BYTES - 1) /
					    EUSTALL_REGISTER_BYTES;
		eustall_chars_skip_past(&comment, "; ");
		name = comment;
		read_scaling(comment, ret);
		address = eustall_chars_word(&operands);
	} else {
		if (eustall_chars_skip(&target, ":"))
			take_number(&target, &ret->target_count);
		name = (struct eustall_chars){ statement->mnemonic.start, statement->width.start };
		address = read_scaling(statement->operands, ret);
	}
	if (!has_target)
		ret->target_count = 0;
	ret->is_local = eustall_chars_find(name, ".slm");
	ret->has_address = read_sizes(name, ret) && take_register(&address, &ret->address);
	return true;
}
