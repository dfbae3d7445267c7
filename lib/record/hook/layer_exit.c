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

#include <pthread.h>
#include <stdlib.h>

#include "hook/library.h"

struct destructor {
	void (*destroy)(void *);
	void *object;
	struct destructor *earlier;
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

/* The dynamic linker reads the size of the list of destructors only when it runs them. */
static void cancel_destructors(const struct dl_phdr_info *layer)
{
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	const ElfW(Dyn) *entry = (void *)eustall_hook_span_of(layer, PT_DYNAMIC).start;
	while (entry && entry->d_tag != DT_NULL && entry->d_tag != DT_FINI_ARRAYSZ)
		entry++;
	if (entry && entry->d_tag != DT_NULL)
		eustall_hook_overwrite(layer, &entry->d_un.d_val, 0);
}

void eustall_hook_adopt_layer(const void *address)
{
	struct dl_phdr_info layer;
	if (!eustall_hook_find_library(address, &layer))
		return;
	cancel_destructors(&layer);
	struct eustall_hook_span span = eustall_hook_span_of(&layer, PT_LOAD);
	if (!layer_end && pthread_key_create(&destructors, run_destructors) == 0) {
		layer_start = span.start;
		layer_end = span.end;
	}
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
