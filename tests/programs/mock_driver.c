/*
 * A Level Zero driver with two GPUs, which gives back each module's input as its debug info. The
 * first GPU has two tiles: as subdevices, or with ZE_FLAT_DEVICE_HIERARCHY=FLAT as the only
 * devices.
 */
#include <fcntl.h>
#include <level_zero/ze_ddi.h>
#include <level_zero/zet_ddi.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
	ret->timerResolution = 1000000;
	ret->timestampValidBits = 16;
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

static ze_result_t get_compute_properties(ze_device_handle_t device,
					  ze_device_compute_properties_t *ret)
{
	ret->maxSharedLocalMemory = 128 << 10;
	return ZE_RESULT_SUCCESS;
}

/*
 * Launches. Each group along x takes a microsecond of a clock that wraps after 16 bits. There are
 * no events. With MOCK_GPU=stalled no timestamp is ever written, and with refusing none is
 * accepted. With hung, running anything makes the file "hung" and waits for as long as that
 * exists. With idle, asking for a kernel's properties takes a microsecond too.
 */

static uint64_t clock_ticks = 60000;
static int host_allocations;

static bool gpu_is(const char *state)
{
	return strcmp(getenv("MOCK_GPU") ?: "", state) == 0;
}

static ze_result_t create_object(void *ret)
{
	*(void **)ret = calloc(1, sizeof(struct object));
	return ZE_RESULT_SUCCESS;
}

/* The next kernel gets its handle. */
static ze_kernel_handle_t destroyed_kernel;

static ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t *description,
				 ze_kernel_handle_t *ret)
{
	*ret = destroyed_kernel;
	destroyed_kernel = NULL;
	return *ret ? ZE_RESULT_SUCCESS : create_object(ret);
}

static ze_result_t destroy_kernel(ze_kernel_handle_t kernel)
{
	destroyed_kernel = kernel;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t create_on_device(void *owner, void *device, const void *description, void *ret)
{
	return create_object(ret);
}

/* A list has a size if it blocks. */
static ze_result_t create_immediate(ze_context_handle_t owner, ze_device_handle_t device,
				    const ze_command_queue_desc_t *description,
				    ze_command_list_handle_t *ret)
{
	create_object(ret);
	((struct object *)*ret)->size = description->mode == ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t succeed(void)
{
	return ZE_RESULT_SUCCESS;
}

static ze_result_t execute(void)
{
	if (gpu_is("hung") && creat("hung", 0644) >= 0)
		while (access("hung", F_OK) == 0)
			usleep(2000);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extension(ze_driver_handle_t handle, const char *name, void **ret)
{
	*ret = succeed;
	return strstr(name, "Mock") ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t set_argument(ze_kernel_handle_t kernel, uint32_t index, size_t size,
				const void *value)
{
	((struct object *)kernel)->size = value ? 0 : size;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t suggest_group_size(ze_kernel_handle_t kernel, uint32_t x, uint32_t y, uint32_t z,
				      uint32_t *x_ret, uint32_t *y_ret, uint32_t *z_ret)
{
	*x_ret = x;
	*y_ret = y;
	*z_ret = z;
	return x ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_GLOBAL_WIDTH_DIMENSION;
}

static ze_result_t get_kernel_properties(ze_kernel_handle_t kernel, ze_kernel_properties_t *ret)
{
	clock_ticks += gpu_is("idle");
	ret->numKernelArgs = 4;
	ret->localMemSize = ((struct object *)kernel)->size;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t kernel,
			  const ze_group_count_t *count, ze_event_handle_t signal,
			  uint32_t wait_count, ze_event_handle_t *waits)
{
	if (((struct object *)list)->size)
		execute();
	clock_ticks += count->groupCountX;
	return count->groupCountX ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t write_timestamp(ze_command_list_handle_t list, uint64_t *target,
				   ze_event_handle_t signal, uint32_t wait_count,
				   ze_event_handle_t *waits)
{
	if (signal)
		abort();
	if (gpu_is("refusing"))
		return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
	if (!gpu_is("stalled"))
		*target = clock_ticks & 0xffff;
	return ZE_RESULT_SUCCESS;
}

static ze_result_t allocate(ze_context_handle_t owner, const ze_host_mem_alloc_desc_t *description,
			    size_t size, size_t alignment, void **ret)
{
	host_allocations++;
	*ret = memset(malloc(size), 0xee, size);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t free_memory(ze_context_handle_t owner, void *memory)
{
	host_allocations--;
	free(memory);
	return ZE_RESULT_SUCCESS;
}

static ze_result_t destroy_context(ze_context_handle_t owner)
{
	return host_allocations ? ZE_RESULT_ERROR_HANDLE_OBJECT_IN_USE : ZE_RESULT_SUCCESS;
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
      .pfnGetProperties = get_driver_properties, .pfnGetExtensionProperties = get_extensions,
      .pfnGetExtensionFunctionAddress = get_extension)
TABLE(zeGetDeviceProcAddrTable, ze_device_dditable_t, .pfnGet = get_devices,
      .pfnGetComputeProperties = get_compute_properties, .pfnGetSubDevices = get_tiles,
      .pfnGetProperties = get_device_properties, .pfnPciGetPropertiesExt = get_pci)
TABLE(zeGetContextProcAddrTable, ze_context_dditable_t, .pfnCreate = create_context,
      .pfnDestroy = destroy_context)
TABLE(zeGetKernelProcAddrTable, ze_kernel_dditable_t, .pfnCreate = create_kernel,
      .pfnDestroy = destroy_kernel, .pfnSetGroupSize = (void *)succeed,
      .pfnSuggestGroupSize = suggest_group_size, .pfnSetArgumentValue = set_argument,
      .pfnGetProperties = get_kernel_properties)
TABLE(zeGetKernelExpProcAddrTable, ze_kernel_exp_dditable_t,
      .pfnSetGlobalOffsetExp = (void *)succeed)
TABLE(zeGetCommandQueueProcAddrTable, ze_command_queue_dditable_t,
      .pfnCreate = (void *)create_on_device, .pfnExecuteCommandLists = (void *)execute)
TABLE(zeGetCommandListProcAddrTable, ze_command_list_dditable_t,
      .pfnCreate = (void *)create_on_device, .pfnCreateImmediate = create_immediate,
      .pfnClose = (void *)succeed, .pfnReset = (void *)succeed, .pfnDestroy = (void *)succeed,
      .pfnAppendLaunchKernel = launch, .pfnAppendLaunchCooperativeKernel = launch,
      .pfnAppendLaunchKernelIndirect = launch,
      .pfnAppendLaunchMultipleKernelsIndirect = (void *)succeed,
      .pfnAppendWriteGlobalTimestamp = write_timestamp)
TABLE(zeGetMemProcAddrTable, ze_mem_dditable_t, .pfnAllocHost = allocate, .pfnFree = free_memory)
TABLE(zeGetModuleProcAddrTable, ze_module_dditable_t, .pfnCreate = create_module,
      .pfnDestroy = destroy_module)
TABLE(zetGetModuleProcAddrTable, zet_module_dditable_t, .pfnGetDebugInfo = get_debug_info)
/* NOLINTEND(misc-unused-parameters) */
