/* Launches that leave lanes or threads idle. Most cures here change the launch alone. */
#include "common.h"

/* Equal code under two names, so that the two launches can be told apart. */
#define PAIR(cure, lanes, parameters, body) \
	LANES(lanes) kernel void cure##_flawed parameters { body; } \
	LANES(lanes) kernel void cure##_cured parameters { body; }

INLINE void double_all(global float *out, int count)
{
	for (int i = get_global_id(0); i < count; i += get_global_size(0))
		out[i] *= 2;
}

PAIR(whole_threads, 32, (global float *out, int count), double_all(out, count))
PAIR(choose_group_size, 32, (global float *out, int count), double_all(out, count))
PAIR(more_work_items, 32, (global float *out, int count), double_all(out, count))

/* The differences of neighbours. `shared` needs one element more than the group has work-items. */
INLINE void differences(global float *out, global const float *x, local float *shared)
{
	size_t i = get_global_id(0), item = get_local_id(0);
	shared[item + 1] = x[i + 1];
	if (!item)
		shared[0] = x[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = shared[item + 1] - shared[item];
}

PAIR(less_local_memory, 32, (global float *out, global const float *x, local float *shared),
     differences(out, x, shared))
PAIR(larger_groups, 16, (global float *out, global const float *x, local float *shared),
     differences(out, x, shared))

kernel void more_work_per_item_flawed(global float *out, float first, float step)
{
	int i = get_global_id(0);
	out[i] = first + step * i;
}

kernel void more_work_per_item_cured(global float *out, float first, float step, int count)
{
	for (int i = get_global_id(0); i < count; i += get_global_size(0))
		out[i] = first + step * i;
}
