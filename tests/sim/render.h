/* What a user-space driver such as Mesa needs of xe. Submitted work is never run. */
#pragma once

#include "sim.h"

enum sim_handle_kind {
	SIM_BUFFER,
	SIM_ADDRESS_SPACE,
	SIM_QUEUE,
	SIM_SYNCOBJ,
	SIM_HANDLE_KINDS
};

struct sim_object {
	bool exists;
	/* Of a buffer. */
	void *memory;
	size_t size_bytes;
	/* Of a sync object. */
	bool signaled;
	uint64_t point;
};

/* An open file of a device node. As in the kernel, each has handles of its own. */
struct sim_file {
	struct sim_file *next;
	struct sim_gpu *gpu;
	off_t mark;
	/* Counts the files of its GPU in this process. */
	uint64_t number;
	struct sim_handles {
		struct sim_object *objects;
		size_t capacity, first_free;
	} handles[SIM_HANDLE_KINDS];
};

/* file.c. A pointer to an object lasts until the next one is made, or the lock is left. */
struct sim_file *sim_file_of(struct sim_gpu *gpu, int fd);
/* Returns the lowest handle that is free. */
uint32_t sim_object_create(struct sim_file *file, enum sim_handle_kind kind,
			   struct sim_object object);
struct sim_object *sim_object_find(struct sim_file *file, enum sim_handle_kind kind,
				   uint64_t handle);
int sim_object_destroy(struct sim_file *file, enum sim_handle_kind kind, uint64_t handle);

/* syncobj.c. Point 0 is that of an object without a timeline. */
int sim_syncobj_signal(struct sim_file *file, uint64_t handle, uint64_t point);
int sim_syncobj_ioctl(struct sim_file *file, unsigned request, void *argument);
int sim_dma_buf_ioctl(unsigned request, void *argument);

/* render.c */
int sim_render_ioctl(struct sim_file *file, unsigned request, void *argument);
/* Puts the buffer that @offset stands for in place of the mapping at @address. */
int sim_render_map(struct sim_file *file, uint64_t offset, void *address, size_t size);
