#include "collect/elf_file.h"

#include <stdbool.h>
#include <string.h>

struct eustall_error *eustall_elf_malformed(const char *part)
{
	return eustall_error_new("the module has a malformed %s", part);
}

static bool has_bytes(const Elf64_Shdr *section)
{
	return section->sh_type != SHT_NOBITS && section->sh_type != SHT_NULL;
}

struct eustall_error *eustall_elf_file_init(struct eustall_elf_file *file, const uint8_t *elf,
					    size_t size)
{
	Elf64_Ehdr header;
	if (size < sizeof(header) + sizeof(Elf64_Shdr))
		return eustall_elf_malformed("header");
	memcpy(&header, elf, sizeof(header));
	if (memcmp(elf, ELFMAG, SELFMAG) != 0 || elf[EI_CLASS] != ELFCLASS64 ||
	    elf[EI_DATA] != ELFDATA2LSB || header.e_shentsize != sizeof(Elf64_Shdr) ||
	    header.e_shoff > size || header.e_shstrndx >= header.e_shnum ||
	    header.e_shnum > (size - header.e_shoff) / sizeof(Elf64_Shdr))
		return eustall_elf_malformed("header");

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
			return eustall_elf_malformed("section table");
	}
	return NULL;
}

void eustall_elf_file_deinit(struct eustall_elf_file *file)
{
	free(file->bytes);
	free(file->sections);
}

const char *eustall_elf_file_string(struct eustall_elf_file *file, size_t table_index,
				    size_t offset)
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
