#include "collect/bare_kernel.h"

#include <inttypes.h>
#include <stdio.h>

#include "elf/builder.h"
#include "gpu/family.h"

#define MAX_DEBUG_SECTIONS 32

static struct eustall_error *add_dwarf(struct eustall_elf_builder *builder, const uint8_t *elf,
				       size_t size)
{
	struct eustall_elf file EUSTALL_CLEANUP(eustall_elf_deinit) = { 0 };
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_elf_init(&file, elf, size);
	if (error)
		return eustall_error_is_nomem(error) ? EUSTALL_TAKE(error) : NULL;
	for (size_t i = 0, count = 0; i < file.section_count && count < MAX_DEBUG_SECTIONS; i++) {
		const struct eustall_elf_section *section = &file.sections[i];
		if (!eustall_elf_is_debug(section) || !section->data)
			continue;
		eustall_elf_add_section(builder, section->name, SHT_PROGBITS, section->data->d_buf,
					section->data->d_size);
		count++;
	}
	return NULL;
}

static void print_resources(FILE *out, const struct eustall_hook_resources *resources)
{
	const union eustall_quantity_values *quantities = &resources->quantities;
	fputs("kernels:\n- execution_env:\n", out);
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		if (eustall_quantities[i].ze_info_key && quantities->of[i] >= 0)
			fprintf(out, "    %s: %" PRId64 "\n", eustall_quantities[i].ze_info_key,
				quantities->of[i]);
	if (quantities->group_x > 0)
		fprintf(out,
			"    required_work_group_size: [%" PRId64 ", %" PRId64 ", %" PRId64 "]\n",
			quantities->group_x, quantities->group_y, quantities->group_z);
	if (resources->payload_bytes)
		fprintf(out,
			"  payload_arguments:\n"
			"  - {arg_type: arg_byvalue, offset: 0, size: %" PRIu64 ", arg_index: 0}\n",
			resources->payload_bytes);
}

/* As Intel's compiler would say it. */
static struct eustall_error *add_resources(struct eustall_elf_builder *builder,
					   const struct eustall_hook_resources *resources)
{
	char *text EUSTALL_AUTO(free) = NULL;
	size_t size;
	FILE *out = open_memstream(&text, &size);
	if (out)
		print_resources(out, resources);
	if (!out || fclose(out) != 0)
		return eustall_error_nomem();
	eustall_elf_add_section(builder, ".ze_info", SHT_PROGBITS, text, size);
	return NULL;
}

struct eustall_error *eustall_bare_kernel_to_elf(const struct eustall_bare_kernel *kernel,
						 struct eustall_buffer *elf)
{
	struct eustall_elf_builder builder EUSTALL_CLEANUP(eustall_elf_builder_deinit) = { elf };
	eustall_elf_add_kernel(&builder, kernel->name, kernel->address, kernel->code,
			       kernel->code_bytes);
	const struct eustall_family *family =
		eustall_family_of(eustall_platform_of(kernel->pci_id));
	if (family)
		eustall_elf_add_target(&builder,
				       (struct eustall_elf_target){ .core = family->core,
								    .product = *family->products });
	if (kernel->has_resources)
		EUSTALL_TRY(add_resources(&builder, &kernel->resources));
	EUSTALL_TRY(add_dwarf(&builder, kernel->debug_elf, kernel->debug_bytes));
	return eustall_elf_finish(&builder, ".strtab");
}
