/* Looks into a library that is loaded, and changes what the dynamic linker will read of it. */
#pragma once

#include <link.h>
#include <stdbool.h>

struct eustall_hook_span {
	uintptr_t start, end;
};

static inline bool eustall_hook_span_holds(struct eustall_hook_span span, uintptr_t address)
{
	return address >= span.start && address < span.end;
}

/** For tsearch(), on keys that begin with a span. Those that overlap are equal. */
static inline int eustall_hook_compare_spans(const void *a, const void *b)
{
	const struct eustall_hook_span *first = a, *second = b;
	return (first->start >= second->end) - (first->end <= second->start);
}

/** The one that has this address. False if there is none. */
bool eustall_hook_find_library(const void *address, struct dl_phdr_info *ret);
/** From the first to the last of its segments of one type. */
struct eustall_hook_span eustall_hook_span_of(const struct dl_phdr_info *library, uint32_t type);

/** Also one that is read-only. Nothing happens where the system forbids that. */
void eustall_hook_overwrite(const struct dl_phdr_info *library, const ElfW(Addr) * word,
			    ElfW(Addr) value);
/** From now on, dlsym() may give the replacement for a function that the library exports. */
void eustall_hook_redirect(void *function, void *replacement);

struct eustall_hook_import {
	const char *name;
	void *replacement;
};

/** From now on the library calls these in the place of what it imports. A NULL name ends them. */
void eustall_hook_replace_imports(const struct dl_phdr_info *library,
				  const struct eustall_hook_import *imports);
