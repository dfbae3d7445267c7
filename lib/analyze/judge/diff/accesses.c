/*
 * The accesses whose pattern changed. Two are the same access if they have the same expression, or
 * if each is its kernel's only expression for one array. The rest are compared as a whole.
 */
#include "judge/diff/code.h"
#include "judge/expression.h"

#define PATTERN_COUNT (EUSTALL_PATTERN_IRREGULAR + 1)

enum key {
	EXPRESSION,
	ARRAY,
	KEYS
};

struct access {
	enum eustall_side side;
	enum eustall_class class;
	/** Numbers in `names`, or EUSTALL_NOT_FOUND. */
	uint32_t keys[KEYS];
	/** Its pattern is unknown if it cannot be held against the other run's. */
	struct eustall_access found;
	/** Its own samples, and the stalls that wait for it. */
	int64_t weight;
	bool is_matched;
};

/* Between one access of each run, or between all of a class. */
struct difference {
	enum eustall_class class;
	struct access sides[EUSTALL_SIDES];
	bool is_whole;
	int64_t weight;
	size_t position;
};

struct comparison {
	const struct eustall_code_pair *pair;
	struct eustall_intern names;
	EUSTALL_ARRAY(struct access) accesses;
	EUSTALL_ARRAY(struct difference) differences;
};

static void comparison_deinit(struct comparison *comparison)
{
	eustall_intern_deinit(&comparison->names);
	free(comparison->accesses.items);
	free(comparison->differences.items);
}

static const enum eustall_class classes[] = { EUSTALL_CLASS_GLOBAL_LOAD, EUSTALL_CLASS_GLOBAL_STORE,
					      EUSTALL_CLASS_LOCAL_LOAD, EUSTALL_CLASS_LOCAL_STORE,
					      EUSTALL_CLASS_ATOMIC };

static bool is_compared(const struct eustall_view_place *place,
			const struct eustall_view_operation *operation)
{
	bool has_class = false;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(classes); i++)
		has_class |= place->class == classes[i];
	return has_class && operation->has_access && !operation->reads_descriptor &&
	       operation->access.obstacle != EUSTALL_OBSTACLE_UNREACHED;
}

static struct eustall_error *name_access(struct comparison *comparison,
					 const struct eustall_view_place *place,
					 struct access *access)
{
	const struct eustall_code_pair *pair = comparison->pair;
	struct eustall_view_frame site = eustall_view_access_site(pair->views[access->side], place);
	struct eustall_phrase text;
	EUSTALL_TRY(eustall_sources_quote(pair->inputs->sources[access->side], site.file->id,
					  site.line, site.column, place->class, &text));
	if (*text.text)
		EUSTALL_TRY(eustall_intern_add(&comparison->names, text.text, strlen(text.text) + 1,
					       &access->keys[EXPRESSION]));
	size_t length = strcspn(
		text.text, pair->views[access->side]->origin == EUSTALL_ORIGIN_FORTRAN ? "(" : "[");
	return length && text.text[length] ? eustall_intern_add(&comparison->names, text.text,
								length, &access->keys[ARRAY])
					   : NULL;
}

static struct eustall_error *collect(struct comparison *comparison, enum eustall_side side)
{
	const struct eustall_kernel_view *view = comparison->pair->views[side];
	for (size_t i = 0, cause = 0; i < view->places.count; i++) {
		const struct eustall_view_place *place = &view->places.items[i];
		const struct eustall_view_operation *operation =
			eustall_view_operation(view, place);
		int64_t weight = place->samples;
		for (; cause < view->causes.count && view->causes.items[cause].place == i; cause++)
			weight += view->causes.items[cause].stalls.all;
		if (!is_compared(place, operation))
			continue;
		struct access access = { side,
					 place->class,
					 { EUSTALL_NOT_FOUND, EUSTALL_NOT_FOUND },
					 operation->access,
					 weight };
		EUSTALL_TRY(name_access(comparison, place, &access));
		EUSTALL_TRY(EUSTALL_APPEND(&comparison->accesses, access));
	}
	return NULL;
}

/* The same code can have one pattern with assumed values, and another with the real ones. */
static void forget_assumptions(struct comparison *comparison)
{
	bool assumes[EUSTALL_SIDES] = { false };
	EUSTALL_FOR_EACH_ITEM(access, &comparison->accesses)
		assumes[access->side] |= access->found.basis == EUSTALL_BASIS_ASSUMED;
	EUSTALL_FOR_EACH_ITEM(access, &comparison->accesses)
		if (access->found.has_assumed_stride ||
		    (access->found.basis == EUSTALL_BASIS_ASSUMED && !assumes[!access->side]))
			access->found = (struct eustall_access){ 0 };
}

/* @param count 0 for the words that follow "is". */
static struct eustall_phrase name_pattern(enum eustall_class class, enum eustall_pattern pattern,
					  int64_t count)
{
	bool loads = class == EUSTALL_CLASS_GLOBAL_LOAD || class == EUSTALL_CLASS_LOCAL_LOAD;
	const char *noun = loads ? "gather" : "scatter";
	if (pattern == EUSTALL_PATTERN_GATHER)
		return count ? eustall_phrase_counted(count, noun) : eustall_phrase("a %s", noun);
	const char *adjective = pattern == EUSTALL_PATTERN_RECTANGLE ? "in 2D blocks"
				: pattern == EUSTALL_PATTERN_SINGLE  ? "single-lane"
								    : eustall_pattern_name(pattern);
	return count ? eustall_phrase("%s %s", eustall_phrase_count(count).text, adjective)
		     : eustall_phrase("%s", adjective);
}

/* Two accesses are alike if each has the same words beside the other. */
static struct eustall_phrase describe(const struct access *access, const struct access *other)
{
	const struct eustall_access *own = &access->found;
	struct eustall_phrase text = name_pattern(access->class, own->pattern, 0);
	if (own->pattern == EUSTALL_PATTERN_STRIDED && own->stride_bytes)
		eustall_phrase_append(&text, " by %d bytes", (int)own->stride_bytes);
	if (own->row_lanes && own->pattern != EUSTALL_PATTERN_GATHER)
		eustall_phrase_append(&text, " in each row of %d", own->row_lanes);
	/* Padding can leave a conflict in just one model of the banks, so that none is known. */
	if ((own->bank_conflicts > 1) != (other->found.bank_conflicts > 1))
		eustall_phrase_append(&text, " %s bank conflicts",
				      own->bank_conflicts > 1 ? "with"
				      : own->bank_conflicts   ? "without"
							      : "with no known");
	return text;
}

static bool are_alike(const struct access *a, const struct access *b)
{
	return strcmp(describe(a, b).text, describe(b, a).text) == 0;
}

static int compare_keys(const struct access *a, const struct access *b, enum key key)
{
	return EUSTALL_COMPARE(a->class, b->class) ?: EUSTALL_COMPARE(a->keys[key], b->keys[key]);
}

static int compare_accesses(const void *left, const void *right, void *key)
{
	return compare_keys(left, right, *(const enum key *)key);
}

static struct eustall_error *add_difference(struct comparison *comparison,
					    struct difference difference)
{
	difference.position = comparison->differences.count;
	return EUSTALL_APPEND(&comparison->differences, difference);
}

/* Unrolling makes several instructions of one expression. They must agree. */
static struct eustall_error *match_group(struct comparison *comparison, struct access *group,
					 size_t count)
{
	const struct access *sides[EUSTALL_SIDES] = { NULL };
	int64_t weight = 0;
	for (const struct access *access = group; access < group + count; access++) {
		const struct access *first = sides[access->side] = sides[access->side] ?: access;
		if (access->is_matched || access->keys[EXPRESSION] != first->keys[EXPRESSION] ||
		    !are_alike(access, first))
			return NULL;
		weight += access->weight;
	}
	const struct access *before = sides[EUSTALL_BEFORE], *after = sides[EUSTALL_AFTER];
	if (!before || !after)
		return NULL;
	for (size_t i = 0; i < count; i++)
		group[i].is_matched = true;
	if (before->found.pattern == EUSTALL_PATTERN_UNKNOWN ||
	    after->found.pattern == EUSTALL_PATTERN_UNKNOWN || are_alike(before, after))
		return NULL;
	return add_difference(
		comparison,
		(struct difference){ group->class, { *before, *after }, .weight = weight });
}

static struct eustall_error *match(struct comparison *comparison, enum key key)
{
	EUSTALL_SORT_WITH(&comparison->accesses, compare_accesses, &key);
	struct access *all = comparison->accesses.items;
	for (size_t first = 0, end = 0; first < comparison->accesses.count; first = end) {
		while (end < comparison->accesses.count &&
		       !compare_keys(&all[first], &all[end], key))
			end++;
		if (all[first].keys[key] != EUSTALL_NOT_FOUND)
			EUSTALL_TRY(match_group(comparison, &all[first], end - first));
	}
	return NULL;
}

/* Instructions of one class. */
struct census {
	int64_t counts[EUSTALL_SIDES][PATTERN_COUNT];
	int64_t totals[EUSTALL_SIDES];
	int64_t weight;
	bool has_assumed;
};

static struct census take_census(const struct comparison *comparison, enum eustall_class class,
				 bool with_matched)
{
	struct census census = { 0 };
	EUSTALL_FOR_EACH_ITEM(access, &comparison->accesses) {
		if (access->class != class || (access->is_matched && !with_matched))
			continue;
		census.counts[access->side][access->found.pattern]++;
		census.totals[access->side]++;
		census.weight += access->weight;
		census.has_assumed |= access->found.basis == EUSTALL_BASIS_ASSUMED;
	}
	return census;
}

/* More or fewer of one pattern can be mere unrolling, and an unknown one can be any. */
static bool shows_change(const struct census *census)
{
	bool are_as_many = census->totals[EUSTALL_BEFORE] == census->totals[EUSTALL_AFTER];
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		const int64_t *own = census->counts[side], *other = census->counts[!side];
		for (int pattern = EUSTALL_PATTERN_UNKNOWN + 1; pattern < PATTERN_COUNT;
		     pattern++) {
			int64_t most = other[pattern] + other[EUSTALL_PATTERN_UNKNOWN];
			if (own[pattern] > most && (!most || are_as_many))
				return true;
		}
	}
	return false;
}

static struct eustall_phrase describe_all(const struct census *census, enum eustall_class class,
					  enum eustall_side side)
{
	struct eustall_phrase text = { "" };
	int64_t left = census->totals[side];
	/* The unknown ones come last. */
	for (int i = 1; i <= PATTERN_COUNT; i++) {
		int64_t count = census->counts[side][i % PATTERN_COUNT];
		left -= count;
		if (count)
			eustall_phrase_append(&text, "%s%s",
					      !*text.text ? ""
					      : left	  ? ", "
							  : " and ",
					      name_pattern(class, i % PATTERN_COUNT, count).text);
	}
	return *text.text ? text : eustall_phrase("none");
}

static const char *caveat(bool has_assumed)
{
	return has_assumed ? ", going by assumed values" : "";
}

static struct eustall_error *tell_whole(const struct comparison *comparison,
					enum eustall_class class)
{
	struct census census = take_census(comparison, class, true);
	struct eustall_phrase before = describe_all(&census, class, EUSTALL_BEFORE),
			      after = describe_all(&census, class, EUSTALL_AFTER);
	struct eustall_phrase text =
		eustall_phrase("all %s: %s, now %s%s", eustall_class_words(class)->plural,
			       before.text, after.text, caveat(census.has_assumed));
	const char *name = eustall_class_name(class);
	return eustall_diff_add_code_change(
		comparison->pair,
		(struct eustall_code_words){
			"accesses", { name, name }, { before.text, after.text }, { text.text } });
}

static struct eustall_error *tell_one(const struct comparison *comparison,
				      const struct access *sides)
{
	struct eustall_code_words words = { "access" };
	struct eustall_phrase states[EUSTALL_SIDES];
	bool has_assumed = false;
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		states[side] = describe(&sides[side], &sides[!side]);
		words.states[side] = states[side].text;
		words.subjects[side] =
			eustall_intern_key(&comparison->names, sides[side].keys[EXPRESSION]);
		has_assumed |= sides[side].found.basis == EUSTALL_BASIS_ASSUMED;
	}
	struct eustall_phrase text =
		eustall_phrase("the %s %s was %s, now ", eustall_class_words(sides->class)->noun,
			       words.subjects[EUSTALL_BEFORE], words.states[EUSTALL_BEFORE]);
	if (words.subjects[EUSTALL_BEFORE] != words.subjects[EUSTALL_AFTER])
		eustall_phrase_append(&text, "%s is ", words.subjects[EUSTALL_AFTER]);
	eustall_phrase_append(&text, "%s%s", words.states[EUSTALL_AFTER], caveat(has_assumed));
	words.lines[0] = text.text;
	return eustall_diff_add_code_change(comparison->pair, words);
}

static int compare_differences(const void *left, const void *right)
{
	const struct difference *a = left, *b = right;
	return EUSTALL_COMPARE(b->weight, a->weight) ?: EUSTALL_COMPARE(a->position, b->position);
}

struct eustall_error *eustall_diff_compare_accesses(const struct eustall_code_pair *pair)
{
	struct comparison comparison EUSTALL_CLEANUP(comparison_deinit) = { pair };
	for (int side = 0; side < EUSTALL_SIDES; side++)
		EUSTALL_TRY(collect(&comparison, side));
	forget_assumptions(&comparison);
	EUSTALL_TRY(match(&comparison, EXPRESSION));
	EUSTALL_TRY(match(&comparison, ARRAY));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(classes); i++) {
		struct census rest = take_census(&comparison, classes[i], false),
			      all = take_census(&comparison, classes[i], true);
		if (shows_change(&rest) && shows_change(&all))
			EUSTALL_TRY(add_difference(
				&comparison, (struct difference){ classes[i], .is_whole = true,
								  .weight = rest.weight }));
	}
	EUSTALL_SORT(&comparison.differences, compare_differences);
	EUSTALL_FOR_EACH_ITEM(difference, &comparison.differences)
		EUSTALL_TRY(difference->is_whole ? tell_whole(&comparison, difference->class)
						 : tell_one(&comparison, difference->sides));
	return NULL;
}
