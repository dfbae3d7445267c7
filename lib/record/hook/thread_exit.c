/*
 * At each thread's first call, Level Zero's tracing layer registers the destructor of a
 * thread_local. For that glibc takes the dynamic linker's lock, to keep the layer loaded. A
 * library's constructor holds that lock, so one that waits for such a thread would hang, and only
 * because we turned the layer on. The layer is never unloaded, so its destructors can hang on a
 * pthread key instead.
 */
#include "hook/thread_exit.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>

#include "hook/sender.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
EUSTALL_EXPORT int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *library);
// NOLINTEND(bugprone-reserved-identifier)

struct destructor {
	void (*destroy)(void *);
	void *object;
	struct destructor *earlier;
};

static pthread_key_t destructors;
static _Atomic uintptr_t library_start, library_end;

static void run_destructors(void *latest)
{
	for (struct destructor *entry = latest, *earlier; entry; entry = earlier) {
		earlier = entry->earlier;
		entry->destroy(entry->object);
		free(entry);
	}
}

static int find_library(struct dl_phdr_info *library, __attribute__((unused)) size_t size,
			void *address)
{
	uintptr_t start = UINTPTR_MAX, end = 0;
	for (const ElfW(Phdr) *part = library->dlpi_phdr;
	     part < library->dlpi_phdr + library->dlpi_phnum; part++) {
		if (part->p_type != PT_LOAD)
			continue;
		start = end ? start : library->dlpi_addr + part->p_vaddr;
		end = library->dlpi_addr + part->p_vaddr + part->p_memsz;
	}
	if ((uintptr_t)address < start || (uintptr_t)address >= end)
		return 0;
	library_start = start;
	library_end = end;
	return 1;
}

void eustall_hook_take_thread_destructors(const void *address)
{
	if (!library_end && pthread_key_create(&destructors, run_destructors) == 0)
		dl_iterate_phdr(find_library, (void *)address);
}

// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *library)
{
	bool is_taken = (uintptr_t)library < library_end && (uintptr_t)library >= library_start;
	struct destructor *entry = is_taken ? malloc(sizeof(*entry)) : NULL;
	if (entry) {
		*entry = (struct destructor){ destroy, object, pthread_getspecific(destructors) };
		if (pthread_setspecific(destructors, entry) == 0)
			return 0;
		free(entry);
	}
	return __cxa_thread_atexit_impl(destroy, object, library);
}
