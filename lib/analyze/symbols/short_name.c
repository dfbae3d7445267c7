/*
 * Shortening demangled names.
 *
 * SYCL, Kokkos and PyTorch wrap the code that a user would recognise in templates of their own,
 * so cutting a name at either end loses the one part that matters. That part is looked for.
 */
#include <stdio.h>

#include "base/chars.h"
#include "base/digest.h"
#include "symbols/names.h"

#define MAX_NESTING 16

static const char library_namespaces[] =
	" sycl cl _V1 ext oneapi intel experimental detail std __1 __cxx11 Kokkos Impl"
	" Experimental at native xpu c10 impl memory dpl __par_backend_hetero __internal RAJA ";

static const char plain_types[] = " bool char short int long float double unsigned signed void"
				  " const true false _Float16 half decltype ";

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

static bool opens(int character)
{
	return character == '<' || character == '(' || character == '{' || character == '[';
}

static bool closes(int character)
{
	return character == '>' || character == ')' || character == '}' || character == ']';
}

/* Consumes the bracket in front with all up to its partner, and gives what is between them. */
static struct eustall_chars take_group(struct eustall_chars *chars)
{
	const char *inside = chars->start + 1;
	size_t depth = 0;
	while (chars->start < chars->end) {
		char character = *chars->start++;
		if (opens(character))
			depth++;
		else if (closes(character) && --depth == 0)
			return (struct eustall_chars){ inside, chars->start - 1 };
	}
	return (struct eustall_chars){ inside, chars->end };
}

static struct eustall_chars take_argument(struct eustall_chars *arguments)
{
	struct eustall_chars argument = *arguments;
	while (arguments->start < arguments->end && *arguments->start != ',') {
		if (opens(*arguments->start))
			take_group(arguments);
		else
			arguments->start++;
	}
	argument.end = arguments->start;
	eustall_chars_skip(arguments, ",");
	return eustall_chars_trim(argument);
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
		render(without_namespaces(take_argument(&arguments)), depth - 1, text);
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
			render_arguments(take_group(&chars), depth, text);
		} else if (*chars.start == '{') {
			render_closure(take_group(&chars), text);
		} else if (opens(*chars.start)) {
			take_group(&chars);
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
	if (name.start == name.end || isdigit((unsigned char)*name.start) ||
	    eustall_chars_among(name, plain_types))
		return false;

	if (in_library && nesting < MAX_NESTING && eustall_chars_peek(rest) == '<') {
		struct eustall_chars arguments = take_group(&rest);
		while (arguments.start < arguments.end) {
			if (find_subject(take_argument(&arguments), nesting + 1, ret))
				return true;
		}
	}
	*ret = type;
	return !in_library || eustall_chars_find(name, "Functor") ||
	       eustall_chars_find(rest, "{lambda");
}

static void render_to_fit(struct eustall_chars name, struct text *text)
{
	render(name, MAX_NESTING, text);
	struct eustall_chars subject;
	bool wrapped = find_subject(name, 0, &subject) && subject.start != name.start;
	struct eustall_chars outer = name;
	skip_library_namespaces(&outer);
	struct eustall_chars wrapper = eustall_chars_name(&outer);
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

/* A template function's name starts with the type that it returns. */
static struct eustall_chars without_return_type(struct eustall_chars name)
{
	for (struct eustall_chars rest = name; rest.start < rest.end;) {
		if (eustall_chars_starts(rest, "operator") ||
		    (*rest.start == '(' && rest.start > name.start && rest.start[-1] != ':' &&
		     rest.start[-1] != ' '))
			return name;
		if (opens(*rest.start))
			take_group(&rest);
		else if (*rest.start++ == ' ' && eustall_chars_find(rest, "("))
			name = rest;
	}
	return name;
}

struct eustall_error *eustall_name_of_call(const char *name, char **ret)
{
	struct eustall_chars rest = without_return_type(eustall_chars_of(name));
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

/* The whole qualified name that ends at `end`. */
static struct eustall_chars name_before(const char *start, const char *end)
{
	struct eustall_chars name = { start, end };
	eustall_chars_drop(&name, " const");
	size_t depth = 0;
	for (name.start = name.end; name.start > start; name.start--) {
		char character = name.start[-1];
		if (!depth && (opens(character) || character == ',' || character == ' '))
			break;
		depth += closes(character);
		depth -= opens(character);
	}
	return name;
}

struct eustall_error *eustall_name_of_lambda_owner(const char *name, char **ret)
{
	*ret = NULL;
	const char *mark = name;
	for (int i = 0; i < 4 * MAX_NESTING && *mark && (mark = strstr(mark + 1, "::{lambda"));
	     i++) {
		struct eustall_chars owner = name_before(name, mark), rest = owner;
		if (skip_library_namespaces(&rest))
			continue;
		for (int depth = 1; depth >= 0; depth--) {
			struct text text = { 0 };
			render(owner, depth, &text);
			if (text.size && text.size <= EUSTALL_SHORT_NAME_BYTES)
				return (*ret = strndup(text.bytes, text.size))
					       ? NULL
					       : eustall_error_nomem();
		}
		break;
	}
	return NULL;
}

bool eustall_name_is_rounded(const char *name)
{
	struct eustall_chars rest = eustall_chars_of(name);
	return skip_library_namespaces(&rest) &&
	       eustall_chars_among(eustall_chars_name(&rest),
				   " RoundedRangeKernel __pf_kernel_wrapper ");
}

const char *eustall_name_of_local_class(const char *name)
{
	const char *colon = strrchr(name, ':');
	struct eustall_chars rest = eustall_chars_of(colon ? colon + 1 : "");
	size_t size = eustall_chars_size(eustall_chars_name(&rest));
	return size && size <= EUSTALL_SHORT_NAME_BYTES && !eustall_chars_size(rest) ? colon + 1
										     : NULL;
}

struct eustall_error *eustall_name_of_rounded(const char *name, char **ret)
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
	*ret = NULL;
	if (!text.size || text.size > EUSTALL_SHORT_NAME_BYTES)
		return NULL;
	*ret = strndup(text.bytes, text.size);
	return *ret ? NULL : eustall_error_nomem();
}

static bool continues_character(char byte)
{
	return (byte & 0xc0) == 0x80;
}

struct eustall_error *eustall_name_shorten(const char *name, char **ret)
{
	struct eustall_chars whole = eustall_chars_of(name);
	if (eustall_chars_size(whole) <= EUSTALL_SHORT_NAME_BYTES) {
		*ret = strdup(without_return_type(whole).start);
		return *ret ? NULL : eustall_error_nomem();
	}

	struct eustall_digest digest = eustall_digest_of(name, eustall_chars_size(whole));
	struct text text = { 0 };
	render_to_fit(without_return_type(whole), &text);

	size_t size = EUSTALL_MIN(text.size, sizeof(text.bytes));
	size_t head = size;
	size_t tail = size;
	if (size > EUSTALL_SHORT_NAME_BYTES) {
		head = EUSTALL_SHORT_NAME_BYTES / 2 - 3;
		tail = size - EUSTALL_SHORT_NAME_BYTES / 2;
		while (head > 0 && continues_character(text.bytes[head]))
			head--;
		while (tail < size && continues_character(text.bytes[tail]))
			tail++;
	}
	if (asprintf(ret, "%.*s%s%.*s#%.6s", (int)head, text.bytes, head < tail ? "..." : "",
		     (int)(size - tail), text.bytes + tail, digest.hex) < 0) {
		*ret = NULL;
		return eustall_error_nomem();
	}
	return NULL;
}

struct eustall_error *eustall_name_of_region(const char *function, char **ret)
{
	char *call EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_name_of_call(function, &call));
	/* ifx ends a procedure in "_", and puts its module and "_mp_" before it. */
	char *mark = strstr(call, "_mp_"), *last = call + strlen(call) - 1;
	if (mark && mark > call && last > mark + 4 && *last == '_') {
		*last = '\0';
		mark[0] = mark[1] = ':';
		memmove(mark + 2, mark + 4, strlen(mark + 4) + 1);
	}
	return eustall_name_shorten(call, ret);
}
