/* The calls of Linux's xe_drm.h by which a driver places and submits memory, up to the fields read.
 */
#pragma once

#include <stdint.h>
#include <sys/ioctl.h>

struct eustall_xe_mmap_offset {
	uint64_t extensions;
	uint32_t handle, flags;
	uint64_t offset;
	uint64_t rest[2];
};

struct eustall_xe_vm_create {
	uint64_t extensions;
	uint32_t flags, vm;
	uint64_t rest[2];
};

struct eustall_xe_vm_destroy {
	uint32_t vm;
	uint32_t rest[5];
};

enum {
	EUSTALL_XE_MAP,
	EUSTALL_XE_UNMAP,
	EUSTALL_XE_MAP_USER_MEMORY
};

struct eustall_xe_binding {
	uint64_t extensions;
	uint32_t handle, caching;
	uint64_t offset, size, address;
	uint32_t operation;
	uint32_t rest[9];
};

struct eustall_xe_vm_bind {
	uint64_t extensions;
	uint32_t vm, queue, pad, count;
	union {
		struct eustall_xe_binding one;
		const struct eustall_xe_binding *several;
	};
	uint64_t rest[4];
};

struct eustall_xe_exec {
	uint64_t extensions;
	uint32_t queue, sync_count;
	uint64_t syncs, address;
	uint16_t batch_count;
	uint16_t rest[11];
};

#define EUSTALL_XE_MMAP_OFFSET _IOWR('d', 0x42, struct eustall_xe_mmap_offset)
#define EUSTALL_XE_VM_CREATE _IOWR('d', 0x43, struct eustall_xe_vm_create)
#define EUSTALL_XE_VM_DESTROY _IOW('d', 0x44, struct eustall_xe_vm_destroy)
#define EUSTALL_XE_VM_BIND _IOW('d', 0x45, struct eustall_xe_vm_bind)
#define EUSTALL_XE_EXEC _IOW('d', 0x49, struct eustall_xe_exec)
