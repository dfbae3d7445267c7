/*
 * Sees Level Zero modules through the loader's tracing layer.
 *
 * Programs reach the loader by linking, by dlopen() or through a static copy of its front end,
 * so no symbol of its API can be interposed. But the loader always opens the layer with dlopen().
 * Attaching at that moment starts no driver and loads no library that the program would not.
 */
#include "hook/level_zero.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "hook/layer_exit.h"
#include "hook/ze_launches.h"
#include "hook/ze_shortcut.h"

#define LAYER_NAME "libze_tracing_layer.so"

// NOLINTBEGIN(bugprone-reserved-identifier)
int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *library);
EUSTALL_EXPORT int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *library);
// NOLINTEND(bugprone-reserved-identifier)

typedef void *open_function(const char *name, int mode);

static void *_Atomic attached;
static _Atomic bool has_deep_binding;

static open_function *real_dlopen(void)
{
	static open_function *_Atomic real;
	if (!real)
		real = (open_function *)dlsym(RTLD_NEXT, "dlopen");
	return real;
}

static void after_create(struct eustall_ze_create_params *params, int result,
			 __attribute__((unused)) void *tracer_data,
			 __attribute__((unused)) void **call_data)
{
	if (result != 0 || !eustall_hook_is_recording())
		return;
	void *handle = **params->module;
	struct eustall_hook_device device = eustall_ze_describe_device(*params->device);
	struct eustall_hook_module module = { .handle = handle, .tiles = device.tile_mask };
	memcpy(module.pci_address, device.pci_address, sizeof(module.pci_address));
	eustall_hook_send_module(eustall_ze.get_debug_info, handle, &module);
}

/* Before the call, because afterwards another thread may already have got the same handle. */
static void before_destroy(struct eustall_ze_destroy_params *params,
			   __attribute__((unused)) int result,
			   __attribute__((unused)) void *tracer_data,
			   __attribute__((unused)) void **call_data)
{
	if (*params->module)
		eustall_hook_send(EUSTALL_HOOK_UNLOAD, *params->module);
}

static void attach(void *layer)
{
	static struct eustall_ze_callbacks prologues = { .module_destroy = before_destroy };
	static struct eustall_ze_callbacks epilogues = { .module_create = after_create };
	const struct eustall_ze_tracer_desc description = {
		.type = EUSTALL_ZE_TYPE_TRACER_DESC,
		.user_data = &prologues, /* Unused, but must not be NULL. */
	};

	eustall_ze_find_functions();
	int (*get_table)(int version, struct eustall_ze_tracer_table *) =
		dlsym(layer, "zelGetTracerApiProcAddrTable");
	if (get_table)
		eustall_hook_adopt_layer(get_table);
	struct eustall_ze_tracer_table table = { 0 };
	void *tracer;
	if (!get_table || get_table(EUSTALL_ZE_API_VERSION_1_0, &table) != 0 ||
	    table.create(&description, &tracer) != 0 ||
	    table.set_prologues(tracer, &prologues) != 0 ||
	    table.set_epilogues(tracer, &epilogues) != 0) {
		eustall_hook_report(EUSTALL_HOOK_NO_ELF | EUSTALL_HOOK_LOST_LAUNCHES);
		return;
	}
	eustall_ze_make_shortcut(layer);
	if (eustall_hook_launches_start())
		eustall_ze_watch_launches(layer, tracer);
	if (table.set_enabled(tracer, 1) != 0)
		eustall_hook_report(EUSTALL_HOOK_NO_ELF | EUSTALL_HOOK_LOST_LAUNCHES);
}

/* A call from here does not search the loader's RUNPATH, so look beside the loader first. */
static void *open_beside(const void *caller, const char *name, int mode)
{
	Dl_info info;
	if (strchr(name, '/') || !dladdr(caller, &info))
		return NULL;
	const char *slash = strrchr(info.dli_fname, '/');
	char path[PATH_MAX];
	if (!slash || snprintf(path, sizeof(path), "%.*s/%s", (int)(slash - info.dli_fname),
			       info.dli_fname, name) >= PATH_MAX)
		return NULL;
	return real_dlopen()(path, mode);
}

__attribute__((noinline)) static void *open_layer(const void *caller, const char *name, int mode)
{
	void *layer = open_beside(caller, name, mode | RTLD_NODELETE);
	if (!layer)
		layer = real_dlopen()(name, mode | RTLD_NODELETE);
	if (layer && atomic_exchange(&attached, layer) != layer)
		attach(layer);
	return layer;
}

EUSTALL_EXPORT void *dlopen(const char *name, int mode)
{
	if (name && strstr(name, LAYER_NAME) && eustall_hook_is_recording())
		return open_layer(__builtin_return_address(0), name, mode);
	if (mode & RTLD_DEEPBIND)
		has_deep_binding = true;
	/* This must compile to a jump: glibc takes RUNPATH and $ORIGIN from the return address. */
	return real_dlopen()(name, mode);
}

/*
 * A loader that was opened with RTLD_DEEPBIND calls the C library's dlopen(), and not ours. But the
 * layer comes here at the start of its first call, which is early enough to attach.
 */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
int __cxa_thread_atexit(void (*destroy)(void *), void *object, void *library)
{
	Dl_info info;
	if (has_deep_binding && !attached && eustall_hook_is_recording() &&
	    dladdr(library, &info) && strstr(info.dli_fname, LAYER_NAME))
		open_layer(library, info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	return eustall_hook_take_thread_destructor(destroy, object, library)
		       ? 0
		       : __cxa_thread_atexit_impl(destroy, object, library);
}
