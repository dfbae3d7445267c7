#include <dwarf.h>

#include "symbols/debug_info.h"
#include "symbols/reduce/parts.h"

#define FIRST_VERSION_WITH_FORMS 5

struct header {
	struct eustall_cursor fields;
	size_t offset_bytes;
	const Elf_Data *strings;
	struct eustall_buffer *kept_strings;
};

static uint64_t read_number(struct eustall_cursor *cursor)
{
	uint64_t value = 0;
	for (unsigned shift = 0; shift < 64; shift += 7) {
		uint64_t byte = eustall_cursor_le(cursor, 1);
		value |= (byte & 0x7f) << shift;
		if (byte < 0x80)
			break;
	}
	return value;
}

/* It stays at its offset, with zeros around it. */
static bool keep_string(struct header *header, uint64_t offset)
{
	if (!header->strings || offset >= header->strings->d_size)
		return false;
	struct eustall_buffer *kept = header->kept_strings;
	const char *text = (const char *)header->strings->d_buf + offset;
	size_t length = strnlen(text, header->strings->d_size - offset);
	if (offset + length >= kept->size) {
		size_t more = offset + length + 1 - kept->size;
		uint8_t *room = eustall_buffer_reserve(kept, more);
		if (!room)
			return false;
		memset(room, 0, more);
		kept->size += more;
	}
	memcpy(kept->data + offset, text, length);
	return true;
}

static bool pass_field(struct header *header, uint64_t content, uint64_t form)
{
	struct eustall_cursor *fields = &header->fields;
	if (content == DW_LNCT_path && form == DW_FORM_line_strp)
		return keep_string(header, eustall_cursor_le(fields, header->offset_bytes));
	if (content == DW_LNCT_path && form == DW_FORM_string) {
		while (eustall_cursor_le(fields, 1))
			continue;
		return true;
	}
	/* Embedded source, which stays behind in the old section of strings. */
	if (form == DW_FORM_line_strp)
		return eustall_cursor_take(fields, header->offset_bytes);
	if (form == DW_FORM_udata) {
		read_number(fields);
		return true;
	}
	size_t size = form == DW_FORM_data1    ? 1
		      : form == DW_FORM_data2  ? 2
		      : form == DW_FORM_data4  ? 4
		      : form == DW_FORM_data8  ? 8
		      : form == DW_FORM_data16 ? 16
					       : 0;
	return size && eustall_cursor_take(fields, size);
}

/* The directories, or the files: first what each entry holds, and then the entries. */
static bool pass_list(struct header *header)
{
	struct eustall_cursor *fields = &header->fields;
	uint64_t formats[UINT8_MAX][2];
	size_t count = eustall_cursor_le(fields, 1);
	for (size_t i = 0; i < count; i++)
		for (int half = 0; half < 2; half++)
			formats[i][half] = read_number(fields);
	for (uint64_t entries = read_number(fields); count && entries; entries--)
		for (size_t i = 0; i < count; i++)
			if (!pass_field(header, formats[i][0], formats[i][1]) || fields->failed)
				return false;
	return !fields->failed;
}

static bool pass_header(struct header *header)
{
	struct eustall_cursor *fields = &header->fields;
	if (eustall_cursor_le(fields, 2) < FIRST_VERSION_WITH_FORMS)
		return true;
	/* Two sizes, the header's length, five parameters of the program, and its opcodes. */
	eustall_cursor_take(fields, 2 + header->offset_bytes + 5);
	eustall_cursor_take(fields, eustall_cursor_le(fields, 1) - 1);
	bool has_directories = pass_list(header);
	return has_directories && pass_list(header);
}

bool eustall_keep_line_table(const struct eustall_zebin *zebin, uint64_t offset,
			     struct eustall_line_tables *kept)
{
	struct eustall_cursor table = eustall_debug_info_line_table(zebin, offset);
	if (!table.data || !table.size)
		return false;
	const uint8_t *start = (const uint8_t *)zebin->debug_line->d_buf + offset;
	size_t length_bytes = (size_t)(table.data - start);
	struct header header = { table, length_bytes == 4 ? 4 : 8, zebin->debug_line_strings,
				 &kept->strings };
	if (!pass_header(&header))
		return false;
	eustall_buffer_put(&kept->tables, start, length_bytes + table.size);
	return true;
}
