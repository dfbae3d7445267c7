/*
 * Launches gemm_naive on Intel's driver through the calls that only today's loader has.
 *
 *	launches MODULE WAY
 *
 * Each way launches it 6 times. Its third argument is 20 bytes into a buffer, and its last is 100
 * and 101 in turn.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <ze_api.h>

#define TRY(call)                                                     \
	do {                                                          \
		ze_result_t result_ = (call);                         \
		if (result_ != ZE_RESULT_SUCCESS) {                   \
			fprintf(stderr, "%s: %#x\n", #call, result_); \
			_exit(97);                                    \
		}                                                     \
	} while (0)

static ze_driver_handle_t driver;
static ze_device_handle_t device;
static ze_context_handle_t context;
static ze_module_handle_t module;
static ze_kernel_handle_t kernel;
static ze_command_list_handle_t list;
static char *buffer;
static const ze_group_count_t count = { 4, 2, 1 };
static const ze_command_queue_desc_t in_order = { ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
						  .flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
						  .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS };

static ze_kernel_handle_t create_kernel(const char *name)
{
	ze_kernel_handle_t handle;
	TRY(zeKernelCreate(
		module, &(ze_kernel_desc_t){ ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = name },
		&handle));
	TRY(zeKernelSetGroupSize(handle, 16, 16, 1));
	return handle;
}

static void start(const char *path)
{
	static uint8_t code[1 << 20];
	FILE *file = fopen(path, "rb");
	ze_module_desc_t description = { ZE_STRUCTURE_TYPE_MODULE_DESC, NULL,
					 ZE_MODULE_FORMAT_NATIVE,
					 file ? fread(code, 1, sizeof(code), file) : 0, code };
	TRY(zeInit(0));
	TRY(zeDriverGet(&(uint32_t){ 1 }, &driver));
	TRY(zeDeviceGet(driver, &(uint32_t){ 1 }, &device));
	TRY(zeContextCreate(driver, &(ze_context_desc_t){ ZE_STRUCTURE_TYPE_CONTEXT_DESC },
			    &context));
	TRY(zeModuleCreate(context, device, &description, &module, NULL));
	kernel = create_kernel("gemm_naive");
	TRY(zeCommandListCreateImmediate(context, device, &in_order, &list));
	TRY(zeMemAllocDevice(
		context, &(ze_device_mem_alloc_desc_t){ ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC },
		4096, 64, device, (void **)&buffer));
}

static void set_arguments(int last)
{
	for (uint32_t i = 0; i < 3; i++)
		TRY(zeKernelSetArgumentValue(kernel, i, sizeof(buffer),
					     &(char *){ buffer + i / 2 * 20 }));
	TRY(zeKernelSetArgumentValue(kernel, 3, sizeof(last), &last));
}

static void append(ze_command_list_handle_t target, int times)
{
	for (int i = 0; i < times; i++) {
		set_arguments(100 + i);
		TRY(zeCommandListAppendLaunchKernel(target, kernel, &count, NULL, 0, NULL));
	}
	/* This is too late for those launches. */
	set_arguments(7);
}

static void *extension(const char *name)
{
	void *function;
	TRY(zeDriverGetExtensionFunctionAddress(driver, name, &function));
	return function;
}

#define EXTENSION(name, ...) TRY(((ze_result_t(*)())extension(name))(__VA_ARGS__))

static void with_arguments(void)
{
	void *arguments[] = { &buffer, &buffer, &(char *){ buffer + 20 }, &(int){ 100 } };
	TRY(zeKernelSetGroupSize(kernel, 1, 1, 1));
	for (int i = 0; i < 3; i++) {
		TRY(zeCommandListAppendLaunchKernelWithArguments(list, kernel, count,
								 (ze_group_size_t){ 16, 16, 1 },
								 arguments, NULL, NULL, 0, NULL));
		TRY(zeKernelSetArgumentValue(kernel, 3, sizeof(int), &(int){ 101 }));
		TRY(zeCommandListAppendLaunchKernelWithParameters(list, kernel, &count, NULL, NULL,
								  0, NULL));
	}
}

static void appended_lists(void)
{
	ze_command_list_handle_t regular;
	TRY(zeCommandListCreate(context, device,
				&(ze_command_list_desc_t){ ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
							   .flags = ZE_COMMAND_LIST_FLAG_IN_ORDER },
				&regular));
	append(regular, 2);
	TRY(zeCommandListClose(regular));
	for (int i = 0; i < 3; i++)
		TRY(zeCommandListImmediateAppendCommandListsExp(list, 1, &regular, NULL, 0, NULL));
}

static void graph(void)
{
	ze_graph_handle_t captured;
	ze_executable_graph_handle_t ready;
	TRY(zeCommandListBeginGraphCaptureExt(list, NULL));
	append(list, 2);
	TRY(zeCommandListEndGraphCaptureExt(list, NULL, &captured));
	TRY(zeGraphInstantiateExt(captured, NULL, &ready));
	for (int i = 0; i < 3; i++)
		TRY(zeCommandListAppendGraphExt(list, ready, NULL, NULL, 0, NULL));
}

/* A second list joins the capture by waiting for one of its events. */
static void experimental_graph(void)
{
	ze_command_list_handle_t second;
	ze_event_pool_handle_t pool;
	ze_event_handle_t events[2];
	TRY(zeCommandListCreateImmediate(context, device, &in_order, &second));
	TRY(zeEventPoolCreate(
		context, &(ze_event_pool_desc_t){ ZE_STRUCTURE_TYPE_EVENT_POOL_DESC, .count = 2 },
		1, &device, &pool));
	for (uint32_t i = 0; i < 2; i++)
		TRY(zeEventCreate(pool,
				  &(ze_event_desc_t){ ZE_STRUCTURE_TYPE_EVENT_DESC, .index = i },
				  &events[i]));
	void *captured, *ready;
	EXTENSION("zeCommandListBeginGraphCaptureExp", list, NULL);
	set_arguments(100);
	TRY(zeCommandListAppendLaunchKernel(list, kernel, &count, events[0], 0, NULL));
	set_arguments(101);
	TRY(zeCommandListAppendLaunchKernel(second, kernel, &count, events[1], 1, events));
	TRY(zeCommandListAppendWaitOnEvents(list, 1, &events[1]));
	EXTENSION("zeCommandListEndGraphCaptureExp", list, &captured, NULL);
	EXTENSION("zeCommandListInstantiateGraphExp", captured, &ready, NULL);
	for (int i = 0; i < 3; i++)
		EXTENSION("zeCommandListAppendGraphExp", list, ready, NULL, NULL, 0, NULL);
}

/* The last argument changes after three runs. After six, gemm_tiled takes the place for one. */
static void mutable_list(void)
{
	ze_command_list_handle_t changing;
	ze_kernel_handle_t kernels[] = { kernel, create_kernel("gemm_tiled") };
	uint64_t id;
	const ze_mutable_command_list_exp_desc_t is_mutable = {
		ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_LIST_EXP_DESC
	};
	const ze_mutable_command_id_exp_desc_t changes = {
		ZE_STRUCTURE_TYPE_MUTABLE_COMMAND_ID_EXP_DESC,
		.flags = ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_INSTRUCTION |
			 ZE_MUTABLE_COMMAND_EXP_FLAG_KERNEL_ARGUMENTS |
			 ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_COUNT |
			 ZE_MUTABLE_COMMAND_EXP_FLAG_GROUP_SIZE
	};
	TRY(zeCommandListCreate(
		context, device,
		&(ze_command_list_desc_t){ ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, &is_mutable },
		&changing));
	TRY(zeCommandListGetNextCommandIdWithKernelsExp(changing, &changes, 2, kernels, &id));
	append(changing, 1);
	const ze_mutable_kernel_argument_exp_desc_t last = {
		ZE_STRUCTURE_TYPE_MUTABLE_KERNEL_ARGUMENT_EXP_DESC,
		NULL,
		id,
		3,
		sizeof(int),
		&(int){ 101 }
	};
	const ze_mutable_commands_exp_desc_t update = { ZE_STRUCTURE_TYPE_MUTABLE_COMMANDS_EXP_DESC,
							&last };
	for (int i = 0; i < 7; i++) {
		if (i == 3)
			TRY(zeCommandListUpdateMutableCommandsExp(changing, &update));
		if (i == 6)
			TRY(zeCommandListUpdateMutableCommandKernelsExp(changing, 1, &id,
									&kernels[1]));
		if (i % 3 == 0)
			TRY(zeCommandListClose(changing));
		TRY(zeCommandListImmediateAppendCommandListsExp(list, 1, &changing, NULL, 0, NULL));
	}
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*launch)(void);
	} ways[] = {
		{ "with-arguments", with_arguments },
		{ "appended-lists", appended_lists },
		{ "graph", graph },
		{ "experimental-graph", experimental_graph },
		{ "mutable", mutable_list },
	};
	if (argc < 3)
		return 2;
	start(argv[1]);
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
		if (strcmp(argv[2], ways[i].name) == 0)
			ways[i].launch();
	/* Tidying up would wait for a GPU. */
	_exit(getenv("AFTER") && system(getenv("AFTER")) != 0);
}
