#include "hook/cl_arguments.h"

#include <string.h>

#include "base/macros.h"
#include "gpu/payload.h"
#include "hook/arguments.h"
#include "hook/launches.h"
#include "hook/table.h"

typedef int pointer_setter(void *kernel, uint32_t index, const void *pointer);

static const struct eustall_cl_dispatch *next;
/* Where sub-buffers start, of those that do not start a cache line as other buffers do. */
static struct eustall_hook_table starts = { sizeof(_Atomic size_t) };
static atomic_bool has_starts;

void eustall_cl_arguments_start(const struct eustall_cl_dispatch *driver)
{
	next = driver;
}

void eustall_cl_note_new_kernel(void *kernel)
{
	uint32_t count = 0;
	if (eustall_hook_wants(EUSTALL_WISH_ARGUMENTS) && !eustall_hook_is_exiting())
		next->clGetKernelInfo(kernel, EUSTALL_CL_KERNEL_NUM_ARGS, sizeof(count), &count,
				      NULL);
	eustall_hook_renew_arguments(kernel, count);
}

static size_t start_of(const void *handle_address)
{
	if (!has_starts)
		return 0;
	eustall_hook_lock();
	const _Atomic size_t *start =
		eustall_hook_table_find(&starts, handle_address, sizeof(void *));
	eustall_hook_unlock();
	return start ? *start : 0;
}

int eustall_cl_set_argument(void *kernel, uint32_t index, size_t size, const void *value)
{
	int result = next->clSetKernelArg(kernel, index, size, value);
	if (result != 0)
		return result;
	eustall_hook_set_argument(kernel, index, size, value);
	if (value && size == sizeof(void *))
		eustall_hook_set_buffer_start(kernel, index, start_of(value));
	return result;
}

static int set_pointer(pointer_setter *set, void *kernel, uint32_t index, const void *pointer)
{
	int result = set(kernel, index, pointer);
	if (result == 0)
		eustall_hook_set_argument(kernel, index, sizeof(pointer), &pointer);
	return result;
}

int eustall_cl_set_shared_pointer(void *kernel, uint32_t index, const void *pointer)
{
	return set_pointer(next->clSetKernelArgSVMPointer, kernel, index, pointer);
}

/* The handle may come to stand for another buffer. */
static void forget_start(__attribute__((unused)) void *buffer, void *start)
{
	*(_Atomic size_t *)start = 0;
}

void *eustall_cl_create_sub_buffer(void *buffer, uint64_t flags, uint32_t type, const void *region,
				   int *result_ret)
{
	void *part = next->clCreateSubBuffer(buffer, flags, type, region, result_ret);
	size_t origin =
		part && type == EUSTALL_CL_BUFFER_CREATE_TYPE_REGION ? *(const size_t *)region : 0;
	if (origin % EUSTALL_CACHE_LINE_BYTES == 0 || !eustall_hook_wants(EUSTALL_WISH_ARGUMENTS))
		return part;
	eustall_hook_lock();
	_Atomic size_t *start = eustall_hook_add_handle(&starts, part);
	eustall_hook_unlock();
	if (start && next->clSetMemObjectDestructorCallback(part, forget_start, start) == 0)
		*start = origin;
	else
		eustall_hook_distrust_arguments();
	has_starts = true;
	return part;
}

/* Each platform has its own functions, and Intel has one platform for GPUs and one for CPUs. */
static pointer_setter *_Atomic real_setters[4];

#define DEFINE_SETTER(number)                                                         \
	static int setter_##number(void *kernel, uint32_t index, const void *pointer) \
	{                                                                             \
		return set_pointer(real_setters[number], kernel, index, pointer);     \
	}
// clang-format off
DEFINE_SETTER(0) DEFINE_SETTER(1) DEFINE_SETTER(2) DEFINE_SETTER(3)
static pointer_setter *const setters[EUSTALL_ARRAY_SIZE(real_setters)] = {
	setter_0, setter_1, setter_2, setter_3,
};
// clang-format on

void *eustall_cl_watch_argument_extension(const char *name, void *function)
{
	if (!function || !eustall_hook_wants(EUSTALL_WISH_ARGUMENTS) ||
	    !strstr(name, "SetKernelArg"))
		return function;
	bool is_known = strcmp(name, "clSetKernelArgMemPointerINTEL") == 0 ||
			strcmp(name, "clSetKernelArgDevicePointerEXT") == 0;
	for (size_t i = 0; is_known && i < EUSTALL_ARRAY_SIZE(setters); i++) {
		pointer_setter *taken = NULL;
		if (atomic_compare_exchange_strong(&real_setters[i], &taken, function) ||
		    taken == function)
			return setters[i];
	}
	eustall_hook_distrust_arguments();
	return function;
}
