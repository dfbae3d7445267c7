#include "import/row.h"

#include <inttypes.h>

/* No kernel is this large, but 1e8 written out as a number is. */
#define BARE_OFFSET_LIMIT 0x10000000
#define INSTRUCTION_ALIGNMENT 8

static struct eustall_span between(const char *start, const char *end)
{
	return (struct eustall_span){ start, (size_t)(end - start) };
}

static const char *end_of(struct eustall_span span)
{
	return span.text + span.length;
}

static bool opens_quote(struct eustall_span span)
{
	return span.length && span.text[0] == '"';
}

static bool closes_quote(struct eustall_span span)
{
	return span.length && end_of(span)[-1] == '"';
}

/* What follows the last '!', if that starts with 0x. */
static struct eustall_span joined_offset(struct eustall_span span)
{
	const char *mark = memrchr(span.text, '!', span.length);
	struct eustall_span offset = between(mark ? mark + 1 : end_of(span), end_of(span));
	return eustall_span_has_0x(offset) ? offset : between(span.text, span.text);
}

/*
 * unitrace's names hold commas and are either not quoted, or quoted after padding and with their
 * own quotes unescaped. So a name can span cells, also once a spreadsheet has saved the file.
 */
static size_t last_name_cell(const struct eustall_columns *columns,
			     const struct eustall_cells *cells, size_t first)
{
	bool joined = columns->kind == EUSTALL_TABLE_JOINED;
	if (!joined && !opens_quote(eustall_cell(cells, first)))
		return first;
	for (size_t i = cells->ends.count; i-- > first;) {
		struct eustall_span cell = eustall_cell(cells, i);
		if (joined ? joined_offset(cell).length : closes_quote(cell))
			return i;
	}
	return first;
}

static void set_name(const struct eustall_columns *columns, struct eustall_span name,
		     struct eustall_row *row)
{
	if (columns->kind == EUSTALL_TABLE_JOINED) {
		struct eustall_span offset = joined_offset(name);
		row->cells[EUSTALL_COLUMN_POSITION] = offset;
		if (offset.length)
			name = between(name.text, offset.text - 1);
	} else if (name.length >= 2 && opens_quote(name) && closes_quote(name)) {
		name = between(name.text + 1, end_of(name) - 1);
	} else {
		row->has_broken_name = opens_quote(name) || closes_quote(name);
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
	struct eustall_span text = row->cells[EUSTALL_COLUMN_POSITION];
	if (!text.length)
		return eustall_error_new("the row has no offset");

	row->is_bare_hex = !eustall_span_has_0x(text);
	bool is_valid = eustall_span_to_hex(text, &row->position);
	if (row->is_bare_hex)
		is_valid &= columns->kind == EUSTALL_TABLE_NAMED &&
			    row->position < BARE_OFFSET_LIMIT &&
			    row->position % INSTRUCTION_ALIGNMENT == 0;
	if (!is_valid)
		return eustall_error_new(
			"'%.*s' is not the hexadecimal offset of an instruction; if a spreadsheet "
			"turned it into a number, use the file as the tool wrote it",
			EUSTALL_SPAN_SHOWN(text));
	if (columns->kind != EUSTALL_TABLE_MONITOR && row->position > UINT32_MAX)
		return eustall_error_new("the offset '%.*s' is larger than any kernel",
					 EUSTALL_SPAN_SHOWN(text));
	return NULL;
}

static struct eustall_error *check_sum(const struct eustall_row *row)
{
	uint64_t stated;
	EUSTALL_TRY(eustall_span_to_count(row->cells[EUSTALL_COLUMN_SUM], "sum", &stated));
	uint64_t sum = eustall_counts_sum(&row->counts);
	/* With a column removed, the sum only gives a bound. */
	if (row->reasons == EUSTALL_ALL_REASONS ? sum != stated : sum > stated)
		return eustall_error_new("sum is %" PRIu64 ", but the counts add up to %" PRIu64
					 ": the row is cut off or was edited",
					 stated, sum);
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
	if (name_column(columns) != EUSTALL_NO_COLUMN && !row->cells[EUSTALL_COLUMN_KERNEL].length)
		return eustall_error_new("the row has no kernel name");

	row->reasons = columns->reasons;
	if (columns->may_lack_other && row->width == columns->count - 1)
		row->reasons &= ~(1U << EUSTALL_REASON_OTHER);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		if (row->reasons >> reason & 1)
			EUSTALL_TRY(eustall_span_to_count(row->cells[reason],
							  columns->names[reason],
							  &row->counts.of[reason]));
	}
	bool has_sum = columns->kind == EUSTALL_TABLE_MONITOR && columns->names[EUSTALL_COLUMN_SUM];
	return has_sum ? check_sum(row) : NULL;
}

static struct eustall_span unless_unknown(struct eustall_span text)
{
	if (eustall_span_is(text, "NA") || eustall_span_is(text, "unknown"))
		text.length = 0;
	return text;
}

/* file:line[:column] */
static struct eustall_error *add_source(struct eustall_builder *builder, struct eustall_span source,
					uint32_t *ret_file, uint32_t *ret_line)
{
	*ret_line = 0;
	for (int numbers = 0; numbers < 2; numbers++) {
		const char *colon = memrchr(source.text, ':', source.length);
		uint64_t number;
		if (!colon ||
		    !eustall_span_to_decimal(between(colon + 1, end_of(source)), &number) ||
		    number > UINT32_MAX)
			break;
		*ret_line = (uint32_t)number;
		source = between(source.text, colon);
	}
	return eustall_builder_string(builder, unless_unknown(source), ret_file);
}

/* Returns what comes before `mark`, and leaves what follows it. */
static struct eustall_span take_until(struct eustall_span *rest, const char *mark)
{
	const char *found = memmem(rest->text, rest->length, mark, strlen(mark));
	struct eustall_span taken = between(rest->text, found ? found : end_of(*rest));
	*rest = between(found ? found + strlen(mark) : end_of(*rest), end_of(*rest));
	return taken;
}

/* offset (source)[: instruction] */
static struct eustall_error *add_dependency(struct eustall_builder *builder, uint32_t row,
					    struct eustall_span entry)
{
	struct eustall_imported_wait wait = { .row = row };
	struct eustall_span rest = entry;
	if (!eustall_span_to_hex(take_until(&rest, " ("), &wait.cause_offset) ||
	    wait.cause_offset > UINT32_MAX)
		return eustall_error_new("the dependency '%.*s' does not start with an offset",
					 EUSTALL_SPAN_SHOWN(entry));
	struct eustall_span source = take_until(&rest, "): ");
	if (!rest.length && source.length && end_of(source)[-1] == ')')
		source.length--;
	EUSTALL_TRY(add_source(builder, source, &wait.file, &wait.line));
	EUSTALL_TRY(eustall_builder_string(builder, unless_unknown(rest), &wait.instruction));
	return eustall_builder_wait(builder, &wait);
}

struct eustall_error *eustall_row_add(const struct eustall_row *row, uint32_t device,
				      uint32_t kernel, struct eustall_builder *builder)
{
	struct eustall_imported_row added = {
		.device = device,
		.kernel = kernel,
		.position = row->position,
		.counts = row->counts,
	};
	const struct eustall_span *cells = row->cells;
	if (cells[EUSTALL_COLUMN_KERNEL].length)
		EUSTALL_TRY(eustall_builder_string(builder, cells[EUSTALL_COLUMN_KERNEL],
						   &added.kernel));
	EUSTALL_TRY(eustall_builder_string(
		builder, unless_unknown(cells[EUSTALL_COLUMN_INSTRUCTION]), &added.instruction));
	EUSTALL_TRY(add_source(builder, cells[EUSTALL_COLUMN_SOURCE], &added.file, &added.line));
	uint32_t index;
	EUSTALL_TRY(eustall_builder_row(builder, &added, &index));

	struct eustall_span dependencies = unless_unknown(cells[EUSTALL_COLUMN_DEPENDENCY]);
	while (dependencies.length && added.kernel != EUSTALL_NOT_FOUND)
		EUSTALL_TRY(add_dependency(builder, index, take_until(&dependencies, " | ")));
	return NULL;
}
