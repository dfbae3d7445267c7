#include <dlfcn.h>
#include <elf.h>
#include <level_zero/layers/zel_tracing_api.h>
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
	void *loader =
		dlopen("libze_loader.so.1", RTLD_LAZY | (getenv("DEEPBIND") ? RTLD_DEEPBIND : 0));
	REQUIRE(loader);
	return dlsym(loader, name);
}
#endif

static ze_driver_handle_t driver;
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

/* Launches, of the latest kernel on the latest list. */

#define QUEUE_IN_ORDER 2

static ze_kernel_handle_t kernel;
static ze_command_list_handle_t list;

/* list:regular, in-order, synchronous or immediate */
static void create_list(const char *kind)
{
	const ze_command_list_desc_t regular = { ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC };
	const ze_command_queue_desc_t queue = {
		ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
		.flags = strcmp(kind, "immediate") != 0 ? QUEUE_IN_ORDER : 0,
		.mode = strcmp(kind, "synchronous") == 0 ? ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
							 : ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS
	};
	if (strcmp(kind, "regular") == 0)
		REQUIRE(ZE(zeCommandListCreate)(context, devices[current_device], &regular,
						&list) == 0);
	else
		REQUIRE(ZE(zeCommandListCreateImmediate)(context, devices[current_device], &queue,
							 &list) == 0);
}

/* kernel:NAME[,X,Y] */
static void create_kernel(const char *argument)
{
	char name[4096];
	unsigned x = 16, y = 16;
	REQUIRE(sscanf(argument, "%4095[^,],%u,%u", name, &x, &y) >= 1);
	const ze_kernel_desc_t description = { ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name };
	REQUIRE(ZE(zeKernelCreate)(modules[module_count - 1], &description, &kernel) == 0);
	REQUIRE(ZE(zeKernelSetGroupSize)(kernel, x, y, 1) == 0);
	if (!list)
		create_list("in-order");
}

/* suggest:X,Y. It only asks. The mock driver answers with the same size, and refuses an X of 0. */
static void suggest_group_size(const char *argument)
{
	uint32_t x, y, z;
	REQUIRE(sscanf(argument, "%u,%u", &x, &y) == 2);
	REQUIRE(!ZE(zeKernelSuggestGroupSize)(kernel, x, y, 1, &x, &y, &z) == !!x);
}

static void set_local_memory(const char *bytes)
{
	REQUIRE(ZE(zeKernelSetArgumentValue)(kernel, 0, strtoul(bytes, NULL, 10), NULL) == 0);
}

static void destroy_kernel(__attribute__((unused)) const char *argument)
{
	REQUIRE(ZE(zeKernelDestroy)(kernel) == 0);
}

/* set:INDEX,BYTES,NUMBER */
static void set_argument(const char *argument)
{
	unsigned index, size;
	unsigned long value[2048] = { 0 };
	REQUIRE(sscanf(argument, "%u,%u,%lx", &index, &size, value) == 3 && size <= sizeof(value));
	REQUIRE(ZE(zeKernelSetArgumentValue)(kernel, index, size, value) == 0);
}

static void set_global_offset(const char *x)
{
	REQUIRE(ZE(zeKernelSetGlobalOffsetExp)(kernel, strtoul(x, NULL, 10), 0, 0) == 0);
}

static void print_index(ze_kernel_set_argument_value_params_t *params,
			__attribute__((unused)) ze_result_t result,
			__attribute__((unused)) void *tracer_data,
			__attribute__((unused)) void **call_data)
{
	printf("traced %u\n", *params->pargIndex);
}

/* As a profiler within the program does. */
static void trace_arguments(__attribute__((unused)) const char *argument)
{
	static zel_core_callbacks_t callbacks = { .Kernel.pfnSetArgumentValueCb = print_index };
	const zel_tracer_desc_t description = { ZEL_STRUCTURE_TYPE_TRACER_EXP_DESC, NULL, &kernel };
	zel_tracer_handle_t tracer;
	REQUIRE(ZE(zelTracerCreate)(&description, &tracer) == 0 &&
		ZE(zelTracerSetEpilogues)(tracer, &callbacks) == 0 &&
		ZE(zelTracerSetEnabled)(tracer, 1) == 0);
}

/* launch:TIMES[,X,Y[,STEP]], where X grows by STEP each time. The driver refuses an X of 0. */
__attribute__((noinline)) static void launch(const char *argument)
{
	unsigned times, step = 0;
	ze_group_count_t count = { 64, 64, 1 };
	REQUIRE(sscanf(argument, "%u,%u,%u,%u", &times, &count.groupCountX, &count.groupCountY,
		       &step) >= 1);
	for (; times--; count.groupCountX += step)
		REQUIRE(!ZE(zeCommandListAppendLaunchKernel)(list, kernel, &count, NULL, 0, NULL) ==
			!!count.groupCountX);
}

/* sweep:TIMES,PERIOD. Argument 3 counts the launches from 0, and starts again after the period. */
static void sweep(const char *argument)
{
	unsigned times, period;
	REQUIRE(sscanf(argument, "%u,%u", &times, &period) == 2);
	for (unsigned i = 0; i < times; i++) {
		REQUIRE(ZE(zeKernelSetArgumentValue)(kernel, 3, sizeof(i),
						     &(unsigned){ i % period }) == 0);
		launch("1");
	}
}

__attribute__((noinline)) static void launch_elsewhere(const char *argument)
{
	launch(argument);
	REQUIRE(argument);
}

/* From pages of the stack that an unwinder has not seen yet. */
static void launch_deep(const char *argument)
{
	volatile char room[1 << 16];
	room[0] = 1;
	launch_elsewhere(argument);
	REQUIRE(room[0]);
}

static void launch_in_other_ways(__attribute__((unused)) const char *argument)
{
	const ze_group_count_t counts[] = { { 2, 1, 1 }, { 2, 1, 1 } };
	REQUIRE(ZE(zeCommandListAppendLaunchCooperativeKernel)(list, kernel, counts, NULL, 0,
							       NULL) == 0);
	REQUIRE(ZE(zeCommandListAppendLaunchKernelIndirect)(list, kernel, counts, NULL, 0, NULL) ==
		0);
	REQUIRE(ZE(zeCommandListAppendLaunchMultipleKernelsIndirect)(
			list, 2, (ze_kernel_handle_t[]){ kernel, kernel }, &(uint32_t){ 2 }, counts,
			NULL, 0, NULL) == 0);
}

/* reload:TIMES,FILE. Each time, the module's gemm_naive is launched once. */
static void reload(const char *argument)
{
	char *path;
	for (unsigned long times = strtoul(argument, &path, 10); times > 0; times--) {
		load(path + 1);
		create_kernel("gemm_naive");
		launch("1");
		unload("");
	}
}

static void fetch_extension(const char *name)
{
	void *function;
	REQUIRE(ZE(zeDriverGetExtensionFunctionAddress)(driver, name, &function) == 0);
}

static pthread_t launcher;

static void *launch_once(__attribute__((unused)) void *argument)
{
	launch("1");
	return NULL;
}

static void release_launcher(__attribute__((unused)) int status,
			     __attribute__((unused)) void *unused)
{
	REQUIRE(rename("hung", "released") == 0 && pthread_join(launcher, NULL) == 0);
}

/* With MOCK_GPU=hung, a thread is inside a launch until all exit handlers have run. */
static void launch_through_exit(__attribute__((unused)) const char *argument)
{
	create_list("synchronous");
	REQUIRE(pthread_create(&launcher, NULL, launch_once, NULL) == 0);
	take_step("await:hung");
	call_last(release_launcher);
}

/* execute:TIMES[,synchronous] */
static void execute(const char *times)
{
	ze_command_queue_handle_t queue;
	const ze_command_queue_desc_t description = {
		ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
		.mode = strstr(times, "synchronous") ? ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS
						     : ZE_COMMAND_QUEUE_MODE_DEFAULT,
	};
	REQUIRE(ZE(zeCommandQueueCreate)(context, devices[current_device], &description, &queue) ==
		0);
	REQUIRE(ZE(zeCommandListClose)(list) == 0);
	for (unsigned long i = strtoul(times, NULL, 10); i > 0; i--)
		REQUIRE(ZE(zeCommandQueueExecuteCommandLists)(queue, 1, &list, NULL) == 0);
	REQUIRE(ZE(zeCommandListReset)(list) == 0);
}

static void destroy_context(__attribute__((unused)) const char *argument)
{
	REQUIRE(ZE(zeCommandListDestroy)(list) == 0 && ZE(zeContextDestroy)(context) == 0);
}

const struct step api_steps[] = {
	{ "start", only_start },
	{ "load", load },
	{ "unload", unload },
	{ "device", choose_device },
	{ "subdevice", choose_subdevice },
	{ "keep", load_and_keep },
	{ "link", link_two },
	{ "list", create_list },
	{ "kernel", create_kernel },
	{ "suggest", suggest_group_size },
	{ "local", set_local_memory },
	{ "destroy-kernel", destroy_kernel },
	{ "set", set_argument },
	{ "offset", set_global_offset },
	{ "tracer", trace_arguments },
	{ "launch", launch },
	{ "sweep", sweep },
	{ "elsewhere", launch_elsewhere },
	{ "deep", launch_deep },
	{ "other-ways", launch_in_other_ways },
	{ "reload", reload },
	{ "extension", fetch_extension },
	{ "launch-through-exit", launch_through_exit },
	{ "execute", execute },
	{ "end", destroy_context },
	{ "churn", churn },
	{ 0 },
};
