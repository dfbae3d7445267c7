/* The printers of gpu/quantities.h. */
#include <inttypes.h>

#include "render/text/sections.h"

/* The quantity at a position in the order of text. */
static int quantity_at(int position)
{
	for (enum eustall_printer printer = 0; printer < EUSTALL_PRINTERS; printer++)
		for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
			if (eustall_quantities[i].printer == printer && position-- == 0)
				return i;
	return 0;
}

/* Empty if there is nothing to say. */
static struct eustall_phrase print(const union eustall_quantity_values *values, int quantity,
				   bool in_words)
{
	int64_t value = values->of[quantity];
	enum eustall_printer printer = eustall_quantities[quantity].printer;
	if (value < 0 || (printer == EUSTALL_PRINT_BYTES && !value))
		return (struct eustall_phrase){ "" };
	if (printer == EUSTALL_PRINT_PART) {
		int64_t whole =
			quantity + 1 < EUSTALL_QUANTITY_COUNT ? values->of[quantity + 1] : -1;
		return whole < 0 ? (struct eustall_phrase){ "" }
				 : eustall_phrase("%" PRId64 "%s%" PRId64, value,
						  in_words ? " of " : "/", whole);
	}
	return eustall_phrase("%s", printer == EUSTALL_PRINT_BYTES && !in_words
					    ? eustall_format_size((uint64_t)value).text
					    : eustall_phrase_count(value).text);
}

void eustall_text_quantity_columns(struct eustall_table *table)
{
	struct eustall_column *column = table->columns;
	while (column->title)
		column++;
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++) {
		const char *heading = eustall_quantities[quantity_at(i)].text_heading;
		if (heading)
			*column++ = (struct eustall_column){ heading, EUSTALL_COLUMN_NUMBER };
	}
}

void eustall_text_quantity_cells(struct eustall_table *table,
				 const struct eustall_kernel_total_row *kernel)
{
	union eustall_quantity_values values = eustall_kernel_quantities(kernel);
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++) {
		int quantity = quantity_at(i);
		if (eustall_quantities[quantity].text_heading)
			eustall_table_add(table, print(&values, quantity, false).text);
	}
}

struct eustall_phrase eustall_text_quantities(const struct eustall_kernel_total_row *kernel)
{
	union eustall_quantity_values values = eustall_kernel_quantities(kernel);
	struct eustall_phrase text = { "" };
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++) {
		int quantity = quantity_at(i);
		const char *const *words = eustall_quantities[quantity].words;
		struct eustall_phrase number = print(&values, quantity, true);
		if (words[0] && *number.text)
			eustall_phrase_append(&text, "%s%s%s%s", *text.text ? ", " : "", words[0],
					      number.text, words[1]);
	}
	return text;
}
