/* In each kernel, `marker` is only computed with. Every other argument reaches an address. */

kernel void eight(global float *out, global const float *a, global const float *b,
		  global const float *c, int count, int stride, float marker, long skip)
{
	size_t i = get_global_id(0);
	if (i < count)
		out[i + skip] = marker * a[i * stride] + b[i] * c[i];
}

struct view {
	ulong address;
	int stride;
	float marker;
	int width, height;
};

kernel void by_value(global float *out, struct view view, ulong end)
{
	size_t i = get_global_id(0);
	global float *item = (global float *)view.address + i * view.stride;
	if ((ulong)item < end && i < view.height)
		out[i * view.width] = view.marker * *item;
}

/* The compiler passes each member by itself, and takes none of them for a pointer. */
struct __attribute__((packed)) pieces {
	uint low, high;
	int count, rows, unused;
	ulong end;
};

kernel void in_pieces(global float *out, struct pieces pieces)
{
	size_t i = get_global_id(0);
	if (pieces.low % 4096 < i && pieces.high > i && i < pieces.count && i != pieces.rows &&
	    i < pieces.end)
		out[i] = 0;
}

kernel void local_arguments(global float *out, local char *first, local float4 *second)
{
	local float own[100];
	size_t i = get_local_id(0);
	own[i] = first[i] = second[i].x = out[i];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[i] = own[i ^ 1] + first[i ^ 1] + second[i ^ 1].x;
}

kernel void shape(global float *out)
{
	out[get_global_id(0) * get_global_size(0) + get_work_dim()] = 0;
}
