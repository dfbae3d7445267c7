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

/** The one that has this address. False if there is none. */
bool eustall_hook_find_library(const void *address, struct dl_phdr_info *ret);
/** From the first to the last of its segments of one type. */
struct eustall_hook_span eustall_hook_span_of(const struct dl_phdr_info *library, uint32_t type);

/** Also one that is read-only. Nothing happens where the system forbids that. */
void eustall_hook_overwrite(const struct dl_phdr_info *library, const ElfW(Addr) * word,
			    ElfW(Addr) value);
/** From now on, dlsym() may give the replacement for a function that the library exports. */
void eustall_hook_redirect(void *function, void *replacement);
