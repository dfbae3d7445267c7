#include "symbols/names.h"

/* Or else the header declares a basename() of its own. */
#define HAVE_DECL_BASENAME 1
#include <demangle.h>

#include "base/chars.h"
#include "base/limits.h"
#include "base/worker.h"
#include "gpu/generated_name.h"
#include "symbols/listing.h"

/* Each reference to an earlier part of a symbol can double the length of the name. */
#define MAX_SIMPLE_REFERENCES 16
/* Expanding a parameter pack multiplies it by the size of the pack. */
#define REFERENCES_PER_PACK 8
#define MAX_SIMPLE_BYTES 1024
/* The demangler keeps about 100 bytes on the stack for each of the symbol's. */
#define MAX_SYMBOL_BYTES (64 << 10)
#define DEMANGLE_LIMIT_MS 200

static int is_base_36_digit(int character)
{
	return isdigit(character) || isupper(character);
}

bool eustall_name_is_simple(const char *symbol)
{
	struct eustall_chars rest = { symbol, symbol + strnlen(symbol, MAX_SIMPLE_BYTES) };
	if (*rest.end)
		return false;
	int references = 0;
	while (rest.start < rest.end) {
		if (eustall_chars_starts(rest, "Dp") || eustall_chars_starts(rest, "sp"))
			references += REFERENCES_PER_PACK;
		char kind = *rest.start++;
		if (kind != 'S' && kind != 'T')
			continue;
		eustall_chars_take(&rest, is_base_36_digit);
		references += eustall_chars_skip(&rest, "_");
	}
	return references <= MAX_SIMPLE_REFERENCES;
}

static void put_piece(const char *piece, size_t size, void *context)
{
	struct eustall_buffer *name = context;
	if (name->size <= EUSTALL_MAX_NAME_BYTES)
		eustall_buffer_put(name, piece, size);
}

/*
 * Replies with the name and its NUL, or with nothing. This is the C++ runtime's demangler, but
 * __cxa_demangle() has no way to lift its limit, and so refuses symbols of over 1024 bytes.
 */
static void serve_name(void *context, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	(void)context;
	int options = DMGL_PARAMS | DMGL_NO_RECURSE_LIMIT;
	if (cplus_demangle_v3_callback(eustall_cursor_string(request), options, put_piece, reply) &&
	    reply->size <= EUSTALL_MAX_NAME_BYTES)
		eustall_buffer_put(reply, "", 1);
	else
		reply->size = 0;
}

static struct eustall_error *demangle(const char *symbol, struct eustall_buffer *name)
{
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_string(&request, symbol);
	EUSTALL_TRY(eustall_buffer_check(&request));
	if (eustall_name_is_simple(symbol)) {
		serve_name(NULL,
			   &(struct eustall_cursor){ .data = request.data, .size = request.size },
			   name);
	} else {
		struct eustall_worker worker EUSTALL_CLEANUP(eustall_worker_deinit) = {
			.serve = serve_name,
		};
		bool answered;
		/* Without a process to spare, the name stays mangled. */
		eustall_error_destroy(
			eustall_worker_ask(&worker, &request, DEMANGLE_LIMIT_MS, name, &answered));
	}
	return eustall_buffer_check(name);
}

struct eustall_error *eustall_name_demangle(struct eustall_chars symbol, char **ret)
{
	struct eustall_buffer demangled EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	char *copy EUSTALL_AUTO(free) = strndup(symbol.start, eustall_chars_size(symbol));
	if (!copy)
		return eustall_error_nomem();
	if (eustall_chars_starts(symbol, "_Z") && eustall_chars_size(symbol) <= MAX_SYMBOL_BYTES)
		EUSTALL_TRY(demangle(copy, &demangled));
	struct eustall_chars text =
		eustall_chars_of(demangled.size ? (const char *)demangled.data : copy);
	/* SYCL names a kernel after its type. */
	eustall_chars_skip(&text, "typeinfo name for ");
	/* It marks a type that is local to a file with a hash, which changes with each build. */
	if (demangled.size && eustall_chars_starts(symbol, "_ZTSU"))
		text = eustall_chars_before(text, " cuid_");
	*ret = strndup(text.start, eustall_chars_size(text));
	return *ret ? NULL : eustall_error_nomem();
}

static struct eustall_error *shorten_region(struct eustall_chars stem, char **ret)
{
	char *function EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_name_demangle(stem, &function));
	return eustall_name_of_region(function, !eustall_chars_starts(stem, "_Z"), ret);
}

struct eustall_error *eustall_function_init(struct eustall_function *function, const char *symbol)
{
	*function = (struct eustall_function){ 0 };
	char *name EUSTALL_AUTO(free) = NULL;
	EUSTALL_TRY(eustall_name_demangle(eustall_chars_of(symbol), &name));
	struct eustall_generated_name generated = eustall_generated_name_of(name);
	EUSTALL_TRY(generated.generator == EUSTALL_GENERATOR_OPENMP
			    ? shorten_region(generated.stem, &function->short_name)
			    : eustall_name_shorten(name, &function->short_name));
	function->name = EUSTALL_TAKE(name);
	return NULL;
}

struct eustall_error *eustall_function_init_plain(struct eustall_function *function,
						  const char *text)
{
	*function = (struct eustall_function){ 0 };
	char *name EUSTALL_AUTO(free) = strdup(text);
	if (!name)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_name_shorten_plain(name, &function->short_name));
	function->name = EUSTALL_TAKE(name);
	return NULL;
}

void eustall_function_deinit(struct eustall_function *function)
{
	free(function->name);
	free(function->short_name);
	*function = (struct eustall_function){ 0 };
}
