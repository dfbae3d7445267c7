/* Kernels whose true answers are known, to test the judge. It looks at their accesses to `a`. */
#define KERNEL(name) kernel void name(global float *out, global float *a, global int *data)
#define I get_global_id(0)

KERNEL(contiguous)
{
	out[I] = a[I + 1];
}

KERNEL(strided)
{
	out[I] = a[I * 32];
}

KERNEL(uniform)
{
	out[I] = a[data[get_group_id(0)]];
}

KERNEL(runs)
{
	out[I] = a[I / 8 * 64 + I % 8];
}

KERNEL(rows)
{
	out[I] = a[get_global_id(1) * 64 + I];
}

KERNEL(single)
{
	if (get_local_id(0) == 3)
		out[I] = a[I * 32];
}

KERNEL(by_index)
{
	out[I] = a[data[I]];
}

KERNEL(by_branch)
{
	int at = 2 * I;
	if (data[I] > 1000)
		at = 0;
	out[I] = a[at];
}

KERNEL(by_search)
{
	int at = 0;
	while (at < data[I])
		at++;
	out[I] = a[at];
}

KERNEL(ragged)
{
	for (int turn = 0; turn < data[I]; turn++)
		out[I] += a[turn * 64 + I];
}

KERNEL(repeats)
{
	for (int turn = 0; turn < 5; turn++)
		out[I] = 3 * a[I] + turn;
}

KERNEL(halves)
{
	for (int step = 32; step > 1; step /= 2)
		out[I] = a[I * step];
}

KERNEL(neighbours)
{
	out[I] = a[I] * a[0];
}

KERNEL(banks)
{
	local float tile[64 * 32];
	tile[I * 32] = 1;
	tile[I * 4] = 1;
}

KERNEL(component)
{
	((global float4 *)out)[I].y = ((global float4 *)a)[I].z;
}

KERNEL(atomic)
{
	atomic_inc(data);
}
