#include "judge/expression/syntax.h"

#include <strings.h>

struct eustall_chars eustall_line_at(const struct eustall_source *source, size_t index)
{
	const char *text = source->lines.items[index];
	return (struct eustall_chars){ text, text + strnlen(text, EUSTALL_MOST_LINE_BYTES) };
}

const char *eustall_pass_brackets(struct eustall_chars line, const char *at, int direction)
{
	for (int depth = 0; at >= line.start && at < line.end; at += direction) {
		depth += (*at == '(' || *at == '[') - (*at == ')' || *at == ']');
		if (!depth)
			return direction > 0 ? at + 1 : at;
		if (at == line.start && direction < 0)
			break;
	}
	return NULL;
}

struct eustall_expression eustall_up_to_partner(struct eustall_chars line, const char *start,
						const char *bracket)
{
	const char *end = eustall_pass_brackets(line, bracket, 1);
	if (end)
		return (struct eustall_expression){ { start, end } };
	return (struct eustall_expression){ { start, bracket },
					    *bracket == '(' ? "(...)" : "[...]" };
}

/* How the words begin, each followed by a space. */
static const char *verbs_of(enum eustall_class class)
{
	if (class == EUSTALL_CLASS_ATOMIC)
		return "atom fetch exchange ";
	if (class == EUSTALL_CLASS_PREFETCH)
		return "prefetch ";
	return eustall_class_stores(class) ? "store vstore write scatter "
					   : "load vload read gather ";
}

bool eustall_names_access(struct eustall_chars name, enum eustall_class class)
{
	for (const char *word = name.start; word < name.end; word++) {
		/* So that thread_id does not read. */
		if (word > name.start && isalpha((unsigned char)word[-1]) &&
		    !(islower((unsigned char)word[-1]) && isupper((unsigned char)*word)))
			continue;
		struct eustall_chars verbs = eustall_chars_of(verbs_of(class)), verb;
		while (eustall_chars_next_word(&verbs, &verb))
			if (eustall_chars_size(verb) <= (size_t)(name.end - word) &&
			    strncasecmp(word, verb.start, eustall_chars_size(verb)) == 0)
				return true;
	}
	return false;
}
