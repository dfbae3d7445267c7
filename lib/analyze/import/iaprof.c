/* iaprof's lines, keyed by their first field. */
#include <ctype.h>
#include <inttypes.h>

#include "base/limits.h"
#include "import/cells.h"
#include "import/formats.h"

/* iaprof writes tabs; the others come from a spreadsheet. */
#define SEPARATORS "\t;,"
#define CAVEAT                                                                              \
	"By default iaprof keeps 1 record in 100 and does not scale its counts up: shares " \
	"are meaningful, absolute counts are not."

enum kernel_field {
	KERNEL_ADDRESS = 1,
	KERNEL_PID = 3,
	KERNEL_STACK,
	KERNEL_FILE,
	KERNEL_SYMBOL,
	KERNEL_FIELDS
};
enum stall_field {
	STALL_OFFSET = 1,
	STALL_MNEMONIC,
	STALL_COUNTS,
	STALL_FIELDS = 13
};

static const enum eustall_reason count_order[EUSTALL_REASON_COUNT] = {
	EUSTALL_REASON_ACTIVE, EUSTALL_REASON_CONTROL,	  EUSTALL_REASON_PIPESTALL,
	EUSTALL_REASON_SEND,   EUSTALL_REASON_DIST_ACC,	  EUSTALL_REASON_SBID,
	EUSTALL_REASON_SYNC,   EUSTALL_REASON_INST_FETCH, EUSTALL_REASON_OTHER,
	EUSTALL_REASON_PS_DEP,
};

struct reader {
	struct eustall_builder *builder;
	struct eustall_cells cells;
	/** Numbers the file's string ids, for `strings`. */
	struct eustall_intern ids;
	EUSTALL_ARRAY(uint32_t) strings;
	/** That of the latest line that was read, as a string. */
	char separator[2];
	bool has_kernel;
	uint64_t kernel_address;
	uint32_t kernel_stack;
	/** What the rows of the current kernel share. */
	struct eustall_imported_row kernel_row;
};

static void reader_deinit(struct reader *reader)
{
	eustall_cells_deinit(&reader->cells);
	eustall_intern_deinit(&reader->ids);
	free(reader->strings.items);
}

static bool has_key(const struct eustall_line *line, const char *key)
{
	const char *text = line->text + strspn(line->text, " \"");
	size_t length = strlen(key);
	if (strncasecmp(text, key, length) != 0)
		return false;
	text += length + strspn(text + length, " \"");
	if (!*text || !strchr(SEPARATORS, *text))
		return false;
	/* Other text can start with these words too, but is unlikely to go on with a tab or a
	 * digit. */
	return *text == '\t' || isdigit((unsigned char)text[1 + strspn(text + 1, " \"")]);
}

/* Counts the fields that are not empty, which leaves out a spreadsheet's padding. */
static size_t count_fields(const struct eustall_line *line, const char *separators)
{
	size_t count = 0;
	for (const char *text = line->text; *text; text += strspn(text, separators)) {
		text += strcspn(text, separators);
		count++;
	}
	return count;
}

static bool is_old_stall(const struct eustall_line *line)
{
	return has_key(line, "e") && count_fields(line, "\t") >= EUSTALL_REASON_COUNT;
}

bool eustall_line_is_iaprof(const struct eustall_line *line)
{
	return (has_key(line, "interval") && count_fields(line, "\t") == 3) ||
	       (has_key(line, "eustall") && count_fields(line, SEPARATORS) > STALL_COUNTS) ||
	       is_old_stall(line);
}

static struct eustall_error *old_format(void)
{
	return eustall_error_new("this is the format of iaprof before March 2026, whose fields "
				 "mean other things; record again with a newer iaprof");
}

static struct eustall_error *check_fields(const struct reader *reader, size_t expected)
{
	if (reader->cells.ends.count != expected)
		return eustall_error_new(
			"the line has %zu fields instead of %zu: it is cut off, or "
			"other output ran into it",
			reader->cells.ends.count, expected);
	return NULL;
}

static struct eustall_error *read_hex(const struct reader *reader, size_t field, uint64_t *ret)
{
	struct eustall_chars text = eustall_cell(&reader->cells, field);
	if (!eustall_value_has_0x(text) || !eustall_value_to_hex(text, ret))
		return eustall_error_new("'%.*s' is not hexadecimal with 0x",
					 EUSTALL_VALUE_SHOWN(text));
	return NULL;
}

static struct eustall_error *look_up(const struct reader *reader, size_t field, uint32_t *ret)
{
	uint64_t id;
	EUSTALL_TRY(
		eustall_value_to_count(eustall_cell(&reader->cells, field), "a string id", &id));
	uint32_t index = eustall_intern_find(&reader->ids, &id, sizeof(id));
	if (id && index == EUSTALL_NOT_FOUND)
		return eustall_error_new("string %" PRIu64 " is not defined above; is the start "
					 "of the file missing?",
					 id);
	*ret = id ? reader->strings.items[index] : EUSTALL_NOT_FOUND;
	return NULL;
}

static struct eustall_error *read_string(struct reader *reader)
{
	const struct eustall_cells *cells = &reader->cells;
	uint64_t id;
	EUSTALL_TRY(eustall_value_to_count(eustall_cell(cells, 1), "the string id", &id));
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&reader->ids, &id, sizeof(id), &index));
	if (index >= EUSTALL_MAX_IMPORTED_ITEMS)
		return eustall_error_new("the file has more than the limit of %d strings",
					 EUSTALL_MAX_IMPORTED_ITEMS);
	if (index == reader->strings.count)
		EUSTALL_TRY(EUSTALL_APPEND(&reader->strings, EUSTALL_NOT_FOUND));
	return eustall_builder_string(reader->builder,
				      eustall_cells_join(cells, 2, cells->ends.count - 1),
				      &reader->strings.items[index]);
}

static struct eustall_error *read_kernel(struct reader *reader)
{
	EUSTALL_TRY(check_fields(reader, KERNEL_FIELDS));
	EUSTALL_TRY(read_hex(reader, KERNEL_ADDRESS, &reader->kernel_address));
	EUSTALL_TRY(look_up(reader, KERNEL_FILE, &reader->kernel_row.file));
	EUSTALL_TRY(look_up(reader, KERNEL_STACK, &reader->kernel_stack));
	reader->has_kernel = true;
	/* Code that is loaded again gets another address, so that is no sign of another build. */
	struct eustall_imported_kernel kernel = { .process = reader->kernel_address };
	EUSTALL_TRY(eustall_value_to_count(eustall_cell(&reader->cells, KERNEL_PID), "the pid",
					   &kernel.id));
	kernel.process ^= kernel.id << 40;
	EUSTALL_TRY(look_up(reader, KERNEL_SYMBOL, &kernel.name));
	return eustall_builder_kernel(reader->builder, kernel, &reader->kernel_row.kernel);
}

static struct eustall_error *read_stall(struct reader *reader)
{
	const struct eustall_cells *cells = &reader->cells;
	if (cells->ends.count > STALL_COUNTS &&
	    !eustall_value_has_0x(eustall_cell(cells, STALL_OFFSET)))
		return old_format();
	EUSTALL_TRY(check_fields(reader, STALL_FIELDS));
	if (!reader->has_kernel)
		return eustall_error_new(
			"no kernel line comes before these counts; is the start of "
			"the file missing?");

	struct eustall_imported_row row = reader->kernel_row;
	EUSTALL_TRY(read_hex(reader, STALL_OFFSET, &row.position));
	if (row.position > UINT32_MAX)
		return eustall_error_new("the offset is larger than any kernel");
	if (row.kernel == EUSTALL_NOT_FOUND)
		row.position += reader->kernel_address;
	EUSTALL_TRY(look_up(reader, STALL_MNEMONIC, &row.instruction));
	for (int i = 0; i < EUSTALL_REASON_COUNT; i++)
		EUSTALL_TRY(eustall_value_to_count(eustall_cell(cells, STALL_COUNTS + i),
						   eustall_reasons[count_order[i]].name,
						   &row.counts.of[count_order[i]]));
	uint32_t index;
	EUSTALL_TRY(eustall_builder_row(reader->builder, &row, &index));
	if (row.kernel == EUSTALL_NOT_FOUND || reader->kernel_stack == EUSTALL_NOT_FOUND)
		return NULL;
	return eustall_builder_stack(reader->builder, (struct eustall_imported_stack){
							      row.kernel, reader->kernel_stack,
							      eustall_counts_sum(&row.counts) });
}

static struct eustall_error *read_line(struct reader *reader, const struct eustall_line *line)
{
	if (!line->terminated && !has_key(line, "metric"))
		reader->builder->profile->caveat = CAVEAT " " EUSTALL_UNTERMINATED_CAVEAT;

	struct eustall_error *(*read_fields)(struct reader *) =
		has_key(line, "eustall")  ? read_stall
		: has_key(line, "kernel") ? read_kernel
		: has_key(line, "string") ? read_string
					  : NULL;
	if (read_fields) {
		*reader->separator = *strpbrk(line->text, SEPARATORS);
		EUSTALL_TRY(eustall_cells_split(&reader->cells, line, *reader->separator,
						EUSTALL_QUOTING_PADDED));
		return read_fields(reader);
	}
	if (is_old_stall(line))
		return old_format();
	/* Without its kernel line, what follows would be counted for the kernel before. */
	if (strcmp(line->text, "kernel") == 0 ||
	    (strcasestr(line->text, "0x") &&
	     count_fields(line, reader->separator) >= KERNEL_FIELDS - 1))
		return eustall_error_new("other output ran into this line; have iaprof write to a "
					 "file of its own");
	return NULL;
}

struct eustall_error *eustall_read_iaprof(struct eustall_lines *lines,
					  struct eustall_builder *builder)
{
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = { .builder = builder,
								.separator = "\t" };
	builder->profile->tool = "iaprof";
	builder->profile->caveat = CAVEAT;
	EUSTALL_TRY(eustall_builder_device(
		builder, (struct eustall_imported_device){ -1, EUSTALL_ALL_REASONS },
		&reader.kernel_row.device));
	for (;;) {
		struct eustall_line line;
		EUSTALL_TRY(eustall_lines_next(lines, &line));
		if (!line.text)
			return NULL;
		struct eustall_error *error = read_line(&reader, &line);
		if (error)
			return eustall_error_wrap(error, "line %zu", line.number);
	}
}
