/* before.cl, once its kernels have been edited. */
#define ROLLED __attribute__((opencl_unroll_hint(1)))

kernel void row_sums(global float *y, global const float *m, int terms)
{
	size_t row = get_global_id(0) >> 5;
	float part = 0;
	global const float *start = m + row * terms;
	int lane = get_local_id(0) & 31;
	ROLLED for (int c = lane; c < terms; c += 32)
		part += start[c];
	y[row] = sub_group_reduce_add(part);
}

__attribute__((intel_reqd_sub_group_size(16)))
kernel void sums(global float *y, global const float *m, int terms)
{
	float total = 0;
	ROLLED for (int t = 0; t < terms; t++)
		total += m[t * get_global_size(0) + get_global_id(0)];
	y[get_global_id(0)] = total;
}

kernel void swapped(global float *out, global const float *a, int n)
{
	int row = get_global_id(1), column = get_global_id(0);
	out[row * n + column] = 2 * a[row * n + column];
}

kernel void reindexed(global float *out, global const float *a, global const float *b, int n)
{
	int k = get_global_id(0);
	out[k] = a[k] + b[k] * b[k + n];
}

kernel void new_end(global float *out, global const float *x, int turns)
{
	float best = 0;
	ROLLED for (int turn = 0; turn < turns; turn++)
		if (x[turn * 1024 + get_global_id(0)] > best)
			best = 2 * best + 1;
	out[get_global_id(0)] = best * best;
}

kernel void untouched(global float *out, global const float *x, int step)
{
	out[get_global_id(0)] = x[get_global_id(0) * step];
}

kernel void padded(global float *out, global const float *x, int n)
{
	local float tile[32][33];
	tile[get_local_id(1)][get_local_id(0)] = x[get_global_id(0)];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[get_global_id(0)] = tile[get_local_id(0)][get_local_id(1)];
}
