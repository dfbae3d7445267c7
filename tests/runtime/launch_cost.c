/*
 * Prints the nanoseconds that it takes to set 8 arguments and launch, from beneath 40 frames. That
 * is the best of many short rounds, which other work on the machine cannot lower.
 *
 *	launch_cost WAY MODULE
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>
#include <ze_api.h>

#define ROUNDS 300
#define LAUNCHES_PER_ROUND 50
#define BUFFER_BYTES 4096
#define TRY(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), _exit(97)))

static unsigned char code[1 << 20];
static size_t code_bytes;
/* Each launch rotates them, since the drivers skip an argument that is set to what it was. */
static void *buffers[4];
static void *kernel, *queue;

static void start_level_zero(void)
{
	ze_driver_handle_t driver;
	ze_device_handle_t device;
	ze_context_handle_t context;
	ze_module_handle_t module;
	const ze_module_desc_t binary = { ZE_STRUCTURE_TYPE_MODULE_DESC, NULL,
					  ZE_MODULE_FORMAT_NATIVE, code_bytes, code };
	const ze_kernel_desc_t eight = { ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = "eight" };
	const ze_command_queue_desc_t in_order = { ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
						   .flags = ZE_COMMAND_QUEUE_FLAG_IN_ORDER,
						   .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS };
	const ze_device_mem_alloc_desc_t memory = { ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC };
	TRY(zeInit(0));
	TRY(zeDriverGet(&(uint32_t){ 1 }, &driver));
	TRY(zeDeviceGet(driver, &(uint32_t){ 1 }, &device));
	TRY(zeContextCreate(driver, &(ze_context_desc_t){ ZE_STRUCTURE_TYPE_CONTEXT_DESC },
			    &context));
	TRY(zeModuleCreate(context, device, &binary, &module, NULL));
	TRY(zeKernelCreate(module, &eight, (ze_kernel_handle_t *)&kernel));
	TRY(zeKernelSetGroupSize(kernel, 64, 1, 1));
	TRY(zeCommandListCreateImmediate(context, device, &in_order,
					 (ze_command_list_handle_t *)&queue));
	for (int i = 0; i < 4; i++)
		TRY(zeMemAllocDevice(context, &memory, BUFFER_BYTES, 64, device, &buffers[i]));
}

static void start_opencl(void)
{
	cl_platform_id platform;
	cl_device_id device;
	TRY(clGetPlatformIDs(1, &platform, NULL));
	TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_program program = clCreateProgramWithBinary(
		context, 1, &device, &code_bytes, &(const unsigned char *){ code }, NULL, NULL);
	TRY(clBuildProgram(program, 0, NULL, "", NULL, NULL));
	kernel = clCreateKernel(program, "eight", NULL);
	queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	for (int i = 0; i < 4; i++)
		buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, BUFFER_BYTES, NULL, NULL);
}

static int turn;
static const size_t sizes[] = { 8, 8, 8, 8, 4, 4, 4, 8 };
static void *values[] = { NULL, NULL, NULL, NULL, &turn, &(int){ 1 }, &(float){ 2 }, &(long){ 0 } };
static const ze_group_count_t groups = { 8, 1, 1 };

static void on_level_zero(void)
{
	for (uint32_t i = 0; i < 8; i++)
		TRY(zeKernelSetArgumentValue(kernel, i, sizes[i], values[i]));
	TRY(zeCommandListAppendLaunchKernel(queue, kernel, &groups, NULL, 0, NULL));
}

static void with_arguments(void)
{
	TRY(zeCommandListAppendLaunchKernelWithArguments(
		queue, kernel, groups, (ze_group_size_t){ 64, 1, 1 }, values, NULL, NULL, 0, NULL));
}

static void enqueue(const size_t *group_size)
{
	for (uint32_t i = 0; i < 8; i++)
		TRY(clSetKernelArg(kernel, i, sizes[i], values[i]));
	TRY(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 512 }, group_size, 0, NULL,
				   NULL));
}

static void on_opencl(void)
{
	enqueue(&(size_t){ 64 });
}

static void without_group_size(void)
{
	enqueue(NULL);
}

static double now_ns(void)
{
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

__attribute__((noinline)) static void measure(void (*launch)(void), int depth)
{
	static volatile int returns;
	if (depth) {
		measure(launch, depth - 1);
		returns++;
		return;
	}
	double best_ns = 1e9;
	for (int round = 0; round < ROUNDS; round++) {
		double start_ns = now_ns();
		for (turn = 0; turn < LAUNCHES_PER_ROUND; turn++) {
			for (int i = 0; i < 4; i++)
				values[i] = &buffers[(turn + i) % 4];
			launch();
		}
		double ns = (now_ns() - start_ns) / LAUNCHES_PER_ROUND;
		best_ns = ns < best_ns ? ns : best_ns;
	}
	printf("%.0f\n", best_ns);
	fflush(stdout);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*start)(void), (*launch)(void);
	} ways[] = {
		{ "level-zero", start_level_zero, on_level_zero },
		{ "with-arguments", start_level_zero, with_arguments },
		{ "opencl", start_opencl, on_opencl },
		{ "no-group-size", start_opencl, without_group_size },
	};
	FILE *file = argc == 3 ? fopen(argv[2], "rb") : NULL;
	if (!file)
		return 2;
	code_bytes = fread(code, 1, sizeof(code), file);
	for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++) {
		if (strcmp(argv[1], ways[i].name) != 0)
			continue;
		ways[i].start();
		measure(ways[i].launch, 33);
	}
	/* Tidying up would wait for a GPU. */
	_exit(0);
}
