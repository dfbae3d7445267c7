/*
 * Shortening demangled names.
 *
 * SYCL, Kokkos and PyTorch wrap the code that a user would recognise in templates of their own,
 * so cutting a name at either end loses the one part that matters. That part is looked for.
 */
#include <stdio.h>

#include "base/chars.h"
#include "base/digest.h"
#include "symbols/body.h"
#include "symbols/names.h"
#include "symbols/type_name.h"

static const char library_namespaces[] =
	" sycl cl _V1 ext oneapi intel experimental detail std __1 __cxx11 Kokkos Impl"
	" Experimental at native xpu c10 impl memory dpl __par_backend_hetero __internal RAJA"
	" templates ";

/* PyTorch has these outside its namespaces. */
static const char library_types[] = " OffsetCalculator TrivialOffsetCalculator ";

struct text {
	char bytes[4 * EUSTALL_SHORT_NAME_BYTES];
	/** Goes on counting when `bytes` is full. */
	size_t size;
};

static void put_chars(struct text *text, struct eustall_chars chars)
{
	for (const char *next = chars.start; next < chars.end; next++, text->size++) {
		if (text->size < sizeof(text->bytes))
			text->bytes[text->size] = *next;
	}
}

static void put(struct text *text, const char *string)
{
	put_chars(text, eustall_chars_of(string));
}

static bool skip_library_namespaces(struct eustall_chars *chars)
{
	for (bool found = false;; found = true) {
		struct eustall_chars rest = *chars;
		struct eustall_chars name = eustall_chars_name(&rest);
		if (!eustall_chars_skip(&rest, "::") ||
		    !eustall_chars_among(name, library_namespaces))
			return found;
		*chars = rest;
	}
}

static struct eustall_chars without_namespaces(struct eustall_chars type)
{
	for (struct eustall_chars rest = type;; type = rest) {
		eustall_chars_name(&rest);
		if (!eustall_chars_skip(&rest, "::") ||
		    !eustall_is_name_character(eustall_chars_peek(rest)))
			return type;
	}
}

static void render(struct eustall_chars chars, int depth, struct text *text);

static void render_arguments(struct eustall_chars arguments, int depth, struct text *text)
{
	put(text, depth ? "<" : "<...");
	while (depth && arguments.start < arguments.end) {
		struct eustall_chars argument = eustall_take_argument(&arguments);
		eustall_take_address(&argument);
		render(without_namespaces(argument), depth - 1, text);
		if (arguments.start < arguments.end)
			put(text, ",");
	}
	put(text, ">");
}

/* {lambda(int)#2} becomes lambda2. */
static void render_closure(struct eustall_chars closure, struct text *text)
{
	put_chars(text, eustall_chars_name(&closure));
	const char *mark = memrchr(closure.start, '#', eustall_chars_size(closure));
	if (mark)
		put_chars(text, (struct eustall_chars){ mark + 1, closure.end });
}

/* Without libraries' namespaces and parameter lists, and with `depth` levels of templates. */
static void render(struct eustall_chars chars, int depth, struct text *text)
{
	while (chars.start < chars.end) {
		if (skip_library_namespaces(&chars) ||
		    eustall_chars_skip(&chars, "(anonymous namespace)::") ||
		    eustall_chars_skip(&chars, "::operator()"))
			continue;
		if (*chars.start == '<') {
			render_arguments(eustall_take_group(&chars), depth, text);
		} else if (*chars.start == '{') {
			render_closure(eustall_take_group(&chars), text);
		} else if (eustall_opens_group(*chars.start)) {
			eustall_take_group(&chars);
			eustall_chars_skip(&chars, " const");
		} else {
			struct eustall_chars piece = eustall_chars_name(&chars);
			if (piece.start == piece.end)
				piece.end = ++chars.start;
			put_chars(text, piece);
		}
	}
}

/* The first of the user's own types in a name, or else the innermost of a library's functors. */
static bool find_subject(struct eustall_chars type, int nesting, struct eustall_chars *ret)
{
	struct eustall_chars rest = type;
	bool in_library = skip_library_namespaces(&rest);
	eustall_chars_skip(&rest, "(anonymous namespace)::");
	struct eustall_chars name = eustall_chars_name(&rest);
	if (eustall_is_plain_word(name) || eustall_chars_among(name, library_types))
		return false;

	if (in_library && nesting < EUSTALL_MAX_TYPE_NESTING && eustall_chars_peek(rest) == '<') {
		struct eustall_chars arguments = eustall_take_group(&rest);
		while (arguments.start < arguments.end) {
			if (find_subject(eustall_take_argument(&arguments), nesting + 1, ret))
				return true;
		}
	}
	*ret = type;
	return !in_library || eustall_chars_find(name, "Functor") ||
	       eustall_chars_find(rest, "{lambda");
}

/* The first template of a name. */
static struct eustall_chars find_wrapper(struct eustall_chars name)
{
	struct eustall_scope scope = eustall_take_scope(&name);
	while (!eustall_chars_size(scope.arguments) && eustall_chars_size(name))
		scope = eustall_take_scope(&name);
	return scope.name;
}

static void render_to_fit(struct eustall_chars name, struct text *text)
{
	render(name, EUSTALL_MAX_TYPE_NESTING, text);
	if (text->size <= EUSTALL_SHORT_NAME_BYTES)
		return;
	struct eustall_body body = eustall_body_of(name.start);
	struct eustall_chars subject = body.type, wrapper = find_wrapper(name);
	bool wrapped =
		(body.kind || find_subject(name, 0, &subject)) && subject.start != name.start;
	/* Kokkos begins all its wrappers alike. */
	eustall_chars_skip(&wrapper, "FunctorWrapper");

	/* The subject's own arguments say more than its wrapper does. */
	static const struct {
		bool with_wrapper;
		int depth;
	} attempts[] = { { true, 2 },  { true, 1 }, { false, 2 },
			 { false, 1 }, { true, 0 }, { false, 0 } };
	for (size_t i = 0;
	     i < EUSTALL_ARRAY_SIZE(attempts) && text->size > EUSTALL_SHORT_NAME_BYTES; i++) {
		bool with_wrapper = wrapped && attempts[i].with_wrapper;
		text->size = 0;
		if (with_wrapper) {
			put_chars(text, wrapper);
			put(text, "<");
		}
		render(wrapped ? subject : name, attempts[i].depth, text);
		put(text, with_wrapper ? ">" : "");
	}
}

struct eustall_error *eustall_name_of_call(const char *name, char **ret)
{
	struct eustall_chars rest = eustall_without_return_type(eustall_chars_of(name));
	struct text text = { 0 };
	/* Unlike a kernel's, this name keeps the namespace that says whose function it is. */
	const char *start = rest.start;
	skip_library_namespaces(&rest);
	put_chars(&text, (struct eustall_chars){ start, rest.start });
	size_t kept = text.size;
	for (int depth = 1; depth == 1 || (depth == 0 && text.size > EUSTALL_SHORT_NAME_BYTES);
	     depth--) {
		text.size = kept;
		render(rest, depth, &text);
	}
	*ret = text.size ? strndup(text.bytes, EUSTALL_MIN(text.size, sizeof(text.bytes)))
			 : strdup(name);
	return *ret ? NULL : eustall_error_nomem();
}

/* Empty unless it fits. */
static struct eustall_short_text short_text_of(const struct text *text)
{
	struct eustall_short_text result = { "" };
	if (text->size <= EUSTALL_SHORT_NAME_BYTES)
		memcpy(result.text, text->bytes, text->size);
	return result;
}

struct eustall_short_text eustall_name_abridge(struct eustall_chars name)
{
	struct text text = { 0 };
	for (int depth = 2; depth >= -1 && (depth == 2 || text.size > EUSTALL_SHORT_NAME_BYTES);
	     depth--) {
		text.size = 0;
		render(depth < 0 ? without_namespaces(name) : name, EUSTALL_MAX(depth, 0), &text);
	}
	return short_text_of(&text);
}

bool eustall_name_is_rounded(const char *name)
{
	struct eustall_chars rest = eustall_chars_of(name);
	return skip_library_namespaces(&rest) &&
	       eustall_chars_among(eustall_chars_name(&rest),
				   " RoundedRangeKernel __pf_kernel_wrapper ");
}

struct eustall_short_text eustall_name_of_rounded(const char *name)
{
	struct eustall_chars subject;
	struct text text = { 0 };
	if (eustall_name_is_rounded(name) && find_subject(eustall_chars_of(name), 0, &subject)) {
		/* A short name is spelled as that of the kernel which it wraps. */
		if (eustall_chars_size(subject) <= EUSTALL_SHORT_NAME_BYTES)
			put_chars(&text, subject);
		else
			render(subject, 2, &text);
	}
	return short_text_of(&text);
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

/* As much of both ends of `text` as fits, and the hash of the name that it stands for. */
static struct eustall_error *mark_shortened(const char *name, const char *text, size_t size,
					    char **ret)
{
	struct eustall_digest digest = eustall_digest_of(name, strlen(name));
	size_t head = size;
	size_t tail = size;
	if (size > EUSTALL_SHORT_NAME_BYTES) {
		head = EUSTALL_SHORT_NAME_BYTES / 2 - 3;
		tail = size - EUSTALL_SHORT_NAME_BYTES / 2;
		while (head > 0 && continues_character(text[head]))
			head--;
		while (tail < size && continues_character(text[tail]))
			tail++;
	}
	if (asprintf(ret, "%.*s%s%.*s#%.6s", (int)head, text, head < tail ? "..." : "",
		     (int)(size - tail), text + tail, digest.hex) < 0) {
		*ret = NULL;
		return eustall_error_nomem();
	}
	return NULL;
}

struct eustall_error *eustall_name_shorten_plain(const char *name, char **ret)
{
	size_t size = strlen(name);
	if (size > EUSTALL_SHORT_NAME_BYTES)
		return mark_shortened(name, name, size, ret);
	*ret = strdup(name);
	return *ret ? NULL : eustall_error_nomem();
}

struct eustall_error *eustall_name_shorten(const char *name, char **ret)
{
	struct eustall_chars whole = eustall_chars_of(name);
	if (eustall_chars_size(whole) <= EUSTALL_SHORT_NAME_BYTES)
		return eustall_name_shorten_plain(eustall_without_return_type(whole).start, ret);
	struct text text = { 0 };
	render_to_fit(eustall_without_return_type(whole), &text);
	return mark_shortened(name, text.bytes, EUSTALL_MIN(text.size, sizeof(text.bytes)), ret);
}

struct eustall_error *eustall_name_of_region(const char *function, bool may_be_fortran, char **ret)
{
	char *call EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_name_of_call(function, &call));
	/* ifx ends a procedure in "_", and joins its module or its program to it. */
	char *mark = strstr(call, "_mp_") ?: strstr(call, "_IP_"), *last = call + strlen(call) - 1;
	if (may_be_fortran && last > call && *last == '_' && last[-1] != '_') {
		*last = '\0';
		if (mark && mark > call && last > mark + 4) {
			mark[0] = mark[1] = ':';
			memmove(mark + 2, mark + 4, strlen(mark + 4) + 1);
		}
	}
	return eustall_name_shorten(call, ret);
}
