#include "render/html/page_data.h"

#include <string.h>

/* A failure stays in the error flag of `out`, where the caller of the report looks for it. */
static ssize_t count_and_write(void *cookie, const char *bytes, size_t size)
{
	struct eustall_html *page = cookie;
	page->size_bytes += (int64_t)size;
	fwrite(bytes, 1, size, page->out);
	return (ssize_t)size;
}

struct eustall_error *eustall_html_begin(struct eustall_html *page)
{
	FILE *counted = fopencookie(page, "w", (cookie_io_functions_t){ .write = count_and_write });
	if (!counted)
		return eustall_error_nomem();
	setvbuf(counted, page->buffer, _IOFBF, sizeof(page->buffer));
	page->json = (struct eustall_json){ .out = counted, .for_html = true };
	eustall_json_begin_object(&page->json, NULL);
	return NULL;
}

struct eustall_error *eustall_html_end(struct eustall_html *page)
{
	eustall_json_int(&page->json, "textsCut", page->texts_cut);
	eustall_json_end_object(&page->json);
	struct eustall_error *error = eustall_json_finish(&page->json);
	fclose(page->json.out);
	return error ? error : eustall_store_check(page->store);
}

void eustall_html_text(struct eustall_html *page, const char *key, const char *text,
		       size_t max_bytes)
{
	if (!text || strnlen(text, max_bytes + 1) <= max_bytes) {
		eustall_json_text(&page->json, key, text);
		return;
	}
	/* Not in the middle of a UTF-8 character. */
	int length = (int)max_bytes;
	for (int i = 0; i < 3 && (text[length] & 0xc0) == 0x80; i++)
		length--;
	char cut[EUSTALL_HTML_TEXT_BYTES + sizeof("…")];
	snprintf(cut, sizeof(cut), "%.*s…", length, text);
	eustall_json_text(&page->json, key, cut);
	page->texts_cut++;
}

static void write_row(struct eustall_html *page, struct eustall_query *row, size_t max_text_bytes)
{
	eustall_json_begin_array(&page->json, NULL);
	for (int column = 0; column < eustall_query_column_count(row); column++) {
		if (eustall_query_type(row, column) == EUSTALL_VALUE_TEXT)
			eustall_html_text(page, NULL, eustall_query_text(row, column),
					  max_text_bytes);
		else
			eustall_json_column(&page->json, NULL, row, column);
	}
	eustall_json_end_array(&page->json);
}

int64_t eustall_html_table(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			   size_t max_text_bytes, struct eustall_query *query)
{
	struct eustall_json *json = &page->json;
	bool has_row = eustall_query_next(query);
	eustall_json_begin_object(json, key);
	eustall_json_begin_array(json, "columns");
	for (int column = 0; has_row && column < eustall_query_column_count(query); column++)
		eustall_json_text(json, NULL, eustall_query_column_name(query, column));
	eustall_json_end_array(json);

	int64_t count = 0;
	eustall_json_begin_array(json, "rows");
	for (; has_row && page->size_bytes < ceiling_bytes; count++) {
		write_row(page, query, max_text_bytes);
		has_row = eustall_query_next(query);
	}
	eustall_json_end_array(json);
	eustall_json_bool(json, "complete", !has_row);
	eustall_json_end_object(json);
	eustall_query_end(query);
	return count;
}
