/*
 * The driver writes a load's addresses into section and program headers, symbols, and every
 * relocated field of code and DWARF. On top of that the compiler names the symbols of debug
 * relocations unreliably: for the same source, some names are empty on one run and not on the
 * next, which changes the symbol and string tables and leaves those fields without an address.
 *
 * So the digest is not of the file, but of a summary: each section's name and bytes with the
 * relocated fields cleared, each relocation, and each function's name and offset.
 */
#include "collect/identity.h"

#include "base/bytes.h"
#include "collect/elf_file.h"

#define RELOCATION_64_BITS 1
#define RELOCATION_LOW_32_BITS 2
#define RELOCATION_HIGH_32_BITS 3

struct file {
	/** Its relocated fields get cleared. */
	struct eustall_elf_file elf;
	struct eustall_buffer summary;
};

static void file_deinit(struct file *file)
{
	eustall_elf_file_deinit(&file->elf);
	eustall_buffer_deinit(&file->summary);
}

static bool starts_with(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void summarize_bytes(struct file *file, const void *bytes, size_t size)
{
	struct eustall_digest digest = eustall_digest_of(bytes, size);
	eustall_buffer_put(&file->summary, digest.hex, sizeof(digest.hex));
}

static bool read_symbol(const struct file *file, size_t table_index, size_t index, Elf64_Sym *ret)
{
	if (table_index >= file->elf.section_count ||
	    index >= file->elf.sections[table_index].sh_size / sizeof(*ret))
		return false;
	memcpy(ret,
	       file->elf.bytes + file->elf.sections[table_index].sh_offset + index * sizeof(*ret),
	       sizeof(*ret));
	return true;
}

static struct eustall_error *summarize_symbol(struct file *file, size_t table_index, size_t index)
{
	Elf64_Sym symbol;
	if (!read_symbol(file, table_index, index, &symbol))
		return eustall_elf_malformed("symbol");
	const char *name = eustall_elf_file_string(
		&file->elf, file->elf.sections[table_index].sh_link, symbol.st_name);
	if (!name)
		return eustall_elf_malformed("symbol name");
	summarize_bytes(file, name, strlen(name));
	return NULL;
}

static struct eustall_error *summarize_functions(struct file *file, size_t table_index)
{
	Elf64_Sym symbol;
	for (size_t i = 0; read_symbol(file, table_index, i, &symbol); i++) {
		if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= file->elf.section_count)
			continue;
		EUSTALL_TRY(summarize_symbol(file, table_index, i));
		const uint64_t place[] = {
			symbol.st_shndx,
			symbol.st_value - file->elf.sections[symbol.st_shndx].sh_addr,
			symbol.st_size,
		};
		eustall_buffer_put(&file->summary, place, sizeof(place));
	}
	return NULL;
}

static struct eustall_error *undo_relocations(struct file *file, const Elf64_Shdr *table)
{
	if (table->sh_info >= file->elf.section_count)
		return eustall_elf_malformed("relocation table");
	const Elf64_Shdr *target = &file->elf.sections[table->sh_info];
	const char *target_name =
		eustall_elf_file_string(&file->elf, file->elf.names_section, target->sh_name);
	bool is_debug = target_name && starts_with(target_name, ".debug_");
	size_t entry_size = table->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);

	for (size_t i = 0; i < table->sh_size / entry_size; i++) {
		Elf64_Rela entry = { 0 };
		memcpy(&entry, file->elf.bytes + table->sh_offset + i * entry_size, entry_size);
		uint32_t type = ELF64_R_TYPE(entry.r_info);
		if (type < RELOCATION_64_BITS || type > RELOCATION_HIGH_32_BITS)
			continue;
		size_t width = type == RELOCATION_64_BITS ? 8 : 4;
		if (entry.r_offset > target->sh_size || width > target->sh_size - entry.r_offset)
			return eustall_elf_malformed("relocation");
		memset(file->elf.bytes + target->sh_offset + entry.r_offset, 0, width);

		const uint64_t meaning[] = { entry.r_offset, type, entry.r_addend };
		eustall_buffer_put(&file->summary, meaning, sizeof(meaning));
		if (!is_debug)
			EUSTALL_TRY(
				summarize_symbol(file, table->sh_link, ELF64_R_SYM(entry.r_info)));
	}
	return NULL;
}

static bool is_relocation_table(const Elf64_Shdr *section)
{
	return section->sh_type == SHT_REL || section->sh_type == SHT_RELA;
}

struct eustall_error *eustall_identify(const uint8_t *elf, size_t size,
				       struct eustall_identity *ret)
{
	struct file file EUSTALL_CLEANUP(file_deinit) = { 0 };
	EUSTALL_TRY(eustall_elf_file_init(&file.elf, elf, size));
	for (size_t i = 0; i < file.elf.section_count; i++)
		if (is_relocation_table(&file.elf.sections[i]))
			EUSTALL_TRY(undo_relocations(&file, &file.elf.sections[i]));

	for (size_t i = 0; i < file.elf.section_count; i++) {
		const Elf64_Shdr *section = &file.elf.sections[i];
		const char *name = eustall_elf_file_string(&file.elf, file.elf.names_section,
							   section->sh_name);
		if (!name)
			return eustall_elf_malformed("section name");
		summarize_bytes(&file, name, strlen(name));
		if (starts_with(name, ".text.")) {
			if (!ret->addresses.count)
				ret->first_size_bytes = section->sh_size;
			EUSTALL_TRY(EUSTALL_APPEND(&ret->addresses, section->sh_addr));
		}

		if (section->sh_type == SHT_SYMTAB)
			EUSTALL_TRY(summarize_functions(&file, i));
		else if (section->sh_type != SHT_STRTAB && !is_relocation_table(section))
			summarize_bytes(&file, file.elf.bytes + section->sh_offset,
					section->sh_size);
	}
	EUSTALL_TRY(eustall_buffer_check(&file.summary));
	ret->digest = eustall_digest_of(file.summary.data, file.summary.size);
	return NULL;
}

void eustall_identity_deinit(struct eustall_identity *identity)
{
	free(identity->addresses.items);
	*identity = (struct eustall_identity){ 0 };
}
