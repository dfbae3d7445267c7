/*
 * What each kernel needs from the GPU, from the YAML text in the section .ze_info. A trace has only
 * the keys that reduce/ze_info.c keeps.
 */
#include <limits.h>
#include <yaml.h>

#include "base/chars.h"
#include "symbols/zebin.h"

/* The "spill size" of a kernel with indirect calls: room for a stack of unknown depth. */
#define RESERVED_STACK_BYTES (128 << 10)

/* The text is followed event by event: a tree of it would take many times its size. */
struct reader {
	struct eustall_zebin *zebin;
	struct level {
		bool is_mapping;
		bool has_key;
		char key[32];
		/** Scalars so far, in a list. */
		int count;
	} levels[EUSTALL_MAX_ZE_INFO_DEPTH];
	int depth;
	/** The lists of payload_arguments, whose indexes stand in their place. */
	EUSTALL_ARRAY(struct eustall_chars) payloads;
	struct eustall_buffer text;
	/* These describe the entry of "kernels" that is being read. */
	struct eustall_zebin_kernel *kernel;
	union eustall_quantity_values resources;
	struct eustall_chars payload_text;
	bool has_private_size;
	bool has_stack_calls;
	/** Older compilers give only a buffer that holds both spills and private memory. */
	bool has_shared_buffer;
	bool buffer_is_for_spills;
	int buffer_bytes;
};

static void reader_deinit(struct reader *reader)
{
	free(reader->payloads.items);
	eustall_buffer_deinit(&reader->text);
}

/* Levels: 0 the document, 1 the list of kernels, 2 a kernel, 3 and 4 its parts. */
static bool is_under(const struct reader *reader, int level, const char *key)
{
	return reader->depth > level && strcmp(reader->levels[level].key, key) == 0;
}

int eustall_ze_info_number(const char *text)
{
	struct eustall_chars rest = eustall_chars_of(text);
	uint64_t value;
	bool valid = eustall_chars_number(&rest, 10, &value) && rest.start == rest.end;
	return valid && value <= INT_MAX ? (int)value : -1;
}

static void read_environment(struct reader *reader, const char *value)
{
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (eustall_quantities[i].ze_info_key &&
		    is_under(reader, 3, eustall_quantities[i].ze_info_key))
			reader->resources.of[i] = eustall_ze_info_number(value);
	if (is_under(reader, 3, "private_size"))
		reader->has_private_size = true;
	else if (is_under(reader, 3, "has_stack_calls"))
		reader->has_stack_calls = strcmp(value, "true") == 0;
}

static void read_value(struct reader *reader, const char *value)
{
	if (!is_under(reader, 0, "kernels"))
		return;
	if (reader->depth == 3 && is_under(reader, 2, "name")) {
		reader->kernel = eustall_zebin_find(reader->zebin, value);
	} else if (reader->depth == 3 && is_under(reader, 2, "payload_arguments")) {
		size_t index = (size_t)eustall_ze_info_number(value);
		if (index < reader->payloads.count)
			reader->payload_text = reader->payloads.items[index];
	} else if (reader->depth == 4 && is_under(reader, 2, "execution_env")) {
		read_environment(reader, value);
	} else if (reader->depth == 5 && is_under(reader, 3, "required_work_group_size")) {
		int64_t *sizes[] = { &reader->resources.group_x, &reader->resources.group_y,
				     &reader->resources.group_z };
		if (reader->levels[4].count < 3)
			*sizes[reader->levels[4].count++] = eustall_ze_info_number(value) ?: -1;
	} else if (is_under(reader, 2, "per_thread_memory_buffers")) {
		if (is_under(reader, 4, "size"))
			reader->buffer_bytes = eustall_ze_info_number(value);
		reader->buffer_is_for_spills |= strcmp(value, "spill_fill_space") == 0;
		reader->has_shared_buffer |= strcmp(value, "single_space") == 0;
	}
}

static void finish_kernel(struct reader *reader)
{
	union eustall_quantity_values *resources = &reader->resources;
	const struct eustall_family *family = reader->zebin->family;
	/* Intel's compiler leaves out a zero, but a shader lacks what Mesa did not tell. */
	if (resources->stage <= 0) {
		resources->stage = -1;
		resources->local_memory_bytes = EUSTALL_MAX(resources->local_memory_bytes, 0);
		if (!reader->has_shared_buffer || reader->has_private_size)
			resources->spill_bytes = EUSTALL_MAX(resources->spill_bytes, 0);
	}
	if (reader->has_stack_calls && resources->spill_bytes >= RESERVED_STACK_BYTES)
		resources->spill_bytes = -1;
	if (resources->threads_per_eu <= 0 && resources->registers > 0 && family)
		resources->threads_per_eu =
			eustall_resident_threads(resources->registers, family->threads_per_eu);
	if (!reader->kernel)
		return;
	reader->kernel->resources = *resources;
	reader->kernel->payload_text = reader->payload_text;
}

static bool enter(struct reader *reader, bool is_mapping)
{
	if (reader->depth == EUSTALL_MAX_ZE_INFO_DEPTH)
		return false;
	reader->levels[reader->depth++] = (struct level){ .is_mapping = is_mapping };
	if (reader->depth == 3) {
		/* The entry of a bare kernel has no name, since YAML cannot hold every one. */
		reader->kernel =
			reader->zebin->kernels.count == 1 ? reader->zebin->kernels.items : NULL;
		reader->resources = eustall_quantities_unknown();
		reader->payload_text = (struct eustall_chars){ 0 };
		reader->has_private_size = reader->has_stack_calls = reader->has_shared_buffer =
			false;
	} else if (reader->depth == 5) {
		reader->buffer_is_for_spills = false;
		reader->buffer_bytes = -1;
	}
	return true;
}

static void leave(struct reader *reader)
{
	if (reader->depth == 5 && reader->buffer_is_for_spills && reader->resources.spill_bytes < 0)
		reader->resources.spill_bytes = reader->buffer_bytes;
	if (reader->depth == 3)
		finish_kernel(reader);
	if (--reader->depth > 0)
		reader->levels[reader->depth - 1].has_key = false;
}

static void read_scalar(struct reader *reader, const char *text)
{
	struct level *level = &reader->levels[reader->depth - 1];
	if (level->has_key || !level->is_mapping)
		read_value(reader, text);
	else
		snprintf(level->key, sizeof(level->key), "%s", text);
	level->has_key = level->is_mapping && !level->has_key;
}

/* False when there is nothing more to learn. */
static bool follow(struct reader *reader, const yaml_event_t *event)
{
	switch (event->type) {
	case YAML_STREAM_START_EVENT:
	case YAML_DOCUMENT_START_EVENT:
		return true;
	case YAML_MAPPING_START_EVENT:
	case YAML_SEQUENCE_START_EVENT:
		return enter(reader, event->type == YAML_MAPPING_START_EVENT);
	case YAML_MAPPING_END_EVENT:
	case YAML_SEQUENCE_END_EVENT:
		leave(reader);
		return reader->depth > 1 || (reader->depth == 1 && !is_under(reader, 0, "kernels"));
	case YAML_SCALAR_EVENT:
		if (reader->depth)
			read_scalar(reader, (const char *)event->data.scalar.value);
		return true;
	default:
		return false;
	}
}

static int is_blank(int character)
{
	return character == ' ';
}

static int is_indentation(int character)
{
	return character == ' ' || character == '-';
}

/* False if it was the last. */
static bool skip_line(struct eustall_chars *text)
{
	const char *end = memchr(text->start, '\n', eustall_chars_size(*text));
	text->start = end ? end + 1 : text->end;
	return end;
}

/* Consume the rest of a key's line, and the lines that are deeper or are items of its list. */
static struct eustall_chars take_value(struct eustall_chars *text, size_t indent)
{
	const char *start = text->start;
	while (skip_line(text)) {
		struct eustall_chars line = *text;
		size_t depth = eustall_chars_size(eustall_chars_take(&line, is_blank));
		unsigned char first = eustall_chars_peek(line);
		if (depth <= indent && first != '\n' && first != '\r' &&
		    (depth < indent || first != '-'))
			break;
	}
	return (struct eustall_chars){ start, text->start };
}

/*
 * The lists of payload_arguments are most of the text, and few kernels need theirs. Even passing
 * over them would take libyaml longer than the rest of a report, so they are cut out by their
 * indentation.
 */
static struct eustall_error *cut_out_payloads(struct reader *reader, struct eustall_chars text)
{
	const char *copied = text.start;
	while (text.start < text.end) {
		size_t indent = eustall_chars_size(eustall_chars_take(&text, is_indentation));
		if (!eustall_chars_skip(&text, "payload_arguments:")) {
			skip_line(&text);
			continue;
		}
		char index[24];
		eustall_buffer_put(&reader->text, copied, (size_t)(text.start - copied));
		eustall_buffer_put(
			&reader->text, index,
			(size_t)snprintf(index, sizeof(index), " %zu\n", reader->payloads.count));
		struct eustall_chars list = take_value(&text, indent);
		EUSTALL_TRY(EUSTALL_APPEND(&reader->payloads, list));
		copied = text.start;
	}
	eustall_buffer_put(&reader->text, copied, (size_t)(text.end - copied));
	eustall_buffer_put(&reader->text, "\n", 1);
	return eustall_buffer_check(&reader->text);
}

struct eustall_error *eustall_zebin_read_resources(struct eustall_zebin *zebin)
{
	if (!zebin->ze_info)
		return NULL;
	const char *text = zebin->ze_info->d_buf;
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = { .zebin = zebin };
	EUSTALL_TRY(cut_out_payloads(
		&reader,
		(struct eustall_chars){ text, text + strnlen(text, zebin->ze_info->d_size) }));
	yaml_parser_t parser;
	if (!yaml_parser_initialize(&parser))
		return eustall_error_nomem();
	yaml_parser_set_input_string(&parser, reader.text.data, reader.text.size);

	yaml_event_t event;
	for (bool more = true; more && yaml_parser_parse(&parser, &event);) {
		more = follow(&reader, &event);
		yaml_event_delete(&event);
	}
	bool out_of_memory = parser.error == YAML_MEMORY_ERROR;
	yaml_parser_delete(&parser);
	return out_of_memory ? eustall_error_nomem() : NULL;
}
