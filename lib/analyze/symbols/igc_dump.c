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
static bool parse_instruction(struct eustall_chars line, struct eustall_asm_line *ret)
{
	return eustall_assembly_parse(line, ret) &&
	       (!eustall_chars_size(ret->width) || eustall_chars_find(ret->width, "|M")) &&
	       !eustall_chars_is(ret->mnemonic, "illegal");
}

/* A dump has no offsets: its instructions are the code's, one for one. */
static struct eustall_error *compare(struct eustall_chars dump, const uint8_t *code,
				     const struct eustall_listing *listing,
				     struct eustall_labels *labels, bool *matches_ret)
{
	const struct eustall_instruction *next = listing->instructions.items;
	const struct eustall_instruction *end = next + listing->instructions.count;
	*matches_ret = false;
	while (dump.start < dump.end) {
		struct eustall_chars line = eustall_chars_line(&dump);
		struct eustall_asm_line statement;
		if (!parse_instruction(line, &statement)) {
			uint32_t offset =
				next < end ? next->offset : end[-1].offset + end[-1].size_bytes;
			EUSTALL_TRY(eustall_labels_read(labels, line, offset));
		} else if (next < end &&
			   eustall_encoding_agrees(&statement, code + next->offset,
						   next->size_bytes, listing->registers <= 256)) {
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
		struct eustall_asm_line statement;
		if (!parse_instruction(line, &statement))
			continue;
		char *text EUSTALL_AUTO(free) = NULL;
		EUSTALL_TRY(eustall_assembly_tidy(line, &labels, &text));
		eustall_buffer_put_string(texts, text);
	}
	return eustall_buffer_check(texts);
}
