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
#include "hook/sender.h"
#include "hook/thread_exit.h"

typedef void *open_function(const char *name, int mode);

static eustall_ze_debug_info_query *get_debug_info;
static int (*get_pci_properties)(void *device, struct eustall_ze_pci_properties *);
static int (*get_properties)(void *device, struct eustall_ze_device_properties *);

static open_function *real_dlopen(void)
{
	static open_function *_Atomic real;
	if (!real)
		real = (open_function *)dlsym(RTLD_NEXT, "dlopen");
	return real;
}

/* Not from a callback: the thread that holds the dynamic linker's lock may be waiting for it. */
static void find_loader_functions(void)
{
	void *loader = real_dlopen()("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (!loader)
		return;
	get_pci_properties = dlsym(loader, "zeDevicePciGetPropertiesExt");
	get_properties = dlsym(loader, "zeDeviceGetProperties");
	get_debug_info = dlsym(loader, "zetModuleGetDebugInfo");
}

static void after_create(struct eustall_ze_create_params *params, int result,
			 __attribute__((unused)) void *tracer_data,
			 __attribute__((unused)) void **call_data)
{
	if (result != 0 || !eustall_hook_is_recording())
		return;
	void *handle = **params->module;
	struct eustall_hook_module module = { .handle = handle };
	struct eustall_ze_pci_properties pci = { .type = EUSTALL_ZE_TYPE_PCI_PROPERTIES };
	if (get_pci_properties && get_pci_properties(*params->device, &pci) == 0)
		eustall_hook_set_pci_address(&module, pci.address);
	struct eustall_ze_device_properties device = { .type = EUSTALL_ZE_TYPE_DEVICE_PROPERTIES };
	if (get_properties && get_properties(*params->device, &device) == 0)
		module.tiles = eustall_hook_tiles_of(device.uuid);
	eustall_hook_send_module(get_debug_info, handle, &module);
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

	find_loader_functions();
	int (*get_table)(int version, struct eustall_ze_tracer_table *) =
		dlsym(layer, "zelGetTracerApiProcAddrTable");
	if (get_table)
		eustall_hook_take_thread_destructors(get_table);
	struct eustall_ze_tracer_table table = { 0 };
	void *tracer;
	if (!get_table || get_table(EUSTALL_ZE_API_VERSION_1_0, &table) != 0 ||
	    table.create(&description, &tracer) != 0 ||
	    table.set_prologues(tracer, &prologues) != 0 ||
	    table.set_epilogues(tracer, &epilogues) != 0 || table.set_enabled(tracer, 1) != 0)
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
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
	static void *_Atomic attached;
	void *layer = open_beside(caller, name, mode | RTLD_NODELETE);
	if (!layer)
		layer = real_dlopen()(name, mode | RTLD_NODELETE);
	if (layer && atomic_exchange(&attached, layer) != layer)
		attach(layer);
	return layer;
}

EUSTALL_EXPORT void *dlopen(const char *name, int mode)
{
	if (name && strstr(name, "libze_tracing_layer.so") && eustall_hook_is_recording())
		return open_layer(__builtin_return_address(0), name, mode);
	/* This must compile to a jump: glibc takes RUNPATH and $ORIGIN from the return address. */
	return real_dlopen()(name, mode);
}
