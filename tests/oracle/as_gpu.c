/* Loaded before Oclgrind's runtime, so that libraries launch what they would launch on a GPU. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <dlfcn.h>
#include <stdlib.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
#define GROUP_ITEMS 256

/* Oclgrind claims to be of every type, and libraries have serial kernels for CPUs. */
cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void *value,
		       size_t *size_ret)
{
	cl_int status = NEXT(clGetDeviceInfo)(device, name, size, value, size_ret);
	if (status == CL_SUCCESS && name == CL_DEVICE_TYPE && value)
		*(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
	return status;
}

/*
 * Where the size of a group is left open, Oclgrind takes 1. This takes the widest that fits, except
 * at full size, where Intel's runtime is to choose.
 */
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
			      const size_t *offset, const size_t *global_size,
			      const size_t *group_size, cl_uint wait_count, const cl_event *waits,
			      cl_event *event)
{
	size_t chosen[3] = { 0 };
	if (!group_size && !getenv("FULL_SIZE")) {
		clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
					 sizeof(chosen), chosen, NULL);
		for (size_t i = 0, room = GROUP_ITEMS; i < dimensions && !chosen[i]; i++) {
			for (chosen[i] = room; global_size[i] % chosen[i];)
				chosen[i]--;
			room /= chosen[i];
		}
		group_size = chosen;
	}
	return NEXT(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global_size,
					    group_size, wait_count, waits, event);
}
