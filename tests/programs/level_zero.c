#include <dlfcn.h>
#include <elf.h>
#include <level_zero/ze_ddi.h>
#include <level_zero/zet_api.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "script.h"

#ifdef VIA_LINKING
#define ZE(name) name
#else
#define ZE(name) ((__typeof__(name) *)loader_symbol(#name))

static void *loader_symbol(const char *name)
{
	void *loader = dlopen("libze_loader.so.1", RTLD_LAZY | RTLD_LOCAL);
	REQUIRE(loader);
	return dlsym(loader, name);
}
#endif

static ze_context_handle_t context;
static ze_device_handle_t devices[8];
static size_t current_device;
static ze_module_dditable_t module_calls;
static ze_module_handle_t modules[64];
static size_t module_count;

static void start(void)
{
	if (context)
		return;
	ze_driver_handle_t driver;
	const ze_context_desc_t description = { .stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC };
	REQUIRE(ZE(zeInit)(0) == 0);
	REQUIRE(ZE(zeDriverGet)(&(uint32_t){ 1 }, &driver) == 0);
	REQUIRE(ZE(zeDeviceGet)(driver, &(uint32_t){ 8 }, devices) == 0);
	REQUIRE(ZE(zeContextCreate)(driver, &description, &context) == 0);
#ifdef VIA_TABLES
	REQUIRE(ZE(zeGetModuleProcAddrTable)(ZE_API_VERSION_CURRENT, &module_calls) == 0);
#else
	module_calls.pfnCreate = ZE(zeModuleCreate);
	module_calls.pfnDestroy = ZE(zeModuleDestroy);
#endif
}

static ze_module_handle_t create_module(const char *path)
{
	ze_module_desc_t description = {
		.stype = ZE_STRUCTURE_TYPE_MODULE_DESC,
		.format = ZE_MODULE_FORMAT_NATIVE,
	};
	char *bytes = read_file(path, &description.inputSize);
	description.pInputModule = (const uint8_t *)bytes;
	ze_module_handle_t module;
	REQUIRE(module_calls.pfnCreate(context, devices[current_device], &description, &module,
				       NULL) == 0);
	free(bytes);
	return module;
}

static void only_start(__attribute__((unused)) const char *argument)
{
	start();
}

static void load(const char *path)
{
	start();
	modules[module_count++] = create_module(path);
}

static void load_and_keep(const char *path)
{
	start();
	create_module(path);
}

/* link:FILE,FILE */
static void link_two(const char *paths)
{
	start();
	char *first = strndup(paths, strcspn(paths, ","));
	REQUIRE(first && paths[strlen(first)]);
	size_t sizes[2];
	const uint8_t *inputs[] = { (uint8_t *)read_file(first, &sizes[0]),
				    (uint8_t *)read_file(paths + strlen(first) + 1, &sizes[1]) };
	const ze_module_program_exp_desc_t program = { ZE_STRUCTURE_TYPE_MODULE_PROGRAM_EXP_DESC,
						       NULL, 2, sizes, inputs };
	const ze_module_desc_t description = { ZE_STRUCTURE_TYPE_MODULE_DESC, &program,
					       ZE_MODULE_FORMAT_NATIVE, sizes[0], inputs[0] };
	REQUIRE(module_calls.pfnCreate(context, devices[current_device], &description,
				       &modules[module_count++], NULL) == 0);
	free((void *)inputs[0]);
	free((void *)inputs[1]);
	free(first);
}

static void unload(__attribute__((unused)) const char *argument)
{
	REQUIRE(module_count > 0 && module_calls.pfnDestroy(modules[--module_count]) == 0);
}

static void choose_device(const char *index)
{
	current_device = strtoul(index, NULL, 10);
}

static void choose_subdevice(const char *index)
{
	ze_device_handle_t tiles[2];
	start();
	REQUIRE(ZE(zeDeviceGetSubDevices)(devices[current_device], &(uint32_t){ 2 }, tiles) == 0);
	devices[current_device] = tiles[strtoul(index, NULL, 10)];
}

/* For a library's constructor. */
void *use_level_zero(void *path);
void *use_level_zero(void *path)
{
	load(path);
	return NULL;
}

static char *latest_elf(void)
{
	REQUIRE(module_count > 0);
	ze_module_handle_t module = modules[module_count - 1];
	const zet_module_debug_info_format_t format = ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF;
	size_t size = 0;
	REQUIRE(ZE(zetModuleGetDebugInfo)(module, format, &size, NULL) == 0 && size > 0);
	char *elf = malloc(size);
	REQUIRE(ZE(zetModuleGetDebugInfo)(module, format, &size, (uint8_t *)elf) == 0);
	return elf;
}

unsigned long kernel_address(const char *name)
{
	char *elf = latest_elf();
	Elf64_Ehdr header;
	Elf64_Shdr names;
	memcpy(&header, elf, sizeof(header));
	memcpy(&names, elf + header.e_shoff + header.e_shstrndx * sizeof(names), sizeof(names));
	for (size_t i = 0;; i++) {
		REQUIRE(i < header.e_shnum);
		Elf64_Shdr section;
		memcpy(&section, elf + header.e_shoff + i * sizeof(section), sizeof(section));
		const char *found = elf + names.sh_offset + section.sh_name;
		if (strncmp(found, ".text.", 6) == 0 && strcmp(found + 6, name) == 0) {
			free(elf);
			return section.sh_addr;
		}
	}
}

struct churn {
	int count;
	char path[4096];
};

static void *churn_in_thread(void *argument)
{
	const struct churn *churn = argument;
	for (int i = 0; i < churn->count; i++)
		REQUIRE(module_calls.pfnDestroy(create_module(churn->path)) == 0);
	return NULL;
}

/* churn:THREADS,LOADS,FORKS,FILE. Each thread loads and unloads; each child does so once. */
static void churn(const char *argument)
{
	int thread_count;
	int fork_count;
	static struct churn work;
	pthread_t threads[64];
	REQUIRE(sscanf(argument, "%d,%d,%d,%4095s", &thread_count, &work.count, &fork_count,
		       work.path) == 4);
	start();
	for (int i = 0; i < thread_count; i++)
		REQUIRE(pthread_create(&threads[i], NULL, churn_in_thread, &work) == 0);
	for (int i = 0; i < fork_count; i++) {
		pid_t child = fork();
		if (child == 0)
			_exit(module_calls.pfnDestroy(create_module(work.path)) != 0);
		int status;
		REQUIRE(waitpid(child, &status, 0) == child && status == 0);
	}
	for (int i = 0; i < thread_count; i++)
		pthread_join(threads[i], NULL);
}

const struct step api_steps[] = {
	{ "start", only_start },
	{ "load", load },
	{ "unload", unload },
	{ "device", choose_device },
	{ "subdevice", choose_subdevice },
	{ "keep", load_and_keep },
	{ "link", link_two },
	{ "churn", churn },
	{ 0 },
};
