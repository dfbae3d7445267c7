#include "judge/terms.h"

#include <ctype.h>
#include <string.h>

/* The first that fits the start of a word is taken, so that most cover their plurals too. */
static const struct term {
	const char *of_kernels, *of_shaders;
} terms[] = {
	{ "a work-item", "an invocation" },
	{ "work-item", "invocation" },
	{ "work-group", "workgroup" },
	{ "sub-group", "subgroup" },
	{ "local memory", "shared memory" },
	{ "local array", "shared array" },
	{ "local access", "shared memory access" },
	{ "image read", "texture read" },
	{ "the kernel's arguments", "the push constants" },
	{ "an argument", "a push constant" },
	{ "argument", "push constant" },
	{ "kernel", "shader" },
	{ "launch", "dispatch" },
};

/* What follows a hyphen is part of an option, as in --kernel. */
static const struct term *term_at(const char *words, const char *at)
{
	if (at > words && (isalnum((unsigned char)at[-1]) || at[-1] == '-'))
		return NULL;
	for (const struct term *term = terms; term < terms + EUSTALL_ARRAY_SIZE(terms); term++)
		if (strncmp(at, term->of_kernels, strlen(term->of_kernels)) == 0)
			return term;
	return NULL;
}

struct eustall_phrase eustall_in_terms_of_shaders(const char *words)
{
	struct eustall_phrase text = { "" };
	const char *rest = words;
	for (const char *at = words; *at;) {
		const struct term *term = term_at(words, at);
		if (!term) {
			at++;
			continue;
		}
		eustall_phrase_append(&text, "%.*s%s", (int)(at - rest), rest, term->of_shaders);
		rest = at += strlen(term->of_kernels);
	}
	eustall_phrase_append(&text, "%s", rest);
	return text;
}

struct eustall_phrase eustall_in_terms_of(const struct eustall_kernel_view *view, const char *words)
{
	return eustall_is_shader(view) ? eustall_in_terms_of_shaders(words)
				       : eustall_phrase("%s", words);
}
