/*
 * The driver writes a load's addresses into section and program headers, symbols, and every
 * relocated field of code and DWARF. On top of that the compiler names the symbols of debug
 * relocations unreliably: for the same source, some names are empty on one run and not on the
 * next, which changes the symbol and string tables and leaves those fields without an address.
 *
 * So the digest is not of the file, but of a summary: each section's name and bytes with the
 * relocations undone, each relocation, and each function's name and offset.
 */
#include "collect/identity.h"

struct file {
	struct eustall_elf elf;
	struct eustall_buffer summary;
};

static void file_deinit(struct file *file)
{
	eustall_elf_deinit(&file->elf);
	eustall_buffer_deinit(&file->summary);
}

static void summarize_bytes(struct file *file, const void *bytes, size_t size)
{
	struct eustall_digest digest = eustall_digest_of(bytes, size);
	eustall_buffer_put(&file->summary, digest.hex, sizeof(digest.hex));
}

static void summarize_functions(struct file *file, size_t table)
{
	struct eustall_elf_symbol symbol;
	for (size_t i = 0; eustall_elf_symbol(&file->elf, table, i, &symbol); i++) {
		if (!symbol.section)
			continue;
		const uint64_t place[] = { symbol.section, symbol.offset, symbol.size_bytes };
		summarize_bytes(file, symbol.name, strlen(symbol.name));
		eustall_buffer_put(&file->summary, place, sizeof(place));
	}
}

static void summarize_relocation(void *context, const struct eustall_elf_relocation *relocation)
{
	struct file *file = context;
	const uint64_t meaning[] = { relocation->offset, relocation->type, relocation->addend };
	eustall_buffer_put(&file->summary, meaning, sizeof(meaning));
	struct eustall_elf_symbol symbol;
	if (!eustall_elf_is_debug(relocation->target) &&
	    eustall_elf_symbol(&file->elf, relocation->symbol_table, relocation->symbol, &symbol))
		summarize_bytes(file, symbol.name, strlen(symbol.name));
}

static struct eustall_error *add_kernel(const struct eustall_elf_section *section,
					struct eustall_identity *identity)
{
	struct eustall_kernel_extent extent = {
		section->header.sh_addr,
		section->data ? section->data->d_size : 0,
	};
	if (section->data)
		eustall_buffer_put(&identity->code, section->data->d_buf, extent.size_bytes);
	EUSTALL_TRY(eustall_buffer_check(&identity->code));
	return EUSTALL_APPEND(&identity->kernels, extent);
}

struct eustall_error *eustall_identify(const uint8_t *elf, size_t size,
				       struct eustall_identity *ret)
{
	struct file file EUSTALL_CLEANUP(file_deinit) = { 0 };
	EUSTALL_TRY(eustall_elf_init(&file.elf, elf, size));
	ret->target = eustall_elf_target(&file.elf);
	eustall_elf_undo_relocations(&file.elf, summarize_relocation, &file);
	for (size_t i = 1; i < file.elf.section_count; i++) {
		const struct eustall_elf_section *section = &file.elf.sections[i];
		uint32_t type = section->header.sh_type;
		summarize_bytes(&file, section->name, strlen(section->name));
		if (eustall_elf_kernel_name(section))
			EUSTALL_TRY(add_kernel(section, ret));
		if (type == SHT_SYMTAB)
			summarize_functions(&file, i);
		else if (section->data && type != SHT_STRTAB && type != SHT_REL && type != SHT_RELA)
			summarize_bytes(&file, section->data->d_buf, section->data->d_size);
	}
	EUSTALL_TRY(eustall_buffer_check(&file.summary));
	ret->digest = eustall_digest_of(file.summary.data, file.summary.size);
	return NULL;
}

void eustall_identity_deinit(struct eustall_identity *identity)
{
	free(identity->kernels.items);
	eustall_buffer_deinit(&identity->code);
	*identity = (struct eustall_identity){ 0 };
}
