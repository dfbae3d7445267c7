#include "symbols/assembly.h"

#include <stdio.h>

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

/* Such a comment starts with lengths, except where a 2D load on Xe3p has none to give. */
static bool explains_send(const struct eustall_statement *statement)
{
	return eustall_chars_starts(statement->mnemonic, "send") &&
	       (eustall_chars_find(statement->comment, "rd:") ||
		eustall_chars_starts(statement->comment, "load_block2d"));
}

struct eustall_error *eustall_assembly_tidy(struct eustall_chars line,
					    const struct eustall_labels *labels, char **ret)
{
	struct eustall_statement statement;
	bool parsed = eustall_statement_split(line, &statement);
	struct eustall_chars code = eustall_chars_trim(eustall_chars_before(line, "//"));
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (parsed && eustall_opcode_is_branch(statement.opcode)) {
		put_words(&text, (struct eustall_chars){ code.start, statement.operands.start });
		put_targets(&text, statement.operands, labels);
		code.start = statement.operands.end;
	}
	if (code.start < code.end && code.end[-1] == ';')
		code.end--;
	put_words(&text, code);
	if (explains_send(&statement)) {
		put_words(&text, eustall_chars_of("//"));
		put_words(&text, statement.comment);
	}
	eustall_buffer_put(&text, "", 1);
	*ret = text.failed ? NULL : strdup((const char *)text.data);
	return *ret ? NULL : eustall_error_nomem();
}
