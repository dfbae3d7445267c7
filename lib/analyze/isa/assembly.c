#include "isa/assembly.h"

#include <stdio.h>

static bool take_width(struct eustall_chars *rest, struct eustall_chars *ret)
{
	struct eustall_chars after = eustall_chars_trim(*rest);
	if (!eustall_chars_skip(&after, "(") || !isdigit(eustall_chars_peek(after)))
		return false;
	*ret = eustall_chars_before(after, ")");
	if (!eustall_chars_skip_past(&after, ")"))
		return false;
	*rest = after;
	return true;
}

/* Consumes the likes of .d32.a64 and .(s0&s1), but not the width that Mesa writes next to them. */
static void skip_suffixes(struct eustall_chars *rest)
{
	while (rest->start < rest->end && !isspace(eustall_chars_peek(*rest))) {
		struct eustall_chars next = { rest->start + 1, rest->end };
		if (*rest->start == '(' && isdigit(eustall_chars_peek(next)))
			break;
		*rest = next;
	}
}

bool eustall_assembly_parse(struct eustall_chars line, struct eustall_asm_line *ret)
{
	struct eustall_chars none = { line.end, line.end };
	*ret = (struct eustall_asm_line){ none, none, none, none, none, none, none };
	struct eustall_chars rest = eustall_chars_trim(eustall_chars_before(line, "//"));
	if (eustall_chars_skip_past(&line, "//"))
		ret->comment = eustall_chars_trim(eustall_chars_before(line, "//"));
	if (eustall_chars_skip(&rest, "(")) {
		ret->predicate = eustall_chars_before(rest, ")");
		eustall_chars_skip_past(&rest, ")");
		rest = eustall_chars_trim(rest);
	}
	if (!islower(eustall_chars_peek(rest)))
		return false;
	ret->mnemonic = eustall_chars_name(&rest);
	/* Before 26.2, Mesa writes "sync nop(1)". */
	if (eustall_chars_skip(&rest, ".") ||
	    (eustall_chars_among(ret->mnemonic, " sync math ") && eustall_chars_skip(&rest, " ")))
		ret->function = eustall_chars_name(&rest);
	skip_suffixes(&rest);
	bool has_width = take_width(&rest, &ret->width);

	ret->operands = eustall_chars_trim(eustall_chars_before(rest, "{"));
	if (eustall_chars_skip_past(&rest, "{"))
		ret->marks = eustall_chars_before(rest, "}");
	if (has_width || eustall_chars_is(ret->mnemonic, "jmpi"))
		return true;
	if (eustall_chars_is(ret->mnemonic, "sync"))
		return eustall_chars_among(ret->function, " nop allrd allwr bar host flush fence ");
	return eustall_chars_among(ret->mnemonic, " nop illegal ") &&
	       (!eustall_chars_size(ret->operands) || eustall_chars_is(ret->operands, ";"));
}

bool eustall_assembly_is_branch(const struct eustall_asm_line *statement)
{
	return eustall_chars_among(statement->mnemonic, " jmpi goto join if else endif while break"
							" cont halt brc brd call calla ");
}

static int is_mark_separator(int character)
{
	return character == ',' || isspace(character);
}

static int is_mark_character(int character)
{
	return !is_mark_separator(character);
}

bool eustall_assembly_next_mark(struct eustall_chars *marks, struct eustall_chars *ret)
{
	eustall_chars_take(marks, is_mark_separator);
	*ret = eustall_chars_take(marks, is_mark_character);
	return ret->start < ret->end;
}

uint32_t eustall_assembly_size_bytes(const struct eustall_asm_line *statement)
{
	/* Mesa writes it in lower case. */
	return eustall_chars_find(statement->marks, "ompacted") ? 8 : 16;
}

struct eustall_error *eustall_labels_read(struct eustall_labels *labels, struct eustall_chars line,
					  uint32_t offset)
{
	line = eustall_chars_trim(eustall_chars_before(line, "//"));
	if (line.start == line.end || line.end[-1] != ':')
		return NULL;
	struct eustall_chars name = { line.end - 1, line.end - 1 };
	while (name.start > line.start && eustall_is_name_character((unsigned char)name.start[-1]))
		name.start--;
	if (name.start == name.end)
		return NULL;
	uint32_t id;
	EUSTALL_TRY(eustall_intern_add(&labels->names, name.start, eustall_chars_size(name), &id));
	return id < labels->offsets.count ? NULL : EUSTALL_APPEND(&labels->offsets, offset);
}

void eustall_labels_deinit(struct eustall_labels *labels)
{
	eustall_intern_deinit(&labels->names);
	free(labels->offsets.items);
	*labels = (struct eustall_labels){ 0 };
}

static bool find_label(const struct eustall_labels *labels, struct eustall_chars name,
		       uint64_t *ret)
{
	if (!labels)
		return eustall_chars_skip(&name, "L") && eustall_chars_number(&name, 10, ret) &&
		       name.start == name.end;
	uint32_t id = eustall_intern_find(&labels->names, name.start, eustall_chars_size(name));
	if (id != EUSTALL_NOT_FOUND)
		*ret = labels->offsets.items[id];
	return id != EUSTALL_NOT_FOUND;
}

static void put_words(struct eustall_buffer *text, struct eustall_chars chars)
{
	for (struct eustall_chars word; eustall_chars_next_word(&chars, &word);) {
		if (text->size)
			eustall_buffer_put(text, " ", 1);
		eustall_buffer_put(text, word.start, eustall_chars_size(word));
	}
}

/* A label is a word of its own, except in Mesa's "jip:L3". */
static void put_targets(struct eustall_buffer *text, struct eustall_chars operands,
			const struct eustall_labels *labels)
{
	for (struct eustall_chars word; eustall_chars_next_word(&operands, &word);) {
		struct eustall_chars name = word;
		eustall_chars_skip_past(&name, "ip:");
		uint64_t offset;
		if (!find_label(labels, name, &offset)) {
			put_words(text, word);
			continue;
		}
		char target[32];
		snprintf(target, sizeof(target), EUSTALL_TARGET_PREFIX "%x>", (unsigned)offset);
		put_words(text, (struct eustall_chars){ word.start, name.start });
		put_words(text, eustall_chars_of(target));
	}
}

struct eustall_error *eustall_assembly_tidy(struct eustall_chars line,
					    const struct eustall_labels *labels, char **ret)
{
	struct eustall_asm_line statement;
	bool parsed = eustall_assembly_parse(line, &statement);
	struct eustall_chars code = eustall_chars_trim(eustall_chars_before(line, "//"));
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (parsed && eustall_assembly_is_branch(&statement)) {
		put_words(&text, (struct eustall_chars){ code.start, statement.operands.start });
		put_targets(&text, statement.operands, labels);
		code.start = statement.operands.end;
	}
	if (code.start < code.end && code.end[-1] == ';')
		code.end--;
	put_words(&text, code);
	if (eustall_chars_starts(statement.mnemonic, "send") &&
	    eustall_chars_find(statement.comment, "rd:")) {
		put_words(&text, eustall_chars_of("//"));
		put_words(&text, statement.comment);
	}
	eustall_buffer_put(&text, "", 1);
	*ret = text.failed ? NULL : strdup((const char *)text.data);
	return *ret ? NULL : eustall_error_nomem();
}
