#include "render/html/page_data.h"

#include <string.h>

extern const char eustall_html_head[];
extern const char eustall_html_style[];

static struct eustall_error *
write_data(struct eustall_html *page,
	   struct eustall_error *(*write_members)(struct eustall_html *page))
{
	page->json = (struct eustall_json){ .out = page->out, .for_html = true };
	eustall_json_begin_object(&page->json, NULL);
	eustall_json_text(&page->json, "version", EUSTALL_VERSION);
	struct eustall_error *error = write_members(page);
	eustall_json_int(&page->json, "textsCut", page->texts_cut);
	eustall_json_end_object(&page->json);
	return error ?: eustall_json_finish(&page->json);
}

/* Write the template up to a marker. Returns what follows the marker. */
static const char *write_until(const char *template, const char *marker, FILE *out)
{
	const char *found = strstr(template, marker);
	fwrite(template, 1, (size_t)(found - template), out);
	return found + strlen(marker);
}

struct eustall_error *
eustall_html_write_page(struct eustall_html *page, const char *template, const char *script,
			struct eustall_error *(*write_members)(struct eustall_html *page))
{
	const char *rest = write_until(eustall_html_head, "@STYLE@", page->out);
	fputs(eustall_html_style, page->out);
	fputs(rest, page->out);
	rest = write_until(template, "@DATA@", page->out);
	EUSTALL_TRY(write_data(page, write_members));
	rest = write_until(rest, "@SCRIPT@", page->out);
	fputs(script, page->out);
	fputs(rest, page->out);
	return NULL;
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
	case EUSTALL_FIELD_ENUM:
		eustall_json_text(&page->json, NULL, eustall_enum_name(field, value));
		break;
	case EUSTALL_FIELD_SUMS:
		eustall_json_int(&page->json, NULL, sums->samples);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			eustall_json_int(&page->json, NULL, eustall_count_of(sums, reason));
	}
}

void eustall_html_begin_table(struct eustall_html *page, const char *key,
			      const struct eustall_row_type *type)
{
	struct eustall_json *json = &page->json;
	page->row_type = type;
	page->is_table_cut = false;
	eustall_json_begin_object(json, key);
	eustall_json_begin_array(json, "columns");
	for (const struct eustall_field *field = type ? type->fields : NULL; field && field->name;
	     field++) {
		bool is_sums = field->type == EUSTALL_FIELD_SUMS;
		eustall_json_text(json, NULL, is_sums ? "samples" : field->name);
		for (int reason = 0; is_sums && reason < EUSTALL_REASON_COUNT; reason++)
			eustall_json_text(json, NULL, eustall_reasons[reason].name);
	}
	eustall_json_end_array(json);
	eustall_json_begin_array(json, "rows");
}

bool eustall_html_row(struct eustall_html *page, int64_t ceiling_bytes, size_t max_text_bytes,
		      const void *row)
{
	page->is_table_cut |= eustall_html_size(page) >= ceiling_bytes;
	if (page->is_table_cut)
		return false;
	eustall_json_begin_array(&page->json, NULL);
	for (const struct eustall_field *field = page->row_type->fields; field->name; field++)
		write_cell(page, field, row, max_text_bytes);
	eustall_json_end_array(&page->json);
	return true;
}

void eustall_html_end_table(struct eustall_html *page)
{
	page->row_type = NULL;
	eustall_json_end_array(&page->json);
	eustall_json_bool(&page->json, "complete", !page->is_table_cut);
	eustall_json_end_object(&page->json);
}

int64_t eustall_html_table(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			   size_t max_text_bytes, const void *selection)
{
	EUSTALL_ROWS(row) = selection;
	bool has_row = eustall_rows_next(row);
	int64_t count = 0;
	/* A table without rows needs no columns. */
	eustall_html_begin_table(page, key, has_row ? eustall_rows_type(row) : NULL);
	for (; has_row && eustall_html_row(page, ceiling_bytes, max_text_bytes, row); count++)
		has_row = eustall_rows_next(row);
	eustall_html_end_table(page);
	return count;
}

EUSTALL_ROW(html_text, (const char *, text))

void eustall_html_texts(struct eustall_html *page, const char *key, int64_t ceiling_bytes,
			char *const *texts, size_t count)
{
	eustall_html_begin_table(page, key, eustall_html_text_type());
	for (size_t i = 0; i < count; i++)
		eustall_html_row(page, ceiling_bytes, EUSTALL_HTML_TEXT_BYTES,
				 &(struct eustall_html_text_row){ texts[i] });
	eustall_html_end_table(page);
}
