#include "hook/ze_arguments.h"

#include "hook/arguments.h"
#include "hook/ze_lists.h"

#define HANDLE(index) EUSTALL_ZE_ARGUMENT(index, void *)

typedef int size_query(void *kernel, uint32_t index, uint32_t *ret);

static size_query *_Atomic get_argument_size;

static EUSTALL_ZE_CALLBACK(after_set_argument)
{
	if (result == 0)
		eustall_hook_set_argument(HANDLE(0), EUSTALL_ZE_ARGUMENT(1, uint32_t),
					  EUSTALL_ZE_ARGUMENT(2, size_t), HANDLE(3));
}

static EUSTALL_ZE_CALLBACK(after_set_global_offset)
{
	struct eustall_hook_arguments *present = eustall_hook_arguments_of(HANDLE(0));
	for (int i = 0; present && result == 0 && i < 3; i++)
		present->range.global_offset[i] = EUSTALL_ZE_ARGUMENT(1 + i, uint32_t);
}

/* This is where a program shows its driver. */
static EUSTALL_ZE_CALLBACK(after_get_devices)
{
	void *query = NULL;
	if (result == 0 && !get_argument_size && eustall_ze.get_extension &&
	    !eustall_hook_is_exiting() &&
	    eustall_ze.get_extension(HANDLE(0), "zexKernelGetArgumentSize", &query) == 0)
		get_argument_size = query;
}

/* An extension takes the driver's own handle, and only that of a kernel for one of its GPUs. */
static void *drivers_handle(void *kernel)
{
	void *handle = NULL;
	return get_argument_size && eustall_ze.translate_handle && !eustall_hook_is_exiting() &&
			       eustall_ze_has_gpu_code(kernel) &&
			       eustall_ze.translate_handle(EUSTALL_ZE_HANDLE_KERNEL, kernel,
							   &handle) == 0
		       ? handle
		       : NULL;
}

void eustall_ze_set_arguments(void *kernel, void *const *values)
{
	struct eustall_hook_arguments *present = eustall_hook_arguments_of(kernel);
	uint32_t count = present ? present->count : 0;
	void *handle = values && count ? drivers_handle(kernel) : NULL;
	for (uint32_t i = 0, size; i < count; i++)
		if (handle && get_argument_size(handle, i, &size) == 0)
			eustall_hook_set_argument(kernel, i, size, values[i]);
		else
			eustall_hook_forget_argument(kernel, i);
}

void eustall_ze_watch_arguments(void *layer, void *tracer)
{
	static const struct eustall_ze_call calls[] = {
		{ "KernelSetArgumentValue", NULL, after_set_argument },
		{ "KernelSetGlobalOffsetExp", NULL, after_set_global_offset },
		{ "DeviceGet", NULL, after_get_devices },
		{ 0 },
	};
	eustall_ze_watch(layer, tracer, calls);
}
