/* xe's buffers, address spaces, queues and submissions. */
#include "render.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define DRM_GEM_CLOSE 0x40086409
#define DRM_GET_CAP 0xC010640C
#define DRM_AUTH_MAGIC 0x40046411
#define XE_GEM_CREATE 0xC0386441
#define XE_GEM_MMAP_OFFSET 0xC0286442
#define XE_VM_CREATE 0xC0206443
#define XE_VM_DESTROY 0x40186444
#define XE_VM_BIND 0x40886445
#define XE_EXEC_QUEUE_CREATE 0xC0306446
#define XE_EXEC_QUEUE_DESTROY 0x40186447
#define XE_EXEC_QUEUE_GET_PROPERTY 0xC0286448
#define XE_EXEC 0x40386449

enum {
	CAP_PRIME = 5,
	CAP_SYNCOBJ = 0x13,
	CAP_SYNCOBJ_TIMELINE = 0x14,
};

enum {
	SYNC_BYTES = 48,
	SYNC_TIMELINE = 1,
	SYNC_USER_FENCE = 2,
	SYNC_SIGNAL = 1,
};

static int get_capability(void *argument)
{
	uint64_t capability = sim_load(argument, 0, 8);
	if (capability != CAP_PRIME && capability != CAP_SYNCOBJ &&
	    capability != CAP_SYNCOBJ_TIMELINE)
		return -EINVAL;
	sim_store(argument, 8, 8, capability == CAP_PRIME ? 3 : 1);
	return 0;
}

static int create_buffer(struct sim_file *file, void *argument)
{
	struct sim_object buffer = { .size_bytes = sim_load(argument, 8, 8) };
	buffer.memory = mmap(NULL, buffer.size_bytes, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	if (buffer.memory == MAP_FAILED)
		return -errno;
	sim_store(argument, 28, 4, sim_object_create(file, SIM_BUFFER, buffer));
	return 0;
}

/* The program's own mappings keep the memory, as they would keep a real buffer. */
static int close_buffer(struct sim_file *file, uint64_t handle)
{
	const struct sim_object *buffer = sim_object_find(file, SIM_BUFFER, handle);
	if (!buffer)
		return -EINVAL;
	munmap(buffer->memory, buffer->size_bytes);
	return sim_object_destroy(file, SIM_BUFFER, handle);
}

/* The offset for mmap only names a buffer, among all those of one GPU. */
static uint64_t offset_of(const struct sim_file *file, uint64_t handle)
{
	return (file->number + 1) << 44 | handle << 12;
}

static int get_offset(struct sim_file *file, void *argument)
{
	uint64_t handle = sim_load(argument, 8, 4);
	if (!sim_object_find(file, SIM_BUFFER, handle))
		return -ENOENT;
	sim_store(argument, 16, 8, offset_of(file, handle));
	return 0;
}

int sim_render_map(struct sim_file *file, uint64_t offset, void *address, size_t size)
{
	uint32_t handle = (uint32_t)(offset >> 12);
	const struct sim_object *buffer = sim_object_find(file, SIM_BUFFER, handle);
	if (!buffer || offset != offset_of(file, handle) || size > buffer->size_bytes)
		return -EINVAL;
	/* With an old size of 0, this maps the same pages a second time. */
	void *mapped = mremap(buffer->memory, 0, size, MREMAP_MAYMOVE | MREMAP_FIXED, address);
	return mapped == MAP_FAILED ? -errno : 0;
}

static int create_plain(struct sim_file *file, enum sim_handle_kind kind, void *argument,
			size_t handle_offset)
{
	sim_store(argument, handle_offset, 4,
		  sim_object_create(file, kind, (struct sim_object){ 0 }));
	return 0;
}

/* The count of syncs is at @offset, and the pointer to them follows it. */
static int signal_syncs(struct sim_file *file, const void *argument, size_t offset)
{
	const uint8_t *sync = sim_load_pointer(argument, offset + 4);
	for (uint64_t left = sim_load(argument, offset, 4); left; left--, sync += SYNC_BYTES) {
		uint64_t type = sim_load(sync, 8, 4);
		if (type == SYNC_USER_FENCE)
			return -EOPNOTSUPP;
		if (!(sim_load(sync, 12, 4) & SYNC_SIGNAL))
			continue;
		int error = sim_syncobj_signal(file, sim_load(sync, 16, 4),
					       type == SYNC_TIMELINE ? sim_load(sync, 24, 8) : 0);
		if (error)
			return error;
	}
	return 0;
}

static int open_pipe(const char *name, int flags)
{
	char path[PATH_MAX];
	sim_path(path, "%s/%s", sim.directory, name);
	int fd = open(path, flags | O_CLOEXEC);
	if (fd < 0)
		sim_die("cannot open %s: %s", path, strerror(errno));
	return fd;
}

/* The test plays the GPU meanwhile, so that its samples come while the code is in use. */
static void hold_submission(const struct sim_gpu *gpu)
{
	int submitted = open_pipe("submitted", O_WRONLY);
	int finished = open_pipe("finished", O_RDONLY);
	uint8_t byte = (uint8_t)gpu->index;
	if (write(submitted, &byte, 1) != 1 || TEMP_FAILURE_RETRY(read(finished, &byte, 1)) != 1)
		sim_die("nobody finishes the submission");
	close(submitted);
	close(finished);
}

static int submit(struct sim_file *file, const void *argument)
{
	if (!sim_object_find(file, SIM_QUEUE, sim_load(argument, 8, 4)))
		return -ENOENT;
	bool has_batch = sim_load(argument, 32, 2);
	if (has_batch && sim_flag(sim.scenario, "hold_submissions", false))
		hold_submission(file->gpu);
	return signal_syncs(file, argument, 12);
}

int sim_render_ioctl(struct sim_file *file, unsigned request, void *argument)
{
	switch (request) {
	case DRM_GET_CAP:
		return get_capability(argument);
	case DRM_AUTH_MAGIC:
		/* Any other answer makes Mesa take itself for the display's master. */
		return -EACCES;
	case XE_GEM_CREATE:
		return create_buffer(file, argument);
	case DRM_GEM_CLOSE:
		return close_buffer(file, sim_load(argument, 0, 4));
	case XE_GEM_MMAP_OFFSET:
		return get_offset(file, argument);
	case XE_VM_CREATE:
		return create_plain(file, SIM_ADDRESS_SPACE, argument, 12);
	case XE_VM_DESTROY:
		return sim_object_destroy(file, SIM_ADDRESS_SPACE, sim_load(argument, 0, 4));
	case XE_VM_BIND:
		if (!sim_object_find(file, SIM_ADDRESS_SPACE, sim_load(argument, 8, 4)))
			return -EINVAL;
		return signal_syncs(file, argument, 108);
	case XE_EXEC_QUEUE_CREATE:
		return create_plain(file, SIM_QUEUE, argument, 20);
	case XE_EXEC_QUEUE_DESTROY:
		return sim_object_destroy(file, SIM_QUEUE, sim_load(argument, 0, 4));
	case XE_EXEC_QUEUE_GET_PROPERTY:
		/* The only property is whether the queue was banned. */
		sim_store(argument, 16, 8, 0);
		return sim_object_find(file, SIM_QUEUE, sim_load(argument, 8, 4)) ? 0 : -ENOENT;
	case XE_EXEC:
		return submit(file, argument);
	default:
		return sim_syncobj_ioctl(file, request, argument);
	}
}
