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

static void write_cell(struct eustall_html *page, const struct eustall_field *field,
		       const void *row, size_t max_text_bytes)
{
	const void *value = (const char *)row + field->offset;
	const struct eustall_sums *sums = value;
	switch (field->type) {
	case EUSTALL_FIELD_INTEGER:
		eustall_json_int(&page->json, NULL, *(const int64_t *)value);
		break;
	case EUSTALL_FIELD_FLAG:
		eustall_json_bool(&page->json, NULL, *(const bool *)value);
		break;
	case EUSTALL_FIELD_REAL:
		eustall_json_real(&page->json, NULL, *(const double *)value);
		break;
	case EUSTALL_FIELD_TEXT:
		eustall_html_text(page, NULL, *(const char *const *)value, max_text_bytes);
		break;
	case EUSTALL_FIELD_SUMS:
		eustall_json_int(&page->json, NULL, sums->samples);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			eustall_json_int(&page->json, NULL, eustall_count_of(sums, reason));
	}
}

/* `fields` is NULL for a table without rows. */
static void begin_table(struct eustall_json *json, const char *key,
			const struct eustall_field *fields)
{
	eustall_json_begin_object(json, key);
	eustall_json_begin_array(json, "columns");
	for (const struct eustall_field *field = fields; field && field->name; field++) {
		bool is_sums = field->type == EUSTALL_FIELD_SUMS;
		eustall_json_text(json, NULL, is_sums ? "samples" : field->name);
		for (int reason = 0; is_sums && reason < EUSTALL_REASON_COUNT; reason++)
			eustall_json_text(json, NULL, eustall_reasons[reason].name);
	}
	eustall_json_end_array(json);
	eustall_json_begin_array(json, "rows");
}

static void end_table(struct eustall_json *json, bool is_complete)
{
	eustall_json_end_array(json);
	eustall_json_bool(json, "complete", is_complete);
	eustall_json_end_object(json);
}

int64_t eustall_html_table(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			   size_t max_text_bytes, const void *selection)
{
	EUSTALL_ROWS(row) = selection;
	bool has_row = eustall_rows_next(row);
	const struct eustall_field *fields = has_row ? eustall_rows_type(row)->fields : NULL;
	int64_t count = 0;
	begin_table(&page->json, key, fields);
	for (; has_row && page->size_bytes < ceiling_bytes; count++) {
		eustall_json_begin_array(&page->json, NULL);
		for (const struct eustall_field *field = fields; field->name; field++)
			write_cell(page, field, row, max_text_bytes);
		eustall_json_end_array(&page->json);
		has_row = eustall_rows_next(row);
	}
	end_table(&page->json, !has_row);
	return count;
}

void eustall_html_texts(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			char *const *texts, size_t count)
{
	size_t written = 0;
	begin_table(&page->json, key,
		    (const struct eustall_field[]){ { "text", EUSTALL_FIELD_TEXT }, { 0 } });
	for (; written < count && page->size_bytes < ceiling_bytes; written++) {
		eustall_json_begin_array(&page->json, NULL);
		eustall_html_text(page, NULL, texts[written], EUSTALL_HTML_TEXT_BYTES);
		eustall_json_end_array(&page->json);
	}
	end_table(&page->json, written == count);
}
