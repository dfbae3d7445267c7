/* Loads and stores of global memory. */
#include "common.h"

kernel void wider_access_flawed(global half *out, global const half *x)
{
	size_t i = get_global_id(0);
	out[i] = x[i] + x[i];
}

kernel void wider_access_cured(global half8 *out, global const half8 *x)
{
	size_t i = get_global_id(0);
	out[i] = x[i] + x[i];
}

/* The count is a multiple of 4, which the compiler cannot know. */
kernel void join_pieces_flawed(global float *out, global const float *x, int count)
{
	int first = 4 * get_global_id(0);
	EACH(i, 4)
		if (first + i < count)
			out[first + i] = 2 * x[first + i];
}

kernel void join_pieces_cured(global float4 *out, global const float4 *x, int count)
{
	int i = get_global_id(0);
	if (4 * i < count)
		out[i] = 2 * x[i];
}

/* Rows of 4-bit weights times a vector. Two lanes share each record of 18 bytes. */
struct record {
	half scale;
	ushort nibbles[8];
};

INLINE float dot8(uint word, global const half *v)
{
	float8 w = convert_float8((uint8)word >> (uint8)(0, 4, 8, 12, 16, 20, 24, 28) & 15) - 8;
	float8 product = w * convert_float8(*(global const half8 *)v);
	return dot(product.lo + product.hi, (float4)1);
}

LANES(16) kernel void split_records_flawed(global float *out, global const struct record *w,
					   global const half *v, int count)
{
	int row = get_group_id(0), lane = get_local_id(0);
	float sum = 0;
	ROLLED for (int i = lane; i < 2 * count; i += 16) {
		global const struct record *record = &w[row * count + i / 2];
		global const ushort *part = record->nibbles + 4 * (i % 2);
		uint2 words = { part[0] | part[1] << 16, part[2] | part[3] << 16 };
		sum += record->scale * (dot8(words.x, v + 16 * i) + dot8(words.y, v + 16 * i + 8));
	}
	sum = sub_group_reduce_add(sum);
	if (!lane)
		out[row] = sum;
}

LANES(16) kernel void split_records_cured(global float *out, global const half *scales,
					  global const uint2 *nibbles, global const half *v, int count)
{
	int row = get_group_id(0), lane = get_local_id(0);
	float sum = 0;
	ROLLED for (int i = lane; i < 2 * count; i += 16) {
		float scale = scales[row * count + i / 2];
		uint2 words = nibbles[2 * row * count + i];
		sum += scale * (dot8(words.x, v + 16 * i) + dot8(words.y, v + 16 * i + 8));
	}
	sum = sub_group_reduce_add(sum);
	if (!lane)
		out[row] = sum;
}

struct particle {
	float position[3], velocity[3], charge, mass;
};

kernel void structure_of_arrays_flawed(global float *out, global const struct particle *particles)
{
	size_t i = get_global_id(0);
	out[i] = 9.81f * particles[i].mass;
}

kernel void structure_of_arrays_cured(global float *out, global const float *masses)
{
	size_t i = get_global_id(0);
	out[i] = 9.81f * masses[i];
}

kernel void swap_indices_flawed(global float *out, global const float *x, int side)
{
	int row = get_global_id(0), column = get_global_id(1);
	out[row * side + column] = 2 * x[row * side + column];
}

kernel void swap_indices_cured(global float *out, global const float *x, int side)
{
	int row = get_global_id(1), column = get_global_id(0);
	out[row * side + column] = 2 * x[row * side + column];
}

kernel void transpose_in_local_memory_flawed(global float *out, global const float *x, int side)
{
	int row = get_global_id(1), column = get_global_id(0);
	out[row * side + column] = x[column * side + row];
}

kernel void transpose_in_local_memory_cured(global float *out, global const float *x, int side)
{
	local float tile[16][17];
	int top = 16 * get_group_id(1), left = 16 * get_group_id(0);
	int row = get_local_id(1), column = get_local_id(0);
	tile[row][column] = x[(left + row) * side + top + column];
	barrier(CLK_LOCAL_MEM_FENCE);
	out[(top + row) * side + left + column] = tile[column][row];
}

kernel void sub_group_per_row_flawed(global float *out, global const float *x, int columns)
{
	int row = get_global_id(0);
	float sum = 0;
	for (int column = 0; column < columns; column++)
		sum += x[row * columns + column];
	out[row] = sum;
}

LANES(16) kernel void sub_group_per_row_cured(global float *out, global const float *x, int columns)
{
	int row = get_global_id(0) / 16, lane = get_sub_group_local_id();
	float sum = 0;
	for (int column = lane; column < columns; column += 16)
		sum += x[row * columns + column];
	sum = sub_group_reduce_add(sum);
	if (!lane)
		out[row] = sum;
}

/* For all that the compiler knows, a store to `out` changes `rates`. */
kernel void hoist_load_flawed(global float *out, global const float *rates, int steps)
{
	int i = get_global_id(0), count = get_global_size(0);
	for (int step = 0; step < steps; step++)
		out[step * count + i] = step * rates[i];
}

kernel void hoist_load_cured(global float *out, global const float *rates, int steps)
{
	int i = get_global_id(0), count = get_global_size(0);
	float rate = rates[i];
	for (int step = 0; step < steps; step++)
		out[step * count + i] = step * rate;
}

kernel void sum_in_variable_flawed(global float *out, global const float *x,
				   global const float *weights, int terms)
{
	int i = get_global_id(0), count = get_global_size(0);
	for (int term = 0; term < terms; term++)
		out[i] += x[term * count + i] * weights[term];
}

kernel void sum_in_variable_cured(global float *out, global const float *x,
				  global const float *weights, int terms)
{
	int i = get_global_id(0), count = get_global_size(0);
	float sum = out[i];
	for (int term = 0; term < terms; term++)
		sum += x[term * count + i] * weights[term];
	out[i] = sum;
}

kernel void tile_in_local_memory_flawed(global float *out, global const float *a,
					global const float *b, int side)
{
	int row = get_global_id(1), column = get_global_id(0);
	float sum = 0;
	for (int k = 0; k < side; k++)
		sum += a[row * side + k] * b[k * side + column];
	out[row * side + column] = sum;
}

kernel void tile_in_local_memory_cured(global float *out, global const float *a,
				       global const float *b, int side)
{
	local float left[16][16], right[16][16];
	int row = get_global_id(1), column = get_global_id(0);
	int y = get_local_id(1), x = get_local_id(0);
	float sum = 0;
	for (int first = 0; first < side; first += 16) {
		left[y][x] = a[row * side + first + x];
		right[y][x] = b[(first + y) * side + column];
		barrier(CLK_LOCAL_MEM_FENCE);
		EACH(k, 16)
			sum += left[y][k] * right[k][x];
		barrier(CLK_LOCAL_MEM_FENCE);
	}
	out[row * side + column] = sum;
}

/* One step of a decay, which is launched 64 times, against all of them fused. */
kernel void move_fewer_bytes_flawed(global float4 *out, float factor, int count)
{
	for (int i = get_global_id(0); i < count; i += get_global_size(0))
		out[i] = factor * out[i] + 1;
}

kernel void move_fewer_bytes_cured(global float4 *out, float factor, int count)
{
	for (int i = get_global_id(0); i < count; i += get_global_size(0)) {
		float4 value = out[i];
		EACH(step, 64)
			value = factor * value + 1;
		out[i] = value;
	}
}
