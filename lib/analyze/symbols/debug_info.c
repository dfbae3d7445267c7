#include "symbols/debug_info.h"

#include <dwarf.h>
#include <errno.h>
#include <limits.h>
#include <setjmp.h>
#include <stdio.h>

/* libdw's own handler exits, and the one that replaces it is given no argument. */
static _Thread_local jmp_buf *out_of_memory;

__attribute__((noreturn)) static void leave_libdw(void)
{
	longjmp(*out_of_memory, 1);
}

struct eustall_error *eustall_debug_info_guard(struct eustall_error *(*work)(void *context),
					       void *context)
{
	jmp_buf target;
	if (setjmp(target)) {
		out_of_memory = NULL;
		return eustall_error_nomem();
	}
	out_of_memory = &target;
	errno = 0;
	struct eustall_error *error = work(context);
	out_of_memory = NULL;
	/* Other failed allocations look like damage to libdw's callers. */
	return !error && errno == ENOMEM ? eustall_error_nomem() : error;
}

struct unit {
	Dwarf_Die die;
	Dwarf_Addr end;
	bool is_paired;
};

struct pairing {
	struct eustall_zebin *zebin;
	EUSTALL_ARRAY(struct unit) units;
	/** For each length of code: the kernel that has it, and how many kernels and units do. */
	struct eustall_intern ends;
	struct same_end {
		struct eustall_zebin_kernel *kernel;
		size_t kernels;
		size_t units;
	} * by_end;
};

static void pairing_deinit(struct pairing *pairing)
{
	free(pairing->units.items);
	eustall_intern_deinit(&pairing->ends);
	free(pairing->by_end);
}

static void pair(struct unit *unit, struct eustall_zebin_kernel *kernel)
{
	if (!kernel || kernel->has_unit || unit->is_paired || unit->end > kernel->size_bytes)
		return;
	kernel->unit = unit->die;
	kernel->has_unit = unit->is_paired = true;
}

/* The kernel that is called like the unit's function at offset 0. */
static struct eustall_zebin_kernel *find_namesake(const struct eustall_zebin *zebin,
						  Dwarf_Die *unit)
{
	Dwarf_Die child;
	for (int end = dwarf_child(unit, &child); !end; end = dwarf_siblingof(&child, &child)) {
		Dwarf_Addr start;
		if (dwarf_tag(&child) != DW_TAG_subprogram || dwarf_lowpc(&child, &start) || start)
			continue;
		Dwarf_Attribute attribute;
		const char *name = dwarf_formstring(
			dwarf_attr_integrate(&child, DW_AT_linkage_name, &attribute));
		name = name ? name : dwarf_diename(&child);
		return name ? eustall_zebin_find(zebin, name) : NULL;
	}
	return NULL;
}

/* The compiler writes units in the order of the sections, each as long as its kernel's code. */
static void pair_by_order(struct pairing *pairing)
{
	struct eustall_zebin_kernel *kernels = pairing->zebin->kernels.items;
	if (pairing->units.count != pairing->zebin->kernels.count)
		return;
	for (size_t i = 0; i < pairing->units.count; i++) {
		if (pairing->units.items[i].end == kernels[i].code_end)
			pair(&pairing->units.items[i], &kernels[i]);
	}
}

/* When only some kernels have a unit, the length decides if nothing else has the same. */
static struct eustall_error *pair_by_length(struct pairing *pairing)
{
	struct eustall_zebin *zebin = pairing->zebin;
	pairing->by_end =
		calloc(zebin->kernels.count + pairing->units.count + 1, sizeof(*pairing->by_end));
	if (!pairing->by_end)
		return eustall_error_nomem();
	uint32_t id;
	for (size_t i = 0; i < zebin->kernels.count; i++) {
		struct eustall_zebin_kernel *kernel = &zebin->kernels.items[i];
		Dwarf_Addr end = kernel->code_end;
		if (kernel->has_unit || !end)
			continue;
		EUSTALL_TRY(eustall_intern_add(&pairing->ends, &end, sizeof(end), &id));
		pairing->by_end[id].kernel = kernel;
		pairing->by_end[id].kernels++;
	}
	for (int pass = 0; pass < 2; pass++) {
		for (size_t i = 0; i < pairing->units.count; i++) {
			struct unit *unit = &pairing->units.items[i];
			EUSTALL_TRY(eustall_intern_add(&pairing->ends, &unit->end,
						       sizeof(unit->end), &id));
			struct same_end *same = &pairing->by_end[id];
			if (pass == 0)
				same->units += !unit->is_paired;
			else if (same->kernels == 1 && same->units == 1)
				pair(unit, same->kernel);
		}
	}
	return NULL;
}

bool eustall_debug_info_next_unit(const struct eustall_zebin *zebin, Dwarf_CU **next,
				  Dwarf_Die *ret)
{
	/* Following a skeleton unit would open the file that it names. */
	for (uint8_t type; dwarf_get_units(zebin->dwarf, *next, next, NULL, &type, ret, NULL) == 0;)
		if (type == DW_UT_compile)
			return true;
	return false;
}

static struct eustall_error *pair_units(void *context)
{
	struct pairing *pairing = context;
	struct eustall_zebin *zebin = pairing->zebin;
	zebin->dwarf = dwarf_begin_elf(zebin->elf.handle, DWARF_C_READ, NULL);
	if (!zebin->dwarf)
		return NULL;
	dwarf_new_oom_handler(zebin->dwarf, leave_libdw);

	struct unit unit = { 0 };
	for (Dwarf_CU *next = NULL; eustall_debug_info_next_unit(zebin, &next, &unit.die);) {
		unit.is_paired = false;
		if (dwarf_highpc(&unit.die, &unit.end))
			unit.end = 0;
		pair(&unit, find_namesake(zebin, &unit.die));
		EUSTALL_TRY(EUSTALL_APPEND(&pairing->units, unit));
	}
	pair_by_order(pairing);
	EUSTALL_TRY(pair_by_length(pairing));
	for (size_t i = 0; i < zebin->kernels.count; i++)
		zebin->has_units |= zebin->kernels.items[i].has_unit;
	return NULL;
}

struct eustall_error *eustall_debug_info_open(struct eustall_zebin *zebin)
{
	struct pairing pairing EUSTALL_CLEANUP(pairing_deinit) = { .zebin = zebin };
	return zebin->has_debug_info ? eustall_debug_info_guard(pair_units, &pairing) : NULL;
}

static const char *directory_of(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
	return directory && strnlen(directory, PATH_MAX) < PATH_MAX ? directory : "";
}

char *eustall_debug_info_path(Dwarf_Die *unit, const char *name)
{
	const char *directory = directory_of(unit);
	bool is_relative = name[0] != '/' && directory[0] == '/';
	char *path;
	if (asprintf(&path, "%s%s%.*s", is_relative ? directory : "", is_relative ? "/" : "",
		     PATH_MAX, name) < 0)
		return NULL;
	return path;
}

struct eustall_cursor eustall_debug_info_line_table(const struct eustall_zebin *zebin,
						    uint64_t offset)
{
	if (!zebin->debug_line)
		return (struct eustall_cursor){ 0 };
	struct eustall_cursor section = { zebin->debug_line->d_buf, zebin->debug_line->d_size };
	eustall_cursor_take(&section, offset);
	uint64_t size = eustall_cursor_le(&section, 4);
	if (size == DWARF3_LENGTH_64_BIT)
		size = eustall_cursor_le(&section, 8);
	return (struct eustall_cursor){ eustall_cursor_take(&section, size), size };
}

struct fingerprint {
	const struct eustall_zebin *zebin;
	Dwarf_Die *unit;
	struct eustall_buffer *buffer;
};

/* Takes the table as it is encoded, since most kernels have no samples and are never decoded. */
static struct eustall_error *take_fingerprint(void *context)
{
	const struct fingerprint *job = context;
	Dwarf_Attribute attribute;
	Dwarf_Word offset;
	if (dwarf_formudata(dwarf_attr(job->unit, DW_AT_stmt_list, &attribute), &offset))
		return NULL;
	struct eustall_cursor table = eustall_debug_info_line_table(job->zebin, offset);
	if (table.data) {
		eustall_buffer_put_string(job->buffer,
					  eustall_digest_of(table.data, table.size).hex);
		eustall_buffer_put_string(job->buffer, directory_of(job->unit));
	}
	return NULL;
}

struct eustall_error *eustall_debug_info_fingerprint(const struct eustall_zebin *zebin,
						     struct eustall_zebin_kernel *kernel,
						     struct eustall_buffer *buffer)
{
	if (!kernel->has_unit)
		return NULL;
	struct fingerprint job = { zebin, &kernel->unit, buffer };
	return eustall_debug_info_guard(take_fingerprint, &job);
}

struct file_search {
	struct eustall_zebin *zebin;
	struct eustall_intern *paths;
	struct eustall_buffer *main_path;
};

static struct eustall_error *find_main_file(Dwarf_Die *unit, struct eustall_buffer *ret)
{
	char *path EUSTALL_AUTO(free) = eustall_debug_info_path(unit, dwarf_diename(unit) ?: "");
	if (!path)
		return eustall_error_nomem();
	eustall_buffer_put(ret, path, strlen(path) + 1);
	return NULL;
}

static struct eustall_error *find_files(void *context)
{
	const struct file_search *search = context;
	for (size_t i = 0; i < search->zebin->kernels.count; i++) {
		struct eustall_zebin_kernel *kernel = &search->zebin->kernels.items[i];
		Dwarf_Files *files;
		size_t count;
		if (!kernel->has_unit || dwarf_getsrcfiles(&kernel->unit, &files, &count))
			continue;
		if (!search->main_path->size)
			EUSTALL_TRY(find_main_file(&kernel->unit, search->main_path));
		for (size_t file = 0; file < count; file++) {
			const char *name = dwarf_filesrc(files, file, NULL, NULL);
			/* libdw's stand-in for file 0, which DWARF 4 does not have. */
			if (!name || strcmp(name, "???") == 0)
				continue;
			char *path EUSTALL_AUTO(free) =
				eustall_debug_info_path(&kernel->unit, name);
			if (!path)
				return eustall_error_nomem();
			uint32_t id;
			EUSTALL_TRY(eustall_intern_add(search->paths, path, strlen(path) + 1, &id));
		}
	}
	return NULL;
}

struct eustall_error *eustall_debug_info_files(struct eustall_zebin *zebin,
					       struct eustall_intern *paths,
					       struct eustall_buffer *main_path)
{
	return eustall_debug_info_guard(find_files,
					&(struct file_search){ zebin, paths, main_path });
}
