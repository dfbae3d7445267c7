#include "symbols/igc_dump.h"

#define KERNEL_MARK "//.kernel "

bool eustall_igc_dump_next(struct eustall_chars *text, struct eustall_chars *name_ret,
			   struct eustall_chars *dump_ret)
{
	if (!eustall_chars_skip_past(text, KERNEL_MARK))
		return false;
	*dump_ret = eustall_chars_before(*text, KERNEL_MARK);
	text->start = dump_ret->end;
	*name_ret = eustall_chars_line(dump_ret);
	return true;
}

/* Stricter than for other assembly, because here no address sets it apart from other text. */
static bool split_instruction(struct eustall_chars line, struct eustall_statement *ret)
{
	return eustall_statement_split(line, ret) && ret->syntax == EUSTALL_SYNTAX_IGA &&
	       ret->opcode != EUSTALL_OP_ILLEGAL;
}

/* A dump has no offsets: its instructions are the code's, one for one. */
static struct eustall_error *compare(struct eustall_chars dump, const uint8_t *code,
				     const struct eustall_listing *listing,
				     struct eustall_labels *labels, bool *matches_ret)
{
	const struct eustall_listed_instruction *next = listing->instructions.items;
	const struct eustall_listed_instruction *end = next + listing->instructions.count;
	*matches_ret = false;
	while (dump.start < dump.end) {
		struct eustall_chars line = eustall_chars_line(&dump);
		struct eustall_statement statement;
		if (!split_instruction(line, &statement)) {
			uint32_t offset =
				next < end ? next->offset : end[-1].offset + end[-1].size_bytes;
			EUSTALL_TRY(eustall_labels_read(labels, line, offset));
		} else if (next < end && eustall_encoding_agrees(
						 &statement, code + next->offset, next->size_bytes,
						 listing->quantities.registers <= 256)) {
			next++;
		} else {
			return NULL;
		}
	}
	*matches_ret = next == end;
	return NULL;
}

struct eustall_error *eustall_igc_dump_read(struct eustall_chars dump, const uint8_t *code,
					    const struct eustall_listing *listing,
					    struct eustall_buffer *texts)
{
	struct eustall_labels labels EUSTALL_CLEANUP(eustall_labels_deinit) = { 0 };
	bool matches;
	EUSTALL_TRY(compare(dump, code, listing, &labels, &matches));
	while (matches && dump.start < dump.end) {
		struct eustall_chars line = eustall_chars_line(&dump);
		struct eustall_statement statement;
		if (!split_instruction(line, &statement))
			continue;
		char *text EUSTALL_AUTO(free) = NULL;
		EUSTALL_TRY(eustall_assembly_tidy(line, &labels, &text));
		eustall_buffer_put_string(texts, text);
	}
	return eustall_buffer_check(texts);
}

static struct eustall_error *find_file(struct eustall_listing *listing,
				       struct eustall_intern *paths, struct eustall_chars path,
				       uint32_t *ret)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&listing->files, 1));
	EUSTALL_TRY(eustall_intern_add(paths, path.start, eustall_chars_size(path), ret));
	if (*ret < listing->files.count)
		return NULL;
	char *copy = listing->files.items[listing->files.count++] =
		strndup(path.start, eustall_chars_size(path));
	return copy ? NULL : eustall_error_nomem();
}

/* Gives the instructions their places and lines, and finds the labels. */
static struct eustall_error *lay_out(struct eustall_chars dump, struct eustall_listing *listing,
				     struct eustall_labels *labels)
{
	struct eustall_intern paths EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	struct eustall_frame frame = { 0, EUSTALL_NO_INDEX };
	EUSTALL_TRY(EUSTALL_APPEND(&listing->frames, frame));
	for (uint32_t offset = 0; dump.start < dump.end;) {
		struct eustall_chars line = eustall_chars_line(&dump), rest = line;
		struct eustall_statement statement;
		uint64_t number;
		if (eustall_chars_skip(&rest, "// File: ")) {
			EUSTALL_TRY(find_file(listing, &paths, rest, &frame.file));
		} else if (eustall_chars_skip(&rest, "// Line ") &&
			   eustall_chars_number(&rest, 10, &number)) {
			frame.line = (uint32_t)number;
			EUSTALL_TRY(EUSTALL_APPEND(&listing->frames, frame));
		} else if (eustall_chars_skip(&rest, "//.thread_config numGRF=") &&
			   eustall_chars_number(&rest, 10, &number)) {
			listing->quantities.registers = (uint16_t)number ?: -1;
		} else if (split_instruction(line, &statement)) {
			struct eustall_instruction instruction;
			eustall_statement_parse(&statement, 0, &instruction);
			uint32_t size_bytes = eustall_assembly_size_bytes(&instruction);
			EUSTALL_TRY(
				EUSTALL_APPEND(&listing->instructions,
					       (struct eustall_listed_instruction){
						       offset, size_bytes, NULL,
						       (uint32_t)listing->frames.count - 1, 1 }));
			offset += size_bytes;
			if (!instruction.ignores_mask && eustall_chars_size(statement.width) &&
			    instruction.lanes)
				listing->quantities.simd_width = EUSTALL_MAX(
					listing->quantities.simd_width, instruction.lanes);
		} else {
			EUSTALL_TRY(eustall_labels_read(labels, line, offset));
		}
	}
	return NULL;
}

struct eustall_error *eustall_igc_dump_list(struct eustall_chars dump,
					    struct eustall_listing *listing)
{
	struct eustall_labels labels EUSTALL_CLEANUP(eustall_labels_deinit) = { 0 };
	EUSTALL_TRY(lay_out(dump, listing, &labels));
	for (size_t i = 0; dump.start < dump.end && i < listing->instructions.count;) {
		struct eustall_chars line = eustall_chars_line(&dump);
		struct eustall_statement statement;
		if (split_instruction(line, &statement))
			EUSTALL_TRY(eustall_assembly_tidy(line, &labels,
							  &listing->instructions.items[i++].text));
	}
	return NULL;
}
