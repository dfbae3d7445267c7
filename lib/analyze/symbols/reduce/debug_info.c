/*
 * Writes each unit again as DWARF 4, with the values that debug_info.c and frames.c would find.
 * Every entry has its own, so there are no references, and the entries that they led to can go.
 */
#include "symbols/debug_info.h"

#include <dwarf.h>

#include "symbols/reduce/parts.h"

#define VERSION 4
#define ADDRESS_BYTES 8
#define NO_TABLE UINT64_MAX

enum field {
	NAME,
	LINKAGE_NAME,
	DIRECTORY,
	DECL_FILE,
	DECL_LINE,
	CALL_FILE,
	CALL_LINE,
	CALL_COLUMN,
	LOW_PC,
	HIGH_PC,
	RANGES,
	LINE_TABLE,
	FIELD_COUNT
};

static const struct {
	uint8_t name;
	uint8_t form;
} attributes[FIELD_COUNT] = {
	[NAME] = { DW_AT_name, DW_FORM_strp },
	[LINKAGE_NAME] = { DW_AT_linkage_name, DW_FORM_strp },
	[DIRECTORY] = { DW_AT_comp_dir, DW_FORM_strp },
	[DECL_FILE] = { DW_AT_decl_file, DW_FORM_data4 },
	[DECL_LINE] = { DW_AT_decl_line, DW_FORM_data4 },
	[CALL_FILE] = { DW_AT_call_file, DW_FORM_data4 },
	[CALL_LINE] = { DW_AT_call_line, DW_FORM_data4 },
	[CALL_COLUMN] = { DW_AT_call_column, DW_FORM_data4 },
	[LOW_PC] = { DW_AT_low_pc, DW_FORM_addr },
	[HIGH_PC] = { DW_AT_high_pc, DW_FORM_addr },
	[RANGES] = { DW_AT_ranges, DW_FORM_sec_offset },
	[LINE_TABLE] = { DW_AT_stmt_list, DW_FORM_sec_offset },
};

struct entry {
	/** Entries of one shape share an abbreviation. */
	struct shape {
		uint16_t tag;
		uint16_t fields;
	} shape;
	uint64_t values[FIELD_COUNT];
};

struct reduction {
	const struct eustall_zebin *zebin;
	struct eustall_buffer info;
	struct eustall_buffer abbreviations;
	struct eustall_buffer ranges;
	struct eustall_line_tables lines;
	struct eustall_intern shapes;
	/** Its keys, one after another, are the section. */
	struct eustall_intern strings;
	/** The old offsets of line tables, and under the same number the new. */
	struct eustall_intern old_tables;
	EUSTALL_ARRAY(uint64_t) new_tables;
	/** Entries can overlap and share data, so damaged ones could take for ever. */
	int64_t steps_left;
};

static void reduction_deinit(struct reduction *reduction)
{
	eustall_buffer_deinit(&reduction->info);
	eustall_buffer_deinit(&reduction->abbreviations);
	eustall_buffer_deinit(&reduction->ranges);
	eustall_buffer_deinit(&reduction->lines.tables);
	eustall_buffer_deinit(&reduction->lines.strings);
	eustall_intern_deinit(&reduction->shapes);
	eustall_intern_deinit(&reduction->strings);
	eustall_intern_deinit(&reduction->old_tables);
	free(reduction->new_tables.items);
}

static void set(struct entry *entry, enum field field, uint64_t value)
{
	entry->shape.fields |= 1 << field;
	entry->values[field] = value;
}

static void put_number(struct eustall_buffer *buffer, uint32_t value)
{
	for (; value >= 0x80; value >>= 7)
		eustall_buffer_put_le(buffer, value | 0x80, 1);
	eustall_buffer_put_le(buffer, value, 1);
}

/* Its children follow, and then a zero. */
static struct eustall_error *put_entry(struct reduction *reduction, const struct entry *entry)
{
	uint32_t known = eustall_intern_count(&reduction->shapes), shape;
	EUSTALL_TRY(eustall_intern_add(&reduction->shapes, &entry->shape, sizeof(entry->shape),
				       &shape));
	struct eustall_buffer *abbreviations = &reduction->abbreviations;
	if (shape == known) {
		put_number(abbreviations, shape + 1);
		put_number(abbreviations, entry->shape.tag);
		put_number(abbreviations, DW_CHILDREN_yes);
	}
	put_number(&reduction->info, shape + 1);
	for (int field = 0; field < FIELD_COUNT; field++) {
		if (!(entry->shape.fields & 1 << field))
			continue;
		if (shape == known)
			eustall_buffer_put(abbreviations, &attributes[field], sizeof(*attributes));
		eustall_buffer_put_le(&reduction->info, entry->values[field],
				      attributes[field].form == DW_FORM_addr ? ADDRESS_BYTES : 4);
	}
	if (shape == known)
		eustall_buffer_put_le(abbreviations, 0, 2);
	return NULL;
}

static struct eustall_error *copy_fields(struct reduction *reduction, Dwarf_Die *die,
					 unsigned fields, struct entry *entry)
{
	for (int field = 0; field < FIELD_COUNT; field++) {
		Dwarf_Attribute attribute;
		if (!(fields & 1 << field) ||
		    !dwarf_attr_integrate(die, attributes[field].name, &attribute))
			continue;
		Dwarf_Word number;
		if (attributes[field].form != DW_FORM_strp) {
			if (dwarf_formudata(&attribute, &number) == 0)
				set(entry, field, number);
			continue;
		}
		const char *text = dwarf_formstring(&attribute);
		if (!text)
			continue;
		struct eustall_intern *strings = &reduction->strings;
		size_t size = strlen(text) + 1;
		reduction->steps_left -= (int64_t)size / 16;
		uint32_t id;
		EUSTALL_TRY(eustall_intern_add(strings, text, size, &id));
		set(entry, field, strings->ends.items[id] - size);
	}
	return NULL;
}

/* Returns whether it has any. */
static bool copy_addresses(struct reduction *reduction, Dwarf_Die *die, struct entry *entry)
{
	Dwarf_Addr base, start, end;
	if (dwarf_highpc(die, &end) == 0 && dwarf_lowpc(die, &start) == 0) {
		set(entry, LOW_PC, start);
		set(entry, HIGH_PC, end);
		return true;
	}
	ptrdiff_t next = dwarf_ranges(die, 0, &base, &start, &end);
	if (next <= 0)
		return false;
	set(entry, RANGES, reduction->ranges.size);
	for (; next > 0 && reduction->steps_left-- > 0;
	     next = dwarf_ranges(die, next, &base, &start, &end)) {
		/* Two zeros end the list. */
		if (start || end) {
			eustall_buffer_put_le(&reduction->ranges, start, ADDRESS_BYTES);
			eustall_buffer_put_le(&reduction->ranges, end, ADDRESS_BYTES);
		}
	}
	eustall_buffer_put(&reduction->ranges, (const uint64_t[2]){ 0 }, 2 * sizeof(uint64_t));
	return true;
}

/* Of anything but code, only an empty block stays, and only if there is code inside it. */
static struct eustall_error *put_children(struct reduction *reduction, Dwarf_Die *parent,
					  int nesting)
{
	const unsigned of_function = 1 << NAME | 1 << LINKAGE_NAME | 1 << DECL_FILE |
				     1 << DECL_LINE | 1 << CALL_FILE | 1 << CALL_LINE |
				     1 << CALL_COLUMN;
	Dwarf_Die die;
	int end = nesting == EUSTALL_MAX_DEBUG_NESTING || dwarf_child(parent, &die);
	for (; !end && reduction->steps_left-- > 0; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		struct entry entry = { { DW_TAG_lexical_block } };
		bool is_call = tag == DW_TAG_inlined_subroutine;
		bool has_addresses = (is_call || tag == DW_TAG_subprogram) &&
				     copy_addresses(reduction, &die, &entry);
		bool is_code = has_addresses || is_call;
		if (is_code) {
			entry.shape.tag = (uint16_t)tag;
			EUSTALL_TRY(copy_fields(reduction, &die, of_function, &entry));
		} else if (dwarf_haschildren(&die) <= 0) {
			continue;
		}
		size_t before = reduction->info.size;
		EUSTALL_TRY(put_entry(reduction, &entry));
		size_t without_children = reduction->info.size + 1;
		EUSTALL_TRY(put_children(reduction, &die, nesting + 1));
		if (!is_code && reduction->info.size == without_children)
			reduction->info.size = before;
	}
	put_number(&reduction->info, 0);
	return NULL;
}

static struct eustall_error *copy_line_table(struct reduction *reduction, Dwarf_Die *unit,
					     struct entry *entry)
{
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset))
		return NULL;
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&reduction->old_tables, &offset, sizeof(offset), &number));
	if (number == reduction->new_tables.count) {
		uint64_t place = reduction->lines.tables.size;
		bool is_kept = eustall_keep_line_table(reduction->zebin, offset, &reduction->lines);
		reduction->steps_left -= (int64_t)(reduction->lines.tables.size - place);
		EUSTALL_TRY(EUSTALL_APPEND(&reduction->new_tables, is_kept ? place : NO_TABLE));
	}
	if (reduction->new_tables.items[number] != NO_TABLE)
		set(entry, LINE_TABLE, reduction->new_tables.items[number]);
	return NULL;
}

static struct eustall_error *put_unit(struct reduction *reduction, Dwarf_Die *unit)
{
	struct entry entry = { { DW_TAG_compile_unit } };
	EUSTALL_TRY(copy_fields(reduction, unit, 1 << NAME | 1 << DIRECTORY, &entry));
	EUSTALL_TRY(copy_line_table(reduction, unit, &entry));
	/* This is what the ranges count from. */
	set(&entry, LOW_PC, 0);
	Dwarf_Addr end;
	if (dwarf_highpc(unit, &end) == 0)
		set(&entry, HIGH_PC, end);

	struct eustall_buffer *info = &reduction->info;
	size_t start = info->size;
	/* Its length, which is known last; the version; the offset of the abbreviations. */
	eustall_buffer_put_le(info, 0, 4);
	eustall_buffer_put_le(info, VERSION, 2);
	eustall_buffer_put_le(info, 0, 4);
	eustall_buffer_put_le(info, ADDRESS_BYTES, 1);
	EUSTALL_TRY(put_entry(reduction, &entry));
	EUSTALL_TRY(put_children(reduction, unit, 0));
	EUSTALL_TRY(eustall_buffer_check(info));
	eustall_store_le(info->data + start, info->size - start - 4, 4);
	return NULL;
}

static struct eustall_error *put_units(void *context)
{
	struct reduction *reduction = context;
	Dwarf_Die unit;
	for (Dwarf_CU *next = NULL; reduction->steps_left > 0 &&
				    eustall_debug_info_next_unit(reduction->zebin, &next, &unit);)
		EUSTALL_TRY(put_unit(reduction, &unit));
	return NULL;
}

struct eustall_error *eustall_reduce_debug_info(const struct eustall_zebin *zebin,
						struct eustall_elf_builder *builder)
{
	struct reduction reduction EUSTALL_CLEANUP(
		reduction_deinit) = { zebin, .steps_left = 4 * (int64_t)zebin->elf.size_bytes };
	if (zebin->dwarf)
		EUSTALL_TRY(eustall_debug_info_guard(put_units, &reduction));
	/* A section without a unit tells reports that it was damaged, and not missing. */
	if (reduction.info.size)
		put_number(&reduction.abbreviations, 0);
	else
		eustall_buffer_put_le(&reduction.info, 0, 4);

	const struct {
		const char *name;
		const struct eustall_buffer *bytes;
	} sections[] = {
		{ ".debug_info", &reduction.info },
		{ ".debug_abbrev", &reduction.abbreviations },
		{ ".debug_str", &reduction.strings.keys },
		{ ".debug_ranges", &reduction.ranges },
		{ ".debug_line", &reduction.lines.tables },
		{ ".debug_line_str", &reduction.lines.strings },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(sections); i++) {
		EUSTALL_TRY(eustall_buffer_check(sections[i].bytes));
		eustall_elf_add_section(builder, sections[i].name, SHT_PROGBITS,
					sections[i].bytes->data, sections[i].bytes->size);
	}
	return NULL;
}
