#include "elf/builder.h"

#define ALIGNMENT_BYTES 8
/* ocloc refuses the ET_EXEC that drivers give. */
#define TYPE_LOADED_ZEBIN 0xff12

/* Each of the file and its tables begins with an entry of zeros. */
static void begin(struct eustall_buffer *buffer, size_t size)
{
	static const Elf64_Shdr zeros;
	if (!buffer->size)
		eustall_buffer_put(buffer, &zeros, size);
}

static uint32_t add_name(struct eustall_elf_builder *builder, const char *prefix, const char *name)
{
	begin(&builder->names, 1);
	uint32_t offset = (uint32_t)builder->names.size;
	eustall_buffer_put(&builder->names, prefix, strlen(prefix));
	eustall_buffer_put(&builder->names, name, strlen(name) + 1);
	return offset;
}

static size_t section_count(const struct eustall_elf_builder *builder)
{
	return EUSTALL_MAX(builder->headers.size / sizeof(Elf64_Shdr), 1);
}

static void add(struct eustall_elf_builder *builder, Elf64_Shdr header, const void *bytes,
		size_t size)
{
	struct eustall_buffer *file = builder->file;
	begin(file, sizeof(Elf64_Ehdr));
	begin(&builder->headers, sizeof(header));
	header.sh_offset = file->size;
	header.sh_size = size;
	eustall_buffer_put(&builder->headers, &header, sizeof(header));
	eustall_buffer_put(file, bytes, size);
	eustall_buffer_put_le(file, 0, -file->size % ALIGNMENT_BYTES);
}

size_t eustall_elf_add_kernel(struct eustall_elf_builder *builder, const char *name,
			      uint64_t address, const void *code, size_t size)
{
	add(builder,
	    (Elf64_Shdr){ add_name(builder, EUSTALL_ELF_KERNEL_PREFIX, name), SHT_PROGBITS,
			  SHF_ALLOC | SHF_EXECINSTR, address },
	    code, size);
	return section_count(builder) - 1;
}

void eustall_elf_add_function(struct eustall_elf_builder *builder, const char *name, size_t section,
			      uint64_t address, uint64_t size_bytes)
{
	const Elf64_Sym symbol = {
		.st_name = add_name(builder, "", name),
		.st_info = ELF64_ST_INFO(STB_LOCAL, STT_FUNC),
		.st_shndx = (Elf64_Section)section,
		.st_value = address,
		.st_size = size_bytes,
	};
	begin(&builder->symbols, sizeof(symbol));
	eustall_buffer_put(&builder->symbols, &symbol, sizeof(symbol));
}

void eustall_elf_add_section(struct eustall_elf_builder *builder, const char *name, uint32_t type,
			     const void *bytes, size_t size)
{
	if (size)
		add(builder, (Elf64_Shdr){ add_name(builder, "", name), type }, bytes, size);
}

void eustall_elf_add_target(struct eustall_elf_builder *builder, struct eustall_elf_target target)
{
	const struct {
		Elf64_Nhdr header;
		char owner[8];
		uint32_t value;
	} notes[] = {
		{ { 8, 4, EUSTALL_ELF_NOTE_PRODUCT }, "IntelGT", target.product },
		{ { 8, 4, EUSTALL_ELF_NOTE_CORE }, "IntelGT", target.core },
	};
	eustall_elf_add_section(builder, EUSTALL_ELF_TARGET_SECTION, SHT_NOTE,
				&notes[!target.product],
				(!!target.product + !!target.core) * sizeof(*notes));
}

struct eustall_error *eustall_elf_finish(struct eustall_elf_builder *builder, const char *names)
{
	const struct eustall_buffer *symbols = &builder->symbols;
	if (symbols->size)
		add(builder,
		    (Elf64_Shdr){ add_name(builder, "", ".symtab"), SHT_SYMTAB,
				  .sh_link = (uint32_t)section_count(builder) + 1,
				  .sh_info = (uint32_t)(symbols->size / sizeof(Elf64_Sym)),
				  .sh_entsize = sizeof(Elf64_Sym) },
		    symbols->data, symbols->size);
	const Elf64_Shdr names_header = { add_name(builder, "", names), SHT_STRTAB };
	add(builder, names_header, builder->names.data, builder->names.size);

	struct eustall_buffer *file = builder->file;
	size_t count = section_count(builder);
	if (count >= SHN_LORESERVE)
		return eustall_error_new("the module has too many kernels");
	const Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
			     EV_CURRENT },
		.e_type = TYPE_LOADED_ZEBIN,
		.e_machine = EUSTALL_ELF_MACHINE,
		.e_version = EV_CURRENT,
		.e_shoff = file->size,
		.e_ehsize = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (uint16_t)count,
		.e_shstrndx = (uint16_t)(count - 1),
	};
	eustall_buffer_put(file, builder->headers.data, builder->headers.size);
	if (file->failed || builder->names.failed || builder->headers.failed || symbols->failed)
		return eustall_error_nomem();
	memcpy(file->data, &header, sizeof(header));
	return NULL;
}

void eustall_elf_builder_deinit(struct eustall_elf_builder *builder)
{
	eustall_buffer_deinit(&builder->names);
	eustall_buffer_deinit(&builder->headers);
	eustall_buffer_deinit(&builder->symbols);
}
