#include "render/text/table.h"

#include <string.h>

#define GAP 2
/* Less than this says nothing, so such a column is dropped instead. */
#define MIN_TEXT_COLUMNS 14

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

static void fit(struct eustall_table *table, int columns)
{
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
			if (table->columns[i].kind != EUSTALL_COLUMN_TEXT || !table->widths[i])
				continue;
			last = i;
			if (widest < 0 || table->widths[i] >= table->widths[widest])
				widest = i;
		}
		if (widest < 0)
			return;
		if (table->widths[widest] > MIN_TEXT_COLUMNS) {
			table->widths[widest]--;
			total--;
		} else {
			total -= GAP + table->widths[last];
			table->widths[last] = 0;
		}
	}
}

/* Prints the titles if `*cells` is NULL; otherwise moves it past the row. */
static void print_row(const struct eustall_table *table, struct eustall_page *page,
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
		eustall_page_move(page, start);
		if (column->kind == EUSTALL_COLUMN_NUMBER)
			eustall_page_put_right(page, style, text, start + width);
		else
			eustall_page_put_cut(page, style, text, width);
		start += width + GAP;
	}
	eustall_page_end_line(page);
}

void eustall_table_print(struct eustall_table *table, struct eustall_page *page)
{
	page->out_of_memory |= table->cells.failed;
	if (!table->rows || table->cells.failed)
		return;
	fit(table, page->columns);
	const char *cells = NULL;
	print_row(table, page, &cells);
	cells = (const char *)table->cells.data;
	for (int64_t row = 0; row < table->rows; row++)
		print_row(table, page, &cells);
}

void eustall_table_deinit(struct eustall_table *table)
{
	eustall_buffer_deinit(&table->cells);
}
