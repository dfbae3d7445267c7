#include "import/row.h"

#include <inttypes.h>

/* No kernel is this large, but 1e8 written out as a number is. */
#define BARE_OFFSET_LIMIT 0x10000000
#define INSTRUCTION_ALIGNMENT 8

/* Removes the last '!' and what follows it, if that starts with 0x. */
static struct eustall_chars drop_offset(struct eustall_chars *name)
{
	struct eustall_chars rest = *name, offset = eustall_chars_drop_after(&rest, '!');
	if (!eustall_value_has_0x(offset))
		return eustall_chars_of("");
	*name = rest;
	return offset;
}

/*
 * unitrace's names hold commas and are either not quoted, or quoted after padding and with their
 * own quotes unescaped. So a name can span cells, also once a spreadsheet has saved the file.
 */
static size_t last_name_cell(const struct eustall_columns *columns,
			     const struct eustall_cells *cells, size_t first)
{
	bool joined = columns->kind == EUSTALL_TABLE_JOINED;
	if (!joined && !eustall_chars_starts(eustall_cell(cells, first), "\""))
		return first;
	for (size_t i = cells->ends.count; i-- > first;) {
		struct eustall_chars cell = eustall_cell(cells, i);
		if (joined ? eustall_chars_size(drop_offset(&cell))
			   : eustall_chars_ends(cell, "\""))
			return i;
	}
	return first;
}

static void set_name(const struct eustall_columns *columns, struct eustall_chars name,
		     struct eustall_row *row)
{
	if (columns->kind == EUSTALL_TABLE_JOINED) {
		row->cells[EUSTALL_COLUMN_POSITION] = drop_offset(&name);
	} else {
		bool opens = eustall_chars_skip(&name, "\"");
		row->has_broken_name = opens != eustall_chars_drop(&name, "\"");
	}
	row->cells[EUSTALL_COLUMN_KERNEL] = name;
}

static size_t name_column(const struct eustall_columns *columns)
{
	if (columns->kind == EUSTALL_TABLE_JOINED)
		return columns->index[EUSTALL_COLUMN_POSITION];
	return columns->kind == EUSTALL_TABLE_NAMED ? columns->index[EUSTALL_COLUMN_KERNEL]
						    : EUSTALL_NO_COLUMN;
}

struct eustall_error *eustall_row_split(const struct eustall_columns *columns,
					const struct eustall_line *line,
					struct eustall_cells *cells, struct eustall_row *ret)
{
	EUSTALL_TRY(eustall_cells_split(cells, line, columns->separator, EUSTALL_QUOTING_PADDED));
	size_t first = name_column(columns);
	size_t surplus = last_name_cell(columns, cells, first) - first;
	if (surplus && cells->quoting == EUSTALL_QUOTING_PADDED) {
		/* The spaces after the name's commas are part of it. */
		EUSTALL_TRY(eustall_cells_split(cells, line, columns->separator,
						EUSTALL_QUOTING_EXACT));
		surplus = last_name_cell(columns, cells, first) - first;
	}

	*ret = (struct eustall_row){ .width = cells->ends.count - surplus };
	for (int column = 0; column < EUSTALL_COLUMN_COUNT; column++) {
		size_t index = columns->index[column];
		bool is_shifted = index > first && index != EUSTALL_NO_COLUMN;
		ret->cells[column] = eustall_cell(cells, is_shifted ? index + surplus : index);
	}
	set_name(columns, eustall_cells_join(cells, first, first + surplus), ret);
	return NULL;
}

static struct eustall_error *parse_position(const struct eustall_columns *columns,
					    struct eustall_row *row)
{
	struct eustall_chars text = row->cells[EUSTALL_COLUMN_POSITION];
	if (!eustall_chars_size(text))
		return eustall_error_new("the row has no offset");

	row->is_bare_hex = !eustall_value_has_0x(text);
	bool is_valid = eustall_value_to_hex(text, &row->position);
	if (row->is_bare_hex)
		is_valid &= columns->kind == EUSTALL_TABLE_NAMED &&
			    row->position < BARE_OFFSET_LIMIT &&
			    row->position % INSTRUCTION_ALIGNMENT == 0;
	if (!is_valid)
		return eustall_error_new(
			"'%.*s' is not the hexadecimal offset of an instruction; if a spreadsheet "
			"turned it into a number, use the file as the tool wrote it",
			EUSTALL_VALUE_SHOWN(text));
	if (columns->kind != EUSTALL_TABLE_MONITOR && row->position > UINT32_MAX)
		return eustall_error_new("the offset '%.*s' is larger than any kernel",
					 EUSTALL_VALUE_SHOWN(text));
	return NULL;
}

static struct eustall_error *check_sum(const struct eustall_row *row)
{
	uint64_t stated;
	EUSTALL_TRY(eustall_value_to_count(row->cells[EUSTALL_COLUMN_SUM], "sum", &stated));
	uint64_t sum = eustall_counts_sum(&row->counts);
	/* With a column removed, the sum only gives a bound. */
	if (row->reasons == EUSTALL_ALL_REASONS ? sum != stated : sum > stated)
		return eustall_error_new("sum is %" PRIu64 ", but the counts add up to %" PRIu64
					 ": the row is cut off or was edited",
					 stated, sum);
	return NULL;
}

struct eustall_error *eustall_row_parse_counts(const struct eustall_columns *columns,
					       struct eustall_row *row)
{
	row->reasons = columns->reasons;
	if (columns->may_lack_other && row->width == columns->count - 1)
		row->reasons &= ~(1U << EUSTALL_REASON_OTHER);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		if (row->reasons >> reason & 1)
			EUSTALL_TRY(eustall_value_to_count(row->cells[reason],
							   columns->names[reason],
							   &row->counts.of[reason]));
	}
	return NULL;
}

struct eustall_error *eustall_row_parse(const struct eustall_columns *columns,
					struct eustall_row *row)
{
	if (row->has_broken_name)
		return eustall_error_new("the kernel's name lacks a quote: the row is cut off, or "
					 "other output ran into it");
	if (row->width > columns->count)
		return eustall_error_new("the row has %zu cells, but the header has %zu; look for "
					 "thousands separators, or other output that ran into it",
					 row->width, columns->count);
	EUSTALL_TRY(parse_position(columns, row));
	if (name_column(columns) != EUSTALL_NO_COLUMN &&
	    !eustall_chars_size(row->cells[EUSTALL_COLUMN_KERNEL]))
		return eustall_error_new("the row has no kernel name");

	EUSTALL_TRY(eustall_row_parse_counts(columns, row));
	bool has_sum = columns->kind == EUSTALL_TABLE_MONITOR && columns->names[EUSTALL_COLUMN_SUM];
	return has_sum ? check_sum(row) : NULL;
}

static struct eustall_chars unless_unknown(struct eustall_chars text)
{
	if (eustall_value_is(text, "NA") || eustall_value_is(text, "unknown"))
		text.end = text.start;
	return text;
}

/* file:line[:column] */
static struct eustall_error *add_source(struct eustall_builder *builder,
					struct eustall_chars source, uint32_t *ret_file,
					uint32_t *ret_line)
{
	*ret_line = 0;
	for (int numbers = 0; numbers < 2; numbers++) {
		struct eustall_chars before = source;
		uint64_t number;
		if (!eustall_value_to_decimal(eustall_chars_drop_after(&before, ':'), &number) ||
		    number > UINT32_MAX)
			break;
		*ret_line = (uint32_t)number;
		source = before;
	}
	return eustall_builder_string(builder, unless_unknown(source), ret_file);
}

/* offset (source)[: instruction] */
static struct eustall_error *add_dependency(struct eustall_builder *builder, uint32_t row,
					    struct eustall_chars entry)
{
	struct eustall_imported_wait wait = { .row = row };
	struct eustall_chars rest = entry;
	if (!eustall_value_to_hex(eustall_chars_until(&rest, " ("), &wait.cause_offset) ||
	    wait.cause_offset > UINT32_MAX)
		return eustall_error_new("the dependency '%.*s' does not start with an offset",
					 EUSTALL_VALUE_SHOWN(entry));
	struct eustall_chars source = eustall_chars_until(&rest, "): ");
	if (!eustall_chars_size(rest))
		eustall_chars_drop(&source, ")");
	EUSTALL_TRY(add_source(builder, source, &wait.file, &wait.line));
	EUSTALL_TRY(eustall_builder_string(builder, unless_unknown(rest), &wait.instruction));
	return eustall_builder_wait(builder, &wait);
}

struct eustall_error *eustall_row_add(const struct eustall_row *row, uint32_t device,
				      uint32_t kernel, struct eustall_builder *builder,
				      uint32_t *ret)
{
	struct eustall_imported_row added = {
		.device = device,
		.kernel = kernel,
		.position = row->position,
		.counts = row->counts,
	};
	const struct eustall_chars *cells = row->cells;
	if (eustall_chars_size(cells[EUSTALL_COLUMN_KERNEL])) {
		struct eustall_imported_kernel named = { 0 };
		EUSTALL_TRY(
			eustall_builder_string(builder, cells[EUSTALL_COLUMN_KERNEL], &named.name));
		EUSTALL_TRY(eustall_builder_kernel(builder, named, &added.kernel));
	}
	EUSTALL_TRY(eustall_builder_string(
		builder, unless_unknown(cells[EUSTALL_COLUMN_INSTRUCTION]), &added.instruction));
	EUSTALL_TRY(add_source(builder, cells[EUSTALL_COLUMN_SOURCE], &added.file, &added.line));
	EUSTALL_TRY(eustall_builder_row(builder, &added, ret));

	struct eustall_chars dependencies = unless_unknown(cells[EUSTALL_COLUMN_DEPENDENCY]);
	while (eustall_chars_size(dependencies) && added.kernel != EUSTALL_NOT_FOUND)
		EUSTALL_TRY(
			add_dependency(builder, *ret, eustall_chars_until(&dependencies, " | ")));
	return NULL;
}
