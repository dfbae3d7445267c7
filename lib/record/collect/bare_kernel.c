#include "collect/bare_kernel.h"

#include "elf/file.h"

#define PRODUCT_PVC 0x4f7
#define MAX_SECTIONS 32

struct builder {
	struct eustall_buffer *elf;
	struct eustall_buffer names;
	Elf64_Shdr sections[MAX_SECTIONS];
	uint16_t section_count;
};

static void builder_deinit(struct builder *builder)
{
	eustall_buffer_deinit(&builder->names);
}

static void align(struct eustall_buffer *elf)
{
	eustall_buffer_put_le(elf, 0, -elf->size % 8);
}

static Elf64_Shdr *name_section(struct builder *builder, const char *prefix, const char *name)
{
	Elf64_Shdr *section = &builder->sections[builder->section_count++];
	section->sh_name = builder->names.size;
	eustall_buffer_put(&builder->names, prefix, strlen(prefix));
	eustall_buffer_put(&builder->names, name, strlen(name) + 1);
	return section;
}

static void fill_section(struct builder *builder, Elf64_Shdr *section, uint32_t type,
			 const void *bytes, size_t size)
{
	section->sh_type = type;
	section->sh_offset = builder->elf->size;
	section->sh_size = size;
	eustall_buffer_put(builder->elf, bytes, size);
	align(builder->elf);
}

static void add_product(struct builder *builder)
{
	static const struct {
		Elf64_Nhdr header;
		char owner[8];
		uint32_t product;
	} note = { { sizeof(note.owner), sizeof(note.product), EUSTALL_ELF_NOTE_PRODUCT },
		   "IntelGT",
		   PRODUCT_PVC };
	fill_section(builder, name_section(builder, ".note.", "intelgt.compat"), SHT_NOTE, &note,
		     sizeof(note));
}

static struct eustall_error *add_dwarf(struct builder *builder, const uint8_t *elf, size_t size)
{
	struct eustall_elf file EUSTALL_CLEANUP(eustall_elf_deinit) = { 0 };
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_elf_init(&file, elf, size);
	if (error)
		return eustall_error_is_nomem(error) ? EUSTALL_TAKE(error) : NULL;
	/* The last section is for the names. */
	for (size_t i = 0; i < file.section_count && builder->section_count < MAX_SECTIONS - 1;
	     i++) {
		const struct eustall_elf_section *section = &file.sections[i];
		if (eustall_elf_is_debug(section) && section->data)
			fill_section(builder, name_section(builder, "", section->name),
				     SHT_PROGBITS, section->data->d_buf, section->data->d_size);
	}
	return NULL;
}

static struct eustall_error *finish(struct builder *builder)
{
	Elf64_Shdr *names = name_section(builder, "", ".strtab");
	EUSTALL_TRY(eustall_buffer_check(&builder->names));
	fill_section(builder, names, SHT_STRTAB, builder->names.data, builder->names.size);
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = ET_EXEC,
		.e_machine = EUSTALL_ELF_MACHINE,
		.e_version = EV_CURRENT,
		.e_shoff = builder->elf->size,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = builder->section_count,
		.e_shstrndx = builder->section_count - 1,
	};
	eustall_buffer_put(builder->elf, builder->sections,
			   builder->section_count * sizeof(Elf64_Shdr));
	EUSTALL_TRY(eustall_buffer_check(builder->elf));
	memcpy(builder->elf->data, &header, sizeof(header));
	return NULL;
}

struct eustall_error *eustall_bare_kernel_to_elf(const struct eustall_bare_kernel *kernel,
						 struct eustall_buffer *elf)
{
	struct builder builder EUSTALL_CLEANUP(builder_deinit) = { .elf = elf };
	eustall_buffer_put(elf, &(Elf64_Ehdr){ 0 }, sizeof(Elf64_Ehdr));
	name_section(&builder, "", "");

	Elf64_Shdr *text = name_section(&builder, EUSTALL_ELF_KERNEL_PREFIX, kernel->name);
	text->sh_flags = SHF_ALLOC | SHF_EXECINSTR;
	text->sh_addr = kernel->address;
	fill_section(&builder, text, SHT_PROGBITS, kernel->code, kernel->code_bytes);
	add_product(&builder);
	EUSTALL_TRY(add_dwarf(&builder, kernel->debug_elf, kernel->debug_bytes));
	return finish(&builder);
}
