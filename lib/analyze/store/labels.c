/* What reports call a kernel, and which kernels --kernel means. */
#include <stdio.h>

#include "base/chars.h"
#include "base/digest.h"
#include "gpu/generated_name.h"
#include "store/code.h"
#include "store/connection.h"

/* Longer labels and patterns are only compared whole. */
#define MAX_PART_BYTES 160
#define NAME_HASH_DIGITS 6
#define NEAREST_LABELS 3

#define IF_DIFFERING(column, text)                                                              \
	" || iif(min(" column ") OVER namesakes < max(" column ") OVER namesakes, ifnull(" text \
	", ''), '')"
#define GROUP_SIZE "group_x * group_y * group_z"
#define IS_TRITON "label IN temp.triton_labels"
/* Triton's user sets the size of a group as num_warps. */
#define GROUP "iif(" IS_TRITON ", " GROUP_SIZE " / simd_width, " GROUP_SIZE ")"

static const struct eustall_kernel_row *select_kernels(struct eustall_store *store, const char *sql)
{
	return eustall_store_select(store, eustall_kernel_type(), sql, NULL);
}

/* Without their files, OpenMP's regions get their lines only where they share a function. */
static void label_regions(struct eustall_store *store)
{
	EUSTALL_FOR_EACH(
		row,
		select_kernels(
			store,
			"SELECT id, name FROM (SELECT id, name, min(name) OVER alike < max(name) OVER alike"
			" AS is_shared FROM kernels WHERE name GLOB '__omp_offloading_*' AND title IS NULL AND stage IS NULL"
			" WINDOW alike AS (PARTITION BY label)) WHERE is_shared ORDER BY id")) {
		struct eustall_generated_name region = eustall_generated_name_of(row->name);
		if (region.generator == EUSTALL_GENERATOR_OPENMP)
			eustall_store_run(
				store,
				"UPDATE kernels SET label = label || ':' || :offset || iif(:limit, '.' || :limit, '') WHERE id = :id",
				EUSTALL_WITH(.id = row->id, .offset = region.number,
					     .limit = region.count));
	}
}

struct python_search {
	struct eustall_store *store;
	int64_t last_file;
	bool is_found;
};

static struct eustall_error *look_for_python(void *context, const struct eustall_position_row *row)
{
	struct python_search *search = context;
	if (!search->is_found && row->file != search->last_file)
		search->is_found =
			eustall_store_run(search->store,
					  "SELECT path GLOB '*.py' FROM files WHERE id = :file",
					  EUSTALL_WITH(.file = row->file)) == 1;
	search->last_file = row->file;
	return NULL;
}

/* Only its lines tell a kernel of Triton, so they are read for one build of each that needs it. */
static struct eustall_error *find_triton_labels(struct eustall_store *store)
{
	eustall_store_script(store, "CREATE TEMP TABLE triton_labels (label TEXT PRIMARY KEY)");
	EUSTALL_FOR_EACH(
		row,
		select_kernels(
			store,
			"SELECT id, name, label FROM kernels WHERE identity IN (SELECT min(identity)"
			" FROM kernels WHERE group_x IS NOT NULL AND stage IS NULL GROUP BY label HAVING min(" GROUP_SIZE
			") < max(" GROUP_SIZE ") OR min(simd_width) < max(simd_width))")) {
		enum eustall_generator generator = eustall_generated_name_of(row->name).generator;
		struct python_search search = { store, EUSTALL_NULL,
						generator == EUSTALL_GENERATOR_INDUCTOR ||
							generator == EUSTALL_GENERATOR_ANONYMOUS };
		if (!search.is_found)
			EUSTALL_TRY(eustall_store_visit_listing(store, row->id, false,
								look_for_python, &search));
		if (search.is_found)
			eustall_store_run(store, "INSERT INTO temp.triton_labels VALUES (:text)",
					  EUSTALL_WITH(.text = row->label));
	}
	return NULL;
}

/* They get a piece of their digest, which is the same in every run, and what differs. */
static void label_builds(struct eustall_store *store)
{
	// clang-format off
	eustall_store_script(
		store,
		"UPDATE kernels SET label = label || '#' || digest || iif(traits = '', size, traits) FROM ("
		" SELECT id AS build,"
		" substr(identity, 1, iif(count(*) OVER (PARTITION BY label, substr(identity, 1, 4)) > 1, 10, 4)) AS digest,"
		" ''" IF_DIFFERING(GROUP, "iif(" IS_TRITON ", '-warps', '-group') || (" GROUP ")")
		IF_DIFFERING("simd_width", "'-simd' || simd_width")
		IF_DIFFERING("registers", "'-grf' || registers")
		IF_DIFFERING("local_memory_bytes", "'-slm' || local_memory_bytes")
		IF_DIFFERING("spill_bytes", "'-spill' || spill_bytes") " AS traits,"
		" ''" IF_DIFFERING("size_bytes", "'-' || size_bytes || 'B'") " AS size"
		" FROM kernels WHERE label IN (SELECT label FROM kernels GROUP BY 1 HAVING count(*) > 1)"
		" WINDOW namesakes AS (PARTITION BY label)) WHERE id = build");
	// clang-format on
}

struct eustall_error *eustall_store_label_kernels(struct eustall_store *store)
{
	eustall_store_script(store, "UPDATE kernels SET label = ifnull(title, short_name)");
	EUSTALL_TRY(eustall_store_label_variants(store));
	label_regions(store);
	EUSTALL_TRY(find_triton_labels(store));
	label_builds(store);
	return NULL;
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

static bool is_name_of(struct eustall_chars text, const struct eustall_kernel_row *kernel)
{
	return (kernel->label && eustall_chars_is(text, kernel->label)) ||
	       (kernel->title && eustall_chars_is(text, kernel->title)) ||
	       (kernel->short_name && eustall_chars_is(text, kernel->short_name));
}

/* Removes the last "#" and what follows, and gives the digits of that. */
static struct eustall_chars drop_digest(struct eustall_chars *label)
{
	return eustall_chars_before(eustall_chars_drop_after(label, '#'), "-");
}

/* What a label says of a variant depends on the others, but how it starts and its hash do not. */
static bool means_variant(struct eustall_chars label, const struct eustall_kernel_row *kernel)
{
	struct eustall_chars hash = drop_digest(&label), start = eustall_chars_name(&label);
	return eustall_chars_size(hash) == NAME_HASH_DIGITS && kernel->name &&
	       memmem(kernel->name, strlen(kernel->name), start.start, eustall_chars_size(start)) &&
	       memcmp(eustall_digest_of(kernel->name, strlen(kernel->name)).hex, hash.start,
		      NAME_HASH_DIGITS) == 0;
}

/* A label that told a kernel from its namesakes still means it in a run that has other ones. */
static bool matches_namesake(const char *glob, const struct eustall_kernel_row *kernel)
{
	struct eustall_chars label = eustall_chars_of(glob), rest = label;
	struct eustall_chars digits = drop_digest(&rest);
	bool is_its_build =
		eustall_chars_size(digits) && kernel->identity &&
		strncmp(digits.start, kernel->identity, eustall_chars_size(digits)) == 0;
	return means_variant(label, kernel) ||
	       (is_its_build && (is_name_of(rest, kernel) || means_variant(rest, kernel)));
}

/* As a narrow table shows a label, with dots for its middle. */
static bool matches_ends(const char *glob, const char *label)
{
	for (const char *dots = glob; label && (dots = strstr(dots, "...")); dots++) {
		size_t head = (size_t)(dots - glob);
		if ((head || dots[3]) && strncmp(label, glob, head) == 0 &&
		    eustall_chars_ends(eustall_chars_of(label + head), dots + 3))
			return true;
	}
	return false;
}

bool eustall_kernel_matches(const char *glob, const struct eustall_kernel_row *kernel,
			    bool only_whole)
{
	if (matches_whole(glob, kernel->symbol) || matches_whole(glob, kernel->name) ||
	    matches_whole(glob, kernel->short_name) || matches_whole(glob, kernel->label) ||
	    matches_namesake(glob, kernel))
		return true;
	return !only_whole &&
	       (matches_part(glob, kernel->label) || matches_part(glob, kernel->short_name) ||
		matches_ends(glob, kernel->label));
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
		"SELECT n.*, title, label FROM launched_kernels AS n LEFT JOIN kernels USING (identity)",
		NULL);
	while (eustall_rows_next(launched))
		if (!eustall_kernel_matches(glob, launched, is_label))
			eustall_store_run(store, "DELETE FROM launched_kernels WHERE id = :id",
					  EUSTALL_WITH(.id = launched->id));
}
