#include "load/named_code.h"

#include "base/chars.h"
#include "load/listings.h"
#include "symbols/starts.h"

/* Of a kernel's samples. With more inside instructions, the code is of another build. */
#define MOST_MISALIGNED 0.01

/* A sampled offset, or a piece of given code, under the number of its name. */
struct entry {
	uint32_t name;
	/** For an offset: the index of its build among the profile's kernels. */
	uint32_t build;
	/** For code: a given kernel, or after those a dump. */
	uint64_t position;
	uint64_t samples;
};

typedef EUSTALL_ARRAY(struct entry) entries;

/* The pieces of code that fit one build. */
struct choice {
	uint32_t build;
	/** Its name as the file has it. */
	uint32_t spelling;
	bool has_name;
	size_t count;
	uint32_t kernel;
	struct eustall_listing *dump;
	struct eustall_digest identity;
};

struct matching {
	const struct eustall_loader *loader;
	const struct eustall_code *code;
	const struct eustall_asm_directory *dumps;
	struct eustall_intern names;
	entries offsets, pieces;
	/** For each kernel of the profile, the number of its name. */
	EUSTALL_ARRAY(uint32_t) numbers;
	EUSTALL_ARRAY(struct choice) choices;
};

static void drop_choices(struct matching *matching)
{
	while (matching->choices.count)
		eustall_listing_destroy(matching->choices.items[--matching->choices.count].dump);
}

static void matching_deinit(struct matching *matching)
{
	eustall_intern_deinit(&matching->names);
	free(matching->offsets.items);
	free(matching->pieces.items);
	free(matching->numbers.items);
	drop_choices(matching);
	free(matching->choices.items);
}

/* Tools print a symbol or its demangled name, and demanglers differ in their spaces. */
static struct eustall_error *number_name(struct matching *matching, const char *symbol,
					 uint32_t *ret)
{
	struct eustall_function function EUSTALL_CLEANUP(eustall_function_deinit) = { 0 };
	EUSTALL_TRY(eustall_function_init(&function, symbol));
	size_t size = 0;
	for (const char *next = function.name; *next; next++)
		if (*next != ' ')
			function.name[size++] = *next;
	return eustall_intern_add(&matching->names, function.name, size, ret);
}

static int compare_entries(const void *left, const void *right)
{
	const struct entry *a = left, *b = right;
	return EUSTALL_COMPARE(a->name, b->name)
		       ?: EUSTALL_COMPARE(a->build, b->build)
				  ?: EUSTALL_COMPARE(a->position, b->position);
}

static struct eustall_error *list_offsets(struct matching *matching,
					  const struct eustall_imported *imported)
{
	for (size_t i = 0; i < imported->kernels.count; i++) {
		uint32_t name;
		EUSTALL_TRY(number_name(
			matching,
			eustall_intern_key(&imported->strings, imported->kernels.items[i].name),
			&name));
		EUSTALL_TRY(EUSTALL_APPEND(&matching->numbers, name));
	}
	for (size_t i = 0; i < imported->rows.count; i++) {
		const struct eustall_imported_row *row = &imported->rows.items[i];
		if (row->kernel < matching->numbers.count)
			EUSTALL_TRY(EUSTALL_APPEND(
				&matching->offsets,
				(struct entry){ matching->numbers.items[row->kernel],
						imported->kernels.items[row->kernel].build,
						row->position, eustall_counts_sum(&row->counts) }));
	}
	EUSTALL_SORT(&matching->offsets, compare_entries);
	return NULL;
}

static struct eustall_error *list_pieces(struct matching *matching)
{
	size_t kernels = matching->code->kernels.count;
	size_t dumps = matching->dumps ? eustall_asm_directory_count(matching->dumps) : 0;
	for (size_t i = 0; i < kernels + dumps; i++) {
		struct entry piece = { .position = i };
		EUSTALL_TRY(number_name(
			matching,
			i < kernels ? matching->code->kernels.items[i].symbol
				    : eustall_asm_directory_symbol(matching->dumps, i - kernels),
			&piece.name));
		EUSTALL_TRY(EUSTALL_APPEND(&matching->pieces, piece));
	}
	EUSTALL_SORT(&matching->pieces, compare_entries);
	return NULL;
}

static bool starts_instruction(const struct eustall_kernel *kernel,
			       const struct eustall_listing *dump, uint64_t offset)
{
	if (!dump)
		return kernel && offset < kernel->size_bytes &&
		       eustall_starts_has(kernel->starts, offset);
	size_t index = eustall_listing_seek(dump, offset);
	return index < dump->instructions.count && dump->instructions.items[index].offset == offset;
}

static bool fits(const struct eustall_kernel *kernel, const struct eustall_listing *dump,
		 const struct entry *offsets, size_t count)
{
	double all = 0, misaligned = 0;
	for (size_t i = 0; i < count; i++) {
		all += (double)offsets[i].samples;
		if (!starts_instruction(kernel, dump, offsets[i].position))
			misaligned += (double)offsets[i].samples;
	}
	return all > 0 && misaligned <= MOST_MISALIGNED * all;
}

static struct eustall_error *try_dump(const struct matching *matching, size_t number,
				      const struct entry *offsets, size_t count,
				      struct choice *choice)
{
	struct eustall_listing *dump EUSTALL_AUTO(eustall_listing_destroy) = NULL;
	EUSTALL_TRY(eustall_asm_directory_list(matching->dumps, number, &dump));
	if (!fits(NULL, dump, offsets, count))
		return NULL;
	struct eustall_buffer texts EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_string(&texts, dump->symbol);
	for (size_t i = 0; i < dump->instructions.count; i++)
		eustall_buffer_put_string(&texts, dump->instructions.items[i].text);
	EUSTALL_TRY(eustall_buffer_check(&texts));
	struct eustall_digest identity = eustall_digest_of(texts.data, texts.size);
	choice->count += strcmp(identity.hex, choice->identity.hex) != 0;
	choice->identity = identity;
	if (!choice->dump)
		choice->dump = EUSTALL_TAKE(dump);
	/* A module that was compiled again has the same dumps, of which any may have the layout. */
	return choice->count == 1 && !choice->dump->payload.count
		       ? eustall_asm_directory_add_payload(matching->dumps, number, choice->dump)
		       : NULL;
}

static struct eustall_error *store_dump(struct eustall_store *store, const struct choice *choice,
					int64_t *ret)
{
	struct eustall_listing *dump = choice->dump;
	const struct eustall_listed_instruction *last =
		&dump->instructions.items[dump->instructions.count - 1];
	dump->quantities.size_bytes = last->offset + last->size_bytes;
	*ret = eustall_load_outline(store, &choice->identity, dump, NULL);
	if (!eustall_store_has_payload(store, *ret))
		eustall_load_payload(store, *ret, &dump->payload);
	return eustall_load_listing(store, *ret, dump);
}

/* A module knows more than a dump, so dumps count only where no module has the name. */
static struct eustall_error *choose_code(const struct matching *matching,
					 const struct entry *offsets, size_t count,
					 size_t first_piece, struct choice *choice)
{
	const struct eustall_code *code = matching->code;
	bool has_module = false;
	for (size_t i = first_piece;
	     i < matching->pieces.count && matching->pieces.items[i].name == offsets->name; i++) {
		uint64_t piece = matching->pieces.items[i].position;
		choice->has_name = true;
		if (piece >= code->kernels.count) {
			if (!has_module)
				EUSTALL_TRY(try_dump(matching, piece - code->kernels.count, offsets,
						     count, choice));
			continue;
		}
		has_module = true;
		if (fits(&code->kernels.items[piece], NULL, offsets, count)) {
			choice->count++;
			choice->kernel = (uint32_t)piece;
			choice->identity = code->kernels.items[piece].identity;
		}
	}
	return NULL;
}

/* Code that fits two builds is at most one of them, and nothing tells which. */
static bool is_contested(const struct matching *matching, const struct choice *choice)
{
	for (size_t i = 0; i < matching->choices.count; i++) {
		const struct choice *other = &matching->choices.items[i];
		if (other != choice && other->count == 1 && other->spelling == choice->spelling &&
		    strcmp(other->identity.hex, choice->identity.hex) == 0)
			return true;
	}
	return false;
}

/* For the builds of one name. */
static struct eustall_error *store_choices(struct matching *matching, int64_t trace,
					   int64_t *kernel_ids)
{
	const struct eustall_loader *loader = matching->loader;
	for (size_t i = 0; i < matching->choices.count; i++) {
		const struct choice *choice = &matching->choices.items[i];
		int64_t *id = &kernel_ids[choice->build];
		if (choice->count != 1)
			eustall_load_notice(loader->store, trace,
					    choice->count      ? "named_code_ambiguous"
					    : choice->has_name ? "named_code_stale"
							       : "named_code_missing",
					    "");
		else if (is_contested(matching, choice))
			eustall_load_notice(
				loader->store, trace, "named_code_contested",
				"The code given for a kernel fits several builds of that name in a profile; it is not used.");
		else if (choice->dump)
			EUSTALL_TRY(store_dump(loader->store, choice, id));
		else
			EUSTALL_TRY(eustall_load_kernel(loader->kernels, NULL, choice->kernel, id));
	}
	drop_choices(matching);
	return NULL;
}

struct eustall_error *eustall_load_named_code(const struct eustall_loader *loader,
					      const struct eustall_imported *imported,
					      int64_t trace, int64_t *kernel_ids)
{
	if (!loader->options->module_count && !loader->options->asm_directory)
		return NULL;
	struct matching matching EUSTALL_CLEANUP(
		matching_deinit) = { loader, eustall_given_code(loader->kernels) };
	EUSTALL_TRY(list_offsets(&matching, imported));
	if (!matching.offsets.count)
		return NULL;
	matching.dumps = eustall_disassembler_dumps(eustall_loader_disassembler(loader->kernels));
	EUSTALL_TRY(list_pieces(&matching));
	const struct entry *offsets = matching.offsets.items;
	size_t count = matching.offsets.count;
	for (size_t first = 0, end, piece = 0; first < count; first = end) {
		uint32_t name = offsets[first].name, build = offsets[first].build;
		for (end = first; end < count && offsets[end].build == build;)
			end++;
		while (piece < matching.pieces.count && matching.pieces.items[piece].name < name)
			piece++;
		EUSTALL_TRY(EUSTALL_APPEND(
			&matching.choices,
			(struct choice){ build, imported->kernels.items[build].name }));
		EUSTALL_TRY(choose_code(&matching, offsets + first, end - first, piece,
					&matching.choices.items[matching.choices.count - 1]));
		if (end == count || offsets[end].name != name)
			EUSTALL_TRY(store_choices(&matching, trace, kernel_ids));
	}
	return NULL;
}
