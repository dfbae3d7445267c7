/* A table that fits the screen: empty columns are left out, and long names give way. */
#pragma once

#include "gpu/quantities.h"
#include "render/text/screen.h"

/* No table is wider than that of the kernels could be. */
#define EUSTALL_TABLE_MAX_COLUMNS (4 + EUSTALL_QUANTITY_COUNT)

enum eustall_column_kind {
	EUSTALL_COLUMN_NUMBER,
	EUSTALL_COLUMN_WORD,
	/** Cut when the table is too wide. */
	EUSTALL_COLUMN_TEXT,
	/** Likewise, but only where and as far as its cells stay different. */
	EUSTALL_COLUMN_NAME,
};

struct eustall_column {
	const char *title;
	enum eustall_column_kind kind;
	enum eustall_style style;
};

/** Give the columns, and leave the rest zero. */
struct eustall_table {
	struct eustall_column columns[EUSTALL_TABLE_MAX_COLUMNS + 1];
	int widths[EUSTALL_TABLE_MAX_COLUMNS];
	/** Of a name that is cut, so many bytes of its end stay. */
	int end_bytes[EUSTALL_TABLE_MAX_COLUMNS];
	/** The cells so far, each with its NUL. */
	struct eustall_buffer cells;
	int next_column;
	int64_t rows;
};

/** Cells are added row by row, every column getting one. */
void eustall_table_add(struct eustall_table *table, const char *cell);

/** Prints nothing without rows. */
void eustall_table_print(struct eustall_table *table, struct eustall_screen *screen);

void eustall_table_deinit(struct eustall_table *table);
