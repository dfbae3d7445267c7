/* A kernel's payload layout, from its list of payload_arguments in .ze_info. */
#include <yaml.h>

#include "symbols/zebin.h"

/* What Intel's runtime takes for a local argument that names none. */
#define DEFAULT_LOCAL_ALIGNMENT_BYTES 16

/* Numbers are -1 where they are missing or damaged. */
struct entry {
	enum eustall_parameter_kind kind;
	int offset, bytes, argument, source_offset, alignment_bytes;
	bool is_pointer, is_local, is_handle;
};

struct reader {
	EUSTALL_ARRAY(struct entry) entries;
	struct entry entry;
	/** 1 in the list, and 2 in an entry. */
	int depth;
	bool has_key;
	char key[32];
};

static void reader_deinit(struct reader *reader)
{
	free(reader->entries.items);
}

static enum eustall_parameter_kind kind_of(const char *type)
{
	static const struct {
		const char *type;
		enum eustall_parameter_kind kind;
	} kinds[] = {
		{ "arg_byvalue", EUSTALL_PARAMETER_VALUE },
		{ "arg_bypointer", EUSTALL_PARAMETER_POINTER },
		{ "buffer_address", EUSTALL_PARAMETER_POINTER },
		{ "buffer_offset", EUSTALL_PARAMETER_BUFFER_OFFSET },
		{ "const_base", EUSTALL_PARAMETER_CONSTANTS_POINTER },
		{ "global_base", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "printf_buffer", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "assert_buffer", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "sync_buffer", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "rt_global_buffer", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "implicit_arg_buffer", EUSTALL_PARAMETER_RUNTIME_POINTER },
		{ "private_base_stateless", EUSTALL_PARAMETER_PRIVATE_POINTER },
		{ "scratch_pointer", EUSTALL_PARAMETER_PRIVATE_POINTER },
		{ "indirect_data_pointer", EUSTALL_PARAMETER_PAYLOAD_POINTER },
		{ "local_size", EUSTALL_PARAMETER_GROUP_SIZE },
		{ "enqueued_local_size", EUSTALL_PARAMETER_GROUP_SIZE },
		{ "group_count", EUSTALL_PARAMETER_GROUP_COUNT },
		{ "global_size", EUSTALL_PARAMETER_GLOBAL_SIZE },
		{ "global_id_offset", EUSTALL_PARAMETER_GLOBAL_OFFSET },
		{ "work_dimensions", EUSTALL_PARAMETER_DIMENSIONS },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(kinds); i++)
		if (strcmp(type, kinds[i].type) == 0)
			return kinds[i].kind;
	return EUSTALL_PARAMETER_OTHER;
}

static void read_value(struct entry *entry, const char *key, const char *value)
{
	if (strcmp(key, "arg_type") == 0) {
		entry->kind = kind_of(value);
	} else if (strcmp(key, "offset") == 0) {
		entry->offset = eustall_ze_info_number(value);
	} else if (strcmp(key, "size") == 0) {
		entry->bytes = eustall_ze_info_number(value);
	} else if (strcmp(key, "arg_index") == 0) {
		entry->argument = eustall_ze_info_number(value);
	} else if (strcmp(key, "source_offset") == 0) {
		entry->source_offset = eustall_ze_info_number(value);
	} else if (strcmp(key, "slm_alignment") == 0) {
		entry->alignment_bytes = eustall_ze_info_number(value);
	} else if (strcmp(key, "is_ptr") == 0) {
		entry->is_pointer = strcmp(value, "true") == 0;
	} else if (strcmp(key, "addrmode") == 0) {
		entry->is_local = strcmp(value, "slm") == 0;
		entry->is_handle = !entry->is_local && strcmp(value, "stateless") != 0;
	}
}

static struct eustall_error *finish_entry(struct reader *reader)
{
	struct entry entry = reader->entry;
	/* An argument in a binding table takes no room. */
	if (entry.offset < 0 || entry.bytes <= 0)
		return NULL;
	if (entry.is_handle)
		entry.kind = EUSTALL_PARAMETER_OTHER;
	else if (entry.is_local && entry.kind == EUSTALL_PARAMETER_POINTER)
		entry.kind = EUSTALL_PARAMETER_LOCAL_POINTER;
	return EUSTALL_APPEND(&reader->entries, entry);
}

static struct eustall_error *follow(struct reader *reader, const yaml_event_t *event)
{
	if (event->type == YAML_MAPPING_START_EVENT || event->type == YAML_SEQUENCE_START_EVENT) {
		if (++reader->depth == 2)
			reader->entry = (struct entry){ .offset = -1, .argument = -1 };
	} else if (event->type == YAML_MAPPING_END_EVENT ||
		   event->type == YAML_SEQUENCE_END_EVENT) {
		reader->has_key = false;
		if (reader->depth-- == 2)
			return finish_entry(reader);
	} else if (event->type == YAML_SCALAR_EVENT && reader->depth == 2) {
		const char *text = (const char *)event->data.scalar.value;
		if (reader->has_key)
			read_value(&reader->entry, reader->key, text);
		else
			snprintf(reader->key, sizeof(reader->key), "%s", text);
		reader->has_key = !reader->has_key;
	}
	return NULL;
}

/* A damaged list gives no entries. */
static struct eustall_error *read_entries(struct reader *reader, struct eustall_chars text)
{
	yaml_parser_t parser EUSTALL_CLEANUP(yaml_parser_delete);
	if (!yaml_parser_initialize(&parser))
		return eustall_error_nomem();
	yaml_parser_set_input_string(&parser, (const unsigned char *)text.start,
				     (size_t)(text.end - text.start));
	while (reader->entries.count <= EUSTALL_MAX_PAYLOAD_BYTES &&
	       reader->depth <= EUSTALL_MAX_ZE_INFO_DEPTH) {
		yaml_event_t event EUSTALL_CLEANUP(yaml_event_delete);
		if (!yaml_parser_parse(&parser, &event))
			break;
		if (event.type == YAML_STREAM_END_EVENT)
			return NULL;
		EUSTALL_TRY(follow(reader, &event));
	}
	reader->entries.count = 0;
	return parser.error == YAML_MEMORY_ERROR ? eustall_error_nomem() : NULL;
}

static int compare_entries(const void *a, const void *b)
{
	return EUSTALL_COMPARE(((const struct entry *)a)->offset,
			       ((const struct entry *)b)->offset);
}

static bool is_sound(const struct reader *reader)
{
	int64_t end = 0;
	for (size_t i = 0; i < reader->entries.count; i++) {
		const struct entry *entry = &reader->entries.items[i];
		if (entry->offset < end || entry->source_offset < 0)
			return false;
		end = (int64_t)entry->offset + entry->bytes;
	}
	return end && end <= EUSTALL_MAX_PAYLOAD_BYTES;
}

struct eustall_error *eustall_zebin_read_payload(const struct eustall_zebin_kernel *kernel,
						 struct eustall_listing *listing)
{
	if (kernel->payload_text.start == kernel->payload_text.end ||
	    kernel->resources.inline_payload_bytes > EUSTALL_MAX_PAYLOAD_BYTES)
		return NULL;
	struct reader reader EUSTALL_CLEANUP(reader_deinit) = { 0 };
	EUSTALL_TRY(read_entries(&reader, kernel->payload_text));
	EUSTALL_SORT(&reader.entries, compare_entries);
	size_t count = reader.entries.count;
	if (!count || !is_sound(&reader))
		return NULL;

	struct eustall_payload_layout *layout = &listing->payload;
	layout->parameters = calloc(count, sizeof(*layout->parameters));
	listing->parameter_sources = calloc(count, sizeof(*listing->parameter_sources));
	if (!layout->parameters || !listing->parameter_sources)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++) {
		const struct entry *entry = &reader.entries.items[i];
		layout->parameters[i] =
			(struct eustall_parameter){ (uint16_t)entry->offset, (uint16_t)entry->bytes,
						    entry->kind };
		listing->parameter_sources[i] = (struct eustall_parameter_source){
			.argument =
				entry->argument < 0 ? EUSTALL_NO_INDEX : (uint32_t)entry->argument,
			.offset = (uint32_t)entry->source_offset,
			.alignment_bytes = entry->alignment_bytes > 0
						   ? (uint32_t)entry->alignment_bytes
						   : DEFAULT_LOCAL_ALIGNMENT_BYTES,
			.is_pointer = entry->is_pointer,
		};
	}
	layout->count = (uint32_t)count;
	layout->inline_bytes = (uint32_t)EUSTALL_MAX(kernel->resources.inline_payload_bytes, 0);
	return NULL;
}

struct eustall_error *eustall_ze_info_add_payload(const struct eustall_buffer *ze_info,
						  struct eustall_listing *listing)
{
	struct eustall_zebin_kernel kernel = { 0 };
	Elf_Data text = { .d_buf = ze_info->data, .d_size = ze_info->size };
	struct eustall_zebin zebin = { .ze_info = ze_info->size ? &text : NULL,
				       .kernels = { &kernel, 1 } };
	struct eustall_error *error =
		eustall_intern_add(&zebin.kernel_names, listing->symbol,
				   strlen(listing->symbol) + 1, &(uint32_t){ 0 });
	error = error ?: eustall_zebin_read_resources(&zebin);
	eustall_intern_deinit(&zebin.kernel_names);
	EUSTALL_TRY(error ?: eustall_zebin_read_payload(&kernel, listing));
	if (listing->payload.inline_bytes)
		listing->quantities.inline_payload_bytes = listing->payload.inline_bytes;
	return NULL;
}
