/* Compiles only if the hook's own declarations agree with the real headers. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <level_zero/layers/zel_tracing_ddi.h>
#include <level_zero/loader/ze_loader.h>
#include <level_zero/ze_ddi.h>
#include <level_zero/zet_api.h>

#include "hook/level_zero.h"
#include "hook/opencl.h"

#define SAME(ours, theirs) _Static_assert((long)(ours) == (long)(theirs), #theirs)
#define SAME_PLACE(ours, our_field, theirs, their_field) \
	SAME(offsetof(struct ours, our_field), offsetof(theirs, their_field))
#define SAME_ENTRY(name) SAME_PLACE(eustall_cl_dispatch, name, cl_icd_dispatch, name)
#define SAME_CL(name) SAME(EUSTALL_##name, name)

SAME(EUSTALL_ZE_API_VERSION_1_0, ZE_API_VERSION_1_0);
SAME(EUSTALL_ZE_TYPE_TRACER_DESC, ZEL_STRUCTURE_TYPE_TRACER_EXP_DESC);
SAME(EUSTALL_ZE_TYPE_PCI_PROPERTIES, ZE_STRUCTURE_TYPE_PCI_EXT_PROPERTIES);
SAME(EUSTALL_ZE_DEBUG_INFO_ELF_DWARF, ZET_MODULE_DEBUG_INFO_FORMAT_ELF_DWARF);
SAME_PLACE(eustall_ze_create_params, device, ze_module_create_params_t, phDevice);
SAME_PLACE(eustall_ze_create_params, module, ze_module_create_params_t, pphModule);
SAME_PLACE(eustall_ze_destroy_params, module, ze_module_destroy_params_t, phModule);
SAME_PLACE(eustall_ze_callbacks, module_create, zel_core_callbacks_t, Module.pfnCreateCb);
SAME_PLACE(eustall_ze_callbacks, module_destroy, zel_core_callbacks_t, Module.pfnDestroyCb);
SAME(sizeof(struct eustall_ze_callbacks) >= sizeof(zel_core_callbacks_t), 1);
SAME_PLACE(eustall_ze_tracer_desc, user_data, zel_tracer_desc_t, pUserData);
SAME_PLACE(eustall_ze_tracer_table, create, zel_tracer_dditable_t, pfnCreate);
SAME_PLACE(eustall_ze_tracer_table, set_prologues, zel_tracer_dditable_t, pfnSetPrologues);
SAME_PLACE(eustall_ze_tracer_table, set_epilogues, zel_tracer_dditable_t, pfnSetEpilogues);
SAME_PLACE(eustall_ze_tracer_table, set_enabled, zel_tracer_dditable_t, pfnSetEnabled);
SAME(sizeof(struct eustall_ze_tracer_table) >= sizeof(zel_tracer_dditable_t), 1);
SAME_PLACE(eustall_ze_pci_properties, address[0], ze_pci_ext_properties_t, address.domain);
SAME_PLACE(eustall_ze_pci_properties, address[3], ze_pci_ext_properties_t, address.function);
SAME(sizeof(struct eustall_ze_pci_properties), sizeof(ze_pci_ext_properties_t));
SAME(EUSTALL_ZE_TYPE_DEVICE_PROPERTIES, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES);
SAME_PLACE(eustall_ze_device_properties, uuid, ze_device_properties_t, uuid);
SAME(sizeof(struct eustall_ze_device_properties), sizeof(ze_device_properties_t));

SAME_CL(CL_DEVICE_TYPE);
SAME_CL(CL_DEVICE_TYPE_GPU);
SAME_CL(CL_DEVICE_UUID_KHR);
SAME_CL(CL_INVALID_VALUE);
SAME_CL(CL_INVALID_OPERATION);
SAME_CL(CL_DEVICE_VENDOR_ID);
SAME_CL(CL_PROGRAM_REFERENCE_COUNT);
SAME_CL(CL_PROGRAM_DEVICES);
SAME_CL(CL_PROGRAM_SOURCE);
SAME_CL(CL_KERNEL_FUNCTION_NAME);
SAME_CL(CL_KERNEL_PROGRAM);
SAME_CL(CL_DEVICE_ID_INTEL);
SAME_CL(CL_DEVICE_PCI_BUS_INFO_KHR);
SAME_CL(CL_LAYER_API_VERSION);
SAME_CL(CL_LAYER_API_VERSION_100);
SAME(sizeof(uint32_t[4]), sizeof(cl_device_pci_bus_info_khr));
SAME(sizeof(struct eustall_cl_dispatch) >= sizeof(cl_icd_dispatch), 1);
SAME_ENTRY(clGetDeviceInfo);
SAME_ENTRY(clRetainProgram);
SAME_ENTRY(clReleaseProgram);
SAME_ENTRY(clBuildProgram);
SAME_ENTRY(clGetProgramInfo);
SAME_ENTRY(clCreateKernel);
SAME_ENTRY(clCreateKernelsInProgram);
SAME_ENTRY(clRetainKernel);
SAME_ENTRY(clCloneKernel);
SAME_ENTRY(clReleaseKernel);
SAME_ENTRY(clGetKernelInfo);
SAME_ENTRY(clFinish);
SAME_ENTRY(clEnqueueNDRangeKernel);
SAME_ENTRY(clEnqueueTask);

SAME(EUSTALL_ZE_TYPE_COMPUTE_PROPERTIES, ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
SAME(EUSTALL_ZE_TYPE_HOST_MEMORY_DESC, ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC);
SAME(EUSTALL_ZE_TYPE_KERNEL_PROPERTIES, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
SAME(EUSTALL_ZE_TYPE_DEVICE_PROPERTIES_1_2, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
SAME(EUSTALL_ZE_QUEUE_SYNCHRONOUS, ZE_COMMAND_QUEUE_MODE_SYNCHRONOUS);
SAME_PLACE(eustall_ze_device_properties, timer_resolution, ze_device_properties_t, timerResolution);
SAME_PLACE(eustall_ze_compute_properties, local_memory_bytes, ze_device_compute_properties_t,
	   maxSharedLocalMemory);
SAME(sizeof(struct eustall_ze_compute_properties), sizeof(ze_device_compute_properties_t));
SAME_PLACE(eustall_ze_kernel_properties, local_memory_bytes, ze_kernel_properties_t, localMemSize);
SAME(sizeof(struct eustall_ze_kernel_properties), sizeof(ze_kernel_properties_t));
SAME_PLACE(eustall_ze_kernel_desc, name, ze_kernel_desc_t, pKernelName);
SAME_PLACE(eustall_ze_queue_desc, mode, ze_command_queue_desc_t, mode);
SAME_CL(CL_DEVICE_LOCAL_MEM_SIZE);
SAME_CL(CL_QUEUE_DEVICE);
SAME_CL(CL_KERNEL_LOCAL_MEM_SIZE);
SAME_PLACE(eustall_cl_dispatch, clGetCommandQueueInfo, cl_icd_dispatch, clGetCommandQueueInfo);
SAME_PLACE(eustall_cl_dispatch, clGetKernelWorkGroupInfo, cl_icd_dispatch,
	   clGetKernelWorkGroupInfo);
SAME_PLACE(eustall_cl_dispatch, clGetExtensionFunctionAddress, cl_icd_dispatch,
	   clGetExtensionFunctionAddress);
SAME_PLACE(eustall_cl_dispatch, clGetExtensionFunctionAddressForPlatform, cl_icd_dispatch,
	   clGetExtensionFunctionAddressForPlatform);

SAME(EUSTALL_ZE_HANDLE_KERNEL, ZEL_HANDLE_KERNEL);
SAME_PLACE(eustall_ze_kernel_properties, argument_count, ze_kernel_properties_t, numKernelArgs);
SAME_CL(CL_DEVICE_PLATFORM);
SAME_CL(CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
SAME_CL(CL_KERNEL_NUM_ARGS);
SAME_CL(CL_BUFFER_CREATE_TYPE_REGION);
SAME_ENTRY(clSetKernelArg);
SAME_ENTRY(clSetKernelArgSVMPointer);
SAME_ENTRY(clCreateSubBuffer);
SAME_ENTRY(clSetMemObjectDestructorCallback);
SAME_PLACE(eustall_ze_kernel_table, set_argument, ze_kernel_dditable_t, pfnSetArgumentValue);
