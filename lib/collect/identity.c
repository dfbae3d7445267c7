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

#include <elf.h>

#include "base/bytes.h"

#define RELOCATION_64_BITS 1
#define RELOCATION_LOW_32_BITS 2
#define RELOCATION_HIGH_32_BITS 3

struct file {
	/** A copy, in which relocated fields get cleared. */
	uint8_t *bytes;
	Elf64_Shdr *sections;
	size_t section_count;
	size_t names_section;
	/** Names can overlap, so without a bound a small file could take for ever. */
	size_t name_bytes_left;
	struct eustall_buffer summary;
};

static void file_deinit(struct file *file)
{
	free(file->bytes);
	free(file->sections);
	eustall_buffer_deinit(&file->summary);
}

static struct eustall_error *malformed(const char *part)
{
	return eustall_error_new("the module has a malformed %s", part);
}

static bool has_bytes(const Elf64_Shdr *section)
{
	return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL;
}

/* Afterwards the bytes of every section lie within the file. */
static struct eustall_error *open_file(const uint8_t *elf, size_t size, struct file *file)
{
	Elf64_Ehdr header;
	if (size < sizeof(header) + sizeof(Elf64_Shdr))
		return malformed("header");
	memcpy(&header, elf, sizeof(header));
	if (memcmp(elf, ELFMAG, SELFMAG) != 0 || elf[EI_CLASS] != ELFCLASS64 ||
	    elf[EI_DATA] != ELFDATA2LSB || header.e_shentsize != sizeof(Elf64_Shdr) ||
	    header.e_shoff > size || header.e_shstrndx >= header.e_shnum ||
	    header.e_shnum > (size - header.e_shoff) / sizeof(Elf64_Shdr))
		return malformed("header");

	file->section_count = header.e_shnum;
	file->names_section = header.e_shstrndx;
	file->name_bytes_left = 64 * size;
	file->bytes = malloc(size);
	file->sections = calloc(file->section_count, sizeof(Elf64_Shdr));
	if (!file->bytes || !file->sections)
		return eustall_error_nomem();
	memcpy(file->bytes, elf, size);
	memcpy(file->sections, elf + header.e_shoff, file->section_count * sizeof(Elf64_Shdr));

	size_t total = 0;
	for (size_t i = 0; i < file->section_count; i++) {
		Elf64_Shdr *section = &file->sections[i];
		if (!has_bytes(section))
			section->sh_offset = section->sh_size = 0;
		total += section->sh_size;
		if (section->sh_offset > size || section->sh_size > size - section->sh_offset ||
		    total > size)
			return malformed("section table");
	}
	return NULL;
}

/* NULL if there is no such string. */
static const char *string_at(struct file *file, size_t table_index, size_t offset)
{
	if (table_index >= file->section_count || offset >= file->sections[table_index].sh_size)
		return NULL;
	const Elf64_Shdr *table = &file->sections[table_index];
	const char *start = (const char *)file->bytes + table->sh_offset + offset;
	size_t limit = EUSTALL_MIN(table->sh_size - offset, file->name_bytes_left);
	size_t length = strnlen(start, limit);
	file->name_bytes_left -= length;
	return length < limit ? start : NULL;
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
	if (table_index >= file->section_count ||
	    index >= file->sections[table_index].sh_size / sizeof(*ret))
		return false;
	memcpy(ret, file->bytes + file->sections[table_index].sh_offset + index * sizeof(*ret),
	       sizeof(*ret));
	return true;
}

static struct eustall_error *summarize_symbol(struct file *file, size_t table_index, size_t index)
{
	Elf64_Sym symbol;
	if (!read_symbol(file, table_index, index, &symbol))
		return malformed("symbol");
	const char *name = string_at(file, file->sections[table_index].sh_link, symbol.st_name);
	if (!name)
		return malformed("symbol name");
	summarize_bytes(file, name, strlen(name));
	return NULL;
}

static struct eustall_error *summarize_functions(struct file *file, size_t table_index)
{
	Elf64_Sym symbol;
	for (size_t i = 0; read_symbol(file, table_index, i, &symbol); i++) {
		if (ELF64_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= file->section_count)
			continue;
		EUSTALL_TRY(summarize_symbol(file, table_index, i));
		const uint64_t place[] = {
			symbol.st_shndx,
			symbol.st_value - file->sections[symbol.st_shndx].sh_addr,
			symbol.st_size,
		};
		eustall_buffer_put(&file->summary, place, sizeof(place));
	}
	return NULL;
}

static struct eustall_error *undo_relocations(struct file *file, const Elf64_Shdr *table)
{
	if (table->sh_info >= file->section_count)
		return malformed("relocation table");
	const Elf64_Shdr *target = &file->sections[table->sh_info];
	const char *target_name = string_at(file, file->names_section, target->sh_name);
	bool is_debug = target_name && starts_with(target_name, ".debug_");
	size_t entry_size = table->sh_type == SHT_RELA ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel);

	for (size_t i = 0; i < table->sh_size / entry_size; i++) {
		Elf64_Rela entry = { 0 };
		memcpy(&entry, file->bytes + table->sh_offset + i * entry_size, entry_size);
		uint32_t type = ELF64_R_TYPE(entry.r_info);
		if (type < RELOCATION_64_BITS || type > RELOCATION_HIGH_32_BITS)
			continue;
		size_t width = type == RELOCATION_64_BITS ? 8 : 4;
		if (entry.r_offset > target->sh_size || width > target->sh_size - entry.r_offset)
			return malformed("relocation");
		memset(file->bytes + target->sh_offset + entry.r_offset, 0, width);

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
	EUSTALL_TRY(open_file(elf, size, &file));
	for (size_t i = 0; i < file.section_count; i++)
		if (is_relocation_table(&file.sections[i]))
			EUSTALL_TRY(undo_relocations(&file, &file.sections[i]));

	for (size_t i = 0; i < file.section_count; i++) {
		const Elf64_Shdr *section = &file.sections[i];
		const char *name = string_at(&file, file.names_section, section->sh_name);
		if (!name)
			return malformed("section name");
		summarize_bytes(&file, name, strlen(name));
		if (starts_with(name, ".text.")) {
			if (!ret->addresses.count)
				ret->first_size_bytes = section->sh_size;
			EUSTALL_TRY(EUSTALL_APPEND(&ret->addresses, section->sh_addr));
		}

		if (section->sh_type == SHT_SYMTAB)
			EUSTALL_TRY(summarize_functions(&file, i));
		else if (section->sh_type != SHT_STRTAB && !is_relocation_table(section))
			summarize_bytes(&file, file.bytes + section->sh_offset, section->sh_size);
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
