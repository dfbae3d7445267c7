/* The rest of .ze_info has the names and types of arguments and of variables. */
#include <yaml.h>

#include "symbols/reduce/parts.h"

struct filter {
	yaml_parser_t parser;
	yaml_emitter_t emitter;
	/** The list of kernels has ended, and nothing after it is read. */
	bool is_complete;
};

static void filter_deinit(struct filter *filter)
{
	yaml_parser_delete(&filter->parser);
	yaml_emitter_delete(&filter->emitter);
}

static bool is_kept_key(const yaml_event_t *event)
{
	// clang-format off
	static const char *const keys[] = {
		"version", "kernels", "name",
		"execution_env", "private_size", "has_stack_calls", "required_work_group_size",
		"per_thread_memory_buffers", "type", "usage", "size",
		"payload_arguments", "arg_type", "offset", "arg_index", "source_offset", "is_ptr",
		"addrmode", "slm_alignment",
	};
	// clang-format on
	if (event->type != YAML_SCALAR_EVENT)
		return false;
	const char *key = (const char *)event->data.scalar.value;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(keys); i++)
		if (strcmp(key, keys[i]) == 0)
			return true;
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (eustall_quantities[i].ze_info_key &&
		    strcmp(key, eustall_quantities[i].ze_info_key) == 0)
			return true;
	return false;
}

static int append(void *buffer, unsigned char *bytes, size_t size)
{
	eustall_buffer_put(buffer, bytes, size);
	return true;
}

static bool is_end(const yaml_event_t *event)
{
	return event->type == YAML_MAPPING_END_EVENT || event->type == YAML_SEQUENCE_END_EVENT;
}

/* This and the next take the event. */
static bool pass_on(struct filter *filter, yaml_event_t *event, bool is_kept)
{
	if (is_kept)
		return yaml_emitter_emit(&filter->emitter, event);
	yaml_event_delete(event);
	return true;
}

/* A scalar, or a list or a mapping with all that is in it. False where the work ends. */
static bool filter_node(struct filter *filter, yaml_event_t *start, bool is_kept, int depth)
{
	bool is_mapping = start->type == YAML_MAPPING_START_EVENT;
	if (start->type == YAML_SCALAR_EVENT)
		return pass_on(filter, start, is_kept);
	if ((!is_mapping && start->type != YAML_SEQUENCE_START_EVENT) ||
	    depth == EUSTALL_MAX_ZE_INFO_DEPTH) {
		yaml_event_delete(start);
		return false;
	}
	if (!pass_on(filter, start, is_kept))
		return false;
	bool keeps_item = is_kept, is_last = false;
	yaml_event_t event;
	for (size_t count = 0; yaml_parser_parse(&filter->parser, &event); count++) {
		if (is_end(&event))
			return pass_on(filter, &event, is_kept);
		bool is_key = is_mapping && count % 2 == 0;
		if (is_key) {
			keeps_item = is_kept && is_kept_key(&event);
			is_last = keeps_item && !depth &&
				  strcmp((const char *)event.data.scalar.value, "kernels") == 0;
		}
		if (!filter_node(filter, &event, keeps_item, depth + 1))
			break;
		if ((filter->is_complete = is_last && !is_key))
			break;
	}
	return false;
}

/* Nothing is kept of a damaged text, since a key that is missing can mean a zero. */
struct eustall_error *eustall_reduce_ze_info(const Elf_Data *ze_info, struct eustall_buffer *ret)
{
	struct filter filter EUSTALL_CLEANUP(filter_deinit) = { 0 };
	if (!yaml_parser_initialize(&filter.parser) || !yaml_emitter_initialize(&filter.emitter))
		return eustall_error_nomem();
	yaml_parser_set_input_string(&filter.parser, ze_info->d_buf,
				     strnlen(ze_info->d_buf, ze_info->d_size));
	yaml_emitter_set_output(&filter.emitter, append, ret);
	yaml_emitter_set_width(&filter.emitter, -1);

	yaml_event_t event;
	for (bool more = true; more && yaml_parser_parse(&filter.parser, &event);)
		more = event.type == YAML_STREAM_START_EVENT ||
				       event.type == YAML_DOCUMENT_START_EVENT
			       ? pass_on(&filter, &event, true)
			       : filter_node(&filter, &event, true, 0);
	if (filter.is_complete) {
		yaml_emitter_flush(&filter.emitter);
		eustall_buffer_put(ret, "\n", 1);
	} else {
		ret->size = 0;
	}
	if (filter.parser.error == YAML_MEMORY_ERROR || filter.emitter.error == YAML_MEMORY_ERROR)
		return eustall_error_nomem();
	return eustall_buffer_check(ret);
}
