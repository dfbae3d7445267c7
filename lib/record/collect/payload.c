#include "collect/payload.h"

#include "base/macros.h"

#define WORD_BYTES 8

struct placing {
	const struct eustall_hook_pick *pick;
	const struct eustall_hook_arguments *arguments;
	const struct eustall_payload_map *map;
	struct eustall_cursor needed;
	struct eustall_kept_payload *kept;
};

static size_t head_bytes(const struct eustall_hook_pick *pick)
{
	return sizeof(*pick) + pick->number_count * sizeof(*pick->numbers);
}

static const struct eustall_hook_arguments *arguments_of(const struct eustall_hook_pick *pick)
{
	return (const void *)(pick->numbers + pick->number_count);
}

static bool has_value(const struct eustall_hook_argument *argument)
{
	return argument->kind == EUSTALL_ARGUMENT_VALUE ||
	       argument->kind == EUSTALL_ARGUMENT_VALUE_OR_BUFFER;
}

bool eustall_pick_has_arguments(const struct eustall_hook_pick *pick, size_t size)
{
	return size > head_bytes(pick);
}

bool eustall_pick_is_sound(const struct eustall_hook_pick *pick, size_t size)
{
	if (size < sizeof(*pick) || !pick->weight ||
	    pick->number_count > EUSTALL_HOOK_MAX_NUMBERS || size < head_bytes(pick))
		return false;
	if (!eustall_pick_has_arguments(pick, size))
		return true;
	const struct eustall_hook_arguments *arguments = arguments_of(pick);
	size -= head_bytes(pick);
	if (size < sizeof(*arguments) || size > EUSTALL_HOOK_MAX_ARGUMENT_BYTES ||
	    arguments->count > (size - sizeof(*arguments)) / sizeof(*arguments->items))
		return false;
	for (const struct eustall_hook_argument *argument = arguments->items;
	     argument < arguments->items + arguments->count; argument++)
		if (has_value(argument) && (uint64_t)argument->offset + argument->bytes > size)
			return false;
	return true;
}

/* NULL if it is unknown. */
static const struct eustall_hook_argument *argument_for(const struct placing *placing,
							uint32_t parameter)
{
	uint32_t index = placing->map->sources[parameter].argument;
	const struct eustall_hook_argument *argument =
		index < placing->arguments->count ? &placing->arguments->items[index] : NULL;
	return argument && (has_value(argument) || argument->kind == EUSTALL_ARGUMENT_NO_VALUE)
		       ? argument
		       : NULL;
}

static const uint8_t *value_of(const struct placing *placing,
			       const struct eustall_hook_argument *argument)
{
	return (const uint8_t *)placing->arguments + argument->offset;
}

/* Of an argument that is a pointer or a size. */
static uint64_t number_of(const struct placing *placing,
			  const struct eustall_hook_argument *argument)
{
	return has_value(argument) ? eustall_load_le(value_of(placing, argument),
						     EUSTALL_MIN(argument->bytes, WORD_BYTES))
				   : 0;
}

static bool is_needed(const struct placing *placing, size_t offset)
{
	return offset < placing->needed.size && placing->needed.data[offset];
}

static void put_byte(const struct placing *placing, size_t offset, uint8_t byte,
		     enum eustall_byte_state state)
{
	struct eustall_kept_payload *kept = placing->kept;
	for (; kept->size <= offset; kept->size++)
		kept->bytes[kept->size] = kept->states[kept->size] = EUSTALL_BYTE_MISSING;
	kept->bytes[offset] = byte;
	kept->states[offset] = state;
}

static void put_bytes(const struct placing *placing, size_t offset, const uint8_t *bytes,
		      size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (is_needed(placing, offset + i))
			put_byte(placing, offset + i, bytes[i], EUSTALL_BYTE_KNOWN);
}

static void put_number(const struct placing *placing, size_t offset, uint64_t number, size_t count)
{
	uint8_t bytes[WORD_BYTES];
	eustall_store_le(bytes, number, sizeof(bytes));
	put_bytes(placing, offset, bytes, EUSTALL_MIN(count, sizeof(bytes)));
}

static void put_pointer(const struct placing *placing, size_t offset, uint64_t address)
{
	bool is_any_needed = false;
	for (size_t i = 0; i < WORD_BYTES; i++)
		is_any_needed |= is_needed(placing, offset + i);
	for (size_t i = 0; is_any_needed && i < WORD_BYTES; i++)
		put_byte(placing, offset + i, i ? 0 : address % EUSTALL_CACHE_LINE_BYTES,
			 address ? EUSTALL_BYTE_POINTER : EUSTALL_BYTE_KNOWN);
}

/* For a buffer, one that has the right place in its cache line. */
static uint64_t address_of(const struct placing *placing,
			   const struct eustall_hook_argument *argument)
{
	uint64_t value = number_of(placing, argument);
	return value && argument->kind == EUSTALL_ARGUMENT_VALUE_OR_BUFFER
		       ? EUSTALL_CACHE_LINE_BYTES + (uint64_t)argument->buffer_start
		       : value;
}

static bool is_address(const struct placing *placing, uint64_t word)
{
	bool result = eustall_hook_looks_like_address(word);
	for (uint32_t i = 0; result && i < placing->pick->number_count; i++)
		result = word != placing->pick->numbers[i];
	return result;
}

/* Compilers also pass a struct in pieces of less than a word. */
static bool is_in_address(const struct placing *placing,
			  const struct eustall_hook_argument *argument, size_t offset)
{
	size_t start = offset - offset % WORD_BYTES;
	return start + WORD_BYTES <= argument->bytes &&
	       is_address(placing,
			  eustall_load_le(value_of(placing, argument) + start, WORD_BYTES));
}

static void put_value(const struct placing *placing, const struct eustall_parameter *parameter,
		      const struct eustall_parameter_source *source,
		      const struct eustall_hook_argument *argument)
{
	if (!has_value(argument) || source->offset >= argument->bytes)
		return;
	const uint8_t *value = value_of(placing, argument) + source->offset;
	size_t size = EUSTALL_MIN(parameter->bytes, argument->bytes - source->offset);
	/* A member of a packed struct can start anywhere. */
	size_t skew = source->is_pointer || size == WORD_BYTES ? 0 : source->offset;
	for (size_t at = 0; at < size; at++) {
		bool starts_word = at + WORD_BYTES <= size && (skew + at) % WORD_BYTES == 0;
		uint64_t word = starts_word ? eustall_load_le(value + at, WORD_BYTES) : 0;
		if (starts_word && (source->is_pointer || is_address(placing, word))) {
			put_pointer(placing, parameter->offset + at, word);
			at += WORD_BYTES - 1;
		} else if (!source->is_pointer &&
			   !is_in_address(placing, argument, source->offset + at)) {
			put_bytes(placing, parameter->offset + at, value + at, 1);
		}
	}
}

static uint64_t align_up(uint64_t offset, uint64_t alignment)
{
	return alignment ? (offset + alignment - 1) / alignment * alignment : offset;
}

/* The next in the order of the arguments, or the count of parameters. */
static uint32_t next_local_pointer(const struct eustall_payload_map *map, uint64_t first_argument)
{
	uint32_t count = map->layout.count, next = count;
	for (uint32_t i = 0; i < count; i++)
		if (map->layout.parameters[i].kind == EUSTALL_PARAMETER_LOCAL_POINTER &&
		    map->sources[i].argument >= first_argument &&
		    (next == count || map->sources[i].argument < map->sources[next].argument))
			next = i;
	return next;
}

/* The runtime lays them out from 0, and the code adds the size of the kernel's own arrays. */
static void put_local_pointers(const struct placing *placing)
{
	const struct eustall_payload_map *map = placing->map;
	uint64_t end = 0;
	for (uint32_t i = next_local_pointer(map, 0); i < map->layout.count;
	     i = next_local_pointer(map, (uint64_t)map->sources[i].argument + 1)) {
		const struct eustall_hook_argument *argument = argument_for(placing, i);
		if (!argument)
			return;
		const struct eustall_parameter *parameter = &map->layout.parameters[i];
		uint64_t start = align_up(end, map->sources[i].alignment_bytes);
		put_number(placing, parameter->offset, start, parameter->bytes);
		/* A launch that brings its arguments has the size as the value. */
		end = start + (uint32_t)(has_value(argument) ? number_of(placing, argument)
							     : argument->bytes);
	}
}

static void put_per_dimension(const struct placing *placing,
			      const struct eustall_parameter *parameter, const uint32_t *numbers)
{
	for (size_t i = 0; i < EUSTALL_MIN(parameter->bytes / sizeof(*numbers), 3); i++)
		put_number(placing, parameter->offset + i * sizeof(*numbers), numbers[i],
			   sizeof(*numbers));
}

static void put_parameter(const struct placing *placing, uint32_t index)
{
	const struct eustall_parameter *parameter = &placing->map->layout.parameters[index];
	const struct eustall_hook_argument *argument = argument_for(placing, index);
	const struct eustall_hook_range *range = &placing->arguments->range;
	enum eustall_parameter_kind kind = parameter->kind;
	if (kind == EUSTALL_PARAMETER_VALUE && argument)
		put_value(placing, parameter, &placing->map->sources[index], argument);
	else if (kind == EUSTALL_PARAMETER_POINTER && argument && parameter->bytes == WORD_BYTES)
		put_pointer(placing, parameter->offset, address_of(placing, argument));
	/* As if the surface began a cache line, which gives every access its true place in one. */
	else if (kind == EUSTALL_PARAMETER_BUFFER_OFFSET && argument)
		put_number(placing, parameter->offset,
			   address_of(placing, argument) % EUSTALL_CACHE_LINE_BYTES,
			   parameter->bytes);
	else if (kind == EUSTALL_PARAMETER_GLOBAL_OFFSET)
		put_per_dimension(placing, parameter, range->global_offset);
	else if (kind == EUSTALL_PARAMETER_DIMENSIONS && range->dimensions)
		put_number(placing, parameter->offset, range->dimensions, parameter->bytes);
}

void eustall_keep_payload(const struct eustall_hook_pick *pick,
			  const struct eustall_payload_map *map, struct eustall_cursor needed,
			  struct eustall_kept_payload *ret)
{
	const struct placing placing = { pick, arguments_of(pick), map, needed, ret };
	ret->size = 0;
	for (uint32_t i = 0; i < map->layout.count; i++)
		put_parameter(&placing, i);
	put_local_pointers(&placing);
}
