#include "symbols/host_code.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>

#include "symbols/debug_info.h"

#define MAX_NESTING 128

struct position {
	const char *file;
	int line;
};

static Dwfl_Module *open_file(const char *path)
{
	static const Dwfl_Callbacks callbacks = { .find_debuginfo = dwfl_standard_find_debuginfo };
	struct stat status;
	Dwfl *session =
		stat(path, &status) == 0 && S_ISREG(status.st_mode) ? dwfl_begin(&callbacks) : NULL;
	Dwfl_Module *module = session ? dwfl_report_elf(session, path, path, -1, 0, true) : NULL;
	if (module)
		dwfl_report_end(session, NULL, NULL);
	else
		dwfl_end(session);
	return module;
}

static bool find_address(Dwfl_Module *module, uint64_t offset, GElf_Addr *ret)
{
	GElf_Addr bias;
	Elf *elf = dwfl_module_getelf(module, &bias);
	GElf_Phdr part;
	for (int i = 0; elf && gelf_getphdr(elf, i, &part); i++) {
		*ret = offset - part.p_offset + part.p_vaddr + bias;
		if (part.p_type == PT_LOAD && offset - part.p_offset < part.p_filesz)
			return true;
	}
	return false;
}

/* Clang writes no table of address ranges, on which libdw's own lookup depends. */
static bool find_unit(Dwarf *dwarf, Dwarf_Addr address, Dwarf_Die *ret)
{
	if (dwarf_addrdie(dwarf, address, ret))
		return true;
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, NULL, ret, NULL) == 0;)
		if (dwarf_haspc(ret, address) > 0)
			return true;
	return false;
}

/* Gathers the functions around an address, the outermost first. */
static size_t find_scopes(Dwarf_Die *parent, Dwarf_Addr address, Dwarf_Die *scopes, size_t room)
{
	Dwarf_Die child;
	for (int end = !room || dwarf_child(parent, &child); !end;
	     end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
		if (tag != DW_TAG_namespace && dwarf_haspc(&child, address) <= 0)
			continue;
		*scopes = child;
		size_t count =
			is_function + find_scopes(&child, address, scopes + is_function, room - 1);
		if (count)
			return count;
	}
	return 0;
}

static void put_field(struct eustall_buffer *names, const char *text, char end)
{
	if (text)
		eustall_buffer_put(names, text, EUSTALL_MIN(strcspn(text, "\t\n"), PATH_MAX));
	eustall_buffer_put(names, &end, 1);
}

static void put_function(struct eustall_buffer *names, const char *symbol, Dwarf_Die *unit,
			 struct position position)
{
	char *path EUSTALL_AUTO(free) =
		position.file ? eustall_debug_info_path(unit, position.file) : NULL;
	char line[16];
	snprintf(line, sizeof(line), "%d", position.line);
	put_field(names, symbol, '\t');
	put_field(names, path, '\t');
	put_field(names, line, '\n');
}

static const char *symbol_of(Dwarf_Die *function)
{
	Dwarf_Attribute attribute;
	return dwarf_formstring(dwarf_attr_integrate(function, DW_AT_linkage_name, &attribute))
		       ?: dwarf_diename(function);
}

static struct position call_of(Dwarf_Die *unit, Dwarf_Die *inlined)
{
	Dwarf_Attribute attribute;
	Dwarf_Files *files;
	Dwarf_Word file, line;
	if (dwarf_getsrcfiles(unit, &files, NULL) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) ||
	    dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line))
		return (struct position){ 0 };
	return (struct position){ dwarf_filesrc(files, file, NULL, NULL), (int)line };
}

static void name_address(Dwfl_Module *module, GElf_Addr address, struct eustall_buffer *names)
{
	GElf_Off offset;
	GElf_Sym entry;
	const char *symbol =
		dwfl_module_addrinfo(module, address, &offset, &entry, NULL, NULL, NULL);
	/* In a stripped file, the nearest symbol is that of another function. */
	if (symbol && offset >= entry.st_size)
		symbol = NULL;
	Dwarf_Addr bias;
	Dwarf *dwarf = dwfl_module_getdwarf(module, &bias);
	Dwarf_Die unit, scopes[MAX_NESTING];
	struct position position = { 0 };
	if (dwarf && find_unit(dwarf, address - bias, &unit)) {
		Dwarf_Line *line = dwarf_getsrc_die(&unit, address - bias);
		if (line && dwarf_lineno(line, &position.line) == 0)
			position.file = dwarf_linesrc(line, NULL, NULL);
		size_t count = find_scopes(&unit, address - bias, scopes, MAX_NESTING);
		for (; count > 1; count--) {
			put_function(names, symbol_of(&scopes[count - 1]), &unit, position);
			position = call_of(&unit, &scopes[count - 1]);
		}
		symbol = symbol || !count ? symbol : symbol_of(&scopes[0]);
	}
	put_function(names, symbol, &unit, position);
}

struct eustall_error *eustall_host_code_name(struct eustall_host_code *code, const char *path,
					     uint64_t offset, struct eustall_buffer *names)
{
	uint32_t number;
	EUSTALL_TRY(EUSTALL_RESERVE(&code->modules, 1));
	EUSTALL_TRY(eustall_intern_add(&code->paths, path, strlen(path), &number));
	if (number == code->modules.count)
		code->modules.items[code->modules.count++] = open_file(path);
	GElf_Addr address;
	if (code->modules.items[number] &&
	    find_address(code->modules.items[number], offset, &address))
		name_address(code->modules.items[number], address, names);
	return eustall_buffer_check(names);
}
