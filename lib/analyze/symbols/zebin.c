#include "symbols/zebin.h"

#include "base/chars.h"

static struct eustall_error *add_kernel(struct eustall_zebin *zebin,
					const struct eustall_elf_section *section, uint32_t *ret)
{
	const char *name = eustall_elf_kernel_name(section);
	EUSTALL_TRY(eustall_intern_add(&zebin->kernel_names, name, strlen(name) + 1, ret));
	if (*ret != zebin->kernels.count)
		return eustall_error_new("the ELF file has two kernels called %.200s", name);
	struct eustall_zebin_kernel kernel = {
		.name = name,
		.address = section->header.sh_addr,
		.code = section->data ? section->data->d_buf : "",
		.size_bytes = section->data ? (uint32_t)section->data->d_size : 0,
		.resources = eustall_quantities_unknown(),
	};
	return EUSTALL_APPEND(&zebin->kernels, kernel);
}

static struct eustall_error *classify(struct eustall_zebin *zebin,
				      struct eustall_elf_section *section)
{
	struct eustall_chars name = eustall_chars_of(section->name);
	if (eustall_chars_is(name, ".debug_info"))
		zebin->has_debug_info = true;
	/* The compiler keeps the names of sections in .strtab. */
	else if (eustall_chars_is(name, ".shstrtab"))
		zebin->is_generated = true;
	else if (eustall_chars_is(name, ".debug_line"))
		zebin->debug_line = section->data;
	else if (eustall_chars_is(name, ".debug_line_str"))
		zebin->debug_line_strings = section->data;
	else if (eustall_chars_is(name, ".spv"))
		zebin->spirv = section->data;
	else if (eustall_chars_is(name, ".ze_info"))
		zebin->ze_info = section->data;

	/* These would make libdw unpack data of any size, or open a file that the module names. */
	if (eustall_chars_starts(name, ".gnu") || eustall_chars_starts(name, ".zdebug")) {
		section->header.sh_type = SHT_NOBITS;
		if (!gelf_update_shdr(section->handle, &section->header))
			return eustall_error_new("the ELF file is damaged: %s", elf_errmsg(-1));
	}
	return NULL;
}

static struct eustall_error *read_symbols(struct eustall_zebin *zebin, size_t table,
					  const uint32_t *kernel_of_section)
{
	struct eustall_elf_symbol symbol;
	for (size_t i = 0; eustall_elf_symbol(&zebin->elf, table, i, &symbol); i++) {
		if (!eustall_elf_kernel_name(&zebin->elf.sections[symbol.section]) ||
		    !*symbol.name || strcmp(symbol.name, "_entry") == 0)
			continue;
		uint32_t index = kernel_of_section[symbol.section];
		uint32_t size_bytes = zebin->kernels.items[index].size_bytes;
		if (symbol.offset >= size_bytes || symbol.size_bytes > size_bytes - symbol.offset)
			continue;
		struct eustall_zebin_symbol function = { index, symbol.offset,
							 symbol.offset + symbol.size_bytes,
							 symbol.name };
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

static struct eustall_error *read_sections(struct eustall_zebin *zebin)
{
	struct eustall_elf *elf = &zebin->elf;
	uint32_t *kernel_of_section EUSTALL_AUTO(free) =
		calloc(elf->section_count, sizeof(uint32_t));
	if (!kernel_of_section)
		return eustall_error_nomem();
	for (size_t i = 1; i < elf->section_count; i++) {
		if (eustall_elf_kernel_name(&elf->sections[i]))
			EUSTALL_TRY(add_kernel(zebin, &elf->sections[i], &kernel_of_section[i]));
		else if (elf->sections[i].data)
			EUSTALL_TRY(classify(zebin, &elf->sections[i]));
	}
	for (size_t i = 1; i < elf->section_count; i++)
		EUSTALL_TRY(read_symbols(zebin, i, kernel_of_section));
	assign_symbols(zebin);
	return NULL;
}

struct eustall_error *eustall_zebin_open(const void *bytes, size_t size, struct eustall_zebin **ret)
{
	struct eustall_zebin *zebin EUSTALL_AUTO(eustall_zebin_close) = calloc(1, sizeof(*zebin));
	if (!zebin)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_elf_init(&zebin->elf, bytes, size));
	if (!zebin->elf.is_gpu_code)
		return eustall_error_new("this ELF file is not code for an Intel GPU");
	struct eustall_elf_target target = eustall_elf_target(&zebin->elf);
	zebin->family = eustall_family_find(target.core, target.product);
	EUSTALL_TRY(read_sections(zebin));
	eustall_elf_undo_relocations(&zebin->elf, NULL, NULL);
	*ret = EUSTALL_TAKE(zebin);
	return NULL;
}

void eustall_zebin_close(struct eustall_zebin *zebin)
{
	if (!zebin)
		return;
	dwarf_end(zebin->dwarf);
	eustall_elf_deinit(&zebin->elf);
	eustall_intern_deinit(&zebin->kernel_names);
	free(zebin->kernels.items);
	free(zebin->symbols.items);
	free(zebin);
}

struct eustall_zebin_kernel *eustall_zebin_find(const struct eustall_zebin *zebin, const char *name)
{
	uint32_t index = eustall_intern_find(&zebin->kernel_names, name, strlen(name) + 1);
	return index == EUSTALL_NOT_FOUND ? NULL : &zebin->kernels.items[index];
}
