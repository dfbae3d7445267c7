#include "symbols/mesa_line.h"

/* Several times Mesa's longest. It bounds the work for each line of a gap. */
#define MAX_LINE_BYTES 1024

static int is_mark_character(int character)
{
	return character != ',' && !eustall_is_space(character);
}

/* The parser passes over marks that it does not know, so other text could hide one from it. */
static bool is_mark(struct eustall_chars mark)
{
	static const char words[] =
		" AccWrEn AccWrEnable Atomic BranchCtrl Breakpoint Compacted EOT ExBSO Serialize"
		" Switch WE_all align1 atomic compacted switch ";
	if (eustall_chars_among(mark, words))
		return true;
	bool is_token = eustall_chars_skip(&mark, "$");
	if (isupper(eustall_chars_peek(mark)))
		mark.start++;
	bool is_distance = eustall_chars_skip(&mark, "@");
	if (!eustall_chars_size(eustall_chars_take(&mark, eustall_is_digit)))
		return false;
	if (!eustall_chars_size(mark))
		return is_token != is_distance;
	return !is_distance && eustall_chars_among(mark, is_token ? " .src .dst " : " H Q N ");
}

/* Removes all that follows the marks, and returns whether they are there and whole. */
static bool cut_after_marks(struct eustall_chars *text)
{
	struct eustall_chars marks = *text;
	if (!eustall_chars_skip_past(&marks, "{") || !eustall_chars_find(marks, "}"))
		return false;
	marks = eustall_chars_trim(eustall_chars_before(marks, "}"));
	text->end = eustall_chars_find((struct eustall_chars){ marks.end, text->end }, "}") + 1;
	bool is_whole = eustall_chars_size(marks);
	for (; marks.start < marks.end; marks.start += marks.start < marks.end) {
		struct eustall_chars mark = eustall_chars_take(&marks, is_mark_character);
		is_whole &= !eustall_chars_size(mark) || is_mark(mark);
	}
	return is_whole;
}

/* As in "// wr:2+0, rd:2; load.ugm.d32.a32", or with several words that end in "(16)". */
static bool is_whole_comment(struct eustall_chars comment)
{
	comment = eustall_chars_trim(comment);
	if (!eustall_chars_skip(&comment, "// wr:"))
		return false;
	eustall_chars_word(&comment);
	if (!eustall_chars_skip(&comment, " rd:") ||
	    !eustall_chars_size(eustall_chars_take(&comment, eustall_is_digit)) ||
	    !eustall_chars_skip(&comment, "; "))
		return false;
	if (eustall_chars_skip_past(&comment, " using sampler index ")) {
		eustall_chars_take(&comment, eustall_is_digit);
		return !eustall_chars_size(comment);
	}
	return !eustall_chars_find(comment, " ") || eustall_chars_ends(comment, ")");
}

/* Gives NULL unless all of the text is understood. */
static struct eustall_error *understand(struct eustall_chars text,
					const struct eustall_labels *labels, char **text_ret,
					struct eustall_instruction *ret)
{
	EUSTALL_TRY(eustall_assembly_tidy(text, labels, text_ret));
	eustall_instruction_parse(*text_ret, 0, ret);
	if (!ret->is_complete)
		free(EUSTALL_TAKE(*text_ret));
	return NULL;
}

struct joined {
	char text[2 * MAX_LINE_BYTES + 1];
};

static struct eustall_chars join(struct eustall_chars first, bool has_space,
				 struct eustall_chars second, struct joined *joined)
{
	char *end = mempcpy(joined->text, first.start, eustall_chars_size(first));
	*end = ' ';
	end = mempcpy(end + has_space, second.start, eustall_chars_size(second));
	return eustall_chars_trim((struct eustall_chars){ joined->text, end });
}

/* Only marks show where an instruction ends. One without them may go on in a later line. */
static struct eustall_error *find_rest(const struct eustall_mesa_line *line,
				       const struct eustall_labels *labels, bool *ret)
{
	/* It was cut in a word or after one, or its last word is other output. */
	struct eustall_chars starts[] = { line->text, line->text, line->text };
	eustall_chars_drop_after(&starts[2], ' ');
	*ret = false;
	for (struct eustall_chars gap = line->gap; gap.start < gap.end && !*ret;) {
		struct eustall_chars rest = eustall_chars_line(&gap), marked = rest;
		*ret = cut_after_marks(&marked);
		for (size_t i = 0; i < line->prefix_words && rest.start < rest.end; i++)
			eustall_chars_word(&rest);
		rest = eustall_chars_trim(eustall_chars_before(rest, "//"));
		if (!eustall_chars_size(rest) || eustall_chars_size(rest) > MAX_LINE_BYTES)
			continue;
		for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(starts) && !*ret; i++) {
			struct joined joined;
			struct eustall_instruction instruction;
			char *text EUSTALL_AUTO(free) = NULL;
			EUSTALL_TRY(understand(join(starts[i], i > 0, rest, &joined), labels, &text,
					       &instruction));
			*ret = text;
		}
	}
	return NULL;
}

struct eustall_error *eustall_mesa_line_read(const struct eustall_mesa_line *line,
					     const struct eustall_labels *labels, char **text_ret,
					     struct eustall_instruction *ret)
{
	*text_ret = NULL;
	if (eustall_chars_size(line->text) > MAX_LINE_BYTES ||
	    eustall_chars_size(line->continuation) > MAX_LINE_BYTES)
		return NULL;
	struct joined joined;
	struct eustall_chars all = join(line->text, true, line->continuation, &joined);
	struct eustall_chars code = eustall_chars_before(all, "//");
	bool has_marks = eustall_chars_find(code, "{"), has_rest = false;
	if (!has_marks)
		EUSTALL_TRY(find_rest(line, labels, &has_rest));
	if (has_marks ? !cut_after_marks(&code) : has_rest)
		return NULL;
	/* The comment only puts the descriptor into words, so a damaged one is just left out. */
	if (is_whole_comment((struct eustall_chars){ code.end, all.end }))
		code.end = all.end;
	EUSTALL_TRY(understand(code, labels, text_ret, ret));
	if (*text_ret && (eustall_assembly_size_bytes(ret) != line->size_bytes ||
			  (ret->syntax == EUSTALL_SYNTAX_OLD_MESA && !has_marks)))
		free(EUSTALL_TAKE(*text_ret));
	return NULL;
}
