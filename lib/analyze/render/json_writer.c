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

static void begin_value(struct eustall_json *json, const char *key)
{
	if (json->needs_comma)
		putc_unlocked(',', json->out);
	json->needs_comma = true;
	break_line(json, json->depth);
	if (!key)
		return;
	putc_unlocked('"', json->out);
	fputs_unlocked(key, json->out);
	fputs_unlocked(!json->for_html && json->depth <= BROKEN_LEVELS ? "\": " : "\":", json->out);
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

bool eustall_json_begin_array_if(struct eustall_json *json, const char *key, bool is_known)
{
	(is_known ? eustall_json_begin_array : eustall_json_null)(json, key);
	return is_known;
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
	if (value == EUSTALL_NULL)
		fputs_unlocked("null", json->out);
	else
		fprintf(json->out, "%" PRId64, value);
}

void eustall_json_hex(struct eustall_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	if (value == EUSTALL_NULL)
		fputs_unlocked("null", json->out);
	else
		fprintf(json->out, "\"0x%" PRIx64 "\"", (uint64_t)value);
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

void eustall_json_sums(struct eustall_json *json, const struct eustall_sums *sums)
{
	eustall_json_int(json, "samples", sums->samples);
	eustall_json_begin_object(json, "reasons");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		eustall_json_int(json, eustall_reasons[reason].name,
				 eustall_count_of(sums, reason));
	eustall_json_end_object(json);
}

bool eustall_json_begin_row(struct eustall_json *json, const void *row)
{
	bool has_row = eustall_rows_next(row);
	if (has_row)
		eustall_json_begin_object(json, NULL);
	else
		eustall_json_end_array(json);
	return has_row;
}

struct eustall_error *eustall_json_finish(struct eustall_json *json)
{
	if (!json->for_html)
		fputc('\n', json->out);
	return json->out_of_memory ? eustall_error_nomem() : NULL;
}
