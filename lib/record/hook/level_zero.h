/* The little of Level Zero that the hook uses. tests/programs/abi.c checks it against the headers.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define EUSTALL_ZE_API_VERSION_1_0 0x10000
#define EUSTALL_ZE_TYPE_TRACER_DESC 1
#define EUSTALL_ZE_TYPE_DEVICE_PROPERTIES 3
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

struct eustall_ze_pci_properties {
	int type;
	void *next;
	uint32_t address[4];
	int64_t speed[2];
};

struct eustall_ze_device_properties {
	int type;
	void *next;
	uint8_t before[80];
	uint8_t uuid[16];
	char name[256];
};
