/* The functions of Level Zero's loader that the hook calls, and how it asks for callbacks. */
#pragma once

#include "hook/launches.h"
#include "hook/level_zero.h"

/** Any may be NULL. From a callback they reach the driver without being traced. Not for use once
 * eustall_hook_is_exiting(). */
struct eustall_ze_functions {
	eustall_ze_debug_info_query *get_debug_info;
	int (*get_pci_properties)(void *device, struct eustall_ze_pci_properties *);
	int (*get_device_properties)(void *device, struct eustall_ze_device_properties *);
	int (*get_compute_properties)(void *device, struct eustall_ze_compute_properties *);
	int (*get_kernel_properties)(void *kernel, struct eustall_ze_kernel_properties *);
	int (*get_extension)(void *driver, const char *name, void **ret);
	int (*translate_handle)(int type, void *handle, void **ret);
	int (*is_capturing)(void *list);
	int (*allocate_host)(void *context, const struct eustall_ze_memory_desc *, size_t size,
			     size_t alignment, void **ret);
	int (*free_memory)(void *context, void *memory);
	int (*append_timestamp)(void *list, volatile uint64_t *target, void *signal,
				uint32_t wait_count, void **waits);
};

extern struct eustall_ze_functions eustall_ze;

/** Not from a callback: the thread that holds the dynamic linker's lock may be waiting for it. */
void eustall_ze_find_functions(void);

struct eustall_hook_device eustall_ze_describe_device(void *device);
/** Gives zeros and false if the driver does not tell. */
bool eustall_ze_describe_kernel(void *kernel, struct eustall_ze_kernel_properties *ret);

/** `arguments` has the address of each argument of the call. */
typedef void eustall_ze_callback(void **arguments, int result, void *tracer_data, void **call_data);
#define EUSTALL_ZE_ARGUMENT(index, type) (*(__typeof__(type) *)arguments[index])
/** Defines a callback, in which `arguments`, `result` and `call_data` need not be used. */
#define EUSTALL_ZE_CALLBACK(name)                                                               \
	void name(__attribute__((unused)) void **arguments, __attribute__((unused)) int result, \
		  __attribute__((unused)) void *tracer_data,                                    \
		  __attribute__((unused)) void **call_data)

struct eustall_ze_call {
	/** Without "ze". NULL ends a list. */
	const char *name;
	/* Either may be NULL. */
	eustall_ze_callback *before;
	eustall_ze_callback *after;
};

/** Calls that this loader does not know are passed over. */
void eustall_ze_watch(void *layer, void *tracer, const struct eustall_ze_call *calls);
