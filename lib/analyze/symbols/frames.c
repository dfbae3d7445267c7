/* The function and source line of each instruction, and the calls through which it was inlined. */
#include <dwarf.h>
#include <limits.h>

#include "base/limits.h"
#include "gpu/language.h"
#include "symbols/debug_info.h"
#include "symbols/names.h"

/* A function, or one inlined call of it. */
struct scope {
	uint32_t function;
	/** The scope that it was inlined into, or EUSTALL_NO_INDEX. */
	uint32_t caller;
	uint32_t call_file;
	uint32_t call_line;
	uint32_t call_column;
	/** Where its function begins. */
	uint32_t own_file;
	uint32_t own_line;
	/** Of a call that has lost its addresses, the scope that has them instead. */
	uint32_t holder;
};

struct position {
	uint32_t scope;
	uint32_t file;
	uint32_t line;
	uint32_t column;
};

struct search {
	const struct eustall_zebin *zebin;
	struct eustall_zebin_kernel *kernel;
	struct eustall_listing *listing;
	/** One for each instruction. */
	struct position *positions;
	EUSTALL_ARRAY(struct scope) scopes;
	EUSTALL_ARRAY(uint32_t) lost_calls;
	/* Numbered like the listing's functions and files. */
	struct eustall_intern function_names;
	struct eustall_intern file_names;
	Dwarf_Files *files;
	/** Entries can overlap and share data, so damaged ones could take for ever. */
	int64_t steps_left;
	bool has_lines;
};

static void search_deinit(struct search *search)
{
	free(search->positions);
	free(search->scopes.items);
	free(search->lost_calls.items);
	eustall_intern_deinit(&search->function_names);
	eustall_intern_deinit(&search->file_names);
}

static struct eustall_error *find_function(struct search *search, const char *name, uint32_t *ret)
{
	size_t size = strlen(name) + 1;
	search->steps_left -= (int64_t)size / 16;
	EUSTALL_TRY(eustall_intern_add(&search->function_names, name, size, ret));
	if (*ret < search->listing->functions.count)
		return NULL;
	search->steps_left -= (int64_t)size;
	return eustall_listing_add_function(search->listing, name, ret);
}

static struct eustall_error *find_file(struct search *search, const char *name, uint32_t *ret)
{
	struct eustall_listing *listing = search->listing;
	*ret = EUSTALL_NO_INDEX;
	if (!name)
		return NULL;
	EUSTALL_TRY(eustall_intern_add(&search->file_names, name, strnlen(name, PATH_MAX), ret));
	if (*ret < listing->files.count)
		return NULL;
	EUSTALL_TRY(EUSTALL_RESERVE(&listing->files, 1));
	char *path = eustall_debug_info_path(&search->kernel->unit, name);
	if (!path)
		return eustall_error_nomem();
	listing->files.items[listing->files.count++] = path;
	return NULL;
}

static void put_in_scope(struct search *search, uint64_t start, uint64_t end, uint32_t scope)
{
	size_t last = eustall_listing_seek(search->listing, end);
	for (size_t i = eustall_listing_seek(search->listing, start); i < last; i++) {
		search->positions[i].scope = scope;
		search->steps_left--;
	}
}

/* Scope 0 is the kernel, which keeps what no other symbol claims. */
static struct eustall_error *read_symbols(struct search *search)
{
	struct scope scope = { .caller = EUSTALL_NO_INDEX,
			       .own_file = EUSTALL_NO_INDEX,
			       .holder = EUSTALL_NO_INDEX };
	EUSTALL_TRY(find_function(search, search->kernel->name, &scope.function));
	EUSTALL_TRY(EUSTALL_APPEND(&search->scopes, scope));
	for (size_t i = 0; i < search->kernel->symbol_count && search->steps_left > 0; i++) {
		const struct eustall_zebin_symbol *symbol =
			&search->zebin->symbols.items[search->kernel->first_symbol + i];
		EUSTALL_TRY(find_function(search, symbol->name, &scope.function));
		EUSTALL_TRY(EUSTALL_APPEND(&search->scopes, scope));
		put_in_scope(search, symbol->start, symbol->end, search->scopes.count - 1);
	}
	return NULL;
}

static struct eustall_error *read_lines(struct search *search)
{
	Dwarf_Lines *rows;
	size_t count;
	if (dwarf_getsrclines(&search->kernel->unit, &rows, &count))
		return NULL;
	for (size_t i = 0; i + 1 < count; i++) {
		Dwarf_Line *row = dwarf_onesrcline(rows, i);
		Dwarf_Addr start;
		Dwarf_Addr end;
		bool is_end;
		int line;
		int column;
		if (dwarf_lineaddr(row, &start) ||
		    dwarf_lineaddr(dwarf_onesrcline(rows, i + 1), &end) ||
		    dwarf_lineendsequence(row, &is_end) || dwarf_lineno(row, &line) ||
		    dwarf_linecol(row, &column) || is_end || line <= 0)
			continue;
		size_t last = eustall_listing_seek(search->listing, end);
		for (size_t at = eustall_listing_seek(search->listing, start); at < last; at++) {
			struct position *position = &search->positions[at];
			EUSTALL_TRY(
				find_file(search, dwarf_linesrc(row, NULL, NULL), &position->file));
			position->line = (uint32_t)line;
			position->column = (uint32_t)column;
			search->has_lines = true;
		}
	}
	return NULL;
}

/* The linkage name tells overloads and classes apart, but is not worth a process of its own. */
static const char *name_of(Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	const char *name =
		dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
	if (!name || !eustall_name_is_simple(name))
		name = dwarf_diename(die);
	return name && strnlen(name, EUSTALL_MAX_NAME_BYTES) < EUSTALL_MAX_NAME_BYTES ? name : NULL;
}

static uint32_t number_of(Dwarf_Die *die, unsigned name)
{
	Dwarf_Attribute attribute;
	Dwarf_Word value;
	return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &value)
		       ? 0
		       : (uint32_t)value;
}

/* In DWARF 5, file 0 is the one that was compiled. Before that it is none, which libdw calls ???.
 */
static const char *file_of(const struct search *search, Dwarf_Die *die, unsigned name)
{
	const char *path = dwarf_hasattr_integrate(die, name)
				   ? dwarf_filesrc(search->files, number_of(die, name), NULL, NULL)
				   : NULL;
	return path && strcmp(path, "???") != 0 ? path : NULL;
}

/* Adds the scope of a function or an inlined call. `scope` comes in as the one around it. */
static struct eustall_error *read_scope(struct search *search, Dwarf_Die *die, uint32_t *scope)
{
	Dwarf_Addr base;
	Dwarf_Addr start;
	Dwarf_Addr end;
	ptrdiff_t next = dwarf_ranges(die, 0, &base, &start, &end);
	bool is_call = dwarf_tag(die) == DW_TAG_inlined_subroutine;
	if (next <= 0 && !is_call)
		return NULL;

	struct scope added = { EUSTALL_NO_INDEX,
			       EUSTALL_NO_INDEX,
			       EUSTALL_NO_INDEX,
			       .own_file = EUSTALL_NO_INDEX,
			       .own_line = number_of(die, DW_AT_decl_line),
			       .holder = EUSTALL_NO_INDEX };
	if (added.own_line)
		EUSTALL_TRY(
			find_file(search, file_of(search, die, DW_AT_decl_file), &added.own_file));
	if (next <= 0) {
		uint32_t outer = search->scopes.items[*scope].holder;
		added.holder = outer == EUSTALL_NO_INDEX ? *scope : outer;
		EUSTALL_TRY(EUSTALL_APPEND(&search->lost_calls, (uint32_t)search->scopes.count));
	}
	const char *name = name_of(die);
	if (is_call) {
		added.caller = *scope;
		added.call_line = number_of(die, DW_AT_call_line);
		added.call_column = number_of(die, DW_AT_call_column);
		if (added.call_line)
			EUSTALL_TRY(find_file(search, file_of(search, die, DW_AT_call_file),
					      &added.call_file));
	} else if (start == 0) {
		/* In DWARF a SYCL kernel can have another name than in every table of kernels. */
		name = search->kernel->name;
	}
	if (name)
		EUSTALL_TRY(find_function(search, name, &added.function));
	*scope = (uint32_t)search->scopes.count;
	EUSTALL_TRY(EUSTALL_APPEND(&search->scopes, added));
	for (; next > 0 && search->steps_left-- > 0;
	     next = dwarf_ranges(die, next, &base, &start, &end))
		put_in_scope(search, start, end, *scope);
	return NULL;
}

/* Children come after their parent, so that each instruction ends up in its innermost scope. */
static struct eustall_error *read_children(struct search *search, Dwarf_Die *parent, uint32_t outer,
					   int nesting)
{
	Dwarf_Die die;
	int end = nesting == EUSTALL_MAX_DEBUG_NESTING || dwarf_child(parent, &die);
	for (; !end && search->steps_left-- > 0; end = dwarf_siblingof(&die, &die)) {
		int tag = dwarf_tag(&die);
		uint32_t scope = outer;
		if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine)
			EUSTALL_TRY(read_scope(search, &die, &scope));
		EUSTALL_TRY(read_children(search, &die, scope, nesting + 1));
	}
	return NULL;
}

static struct eustall_error *read_unit(void *context)
{
	struct search *search = context;
	EUSTALL_TRY(read_lines(search));
	if (dwarf_getsrcfiles(&search->kernel->unit, &search->files, NULL))
		search->files = NULL;
	return read_children(search, &search->kernel->unit, 0, 0);
}

static const struct scope *outermost_lost_call(const struct search *search,
					       const struct scope *call)
{
	while (call->caller != call->holder)
		call = &search->scopes.items[call->caller];
	return call;
}

/*
 * The compiler leaves some inlined calls without addresses, such as those of an atomic or a matrix
 * multiply. Their instructions have a line in another file than the function that they seem to be
 * in, and belong to the call of the function that begins last before that line.
 */
static struct eustall_error *find_lost_call(struct search *search, struct position *position)
{
	const struct scope *holder = &search->scopes.items[position->scope], *best = NULL;
	if (holder->own_file == EUSTALL_NO_INDEX || position->file == EUSTALL_NO_INDEX ||
	    holder->own_file == position->file)
		return NULL;
	bool is_certain = true;
	for (size_t i = 0; i < search->lost_calls.count && search->steps_left-- > 0; i++) {
		const struct scope *call = &search->scopes.items[search->lost_calls.items[i]];
		if (call->holder != position->scope || call->own_file != position->file ||
		    call->own_line > position->line || (best && call->own_line < best->own_line))
			continue;
		is_certain = !best || call->own_line > best->own_line ||
			     (is_certain && outermost_lost_call(search, call)->call_line ==
						    outermost_lost_call(search, best)->call_line);
		best = call;
	}
	if (!best)
		return NULL;
	if (is_certain) {
		position->scope = (uint32_t)(best - search->scopes.items);
		return NULL;
	}
	/* Of several calls on different lines, only the function around them is known. */
	struct scope unplaced = { best->function, position->scope, holder->own_file };
	position->scope = (uint32_t)search->scopes.count;
	return EUSTALL_APPEND(&search->scopes, unplaced);
}

static struct eustall_error *add_frames(struct search *search, struct position position,
					struct eustall_listed_instruction *instruction)
{
	struct eustall_listing *listing = search->listing;
	EUSTALL_TRY(find_lost_call(search, &position));
	instruction->first_frame = (uint32_t)listing->frames.count;
	while (position.scope != EUSTALL_NO_INDEX) {
		const struct scope *scope = &search->scopes.items[position.scope];
		struct eustall_frame frame = { scope->function, position.file, position.line,
					       position.column };
		frame.is_stray =
			position.file == scope->own_file && position.line < scope->own_line;
		EUSTALL_TRY(EUSTALL_APPEND(&listing->frames, frame));
		instruction->frame_count++;
		position = (struct position){ scope->caller, scope->call_file, scope->call_line,
					      scope->call_column };
	}
	return NULL;
}

static const char *why_no_lines(const struct eustall_zebin *zebin,
				const struct eustall_zebin_kernel *kernel)
{
	static const char *const missing[] = {
		[EUSTALL_LANGUAGE_OTHER] = "lines_missing",
		[EUSTALL_LANGUAGE_SYCL] = "lines_missing_sycl",
		[EUSTALL_LANGUAGE_OPENMP] = "lines_missing_openmp",
	};
	if (kernel->resources.stage > 0)
		return "lines_of_shaders";
	if (zebin->is_generated)
		return "lines_generated";
	/* Only a part of a module may have been built with debug information. */
	if (kernel->has_unit || (zebin->has_debug_info && !zebin->has_units))
		return "lines_damaged";
	return missing[eustall_kernel_language(kernel->name)];
}

struct eustall_error *eustall_find_frames(const struct eustall_zebin *zebin,
					  struct eustall_zebin_kernel *kernel,
					  struct eustall_listing *listing)
{
	size_t count = listing->instructions.count;
	struct search search EUSTALL_CLEANUP(search_deinit) = {
		.zebin = zebin,
		.kernel = kernel,
		.listing = listing,
		.positions = calloc(count + 1, sizeof(struct position)),
		.steps_left =
			(int64_t)(count * EUSTALL_MAX_DEBUG_NESTING + 16 * zebin->elf.size_bytes),
	};
	if (!search.positions)
		return eustall_error_nomem();
	for (size_t i = 0; i < count; i++)
		search.positions[i].file = EUSTALL_NO_INDEX;
	EUSTALL_TRY(read_symbols(&search));
	if (kernel->has_unit)
		EUSTALL_TRY(eustall_debug_info_guard(read_unit, &search));

	for (size_t i = 0; i < count; i++) {
		struct eustall_listed_instruction *instruction = &listing->instructions.items[i];
		const struct position *position = &search.positions[i];
		if (i && memcmp(position, position - 1, sizeof(*position)) == 0) {
			instruction->first_frame = instruction[-1].first_frame;
			instruction->frame_count = instruction[-1].frame_count;
		} else {
			EUSTALL_TRY(add_frames(&search, *position, instruction));
		}
	}
	/* The compiler makes this one itself, and gives it no lines in any build. */
	bool is_stub = strcmp(kernel->name, EUSTALL_FUNCTIONS_KERNEL) == 0;
	return search.has_lines || is_stub
		       ? NULL
		       : eustall_listing_hint(listing, why_no_lines(zebin, kernel), "");
}
