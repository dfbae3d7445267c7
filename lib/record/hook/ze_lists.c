#include "hook/ze_lists.h"

#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/arguments.h"
#include "hook/stack.h"
#include "hook/table.h"

#define HANDLE(index) EUSTALL_ZE_ARGUMENT(index, void *)
#define NEW_HANDLE(index) (*EUSTALL_ZE_ARGUMENT(index, void **))
/* The experimental and the final extension say yes differently. */
#define QUERY_TRUE_EXP 0x7fff0000
#define QUERY_TRUE 0x78000022

struct kernel {
	const struct eustall_hook_kernel *name;
	uint32_t group_size[3];
	/** The driver's latest answer to zeKernelSuggestGroupSize, or zeros. */
	uint32_t suggested_size[3];
	bool requires_size;
};

struct commands {
	struct command {
		struct eustall_hook_launch launch;
		/** By which a mutable list changes it, or 0. */
		uint64_t id;
		/** As they were when it was appended. NULL if unknown. */
		struct eustall_hook_arguments *arguments;
	} * items;
	size_t count, capacity;
};

/* A list, a graph or a queue. Handles are used again, so entries are cleared and never removed. */
struct list {
	struct commands commands;
	const struct eustall_hook_device *device;
	struct eustall_ze_timeable timeable;
	bool is_regular;
	bool blocks;
	bool is_capturing;
	uint64_t next_command;
	/** The graph that it captures into, if that was made beforehand. */
	void *graph;
};

static struct {
	struct eustall_hook_table kernels, lists;
	_Atomic int capture_count;
	_Atomic bool some_list_blocks;
	/** A list that waits for a captured event joins a capture, which is taken to be this one.
	 */
	struct list *latest_capture;
	int (*_Atomic is_capturing)(void *list);
} state = { { sizeof(struct kernel) }, { sizeof(struct list) } };

EUSTALL_ZE_CALLBACK(eustall_ze_note_time)
{
	*call_data = (void *)(intptr_t)eustall_now_ns(); // NOLINT(performance-no-int-to-ptr)
}

void eustall_ze_use_capture_query(int (*is_capturing)(void *list))
{
	state.is_capturing = is_capturing;
}

static bool is_captured(void *list)
{
	int (*query)(void *) = state.is_capturing ?: eustall_ze.is_capturing;
	int answer = state.capture_count && query && !eustall_hook_is_exiting() ? query(list) : 0;
	return answer == QUERY_TRUE || answer == QUERY_TRUE_EXP;
}

/* These need the lock. */

static struct list *find_list(const void *handle)
{
	return eustall_hook_find_handle(&state.lists, handle);
}

static void end_capture(struct list *list)
{
	state.capture_count -= list->is_capturing;
	list->is_capturing = false;
	if (state.latest_capture == list)
		state.latest_capture = NULL;
}

static void clear(struct commands *commands)
{
	while (commands->count)
		free(commands->items[--commands->count].arguments);
}

static struct list *renew_list(const void *handle)
{
	struct list *list = eustall_hook_add_handle(&state.lists, handle);
	if (list) {
		end_capture(list);
		clear(&list->commands);
		free(list->commands.items);
		*list = (struct list){ 0 };
	}
	return list;
}

/* The command gets its own copy of the arguments. */
static void keep(struct commands *commands, struct command command)
{
	if (!eustall_hook_reserve(&commands->items, commands->count, &commands->capacity,
				  sizeof(command))) {
		eustall_hook_report(EUSTALL_HOOK_LOST_LAUNCHES);
		return;
	}
	command.arguments = eustall_hook_copy_arguments(command.arguments);
	commands->items[commands->count++] = command;
}

static void copy_commands(struct list *target, const struct list *source)
{
	for (size_t i = 0; target && source && target != source && i < source->commands.count; i++)
		keep(&target->commands, source->commands.items[i]);
}

/* Where a list's launches are kept, or NULL if they run at once. */
static struct list *keeper_of(struct list *list, bool is_in_capture)
{
	if (list && (list->is_regular || list->is_capturing))
		return list;
	return is_in_capture ? state.latest_capture : NULL;
}

/* Where one call appended everything, as when a graph is finalized, its stack says nothing. */
static void run(const struct list *list, uint32_t stack, int64_t time_ns)
{
	const struct commands *commands = &list->commands;
	bool stacks_differ = false;
	for (size_t i = 1; stack && i < commands->count; i++)
		stacks_differ |= commands->items[i].launch.stack != commands->items[0].launch.stack;
	for (size_t i = 0; i < commands->count; i++) {
		struct eustall_hook_launch launch = commands->items[i].launch;
		launch.stack = stacks_differ && !eustall_hook_generation() ? launch.stack : stack;
		eustall_hook_count_launch(&launch, commands->items[i].arguments, time_ns);
	}
}

static void add_blocked_calls(const struct list *list, int more)
{
	if (list && list->blocks)
		eustall_hook_add_blocked_calls(more);
}

bool eustall_ze_is_timeable(void *handle, struct eustall_ze_timeable *ret)
{
	const struct list *list = find_list(handle);
	if (list)
		*ret = list->timeable;
	return list && ret->context && !state.capture_count && !eustall_hook_is_exiting();
}

bool eustall_ze_has_gpu_code(void *handle)
{
	eustall_hook_lock();
	const struct kernel *kernel = eustall_hook_find_handle(&state.kernels, handle);
	bool has_code = kernel && kernel->name && kernel->name->module_key;
	eustall_hook_unlock();
	return has_code;
}

/* The driver counts up to the last one that has more than one work-item. */
static uint32_t count_dimensions(const struct eustall_geometry *geometry)
{
	uint32_t count = geometry->group_size[0] && geometry->group_count[0] ? 3 : 0;
	while (count > 1 && geometry->group_size[count - 1] == 1 &&
	       geometry->group_count[count - 1] == 1)
		count--;
	return count;
}

/*
 * Level Zero has no launch without a size. For a plain range, SYCL asks the driver for one and
 * takes it, but it works one out unseen where the range does not fit into that call's 32 bits.
 */
static enum eustall_chooser find_chooser(const struct kernel *kernel,
					 const struct eustall_geometry *geometry)
{
	const uint32_t *size = geometry->group_size;
	if (kernel->requires_size)
		return EUSTALL_CHOSEN_BY_PROGRAM;
	for (int i = 0; i < 3; i++)
		if (!size[i] || (uint64_t)size[i] * geometry->group_count[i] > UINT32_MAX)
			return EUSTALL_CHOOSER_UNKNOWN;
	return memcmp(size, kernel->suggested_size, sizeof(kernel->suggested_size)) == 0
		       ? EUSTALL_CHOSEN_BY_RUNTIME
		       : EUSTALL_CHOSEN_BY_PROGRAM;
}

uint32_t eustall_ze_append(void *handle, void *kernel_handle, struct eustall_hook_launch *launch,
			   int64_t time_ns)
{
	bool is_in_capture = is_captured(handle);
	struct eustall_hook_arguments *arguments = eustall_hook_arguments_of(kernel_handle);
	eustall_hook_lock();
	struct list *list = find_list(handle), *keeper = keeper_of(list, is_in_capture);
	struct kernel *kernel = eustall_hook_find_handle(&state.kernels, kernel_handle);
	uint32_t *size = launch->geometry.group_size, site = 0;
	if (kernel) {
		launch->kernel = kernel->name;
		/* A size that comes with a launch stays with the kernel. */
		memcpy(size[0] ? kernel->group_size : size, size[0] ? size : kernel->group_size,
		       sizeof(kernel->group_size));
		launch->geometry.chooser = find_chooser(kernel, &launch->geometry);
	}
	launch->device = list ? list->device : NULL;
	if (arguments)
		arguments->range.dimensions = count_dimensions(&launch->geometry);
	if (keeper) {
		keep(&keeper->commands,
		     (struct command){ *launch, keeper->next_command, arguments });
		keeper->next_command = 0;
	} else {
		site = eustall_hook_count_launch(launch, arguments, time_ns);
	}
	eustall_hook_unlock();
	return site;
}

void eustall_ze_announce(void *handle, void *kernel_handle)
{
	if (!state.some_list_blocks)
		return;
	eustall_hook_lock();
	const struct list *list = find_list(handle);
	const struct kernel *kernel = eustall_hook_find_handle(&state.kernels, kernel_handle);
	if (list && list->blocks && !list->is_capturing && kernel)
		eustall_hook_announce_launch(kernel->name, list->device, eustall_now_ns());
	add_blocked_calls(list, 1);
	eustall_hook_unlock();
}

void eustall_ze_end_call(void *handle)
{
	if (!state.some_list_blocks)
		return;
	eustall_hook_lock();
	add_blocked_calls(find_list(handle), -1);
	eustall_hook_unlock();
}

/* Kernels */

static EUSTALL_ZE_CALLBACK(after_kernel_create)
{
	if (result != 0)
		return;
	struct eustall_ze_kernel_properties properties;
	eustall_ze_describe_kernel(NEW_HANDLE(2), &properties);
	eustall_hook_renew_arguments(NEW_HANDLE(2), properties.argument_count);
	eustall_hook_lock();
	struct kernel *kernel = eustall_hook_add_handle(&state.kernels, NEW_HANDLE(2));
	if (kernel) {
		*kernel = (struct kernel){ .requires_size = properties.required_group_size[0] };
		kernel->name = eustall_hook_kernel(
			HANDLE(0),
			EUSTALL_ZE_ARGUMENT(1, const struct eustall_ze_kernel_desc *)->name);
		memcpy(kernel->group_size, properties.required_group_size,
		       sizeof(kernel->group_size));
	}
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_set_group_size)
{
	eustall_hook_lock();
	struct kernel *kernel = eustall_hook_find_handle(&state.kernels, HANDLE(0));
	for (int i = 0; kernel && result == 0 && i < 3; i++)
		kernel->group_size[i] = EUSTALL_ZE_ARGUMENT(1 + i, uint32_t);
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_suggest_group_size)
{
	eustall_hook_lock();
	struct kernel *kernel = eustall_hook_find_handle(&state.kernels, HANDLE(0));
	for (int i = 0; kernel && result == 0 && i < 3; i++)
		kernel->suggested_size[i] = *EUSTALL_ZE_ARGUMENT(4 + i, uint32_t *);
	eustall_hook_unlock();
}

/* Lists */

static void add_list(void **arguments, struct list new)
{
	struct eustall_hook_device device = eustall_ze_describe_device(HANDLE(1));
	eustall_hook_lock();
	struct list *list = renew_list(NEW_HANDLE(3));
	new.device = eustall_hook_device(&device);
	state.some_list_blocks |= new.blocks;
	if (list)
		*list = new;
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_create)
{
	if (result == 0)
		add_list(arguments, (struct list){ .is_regular = true });
}

static EUSTALL_ZE_CALLBACK(after_create_immediate)
{
	const struct eustall_ze_queue_desc *queue = HANDLE(2);
	if (result != 0)
		return;
	bool blocks = queue->mode == EUSTALL_ZE_QUEUE_SYNCHRONOUS;
	bool is_timeable = queue->flags & EUSTALL_ZE_QUEUE_IN_ORDER && !blocks;
	add_list(arguments,
		 (struct list){ .timeable = { is_timeable ? HANDLE(0) : NULL, HANDLE(1) },
				.blocks = blocks });
}

static EUSTALL_ZE_CALLBACK(after_create_queue)
{
	const struct eustall_ze_queue_desc *queue = HANDLE(2);
	if (result == 0)
		add_list(arguments,
			 (struct list){ .blocks = queue->mode == EUSTALL_ZE_QUEUE_SYNCHRONOUS });
}

static EUSTALL_ZE_CALLBACK(after_reset)
{
	eustall_hook_lock();
	struct list *list = find_list(HANDLE(0));
	if (list && result == 0)
		clear(&list->commands);
	eustall_hook_unlock();
}

/* Before the call, because afterwards another thread may already have got the same handle. */
static EUSTALL_ZE_CALLBACK(before_destroy)
{
	eustall_hook_lock();
	renew_list(HANDLE(0));
	eustall_hook_unlock();
}

static void add_copy(void *source_handle, void *handle)
{
	eustall_hook_lock();
	struct list *list = renew_list(handle), *source = find_list(source_handle);
	copy_commands(list, source);
	if (list && source) {
		list->is_regular = true;
		list->device = source->device;
	}
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_clone)
{
	if (result == 0)
		add_copy(HANDLE(0), NEW_HANDLE(1));
}

/* @param target A queue, or the list that they are appended to. */
static void submit(void *target, bool is_list, void *const *handles, uint32_t count,
		   void **call_data)
{
	uint32_t stack = eustall_hook_stack_number();
	bool is_in_capture = is_list && is_captured(target);
	eustall_hook_lock();
	struct list *keeper = is_list ? keeper_of(find_list(target), is_in_capture) : NULL;
	for (uint32_t i = 0; i < count; i++) {
		const struct list *list = find_list(handles[i]);
		if (keeper)
			copy_commands(keeper, list);
		else if (list)
			run(list, stack, eustall_ze_noted_time(call_data));
	}
	eustall_hook_unlock();
}

/* A queue may block even if it was not asked to. */
static void announce_lists(void *target, void *const *handles, uint32_t count, void **call_data)
{
	eustall_ze_note_time(NULL, 0, NULL, call_data);
	eustall_hook_lock();
	bool runs = !keeper_of(find_list(target), false);
	for (uint32_t i = 0; runs && handles && i < count; i++) {
		const struct list *list = find_list(handles[i]);
		for (size_t k = 0; list && k < list->commands.count; k++) {
			const struct eustall_hook_launch *launch = &list->commands.items[k].launch;
			eustall_hook_announce_launch(launch->kernel, launch->device,
						     eustall_ze_noted_time(call_data));
		}
	}
	add_blocked_calls(find_list(target), 1);
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(before_lists)
{
	announce_lists(HANDLE(0), HANDLE(2), EUSTALL_ZE_ARGUMENT(1, uint32_t), call_data);
}

static EUSTALL_ZE_CALLBACK(after_execute)
{
	if (result == 0)
		submit(HANDLE(0), false, HANDLE(2), EUSTALL_ZE_ARGUMENT(1, uint32_t), call_data);
	eustall_ze_end_call(HANDLE(0));
}

static EUSTALL_ZE_CALLBACK(after_append_lists)
{
	if (result == 0)
		submit(HANDLE(0), true, HANDLE(2), EUSTALL_ZE_ARGUMENT(1, uint32_t), call_data);
	eustall_ze_end_call(HANDLE(0));
}

/* Mutable lists. A command's id is kept plus 1, so that 0 is none. */

static void note_next_command(void *handle, int result, const uint64_t *id)
{
	eustall_hook_lock();
	struct list *list = find_list(handle);
	if (list && result == 0)
		list->next_command = *id + 1;
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_next_command)
{
	note_next_command(HANDLE(0), result, HANDLE(2));
}

static EUSTALL_ZE_CALLBACK(after_next_command_with_kernels)
{
	note_next_command(HANDLE(0), result, HANDLE(4));
}

/* What is changed becomes unknown, and the arguments with it. */
static void mutate(void *handle, uint64_t id, const void *kernel_handle, bool changes_geometry)
{
	eustall_hook_lock();
	struct list *list = find_list(handle);
	const struct kernel *kernel = eustall_hook_find_handle(&state.kernels, kernel_handle);
	for (size_t i = 0; list && i < list->commands.count; i++) {
		struct eustall_hook_launch *launch = &list->commands.items[i].launch;
		if (list->commands.items[i].id != id + 1)
			continue;
		launch->kernel = kernel ? kernel->name : launch->kernel;
		free(EUSTALL_TAKE(list->commands.items[i].arguments));
		if (changes_geometry)
			launch->geometry =
				(struct eustall_geometry){ .local_memory_bytes =
								   EUSTALL_UNKNOWN_BYTES };
	}
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_update)
{
	for (const struct eustall_ze_mutation *change = HANDLE(1); result == 0 && change;
	     change = change->next)
		if (change->type == EUSTALL_ZE_TYPE_MUTABLE_GROUP_COUNT ||
		    change->type == EUSTALL_ZE_TYPE_MUTABLE_GROUP_SIZE)
			mutate(HANDLE(0), change->command, NULL, true);
		else if (change->type == EUSTALL_ZE_TYPE_MUTABLE_ARGUMENT ||
			 change->type == EUSTALL_ZE_TYPE_MUTABLE_GLOBAL_OFFSET)
			mutate(HANDLE(0), change->command, NULL, false);
}

static EUSTALL_ZE_CALLBACK(after_update_kernels)
{
	for (uint32_t i = 0; result == 0 && i < EUSTALL_ZE_ARGUMENT(1, uint32_t); i++)
		mutate(HANDLE(0), EUSTALL_ZE_ARGUMENT(2, uint64_t *)[i],
		       EUSTALL_ZE_ARGUMENT(3, void **)[i], true);
}

/* Graphs */

static void begin_capture(void *handle, void *graph)
{
	eustall_hook_lock();
	struct list *list = find_list(handle);
	if (list && !list->is_capturing) {
		list->is_capturing = true;
		list->graph = graph;
		state.capture_count++;
		state.latest_capture = list;
	}
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_begin_capture)
{
	if (result == 0)
		begin_capture(HANDLE(0), NULL);
}

static EUSTALL_ZE_CALLBACK(after_begin_capture_into)
{
	if (result == 0)
		begin_capture(HANDLE(0), HANDLE(1));
}

static EUSTALL_ZE_CALLBACK(after_end_capture)
{
	eustall_hook_lock();
	struct list *list = find_list(HANDLE(0));
	if (list && result == 0) {
		copy_commands(renew_list(HANDLE(2) ? NEW_HANDLE(2) : list->graph), list);
		clear(&list->commands);
		end_capture(list);
	}
	eustall_hook_unlock();
}

static EUSTALL_ZE_CALLBACK(after_instantiate)
{
	if (result == 0)
		add_copy(HANDLE(0), NEW_HANDLE(2));
}

static EUSTALL_ZE_CALLBACK(before_graph)
{
	announce_lists(HANDLE(0), arguments[1], 1, call_data);
}

static EUSTALL_ZE_CALLBACK(after_append_graph)
{
	if (result == 0)
		submit(HANDLE(0), true, arguments[1], 1, call_data);
	eustall_ze_end_call(HANDLE(0));
}

const struct eustall_ze_call eustall_ze_list_calls[] = {
	{ "KernelCreate", NULL, after_kernel_create },
	{ "KernelSetGroupSize", NULL, after_set_group_size },
	{ "KernelSuggestGroupSize", NULL, after_suggest_group_size },
	{ "CommandListCreate", NULL, after_create },
	{ "CommandListCreateImmediate", NULL, after_create_immediate },
	{ "CommandListCreateCloneExp", NULL, after_clone },
	{ "CommandListReset", NULL, after_reset },
	{ "CommandListDestroy", before_destroy },
	{ "CommandQueueCreate", NULL, after_create_queue },
	{ "CommandQueueExecuteCommandLists", before_lists, after_execute },
	{ "CommandListImmediateAppendCommandListsExp", before_lists, after_append_lists },
	{ "CommandListImmediateAppendCommandListsWithParameters", before_lists,
	  after_append_lists },
	{ "CommandListGetNextCommandIdExp", NULL, after_next_command },
	{ "CommandListGetNextCommandIdWithKernelsExp", NULL, after_next_command_with_kernels },
	{ "CommandListUpdateMutableCommandsExp", NULL, after_update },
	{ "CommandListUpdateMutableCommandKernelsExp", NULL, after_update_kernels },
	{ "CommandListBeginGraphCaptureExt", NULL, after_begin_capture },
	{ "CommandListBeginCaptureIntoGraphExt", NULL, after_begin_capture_into },
	{ "CommandListEndGraphCaptureExt", NULL, after_end_capture },
	{ "GraphInstantiateExt", NULL, after_instantiate },
	{ "CommandListAppendGraphExt", before_graph, after_append_graph },
	{ "GraphDestroyExt", before_destroy },
	{ "ExecutableGraphDestroyExt", before_destroy },
	{ 0 },
};
