#include "collect/bare_kernel.h"

#include "elf/builder.h"

#define PRODUCT_PVC 0x4f7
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

struct eustall_error *eustall_bare_kernel_to_elf(const struct eustall_bare_kernel *kernel,
						 struct eustall_buffer *elf)
{
	struct eustall_elf_builder builder EUSTALL_CLEANUP(eustall_elf_builder_deinit) = { elf };
	eustall_elf_add_kernel(&builder, kernel->name, kernel->address, kernel->code,
			       kernel->code_bytes);
	eustall_elf_add_target(&builder, (struct eustall_elf_target){ .product = PRODUCT_PVC });
	EUSTALL_TRY(add_dwarf(&builder, kernel->debug_elf, kernel->debug_bytes));
	return eustall_elf_finish(&builder, ".strtab");
}
