/* The header of a table from unitrace or intel_monitor: which column holds what. */
#pragma once

#include "gpu/reason.h"
#include "import/cells.h"

/** The values below the first are the counts of enum eustall_reason. */
enum eustall_column {
	EUSTALL_COLUMN_POSITION = EUSTALL_REASON_COUNT,
	EUSTALL_COLUMN_KERNEL,
	EUSTALL_COLUMN_SOURCE,
	EUSTALL_COLUMN_INSTRUCTION,
	EUSTALL_COLUMN_DEPENDENCY,
	EUSTALL_COLUMN_SUM,
	EUSTALL_COLUMN_COUNT,
};

#define EUSTALL_NO_COLUMN SIZE_MAX
#define EUSTALL_SEPARATORS ",;\t|"

enum eustall_table_kind {
	EUSTALL_TABLE_NONE,
	/** unitrace, but not its stall counters. */
	EUSTALL_TABLE_OTHER_METRICS,
	/** unitrace, with name!0xOFFSET in one column. */
	EUSTALL_TABLE_JOINED,
	/** unitrace, with a Kernel column. */
	EUSTALL_TABLE_NAMED,
	/** unitrace, for one kernel that is named above the table. */
	EUSTALL_TABLE_SECTION,
	EUSTALL_TABLE_MONITOR,
};

struct eustall_columns {
	enum eustall_table_kind kind;
	char separator;
	/** Columns of no interest included. */
	size_t count;
	/** EUSTALL_NO_COLUMN for those that the table lacks. */
	size_t index[EUSTALL_COLUMN_COUNT];
	/** As the tool spells them. */
	const char *names[EUSTALL_COLUMN_COUNT];
	/** A bit for each reason that has a column. */
	unsigned reasons;
	/** The header is from the releases of unitrace that left out the last count on Xe2. */
	bool may_lack_other;
};

/** `ret->kind` is EUSTALL_TABLE_NONE if the line is no header. `cells` is scratch space. */
struct eustall_error *eustall_columns_read(const struct eustall_line *line,
					   struct eustall_cells *cells,
					   struct eustall_columns *ret);
