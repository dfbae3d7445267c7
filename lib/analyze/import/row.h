/* One row of a table from unitrace or intel_monitor. */
#pragma once

#include "import/builder.h"
#include "import/columns.h"

/** Its spans point into the cells that it was read from. */
struct eustall_row {
	/** Empty where the table has no such column. */
	struct eustall_chars cells[EUSTALL_COLUMN_COUNT];
	/** The number of filled columns, with the name counted as one. */
	size_t width;
	/** The name has a quote at one end only, so it is not whole. */
	bool has_broken_name;
	/* The rest is set by eustall_row_parse(). */
	uint64_t position;
	bool is_bare_hex;
	/** The reasons that the row has a count for. */
	unsigned reasons;
	struct eustall_counts counts;
};

/** Sort a line's cells into columns. Fails only for lack of memory. */
struct eustall_error *eustall_row_split(const struct eustall_columns *columns,
					const struct eustall_line *line,
					struct eustall_cells *cells, struct eustall_row *ret);

/** An error says why the line is no valid row. */
struct eustall_error *eustall_row_parse(const struct eustall_columns *columns,
					struct eustall_row *row);

/** Only `reasons` and `counts`, whatever the other cells hold. */
struct eustall_error *eustall_row_parse_counts(const struct eustall_columns *columns,
					       struct eustall_row *row);

/** @param kernel Used if the row names none. */
struct eustall_error *eustall_row_add(const struct eustall_row *row, uint32_t device,
				      uint32_t kernel, struct eustall_builder *builder,
				      uint32_t *ret);
