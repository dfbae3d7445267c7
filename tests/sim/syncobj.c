/* DRM's sync objects. Work ends when it is submitted, so each fence is born signaled. */
#include "render.h"

#include <errno.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define DMA_BUF_EXPORT_SYNC_FILE 0xC0086202
#define DMA_BUF_IMPORT_SYNC_FILE 0x40086203

/* Their arguments have grown over time, so DRM knows these by their numbers alone. */
enum {
	SYNCOBJ_CREATE = 0xBF,
	SYNCOBJ_DESTROY = 0xC0,
	SYNCOBJ_HANDLE_TO_FD = 0xC1,
	SYNCOBJ_FD_TO_HANDLE = 0xC2,
	SYNCOBJ_WAIT = 0xC3,
	SYNCOBJ_RESET = 0xC4,
	SYNCOBJ_SIGNAL = 0xC5,
	SYNCOBJ_TIMELINE_WAIT = 0xCA,
	SYNCOBJ_QUERY = 0xCB,
	SYNCOBJ_TRANSFER = 0xCC,
	SYNCOBJ_TIMELINE_SIGNAL = 0xCD,
};

enum {
	CREATE_SIGNALED = 1,
	AS_SYNC_FILE = 1,
	WAIT_ALL = 1,
	WAIT_FOR_SUBMIT = 2,
	WAIT_AVAILABLE = 4,
};

struct list {
	const uint32_t *handles;
	/* NULL if they are all 0. */
	uint64_t *points;
	size_t count;
};

int sim_syncobj_signal(struct sim_file *file, uint64_t handle, uint64_t point)
{
	struct sim_object *object = sim_object_find(file, SIM_SYNCOBJ, handle);
	if (!object)
		return -ENOENT;
	object->signaled = true;
	if (!point || point > object->point)
		object->point = point;
	return 0;
}

static struct list read_list(const void *argument, bool has_points, size_t count_offset)
{
	return (struct list){ .handles = sim_load_pointer(argument, 0),
			      .points = has_points ? sim_load_pointer(argument, 8) : NULL,
			      .count = sim_load(argument, count_offset, 4) };
}

static int apply_to_each(struct sim_file *file, unsigned number, struct list list)
{
	for (size_t i = 0; i < list.count; i++) {
		struct sim_object *object = sim_object_find(file, SIM_SYNCOBJ, list.handles[i]);
		if (!object)
			return -ENOENT;
		if (number == SYNCOBJ_RESET)
			*object = (struct sim_object){ .exists = true };
		else if (number != SYNCOBJ_QUERY)
			sim_syncobj_signal(file, list.handles[i], list.points ? list.points[i] : 0);
		else if (list.points)
			list.points[i] = object->point;
	}
	return 0;
}

/* Returns how many have reached their points. */
static int count_reached(struct sim_file *file, struct list list, size_t *first_ret)
{
	int reached = 0;
	for (size_t i = 0; i < list.count; i++) {
		const struct sim_object *object =
			sim_object_find(file, SIM_SYNCOBJ, list.handles[i]);
		if (!object)
			return -ENOENT;
		if (object->signaled && (!list.points || object->point >= list.points[i]) &&
		    !reached++)
			*first_ret = i;
	}
	return reached;
}

static int wait_for(struct sim_file *file, void *argument, bool has_points)
{
	size_t rest = has_points ? 16 : 8;
	struct list list = read_list(argument, has_points, rest + 8);
	int64_t deadline_ns = (int64_t)sim_load(argument, rest, 8);
	uint64_t flags = sim_load(argument, rest + 12, 4);
	for (;;) {
		size_t first = 0;
		int reached = count_reached(file, list, &first);
		if (reached < 0)
			return reached;
		if ((size_t)reached == list.count || (reached && !(flags & WAIT_ALL))) {
			sim_store(argument, rest + 16, 4, first);
			return 0;
		}
		if (!(flags & (WAIT_FOR_SUBMIT | WAIT_AVAILABLE)))
			return -EINVAL;
		if ((int64_t)sim_now_ns() >= deadline_ns)
			return -ETIME;
		/* Another thread may yet submit the work. */
		sim_leave();
		usleep(200);
		sim_enter();
	}
}

static int export_sync_file(void *argument, size_t fd_offset)
{
	int fd = eventfd(1, EFD_CLOEXEC);
	sim_store(argument, fd_offset, 4, (uint64_t)fd);
	return fd < 0 ? -errno : 0;
}

int sim_dma_buf_ioctl(unsigned request, void *argument)
{
	if (request == DMA_BUF_EXPORT_SYNC_FILE)
		return export_sync_file(argument, 4);
	return request == DMA_BUF_IMPORT_SYNC_FILE ? 0 : -EBADF;
}

int sim_syncobj_ioctl(struct sim_file *file, unsigned request, void *argument)
{
	unsigned number = _IOC_NR(request);
	switch (number) {
	case SYNCOBJ_CREATE: {
		struct sim_object object = { .signaled =
						     sim_load(argument, 4, 4) & CREATE_SIGNALED };
		sim_store(argument, 0, 4, sim_object_create(file, SIM_SYNCOBJ, object));
		return 0;
	}
	case SYNCOBJ_DESTROY:
		return sim_object_destroy(file, SIM_SYNCOBJ, sim_load(argument, 0, 4));
	case SYNCOBJ_HANDLE_TO_FD:
	case SYNCOBJ_FD_TO_HANDLE:
		/* The objects themselves cannot be shared. */
		if (!(sim_load(argument, 4, 4) & AS_SYNC_FILE))
			return -EOPNOTSUPP;
		return number == SYNCOBJ_HANDLE_TO_FD
			       ? export_sync_file(argument, 8)
			       : sim_syncobj_signal(file, sim_load(argument, 0, 4), 0);
	case SYNCOBJ_WAIT:
	case SYNCOBJ_TIMELINE_WAIT:
		return wait_for(file, argument, number == SYNCOBJ_TIMELINE_WAIT);
	case SYNCOBJ_RESET:
	case SYNCOBJ_SIGNAL:
		return apply_to_each(file, number, read_list(argument, false, 8));
	case SYNCOBJ_QUERY:
	case SYNCOBJ_TIMELINE_SIGNAL:
		return apply_to_each(file, number, read_list(argument, true, 16));
	case SYNCOBJ_TRANSFER:
		return sim_syncobj_signal(file, sim_load(argument, 4, 4),
					  sim_load(argument, 16, 8));
	default:
		return -ENOTTY;
	}
}
