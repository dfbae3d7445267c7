#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <stdlib.h>
#include <string.h>

#include "script.h"

#define MAX_DEVICES 8
#define KERNEL_ADDRESS_INTEL 0x10010

static cl_device_id devices[MAX_DEVICES];
static cl_uint device_count;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernels[16];
static cl_uint kernel_count;
static cl_event gate;
/** Builds are for the devices from this one on. */
static cl_uint first_device;

static void start(void)
{
	if (context)
		return;
	cl_platform_id platform;
	REQUIRE(clGetPlatformIDs(1, &platform, NULL) == 0);
	REQUIRE(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, MAX_DEVICES, devices, &device_count) ==
		0);
	context = clCreateContext(NULL, device_count, devices, NULL, NULL, NULL);
	REQUIRE(context);
}

static void from_source(const char *path)
{
	start();
	size_t size;
	char *text = read_file(path, &size);
	program = clCreateProgramWithSource(context, 1, (const char **)&text, &size, NULL);
	REQUIRE(program);
	free(text);
}

static void from_binary(const char *path)
{
	start();
	size_t sizes[MAX_DEVICES];
	char *bytes = read_file(path, sizes);
	const unsigned char *binaries[MAX_DEVICES];
	for (size_t i = 0; i < MAX_DEVICES; i++) {
		binaries[i] = (const unsigned char *)bytes;
		sizes[i] = sizes[0];
	}
	program = clCreateProgramWithBinary(context, device_count, devices, sizes, binaries, NULL,
					    NULL);
	REQUIRE(program);
	free(bytes);
}

static void skip_devices(const char *count)
{
	first_device = strtoul(count, NULL, 10);
}

static void build(const char *options)
{
	REQUIRE(clBuildProgram(program, device_count - first_device, devices + first_device,
			       options, NULL, NULL) == 0);
}

static void build_in_vain(__attribute__((unused)) const char *argument)
{
	REQUIRE(clBuildProgram(program, 0, NULL, "", NULL, NULL) == CL_INVALID_OPERATION);
}

static void create_kernel(const char *name)
{
	kernels[kernel_count] = clCreateKernel(program, name, NULL);
	REQUIRE(kernels[kernel_count++]);
}

static void create_kernels(__attribute__((unused)) const char *argument)
{
	REQUIRE(clCreateKernelsInProgram(program, 16, kernels, &kernel_count) == 0);
}

static void when_built(cl_program built, __attribute__((unused)) void *data)
{
	program = built;
	create_kernels("");
}

static void build_with_callback(const char *options)
{
	REQUIRE(clBuildProgram(program, 0, NULL, options, when_built, NULL) == 0);
}

static void compile_and_link(const char *options)
{
	cl_program object = program;
	REQUIRE(clCompileProgram(object, 0, NULL, "", 0, NULL, NULL, NULL, NULL) == 0);
	program = clLinkProgram(context, 0, NULL, options, 1, &object, NULL, NULL, NULL);
	REQUIRE(program && clReleaseProgram(object) == 0);
}

/* The launch of a matrix product stays queued behind an event until "finish". */
static void launch(__attribute__((unused)) const char *argument)
{
	queue = clCreateCommandQueueWithProperties(context, devices[0], NULL, NULL);
	gate = clCreateUserEvent(context, NULL);
	for (cl_uint i = 0; i < 3; i++)
		REQUIRE(clSetKernelArg(kernels[0], i, sizeof(cl_mem), NULL) == 0);
	REQUIRE(clSetKernelArg(kernels[0], 3, sizeof(cl_int), &(cl_int){ 0 }) == 0);
	const size_t size[] = { 16, 16 };
	REQUIRE(clEnqueueNDRangeKernel(queue, kernels[0], 2, NULL, size, size, 1, &gate, NULL) ==
		0);
}

static void launch_at_the_very_end(__attribute__((unused)) int status,
				   __attribute__((unused)) void *unused)
{
	const size_t size[] = { 16, 16 };
	clEnqueueNDRangeKernel(queue, kernels[0], 2, NULL, size, size, 1, &gate, NULL);
	take_step("touch:launched");
}

/* After "launch": one more, when all exit handlers have run. */
static void launch_after_exit(__attribute__((unused)) const char *argument)
{
	call_last(launch_at_the_very_end);
}

/* With no GPU to run it, the launch is cancelled. */
static void finish(__attribute__((unused)) const char *argument)
{
	REQUIRE(clSetUserEventStatus(gate, -1) == 0 && clFinish(queue) == 0);
}

/* Instead of "finish", where the driver has a simulated GPU to submit to. */
static void complete(__attribute__((unused)) const char *argument)
{
	REQUIRE(clSetUserEventStatus(gate, CL_COMPLETE) == 0 && clFinish(queue) == 0);
}

static void release_kernels(__attribute__((unused)) const char *argument)
{
	while (kernel_count)
		REQUIRE(clReleaseKernel(kernels[--kernel_count]) == 0);
}

/* The clone takes the place of the first kernel. */
static void clone_kernel(__attribute__((unused)) const char *argument)
{
	cl_kernel clone = clCloneKernel(kernels[0], NULL);
	REQUIRE(clone && clReleaseKernel(kernels[0]) == 0);
	kernels[0] = clone;
}

static void retain_kernel(__attribute__((unused)) const char *argument)
{
	REQUIRE(clRetainKernel(kernels[0]) == 0);
}

static void release_program(__attribute__((unused)) const char *argument)
{
	REQUIRE(clReleaseProgram(program) == 0);
}

unsigned long kernel_address(const char *name)
{
	char found[256] = "";
	cl_uint i = kernel_count;
	while (strcmp(found, name) != 0) {
		REQUIRE(i-- > 0);
		clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof(found), found, NULL);
	}
	unsigned long address;
	REQUIRE(clGetKernelInfo(kernels[i], KERNEL_ADDRESS_INTEL, sizeof(address), &address,
				NULL) == 0);
	return address;
}

const struct step api_steps[] = {
	{ "source", from_source },
	{ "binary", from_binary },
	{ "skip-devices", skip_devices },
	{ "build", build },
	{ "build-in-vain", build_in_vain },
	{ "build-with-callback", build_with_callback },
	{ "compile-and-link", compile_and_link },
	{ "kernel", create_kernel },
	{ "kernels", create_kernels },
	{ "launch", launch },
	{ "launch-after-exit", launch_after_exit },
	{ "finish", finish },
	{ "complete", complete },
	{ "clone-kernel", clone_kernel },
	{ "retain-kernel", retain_kernel },
	{ "release-kernels", release_kernels },
	{ "release-program", release_program },
	{ 0 },
};
