#include "gpu/payload_map.h"

#include <stdlib.h>

#define PARAMETER_BYTES 18

void eustall_put_payload_map(struct eustall_buffer *buffer, const struct eustall_payload_map *map)
{
	if (!map->layout.count)
		return;
	eustall_buffer_put_le(buffer, map->layout.inline_bytes, 4);
	eustall_buffer_put_le(buffer, map->start.stage, 1);
	eustall_buffer_put_le(buffer, map->start.has_walker, 1);
	eustall_buffer_put_le(buffer, map->start.id_registers, 1);
	eustall_buffer_put_le(buffer, map->start.walks_linearly, 1);
	eustall_buffer_put_le(buffer, map->start.points_to_payload, 1);
	for (uint32_t i = 0; i < map->layout.count; i++) {
		const struct eustall_parameter *parameter = &map->layout.parameters[i];
		const struct eustall_parameter_source *source = &map->sources[i];
		eustall_buffer_put_le(buffer, parameter->offset, 2);
		eustall_buffer_put_le(buffer, parameter->bytes, 2);
		eustall_buffer_put_le(buffer, parameter->kind, 1);
		eustall_buffer_put_le(buffer, source->argument, 4);
		eustall_buffer_put_le(buffer, source->offset, 4);
		eustall_buffer_put_le(buffer, source->alignment_bytes, 4);
		eustall_buffer_put_le(buffer, source->is_pointer, 1);
	}
}

struct eustall_error *eustall_parse_payload_map(struct eustall_cursor bytes,
						struct eustall_payload_map *ret)
{
	ret->layout.inline_bytes = (uint32_t)eustall_cursor_le(&bytes, 4);
	ret->start.stage = eustall_cursor_le(&bytes, 1);
	ret->start.has_walker = eustall_cursor_le(&bytes, 1);
	ret->start.id_registers = (uint8_t)eustall_cursor_le(&bytes, 1);
	ret->start.walks_linearly = eustall_cursor_le(&bytes, 1);
	ret->start.points_to_payload = eustall_cursor_le(&bytes, 1);
	size_t count = eustall_cursor_left(&bytes) / PARAMETER_BYTES;
	if (!count || count > EUSTALL_MAX_PAYLOAD_BYTES ||
	    ret->start.id_registers > EUSTALL_ID_REGISTERS)
		return NULL;
	ret->layout.parameters = calloc(count, sizeof(*ret->layout.parameters));
	ret->sources = calloc(count, sizeof(*ret->sources));
	if (!ret->layout.parameters || !ret->sources)
		return eustall_error_nomem();
	for (size_t i = 0, end = 0; i < count; i++) {
		struct eustall_parameter *parameter = &ret->layout.parameters[i];
		struct eustall_parameter_source *source = &ret->sources[i];
		parameter->offset = (uint16_t)eustall_cursor_le(&bytes, 2);
		parameter->bytes = (uint16_t)eustall_cursor_le(&bytes, 2);
		parameter->kind = eustall_cursor_le(&bytes, 1);
		source->argument = (uint32_t)eustall_cursor_le(&bytes, 4);
		source->offset = (uint32_t)eustall_cursor_le(&bytes, 4);
		source->alignment_bytes = (uint32_t)eustall_cursor_le(&bytes, 4);
		source->is_pointer = eustall_cursor_le(&bytes, 1);
		if (parameter->offset < end || parameter->kind >= EUSTALL_PARAMETER_KIND_COUNT)
			return NULL;
		end = (size_t)parameter->offset + parameter->bytes;
		if (end > EUSTALL_MAX_PAYLOAD_BYTES)
			return NULL;
	}
	ret->layout.count = (uint32_t)count;
	return NULL;
}

void eustall_payload_map_deinit(struct eustall_payload_map *map)
{
	free(map->layout.parameters);
	free(map->sources);
}
