/* Two ways into a thread's own memory. Neither was ever run. */

/* An index that only the data knows keeps the array out of registers. */
kernel void private_array(global const int *keys, global float *out, int count)
{
	float bins[600];
	for (int i = 0; i < 600; i++)
		bins[i] = out[i];
	for (int i = 0; i < count; i++)
		bins[keys[i * get_global_size(0) + get_global_id(0)]] += 1;
	out[get_global_id(0)] = bins[keys[get_global_id(0)]];
}

/* 320 sums of 32 lanes take 640 registers, which no GPU has. */
__attribute__((intel_reqd_sub_group_size(32))) kernel void spills(global float *data, int count)
{
	float sums[320];
	global float *own = data + get_global_id(0);
#pragma unroll
	for (int i = 0; i < 320; i++)
		sums[i] = own[i * 32];
	for (int turn = 0; turn < count; turn++) {
		float factor = own[turn];
#pragma unroll
		for (int i = 0; i < 320; i++)
			sums[i] = sums[i] * factor + sums[(i + 1) % 320];
	}
#pragma unroll
	for (int i = 0; i < 320; i++)
		own[i * 32] = sums[i];
}
