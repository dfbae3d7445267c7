/* Instances of a template that would share a label are told apart by the arguments that differ. */
#include <stdio.h>

#include "base/chars.h"
#include "base/digest.h"
#include "store/connection.h"

#define MAX_DIFFERENCES 4
#define MAX_DIFFERENCES_BYTES 32

// clang-format off
EUSTALL_ROW(variant, (int64_t, id) (const char *, name) (const char *, stem))
// clang-format on

/* A short name that is whole needs none. OpenMP's names are mangled, and have lines instead. */
#define VARIANTS                                                                             \
	"WITH stems AS (SELECT id, name, ifnull(title, substr(label, 1, length(label) - 7))" \
	" AS stem FROM kernels WHERE (title IS NOT NULL OR substr(label, -7, 1) = '#'"       \
	" AND label <> name) AND name NOT GLOB '__omp_offloading_*') SELECT * FROM stems"    \
	" WHERE stem IN (SELECT stem FROM stems GROUP BY 1 HAVING min(name) < max(name))"    \
	" ORDER BY stem, name"

struct variant {
	int64_t id;
	char *name;
	/** Where its name first differs from another's. */
	size_t first_difference;
	char differences[MAX_DIFFERENCES_BYTES + 1];
};

/* Those of one stem, in the order of their names. */
struct variants {
	char *stem;
	EUSTALL_ARRAY(struct variant) all;
};

static void variants_deinit(struct variants *variants)
{
	EUSTALL_FOR_EACH_ITEM(variant, &variants->all)
		free(variant->name);
	free(variants->all.items);
	free(variants->stem);
	*variants = (struct variants){ 0 };
}

static int is_argument_character(int character)
{
	return eustall_is_name_character(character) || character == ':' || character == '-';
}

static int precedes_argument(int character)
{
	return strchr(", <(&", character) != NULL;
}

/* The number or the name there, with its namespaces. Empty at the end of a list. */
static struct eustall_chars word_at(const char *name, size_t start)
{
	struct eustall_chars rest = eustall_chars_of(name + start);
	eustall_chars_take(&rest, precedes_argument);
	return eustall_chars_take(&rest, is_argument_character);
}

static void add_difference(struct variant *variant, struct eustall_chars word)
{
	if (eustall_chars_find(word, ":"))
		word = eustall_chars_drop_after(&word, ':');
	size_t used = strlen(variant->differences), size = eustall_chars_size(word);
	if (size && used + (used > 0) + size <= MAX_DIFFERENCES_BYTES)
		sprintf(variant->differences + used, "%s%.*s", used ? "," : "", (int)size,
			word.start);
}

/* A library's lambdas differ in what they take, which says nothing to its user. */
static bool is_in_lambda(const char *name, size_t position)
{
	for (int depth = 0; position > 0; position--) {
		depth += (name[position - 1] == '}') - (name[position - 1] == '{');
		if (depth < 0)
			return true;
	}
	return false;
}

/* Each gets its word where the names first part, and so on among those that have the same. */
static void tell_apart(struct variant *first, struct variant *end, int depth)
{
	size_t start = 0;
	while (first->name[start] && first->name[start] == end[-1].name[start])
		start++;
	if (first->name[start] == end[-1].name[start] || depth == MAX_DIFFERENCES)
		return;
	bool is_in_word = false;
	for (const struct variant *variant = first; variant < end; variant++)
		is_in_word |= is_argument_character((unsigned char)variant->name[start]);
	while (is_in_word && start && is_argument_character((unsigned char)first->name[start - 1]))
		start--;
	bool is_telling = !is_in_lambda(first->name, start);
	for (struct variant *next = first; first < end; first = next) {
		struct eustall_chars word = word_at(first->name, start);
		for (; next < end && eustall_chars_equal(word, word_at(next->name, start));
		     next++) {
			if (!*next->differences)
				next->first_difference = start;
			if (is_telling)
				add_difference(next, word);
		}
		tell_apart(first, next, depth + 1);
	}
}

/* The "<...>" of the stem that stands for the arguments in which the difference is, or NULL. */
static const char *find_cut(const char *stem, const struct variant *variant)
{
	const char *cut = strstr(stem, "<...>"), *start = cut;
	if (!cut)
		return NULL;
	while (start > stem && eustall_is_name_character((unsigned char)start[-1]))
		start--;
	const char *next =
		memmem(variant->name, variant->first_difference, start, (size_t)(cut + 1 - start));
	if (!next)
		return NULL;
	for (int depth = 0; next < variant->name + variant->first_difference; next++) {
		depth += (*next == '<') - (*next == '>');
		if (*next == '>' && !depth)
			return NULL;
	}
	return cut;
}

/* The hash of the name is what means the same kernel in a run that has other variants. */
static struct eustall_error *label_variant(struct eustall_store *store, const char *stem,
					   const struct variant *variant)
{
	struct eustall_digest hash = eustall_digest_of(variant->name, strlen(variant->name));
	const char *words = variant->differences, *cut = *words ? find_cut(stem, variant) : NULL;
	char *label;
	if ((cut ? asprintf(&label, "%.*s<...%s%s#%.6s", (int)(cut - stem), stem, words, cut + 1,
			    hash.hex)
		 : asprintf(&label, "%s#%.6s%s%s", stem, hash.hex, *words ? "-" : "", words)) < 0)
		return eustall_error_nomem();
	eustall_store_run(store, "UPDATE kernels SET label = :text WHERE id = :id",
			  EUSTALL_WITH(.id = variant->id, .text = label));
	free(label);
	return NULL;
}

static struct eustall_error *label_all(struct eustall_store *store, struct variants *variants)
{
	if (variants->all.count)
		tell_apart(variants->all.items, variants->all.items + variants->all.count, 0);
	EUSTALL_FOR_EACH_ITEM(variant, &variants->all)
		EUSTALL_TRY(label_variant(store, variants->stem, variant));
	variants_deinit(variants);
	return NULL;
}

struct eustall_error *eustall_store_label_variants(struct eustall_store *store)
{
	struct variants variants EUSTALL_CLEANUP(variants_deinit) = { 0 };
	/* The order makes SQLite gather the rows before any is changed. */
	EUSTALL_FOR_EACH(row, (const struct eustall_variant_row *)eustall_store_select(
				      store, eustall_variant_type(), VARIANTS, NULL)) {
		if (!variants.stem || strcmp(variants.stem, row->stem) != 0) {
			EUSTALL_TRY(label_all(store, &variants));
			variants.stem = strdup(row->stem);
		}
		EUSTALL_TRY(EUSTALL_RESERVE(&variants.all, 1));
		char *name = variants.stem ? strdup(row->name) : NULL;
		if (!name)
			return eustall_error_nomem();
		variants.all.items[variants.all.count++] = (struct variant){ row->id, name };
	}
	return label_all(store, &variants);
}
