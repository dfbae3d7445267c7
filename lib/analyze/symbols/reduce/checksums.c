/* With -gdwarf-5, SYCL's SPIR-V has the MD5 of each source file. The module's DWARF never does. */
#include "symbols/reduce/parts.h"

#define WORD_BYTES 4
#define HEADER_WORDS 5
#define OP_STRING 7
#define OP_EXTENDED 12
#define DEBUG_SOURCE 35
#define MD5_DIGITS 32

struct strings {
	/** Numbers `texts`. */
	struct eustall_intern ids;
	EUSTALL_ARRAY(const char *) texts;
};

static void strings_deinit(struct strings *strings)
{
	eustall_intern_deinit(&strings->ids);
	free(strings->texts.items);
}

static struct eustall_error *read_string(struct strings *strings, struct eustall_cursor *operands)
{
	uint64_t id = eustall_cursor_le(operands, WORD_BYTES);
	size_t size = eustall_cursor_left(operands);
	const char *text = (const char *)eustall_cursor_take(operands, size);
	if (!size || text[size - 1])
		return NULL;
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&strings->ids, &id, sizeof(id), &number));
	return number == strings->texts.count ? EUSTALL_APPEND(&strings->texts, text) : NULL;
}

/* Empty if the next operand is no string. */
static const char *take_string(const struct strings *strings, struct eustall_cursor *operands)
{
	uint64_t id = eustall_cursor_le(operands, WORD_BYTES);
	uint32_t number = eustall_intern_find(&strings->ids, &id, sizeof(id));
	return number < strings->texts.count ? strings->texts.items[number] : "";
}

static void read_extended(const struct strings *strings, struct eustall_cursor *operands,
			  const struct eustall_intern *paths, char *md5s)
{
	/* A type, a result and a set of instructions come first. */
	eustall_cursor_take(operands, (size_t)3 * WORD_BYTES);
	if (eustall_cursor_le(operands, WORD_BYTES) != DEBUG_SOURCE)
		return;
	const char *path = take_string(strings, operands);
	/* The kind of the checksum, which its length tells too. */
	eustall_cursor_take(operands, WORD_BYTES);
	const char *checksum = take_string(strings, operands);
	uint32_t file = eustall_intern_find(paths, path, strlen(path) + 1);
	if (file != EUSTALL_NOT_FOUND && strnlen(checksum, MD5_DIGITS + 1) == MD5_DIGITS)
		memcpy(md5s + (size_t)file * (MD5_DIGITS + 1), checksum, MD5_DIGITS);
}

struct eustall_error *eustall_find_checksums(const Elf_Data *spirv,
					     const struct eustall_intern *paths,
					     struct eustall_buffer *ret)
{
	struct strings strings EUSTALL_CLEANUP(strings_deinit) = { 0 };
	char *md5s EUSTALL_AUTO(free) = calloc(eustall_intern_count(paths) + 1, MD5_DIGITS + 1);
	if (!md5s)
		return eustall_error_nomem();
	struct eustall_cursor words = { spirv->d_buf, spirv->d_size };
	eustall_cursor_take(&words, (size_t)HEADER_WORDS * WORD_BYTES);
	while (eustall_cursor_left(&words)) {
		uint64_t opcode = eustall_cursor_le(&words, 2);
		size_t size = (eustall_cursor_le(&words, 2) - 1) * WORD_BYTES;
		struct eustall_cursor operands = { eustall_cursor_take(&words, size), size };
		if (operands.data && opcode == OP_STRING)
			EUSTALL_TRY(read_string(&strings, &operands));
		else if (operands.data && opcode == OP_EXTENDED)
			read_extended(&strings, &operands, paths, md5s);
	}
	for (size_t file = 0; file < eustall_intern_count(paths); file++) {
		const char *md5 = md5s + file * (MD5_DIGITS + 1);
		eustall_buffer_put(ret, md5, strlen(md5) + 1);
	}
	return NULL;
}
