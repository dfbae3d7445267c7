/*
 * Lines that occur once in each text are the same line, and so are equal neighbours of such lines.
 * Unlike a longest common subsequence, this takes linear time and follows code that was moved.
 */
#include "judge/diff/line_map.h"

#include "base/intern.h"

/* The share of their pairs of neighbouring bytes that a line and its edited form have in common. */
#define LEAST_LIKENESS 0.4

struct text {
	const struct eustall_source *source;
	/** By line, with one more at either end: the number of its words, and its partner or 0. */
	uint32_t *words;
	uint32_t *partners;
	uint32_t count;
};

struct occurrences {
	uint32_t counts[2];
	uint32_t last_lines[2];
};

struct comparison {
	struct text texts[2];
	struct eustall_intern words;
	EUSTALL_ARRAY(struct occurrences) occurrences;
};

static void comparison_deinit(struct comparison *comparison)
{
	for (int side = 0; side < 2; side++) {
		free(comparison->texts[side].words);
		free(comparison->texts[side].partners);
	}
	eustall_intern_deinit(&comparison->words);
	free(comparison->occurrences.items);
}

/* Wrapping code in a loop indents it. */
static const char *words_of(const struct text *text, uint32_t line)
{
	const char *words = text->source->lines.items[line - 1];
	return words + strspn(words, " \t");
}

static struct eustall_error *read_text(struct comparison *comparison, int side,
				       const struct eustall_source *source)
{
	struct text *text = &comparison->texts[side];
	text->source = source;
	text->count = (uint32_t)source->lines.count;
	text->words = calloc(text->count + 2, sizeof(*text->words));
	text->partners = calloc(text->count + 2, sizeof(*text->partners));
	if (!text->words || !text->partners)
		return eustall_error_nomem();
	for (uint32_t line = 1; line <= text->count; line++) {
		const char *words = words_of(text, line);
		uint32_t number;
		EUSTALL_TRY(
			eustall_intern_add(&comparison->words, words, strlen(words) + 1, &number));
		while (comparison->occurrences.count <= number)
			EUSTALL_TRY(EUSTALL_APPEND(&comparison->occurrences,
						   (struct occurrences){ 0 }));
		comparison->occurrences.items[number].counts[side]++;
		comparison->occurrences.items[number].last_lines[side] = line;
		text->words[line] = number;
	}
	return NULL;
}

static void join(struct text texts[2], uint32_t earlier, uint32_t later)
{
	texts[0].partners[earlier] = later;
	texts[1].partners[later] = earlier;
}

static bool is_free(const struct text *text, uint32_t line)
{
	return line >= 1 && line <= text->count && !text->partners[line];
}

/* From a pair of lines, onwards or back, while the lines are equal. */
static void extend(struct text texts[2], uint32_t earlier, uint32_t later, int step)
{
	while (is_free(&texts[0], earlier += step) && is_free(&texts[1], later += step) &&
	       texts[0].words[earlier] == texts[1].words[later])
		join(texts, earlier, later);
}

static bool are_alike(const char *earlier, const char *later)
{
	uint32_t unmatched[1021] = { 0 };
	size_t all = 0, shared = 0;
	for (int side = 0; side < 2; side++) {
		for (const char *at = side ? later : earlier; at[0] && at[1]; at++, all++) {
			uint32_t *count =
				&unmatched[eustall_load_le(at, 2) % EUSTALL_ARRAY_SIZE(unmatched)];
			shared += side && *count ? 2 : 0;
			*count += side ? -!!*count : 1;
		}
	}
	return (double)shared >= LEAST_LIKENESS * (double)all;
}

/* As many other lines in the same place were edited, if they look it, and else replaced. */
static void join_edited(struct text texts[2], uint32_t earlier, uint32_t later)
{
	uint32_t size = 1;
	while (is_free(&texts[0], earlier + size) && is_free(&texts[1], later + size))
		size++;
	if (is_free(&texts[0], earlier + size) || is_free(&texts[1], later + size))
		return;
	while (--size)
		if (are_alike(words_of(&texts[0], earlier + size),
			      words_of(&texts[1], later + size)))
			join(texts, earlier + size, later + size);
}

struct eustall_error *eustall_line_map_build(const struct eustall_source *earlier,
					     const struct eustall_source *later,
					     struct eustall_line_map *map)
{
	struct comparison comparison EUSTALL_CLEANUP(comparison_deinit) = { 0 };
	EUSTALL_TRY(read_text(&comparison, 0, earlier));
	EUSTALL_TRY(read_text(&comparison, 1, later));
	struct text *texts = comparison.texts;
	for (size_t i = 0; i < comparison.occurrences.count; i++) {
		const struct occurrences *words = &comparison.occurrences.items[i];
		if (words->counts[0] == 1 && words->counts[1] == 1)
			join(texts, words->last_lines[0], words->last_lines[1]);
	}
	for (uint32_t line = 0; line <= texts[0].count; line++)
		if (!line || texts[0].partners[line])
			extend(texts, line, texts[0].partners[line], 1);
	extend(texts, texts[0].count + 1, texts[1].count + 1, -1);
	for (uint32_t line = texts[0].count; line > 0; line--)
		if (texts[0].partners[line])
			extend(texts, line, texts[0].partners[line], -1);
	for (uint32_t line = 0; line <= texts[0].count; line++) {
		if (!line || texts[0].partners[line])
			join_edited(texts, line, texts[0].partners[line]);
		EUSTALL_TRY(EUSTALL_APPEND(&map->later_lines, texts[0].partners[line]));
	}
	return NULL;
}
