/* Calls routines of CLBlast, of each level and precision, so that it compiles their kernels. */
#define CL_TARGET_OPENCL_VERSION 300
#include <clblast_c.h>
#include <err.h>
#include <unistd.h>

#define N 64
#define LAYOUT CLBlastLayoutColMajor
#define AS_IS CLBlastTransposeNo
#define UPPER CLBlastTriangleUpper
#define VECTOR(buffer) buffer, 0, 1
#define MATRIX(buffer) buffer, 0, N
#define CALL(routine, ...) check(#routine, CLBlast##routine(__VA_ARGS__, &queue, NULL))

static void check(const char *what, int status)
{
	if (status)
		errx(1, "%s failed with status %d", what, status);
}

static cl_mem buffer(cl_context context)
{
	return clCreateBuffer(context, 0, sizeof(cl_double2[N][N]), NULL, NULL);
}

int main(void)
{
	cl_platform_id platform;
	cl_device_id device;
	check("clGetPlatformIDs", clGetPlatformIDs(1, &platform, NULL));
	check("clGetDeviceIDs", clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 1, &device, NULL));
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL);
	cl_mem a = buffer(context), b = buffer(context), c = buffer(context);
	const cl_float2 c_two = { { 2, 0 } };
	const cl_double2 z_two = { { 2, 0 } };
	const cl_half h_two = 0x4000;

	CALL(Saxpy, N, 2, VECTOR(a), VECTOR(b));
	CALL(Dnrm2, N, c, 0, VECTOR(a));
	CALL(Cdotc, N, c, 0, VECTOR(a), VECTOR(b));
	CALL(iSamax, N, c, 0, VECTOR(a));
	CALL(Hgemv, LAYOUT, AS_IS, N, N, h_two, MATRIX(a), VECTOR(b), h_two, VECTOR(c));
	CALL(Zher2, LAYOUT, UPPER, N, z_two, VECTOR(a), VECTOR(b), MATRIX(c));
	CALL(Cgeru, LAYOUT, N, N, c_two, VECTOR(a), VECTOR(b), MATRIX(c));
	CALL(Sgemm, LAYOUT, AS_IS, AS_IS, N, N, N, 2, MATRIX(a), MATRIX(b), 2, MATRIX(c));
	CALL(Dsyrk, LAYOUT, UPPER, AS_IS, N, N, 2, MATRIX(a), 2, MATRIX(c));
	CALL(Sim2col, CLBlastKernelModeConvolution, 1, 8, 8, 3, 3, 1, 1, 1, 1, 1, 1, a, 0, b, 0);
	/* Nothing was run, so there is nothing to wait for. */
	_exit(0);
}
