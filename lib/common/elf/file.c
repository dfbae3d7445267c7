#include "elf/file.h"

#include <errno.h>

#include "base/limits.h"
#include "base/text.h"

/* A name is met in a section, in a symbol, and in each relocation that calls the function. */
#define NAME_BYTES_PER_FILE_BYTE 64

struct extent {
	uint64_t start;
	uint64_t size;
};

static struct eustall_error *libelf_error(void)
{
	return eustall_error_new("the ELF file is damaged: %s", elf_errmsg(-1));
}

/* NULL if there is no such string, or if it is too long. */
static const char *take_name(struct eustall_elf *elf, size_t table, size_t offset)
{
	const char *name = elf_strptr(elf->handle, table, offset);
	size_t limit = EUSTALL_MIN(elf->name_bytes_left, EUSTALL_MAX_NAME_BYTES);
	size_t size = name ? strnlen(name, limit + 1) : 0;
	elf->name_bytes_left -= EUSTALL_MIN(size, limit);
	return size <= limit ? name : NULL;
}

static bool has_prefix(const struct eustall_elf_section *section, const char *prefix)
{
	return section->header.sh_type == SHT_PROGBITS &&
	       strncmp(section->name, prefix, strlen(prefix)) == 0;
}

const char *eustall_elf_kernel_name(const struct eustall_elf_section *section)
{
	return has_prefix(section, EUSTALL_ELF_KERNEL_PREFIX)
		       ? section->name + strlen(EUSTALL_ELF_KERNEL_PREFIX)
		       : NULL;
}

bool eustall_elf_is_debug(const struct eustall_elf_section *section)
{
	return has_prefix(section, ".debug_");
}

/* oneDNN's generator lays these over the section names. They are never patched. */
static bool is_debug_strings(const struct eustall_elf_section *section)
{
	return strcmp(section->name, ".debug_str") == 0;
}

static int compare_extents(const void *a, const void *b)
{
	return EUSTALL_COMPARE(((const struct extent *)a)->start,
			       ((const struct extent *)b)->start);
}

/* Sections are patched in place, which must not change anything that was checked before. */
static struct eustall_error *check_overlaps(const struct eustall_elf *elf, const GElf_Ehdr *file)
{
	struct extent *extents EUSTALL_AUTO(free) =
		calloc(elf->section_count + 2, sizeof(*extents));
	if (!extents)
		return eustall_error_nomem();
	size_t count = 0, string_sections = 0;
	extents[count++] = (struct extent){ 0, sizeof(Elf64_Ehdr) };
	extents[count++] =
		(struct extent){ file->e_shoff, elf->section_count * sizeof(Elf64_Shdr) };
	for (size_t i = 1; i < elf->section_count; i++) {
		const GElf_Shdr *header = &elf->sections[i].header;
		if (header->sh_type != SHT_NOBITS && header->sh_size &&
		    (!is_debug_strings(&elf->sections[i]) || string_sections++))
			extents[count++] = (struct extent){ header->sh_offset, header->sh_size };
	}
	qsort(extents, count, sizeof(*extents), compare_extents);
	for (size_t i = 1; i < count; i++)
		if (extents[i].start < extents[i - 1].start + extents[i - 1].size)
			return eustall_error_new("the ELF file is damaged: its sections overlap");
	return NULL;
}

static struct eustall_error *read_header(const struct eustall_elf *elf,
					 struct eustall_elf_section *section)
{
	const GElf_Shdr *header = gelf_getshdr(section->handle, &section->header);
	if (!header)
		return libelf_error();
	if (header->sh_flags & SHF_COMPRESSED)
		return eustall_error_new("the ELF file has compressed sections");
	if (header->sh_type != SHT_NOBITS && header->sh_size &&
	    (header->sh_offset > elf->size_bytes ||
	     header->sh_size > elf->size_bytes - header->sh_offset))
		return eustall_error_new("the ELF file is cut short");
	return NULL;
}

static struct eustall_error *read_sections(struct eustall_elf *elf)
{
	GElf_Ehdr file;
	size_t names;
	elf_version(EV_CURRENT);
	elf->handle = elf_memory(elf->image, elf->size_bytes);
	if (!gelf_getehdr(elf->handle, &file))
		return libelf_error();
	if (file.e_ident[EI_CLASS] != ELFCLASS64 || file.e_ident[EI_DATA] != ELFDATA2LSB)
		return eustall_error_new("this ELF file is not code for an Intel GPU");
	elf->is_gpu_code = file.e_machine == EUSTALL_ELF_MACHINE;
	if (elf_getshdrnum(elf->handle, &elf->section_count) || !elf->section_count)
		return eustall_error_new("the ELF file is cut short");
	if (elf_getshdrstrndx(elf->handle, &names))
		return libelf_error();

	elf->sections = calloc(elf->section_count, sizeof(*elf->sections));
	if (!elf->sections)
		return eustall_error_nomem();
	elf->sections[0].name = "";
	for (size_t i = 1; i < elf->section_count; i++) {
		elf->sections[i].handle = elf_getscn(elf->handle, i);
		EUSTALL_TRY(read_header(elf, &elf->sections[i]));
	}
	for (size_t i = 1; i < elf->section_count; i++) {
		elf->sections[i].name = take_name(elf, names, elf->sections[i].header.sh_name);
		if (!elf->sections[i].name)
			return eustall_error_new(
				"the ELF file is damaged: a section's name is missing, or longer than the file or than %s",
				eustall_format_size(EUSTALL_MAX_NAME_BYTES).text);
	}
	EUSTALL_TRY(check_overlaps(elf, &file));
	for (size_t i = 1; i < elf->section_count; i++) {
		Elf_Data *data = elf_getdata(elf->sections[i].handle, NULL);
		elf->sections[i].data = data && data->d_buf && data->d_size ? data : NULL;
	}
	return NULL;
}

struct eustall_error *eustall_elf_init(struct eustall_elf *elf, const void *bytes, size_t size)
{
	if (size > EUSTALL_MAX_MODULE_BYTES)
		return eustall_error_new("it is larger than the limit of %s",
					 eustall_format_size(EUSTALL_MAX_MODULE_BYTES).text);
	if (size >= 8 && memcmp(bytes, "!<arch>\n", 8) == 0)
		return eustall_error_new("it is an archive for several GPUs; take the file for "
					 "yours out of it with 'ar x'");
	if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return eustall_error_new("it is not an ELF file");

	elf->image = malloc(size + 1);
	if (!elf->image)
		return eustall_error_nomem();
	memcpy(elf->image, bytes, size);
	/* Ends any string that the file leaves open. */
	elf->image[size] = '\0';
	elf->size_bytes = size;
	elf->name_bytes_left = NAME_BYTES_PER_FILE_BYTE * size;

	/* libelf allocates on demand and has no public code for having failed to. */
	errno = 0;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = read_sections(elf);
	return errno == ENOMEM ? eustall_error_nomem() : EUSTALL_TAKE(error);
}

void eustall_elf_deinit(struct eustall_elf *elf)
{
	elf_end(elf->handle);
	free(elf->sections);
	free(elf->image);
}

/* Not with gelf_getnote(): the driver claims an alignment of 8 for notes that are aligned to 4. */
static struct eustall_elf_target read_target(const Elf_Data *data)
{
	uint32_t values[EUSTALL_ELF_NOTE_CORE + 1] = { 0 };
	struct eustall_cursor notes = { .data = data->d_buf, .size = data->d_size };
	while (eustall_cursor_left(&notes)) {
		uint64_t owner_size = eustall_cursor_le(&notes, 4);
		uint64_t value_size = eustall_cursor_le(&notes, 4);
		uint64_t type = eustall_cursor_le(&notes, 4);
		eustall_cursor_take(&notes, (owner_size + 3) / 4 * 4);
		const uint8_t *value = eustall_cursor_take(&notes, (value_size + 3) / 4 * 4);
		if (value && value_size == 4 && type < EUSTALL_ARRAY_SIZE(values))
			values[type] = eustall_load_le(value, 4);
	}
	return (struct eustall_elf_target){ values[EUSTALL_ELF_NOTE_CORE],
					    values[EUSTALL_ELF_NOTE_PRODUCT] };
}

struct eustall_elf_target eustall_elf_target(const struct eustall_elf *elf)
{
	for (size_t i = elf->section_count; i-- > 0;)
		if (elf->sections[i].data &&
		    strcmp(elf->sections[i].name, EUSTALL_ELF_TARGET_SECTION) == 0)
			return read_target(elf->sections[i].data);
	return (struct eustall_elf_target){ 0 };
}

bool eustall_elf_symbol(struct eustall_elf *elf, size_t table, size_t index,
			struct eustall_elf_symbol *ret)
{
	GElf_Sym symbol;
	if (table >= elf->section_count || elf->sections[table].header.sh_type != SHT_SYMTAB ||
	    index > INT32_MAX || !gelf_getsym(elf->sections[table].data, (int)index, &symbol))
		return false;
	*ret = (struct eustall_elf_symbol){
		take_name(elf, elf->sections[table].header.sh_link, symbol.st_name) ?: ""
	};
	if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx < elf->section_count) {
		ret->section = symbol.st_shndx;
		ret->offset = symbol.st_value - elf->sections[symbol.st_shndx].header.sh_addr;
		ret->size_bytes = symbol.st_size;
	}
	return true;
}

static size_t relocation_bytes(uint64_t type)
{
	/* 64 bits; their low and high half; two 32-bit values; a send's descriptor; 16 bits. */
	static const uint8_t sizes[] = { 0, 8, 4, 4, 4, 4, 0, 2 };
	return type < EUSTALL_ARRAY_SIZE(sizes) ? sizes[type] : 0;
}

/* NULL if the section is no table of relocations that can be undone. */
static const struct eustall_elf_section *target_of(const struct eustall_elf *elf,
						   const struct eustall_elf_section *table)
{
	uint32_t type = table->header.sh_type;
	if (!table->data || (type != SHT_REL && type != SHT_RELA) ||
	    table->header.sh_info >= elf->section_count)
		return NULL;
	const struct eustall_elf_section *target = &elf->sections[table->header.sh_info];
	/* Without addends in the table, debug information has them in place. */
	bool can_be_patched = target->data && target->header.sh_type == SHT_PROGBITS &&
			      !is_debug_strings(target) &&
			      (type == SHT_RELA || !eustall_elf_is_debug(target));
	return can_be_patched ? target : NULL;
}

/*
 * Stores the addend alone at each target. The symbols are no help: libdw does not relocate a
 * compiler's file, and the compiler at times leaves them without a name, so that the driver cannot
 * resolve them either.
 */
void eustall_elf_undo_relocations(struct eustall_elf *elf, eustall_relocation_visitor *visit,
				  void *context)
{
	for (size_t i = 1; i < elf->section_count; i++) {
		const struct eustall_elf_section *table = &elf->sections[i];
		const struct eustall_elf_section *target = target_of(elf, table);
		if (!target)
			continue;
		struct eustall_cursor entries = { .data = table->data->d_buf,
						  .size = table->data->d_size };
		while (eustall_cursor_left(&entries)) {
			uint64_t offset = eustall_cursor_le(&entries, 8);
			uint64_t info = eustall_cursor_le(&entries, 8);
			uint64_t addend = table->header.sh_type == SHT_RELA
						  ? eustall_cursor_le(&entries, 8)
						  : 0;
			size_t size = relocation_bytes(ELF64_R_TYPE(info));
			if (!size || offset >= target->data->d_size ||
			    size > target->data->d_size - offset)
				continue;
			eustall_store_le((char *)target->data->d_buf + offset, addend, size);
			if (visit)
				visit(context, &(struct eustall_elf_relocation){
						       target, offset, ELF64_R_TYPE(info), addend,
						       table->header.sh_link, ELF64_R_SYM(info) });
		}
	}
}
