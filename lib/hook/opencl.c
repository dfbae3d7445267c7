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

#include "base/macros.h"
#include "hook/outbox.h"

#define INTEL_VENDOR_ID 0x8086
#define MAX_BUSY_QUEUES 256

EUSTALL_EXPORT int clGetLayerInfo(uint32_t what, size_t capacity, void *value, size_t *size_ret);
EUSTALL_EXPORT int clInitLayer(uint32_t entry_count, const struct eustall_cl_dispatch *target,
			       uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret);

static const struct eustall_cl_dispatch *next;

static struct {
	/** Never held across a call into the driver, which may call the program back. */
	pthread_mutex_t lock;
	/** A tsearch() tree of the programs whose code was sent. */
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

static int compare_pointers(const void *a, const void *b)
{
	return EUSTALL_COMPARE((uintptr_t)a, (uintptr_t)b);
}

static bool is_known(void *program)
{
	lock_state();
	bool known = tfind(program, &state.programs, compare_pointers);
	unlock_state();
	return known;
}

/* True for only one of the threads that race to make a program's first kernel. */
static bool claim(void *program)
{
	lock_state();
	bool claimed = !tfind(program, &state.programs, compare_pointers) &&
		       tsearch(program, &state.programs, compare_pointers);
	unlock_state();
	return claimed;
}

static bool is_idle(void)
{
	return !state.busy_count && !state.lost_track_of_queues;
}

/* OpenCL lets a program be released while its launches are still queued. */
static void forget(void *program)
{
	lock_state();
	if (tdelete(program, &state.programs, compare_pointers)) {
		eustall_outbox_send(is_idle() ? EUSTALL_HOOK_UNLOAD : EUSTALL_HOOK_RELEASE,
				    program);
		state.has_released_code |= !is_idle();
	}
	unlock_state();
}

/* The answer and a NUL, or NULL. */
static void *query_program(void *program, uint32_t what, size_t *size_ret)
{
	if (next->clGetProgramInfo(program, what, 0, NULL, size_ret) != 0)
		return NULL;
	void *value EUSTALL_AUTO(free) = calloc(1, *size_ret + 1);
	if (!value || next->clGetProgramInfo(program, what, *size_ret, value, NULL) != 0)
		return NULL;
	return EUSTALL_TAKE(value);
}

/*
 * The driver fills the buffer of each device for which there is code, but lists only those
 * devices' sizes. So every buffer has the largest size, and sizes go to the filled ones in turn.
 */
static void send_for_devices(void *program, void *const *devices, size_t device_count,
			     const size_t *sizes, size_t size_count)
{
	size_t largest = 1;
	for (size_t i = 0; i < size_count; i++)
		largest = EUSTALL_MAX(largest, sizes[i]);
	char **buffers EUSTALL_AUTO(free) = calloc(device_count, sizeof(*buffers));
	char *memory EUSTALL_AUTO(free) = calloc(device_count, largest);
	if (!buffers || !memory) {
		eustall_outbox_report(EUSTALL_HOOK_NO_ROOM);
		return;
	}
	for (size_t i = 0; i < device_count; i++)
		buffers[i] = memory + i * largest;
	if (next->clGetProgramInfo(program, EUSTALL_CL_PROGRAM_DEBUG_INFO,
				   device_count * sizeof(*buffers), buffers, NULL) != 0) {
		eustall_outbox_report(EUSTALL_HOOK_NO_ELF);
		return;
	}

	size_t source_bytes;
	char *source EUSTALL_AUTO(free) =
		eustall_outbox_wants_source()
			? query_program(program, EUSTALL_CL_PROGRAM_SOURCE, &source_bytes)
			: NULL;
	for (size_t i = 0, listed = 0; i < device_count && listed < size_count; i++) {
		if (!buffers[i][0] && size_count < device_count)
			continue;
		struct eustall_hook_module module = {
			.handle = program,
			.elf = buffers[i],
			.elf_bytes = sizes[listed++],
			.source = source,
		};
		uint32_t pci[4];
		if (next->clGetDeviceInfo(devices[i], EUSTALL_CL_DEVICE_PCI_BUS_INFO_KHR,
					  sizeof(pci), pci, NULL) == 0)
			eustall_hook_set_pci_address(&module, pci);
		eustall_outbox_load(&module);
	}
}

static bool is_intel(void *device)
{
	uint32_t vendor = 0;
	next->clGetDeviceInfo(device, EUSTALL_CL_DEVICE_VENDOR_ID, sizeof(vendor), &vendor, NULL);
	return vendor == INTEL_VENDOR_ID;
}

static void send_once(void *program)
{
	if (!eustall_outbox_is_wanted() || is_known(program))
		return;
	size_t devices_bytes;
	void **devices EUSTALL_AUTO(free) =
		query_program(program, EUSTALL_CL_PROGRAM_DEVICES, &devices_bytes);
	if (!devices || devices_bytes < sizeof(*devices) || !is_intel(devices[0]) ||
	    !claim(program))
		return;

	size_t sizes_bytes;
	size_t *sizes EUSTALL_AUTO(free) =
		query_program(program, EUSTALL_CL_PROGRAM_DEBUG_INFO_SIZES, &sizes_bytes);
	if (sizes && sizes_bytes >= sizeof(*sizes))
		send_for_devices(program, devices, devices_bytes / sizeof(*devices), sizes,
				 sizes_bytes / sizeof(*sizes));
	else if (sizes) /* Intel's driver for CPUs does not know the query at all. */
		eustall_outbox_report(EUSTALL_HOOK_NO_ELF);
}

static void *create_kernel(void *program, const char *name, int *result_ret)
{
	void *kernel = next->clCreateKernel(program, name, result_ret);
	if (kernel)
		send_once(program);
	return kernel;
}

static int create_kernels(void *program, uint32_t capacity, void **kernels, uint32_t *count_ret)
{
	int result = next->clCreateKernelsInProgram(program, capacity, kernels, count_ret);
	if (result == 0 && kernels)
		send_once(program);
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
	bool was_known = is_known(program);
	forget(program);
	int result =
		next->clBuildProgram(program, device_count, devices, options, notify, user_data);
	if (was_known && result == EUSTALL_CL_INVALID_OPERATION)
		send_once(program);
	return result;
}

static int release_program(void *program)
{
	if (is_known(program) && has_one_reference(program))
		forget(program);
	return next->clReleaseProgram(program);
}

/* Kernels hold references to their program, so this may be what destroys it. */
static int release_kernel(void *kernel)
{
	void *program = NULL;
	next->clGetKernelInfo(kernel, EUSTALL_CL_KERNEL_PROGRAM, sizeof(program), &program, NULL);
	bool held = is_known(program) && next->clRetainProgram(program) == 0;
	int result = next->clReleaseKernel(kernel);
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

static int note_launch(void *queue, int result)
{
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
	return note_launch(queue,
			   next->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, size,
							group_size, wait_count, waits, event_ret));
}

static int enqueue_task(void *queue, void *kernel, uint32_t wait_count, void *const *waits,
			void **event_ret)
{
	return note_launch(queue, next->clEnqueueTask(queue, kernel, wait_count, waits, event_ret));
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
		eustall_outbox_send(EUSTALL_HOOK_IDLE, queue);
		state.has_released_code = false;
	}
	unlock_state();
	return result;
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

int clInitLayer(uint32_t entry_count, const struct eustall_cl_dispatch *target,
		uint32_t *entry_count_ret, const struct eustall_cl_dispatch **ret)
{
	/* The loader passes the calls whose entries are NULL straight on. */
	static const struct eustall_cl_dispatch layer = {
		.clReleaseProgram = release_program,
		.clBuildProgram = build_program,
		.clCreateKernel = create_kernel,
		.clCreateKernelsInProgram = create_kernels,
		.clReleaseKernel = release_kernel,
		.clFinish = finish,
		.clEnqueueNDRangeKernel = enqueue_kernel,
		.clEnqueueTask = enqueue_task,
	};
	const uint32_t own_count = sizeof(layer) / sizeof(void *);

	/*
	 * Listed twice, the layer would call itself for ever. Its fork handlers come after the
	 * outbox's, so that fork() takes the two locks in the order used here.
	 */
	if (next || entry_count < offsetof(struct eustall_cl_dispatch, gap_61) / sizeof(void *) ||
	    !eustall_outbox_is_wanted() ||
	    pthread_atfork(lock_state, unlock_state, unlock_state) != 0)
		return EUSTALL_CL_INVALID_VALUE;
	next = target;
	*entry_count_ret = EUSTALL_MIN(entry_count, own_count);
	*ret = &layer;
	return 0;
}
