/*
 * Builds an OpenCL program, and launches its kernels as standard input says. Then it lists their
 * addresses in fed.csv, for the simulator, and runs $AFTER. The buffers are dummies, as this is for
 * a runtime that executes nothing.
 *
 *	cl_launch SOURCE OPTIONS BINARY
 *
 * BINARY keeps the build for the next time. Each line of input is one launch:
 *
 *	KERNEL DIMENSIONS OFFSET{3} GLOBAL_SIZE{3} GROUP_SIZE{3} [ARGUMENT]...
 *
 * An argument is buffer:, null:, local:BYTES or value:HEX. With a group size of 0, the runtime
 * chooses.
 */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CL_KERNEL_BINARY_GPU_ADDRESS_INTEL 0x10010

static unsigned char bytes[64 << 20];

static void check(const char *what, cl_int status)
{
	if (status != CL_SUCCESS)
		errx(1, "%s failed with status %d", what, status);
}

static FILE *open_file(const char *path, const char *mode)
{
	FILE *file = fopen(path, mode);
	if (!file)
		err(1, "cannot open %s", path);
	return file;
}

static size_t read_bytes(const char *path)
{
	FILE *file = open_file(path, "r");
	size_t size = fread(bytes, 1, sizeof(bytes), file);
	check(path, !feof(file) || fclose(file));
	return size;
}

static void compile(cl_context context, cl_device_id device, const char *source,
		    const char *options, const char *binary)
{
	size_t size = read_bytes(source);
	cl_program program = clCreateProgramWithSource(context, 1, &(const char *){ (char *)bytes },
						       &size, NULL);
	if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) {
		clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof(bytes), bytes,
				      NULL);
		errx(1, "cannot build %s: %s", source, bytes);
	}
	clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof(size), &size, NULL);
	check(source, size > sizeof(bytes));
	clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(void *){ bytes }, NULL);
	FILE *file = open_file("new.bin", "w");
	check(binary,
	      fwrite(bytes, size, 1, file) != 1 || fclose(file) || rename("new.bin", binary));
	clReleaseProgram(program);
}

static cl_program load(cl_context context, cl_device_id device, const char *binary)
{
	size_t size = read_bytes(binary);
	cl_program program = clCreateProgramWithBinary(
		context, 1, &device, &size, &(const unsigned char *){ bytes }, NULL, NULL);
	check(binary, clBuildProgram(program, 1, &device, NULL, NULL, NULL));
	return program;
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, const char *word, cl_mem buffer)
{
	const char *value = strchr(word, ':') + 1;
	if (*word == 'l')
		return clSetKernelArg(kernel, index, strtoul(value, NULL, 10), NULL);
	if (*word != 'v')
		return clSetKernelArg(kernel, index, sizeof(cl_mem), *word == 'b' ? &buffer : NULL);
	size_t size = strlen(value) / 2;
	for (size_t i = 0; i < size; i++)
		bytes[i] = strtoul((char[]){ value[2 * i], value[2 * i + 1], 0 }, NULL, 16);
	return clSetKernelArg(kernel, index, size, bytes);
}

/* Returns the kernel's address. */
static cl_ulong launch(cl_command_queue queue, cl_program program, cl_mem buffer, char *line)
{
	cl_int status;
	const char *name = strsep(&line, " ");
	cl_kernel kernel = clCreateKernel(program, name, &status);
	check(name, status);
	size_t numbers[10];
	for (int i = 0; i < 10; i++)
		numbers[i] = strtoul(strsep(&line, " "), NULL, 10);
	for (cl_uint i = 0; line; i++)
		check(name, set_argument(kernel, i, strsep(&line, " "), buffer));
	check(name, clEnqueueNDRangeKernel(queue, kernel, numbers[0], numbers + 1, numbers + 4,
					   numbers[7] ? numbers + 7 : NULL, 0, NULL, NULL));
	cl_ulong address;
	check(name, clGetKernelInfo(kernel, CL_KERNEL_BINARY_GPU_ADDRESS_INTEL, sizeof(address),
				    &address, NULL));
	return address;
}

int main(int argc, char **argv)
{
	if (argc != 4)
		errx(2, "usage: cl_launch SOURCE OPTIONS BINARY");
	cl_platform_id platform;
	cl_device_id device;
	check("clGetPlatformIDs", clGetPlatformIDs(1, &platform, NULL));
	check("clGetDeviceIDs", clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_mem buffer = clCreateBuffer(context, CL_MEM_READ_WRITE, 4096, NULL, NULL);
	if (access(argv[3], F_OK) != 0)
		compile(context, device, argv[1], argv[2], argv[3]);
	cl_program program = load(context, device, argv[3]);

	FILE *fed = open_file("fed.csv", "w");
	fputs("address,sbid\n", fed);
	char *line = NULL;
	for (size_t size = 0; getline(&line, &size, stdin) > 0;) {
		line[strcspn(line, "\n")] = 0;
		fprintf(fed, "%#lx,90\n", launch(queue, program, buffer, line) & 0xffffffffffff);
	}
	check("fed.csv", fclose(fed));
	const char *after = getenv("AFTER");
	/* Nothing was run, so there is nothing to wait for. */
	_exit(after && system(after));
}
