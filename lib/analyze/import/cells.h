/* One line split into cells. */
#pragma once

#include "base/array.h"
#include "import/lines.h"
#include "import/values.h"

enum eustall_quoting {
	/** CSV with any spaces around a cell dropped. */
	EUSTALL_QUOTING_PADDED,
	/** CSV as a spreadsheet writes it: spaces belong to the cell. */
	EUSTALL_QUOTING_EXACT,
	/** Quotes are ordinary characters. Every line is valid. */
	EUSTALL_QUOTING_NONE,
};

/** Zero-initialise. */
struct eustall_cells {
	/** The cells with a comma after each. */
	struct eustall_buffer text;
	/** Where each comma is. Empty cells at the end of the line are left out. */
	EUSTALL_ARRAY(uint32_t) ends;
	/** The first kind of quoting, from the one asked for on, that the line obeys. */
	enum eustall_quoting quoting;
};

struct eustall_error *eustall_cells_split(struct eustall_cells *cells,
					  const struct eustall_line *line, char separator,
					  enum eustall_quoting quoting);
/** Cells `first` to `last` with commas between them, trimmed. Empty past the end. */
struct eustall_chars eustall_cells_join(const struct eustall_cells *cells, size_t first,
					size_t last);
void eustall_cells_deinit(struct eustall_cells *cells);

static inline struct eustall_chars eustall_cell(const struct eustall_cells *cells, size_t index)
{
	return eustall_cells_join(cells, index, index);
}
