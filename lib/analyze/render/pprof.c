/* A profile for pprof: protocol buffers, gzipped. Their fields may come in any order. */
#include <zlib.h>

#include "base/chars.h"
#include "base/intern.h"
#include "base/text.h"
#include "judge/flames.h"
#include "judge/trust.h"
#include "render/report.h"
#include "store/run.h"

#define VARINT_BYTES 10
#define FLUSH_BYTES (64 << 10)
#define WINDOW_BITS_WITH_GZIP (15 + 16)

/* The numbers of the fields in profile.proto. */
enum {
	SAMPLE_TYPE = 1,
	SAMPLE = 2,
	LOCATION = 4,
	FUNCTION = 5,
	STRING = 6,
	COMMENT = 13
};
enum {
	ID = 1,
	FUNCTION_NAME = 2,
	FUNCTION_FILE = 4,
	LOCATION_LINE = 4,
	LINE_NUMBER = 2,
	VALUE = 2,
	LABEL = 3
};

/* A part of the last flame's stack, which the next flame often has too. */
struct frames {
	struct eustall_buffer text;
	/* As fields of a sample. */
	struct eustall_buffer locations;
};

struct profile {
	FILE *out;
	z_stream deflater;
	struct eustall_buffer pending;
	/* A message that is being made, and one within it. */
	struct eustall_buffer message, inner;
	struct eustall_intern strings, functions, locations;
	struct frames cpu, gpu;
	EUSTALL_ARRAY(uint32_t) stack;
	/* Each is encoded when it is first needed. */
	struct eustall_buffer reason_labels[EUSTALL_REASON_COUNT], estimated_label;
};

static void frames_deinit(struct frames *frames)
{
	eustall_buffer_deinit(&frames->text);
	eustall_buffer_deinit(&frames->locations);
}

static void profile_deinit(struct profile *profile)
{
	deflateEnd(&profile->deflater);
	eustall_buffer_deinit(&profile->pending);
	eustall_buffer_deinit(&profile->message);
	eustall_buffer_deinit(&profile->inner);
	eustall_intern_deinit(&profile->strings);
	eustall_intern_deinit(&profile->functions);
	eustall_intern_deinit(&profile->locations);
	frames_deinit(&profile->cpu);
	frames_deinit(&profile->gpu);
	free(profile->stack.items);
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		eustall_buffer_deinit(&profile->reason_labels[reason]);
	eustall_buffer_deinit(&profile->estimated_label);
}

/* The numbers of all our fields are below 16, so each key takes one byte. */
static void put_key_and_varint(struct eustall_buffer *buffer, unsigned key, uint64_t value)
{
	uint8_t *end = eustall_buffer_reserve(buffer, 1 + VARINT_BYTES);
	if (!end)
		return;
	*end++ = (uint8_t)key;
	for (; value >= 0x80; value >>= 7)
		*end++ = (uint8_t)(value | 0x80);
	*end++ = (uint8_t)value;
	buffer->size = (size_t)(end - buffer->data);
}

static void put_number(struct eustall_buffer *buffer, unsigned field, uint64_t value)
{
	put_key_and_varint(buffer, field << 3, value);
}

static void put_fields(struct eustall_buffer *buffer, const struct eustall_buffer *fields)
{
	eustall_buffer_put(buffer, fields->data, fields->size);
	buffer->failed |= fields->failed;
}

static void move_message(struct eustall_buffer *buffer, unsigned field,
			 struct eustall_buffer *message)
{
	put_key_and_varint(buffer, field << 3 | 2, message->size);
	put_fields(buffer, message);
	message->size = 0;
}

static struct eustall_error *flush(struct profile *profile, int mode)
{
	EUSTALL_TRY(eustall_buffer_check(&profile->pending));
	profile->deflater.next_in = profile->pending.data;
	profile->deflater.avail_in = (uInt)profile->pending.size;
	do {
		uint8_t packed[16 << 10];
		profile->deflater.next_out = packed;
		profile->deflater.avail_out = sizeof(packed);
		deflate(&profile->deflater, mode);
		fwrite(packed, 1, sizeof(packed) - profile->deflater.avail_out, profile->out);
	} while (!profile->deflater.avail_out);
	profile->pending.size = 0;
	return NULL;
}

static struct eustall_error *add_string(struct profile *profile, struct eustall_chars text,
					uint32_t *ret)
{
	uint32_t count = eustall_intern_count(&profile->strings);
	EUSTALL_TRY(
		eustall_intern_add(&profile->strings, text.start, eustall_chars_size(text), ret));
	if (*ret < count)
		return NULL;
	while (eustall_chars_size(text)) {
		struct eustall_chars piece = eustall_text_take_printable(&text);
		eustall_buffer_put(&profile->inner, piece.start, eustall_chars_size(piece));
	}
	move_message(&profile->pending, STRING, &profile->inner);
	return NULL;
}

/* A value type and a label are both two strings. */
static struct eustall_error *put_pair(struct profile *profile, struct eustall_buffer *buffer,
				      unsigned field, const char *first, const char *second)
{
	uint32_t numbers[2];
	EUSTALL_TRY(add_string(profile, eustall_chars_of(first), &numbers[0]));
	EUSTALL_TRY(add_string(profile, eustall_chars_of(second), &numbers[1]));
	put_number(&profile->inner, 1, numbers[0]);
	put_number(&profile->inner, 2, numbers[1]);
	move_message(buffer, field, &profile->inner);
	return NULL;
}

static struct eustall_error *push_frame(struct profile *profile, struct eustall_chars name,
					struct eustall_chars file, uint64_t line)
{
	uint32_t strings[2], function, location;
	uint32_t function_count = eustall_intern_count(&profile->functions),
		 location_count = eustall_intern_count(&profile->locations);
	EUSTALL_TRY(add_string(profile, name, &strings[0]));
	EUSTALL_TRY(add_string(profile, file, &strings[1]));
	EUSTALL_TRY(eustall_intern_add(&profile->functions, strings, sizeof(strings), &function));
	if (function == function_count) {
		put_number(&profile->message, ID, function + 1);
		put_number(&profile->message, FUNCTION_NAME, strings[0]);
		put_number(&profile->message, FUNCTION_FILE, strings[1]);
		move_message(&profile->pending, FUNCTION, &profile->message);
	}
	const uint64_t key[] = { function, line };
	EUSTALL_TRY(eustall_intern_add(&profile->locations, key, sizeof(key), &location));
	if (location == location_count) {
		put_number(&profile->inner, ID, function + 1);
		put_number(&profile->inner, LINE_NUMBER, line);
		put_number(&profile->message, ID, location + 1);
		move_message(&profile->message, LOCATION_LINE, &profile->inner);
		move_message(&profile->pending, LOCATION, &profile->message);
	}
	return EUSTALL_APPEND(&profile->stack, location + 1);
}

static struct eustall_error *push_cpu_frame(struct profile *profile, struct eustall_chars *rest)
{
	struct eustall_chars fields = eustall_chars_until(rest, "\n");
	struct eustall_chars name = eustall_chars_until(&fields, "\t"),
			     file = eustall_chars_until(&fields, "\t");
	uint64_t line;
	return push_frame(profile, name, file, eustall_chars_number(&fields, 10, &line) ? line : 0);
}

static struct eustall_error *push_gpu_frame(struct profile *profile, struct eustall_chars *rest)
{
	return push_frame(profile, eustall_chars_until(rest, ";"), eustall_chars_of(""), 0);
}

static struct eustall_error *
set_frames(struct profile *profile, struct frames *frames, const char *text,
	   struct eustall_error *(*push)(struct profile *profile, struct eustall_chars *rest))
{
	if (frames->text.size && strcmp((const char *)frames->text.data, text) == 0)
		return NULL;
	frames->text.size = frames->locations.size = 0;
	eustall_buffer_put(&frames->text, text, strlen(text) + 1);
	for (struct eustall_chars rest = eustall_chars_of(text); eustall_chars_size(rest);)
		EUSTALL_TRY(push(profile, &rest));
	while (profile->stack.count)
		put_number(&frames->locations, ID, profile->stack.items[--profile->stack.count]);
	return eustall_buffer_check(&frames->text);
}

static struct eustall_error *put_label(struct profile *profile, struct eustall_buffer *label,
				       const char *key, const char *value)
{
	if (!label->size)
		EUSTALL_TRY(put_pair(profile, label, LABEL, key, value));
	put_fields(&profile->message, label);
	return NULL;
}

static struct eustall_error *put_flame(void *context, const struct eustall_flame *flame)
{
	struct profile *profile = context;
	EUSTALL_TRY(set_frames(profile, &profile->cpu, flame->cpu_frames, push_cpu_frame));
	EUSTALL_TRY(set_frames(profile, &profile->gpu, flame->gpu_frames, push_gpu_frame));
	put_fields(&profile->message, &profile->gpu.locations);
	put_fields(&profile->message, &profile->cpu.locations);
	put_number(&profile->message, VALUE, flame->samples);
	EUSTALL_TRY(put_label(profile, &profile->reason_labels[flame->reason], "reason",
			      eustall_reasons[flame->reason].name));
	if (flame->is_estimated)
		EUSTALL_TRY(put_label(profile, &profile->estimated_label, "stack", "estimated"));
	move_message(&profile->pending, SAMPLE, &profile->message);
	return profile->pending.size > FLUSH_BYTES ? flush(profile, Z_NO_FLUSH) : NULL;
}

static struct eustall_error *put_comment(struct profile *profile, const char *text)
{
	uint32_t number;
	EUSTALL_TRY(add_string(profile, eustall_chars_of(eustall_or_empty(text)), &number));
	put_number(&profile->pending, COMMENT, number);
	return NULL;
}

static struct eustall_error *write_report(struct eustall_run_view *run,
					  const struct eustall_report_options *options, FILE *out)
{
	struct eustall_store *store = run->store;
	struct profile profile EUSTALL_CLEANUP(profile_deinit) = { out };
	if (deflateInit2(&profile.deflater, Z_BEST_SPEED, Z_DEFLATED, WINDOW_BITS_WITH_GZIP,
			 MAX_MEM_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
		return eustall_error_nomem();
	uint32_t empty;
	EUSTALL_TRY(add_string(&profile, eustall_chars_of(""), &empty));
	EUSTALL_TRY(put_pair(&profile, &profile.pending, SAMPLE_TYPE, "samples", "count"));
	EUSTALL_FOR_EACH(note, eustall_select_notes(store))
		EUSTALL_TRY(put_comment(&profile, note->text));
	struct eustall_trust trust EUSTALL_CLEANUP(eustall_trust_deinit) = { 0 };
	EUSTALL_TRY(eustall_trust_collect(store, &trust));
	for (size_t i = 0; i < trust.statements.count; i++)
		if (trust.statements.items[i].severity == EUSTALL_SEVERITY_WARNING)
			EUSTALL_TRY(put_comment(&profile, trust.statements.items[i].text));
	EUSTALL_TRY(eustall_visit_flames(run, options->by, put_flame, &profile));
	return flush(&profile, Z_FINISH);
}

const struct eustall_report eustall_pprof_report = { write_report, eustall_report_needs_all };
