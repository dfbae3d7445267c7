/*
 * What Level Zero's command lists and graphs hold. Appending is not launching: only an immediate
 * list runs at once, and the others count each time that they are run.
 */
#pragma once

#include "hook/ze_loader.h"

/** What can be timed without harm: an in-order, immediate list that neither blocks nor captures. */
struct eustall_ze_timeable {
	void *context;
	void *device;
};

/** Needs the lock. */
bool eustall_ze_is_timeable(void *list, struct eustall_ze_timeable *ret);

/**
 * Count the launch now, or keep it for later. Takes the lock.
 *
 * @param launch Its kernel and device are filled in here, and its group size if it has none.
 * @return Its site if it was counted now, or 0.
 */
uint32_t eustall_ze_append(void *list, void *kernel, struct eustall_hook_launch *launch,
			   int64_t time_ns);

/** Whether its module gave code for one of Intel's GPUs. Takes the lock. */
bool eustall_ze_has_gpu_code(void *kernel);

/** Call it before a launch. If the list blocks, the kernel is announced. Takes the lock. */
void eustall_ze_announce(void *list, void *kernel);
/** Call it after every such call, once the launch is counted or has failed. Takes the lock. */
void eustall_ze_end_call(void *list);

/** The calls that make, change and run kernels, lists and graphs. */
extern const struct eustall_ze_call eustall_ze_list_calls[];

/** Keeps the time in `call_data`. A call can block until its work is done, so after it is too late.
 */
EUSTALL_ZE_CALLBACK(eustall_ze_note_time);

static inline int64_t eustall_ze_noted_time(void **call_data)
{
	return (int64_t)(intptr_t)*call_data;
}

/** Tell it of a driver's own way to ask whether a list captures. */
void eustall_ze_use_capture_query(int (*is_capturing)(void *list));
