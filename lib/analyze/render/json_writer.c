#include "render/json_writer.h"

#include <cJSON.h>
#include <inttypes.h>
#include <string.h>

#include "base/text.h"

/* Members of the top object and of its children get a line each; deeper ones share a line. */
#define BROKEN_LEVELS 2

static void break_line(struct eustall_json *json, int indent)
{
	if (!json->for_html && json->depth > 0 && json->depth <= BROKEN_LEVELS)
		fprintf(json->out, "\n%*s", 2 * indent, "");
}

static void begin_member(struct eustall_json *json, const char *key, size_t key_length)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	json->needs_comma = true;
	break_line(json, json->depth);
	if (!key)
		return;
	putc_unlocked('"', json->out);
	fwrite_unlocked(key, 1, key_length, json->out);
	fputs_unlocked(!json->for_html && json->depth <= BROKEN_LEVELS ? "\": " : "\":", json->out);
}

static void begin_value(struct eustall_json *json, const char *key)
{
	begin_member(json, key, key ? strlen(key) : 0);
}

static void open_container(struct eustall_json *json, char bracket)
{
	putc_unlocked(bracket, json->out);
	json->depth++;
	json->needs_comma = false;
}

static void close_container(struct eustall_json *json, char bracket)
{
	if (json->needs_comma)
		break_line(json, json->depth - 1);
	putc_unlocked(bracket, json->out);
	json->depth--;
	json->needs_comma = true;
}

void eustall_json_begin_object(struct eustall_json *json, const char *key)
{
	begin_value(json, key);
	open_container(json, '{');
}

void eustall_json_end_object(struct eustall_json *json)
{
	close_container(json, '}');
}

void eustall_json_begin_array(struct eustall_json *json, const char *key)
{
	begin_value(json, key);
	open_container(json, '[');
}

void eustall_json_end_array(struct eustall_json *json)
{
	close_container(json, ']');
}

void eustall_json_null(struct eustall_json *json, const char *key)
{
	begin_value(json, key);
	fputs_unlocked("null", json->out);
}

void eustall_json_bool(struct eustall_json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs_unlocked(value ? "true" : "false", json->out);
}

/* cJSON holds numbers as doubles, which would round counts above 2^53. */
void eustall_json_int(struct eustall_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void eustall_json_hex(struct eustall_json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}

/* Takes the item. cJSON leaves "<" and the C1 controls, which steer a terminal, unescaped. */
static void put_item(struct eustall_json *json, const char *key, cJSON *item)
{
	char *printed EUSTALL_AUTO(free) = item ? cJSON_PrintUnformatted(item) : NULL;
	cJSON_Delete(item);
	if (!printed) {
		json->out_of_memory = true;
		return;
	}
	begin_value(json, key);
	for (const unsigned char *byte = (unsigned char *)printed; *byte; byte++) {
		if (byte[0] == 0xc2 && byte[1] < 0xa0)
			fprintf(json->out, "\\u%04x", *++byte);
		else if (*byte == '<' && json->for_html)
			fputs_unlocked("\\u003c", json->out);
		else
			putc_unlocked(*byte, json->out);
	}
}

void eustall_json_real(struct eustall_json *json, const char *key, double value)
{
	put_item(json, key, cJSON_CreateNumber(value));
}

void eustall_json_text(struct eustall_json *json, const char *key, const char *text)
{
	if (!text) {
		eustall_json_null(json, key);
		return;
	}
	char *valid EUSTALL_AUTO(free) = eustall_text_to_utf8(text);
	put_item(json, key, valid ? cJSON_CreateStringReference(valid) : NULL);
}

void eustall_json_column(struct eustall_json *json, const char *key, struct eustall_query *row,
			 int column)
{
	switch (eustall_query_type(row, column)) {
	case EUSTALL_VALUE_NULL:
		eustall_json_null(json, key);
		break;
	case EUSTALL_VALUE_INTEGER:
		eustall_json_int(json, key, eustall_query_int(row, column));
		break;
	case EUSTALL_VALUE_REAL:
		eustall_json_real(json, key, eustall_query_real(row, column));
		break;
	case EUSTALL_VALUE_TEXT:
		eustall_json_text(json, key, eustall_query_text(row, column));
		break;
	}
}

static void put_member(struct eustall_json *json, const char *name, struct eustall_query *row,
		       int column)
{
	const char *mark = strchr(name, '?');
	if (!mark) {
		eustall_json_column(json, name, row, column);
		return;
	}
	begin_member(json, name, (size_t)(mark - name));
	const char *truth = eustall_query_int(row, column) ? "true" : "false";
	fputs_unlocked(eustall_query_is_null(row, column) ? "null" : truth, json->out);
}

void eustall_json_members(struct eustall_json *json, struct eustall_query *row, int first_column)
{
	const char *group = "";
	size_t group_length = 0;
	for (int column = first_column; column < eustall_query_column_count(row); column++) {
		const char *name = eustall_query_column_name(row, column);
		const char *dot = strchr(name, '.');
		size_t length = dot ? (size_t)(dot - name) : 0;
		if (length != group_length || strncmp(name, group, length) != 0) {
			if (group_length)
				close_container(json, '}');
			if (length) {
				begin_member(json, name, length);
				open_container(json, '{');
			}
			group = name;
			group_length = length;
		}
		put_member(json, dot ? dot + 1 : name, row, column);
	}
	if (group_length)
		close_container(json, '}');
}

void eustall_json_rows(struct eustall_json *json, const char *key, struct eustall_query *query)
{
	eustall_json_begin_array(json, key);
	while (eustall_query_next(query)) {
		eustall_json_begin_object(json, NULL);
		eustall_json_members(json, query, 0);
		eustall_json_end_object(json);
	}
	eustall_query_end(query);
	eustall_json_end_array(json);
}

struct eustall_error *eustall_json_finish(struct eustall_json *json)
{
	if (!json->for_html)
		fputc('\n', json->out);
	return json->out_of_memory ? eustall_error_nomem() : NULL;
}
