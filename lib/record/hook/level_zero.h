/* The little of Level Zero that the hook uses. tests/programs/abi.c checks it against the headers.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EUSTALL_ZE_API_VERSION_1_0 0x10000
#define EUSTALL_ZE_TYPE_TRACER_DESC 1
#define EUSTALL_ZE_TYPE_DEVICE_PROPERTIES 3
#define EUSTALL_ZE_TYPE_COMPUTE_PROPERTIES 4
#define EUSTALL_ZE_TYPE_HOST_MEMORY_DESC 0x16
#define EUSTALL_ZE_TYPE_KERNEL_PROPERTIES 0x1e
#define EUSTALL_ZE_TYPE_DEVICE_PROPERTIES_1_2 0x20006
#define EUSTALL_ZE_TYPE_MUTABLE_ARGUMENT 0x20019
#define EUSTALL_ZE_TYPE_MUTABLE_GROUP_COUNT 0x2001a
#define EUSTALL_ZE_TYPE_MUTABLE_GROUP_SIZE 0x2001b
#define EUSTALL_ZE_TYPE_MUTABLE_GLOBAL_OFFSET 0x2001c
#define EUSTALL_ZE_HANDLE_KERNEL 11
#define EUSTALL_ZE_QUEUE_IN_ORDER 2
#define EUSTALL_ZE_QUEUE_SYNCHRONOUS 1
#define EUSTALL_ZE_TYPE_PCI_PROPERTIES 0x10008
#define EUSTALL_ZE_DEBUG_INFO_ELF_DWARF 0

/* A callback gets the address of each argument of the call. */
struct eustall_ze_create_params {
	void **context;
	void **device;
	const void **description;
	void ***module;
};

struct eustall_ze_destroy_params {
	void **module;
};

struct eustall_ze_callbacks {
	void *before[78];
	void (*module_create)(struct eustall_ze_create_params *, int result, void *, void **);
	void (*module_destroy)(struct eustall_ze_destroy_params *, int result, void *, void **);
	/** 40 are used; the rest is room for a layer that reads a longer table. */
	void *after[176];
};

struct eustall_ze_tracer_desc {
	int type;
	const void *next;
	void *user_data;
};

struct eustall_ze_tracer_table {
	int (*create)(const struct eustall_ze_tracer_desc *, void **tracer);
	int (*destroy)(void *tracer);
	int (*set_prologues)(void *tracer, struct eustall_ze_callbacks *);
	int (*set_epilogues)(void *tracer, struct eustall_ze_callbacks *);
	int (*set_enabled)(void *tracer, uint8_t enabled);
	void *room_to_grow[16];
};

typedef int eustall_ze_argument_setter(void *kernel, uint32_t index, size_t size,
				       const void *value);

/** Only its start. */
struct eustall_ze_kernel_table {
	void *before[6];
	eustall_ze_argument_setter *set_argument;
};

struct eustall_ze_pci_properties {
	int type;
	void *next;
	uint32_t address[4];
	int64_t speed[2];
};

struct eustall_ze_device_properties {
	int type;
	void *next;
	uint8_t before[64];
	/** In Hz, if asked for with the type of version 1.2. */
	uint64_t timer_resolution;
	uint32_t timestamp_bits;
	uint32_t kernel_timestamp_bits;
	uint8_t uuid[16];
	char name[256];
};

struct eustall_ze_compute_properties {
	int type;
	void *next;
	uint32_t before[7];
	uint32_t local_memory_bytes;
	uint32_t after[9];
};

struct eustall_ze_kernel_properties {
	int type;
	void *next;
	uint32_t argument_count;
	uint32_t required_group_size[3];
	uint32_t between[4];
	uint32_t local_memory_bytes;
	uint32_t after[10];
};

struct eustall_ze_kernel_desc {
	int type;
	const void *next;
	uint32_t flags;
	const char *name;
};

struct eustall_ze_queue_desc {
	int type;
	const void *next;
	uint32_t ordinal, index, flags;
	int mode, priority;
};

/** How every change to a mutable command begins. */
struct eustall_ze_mutation {
	int type;
	const struct eustall_ze_mutation *next;
	uint64_t command;
};

struct eustall_ze_memory_desc {
	int type;
	const void *next;
	uint32_t flags;
};
