/*
 * The tables of unitrace and intel_monitor, amid whatever else was printed. A line that is no
 * valid row is passed over only if it is nothing like one; otherwise it is an error.
 */
#include <ctype.h>

#include "import/formats.h"
#include "import/row.h"

#define PADDING ",   "
#define BANNER "=== Device #"
/* Fewer than any stall row has, and more than a row of unitrace's timing summaries. */
#define NUMBERS_IN_A_WHOLE_ROW 9
#define NUMBERS_IN_MOST_OF_A_ROW 5
/* 10e0 is the first offset that a spreadsheet can turn into another valid one. */
#define LARGE_KERNEL_BYTES 0x1000
#define SPREADSHEET_CAVEAT \
	"An imported file is not as unitrace wrote it. If a spreadsheet saved it, offsets such as 10e0 may have become 10; totals are not affected."

/* The rows that follow one header. */
struct table {
	struct eustall_columns columns;
	uint32_t kernel;
	/** The rows of the profile from this one on come from this table. */
	size_t first_row;
	/** Another heading has come, so lines that are a little like rows belong to that. */
	bool is_left;
	/* Set by the first row. The others must agree. */
	size_t first_line;
	uint32_t device;
	unsigned reasons;
	bool is_bare_hex;
	/** Of the latest row, or else of the header. */
	size_t last_line;
	/** The length of the rows so far, if they are padded to one; otherwise 0. */
	size_t padded_length;
	/** What the header's first cell is padded to, or 0. */
	size_t name_width;
	struct eustall_counts totals;
};

struct reader {
	struct eustall_builder *builder;
	struct eustall_cells cells;
	struct table table;
	int device_number;
	/** After "Kernel,Pid,KernelId", its separator, until the name has come. */
	char section_separator;
	/** For the next table. */
	uint32_t section_kernel;
	/** The latest banner or header that was not a stall table's. */
	size_t other_metrics_line;
};

static void reader_deinit(struct reader *reader)
{
	eustall_cells_deinit(&reader->cells);
}

static bool is_banner(const struct eustall_line *line, int *ret_device)
{
	const char *banner = strcasestr(line->text, BANNER);
	if (!banner)
		return false;
	struct eustall_chars rest = eustall_chars_of(banner + strlen(BANNER));
	uint64_t number;
	if (!eustall_chars_number(&rest, 10, &number) || number > INT32_MAX ||
	    strncasecmp(rest.start, " Metrics", 8) != 0)
		return false;
	*ret_device = (int)number;
	return true;
}

struct eustall_error *eustall_line_starts_table(const struct eustall_line *line, bool *ret)
{
	struct eustall_cells cells EUSTALL_CLEANUP(eustall_cells_deinit) = { 0 };
	struct eustall_columns columns;
	struct eustall_error *error = eustall_columns_read(line, &cells, &columns);
	if (error)
		return eustall_error_wrap(error, "line %zu", line->number);
	int device;
	*ret = columns.kind != EUSTALL_TABLE_NONE || is_banner(line, &device);
	return NULL;
}

static bool has_rows(const struct table *table)
{
	return table->columns.kind > EUSTALL_TABLE_OTHER_METRICS;
}

static struct eustall_error *add_device(struct reader *reader, unsigned reasons)
{
	return eustall_builder_device(
		reader->builder, (struct eustall_imported_device){ reader->device_number, reasons },
		&reader->table.device);
}

static struct eustall_error *start_table(struct reader *reader, const struct eustall_line *line,
					 const struct eustall_columns *columns)
{
	reader->table = (struct table){
		.columns = *columns,
		.kernel = EUSTALL_NOT_FOUND,
		.first_row = reader->builder->profile->rows.count,
		.last_line = line->number,
		.name_width = line->text[0] == ' ' ? strcspn(line->text, ",") : 0,
	};
	if (!has_rows(&reader->table)) {
		reader->other_metrics_line = line->number;
		return NULL;
	}

	struct eustall_imported *profile = reader->builder->profile;
	const char *tool = columns->kind == EUSTALL_TABLE_MONITOR ? "intel_monitor" : "unitrace";
	if (profile->tool && strcmp(profile->tool, tool) != 0)
		return eustall_error_new("a table of %s follows one of %s; give each its own file",
					 tool, profile->tool);
	profile->tool = tool;
	if (!line->terminated)
		profile->caveat = EUSTALL_UNTERMINATED_CAVEAT;

	if (columns->kind == EUSTALL_TABLE_SECTION) {
		if (reader->section_kernel == EUSTALL_NOT_FOUND)
			return eustall_error_new("no kernel is named above this table; it needs "
						 "Kernel,Pid,KernelId and the row below that");
		reader->table.kernel = reader->section_kernel;
	}
	reader->section_kernel = EUSTALL_NOT_FOUND;
	reader->section_separator = '\0';
	return NULL;
}

static struct eustall_error *read_section_header(struct reader *reader,
						 const struct eustall_line *line, bool *ret)
{
	*ret = false;
	const char *pid = strcasestr(line->text, "pid");
	const char *separator = pid ? strpbrk(pid, EUSTALL_SEPARATORS) : NULL;
	if (!separator)
		return NULL;
	EUSTALL_TRY(eustall_cells_split(&reader->cells, line, *separator, EUSTALL_QUOTING_PADDED));
	*ret = eustall_value_is(eustall_cell(&reader->cells, 0), "Kernel") &&
	       eustall_value_is(eustall_cell(&reader->cells, 1), "Pid");
	if (*ret)
		reader->section_separator = *separator;
	return NULL;
}

static struct eustall_error *read_section_name(struct reader *reader,
					       const struct eustall_line *line)
{
	struct eustall_cells *cells = &reader->cells;
	EUSTALL_TRY(eustall_cells_split(cells, line, reader->section_separator,
					EUSTALL_QUOTING_PADDED));
	if (cells->quoting != EUSTALL_QUOTING_PADDED || cells->ends.count != 3 ||
	    !isdigit(eustall_chars_peek(eustall_cell(cells, 1))) ||
	    !isdigit(eustall_chars_peek(eustall_cell(cells, 2))))
		return NULL;
	if (reader->section_kernel != EUSTALL_NOT_FOUND)
		return eustall_error_new("a second kernel is named for one table");
	struct eustall_imported_kernel kernel = { 0 };
	struct eustall_chars pid = eustall_cell(cells, 1), id = eustall_cell(cells, 2);
	EUSTALL_TRY(eustall_value_to_count(pid, "Pid", &kernel.process));
	EUSTALL_TRY(eustall_value_to_count(id, "KernelId", &kernel.id));
	/* A process has a copy of a kernel for each device. */
	kernel.process ^= (uint64_t)EUSTALL_MAX(reader->device_number, 0) << 32;
	EUSTALL_TRY(eustall_builder_string(reader->builder, eustall_cell(cells, 0), &kernel.name));
	return eustall_builder_kernel(reader->builder, kernel, &reader->section_kernel);
}

/* Pays no heed to quotes or to which separator is used, since either may be what is wrong. */
static int count_numbers(const char *text)
{
	int count = 0;
	while (*text) {
		text += strspn(text, " \"");
		size_t length = strcspn(text, EUSTALL_SEPARATORS);
		count += isdigit((unsigned char)*text) &&
			 strspn(text, "0123456789abcdefABCDEFxX+.'\" ") >= length;
		text += length + (text[length] != '\0');
	}
	return count;
}

static bool is_like_a_row(const struct table *table, const struct eustall_line *line,
			  const struct eustall_row *row)
{
	int numbers = count_numbers(line->text);
	if (numbers >= NUMBERS_IN_A_WHOLE_ROW)
		return true;
	if (table->is_left)
		return false;
	if (!line->terminated && line->text[strspn(line->text, " ")] == '"' &&
	    table->last_line + 1 == line->number)
		return true;
	if (numbers >= NUMBERS_IN_MOST_OF_A_ROW || (numbers && row->width == table->columns.count))
		return true;

	struct eustall_chars position = row->cells[EUSTALL_COLUMN_POSITION];
	uint64_t value;
	return eustall_value_to_hex(position, &value) &&
	       (eustall_value_has_0x(position) || strchr(line->text, '"'));
}

/* A cut in the last count leaves a valid row. Only a sum or the alignment can give it away. */
static struct eustall_error *check_last_row(struct reader *reader, const struct eustall_line *line)
{
	const struct table *table = &reader->table;
	const char *cell = strrchr(line->text, table->columns.separator);
	if (!cell || !isdigit((unsigned char)line->text[line->length - 1]) ||
	    table->columns.index[EUSTALL_COLUMN_SUM] == table->columns.count - 1 ||
	    line->length == table->padded_length)
		return NULL;
	if (line->length < table->padded_length)
		return eustall_error_new(
			"the file is cut off in this row; remove the row to go on");
	if (strcmp(cell + 1, "0") != 0 || table->first_line == line->number)
		reader->builder->profile->caveat = EUSTALL_UNTERMINATED_CAVEAT;
	return NULL;
}

/* A name without quotes shows that other output ran into it only by breaking the alignment. */
static bool has_torn_name(const struct table *table, const struct eustall_line *line,
			  const struct eustall_row *row)
{
	const char *mark = strrchr(line->text, '!');
	if (table->columns.kind != EUSTALL_TABLE_JOINED || !mark || !strstr(mark, PADDING))
		return false;
	struct eustall_chars name = row->cells[EUSTALL_COLUMN_KERNEL];
	size_t width = (size_t)(mark - line->text) + strcspn(mark, ",");
	/* Text in front takes the padding into the name. Text in the middle ends the line early. */
	return eustall_chars_find(name, "   ") ||
	       (table->last_line + 1 < line->number && width < table->name_width &&
		memcmp(line->text, "  ", 2) != 0);
}

static struct eustall_error *add_row(struct reader *reader, const struct eustall_line *line,
				     const struct eustall_row *row)
{
	struct table *table = &reader->table;
	if (!table->first_line) {
		table->first_line = line->number;
		table->reasons = row->reasons;
		table->is_bare_hex = row->is_bare_hex;
		EUSTALL_TRY(add_device(reader, row->reasons));
	}
	if (row->reasons != table->reasons)
		return eustall_error_new("this row and line %zu differ in their number of counts: "
					 "one is cut off or was edited",
					 table->first_line);
	if (row->is_bare_hex != table->is_bare_hex)
		return eustall_error_new("of this offset and the one in line %zu, only one has 0x; "
					 "use the file as the tool wrote it",
					 table->first_line);
	if (has_torn_name(table, line, row))
		return eustall_error_new("other output ran into the kernel's name");
	if (!line->terminated)
		EUSTALL_TRY(check_last_row(reader, line));
	eustall_counts_add(&table->totals, &row->counts);
	table->is_left = false;
	table->last_line = line->number;
	if (table->first_line == line->number && strstr(line->text, PADDING))
		table->padded_length = line->length;
	else if (line->length != table->padded_length)
		table->padded_length = 0;
	struct eustall_imported *profile = reader->builder->profile;
	/* unitrace pads its rows to one length, so other rows have been through another program. */
	if (row->is_bare_hex && row->position >= LARGE_KERNEL_BYTES && !table->padded_length)
		profile->caveat = profile->caveat ?: SPREADSHEET_CAVEAT;
	size_t count = profile->rows.count;
	uint32_t index;
	EUSTALL_TRY(eustall_row_add(row, table->device, table->kernel, reader->builder, &index));
	/* A table has one row for each instruction of a kernel. */
	profile->mixes_kernels |= index >= table->first_row && index < count &&
				  profile->rows.items[index].kernel != EUSTALL_NOT_FOUND;
	return NULL;
}

/* A kernel can be called sum, and a small row can equal those above it, so it takes two signs. */
static bool is_row_of_totals(const struct reader *reader, struct eustall_row *row)
{
	const struct table *table = &reader->table;
	struct eustall_chars first = eustall_cell(&reader->cells, 0),
			     position = row->cells[EUSTALL_COLUMN_POSITION];
	bool is_name = first.start == row->cells[EUSTALL_COLUMN_KERNEL].start;
	eustall_chars_drop(&first, ":");
	bool has_label = eustall_value_is(first, "Total") || eustall_value_is(first, "Totals") ||
			 eustall_value_is(first, "Grand Total") || eustall_value_is(first, "Sum");
	bool lacks_place = !eustall_chars_size(position) || !eustall_chars_size(first) ||
			   (has_label && !is_name);
	if (!has_label && !lacks_place)
		return false;
	struct eustall_error *flaw EUSTALL_AUTO(eustall_error_destroy) =
		eustall_row_parse_counts(&table->columns, row);
	bool adds_up = !flaw && table->first_line &&
		       memcmp(&row->counts, &table->totals, sizeof(row->counts)) == 0;
	return has_label + lacks_place + adds_up >= 2;
}

static struct eustall_error *read_row(struct reader *reader, const struct eustall_line *line)
{
	struct table *table = &reader->table;
	struct eustall_row row;
	EUSTALL_TRY(eustall_row_split(&table->columns, line, &reader->cells, &row));
	struct eustall_error *flaw = eustall_row_parse(&table->columns, &row);
	if (!eustall_error_is_nomem(flaw) && is_row_of_totals(reader, &row)) {
		eustall_error_destroy(flaw);
		return NULL;
	}
	if (!flaw)
		return add_row(reader, line, &row);
	if (eustall_error_is_nomem(flaw) || is_like_a_row(table, line, &row))
		return flaw;

	eustall_error_destroy(flaw);
	table->is_left |= strstr(line->text, "===") != NULL;
	if (!line->terminated && table->last_line + 1 == line->number)
		reader->builder->profile->caveat = EUSTALL_UNTERMINATED_CAVEAT;
	return NULL;
}

static struct eustall_error *read_line(struct reader *reader, const struct eustall_line *line)
{
	struct eustall_columns columns;
	EUSTALL_TRY(eustall_columns_read(line, &reader->cells, &columns));
	if (columns.kind != EUSTALL_TABLE_NONE)
		return start_table(reader, line, &columns);

	bool is_section_header;
	EUSTALL_TRY(read_section_header(reader, line, &is_section_header));
	if (is_section_header || is_banner(line, &reader->device_number)) {
		reader->table = (struct table){ 0 };
		reader->other_metrics_line = line->number;
		return NULL;
	}
	if (has_rows(&reader->table))
		return read_row(reader, line);

	if (reader->table.columns.kind == EUSTALL_TABLE_NONE && reader->other_metrics_line &&
	    count_numbers(line->text) >= NUMBERS_IN_A_WHOLE_ROW)
		return eustall_error_new("this row has no header of stall counters above it; "
					 "unitrace writes those with --stall-sampling");
	return reader->section_separator ? read_section_name(reader, line) : NULL;
}

struct eustall_error *eustall_read_tables(struct eustall_lines *lines,
					  struct eustall_builder *builder)
{
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = {
		.builder = builder,
		.device_number = -1,
		.section_kernel = EUSTALL_NOT_FOUND,
	};
	for (;;) {
		struct eustall_line line;
		EUSTALL_TRY(eustall_lines_next(lines, &line));
		if (!line.text)
			break;
		struct eustall_error *error = read_line(&reader, &line);
		if (error)
			return eustall_error_wrap(error, "line %zu", line.number);
	}

	if (!builder->profile->tool)
		return eustall_error_new(
			"line %zu: these unitrace metrics are not a stall profile, which has an IP "
			"or Offset column; run unitrace with --stall-sampling",
			reader.other_metrics_line);
	if (reader.section_separator)
		return eustall_error_new("line %zu: the file is cut off before this kernel's table",
					 reader.other_metrics_line);
	return builder->profile->devices.count ? NULL
					       : add_device(&reader, reader.table.columns.reasons);
}
