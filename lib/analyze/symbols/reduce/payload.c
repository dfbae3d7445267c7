/* What the recorder must know to keep no more of a launch's arguments than the analysis needs. */
#include "isa/program.h"
#include "symbols/reduce.h"
#include "symbols/reduce/parts.h"

static struct eustall_error *add_map(const struct eustall_zebin_kernel *kernel,
				     struct eustall_buffer *ret)
{
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_listing_create(&listing));
	EUSTALL_TRY(eustall_zebin_read_payload(kernel, listing));
	struct eustall_buffer map EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_put_payload_map(
		&map, &(struct eustall_payload_map){ listing->payload, listing->parameter_sources,
						     eustall_shader_start_of(&kernel->resources) });
	eustall_buffer_put_string(ret, kernel->name);
	eustall_buffer_put_le(ret, map.size, 4);
	eustall_buffer_put(ret, map.data, map.size);
	return eustall_buffer_check(&map);
}

struct eustall_error *eustall_map_payloads(const struct eustall_buffer *reduced_elf,
					   struct eustall_buffer *ret)
{
	struct eustall_zebin *zebin EUSTALL_AUTO(eustall_zebin_close) = NULL;
	EUSTALL_TRY(eustall_zebin_open(reduced_elf->data, reduced_elf->size, &zebin));
	EUSTALL_TRY(eustall_zebin_read_resources(zebin));
	for (size_t i = 0; zebin->ze_info && i < zebin->kernels.count; i++)
		EUSTALL_TRY(add_map(&zebin->kernels.items[i], ret));
	return NULL;
}

struct eustall_error *eustall_judge_payload(const uint8_t *code, size_t size,
					    struct eustall_cursor texts,
					    const struct eustall_payload_map *map, bool *is_needed)
{
	struct eustall_listing *listing EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_listing_create(&listing));
	EUSTALL_TRY(eustall_listing_split(listing, code, (uint32_t)size));
	EUSTALL_ARRAY(struct eustall_code_line) lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_FOR_EACH_ITEM(instruction, &listing->instructions)
		EUSTALL_TRY(EUSTALL_APPEND(
			&lines, (struct eustall_code_line){ instruction->offset,
							    eustall_cursor_string(&texts) }));
	EUSTALL_TRY(eustall_cursor_check(&texts));
	struct eustall_program *program EUSTALL_AUTO(eustall_program_destroy) = NULL;
	EUSTALL_TRY(eustall_program_create(lines.items, (uint32_t)lines.count, true, &program));
	EUSTALL_TRY(eustall_program_set_start(program, map->start));
	return eustall_program_needed_payload(program, &map->layout, is_needed);
}
