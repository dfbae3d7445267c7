#include "import/cells.h"

#include <csv.h>

/* The caller has made room. */
static void add_cell(void *text, size_t length, void *context)
{
	struct eustall_cells *cells = context;
	eustall_buffer_put(&cells->text, text, length);
	cells->ends.items[cells->ends.count++] = (uint32_t)cells->text.size;
	eustall_buffer_put(&cells->text, ",", 1);
}

static int nothing_is_space(__attribute__((unused)) unsigned char c)
{
	return 0;
}

/* Gives one of libcsv's error codes. */
static int parse(struct eustall_cells *cells, const struct eustall_line *line, char separator)
{
	struct csv_parser parser;
	csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI);
	csv_set_blk_size(&parser, line->length + 1);
	csv_set_delim(&parser, separator);
	if (cells->quoting != EUSTALL_QUOTING_PADDED)
		csv_set_space_func(&parser, nothing_is_space);
	if (cells->quoting == EUSTALL_QUOTING_NONE)
		csv_set_quote(&parser, '\0');

	cells->text.size = 0;
	cells->ends.count = 0;
	csv_parse(&parser, line->text, line->length, add_cell, NULL, cells);
	if (!csv_error(&parser))
		csv_fini(&parser, add_cell, NULL, cells);
	int status = csv_error(&parser);
	csv_free(&parser);
	return status;
}

struct eustall_error *eustall_cells_split(struct eustall_cells *cells,
					  const struct eustall_line *line, char separator,
					  enum eustall_quoting quoting)
{
	cells->ends.count = 0;
	EUSTALL_TRY(EUSTALL_RESERVE(&cells->ends, line->length + 1));
	cells->quoting = quoting;
	int status;
	while ((status = parse(cells, line, separator)) == CSV_EPARSE &&
	       cells->quoting != EUSTALL_QUOTING_NONE)
		cells->quoting++;
	if (status != CSV_SUCCESS || cells->text.failed)
		return eustall_error_nomem();

	while (cells->ends.count && !eustall_chars_size(eustall_cell(cells, cells->ends.count - 1)))
		cells->ends.count--;
	return NULL;
}

struct eustall_chars eustall_cells_join(const struct eustall_cells *cells, size_t first,
					size_t last)
{
	if (first > last || last >= cells->ends.count)
		return eustall_chars_of("");
	size_t start = first ? cells->ends.items[first - 1] + 1 : 0;
	const char *text = (const char *)cells->text.data;
	return eustall_value_trim(
		(struct eustall_chars){ text + start, text + cells->ends.items[last] });
}

void eustall_cells_deinit(struct eustall_cells *cells)
{
	eustall_buffer_deinit(&cells->text);
	free(cells->ends.items);
}
