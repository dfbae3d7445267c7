#include "hook/library.h"

#include <dlfcn.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

struct search {
	uintptr_t address;
	struct dl_phdr_info *found;
};

static struct eustall_hook_span span_of_segment(const struct dl_phdr_info *library,
						const ElfW(Phdr) * segment)
{
	uintptr_t start = library->dlpi_addr + segment->p_vaddr;
	return (struct eustall_hook_span){ start, start + segment->p_memsz };
}

struct eustall_hook_span eustall_hook_span_of(const struct dl_phdr_info *library, uint32_t type)
{
	struct eustall_hook_span span = { 0 };
	for (size_t i = 0; i < library->dlpi_phnum; i++) {
		if (library->dlpi_phdr[i].p_type != type)
			continue;
		struct eustall_hook_span part = span_of_segment(library, &library->dlpi_phdr[i]);
		span = (struct eustall_hook_span){ span.end ? span.start : part.start, part.end };
	}
	return span;
}

static int examine(struct dl_phdr_info *library, __attribute__((unused)) size_t size, void *context)
{
	const struct search *search = context;
	*search->found = (struct dl_phdr_info){ library->dlpi_addr, library->dlpi_name,
						library->dlpi_phdr, library->dlpi_phnum };
	return eustall_hook_span_holds(eustall_hook_span_of(library, PT_LOAD), search->address);
}

bool eustall_hook_find_library(const void *address, struct dl_phdr_info *ret)
{
	return dl_iterate_phdr(examine, &(struct search){ (uintptr_t)address, ret });
}

static int protection_of(const struct dl_phdr_info *library, uintptr_t address, uintptr_t page_end)
{
	/* The dynamic linker has protected the pages that end within this segment. */
	if (eustall_hook_span_holds(eustall_hook_span_of(library, PT_GNU_RELRO), page_end - 1))
		return PROT_READ;
	for (const ElfW(Phdr) *segment = library->dlpi_phdr;
	     segment < library->dlpi_phdr + library->dlpi_phnum; segment++)
		if (segment->p_type == PT_LOAD &&
		    eustall_hook_span_holds(span_of_segment(library, segment), address))
			return PROT_READ | (segment->p_flags & PF_W ? PROT_WRITE : 0) |
			       (segment->p_flags & PF_X ? PROT_EXEC : 0);
	return PROT_NONE;
}

void eustall_hook_overwrite(const struct dl_phdr_info *library, const ElfW(Addr) * word,
			    ElfW(Addr) value)
{
	uintptr_t page_bytes = (uintptr_t)getpagesize();
	char *page = (char *)word - (uintptr_t)word % page_bytes;
	int protection = protection_of(library, (uintptr_t)word, (uintptr_t)page + page_bytes);
	if (protection == PROT_NONE || mprotect(page, page_bytes, protection | PROT_WRITE) < 0)
		return;
	*(ElfW(Addr) *)word = value;
	mprotect(page, page_bytes, protection);
}

void eustall_hook_redirect(void *function, void *replacement)
{
	struct dl_phdr_info library;
	Dl_info info;
	const ElfW(Sym) *symbol = NULL;
	if (eustall_hook_find_library(function, &library) &&
	    dladdr1(function, &info, (void **)&symbol, RTLD_DL_SYMENT) && symbol &&
	    info.dli_saddr == function)
		eustall_hook_overwrite(&library, &symbol->st_value,
				       (uintptr_t)replacement - library.dlpi_addr);
}

#ifdef __x86_64__
#define FILLS_IMPORT(type) ((type) == R_X86_64_JUMP_SLOT || (type) == R_X86_64_GLOB_DAT)
#else
#define FILLS_IMPORT(type) ((type) == R_AARCH64_JUMP_SLOT || (type) == R_AARCH64_GLOB_DAT)
#endif

// NOLINTBEGIN(performance-no-int-to-ptr)
/* @param tags The dynamic section, in which glibc has turned offsets into addresses. */
static void replace_in_table(const struct dl_phdr_info *library, const uintptr_t *tags, int table,
			     int size, const struct eustall_hook_import *imports)
{
	const ElfW(Rela) *relocations = (const void *)tags[table];
	const ElfW(Sym) *symbols = (const void *)tags[DT_SYMTAB];
	for (size_t i = 0; relocations && i < tags[size] / sizeof(*relocations); i++) {
		if (!FILLS_IMPORT(ELF64_R_TYPE(relocations[i].r_info)))
			continue;
		const char *name = (const char *)tags[DT_STRTAB] +
				   symbols[ELF64_R_SYM(relocations[i].r_info)].st_name;
		const ElfW(Addr) *word =
			(const void *)(library->dlpi_addr + relocations[i].r_offset);
		for (const struct eustall_hook_import *import = imports; import->name; import++)
			if (strcmp(name, import->name) == 0 &&
			    *word != (uintptr_t)import->replacement)
				eustall_hook_overwrite(library, word,
						       (uintptr_t)import->replacement);
	}
}

void eustall_hook_replace_imports(const struct dl_phdr_info *library,
				  const struct eustall_hook_import *imports)
{
	uintptr_t tags[DT_NUM] = { 0 };
	for (const ElfW(Dyn) *entry = (const void *)eustall_hook_span_of(library, PT_DYNAMIC).start;
	     entry && entry->d_tag != DT_NULL; entry++)
		if (entry->d_tag > 0 && entry->d_tag < DT_NUM)
			tags[entry->d_tag] = entry->d_un.d_ptr;
	if (!eustall_hook_span_holds(eustall_hook_span_of(library, PT_LOAD), tags[DT_SYMTAB]))
		return;
	replace_in_table(library, tags, DT_RELA, DT_RELASZ, imports);
	replace_in_table(library, tags, DT_JMPREL, DT_PLTRELSZ, imports);
}
// NOLINTEND(performance-no-int-to-ptr)
