#include "render/json_writer.h"

#include <cJSON.h>
#include <math.h>

#include "base/text.h"
#include "render/decimal.h"

/* Members of the top object and of its children get a line each; deeper ones share a line. */
#define BROKEN_LEVELS 2

static bool breaks_lines(const struct eustall_json *json)
{
	return json->depth <= BROKEN_LEVELS && json->depth > 0 && !json->for_html;
}

static void break_line(struct eustall_json *json, int indent)
{
	eustall_sink_byte(&json->sink, '\n');
	while (indent--)
		eustall_sink_text(&json->sink, "  ");
}

static void begin_value(struct eustall_json *json, const char *key)
{
	struct eustall_sink *sink = &json->sink;
	sink->out = json->out;
	if (json->needs_comma)
		eustall_sink_byte(sink, ',');
	json->needs_comma = true;
	if (breaks_lines(json))
		break_line(json, json->depth);
	if (!key)
		return;
	eustall_sink_byte(sink, '"');
	eustall_sink_text(sink, key);
	eustall_sink_text(sink, "\":");
	if (breaks_lines(json))
		eustall_sink_byte(sink, ' ');
}

static void open_container(struct eustall_json *json, char bracket)
{
	eustall_sink_byte(&json->sink, bracket);
	json->depth++;
	json->needs_comma = false;
}

static void close_container(struct eustall_json *json, char bracket)
{
	if (json->needs_comma && breaks_lines(json))
		break_line(json, json->depth - 1);
	eustall_sink_byte(&json->sink, bracket);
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
	eustall_sink_text(&json->sink, "null");
}

void eustall_json_bool(struct eustall_json *json, const char *key, bool value)
{
	begin_value(json, key);
	eustall_sink_text(&json->sink, value ? "true" : "false");
}

/* cJSON holds numbers as doubles, which would round counts above 2^53. */
void eustall_json_int(struct eustall_json *json, const char *key, int64_t value)
{
	begin_value(json, key);
	if (value == EUSTALL_NULL)
		eustall_sink_text(&json->sink, "null");
	else
		eustall_sink_decimal(&json->sink, value);
}

void eustall_json_hex(struct eustall_json *json, const char *key, int64_t value)
{
	if (value == EUSTALL_NULL) {
		eustall_json_null(json, key);
		return;
	}
	begin_value(json, key);
	eustall_sink_byte(&json->sink, '"');
	eustall_sink_hex(&json->sink, (uint64_t)value);
	eustall_sink_byte(&json->sink, '"');
}

/* Takes the item. cJSON leaves "<" and the C1 controls, which steer a terminal, unescaped. */
static void put_item(struct eustall_json *json, cJSON *item)
{
	char *printed EUSTALL_AUTO(free) = item ? cJSON_PrintUnformatted(item) : NULL;
	cJSON_Delete(item);
	json->out_of_memory |= !printed;
	for (const unsigned char *byte = (unsigned char *)printed; byte && *byte; byte++) {
		bool is_c1 = byte[0] == 0xc2 && byte[1] < 0xa0;
		if (is_c1 || (*byte == '<' && json->for_html)) {
			char escape[8];
			byte += is_c1;
			snprintf(escape, sizeof(escape), "\\u%04x", *byte);
			eustall_sink_text(&json->sink, escape);
		} else {
			eustall_sink_byte(&json->sink, (char)*byte);
		}
	}
}

void eustall_json_real(struct eustall_json *json, const char *key, double value)
{
	begin_value(json, key);
	if (!isfinite(value))
		eustall_sink_text(&json->sink, "null");
	else if (!eustall_put_decimal(&json->sink, value))
		put_item(json, cJSON_CreateNumber(value));
}

/* Without an early end, the compiler checks many bytes at a time. */
static bool needs_escapes(const struct eustall_json *json, const char *text, size_t size)
{
	unsigned char found = 0, also = json->for_html ? '<' : '"';
	for (size_t i = 0; i < size; i++) {
		unsigned char byte = (unsigned char)text[i];
		found |= (byte < ' ') | (byte > '~') | (byte == '"') | (byte == '\\') |
			 (byte == also);
	}
	return found;
}

void eustall_json_text(struct eustall_json *json, const char *key, const char *text)
{
	if (!text) {
		eustall_json_null(json, key);
		return;
	}
	begin_value(json, key);
	size_t size = strlen(text);
	if (needs_escapes(json, text, size)) {
		char *valid EUSTALL_AUTO(free) = eustall_text_to_utf8(text);
		put_item(json, valid ? cJSON_CreateStringReference(valid) : NULL);
		return;
	}
	eustall_sink_byte(&json->sink, '"');
	eustall_sink_bytes(&json->sink, text, size);
	eustall_sink_byte(&json->sink, '"');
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
		eustall_sink_byte(&json->sink, '\n');
	eustall_sink_flush(&json->sink);
	return json->out_of_memory ? eustall_error_nomem() : NULL;
}
