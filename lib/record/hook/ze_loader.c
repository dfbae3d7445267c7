#include "hook/ze_loader.h"

#include <dlfcn.h>
#include <stdio.h>

struct eustall_ze_functions eustall_ze;

void eustall_ze_find_functions(void)
{
	void *loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (!loader)
		return;
	eustall_ze = (struct eustall_ze_functions){
		.get_debug_info = dlsym(loader, "zetModuleGetDebugInfo"),
		.get_pci_properties = dlsym(loader, "zeDevicePciGetPropertiesExt"),
		.get_device_properties = dlsym(loader, "zeDeviceGetProperties"),
		.get_compute_properties = dlsym(loader, "zeDeviceGetComputeProperties"),
		.get_kernel_properties = dlsym(loader, "zeKernelGetProperties"),
		.get_extension = dlsym(loader, "zeDriverGetExtensionFunctionAddress"),
		.translate_handle = dlsym(loader, "zelLoaderTranslateHandle"),
		.is_capturing = dlsym(loader, "zeCommandListIsGraphCaptureEnabledExt"),
		.allocate_host = dlsym(loader, "zeMemAllocHost"),
		.free_memory = dlsym(loader, "zeMemFree"),
		.append_timestamp = dlsym(loader, "zeCommandListAppendWriteGlobalTimestamp"),
	};
}

struct eustall_hook_device eustall_ze_describe_device(void *device)
{
	struct eustall_hook_device result = { 0 };
	if (eustall_hook_is_exiting())
		return result;
	struct eustall_ze_pci_properties pci = { EUSTALL_ZE_TYPE_PCI_PROPERTIES };
	if (eustall_ze.get_pci_properties && eustall_ze.get_pci_properties(device, &pci) == 0)
		eustall_hook_format_pci_address(result.pci_address, pci.address);
	struct eustall_ze_device_properties properties = { EUSTALL_ZE_TYPE_DEVICE_PROPERTIES };
	if (eustall_ze.get_device_properties &&
	    eustall_ze.get_device_properties(device, &properties) == 0)
		result.tile_mask = eustall_hook_tiles_of(properties.uuid);
	struct eustall_ze_compute_properties compute = { EUSTALL_ZE_TYPE_COMPUTE_PROPERTIES };
	if (eustall_ze.get_compute_properties &&
	    eustall_ze.get_compute_properties(device, &compute) == 0)
		result.local_memory_bytes = compute.local_memory_bytes;
	return result;
}

bool eustall_ze_describe_kernel(void *kernel, struct eustall_ze_kernel_properties *ret)
{
	*ret = (struct eustall_ze_kernel_properties){ EUSTALL_ZE_TYPE_KERNEL_PROPERTIES };
	return eustall_ze.get_kernel_properties && !eustall_hook_is_exiting() &&
	       eustall_ze.get_kernel_properties(kernel, ret) == 0;
}

void eustall_ze_watch(void *layer, void *tracer, const struct eustall_ze_call *calls)
{
	for (; calls->name; calls++) {
		char symbol[128];
		snprintf(symbol, sizeof(symbol), "zelTracer%sRegisterCallback", calls->name);
		int (*add)(void *tracer, int is_after, eustall_ze_callback *) =
			dlsym(layer, symbol);
		if (add && calls->before)
			add(tracer, 0, calls->before);
		if (add && calls->after)
			add(tracer, 1, calls->after);
	}
}
