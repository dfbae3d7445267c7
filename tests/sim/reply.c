/*
 * What the drivers' ioctls have in common. Fields are reached by offset and size rather than
 * through structures, so that a wrong structure in the product shows.
 */
#include "sim.h"

#include <errno.h>
#include <string.h>

#define DRM_VERSION 0xC0406400

uint64_t sim_load(const void *base, size_t offset, size_t size)
{
	uint64_t value = 0;
	for (size_t i = 0; i < size; i++)
		value |= (uint64_t)((const uint8_t *)base)[offset + i] << 8 * i;
	return value;
}

void *sim_load_pointer(const void *base, size_t offset)
{
	void *pointer;
	memcpy(&pointer, (const uint8_t *)base + offset, sizeof(pointer));
	return pointer;
}

void sim_store(void *base, size_t offset, size_t size, uint64_t value)
{
	for (size_t i = 0; i < size; i++, value >>= 8)
		((uint8_t *)base)[offset + i] = (uint8_t)value;
}

bool sim_is_zero(const void *base, size_t offset, size_t size)
{
	for (size_t i = 0; i < size; i++) {
		if (sim_load(base, offset + i, 1))
			return false;
	}
	return true;
}

void sim_reply_add(struct sim_reply *reply, size_t size, uint64_t value)
{
	if (reply->size + size > sizeof(reply->bytes))
		sim_die("the reply to a query is too long");
	sim_store(reply->bytes, reply->size, size, value);
	reply->size += size;
}

void sim_reply_hwconfig(struct sim_reply *reply, const struct sim_gpu *gpu)
{
	if (!gpu->threads_per_eu)
		return;
	/* Key, length, values. The second entry trips a reader that assumes one value per key. */
	const unsigned words[] = {
		1,
		1,
		gpu->slices,
		9,
		2,
		15,
		15,
		2,
		1,
		gpu->slices * gpu->subslices_per_slice,
		3,
		1,
		gpu->eus_per_core,
		15,
		1,
		gpu->threads_per_eu,
		73,
		1,
		gpu->local_memory_kib,
	};
	for (size_t i = 0; i < SIM_COUNT(words); i++)
		sim_reply_add(reply, 4, words[i]);
}

static void copy_version_string(void *version, size_t offset, const char *text)
{
	char *buffer = sim_load_pointer(version, offset + 8);
	for (size_t i = 0; buffer && text[i] && i < sim_load(version, offset, 8); i++)
		buffer[i] = text[i];
	sim_store(version, offset, 8, strlen(text));
}

static int get_version(const struct sim_gpu *gpu, void *version)
{
	sim_store(version, 0, 4, 1);
	sim_store(version, 4, 4, gpu->driver == SIM_XE ? 1 : 6);
	sim_store(version, 8, 4, 0);
	copy_version_string(version, 16, gpu->driver_name);
	copy_version_string(version, 32, "0");
	copy_version_string(version, 48, "Simulated GPU");
	return 0;
}

int sim_drm_ioctl(struct sim_gpu *gpu, int fd, unsigned request, void *argument)
{
	if (sim_state(gpu, "unplugged"))
		return -ENODEV;
	if (gpu->driver == SIM_XE && sim_state(gpu, "wedged"))
		return -ECANCELED;
	/* The size of the argument is part of the request number. */
	if (!argument && request >> 16)
		return -EFAULT;
	if (request == DRM_VERSION)
		return get_version(gpu, argument);

	int result = -ENOTTY;
	if (gpu->driver == SIM_XE)
		result = sim_xe_ioctl(gpu, fd, request, argument);
	else if (gpu->driver != SIM_FOREIGN)
		result = sim_i915_ioctl(gpu, request, argument);
	if (result != -ENOTTY)
		return result;

	/* On a real machine the same number would have done something else. */
	sim_log_forbidden("ioctl of another driver");
	return -EINVAL;
}
