#include "hook/cl_launches.h"

#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/arguments.h"
#include "hook/cl_arguments.h"
#include "hook/launches.h"
#include "hook/opencl_code.h"
#include "hook/stack.h"
#include "hook/table.h"

typedef int group_size_query(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
			     const size_t *size, size_t *ret);

struct device {
	bool is_known;
	/** NULL unless it is one of Intel's GPUs. */
	const struct eustall_hook_device *gpu;
	/** May be NULL. */
	group_size_query *suggest_group_size;
};

/* A command buffer. */
struct buffer {
	void *queue;
	struct command {
		struct eustall_hook_launch launch;
		/** NULL if unknown. */
		struct eustall_hook_arguments *arguments;
	} * commands;
	size_t count;
};

/* NULL if launches are not observed. */
static const struct eustall_cl_dispatch *next;
static struct eustall_hook_table kernels = { sizeof(void *) }, devices = { sizeof(struct device) },
				 buffers = { sizeof(struct buffer) };

void eustall_cl_launches_start(const struct eustall_cl_dispatch *driver)
{
	if (!eustall_hook_launches_start())
		return;
	eustall_hook_stacks_start();
	next = driver;
}

static group_size_query *find_group_size_query(void *device)
{
	void *platform = NULL;
	next->clGetDeviceInfo(device, EUSTALL_CL_DEVICE_PLATFORM, sizeof(platform), &platform,
			      NULL);
	return next->clGetExtensionFunctionAddressForPlatform(
		platform, "clGetKernelSuggestedLocalWorkSizeINTEL");
}

static struct device find_device(void *handle)
{
	eustall_hook_lock();
	struct device *device = eustall_hook_add_handle(&devices, handle);
	struct device found = device ? *device : (struct device){ true };
	eustall_hook_unlock();
	if (found.is_known)
		return found;
	bool is_gpu = eustall_cl_is_intel_gpu(next, handle);
	struct eustall_hook_device gpu = is_gpu ? eustall_cl_describe_device(next, handle)
						: (struct eustall_hook_device){ 0 };
	group_size_query *query = is_gpu ? find_group_size_query(handle) : NULL;
	eustall_hook_lock();
	found = *device = (struct device){ true, is_gpu ? eustall_hook_device(&gpu) : NULL, query };
	eustall_hook_unlock();
	return found;
}

static const struct eustall_hook_kernel *find_kernel(void *handle)
{
	eustall_hook_lock();
	const struct eustall_hook_kernel **entry = eustall_hook_add_handle(&kernels, handle);
	const struct eustall_hook_kernel *kernel = entry ? *entry : NULL;
	eustall_hook_unlock();
	if (kernel || !entry)
		return kernel;
	void *program = NULL;
	size_t size;
	char *name EUSTALL_AUTO(free) = eustall_cl_ask(next->clGetKernelInfo, handle,
						       EUSTALL_CL_KERNEL_FUNCTION_NAME, &size);
	next->clGetKernelInfo(handle, EUSTALL_CL_KERNEL_PROGRAM, sizeof(program), &program, NULL);
	eustall_hook_lock();
	kernel = *entry = name ? eustall_hook_kernel(program, name) : NULL;
	eustall_hook_unlock();
	return kernel;
}

void eustall_cl_forget_kernel(const void *kernel)
{
	if (!next)
		return;
	eustall_hook_lock();
	void **entry = eustall_hook_find_handle(&kernels, kernel);
	if (entry)
		*entry = NULL;
	eustall_hook_unlock();
}

/* The driver takes the size that the kernel requires, or else the one that it suggests. */
static bool ask_group_size(const struct eustall_cl_launch *call, void *device,
			   group_size_query *suggest, size_t ret[3],
			   enum eustall_chooser *chooser_ret)
{
	if (next->clGetKernelWorkGroupInfo(call->kernel, device,
					   EUSTALL_CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
					   3 * sizeof(*ret), ret, NULL) != 0)
		return false;
	*chooser_ret = ret[0] ? EUSTALL_CHOSEN_BY_PROGRAM : EUSTALL_CHOSEN_BY_RUNTIME;
	return ret[0] || (suggest && !call->counts_groups &&
			  suggest(call->queue, call->kernel, call->dimensions, call->offset,
				  call->size, ret) == 0);
}

static void measure(const struct eustall_cl_launch *call, const size_t *group_size,
		    struct eustall_geometry *geometry)
{
	for (uint32_t i = 0; i < 3; i++) {
		size_t group = i < call->dimensions ? EUSTALL_MAX(group_size[i], 1) : 1;
		size_t size = i < call->dimensions ? call->size[i] : 1;
		size *= call->counts_groups ? group : 1;
		geometry->group_size[i] = (uint32_t)group;
		geometry->group_count[i] = (uint32_t)((size + group - 1) / group);
		geometry->last_group_size[i] = (uint32_t)(size % group);
	}
}

/* False for a launch on another kind of device, or one about which it is too late to ask. */
static bool describe(const struct eustall_cl_launch *call, struct eustall_hook_launch *ret,
		     struct eustall_hook_range *range_ret)
{
	if (eustall_hook_is_exiting()) {
		eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
		return false;
	}
	void *handle = NULL;
	next->clGetCommandQueueInfo(call->queue, EUSTALL_CL_QUEUE_DEVICE, sizeof(handle), &handle,
				    NULL);
	struct device device = handle ? find_device(handle) : (struct device){ 0 };
	if (!device.gpu)
		return false;
	*ret = (struct eustall_hook_launch){ find_kernel(call->kernel), device.gpu };
	uint64_t local_bytes = EUSTALL_UNKNOWN_BYTES;
	next->clGetKernelWorkGroupInfo(call->kernel, handle, EUSTALL_CL_KERNEL_LOCAL_MEM_SIZE,
				       sizeof(local_bytes), &local_bytes, NULL);
	ret->geometry.local_memory_bytes = (uint32_t)local_bytes;

	*range_ret = (struct eustall_hook_range){ call->dimensions };
	for (uint32_t i = 0; call->offset && i < EUSTALL_MIN(call->dimensions, 3); i++)
		range_ret->global_offset[i] = (uint32_t)call->offset[i];
	size_t chosen[3] = { 0 };
	if (call->group_size)
		ret->geometry.chooser = EUSTALL_CHOSEN_BY_PROGRAM;
	if (call->size &&
	    (call->group_size || ask_group_size(call, handle, device.suggest_group_size, chosen,
						&ret->geometry.chooser)))
		measure(call, call->group_size ?: chosen, &ret->geometry);
	return true;
}

void eustall_cl_count_launch(const struct eustall_cl_launch *call)
{
	struct eustall_hook_launch launch;
	struct eustall_hook_range range;
	if (!next || !describe(call, &launch, &range))
		return;
	launch.stack = eustall_hook_stack_number();
	struct eustall_hook_arguments *arguments = eustall_hook_arguments_of(call->kernel);
	eustall_hook_lock();
	if (arguments)
		arguments->range = range;
	eustall_hook_count_launch(&launch, arguments, call->time_ns);
	eustall_hook_unlock();
}

/* A program calls the functions of extensions directly, so they are replaced. */

static int (*real_enqueue_count)(void *, void *, uint32_t, const size_t *, const size_t *,
				 const size_t *, uint32_t, void *, void *);
static void *(*real_create_buffer)(uint32_t, void *const *, const void *, int *);
static int (*real_add_command)(void *, void *, const void *, void *, uint32_t, const size_t *,
			       const size_t *, const size_t *, uint32_t, void *, void *, void *);
static int (*real_enqueue_buffer)(uint32_t, void *, void *, uint32_t, void *, void *);

static int enqueue_count(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
			 const size_t *count, const size_t *group_size, uint32_t wait_count,
			 void *waits, void *event_ret)
{
	struct eustall_cl_launch launch = { queue,	kernel, dimensions, count,
					    group_size, offset, true,	    eustall_now_ns() };
	int result = real_enqueue_count(queue, kernel, dimensions, offset, count, group_size,
					wait_count, waits, event_ret);
	if (result == 0)
		eustall_cl_count_launch(&launch);
	return result;
}

static void *create_buffer(uint32_t queue_count, void *const *queues, const void *properties,
			   int *result_ret)
{
	void *handle = real_create_buffer(queue_count, queues, properties, result_ret);
	eustall_hook_lock();
	struct buffer *buffer = handle ? eustall_hook_add_handle(&buffers, handle) : NULL;
	while (buffer && buffer->count)
		free(buffer->commands[--buffer->count].arguments);
	if (buffer)
		buffer->queue = queues[0];
	eustall_hook_unlock();
	return handle;
}

static int add_command(void *handle, void *queue, const void *properties, void *kernel,
		       uint32_t dimensions, const size_t *offset, const size_t *size,
		       const size_t *group_size, uint32_t wait_count, void *waits, void *point_ret,
		       void *command_ret)
{
	int result = real_add_command(handle, queue, properties, kernel, dimensions, offset, size,
				      group_size, wait_count, waits, point_ret, command_ret);
	eustall_hook_lock();
	struct buffer *buffer = eustall_hook_find_handle(&buffers, handle);
	eustall_hook_unlock();
	struct command command;
	struct eustall_hook_range range;
	if (result != 0 || !buffer ||
	    !describe(&(struct eustall_cl_launch){ queue ?: buffer->queue, kernel, dimensions, size,
						   group_size, offset },
		      &command.launch, &range))
		return result;
	/* A program that asks for the command's handle can change its arguments. */
	command.arguments =
		command_ret ? NULL : eustall_hook_copy_arguments(eustall_hook_arguments_of(kernel));
	if (command.arguments)
		command.arguments->range = range;
	eustall_hook_lock();
	struct command *commands =
		reallocarray(buffer->commands, buffer->count + 1, sizeof(command));
	if (commands) {
		(buffer->commands = commands)[buffer->count++] = command;
	} else {
		free(command.arguments);
		eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
	}
	eustall_hook_unlock();
	return result;
}

static int enqueue_buffer(uint32_t queue_count, void *queues, void *handle, uint32_t wait_count,
			  void *waits, void *event_ret)
{
	int64_t time_ns = eustall_now_ns();
	int result = real_enqueue_buffer(queue_count, queues, handle, wait_count, waits, event_ret);
	uint32_t stack = eustall_hook_stack_number();
	eustall_hook_lock();
	const struct buffer *buffer = eustall_hook_find_handle(&buffers, handle);
	for (size_t i = 0; result == 0 && buffer && i < buffer->count; i++) {
		struct command *command = &buffer->commands[i];
		command->launch.stack = stack;
		eustall_hook_count_launch(&command->launch, command->arguments, time_ns);
	}
	eustall_hook_unlock();
	return result;
}

void *eustall_cl_watch_extension(const char *name, void *function)
{
	static const struct {
		const char *name;
		void *replacement;
		void *real;
	} extensions[] = {
		{ "clEnqueueNDCountKernelINTEL", enqueue_count, &real_enqueue_count },
		{ "clCreateCommandBufferKHR", create_buffer, &real_create_buffer },
		{ "clCommandNDRangeKernelKHR", add_command, &real_add_command },
		{ "clEnqueueCommandBufferKHR", enqueue_buffer, &real_enqueue_buffer },
	};
	for (size_t i = 0; next && function && i < EUSTALL_ARRAY_SIZE(extensions); i++) {
		void **real = extensions[i].real;
		if (strcmp(name, extensions[i].name) != 0)
			continue;
		if (!*real || *real == function) {
			*real = function;
			return extensions[i].replacement;
		}
		/* A second platform keeps its own function, which passes unseen. */
		eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
	}
	return eustall_cl_watch_argument_extension(name, function);
}
