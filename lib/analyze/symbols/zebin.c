#include "symbols/zebin.h"

#include <errno.h>

#include "base/chars.h"
#include "base/limits.h"
#include "base/text.h"

#define MACHINE_INTEL_GT 205
#define NOTE_PRODUCT 1
#define NOTE_CORE 2
#define TEXT_PREFIX ".text."

struct section {
	Elf_Scn *handle;
	GElf_Shdr header;
	const char *name;
	/** NULL if it is empty or unreadable. */
	Elf_Data *data;
	uint32_t kernel;
	bool is_debug;
};

struct reader {
	struct eustall_zebin *zebin;
	struct section *sections;
	size_t section_count;
	/** Entries can share one long string, so all names together may be as long as the file. */
	size_t name_bytes_left;
};

struct extent {
	uint64_t start;
	uint64_t size;
};

static void reader_deinit(struct reader *reader)
{
	free(reader->sections);
}

static struct eustall_error *libelf_error(void)
{
	return eustall_error_new("the ELF file is damaged: %s", elf_errmsg(-1));
}

static bool accept_name(struct reader *reader, const char *name)
{
	size_t limit = EUSTALL_MIN(reader->name_bytes_left, EUSTALL_MAX_NAME_BYTES);
	size_t size = strnlen(name, limit + 1);
	reader->name_bytes_left -= EUSTALL_MIN(size, limit);
	return size <= limit;
}

static int compare_extents(const void *a, const void *b)
{
	return EUSTALL_COMPARE(((const struct extent *)a)->start,
			       ((const struct extent *)b)->start);
}

/* Sections are patched in place, which must not change anything that was checked before. */
static struct eustall_error *check_layout(const struct reader *reader, const GElf_Ehdr *file)
{
	struct extent *extents EUSTALL_AUTO(free) =
		calloc(reader->section_count + 2, sizeof(*extents));
	if (!extents)
		return eustall_error_nomem();
	size_t count = 0;
	extents[count++] = (struct extent){ 0, sizeof(Elf64_Ehdr) };
	extents[count++] =
		(struct extent){ file->e_shoff, reader->section_count * sizeof(Elf64_Shdr) };
	for (size_t i = 1; i < reader->section_count; i++) {
		const GElf_Shdr *header = &reader->sections[i].header;
		if (header->sh_type != SHT_NOBITS && header->sh_size)
			extents[count++] = (struct extent){ header->sh_offset, header->sh_size };
	}
	qsort(extents, count, sizeof(*extents), compare_extents);

	uint64_t size = reader->zebin->size_bytes;
	for (size_t i = 0; i < count; i++) {
		if (extents[i].start > size || extents[i].size > size - extents[i].start)
			return eustall_error_new("the ELF file is cut short");
		if (i && extents[i].start < extents[i - 1].start + extents[i - 1].size)
			return eustall_error_new("the ELF file is damaged: its sections overlap");
	}
	return NULL;
}

static struct eustall_error *read_sections(struct reader *reader)
{
	Elf *elf = reader->zebin->elf;
	GElf_Ehdr file;
	size_t names;
	if (!gelf_getehdr(elf, &file))
		return libelf_error();
	if (file.e_machine != MACHINE_INTEL_GT || file.e_ident[EI_CLASS] != ELFCLASS64 ||
	    file.e_ident[EI_DATA] != ELFDATA2LSB)
		return eustall_error_new("this ELF file is not code for an Intel GPU");
	if (elf_getshdrnum(elf, &reader->section_count) || !reader->section_count)
		return eustall_error_new("the ELF file is cut short");
	if (elf_getshdrstrndx(elf, &names))
		return libelf_error();

	reader->sections = calloc(reader->section_count, sizeof(*reader->sections));
	if (!reader->sections)
		return eustall_error_nomem();
	for (size_t i = 0; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];
		section->handle = elf_getscn(elf, i);
		section->kernel = EUSTALL_NO_INDEX;
		if (!gelf_getshdr(section->handle, &section->header))
			return libelf_error();
		if (section->header.sh_flags & SHF_COMPRESSED)
			return eustall_error_new("the ELF file has compressed sections");
	}
	EUSTALL_TRY(check_layout(reader, &file));

	for (size_t i = 1; i < reader->section_count; i++) {
		struct section *section = &reader->sections[i];
		section->name = elf_strptr(elf, names, section->header.sh_name);
		if (!section->name)
			return libelf_error();
		Elf_Data *data = elf_getdata(section->handle, NULL);
		section->data = data && data->d_buf && data->d_size ? data : NULL;
	}
	return NULL;
}

static struct eustall_error *add_kernel(struct reader *reader, size_t index)
{
	struct eustall_zebin *zebin = reader->zebin;
	struct section *section = &reader->sections[index];
	const char *name = section->name + strlen(TEXT_PREFIX);
	if (!accept_name(reader, name))
		return eustall_error_new("a kernel's name is longer than the file or than %s",
					 eustall_format_size(EUSTALL_MAX_NAME_BYTES).text);
	EUSTALL_TRY(
		eustall_intern_add(&zebin->kernel_names, name, strlen(name) + 1, &section->kernel));
	if (section->kernel != zebin->kernels.count)
		return eustall_error_new("the ELF file has two kernels called %.200s", name);
	struct eustall_zebin_kernel kernel = {
		.name = name,
		.address = section->header.sh_addr,
		.code = section->data ? section->data->d_buf : "",
		.size_bytes = section->data ? (uint32_t)section->data->d_size : 0,
		.resources = { -1, -1, -1, -1, -1 },
	};
	return EUSTALL_APPEND(&zebin->kernels, kernel);
}

/* Not with gelf_getnote(): the driver claims an alignment of 8 for notes that are aligned to 4. */
static const struct eustall_family *read_family(const Elf_Data *data)
{
	uint32_t values[NOTE_CORE + 1] = { 0 };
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
	return eustall_family_find(values[NOTE_CORE], values[NOTE_PRODUCT]);
}

static struct eustall_error *classify(struct reader *reader, size_t index)
{
	struct eustall_zebin *zebin = reader->zebin;
	struct section *section = &reader->sections[index];
	struct eustall_chars name = { section->name, section->name + strnlen(section->name, 32) };
	bool is_plain = section->header.sh_type == SHT_PROGBITS;
	if (is_plain && eustall_chars_starts(name, TEXT_PREFIX))
		return add_kernel(reader, index);
	if (!section->data)
		return NULL;

	section->is_debug = is_plain && eustall_chars_starts(name, ".debug_");
	if (eustall_chars_is(name, ".debug_info"))
		zebin->has_debug_info = true;
	else if (eustall_chars_is(name, ".debug_line"))
		zebin->debug_line = section->data;
	else if (eustall_chars_is(name, ".ze_info"))
		zebin->ze_info = section->data;
	else if (eustall_chars_is(name, ".note.intelgt.compat"))
		zebin->family = read_family(section->data);

	/* These would make libdw unpack data of any size, or open a file that the module names. */
	if (eustall_chars_starts(name, ".gnu") || eustall_chars_starts(name, ".zdebug")) {
		section->header.sh_type = SHT_NOBITS;
		if (!gelf_update_shdr(section->handle, &section->header))
			return libelf_error();
	}
	return NULL;
}

static size_t relocation_bytes(uint64_t type)
{
	/* 64 bits; their low and high half; two 32-bit values; a send's descriptor; 16 bits. */
	static const uint8_t sizes[] = { 0, 8, 4, 4, 4, 4, 0, 2 };
	return type < EUSTALL_ARRAY_SIZE(sizes) ? sizes[type] : 0;
}

/*
 * Stores the addend alone at each target, which makes every address an offset into its own kernel.
 * The symbols are no help: libdw does not relocate a compiler's file, and the compiler at times
 * leaves them without a name, so that the driver cannot resolve them either.
 */
static void undo_relocations(const struct reader *reader, const struct section *table)
{
	if (table->header.sh_info >= reader->section_count)
		return;
	const struct section *target = &reader->sections[table->header.sh_info];
	bool has_addends = table->header.sh_type == SHT_RELA;
	if (!target->data ||
	    (target->kernel == EUSTALL_NO_INDEX && !(target->is_debug && has_addends)))
		return;

	struct eustall_cursor entries = { .data = table->data->d_buf, .size = table->data->d_size };
	while (eustall_cursor_left(&entries)) {
		uint64_t offset = eustall_cursor_le(&entries, 8);
		size_t size = relocation_bytes(ELF64_R_TYPE(eustall_cursor_le(&entries, 8)));
		uint64_t addend = has_addends ? eustall_cursor_le(&entries, 8) : 0;
		if (offset < target->data->d_size && size <= target->data->d_size - offset)
			eustall_store_le((char *)target->data->d_buf + offset, addend, size);
	}
}

static struct eustall_error *read_symbols(struct reader *reader, const struct section *table)
{
	struct eustall_zebin *zebin = reader->zebin;
	GElf_Sym symbol;
	for (int i = 0; gelf_getsym(table->data, i, &symbol); i++) {
		if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC ||
		    symbol.st_shndx >= reader->section_count)
			continue;
		uint32_t index = reader->sections[symbol.st_shndx].kernel;
		const char *name = elf_strptr(zebin->elf, table->header.sh_link, symbol.st_name);
		if (index == EUSTALL_NO_INDEX || !name || !*name || strcmp(name, "_entry") == 0)
			continue;
		const struct eustall_zebin_kernel *kernel = &zebin->kernels.items[index];
		uint64_t start = symbol.st_value - kernel->address;
		if (start >= kernel->size_bytes || symbol.st_size > kernel->size_bytes - start ||
		    !accept_name(reader, name))
			continue;
		struct eustall_zebin_symbol function = { index, start, start + symbol.st_size,
							 name };
		EUSTALL_TRY(EUSTALL_APPEND(&zebin->symbols, function));
	}
	return NULL;
}

static int compare_symbols(const void *a, const void *b)
{
	const struct eustall_zebin_symbol *first = a;
	const struct eustall_zebin_symbol *second = b;
	if (first->kernel != second->kernel)
		return EUSTALL_COMPARE(first->kernel, second->kernel);
	if (first->start != second->start)
		return EUSTALL_COMPARE(first->start, second->start);
	return EUSTALL_COMPARE(second->end, first->end);
}

static void assign_symbols(struct eustall_zebin *zebin)
{
	EUSTALL_SORT(&zebin->symbols, compare_symbols);
	for (size_t i = 0; i < zebin->symbols.count; i++) {
		const struct eustall_zebin_symbol *symbol = &zebin->symbols.items[i];
		struct eustall_zebin_kernel *kernel = &zebin->kernels.items[symbol->kernel];
		if (!kernel->symbol_count++)
			kernel->first_symbol = i;
		kernel->code_end = EUSTALL_MAX(kernel->code_end, symbol->end);
	}
}

static struct eustall_error *read_file(struct eustall_zebin *zebin)
{
	elf_version(EV_CURRENT);
	zebin->elf = elf_memory(zebin->image, zebin->size_bytes);
	if (!zebin->elf)
		return libelf_error();

	struct reader reader EUSTALL_CLEANUP(reader_deinit) = {
		.zebin = zebin,
		/* Once for the sections and once for the symbols. */
		.name_bytes_left = 2 * zebin->size_bytes,
	};
	EUSTALL_TRY(read_sections(&reader));
	for (size_t i = 1; i < reader.section_count; i++)
		EUSTALL_TRY(classify(&reader, i));
	for (size_t i = 1; i < reader.section_count; i++) {
		const struct section *section = &reader.sections[i];
		uint32_t type = section->data ? section->header.sh_type : SHT_NULL;
		if (type == SHT_REL || type == SHT_RELA)
			undo_relocations(&reader, section);
		else if (type == SHT_SYMTAB)
			EUSTALL_TRY(read_symbols(&reader, section));
	}
	assign_symbols(zebin);
	return NULL;
}

struct eustall_error *eustall_zebin_open(const void *bytes, size_t size, struct eustall_zebin **ret)
{
	if (size > EUSTALL_MAX_MODULE_BYTES)
		return eustall_error_new("it is larger than the limit of %s",
					 eustall_format_size(EUSTALL_MAX_MODULE_BYTES).text);
	if (size >= 8 && memcmp(bytes, "!<arch>\n", 8) == 0)
		return eustall_error_new("it is an archive for several GPUs; take the file for "
					 "yours out of it with 'ar x'");
	if (size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0)
		return eustall_error_new("it is not an ELF file");

	struct eustall_zebin *zebin EUSTALL_AUTO(eustall_zebin_close) = calloc(1, sizeof(*zebin));
	if (!zebin || !(zebin->image = malloc(size + 1)))
		return eustall_error_nomem();
	memcpy(zebin->image, bytes, size);
	/* Ends any string that the file leaves open. */
	zebin->image[size] = '\0';
	zebin->size_bytes = size;

	/* libelf allocates on demand and has no public code for having failed to. */
	errno = 0;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = read_file(zebin);
	if (errno == ENOMEM)
		return eustall_error_nomem();
	if (!error)
		*ret = EUSTALL_TAKE(zebin);
	return EUSTALL_TAKE(error);
}

void eustall_zebin_close(struct eustall_zebin *zebin)
{
	if (!zebin)
		return;
	dwarf_end(zebin->dwarf);
	elf_end(zebin->elf);
	eustall_intern_deinit(&zebin->kernel_names);
	free(zebin->kernels.items);
	free(zebin->symbols.items);
	free(zebin->image);
	free(zebin);
}

struct eustall_zebin_kernel *eustall_zebin_find(const struct eustall_zebin *zebin, const char *name)
{
	uint32_t index = eustall_intern_find(&zebin->kernel_names, name, strlen(name) + 1);
	return index == EUSTALL_NOT_FOUND ? NULL : &zebin->kernels.items[index];
}
