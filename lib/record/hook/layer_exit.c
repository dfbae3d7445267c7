/*
 * The layer is there only because we turned it on, and its destructors do two kinds of harm.
 *
 * At each thread's first call it registers the destructor of a thread_local. For that glibc takes
 * the dynamic linker's lock, to keep the layer loaded. A library's constructor holds that lock, so
 * one that waits for such a thread would hang. The layer is never unloaded, so these destructors
 * can hang on a pthread key instead.
 *
 * At exit it frees the state that each call uses on its way out, which kills a program that still
 * has a thread in a call. The process is ending, so that destructor need not run at all.
 */
#include "hook/layer_exit.h"

#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct destructor {
	void (*destroy)(void *);
	void *object;
	struct destructor *earlier;
};

struct span {
	uintptr_t start, end;
};

static pthread_key_t destructors;
static _Atomic uintptr_t layer_start, layer_end;

static void run_destructors(void *latest)
{
	for (struct destructor *entry = latest, *earlier; entry; entry = earlier) {
		earlier = entry->earlier;
		entry->destroy(entry->object);
		free(entry);
	}
}

/* From the first to the last of its segments of one type. */
static struct span span_of(const struct dl_phdr_info *library, uint32_t type)
{
	struct span span = { 0 };
	for (const ElfW(Phdr) *part = library->dlpi_phdr;
	     part < library->dlpi_phdr + library->dlpi_phnum; part++) {
		if (part->p_type != type)
			continue;
		span.start = span.end ? span.start : library->dlpi_addr + part->p_vaddr;
		span.end = library->dlpi_addr + part->p_vaddr + part->p_memsz;
	}
	return span;
}

static bool holds(struct span span, uintptr_t address)
{
	return address >= span.start && address < span.end;
}

/* The dynamic linker reads the size of the list of destructors only when it runs them. */
static void cancel_destructors(const struct dl_phdr_info *layer)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	ElfW(Dyn) *entry = (void *)span_of(layer, PT_DYNAMIC).start;
	while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_FINI_ARRAYSZ)
		entry++;
	if (!entry || entry->d_tag == DT_NULL)
		return;
	uintptr_t page_bytes = (uintptr_t)getpagesize();
	char *page = (char *)&entry->d_un - (uintptr_t)&entry->d_un % page_bytes;
	if (mprotect(page, page_bytes, PROT_READ | PROT_WRITE) < 0)
		return;
	entry->d_un.d_val = 0;
	/* It has protected the pages that end within this segment. */
	if (holds(span_of(layer, PT_GNU_RELRO), (uintptr_t)page + page_bytes - 1))
		mprotect(page, page_bytes, PROT_READ);
}

static int adopt(struct dl_phdr_info *library, __attribute__((unused)) size_t size, void *address)
{
	struct span span = span_of(library, PT_LOAD);
	if (!holds(span, (uintptr_t)address))
		return 0;
	cancel_destructors(library);
	if (!layer_end && pthread_key_create(&destructors, run_destructors) == 0) {
		layer_start = span.start;
		layer_end = span.end;
	}
	return 1;
}

void eustall_hook_adopt_layer(const void *address)
{
	dl_iterate_phdr(adopt, (void *)address);
}

bool eustall_hook_take_thread_destructor(void (*destroy)(void *), void *object, const void *library)
{
	bool is_layers = (uintptr_t)library < layer_end && (uintptr_t)library >= layer_start;
	struct destructor *entry = is_layers ? malloc(sizeof(*entry)) : NULL;
	if (!entry)
		return false;
	*entry = (struct destructor){ destroy, object, pthread_getspecific(destructors) };
	if (pthread_setspecific(destructors, entry) == 0)
		return true;
	free(entry);
	return false;
}
