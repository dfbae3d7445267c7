/* Pairs the kernels of OpenMP and Inductor, whose numbers shift when something is put before them.
 */
#include "gpu/generated_name.h"
#include "judge/diff/pairing.h"

/* The members of one run that have one stem and one number. */
struct numbered {
	uint64_t number;
	int64_t samples;
	struct eustall_member **members;
	size_t count;
};

/* Those of one stem, in the order of their numbers. */
struct family {
	struct numbered *sides[EUSTALL_SIDES];
	size_t counts[EUSTALL_SIDES];
};

struct eustall_error *eustall_member_find_stem(struct eustall_diff *diff, const char *name,
					       struct eustall_member *member)
{
	struct eustall_generated_name parts = eustall_generated_name_of(name);
	member->stem = EUSTALL_NOT_FOUND;
	if (parts.generator != EUSTALL_GENERATOR_OPENMP &&
	    parts.generator != EUSTALL_GENERATOR_INDUCTOR)
		return NULL;
	member->number = (uint64_t)parts.number << 32 | parts.count;
	/* Without its NUL, it is equal to no name. */
	return eustall_intern_add(&diff->strings, parts.stem.start, eustall_chars_size(parts.stem),
				  &member->stem);
}

static int compare_members(const void *left, const void *right)
{
	const struct eustall_member *a = *(struct eustall_member *const *)left;
	const struct eustall_member *b = *(struct eustall_member *const *)right;
	return EUSTALL_COMPARE(a->stem, b->stem)
		       ?: EUSTALL_COMPARE(a->side, b->side) ?: EUSTALL_COMPARE(a->number, b->number);
}

static int compare_numbers(const void *left, const void *right)
{
	return EUSTALL_COMPARE(((const struct numbered *)left)->number,
			       ((const struct numbered *)right)->number);
}

static const struct numbered *find_number(const struct family *family, enum eustall_side side,
					  const struct numbered *like)
{
	return bsearch(like, family->sides[side], family->counts[side], sizeof(*like),
		       compare_numbers);
}

/* A number that only one run has shows a shift, unless the other may just have missed it. */
static bool is_renumbered(const struct family *family)
{
	bool shares_number = false;
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		for (size_t i = 0; i < family->counts[side]; i++) {
			const struct numbered *kernel = &family->sides[side][i];
			if (find_number(family, !side, kernel))
				shares_number = true;
			else if (kernel->samples >= EUSTALL_MIN_SAMPLES)
				return true;
		}
	}
	return !shares_number;
}

/* Whether both runs have as many, and all numbers moved by the same amount. */
static bool moved_as_one(const struct family *family)
{
	const struct numbered *old = family->sides[EUSTALL_BEFORE],
			      *new = family->sides[EUSTALL_AFTER];
	if (family->counts[EUSTALL_BEFORE] != family->counts[EUSTALL_AFTER])
		return false;
	for (size_t i = 1; i < family->counts[EUSTALL_BEFORE]; i++)
		if (new[i].number - old[i].number != new->number - old->number)
			return false;
	return true;
}

static struct eustall_error *join(struct eustall_diff *diff, const struct numbered *old,
				  const struct numbered *new, bool is_sure)
{
	uint32_t kernel;
	EUSTALL_TRY(eustall_diff_add_kernel(
		diff, is_sure ? EUSTALL_PAIRED_BY_NAME : EUSTALL_PAIRED_BY_GUESS, &kernel));
	for (size_t i = 0; i < old->count; i++)
		old->members[i]->kernel = kernel;
	for (size_t i = 0; i < new->count; i++)
		new->members[i]->kernel = kernel;
	return NULL;
}

static struct eustall_error *pair_family(struct eustall_diff *diff, const struct family *family)
{
	const struct numbered *old = family->sides[EUSTALL_BEFORE],
			      *new = family->sides[EUSTALL_AFTER];
	size_t count = family->counts[EUSTALL_BEFORE];
	if (!old || !new)
		return NULL;
	bool by_order = count == family->counts[EUSTALL_AFTER] && is_renumbered(family);
	bool is_sure = moved_as_one(family) && (by_order || old->number == new->number);
	for (size_t i = 0; i < count; i++) {
		const struct numbered *partner =
			by_order ? &new[i] : find_number(family, EUSTALL_AFTER, &old[i]);
		if (partner)
			EUSTALL_TRY(join(diff, &old[i], partner, is_sure));
	}
	return NULL;
}

struct eustall_error *eustall_pair_by_stem(struct eustall_diff *diff,
					   struct eustall_member *members, size_t count)
{
	struct eustall_member **sorted EUSTALL_AUTO(free) = calloc(count + 1, sizeof(void *));
	struct numbered *kernels EUSTALL_AUTO(free) = calloc(count + 1, sizeof(*kernels));
	if (!sorted || !kernels)
		return eustall_error_nomem();
	size_t left = 0;
	for (size_t i = 0; i < count; i++)
		if (members[i].stem != EUSTALL_NOT_FOUND && members[i].kernel == EUSTALL_NOT_FOUND)
			sorted[left++] = &members[i];
	qsort(sorted, left, sizeof(void *), compare_members);

	struct family family = { 0 };
	for (size_t i = 0, used = 0; i < left; i++) {
		const struct eustall_member *member = sorted[i];
		if (!i || compare_members(&sorted[i - 1], &sorted[i]) != 0) {
			if (!family.counts[member->side]++)
				family.sides[member->side] = &kernels[used];
			kernels[used++] =
				(struct numbered){ member->number, .members = &sorted[i] };
		}
		kernels[used - 1].count++;
		kernels[used - 1].samples += member->samples;
		if (i + 1 == left || sorted[i + 1]->stem != member->stem) {
			EUSTALL_TRY(pair_family(diff, &family));
			family = (struct family){ 0 };
		}
	}
	return NULL;
}
