/* Open files of the device nodes, and their handles. */
#include "render.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct sim_file *files;

/* Nobody reads a node, so its position is free to mark the open file. Duplicates share that. */
struct sim_file *sim_file_of(struct sim_gpu *gpu, int fd)
{
	off_t mark = lseek(fd, 0, SEEK_CUR);
	uint64_t number = 0;
	for (struct sim_file *file = files; file; file = file->next) {
		if (file->gpu == gpu && file->mark == mark)
			return file;
		number += file->gpu == gpu;
	}
	if (!mark)
		mark = lseek(fd, (off_t)getpid() << 16 | (off_t)number, SEEK_SET);
	if (mark < 0)
		sim_die("cannot mark an open file: %s", strerror(errno));

	struct sim_file *file = sim_alloc(1, sizeof(*file));
	*file = (struct sim_file){ .next = files, .gpu = gpu, .mark = mark, .number = number };
	files = file;
	return file;
}

static void grow(struct sim_handles *handles)
{
	size_t capacity = 2 * handles->capacity + 16;
	struct sim_object *objects = sim_alloc(capacity, sizeof(*objects));
	if (handles->objects)
		memcpy(objects, handles->objects, handles->capacity * sizeof(*objects));
	free(handles->objects);
	handles->objects = objects;
	handles->capacity = capacity;
}

uint32_t sim_object_create(struct sim_file *file, enum sim_handle_kind kind,
			   struct sim_object object)
{
	struct sim_handles *handles = &file->handles[kind];
	size_t index = handles->first_free;
	while (index < handles->capacity && handles->objects[index].exists)
		index++;
	if (index == handles->capacity)
		grow(handles);
	object.exists = true;
	handles->objects[index] = object;
	handles->first_free = index + 1;
	return (uint32_t)index + 1;
}

struct sim_object *sim_object_find(struct sim_file *file, enum sim_handle_kind kind,
				   uint64_t handle)
{
	struct sim_handles *handles = &file->handles[kind];
	if (!handle || handle > handles->capacity || !handles->objects[handle - 1].exists)
		return NULL;
	return &handles->objects[handle - 1];
}

int sim_object_destroy(struct sim_file *file, enum sim_handle_kind kind, uint64_t handle)
{
	struct sim_object *object = sim_object_find(file, kind, handle);
	if (!object)
		return -ENOENT;
	object->exists = false;
	file->handles[kind].first_free = sim_min(file->handles[kind].first_free, handle - 1);
	return 0;
}
