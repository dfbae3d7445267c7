/* One kernel for each kind of message. They were compiled, and never run. */
#define SURFACE(pointer) pointer, 2 * size, size, 2 * size

/* Two loads of 2D blocks, a prefetch of one, a multiply and a store. */
__attribute__((intel_reqd_sub_group_size(16))) kernel void blocks(global ushort *a,
								  global ushort *b,
								  global float *c, int size)
{
	int2 place = (int2)(16 * get_group_id(0), 8 * get_group_id(1));
	short8 x;
	int8 y;
	intel_sub_group_2d_block_read_16b_8r16x1c(SURFACE(a), place, (private ushort *)&x);
	intel_sub_group_2d_block_read_transform_16b_16r16x1c(SURFACE(b), place, (private uint *)&y);
	intel_sub_group_2d_block_prefetch_16b_8r16x2c(SURFACE(a), place + 32);
	float8 sum = intel_sub_group_f16_f16_matrix_mad_k16(x, y, (float8)0);
	intel_sub_group_2d_block_write_32b_8r16x1c(SURFACE(c), place, (private uint *)&sum);
}

/* One load and one store of global memory. The array is stored to in one place, and read in one. */
kernel void private_array(global int *data)
{
	int squares[1000];
	__attribute__((opencl_unroll_hint(1))) for (int i = 0; i < 1000; i++)
		squares[i] = i * i + get_global_id(0);
	data[get_global_id(0)] = squares[data[get_global_id(0)]];
}

/* A store to local memory, a barrier, a load from there, and an atomic. */
kernel void shared(global int *counts)
{
	local int places[64];
	places[get_local_id(0)] = get_global_id(0);
	barrier(CLK_LOCAL_MEM_FENCE);
	atomic_inc(counts + places[get_local_id(0) ^ 1]);
}
