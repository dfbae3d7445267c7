#include "hook/ze_launches.h"

#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/arguments.h"
#include "hook/stack.h"
#include "hook/ze_arguments.h"
#include "hook/ze_lists.h"
#include "hook/ze_timing.h"

#define HANDLE(index) EUSTALL_ZE_ARGUMENT(index, void *)

/* `call_data` is a time times 2, or the address of a timing plus 1. */
static void before_launch(void **arguments, int wait_count_index, void **call_data)
{
	eustall_ze_announce(HANDLE(0), HANDLE(1));
	struct eustall_ze_timing *timing = NULL;
	if (eustall_hook_wants(EUSTALL_WISH_GPU_TIME))
		timing = eustall_ze_timing_begin(HANDLE(0),
						 EUSTALL_ZE_ARGUMENT(wait_count_index, uint32_t),
						 HANDLE(wait_count_index + 1));
	// NOLINTNEXTLINE(performance-no-int-to-ptr)
	*call_data = timing ? (char *)timing + 1 : (void *)(intptr_t)(2 * eustall_now_ns());
}

static uint32_t append(void *list, void *kernel, const uint32_t *count, const uint32_t *size,
		       int64_t time_ns)
{
	struct eustall_hook_launch launch = { .stack = eustall_hook_stack_number() };
	if (count)
		memcpy(launch.geometry.group_count, count, sizeof(launch.geometry.group_count));
	if (size)
		memcpy(launch.geometry.group_size, size, sizeof(launch.geometry.group_size));
	/* This has the local arguments as they are now. */
	struct eustall_ze_kernel_properties properties;
	bool is_known = eustall_ze_describe_kernel(kernel, &properties);
	launch.geometry.local_memory_bytes =
		is_known ? properties.local_memory_bytes : EUSTALL_UNKNOWN_BYTES;
	return eustall_ze_append(list, kernel, &launch, time_ns);
}

/* @param size Only a launch that brings its own arguments has one. */
static void after_launch(void **arguments, int result, void *call_data, const uint32_t *count,
			 const uint32_t *size)
{
	struct eustall_ze_timing *timing =
		(uintptr_t)call_data & 1 ? (void *)((char *)call_data - 1) : NULL;
	int64_t time_ns = timing ? eustall_ze_timing_start_ns(timing) : (intptr_t)call_data / 2;
	/* First, as an idle GPU would take the hook's own work for the kernel's. */
	bool is_timed = timing && eustall_ze_timing_end(timing, HANDLE(0));
	if (size)
		eustall_ze_set_arguments(HANDLE(1), result == 0 ? HANDLE(4) : NULL);
	uint32_t site = result == 0 ? append(HANDLE(0), HANDLE(1), count, size, time_ns) : 0;
	if (is_timed)
		eustall_ze_timing_assign(timing, site);
	eustall_ze_end_call(HANDLE(0));
}

static EUSTALL_ZE_CALLBACK(before_plain)
{
	before_launch(arguments, 4, call_data);
}

static EUSTALL_ZE_CALLBACK(before_with_parameters)
{
	before_launch(arguments, 5, call_data);
}

static EUSTALL_ZE_CALLBACK(before_with_arguments)
{
	before_launch(arguments, 7, call_data);
}

static EUSTALL_ZE_CALLBACK(after_plain)
{
	after_launch(arguments, result, *call_data, HANDLE(2), NULL);
}

static EUSTALL_ZE_CALLBACK(after_with_arguments)
{
	after_launch(arguments, result, *call_data, arguments[2], arguments[3]);
}

/* The counts of these are in memory that only the GPU need be able to read. */
static EUSTALL_ZE_CALLBACK(after_indirect)
{
	after_launch(arguments, result, *call_data, NULL, NULL);
}

static EUSTALL_ZE_CALLBACK(before_multiple)
{
	void **kernels = EUSTALL_ZE_ARGUMENT(1, uint32_t) ? HANDLE(2) : NULL;
	eustall_ze_announce(HANDLE(0), kernels ? *kernels : NULL);
	eustall_ze_note_time(NULL, 0, NULL, call_data);
}

static EUSTALL_ZE_CALLBACK(after_multiple)
{
	for (uint32_t i = 0; result == 0 && i < EUSTALL_ZE_ARGUMENT(1, uint32_t); i++)
		append(HANDLE(0), EUSTALL_ZE_ARGUMENT(2, void **)[i], NULL, NULL,
		       eustall_ze_noted_time(call_data));
	eustall_ze_end_call(HANDLE(0));
}

static EUSTALL_ZE_CALLBACK(before_variable)
{
	eustall_ze_announce(HANDLE(0), HANDLE(1));
	eustall_ze_note_time(NULL, 0, NULL, call_data);
}

static EUSTALL_ZE_CALLBACK(after_variable)
{
	if (result == 0)
		append(HANDLE(0), HANDLE(1), NULL, NULL, eustall_ze_noted_time(call_data));
	eustall_ze_end_call(HANDLE(0));
}

/* Functions that a program fetches from the driver pass the layer by, so they are replaced. */

typedef int any_function(void *, void *, void *, void *, void *, void *);

static struct extension {
	const char *name;
	/** The call in eustall_ze_list_calls that does the same, or NULL for a variable launch. */
	const char *equivalent;
	/** Its second and third arguments are the other way round. */
	bool is_swapped;
	any_function *_Atomic real;
} extensions[] = {
	{ "zeCommandListBeginGraphCaptureExp", "CommandListBeginGraphCaptureExt" },
	{ "zeCommandListBeginCaptureIntoGraphExp", "CommandListBeginCaptureIntoGraphExt" },
	{ "zeCommandListEndGraphCaptureExp", "CommandListEndGraphCaptureExt", true },
	{ "zeCommandListInstantiateGraphExp", "GraphInstantiateExt", true },
	{ "zeCommandListAppendGraphExp", "CommandListAppendGraphExt" },
	{ "zeGraphDestroyExp", "GraphDestroyExt" },
	{ "zeExecutableGraphDestroyExp", "ExecutableGraphDestroyExt" },
	{ "zexCommandListAppendVariableLaunchKernel" },
};

static int call_extension(const struct extension *extension, void **values)
{
	static const struct eustall_ze_call variable = { NULL, before_variable, after_variable };
	const struct eustall_ze_call *call =
		extension->equivalent ? eustall_ze_list_calls : &variable;
	while (call->name && strcmp(call->name, extension->equivalent) != 0)
		call++;
	void *arguments[] = { &values[0], &values[1 + extension->is_swapped],
			      &values[2 - extension->is_swapped] };
	void *call_data = NULL;
	if (call->before)
		call->before(arguments, 0, NULL, &call_data);
	int result =
		extension->real(values[0], values[1], values[2], values[3], values[4], values[5]);
	if (call->after)
		call->after(arguments, result, NULL, &call_data);
	return result;
}

/* None has more than six arguments, and those are passed in registers. */
#define DEFINE_REPLACEMENT(index)                                                            \
	static int replacement_##index(void *a, void *b, void *c, void *d, void *e, void *f) \
	{                                                                                    \
		return call_extension(&extensions[index], (void *[]){ a, b, c, d, e, f });   \
	}
// clang-format off
DEFINE_REPLACEMENT(0) DEFINE_REPLACEMENT(1) DEFINE_REPLACEMENT(2) DEFINE_REPLACEMENT(3)
DEFINE_REPLACEMENT(4) DEFINE_REPLACEMENT(5) DEFINE_REPLACEMENT(6) DEFINE_REPLACEMENT(7)
static any_function *const replacements[EUSTALL_ARRAY_SIZE(extensions)] = {
	replacement_0, replacement_1, replacement_2, replacement_3,
	replacement_4, replacement_5, replacement_6, replacement_7,
};
// clang-format on

static EUSTALL_ZE_CALLBACK(after_get_extension)
{
	any_function **function = HANDLE(2);
	if (result != 0 || !*function)
		return;
	if (strstr(HANDLE(1), "KernelSetArgument") || strstr(HANDLE(1), "KernelSetGlobalOffset"))
		eustall_hook_distrust_arguments();
	size_t i = 0;
	while (i < EUSTALL_ARRAY_SIZE(extensions) && strcmp(HANDLE(1), extensions[i].name) != 0)
		i++;
	bool is_known = i < EUSTALL_ARRAY_SIZE(extensions);
	/* An unknown way to launch passes unseen, and so does a second driver's function. */
	if (!is_known || (extensions[i].real && extensions[i].real != *function)) {
		if (is_known || strstr(HANDLE(1), "AppendLaunch"))
			eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
		return;
	}
	extensions[i].real = *function;
	*function = replacements[i];
	void *query;
	if (eustall_ze.get_extension && !eustall_hook_is_exiting() &&
	    eustall_ze.get_extension(HANDLE(0), "zeCommandListIsGraphCaptureEnabledExp", &query) ==
		    0)
		eustall_ze_use_capture_query(query);
}

void eustall_ze_watch_launches(void *layer, void *tracer)
{
	static const struct eustall_ze_call calls[] = {
		{ "CommandListAppendLaunchKernel", before_plain, after_plain },
		{ "CommandListAppendLaunchCooperativeKernel", before_plain, after_plain },
		{ "CommandListAppendLaunchKernelIndirect", before_plain, after_indirect },
		{ "CommandListAppendLaunchKernelWithParameters", before_with_parameters,
		  after_plain },
		{ "CommandListAppendLaunchKernelWithArguments", before_with_arguments,
		  after_with_arguments },
		{ "CommandListAppendLaunchMultipleKernelsIndirect", before_multiple,
		  after_multiple },
		{ "DriverGetExtensionFunctionAddress", NULL, after_get_extension },
		{ 0 },
	};
	eustall_hook_stacks_start();
	eustall_ze_watch(layer, tracer, calls);
	eustall_ze_watch(layer, tracer, eustall_ze_list_calls);
	if (eustall_hook_wants(EUSTALL_WISH_ARGUMENTS))
		eustall_ze_watch_arguments(layer, tracer);
	if (eustall_hook_wants(EUSTALL_WISH_GPU_TIME))
		eustall_ze_watch(layer, tracer, eustall_ze_timing_calls);
}
