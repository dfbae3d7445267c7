/*
 * Sees OpenCL programs as a layer of the ICD loader.
 *
 * A program's code is taken when its first kernel is made. It cannot run earlier, and by then it
 * is complete however it came about: built or linked, at once or with a callback.
 */
#include "hook/opencl.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/arguments.h"
#include "hook/cl_arguments.h"
#include "hook/cl_launches.h"
#include "hook/opencl_code.h"
#include "hook/sender.h"

#define MAX_BUSY_QUEUES 256

EUSTALL_EXPORT int clGetLayerInfo(uint32_t what, size_t capacity, void *value, size_t *size_ret);
EUSTALL_EXPORT int clInitLayer(uint32_t entry_count, const struct eustall_cl_dispatch *target,
			       uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret);
EUSTALL_EXPORT int clInitLayerWithProperties(uint32_t entry_count,
					     const struct eustall_cl_dispatch *target,
					     uint32_t *entry_count_ret,
					     const struct eustall_cl_dispatch **ret,
					     const void *properties);

static const struct eustall_cl_dispatch *next;

/* A program whose code was sent. */
struct sent {
	/** Comes first, as the key of the tree. */
	uint64_t program;
	/** Its code is sent kernel by kernel. */
	bool is_bare;
	bool is_building;
	/** References to its kernels, which not every driver counts among those to the program. */
	int64_t kernel_references;
	/** A tsearch() tree of the bare kernels' addresses. */
	void *addresses;
};

static struct {
	/** Never held across a call into the driver, which may call the program back. */
	pthread_mutex_t lock;
	/** A tsearch() tree of struct sent. */
	void *programs;
	/** Queues with a launch that no clFinish() has waited for, and the latest such launch. */
	struct busy_queue {
		void *queue;
		uint64_t launch;
	} busy[MAX_BUSY_QUEUES];
	size_t busy_count;
	bool lost_track_of_queues;
	uint64_t launch_count;
	bool has_released_code;
} state = { .lock = PTHREAD_MUTEX_INITIALIZER };

static void lock_state(void)
{
	pthread_mutex_lock(&state.lock);
}

static void unlock_state(void)
{
	pthread_mutex_unlock(&state.lock);
}

static int compare_keys(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(uint64_t));
}

/* With the lock held. NULL if the program is unknown. */
static struct sent *find_sent(const void *program)
{
	void **node = tfind(&(uint64_t){ (uintptr_t)program }, &state.programs, compare_keys);
	return node ? *node : NULL;
}

static bool is_known(const void *program)
{
	lock_state();
	bool known = find_sent(program);
	unlock_state();
	return known;
}

/* With the lock held. */
static bool has_code_at(const struct sent *sent, uint64_t address)
{
	return sent && (!sent->is_bare || tfind(&address, &sent->addresses, compare_keys));
}

static bool is_known_as_bare(const void *program)
{
	lock_state();
	const struct sent *sent = find_sent(program);
	bool is_bare = sent && sent->is_bare;
	unlock_state();
	return is_bare;
}

static bool was_sent(const void *program, uint64_t address)
{
	lock_state();
	bool result = has_code_at(find_sent(program), address);
	unlock_state();
	return result;
}

/* Adds a copy of an item that begins with its key. NULL without memory. */
static void *add_copy(void **tree, const void *item, size_t size)
{
	void *copy EUSTALL_AUTO(free) = malloc(size);
	if (!copy || !tsearch(memcpy(copy, item, size), tree, compare_keys))
		return NULL;
	return EUSTALL_TAKE(copy);
}

/* True for only one of the threads that race to send the same code. */
static bool claim(const void *program, bool is_bare, uint64_t address)
{
	lock_state();
	struct sent *sent = find_sent(program);
	bool claimed = !has_code_at(sent, address);
	if (!sent)
		sent = add_copy(&state.programs, &(struct sent){ (uintptr_t)program, is_bare },
				sizeof(*sent));
	claimed = claimed && sent &&
		  (!is_bare || add_copy(&sent->addresses, &address, sizeof(address)));
	unlock_state();
	return claimed;
}

static bool is_idle(void)
{
	return !state.busy_count && !state.lost_track_of_queues;
}

/* OpenCL lets a program be released while its launches are still queued. */
static void forget(const void *program)
{
	lock_state();
	struct sent *sent = find_sent(program);
	if (sent) {
		tdelete(sent, &state.programs, compare_keys);
		tdestroy(sent->addresses, free);
		free(sent);
		eustall_hook_send(is_idle() ? EUSTALL_HOOK_UNLOAD : EUSTALL_HOOK_RELEASE, program);
		state.has_released_code |= !is_idle();
	}
	unlock_state();
}

/* Returns what it was. */
static bool set_building(const void *program, bool is_building)
{
	lock_state();
	struct sent *sent = find_sent(program);
	bool was_building = sent && sent->is_building;
	if (sent)
		sent->is_building = is_building;
	unlock_state();
	return was_building;
}

/* Only for bare kernels. Other drivers may report an unknown query to the program, or crash. */
static uint64_t address_of(void *kernel)
{
	uint64_t address = 0;
	next->clGetKernelInfo(kernel, EUSTALL_CL_KERNEL_ADDRESS, sizeof(address), &address, NULL);
	return address;
}

static void send_once(void *handle, void *kernel)
{
	/* A build's callback can make kernels of the new code before clBuildProgram() returns. */
	if (set_building(handle, false))
		forget(handle);
	if (!eustall_hook_is_recording() || eustall_hook_is_exiting() ||
	    was_sent(handle, is_known_as_bare(handle) ? address_of(kernel) : 0))
		return;
	struct eustall_cl_program program EUSTALL_CLEANUP(eustall_cl_program_deinit) = {
		.driver = next,
		.handle = handle,
	};
	if (!eustall_cl_program_query(&program))
		return;
	bool is_bare = eustall_cl_program_is_bare(&program);
	uint64_t address = is_bare ? address_of(kernel) : 0;
	if (!claim(handle, is_bare, address))
		return;
	if (is_bare)
		eustall_cl_program_send_kernel(&program, kernel, address);
	else
		eustall_cl_program_send(&program);
}

/* Returns how many there are then. */
static int64_t add_kernel_references(const void *program, int change)
{
	lock_state();
	struct sent *sent = find_sent(program);
	int64_t references = sent ? sent->kernel_references += change : 0;
	unlock_state();
	return references;
}

static void note_new_kernel(void *program, void *kernel)
{
	send_once(program, kernel);
	add_kernel_references(program, 1);
	eustall_cl_note_new_kernel(kernel);
}

static void *create_kernel(void *program, const char *name, int *result_ret)
{
	void *kernel = next->clCreateKernel(program, name, result_ret);
	if (kernel)
		note_new_kernel(program, kernel);
	return kernel;
}

static int create_kernels(void *program, uint32_t capacity, void **kernels, uint32_t *count_ret)
{
	uint32_t count = 0;
	count_ret = count_ret ? count_ret : &count;
	int result = next->clCreateKernelsInProgram(program, capacity, kernels, count_ret);
	for (uint32_t i = 0; result == 0 && kernels && i < *count_ret; i++)
		note_new_kernel(program, kernels[i]);
	return result;
}

static void *program_of(void *kernel)
{
	void *program = NULL;
	next->clGetKernelInfo(kernel, EUSTALL_CL_KERNEL_PROGRAM, sizeof(program), &program, NULL);
	return program;
}

static void *clone_kernel(void *kernel, int *result_ret)
{
	void *clone = next->clCloneKernel(kernel, result_ret);
	if (!clone)
		return NULL;
	add_kernel_references(program_of(kernel), 1);
	eustall_hook_clone_arguments(clone, kernel);
	return clone;
}

static int retain_kernel(void *kernel)
{
	int result = next->clRetainKernel(kernel);
	if (result == 0)
		add_kernel_references(program_of(kernel), 1);
	return result;
}

static bool has_one_reference(void *program)
{
	uint32_t references = 0;
	next->clGetProgramInfo(program, EUSTALL_CL_PROGRAM_REFERENCE_COUNT, sizeof(references),
			       &references, NULL);
	return references == 1;
}

/* Building again replaces the code. The driver refuses that while the program has kernels. */
static int build_program(void *program, uint32_t device_count, void *const *devices,
			 const char *options, void (*notify)(void *, void *), void *user_data)
{
	set_building(program, true);
	int result =
		next->clBuildProgram(program, device_count, devices, options, notify, user_data);
	if (set_building(program, false) && result != EUSTALL_CL_INVALID_OPERATION)
		forget(program);
	return result;
}

static int release_program(void *program)
{
	if (is_known(program) && add_kernel_references(program, 0) <= 0 &&
	    has_one_reference(program))
		forget(program);
	return next->clReleaseProgram(program);
}

/* Kernels keep their program alive, so this may be what destroys it. */
static int release_kernel(void *kernel)
{
	void *program = program_of(kernel);
	bool held = is_known(program) && next->clRetainProgram(program) == 0;
	eustall_cl_forget_kernel(kernel);
	int result = next->clReleaseKernel(kernel);
	if (result == 0)
		add_kernel_references(program, -1);
	if (held)
		release_program(program);
	return result;
}

/* Its entry, or the first free one. */
static size_t find_queue(const void *queue)
{
	size_t index = 0;
	while (index < state.busy_count && state.busy[index].queue != queue)
		index++;
	return index;
}

static int note_launch(const struct eustall_cl_launch *launch, int result)
{
	void *queue = launch->queue;
	if (result == 0)
		eustall_cl_count_launch(launch);
	lock_state();
	size_t index = find_queue(queue);
	if (index == MAX_BUSY_QUEUES) {
		state.lost_track_of_queues = true;
	} else if (result == 0) {
		state.busy[index] = (struct busy_queue){ queue, ++state.launch_count };
		state.busy_count = EUSTALL_MAX(state.busy_count, index + 1);
	}
	unlock_state();
	return result;
}

static int enqueue_kernel(void *queue, void *kernel, uint32_t dimensions, const size_t *offset,
			  const size_t *size, const size_t *group_size, uint32_t wait_count,
			  void *const *waits, void **event_ret)
{
	struct eustall_cl_launch launch = {
		queue, kernel, dimensions, size, group_size, offset, .time_ns = eustall_now_ns()
	};
	return note_launch(&launch,
			   next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size,
							group_size, wait_count, waits, event_ret));
}

static int enqueue_task(void *queue, void *kernel, uint32_t wait_count, void *const *waits,
			void **event_ret)
{
	const size_t one = 1;
	struct eustall_cl_launch launch = { queue, kernel, 1,
					    &one,  &one,   .time_ns = eustall_now_ns() };
	return note_launch(&launch,
			   next->clEnqueueTask(queue, kernel, wait_count, waits, event_ret));
}

static int finish(void *queue)
{
	lock_state();
	uint64_t awaited = state.launch_count;
	unlock_state();

	int result = next->clFinish(queue);

	lock_state();
	size_t index = find_queue(queue);
	if (result == 0 && index < state.busy_count && state.busy[index].launch <= awaited)
		state.busy[index] = state.busy[--state.busy_count];
	if (state.has_released_code && is_idle()) {
		eustall_hook_send(EUSTALL_HOOK_IDLE, queue);
		state.has_released_code = false;
	}
	unlock_state();
	return result;
}

static void *get_extension(const char *name)
{
	return eustall_cl_watch_extension(name, next->clGetExtensionFunctionAddress(name));
}

static void *get_platform_extension(void *platform, const char *name)
{
	return eustall_cl_watch_extension(
		name, next->clGetExtensionFunctionAddressForPlatform(platform, name));
}

int clGetLayerInfo(uint32_t what, size_t capacity, void *value, size_t *size_ret)
{
	const uint32_t version = EUSTALL_CL_LAYER_API_VERSION_100;
	if (what != EUSTALL_CL_LAYER_API_VERSION || (value && capacity < sizeof(version)))
		return EUSTALL_CL_INVALID_VALUE;
	if (value)
		memcpy(value, &version, sizeof(version));
	if (size_ret)
		*size_ret = sizeof(version);
	return 0;
}

static int init_layer(uint32_t entry_count, const struct eustall_cl_dispatch *target,
		      uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret)
{
	/* The loader passes the calls whose entries are NULL straight on. */
	static const struct eustall_cl_dispatch layer = {
		.clReleaseProgram = release_program,
		.clBuildProgram = build_program,
		.clCreateKernel = create_kernel,
		.clCreateKernelsInProgram = create_kernels,
		.clCloneKernel = clone_kernel,
		.clRetainKernel = retain_kernel,
		.clReleaseKernel = release_kernel,
		.clSetKernelArg = eustall_cl_set_argument,
		.clSetKernelArgSVMPointer = eustall_cl_set_shared_pointer,
		.clCreateSubBuffer = eustall_cl_create_sub_buffer,
		.clFinish = finish,
		.clEnqueueNDRangeKernel = enqueue_kernel,
		.clEnqueueTask = enqueue_task,
		.clGetExtensionFunctionAddress = get_extension,
		.clGetExtensionFunctionAddressForPlatform = get_platform_extension,
	};
	const uint32_t own_count = sizeof(layer) / sizeof(void *);

	/*
	 * Listed twice, the layer would call itself for ever. Its fork handlers come after the
	 * sender's, so that fork() takes the two locks in the order used here.
	 */
	if (next || entry_count < offsetof(struct eustall_cl_dispatch, gap_108) / sizeof(void *) ||
	    !eustall_hook_is_recording() ||
	    pthread_atfork(lock_state, unlock_state, unlock_state) != 0)
		return EUSTALL_CL_INVALID_VALUE;
	/* The loader may free its table at exit, while a thread is still in one of our calls. */
	static struct eustall_cl_dispatch own_copy;
	next = memcpy(&own_copy, target, EUSTALL_MIN(entry_count, own_count) * sizeof(void *));
	eustall_cl_launches_start(next);
	eustall_cl_arguments_start(next);
	*entry_count_ret = EUSTALL_MIN(entry_count, own_count);
	*ret = &layer;
	return 0;
}

/* ocl-icd calls the first of these, and Khronos's loader the second. */
int clInitLayer(uint32_t entry_count, const struct eustall_cl_dispatch *target,
		uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret)
{
	return init_layer(entry_count, target, entry_count_ret, ret);
}

int clInitLayerWithProperties(uint32_t entry_count, const struct eustall_cl_dispatch *target,
			      uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret,
			      __attribute__((unused)) const void *properties)
{
	return init_layer(entry_count, target, entry_count_ret, ret);
}
