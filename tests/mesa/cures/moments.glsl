// The sums of the first COUNT powers of each column. EACH_POWER is a loop over them.
layout(local_size_x = 64) in;
layout(push_constant) uniform Constants { uint rows; };
BUFFER(0, float, y);
BUFFER(1, float, x);

void main()
{
	float sums[COUNT];
	EACH_POWER(k, COUNT)
		sums[k] = 0;
	for (uint row = 0; row < rows; row++) {
		float value = x[row * INVOCATIONS + ID.x], power = 1;
		EACH_POWER(k, COUNT)
			sums[k] += power *= value;
	}
	EACH_POWER(k, COUNT)
		y[k * INVOCATIONS + ID.x] = sums[k];
}
