/*
 * Each process has its own copy of a kernel, and those are summed. Two kernels of one name are
 * different builds if they disagree about an offset. So are two of one process, unless they agree
 * about one.
 */
#include "import/builds.h"

#include "base/limits.h"

enum evidence {
	NO_EVIDENCE,
	AGREES,
	DISAGREES,
};

struct build {
	uint32_t kernel;
	/** Of the latest kernel that joined it. */
	uint64_t process;
};

struct search {
	struct eustall_imported *profile;
	/** Indexes of the rows that describe their instruction, and of the kernels. Both sorted. */
	EUSTALL_ARRAY(uint32_t) rows, kernels;
	/** Those of the name at hand. */
	EUSTALL_ARRAY(struct build) builds;
	/** For each build and position, the first row that described it. */
	struct eustall_intern positions;
	EUSTALL_ARRAY(uint32_t) described;
};

static void search_deinit(struct search *search)
{
	free(search->rows.items);
	free(search->kernels.items);
	free(search->builds.items);
	free(search->described.items);
	eustall_intern_deinit(&search->positions);
}

/* The order within a name does not depend on that of the file. */
static int compare_kernels(const void *left, const void *right, void *context)
{
	const struct eustall_imported *profile = context;
	uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
	const struct eustall_imported_kernel *a = &profile->kernels.items[i],
					     *b = &profile->kernels.items[j];
	return EUSTALL_COMPARE(a->name, b->name)
		       ?: EUSTALL_COMPARE(a->process, b->process)
		       ?: EUSTALL_COMPARE(a->id, b->id) ?: EUSTALL_COMPARE(i, j);
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct eustall_imported *profile = context;
	return compare_kernels(&profile->rows.items[*(const uint32_t *)left].kernel,
			       &profile->rows.items[*(const uint32_t *)right].kernel, context);
}

static enum evidence compare_values(uint32_t a, uint32_t b, uint32_t unknown)
{
	return a == unknown || b == unknown ? NO_EVIDENCE : a == b ? AGREES : DISAGREES;
}

static enum evidence weigh(const struct search *search, uint32_t build, size_t first, size_t end)
{
	const struct eustall_imported_row *rows = search->profile->rows.items;
	enum evidence evidence = NO_EVIDENCE;
	for (size_t i = first; i < end && evidence != DISAGREES; i++) {
		const struct eustall_imported_row *a = &rows[search->rows.items[i]];
		const uint64_t key[] = { build, a->position };
		uint32_t number = eustall_intern_find(&search->positions, key, sizeof(key));
		if (number >= search->described.count)
			continue;
		const struct eustall_imported_row *b = &rows[search->described.items[number]];
		const enum evidence signs[] = {
			compare_values(a->instruction, b->instruction, EUSTALL_NOT_FOUND),
			compare_values(a->file, b->file, EUSTALL_NOT_FOUND),
			compare_values(a->line, b->line, 0),
		};
		for (size_t k = 0; k < EUSTALL_ARRAY_SIZE(signs); k++)
			evidence = EUSTALL_MAX(evidence, signs[k]);
	}
	return evidence;
}

static struct eustall_error *add_row(struct search *search, uint32_t build, uint32_t index)
{
	struct eustall_imported_row *row = &search->profile->rows.items[index];
	const uint64_t key[] = { build, row->position };
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&search->positions, key, sizeof(key), &number));
	if (number >= search->described.count)
		return EUSTALL_APPEND(&search->described, index);
	const struct eustall_imported_row *known =
		&search->profile->rows.items[search->described.items[number]];
	row->is_described_elsewhere = row->instruction == known->instruction &&
				      row->file == known->file && row->line == known->line;
	return NULL;
}

/* Its rows are those from `first` up to `end`. */
static struct eustall_error *place_kernel(struct search *search, uint32_t index, size_t first,
					  size_t end)
{
	struct eustall_imported_kernel *kernel = &search->profile->kernels.items[index];
	size_t compared = EUSTALL_MIN(search->builds.count, EUSTALL_COMPARED_BUILDS);
	kernel->build = index;
	for (size_t i = 0; i < compared && kernel->build == index; i++) {
		struct build *build = &search->builds.items[i];
		enum evidence evidence = weigh(search, build->kernel, first, end);
		if (evidence == AGREES ||
		    (evidence == NO_EVIDENCE && build->process != kernel->process)) {
			kernel->build = build->kernel;
			build->process = kernel->process;
		}
	}
	if (kernel->build == index)
		EUSTALL_TRY(
			EUSTALL_APPEND(&search->builds, (struct build){ index, kernel->process }));
	for (size_t i = first; i < end; i++)
		EUSTALL_TRY(add_row(search, kernel->build, search->rows.items[i]));
	return NULL;
}

struct eustall_error *eustall_find_builds(struct eustall_imported *profile)
{
	struct search search EUSTALL_CLEANUP(search_deinit) = { profile };
	const struct eustall_imported_kernel *kernels = profile->kernels.items;
	uint32_t *namesakes EUSTALL_AUTO(free) =
		calloc(eustall_intern_count(&profile->strings) + 1, sizeof(*namesakes));
	if (!namesakes)
		return eustall_error_nomem();
	for (uint32_t i = 0; i < profile->kernels.count; i++)
		namesakes[kernels[i].name]++;
	for (uint32_t i = 0; i < profile->kernels.count; i++) {
		profile->kernels.items[i].build = i;
		if (namesakes[kernels[i].name] > 1)
			EUSTALL_TRY(EUSTALL_APPEND(&search.kernels, i));
	}
	profile->has_namesakes = search.kernels.count;
	if (!search.kernels.count)
		return NULL;
	for (uint32_t i = 0; i < profile->rows.count; i++) {
		const struct eustall_imported_row *row = &profile->rows.items[i];
		if (row->kernel < profile->kernels.count &&
		    namesakes[kernels[row->kernel].name] > 1 &&
		    (row->instruction != EUSTALL_NOT_FOUND || row->file != EUSTALL_NOT_FOUND))
			EUSTALL_TRY(EUSTALL_APPEND(&search.rows, i));
	}
	EUSTALL_SORT_WITH(&search.kernels, compare_kernels, profile);
	EUSTALL_SORT_WITH(&search.rows, compare_rows, profile);

	for (size_t i = 0, end = 0; i < search.kernels.count; i++) {
		uint32_t index = search.kernels.items[i];
		if (i && kernels[index].name != kernels[search.kernels.items[i - 1]].name)
			search.builds.count = 0;
		size_t first = end;
		while (end < search.rows.count &&
		       profile->rows.items[search.rows.items[end]].kernel == index)
			end++;
		EUSTALL_TRY(place_kernel(&search, index, first, end));
	}
	return NULL;
}
