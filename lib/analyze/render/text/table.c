#include "render/text/table.h"

#include <string.h>

#include "base/intern.h"

#define GAP 2
/* Less than this says nothing, so such a column is dropped instead. */
#define MIN_TEXT_COLUMNS 14
/* A name keeps this many while there is a faint column that can go. */
#define GOOD_NAME_COLUMNS 30

void eustall_table_add(struct eustall_table *table, const char *cell)
{
	int *width = &table->widths[table->next_column];
	int columns = eustall_text_columns(cell);
	*width = EUSTALL_MAX(*width, columns);
	eustall_buffer_put(&table->cells, cell, strlen(cell) + 1);
	if (!table->columns[++table->next_column].title) {
		table->next_column = 0;
		table->rows++;
	}
}

/* The number of different cells in a column, when they are cut in this way. */
static uint32_t count_different(struct eustall_table *table, int column, int width, int end_bytes)
{
	struct eustall_intern seen EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	const char *cell = (const char *)table->cells.data;
	for (int64_t row = 0; row < table->rows; row++) {
		for (int i = 0; table->columns[i].title; i++, cell += strlen(cell) + 1) {
			if (i != column)
				continue;
			struct eustall_phrase cut =
				eustall_phrase_shortened(cell, width, end_bytes);
			uint32_t id;
			struct eustall_error *error =
				eustall_intern_add(&seen, cut.text, strlen(cut.text), &id);
			table->cells.failed |= error != NULL;
			eustall_error_destroy(error);
		}
	}
	return eustall_intern_count(&seen);
}

/* Take one column of the screen from it, if it can spare that. */
static bool narrow(struct eustall_table *table, int column, bool spares_names)
{
	int width = table->widths[column] - 1, room = width - (int)strlen("...");
	bool is_name = table->columns[column].kind == EUSTALL_COLUMN_NAME;
	if (width < (is_name && spares_names ? GOOD_NAME_COLUMNS : MIN_TEXT_COLUMNS))
		return false;
	if (is_name) {
		uint32_t needed = count_different(table, column, INT16_MAX, 0);
		const int ends[] = { room / 2, room * 3 / 4, room, 0 };
		size_t i = 0;
		while (i < EUSTALL_ARRAY_SIZE(ends) &&
		       count_different(table, column, width, ends[i]) < needed)
			i++;
		if (i == EUSTALL_ARRAY_SIZE(ends))
			return false;
		table->end_bytes[column] = ends[i];
	}
	table->widths[column] = width;
	return true;
}

static void fit(struct eustall_table *table, int columns)
{
	bool is_narrowest[EUSTALL_TABLE_MAX_COLUMNS] = { 0 };
	int total = 0;
	for (int i = 0; table->columns[i].title; i++) {
		if (!table->widths[i])
			continue;
		int title = (int)strlen(table->columns[i].title);
		table->widths[i] = EUSTALL_MAX(table->widths[i], title);
		total += GAP + table->widths[i];
	}
	while (total > columns) {
		int widest = -1;
		int last = -1;
		for (int i = 0; table->columns[i].title; i++) {
			if (table->columns[i].kind < EUSTALL_COLUMN_TEXT || !table->widths[i])
				continue;
			last = i;
			if (!is_narrowest[i] &&
			    (widest < 0 || table->widths[i] >= table->widths[widest]))
				widest = i;
		}
		if (widest >= 0) {
			is_narrowest[widest] = !narrow(
				table, widest, table->columns[last].style == EUSTALL_STYLE_FAINT);
			total -= !is_narrowest[widest];
		} else if (last >= 0 && table->widths[last] <= GOOD_NAME_COLUMNS) {
			total -= GAP + table->widths[last];
			table->widths[last] = 0;
			memset(is_narrowest, 0, sizeof(is_narrowest));
		} else {
			/* Rows that cannot be told apart are worse than a line that is too long. */
			return;
		}
	}
}

/* Prints the titles if `*cells` is NULL; otherwise moves it past the row. */
static void print_row(const struct eustall_table *table, struct eustall_screen *screen,
		      const char **cells)
{
	int start = GAP;
	for (int i = 0; table->columns[i].title; i++) {
		const struct eustall_column *column = &table->columns[i];
		const char *text = *cells ? *cells : column->title;
		enum eustall_style style = *cells ? column->style : EUSTALL_STYLE_FAINT;
		int width = table->widths[i];
		if (*cells)
			*cells += strlen(text) + 1;
		if (!width)
			continue;
		eustall_screen_move(screen, start);
		if (column->kind == EUSTALL_COLUMN_NUMBER)
			eustall_screen_put_right(screen, style, text, start + width);
		else if (column->kind == EUSTALL_COLUMN_NAME && eustall_text_columns(text) > width)
			eustall_screen_put_cut(
				screen, style,
				eustall_phrase_shortened(text, width, table->end_bytes[i]).text,
				width);
		else
			eustall_screen_put_cut(screen, style, text, width);
		start += width + GAP;
	}
	eustall_screen_end_line(screen);
}

void eustall_table_print(struct eustall_table *table, struct eustall_screen *screen)
{
	screen->out_of_memory |= table->cells.failed;
	if (!table->rows || table->cells.failed)
		return;
	fit(table, screen->columns);
	screen->out_of_memory |= table->cells.failed;
	const char *cells = NULL;
	print_row(table, screen, &cells);
	cells = (const char *)table->cells.data;
	for (int64_t row = 0; row < table->rows; row++)
		print_row(table, screen, &cells);
}

void eustall_table_deinit(struct eustall_table *table)
{
	eustall_buffer_deinit(&table->cells);
}
