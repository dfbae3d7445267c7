/* What reports call a kernel, and which kernels --kernel means. */
#include <stdio.h>

#include "base/chars.h"
#include "gpu/generated_name.h"
#include "store/code.h"
#include "store/connection.h"

/* Longer labels and patterns are only compared whole. */
#define MAX_PART_BYTES 160
#define MAX_ARGUMENT_BYTES 24
#define NEAREST_LABELS 3

#define IF_DIFFERING(column, text)                                                              \
	" || iif(min(" column ") OVER namesakes < max(" column ") OVER namesakes, ifnull(" text \
	", ''), '')"

// clang-format off
EUSTALL_ROW(instance,
	(int64_t, id) (const char *, name) (const char *, label) (const char *, first_name)
	(const char *, last_name))
// clang-format on

/* The kernels that meet a condition, and share a key with one of another name. */
#define NAMESAKES(condition, key)                                                                    \
	"SELECT * FROM (SELECT id, name, label, min(name) OVER alike AS first_name, max(name) OVER " \
	"alike AS last_name FROM kernels WHERE " condition " WINDOW alike AS (PARTITION BY " key     \
	")) WHERE first_name < last_name ORDER BY id"

/* Instances of a template whose arguments were all cut get back the first one that differs. */
static void label_instances(struct eustall_store *store)
{
	const struct eustall_instance_row *row EUSTALL_AUTO(eustall_rows_end) =
		eustall_store_select(
			store, eustall_instance_type(),
			NAMESAKES("label GLOB '*<...>*#*'", "substr(label, 1, length(label) - 7)"),
			NULL);
	while (eustall_rows_next(row)) {
		size_t start = 0;
		while (row->first_name[start] && row->first_name[start] == row->last_name[start])
			start++;
		while (start && eustall_is_name_character((unsigned char)row->name[start - 1]))
			start--;
		struct eustall_chars rest = eustall_chars_of(row->name + start);
		struct eustall_chars word = eustall_chars_name(&rest);
		const char *cut = strstr(row->label, "<...>");
		char label[2 * MAX_PART_BYTES];
		if (!cut || !eustall_chars_size(word) ||
		    eustall_chars_size(word) > MAX_ARGUMENT_BYTES)
			continue;
		snprintf(label, sizeof(label), "%.*s<...%.*s%s", (int)(cut - row->label),
			 row->label, (int)eustall_chars_size(word), word.start, cut + 1);
		eustall_store_run(store, "UPDATE kernels SET label = :text WHERE id = :id",
				  EUSTALL_WITH(.id = row->id, .text = label));
	}
}

/* OpenMP's regions are called after their function, and those that share it get their lines. */
static void label_regions(struct eustall_store *store)
{
	const struct eustall_instance_row *row EUSTALL_AUTO(eustall_rows_end) =
		eustall_store_select(store, eustall_instance_type(),
				     NAMESAKES("name GLOB '__omp_offloading_*'", "label"), NULL);
	while (eustall_rows_next(row)) {
		struct eustall_generated_name region = eustall_generated_name_of(row->name);
		if (region.generator == EUSTALL_GENERATOR_OPENMP)
			eustall_store_run(
				store,
				"UPDATE kernels SET label = label || ':' || :offset || iif(:limit, '.' || :limit, '') WHERE id = :id",
				EUSTALL_WITH(.id = row->id, .offset = region.number,
					     .limit = region.count));
	}
}

/* Builds of one name get a piece of their digest, which is the same in every run, and what differs.
 */
void eustall_store_label_kernels(struct eustall_store *store)
{
	eustall_store_script(store, "UPDATE kernels SET label = ifnull(title, short_name)");
	label_instances(store);
	label_regions(store);
	eustall_store_script(
		store,
		"UPDATE kernels SET label = label || '#' || digest || iif(traits = '', size, traits) FROM ("
		" SELECT id AS build,"
		" substr(identity, 1, iif(count(*) OVER (PARTITION BY label, substr(identity, 1, 4)) > 1, 10, 4)) AS digest,"
		// clang-format off
		" ''" IF_DIFFERING("simd_width", "'-simd' || simd_width")
		IF_DIFFERING("registers", "'-grf' || registers")
		IF_DIFFERING("local_memory_bytes", "'-slm' || local_memory_bytes")
		IF_DIFFERING("spill_bytes", "'-spill' || spill_bytes") " AS traits,"
		" ''" IF_DIFFERING("size_bytes", "'-' || size_bytes || 'B'") " AS size"
											       // clang-format on
											       " FROM kernels WHERE label IN (SELECT label FROM kernels GROUP BY 1 HAVING count(*) > 1)"
											       " WINDOW namesakes AS (PARTITION BY label)) WHERE id = build");
}

/* Equality too, because names hold the brackets that are special in a glob. */
static bool matches_whole(const char *glob, const char *name)
{
	return name && (strcmp(glob, name) == 0 || sqlite3_strglob(glob, name) == 0);
}

/* As gemm does in demo::gemm@app.cpp:32, and Saxpy in RoundedRangeKernel<item<1>,Saxpy>. */
static bool matches_part(const char *glob, const char *name)
{
	char text[MAX_PART_BYTES];
	size_t size = name ? strlen(name) : sizeof(text);
	if (size >= sizeof(text))
		return false;
	memcpy(text, name, size + 1);
	for (size_t end = size; end > 0; end--) {
		if (!strchr(":.<>(),@#- ", text[end]))
			continue;
		text[end] = '\0';
		for (size_t start = 0; start < end; start++)
			if ((!start || strchr(":.<,@ ", text[start - 1])) &&
			    matches_whole(glob, text + start))
				return true;
	}
	return false;
}

/* A label that told a build from its namesakes still means it where they are gone. */
static bool matches_build(const char *glob, const struct eustall_kernel_row *kernel)
{
	size_t size = kernel->label ? strlen(kernel->label) : 0;
	if (!size || !kernel->identity || strncmp(glob, kernel->label, size) != 0 ||
	    glob[size] != '#')
		return false;
	size_t digits = strcspn(glob + size + 1, "-");
	return digits && strncmp(glob + size + 1, kernel->identity, digits) == 0;
}

bool eustall_kernel_matches(const char *glob, const struct eustall_kernel_row *kernel,
			    bool only_whole)
{
	return matches_whole(glob, kernel->symbol) || matches_whole(glob, kernel->name) ||
	       matches_whole(glob, kernel->short_name) || matches_whole(glob, kernel->label) ||
	       matches_build(glob, kernel) ||
	       (!only_whole &&
		(matches_part(glob, kernel->label) || matches_part(glob, kernel->short_name)));
}

bool eustall_store_kernel_may_match(struct eustall_store *store, int64_t kernel, const char *glob)
{
	struct eustall_kernel_row row = eustall_store_kernel(store, kernel);
	row.label = row.title;
	char before_digest[MAX_PART_BYTES];
	snprintf(before_digest, sizeof(before_digest), "%.*s", (int)strcspn(glob, "#"), glob);
	bool may_get_line = eustall_generated_name_of(eustall_or_empty(row.name)).generator ==
			    EUSTALL_GENERATOR_OPENMP;
	return strstr(glob, "...") || (may_get_line && strchr(glob, ':')) ||
	       eustall_kernel_matches(glob, &row, false) ||
	       eustall_kernel_matches(before_digest, &row, false);
}

/* The fewest edits that make the pattern's letters a part of the label. */
static size_t distance_to(const char *glob, const char *label)
{
	size_t row[MAX_PART_BYTES + 1] = { 0 }, size = strnlen(label, MAX_PART_BYTES);
	for (size_t i = 0; glob[i] && i < MAX_PART_BYTES; i++) {
		if (glob[i] == '*')
			continue;
		size_t diagonal = row[0]++;
		for (size_t j = 1; j <= size; j++) {
			size_t replaced = diagonal + (tolower((unsigned char)glob[i]) !=
						      tolower((unsigned char)label[j - 1]));
			diagonal = row[j];
			row[j] = EUSTALL_MIN(replaced, 1 + EUSTALL_MIN(row[j], row[j - 1]));
		}
	}
	size_t least = row[0];
	for (size_t j = 1; j <= size; j++)
		least = EUSTALL_MIN(least, row[j]);
	return least;
}

static void note_miss(struct eustall_store *store, const char *glob)
{
	struct {
		size_t distance;
		char label[MAX_PART_BYTES];
	} nearest[NEAREST_LABELS + 1];
	size_t count = 0;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernels(store)) {
		size_t distance = distance_to(glob, eustall_or_empty(kernel->label)), place = count;
		for (; place && nearest[place - 1].distance > distance; place--)
			nearest[place] = nearest[place - 1];
		nearest[place].distance = distance;
		snprintf(nearest[place].label, MAX_PART_BYTES, "%s",
			 eustall_or_empty(kernel->label));
		count += count < NEAREST_LABELS;
	}
	struct eustall_buffer detail EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put(&detail, glob, strlen(glob));
	for (size_t i = 0; i < count; i++) {
		eustall_buffer_put(&detail, i ? ", " : &(char){ EUSTALL_DETAIL_SEPARATOR },
				   i ? 2 : 1);
		eustall_buffer_put(&detail, nearest[i].label, strlen(nearest[i].label));
	}
	eustall_buffer_put(&detail, "", 1);
	if (eustall_store_fail(store, eustall_buffer_check(&detail)))
		eustall_store_add_notice(
			store, &(struct eustall_notice_row){
				       "", count ? "nearest_kernels" : "no_kernel_matches",
				       EUSTALL_NULL, EUSTALL_NULL, (const char *)detail.data });
}

void eustall_store_match_kernels(struct eustall_store *store, const char *glob, bool *matches)
{
	/* A label means just its kernel, even if it is a part of another. */
	bool is_label = eustall_store_run(store, "SELECT count(*) FROM kernels WHERE label = :text",
					  EUSTALL_WITH(.text = glob)) > 0;
	bool any = false;
	EUSTALL_FOR_EACH(kernel, eustall_select_kernels(store))
		any |= matches[kernel->id] = eustall_kernel_matches(glob, kernel, is_label);
	if (!any)
		note_miss(store, glob);
	const struct eustall_kernel_row *launched EUSTALL_AUTO(eustall_rows_end) = eustall_store_select(
		store, eustall_kernel_type(),
		"SELECT n.*, label FROM launched_kernels AS n LEFT JOIN kernels USING (identity)",
		NULL);
	while (eustall_rows_next(launched))
		if (!eustall_kernel_matches(glob, launched, is_label))
			eustall_store_run(store, "DELETE FROM launched_kernels WHERE id = :id",
					  EUSTALL_WITH(.id = launched->id));
}
