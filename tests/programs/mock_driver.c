/*
 * A Level Zero driver with two GPUs, which gives back each module's input as its debug info. The
 * first GPU has two tiles: as subdevices, or with ZE_FLAT_DEVICE_HIERARCHY=FLAT as the only
 * devices.
 */
#include <level_zero/ze_ddi.h>
#include <level_zero/zet_ddi.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

/* Newer loaders expect room for a pointer of their own at the start of every object. */
struct object {
	void *for_the_loader;
	size_t size;
	uint8_t *bytes;
};

static struct object driver;
/* The GPUs, and then the tiles. */
static struct object devices[4];
static struct object context;

static ze_result_t init(ze_init_flags_t flags)
{
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *ret)
{
	if (ret && *count)
		*ret = (ze_driver_handle_t)&driver;
	*count = 1;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t handle, ze_driver_properties_t *ret)
{
	ret->driverVersion = 1;
	memset(&ret->uuid, 1, sizeof(ret->uuid));
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t handle, uint32_t *count,
				  ze_driver_extension_properties_t *ret)
{
	*count = 0;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t list_two(struct object *first, uint32_t *count, ze_device_handle_t *ret)
{
	*count = *count == 1 ? 1 : 2;
	for (uint32_t i = 0; ret && i < *count; i++)
		ret[i] = (ze_device_handle_t)&first[i];
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t owner, uint32_t *count, ze_device_handle_t *ret)
{
	const char *hierarchy = getenv("ZE_FLAT_DEVICE_HIERARCHY");
	return list_two(&devices[hierarchy && strcmp(hierarchy, "FLAT") == 0 ? 2 : 0], count, ret);
}

static ze_result_t get_tiles(ze_device_handle_t device, uint32_t *count, ze_device_handle_t *ret)
{
	return list_two(&devices[2], count, ret);
}

static ze_result_t get_device_properties(ze_device_handle_t device, ze_device_properties_t *ret)
{
	ptrdiff_t index = (struct object *)device - devices;
	*ret = (ze_device_properties_t){ ret->stype, ret->pNext, ZE_DEVICE_TYPE_GPU,
					 .vendorId = 0x8086 };
	ret->uuid.id[ZE_MAX_DEVICE_UUID_SIZE - 1] = index < 2 ? 0 : index - 1;
	return ZE_RESULT_SUCCESS;
}

/* The same addresses as the simulated kernel driver's first two GPUs. */
static ze_result_t get_pci(ze_device_handle_t device, ze_pci_ext_properties_t *ret)
{
	ret->address =
		(ze_pci_address_ext_t){ .bus = (struct object *)device == &devices[1] ? 4 : 3 };
	return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t owner, const ze_context_desc_t *description,
				  ze_context_handle_t *ret)
{
	*ret = (ze_context_handle_t)&context;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t create_module(ze_context_handle_t owner, ze_device_handle_t device,
				 const ze_module_desc_t *description, ze_module_handle_t *ret,
				 ze_module_build_log_handle_t *log_ret)
{
	struct object *module = calloc(1, sizeof(*module) + description->inputSize);
	if (!module)
		return ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY;
	module->size = description->inputSize;
	module->bytes = memcpy(module + 1, description->pInputModule, module->size);
	*ret = (ze_module_handle_t)module;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_module(ze_module_handle_t module)
{
	free(module);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_debug_info(zet_module_handle_t handle, zet_module_debug_info_format_t format,
				  size_t *size, uint8_t *ret)
{
	const struct object *module = (const struct object *)handle;
	if (ret)
		memcpy(ret, module->bytes, module->size);
	*size = module->size;
	return ZE_RESULT_SUCCESS;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define TABLE(name, type, ...)                                  \
	ze_result_t name(ze_api_version_t version, type *table) \
	{                                                       \
		*table = (type){ __VA_ARGS__ };                 \
		return ZE_RESULT_SUCCESS;                       \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

/* The loader wants every table. The build adds empty ones for the rest. */
TABLE(zeGetGlobalProcAddrTable, ze_global_dditable_t, .pfnInit = init)
TABLE(zeGetDriverProcAddrTable, ze_driver_dditable_t, .pfnGet = get_drivers,
      .pfnGetProperties = get_driver_properties, .pfnGetExtensionProperties = get_extensions)
TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t, .pfnGet = get_devices,
      .pfnGetSubDevices = get_tiles, .pfnGetProperties = get_device_properties,
      .pfnPciGetPropertiesExt = get_pci)
TABLE(zeGetContextProcAddrTable, ze_context_dditable_t, .pfnCreate = create_context)
TABLE(zeGetModuleProcAddrTable, ze_module_dditable_t, .pfnCreate = create_module,
      .pfnDestroy = destroy_module)
TABLE(zetGetModuleProcAddrTable, zet_module_dditable_t, .pfnGetDebugInfo = get_debug_info)
/* NOLINTEND(misc-unused-parameters) */
