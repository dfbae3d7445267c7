#include "hook/opencl_code.h"

#include <string.h>

#include "base/macros.h"
#include "gpu/product.h"
#include "hook/leo.h"
#include "hook/sender.h"

/* Debug information that is not ELF has a header, and then one of these before each kernel. */
#define LEGACY_HEADER_BYTES 28
struct legacy_entry {
	uint32_t name_bytes;
	uint32_t elf_bytes;
	uint32_t other_bytes;
};

void *eustall_cl_ask(eustall_cl_query *query, void *object, uint32_t what, size_t *size_ret)
{
	if (query(object, what, 0, NULL, size_ret) != 0)
		return NULL;
	void *value EUSTALL_AUTO(free) = calloc(1, *size_ret + 1);
	if (!value)
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
	if (!value || query(object, what, *size_ret, value, NULL) != 0)
		return NULL;
	return EUSTALL_TAKE(value);
}

static uint64_t device_number(const struct eustall_cl_dispatch *driver, void *device, uint32_t what)
{
	uint64_t number = 0;
	driver->clGetDeviceInfo(device, what, sizeof(number), &number, NULL);
	return number;
}

/* Rusticl answers none of Intel's queries. Its code comes by way of mesa/driver.h. */
static bool is_mesas(const struct eustall_cl_dispatch *driver, void *device)
{
	char name[256] = "";
	driver->clGetDeviceInfo(device, EUSTALL_CL_DEVICE_NAME, sizeof(name) - 1, name, NULL);
	return strncmp(name, "Mesa ", strlen("Mesa ")) == 0;
}

bool eustall_cl_is_intel_gpu(const struct eustall_cl_dispatch *driver, void *device)
{
	return device_number(driver, device, EUSTALL_CL_DEVICE_VENDOR_ID) ==
		       EUSTALL_INTEL_VENDOR_ID &&
	       device_number(driver, device, EUSTALL_CL_DEVICE_TYPE) & EUSTALL_CL_DEVICE_TYPE_GPU &&
	       !is_mesas(driver, device);
}

struct eustall_hook_device eustall_cl_describe_device(const struct eustall_cl_dispatch *driver,
						      void *device)
{
	uint8_t uuid[16] = { 0 };
	uint32_t pci[4];
	driver->clGetDeviceInfo(device, EUSTALL_CL_DEVICE_UUID_KHR, sizeof(uuid), uuid, NULL);
	struct eustall_hook_device result = {
		.tile_mask = eustall_hook_tiles_of(uuid),
		.local_memory_bytes =
			(uint32_t)device_number(driver, device, EUSTALL_CL_DEVICE_LOCAL_MEM_SIZE),
	};
	if (driver->clGetDeviceInfo(device, EUSTALL_CL_DEVICE_PCI_BUS_INFO_KHR, sizeof(pci), pci,
				    NULL) == 0)
		eustall_hook_format_pci_address(result.pci_address, pci);
	return result;
}

/*
 * The driver fills the buffer of each device for which there is code, but lists only those
 * devices' sizes. So every buffer has the largest size, and sizes go to the filled ones in turn.
 */
static bool query_infos(struct eustall_cl_program *program, const size_t *sizes, size_t size_count)
{
	size_t count = program->device_count;
	size_t largest = 1;
	for (size_t i = 0; i < size_count; i++)
		largest = EUSTALL_MAX(largest, sizes[i]);
	program->info_bytes = calloc(count, sizeof(*program->info_bytes));
	program->infos = calloc(count, sizeof(*program->infos));
	if (!program->info_bytes || !program->infos ||
	    !(program->infos[0] = calloc(count, largest))) {
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return false;
	}
	for (size_t i = 1; i < count; i++)
		program->infos[i] = program->infos[0] + i * largest;
	if (!size_count ||
	    program->driver->clGetProgramInfo(program->handle, EUSTALL_CL_PROGRAM_DEBUG_INFO,
					      count * sizeof(char *), program->infos, NULL) != 0)
		return true;
	for (size_t i = 0, listed = 0; i < count && listed < size_count; i++)
		if (program->infos[i][0] || size_count >= count)
			program->info_bytes[i] = sizes[listed++];
	return true;
}

bool eustall_cl_program_query(struct eustall_cl_program *program)
{
	eustall_cl_query *query = program->driver->clGetProgramInfo;
	size_t size;
	program->devices =
		eustall_cl_ask(query, program->handle, EUSTALL_CL_PROGRAM_DEVICES, &size);
	program->device_count = program->devices ? size / sizeof(*program->devices) : 0;
	if (!program->device_count ||
	    !eustall_cl_is_intel_gpu(program->driver, program->devices[0]))
		return false;

	size_t *sizes EUSTALL_AUTO(free) =
		eustall_cl_ask(query, program->handle, EUSTALL_CL_PROGRAM_DEBUG_INFO_SIZES, &size);
	program->runs_on_level_zero = !sizes;
	if (sizes && !query_infos(program, sizes, size / sizeof(*sizes)))
		return false;
	program->source = eustall_cl_ask(query, program->handle, EUSTALL_CL_PROGRAM_SOURCE, &size);
	return true;
}

void eustall_cl_program_deinit(struct eustall_cl_program *program)
{
	if (program->infos)
		free(program->infos[0]);
	free(program->infos);
	free(program->info_bytes);
	free(program->devices);
	free(program->source);
}

/* A kernel tells one address, and not which device that is for. */
bool eustall_cl_program_is_bare(const struct eustall_cl_program *program)
{
	return program->device_count == 1 && !program->runs_on_level_zero &&
	       !eustall_hook_is_elf(program->infos[0], program->info_bytes[0]);
}

/* The tiles of one GPU can share a program's code. */
static uint32_t tiles_of(const struct eustall_cl_program *program)
{
	uint32_t tiles = 0;
	for (size_t i = 0; i < program->device_count; i++) {
		uint32_t mask =
			eustall_cl_describe_device(program->driver, program->devices[i]).tile_mask;
		if (!mask)
			return 0;
		tiles |= mask;
	}
	return tiles;
}

static struct eustall_hook_module module_on(const struct eustall_cl_program *program, size_t device)
{
	struct eustall_hook_module module = { .handle = program->handle,
					      .tiles = tiles_of(program),
					      .source = program->source };
	memcpy(module.pci_address,
	       eustall_cl_describe_device(program->driver, program->devices[device]).pci_address,
	       sizeof(module.pci_address));
	return module;
}

void eustall_cl_program_send(const struct eustall_cl_program *program)
{
	if (program->runs_on_level_zero) {
		eustall_leo_send_modules(module_on(program, 0));
		return;
	}
	bool has_code = false;
	for (size_t i = 0; i < program->device_count; i++) {
		if (!program->info_bytes[i])
			continue;
		struct eustall_hook_module module = module_on(program, i);
		module.elf = program->infos[i];
		module.elf_bytes = program->info_bytes[i];
		eustall_hook_send_load(&module);
		has_code = true;
	}
	if (!has_code)
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
}

static void find_dwarf(const char *info, size_t size, struct eustall_hook_module *module)
{
	struct legacy_entry entry;
	for (uint64_t at = LEGACY_HEADER_BYTES; at + sizeof(entry) <= size;) {
		memcpy(&entry, info + at, sizeof(entry));
		const uint64_t name_at = at + sizeof(entry);
		const uint64_t elf_at = name_at + entry.name_bytes;
		at = elf_at + entry.elf_bytes + entry.other_bytes;
		if (at <= size && strlen(module->bare.name) <= entry.name_bytes &&
		    strncmp(info + name_at, module->bare.name, entry.name_bytes) == 0) {
			module->elf = info + elf_at;
			module->elf_bytes = entry.elf_bytes;
			return;
		}
	}
}

void eustall_cl_program_send_kernel(const struct eustall_cl_program *program, void *kernel,
				    uint64_t address)
{
	eustall_cl_query *query = program->driver->clGetKernelInfo;
	size_t size;
	char *name EUSTALL_AUTO(free) =
		eustall_cl_ask(query, kernel, EUSTALL_CL_KERNEL_FUNCTION_NAME, &size);
	void *code EUSTALL_AUTO(free) =
		eustall_cl_ask(query, kernel, EUSTALL_CL_KERNEL_CODE, &size);
	if (!name || !code || !size || !address) {
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
		return;
	}
	struct eustall_hook_module module = module_on(program, 0);
	module.bare.name = name;
	module.bare.code = code;
	module.bare.code_bytes = size;
	module.bare.address = address;
	module.bare.pci_id =
		device_number(program->driver, program->devices[0], EUSTALL_CL_DEVICE_ID_INTEL);
	find_dwarf(program->infos[0], program->info_bytes[0], &module);
	eustall_hook_send_load(&module);
}
