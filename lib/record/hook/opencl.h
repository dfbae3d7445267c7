/* The little of OpenCL that the hook uses. tests/programs/abi.c checks it against the headers. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
	EUSTALL_CL_INVALID_VALUE = -30,
	EUSTALL_CL_INVALID_OPERATION = -59,
	EUSTALL_CL_DEVICE_TYPE_GPU = 4,
	EUSTALL_CL_DEVICE_TYPE = 0x1000,
	EUSTALL_CL_DEVICE_VENDOR_ID = 0x1001,
	EUSTALL_CL_DEVICE_LOCAL_MEM_SIZE = 0x1023,
	EUSTALL_CL_DEVICE_NAME = 0x102b,
	EUSTALL_CL_DEVICE_PLATFORM = 0x1031,
	EUSTALL_CL_QUEUE_DEVICE = 0x1091,
	EUSTALL_CL_KERNEL_COMPILE_WORK_GROUP_SIZE = 0x11b1,
	EUSTALL_CL_KERNEL_LOCAL_MEM_SIZE = 0x11b2,
	EUSTALL_CL_DEVICE_UUID_KHR = 0x106a,
	EUSTALL_CL_PROGRAM_REFERENCE_COUNT = 0x1160,
	EUSTALL_CL_PROGRAM_DEVICES = 0x1163,
	EUSTALL_CL_PROGRAM_SOURCE = 0x1164,
	EUSTALL_CL_KERNEL_FUNCTION_NAME = 0x1190,
	EUSTALL_CL_KERNEL_NUM_ARGS = 0x1191,
	EUSTALL_CL_KERNEL_PROGRAM = 0x1194,
	EUSTALL_CL_BUFFER_CREATE_TYPE_REGION = 0x1220,
	EUSTALL_CL_DEVICE_PCI_BUS_INFO_KHR = 0x410f,
	EUSTALL_CL_LAYER_API_VERSION = 0x4240,
	EUSTALL_CL_LAYER_API_VERSION_100 = 100,
	EUSTALL_CL_DEVICE_ID_INTEL = 0x4251,
	/* Private to Intel's driver. */
	EUSTALL_CL_KERNEL_CODE = 0x407d,
	EUSTALL_CL_PROGRAM_DEBUG_INFO = 0x4100,
	EUSTALL_CL_PROGRAM_DEBUG_INFO_SIZES = 0x4101,
	EUSTALL_CL_KERNEL_ADDRESS = 0x10010,
};

typedef int eustall_cl_query(void *object, uint32_t what, size_t capacity, void *value,
			     size_t *size_ret);

/** The start of the ICD dispatch table. Gaps are named after their first index. */
struct eustall_cl_dispatch {
	void *gap_0[3];
	eustall_cl_query *clGetDeviceInfo;
	void *gap_4[8];
	eustall_cl_query *clGetCommandQueueInfo;
	void *gap_13[15];
	int (*clRetainProgram)(void *program);
	int (*clReleaseProgram)(void *program);
	int (*clBuildProgram)(void *program, uint32_t device_count, void *const *devices,
			      const char *options, void (*notify)(void *, void *), void *user_data);
	void *gap_31[1];
	eustall_cl_query *clGetProgramInfo;
	void *gap_33[1];
	void *(*clCreateKernel)(void *program, const char *name, int *result_ret);
	int (*clCreateKernelsInProgram)(void *program, uint32_t capacity, void **kernels,
					uint32_t *count_ret);
	int (*clRetainKernel)(void *kernel);
	int (*clReleaseKernel)(void *kernel);
	int (*clSetKernelArg)(void *kernel, uint32_t index, size_t size, const void *value);
	eustall_cl_query *clGetKernelInfo;
	int (*clGetKernelWorkGroupInfo)(void *kernel, void *device, uint32_t what, size_t capacity,
					void *value, size_t *size_ret);
	void *gap_41[6];
	int (*clFinish)(void *queue);
	void *gap_48[11];
	int (*clEnqueueNDRangeKernel)(void *queue, void *kernel, uint32_t dimensions,
				      const size_t *offset, const size_t *size,
				      const size_t *group_size, uint32_t wait_count,
				      void *const *waits, void **event_ret);
	int (*clEnqueueTask)(void *queue, void *kernel, uint32_t wait_count, void *const *waits,
			     void **event_ret);
	void *gap_61[4];
	void *(*clGetExtensionFunctionAddress)(const char *name);
	void *gap_66[16];
	void *(*clCreateSubBuffer)(void *buffer, uint64_t flags, uint32_t type, const void *region,
				   int *result_ret);
	int (*clSetMemObjectDestructorCallback)(void *buffer, void (*notify)(void *, void *),
						void *user_data);
	void *gap_84[23];
	void *(*clGetExtensionFunctionAddressForPlatform)(void *platform, const char *name);
	void *gap_108[26];
	int (*clSetKernelArgSVMPointer)(void *kernel, uint32_t index, const void *pointer);
	void *gap_135[2];
	void *(*clCloneKernel)(void *kernel, int *result_ret);
	/** The loader may expect a layer's table to be as long as its own. */
	void *gap_138[118];
};
