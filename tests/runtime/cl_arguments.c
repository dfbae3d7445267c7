/*
 * Launches the kernels of arguments.cl on Intel's OpenCL driver, in each way that there is to give
 * them arguments.
 *
 *	cl_arguments MODULE
 */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MARKER 12345.678F
#define TRY(call) ((call) == 0 ? (void)0 : (fprintf(stderr, "%s failed\n", #call), _exit(97)))
#define SET(kernel, index, type, ...) \
	TRY(clSetKernelArg(kernel, index, sizeof(type), &(type){ __VA_ARGS__ }))

static cl_platform_id platform;
static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_mem buffer;
static char *shared;

static void start(const char *path)
{
	static unsigned char code[1 << 20];
	FILE *file = fopen(path, "rb");
	size_t size = file ? fread(code, 1, sizeof(code), file) : 0;
	cl_device_id device;
	TRY(clGetPlatformIDs(1, &platform, NULL));
	TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	program = clCreateProgramWithBinary(context, 1, &device, &size,
					    &(const unsigned char *){ code }, NULL, NULL);
	TRY(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL));
	queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
	shared = clSVMAlloc(context, CL_MEM_READ_WRITE, 4096, 0);
	printf("%p\n", (void *)shared);
	fflush(stdout);
}

static void launch(cl_kernel kernel)
{
	TRY(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 512 }, &(size_t){ 64 }, 0,
				   NULL, NULL));
}

static cl_mem part_from(size_t origin)
{
	return clCreateSubBuffer(buffer, 0, CL_BUFFER_CREATE_TYPE_REGION,
				 &(cl_buffer_region){ origin, 256 }, NULL);
}

static void pointers(void)
{
	cl_int (*set_pointer)(cl_kernel, cl_uint, const void *) =
		clGetExtensionFunctionAddressForPlatform(platform, "clSetKernelArgMemPointerINTEL");
	cl_kernel kernel = clCreateKernel(program, "eight", NULL);
	TRY(clReleaseMemObject(part_from(4)));
	/* The first may well have the handle of the part that was released. */
	SET(kernel, 0, cl_mem, part_from(128));
	SET(kernel, 1, cl_mem, part_from(72));
	TRY(clSetKernelArgSVMPointer(kernel, 2, shared + 12));
	TRY(set_pointer(kernel, 3, shared + 16));
	SET(kernel, 4, cl_int, 500);
	SET(kernel, 5, cl_int, 3);
	SET(kernel, 6, cl_float, MARKER);
	SET(kernel, 7, cl_long, -2);
	launch(kernel);

	cl_kernel clone = clCloneKernel(kernel, NULL);
	SET(kernel, 5, cl_int, 4);
	TRY(clSetKernelArg(clone, 1, sizeof(cl_mem), NULL));
	launch(clone);
}

static void by_value(void)
{
	struct view {
		char *address;
		int stride;
		float marker;
		int width, height;
	};
	cl_kernel kernel = clCreateKernel(program, "by_value", NULL);
	SET(kernel, 0, cl_mem, buffer);
	SET(kernel, 1, struct view, shared + 8, 5, MARKER, 4096, 16384);
	SET(kernel, 2, char *, shared + 24);
	launch(kernel);
}

static void in_pieces(void)
{
	struct __attribute__((packed)) pieces {
		char *address;
		int count, rows, unused;
		char *end;
	};
	cl_kernel kernel = clCreateKernel(program, "in_pieces", NULL);
	SET(kernel, 0, cl_mem, buffer);
	SET(kernel, 1, struct pieces, shared, 5000000, 100000, 7, shared + 40);
	launch(kernel);
}

static void local_arguments(void)
{
	cl_kernel kernel = clCreateKernel(program, "local_arguments", NULL);
	SET(kernel, 0, cl_mem, buffer);
	TRY(clSetKernelArg(kernel, 2, 1024, NULL));
	TRY(clSetKernelArg(kernel, 1, 70, NULL));
	launch(kernel);
}

static void shapes(void)
{
	cl_kernel kernel = clCreateKernel(program, "shape", NULL);
	SET(kernel, 0, cl_mem, buffer);
	TRY(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &(size_t){ 6000 }, NULL, 0, NULL, NULL));
	TRY(clEnqueueTask(queue, kernel, 0, NULL, NULL));
	/* The driver for Crescent Island refuses groups that are not uniform. */
	clEnqueueNDRangeKernel(queue, kernel, 2, (size_t[]){ 9, 0 }, (size_t[]){ 100, 1 },
			       (size_t[]){ 64, 1 }, 0, NULL, NULL);
}

int main(int argc, char **argv)
{
	if (argc != 2)
		return 2;
	start(argv[1]);
	pointers();
	by_value();
	in_pieces();
	local_arguments();
	shapes();
	/* Tidying up would wait for a GPU. */
	_exit(getenv("AFTER") && system(getenv("AFTER")) != 0);
}
