// Rows of 16: a is the same for a row, b contiguous, the store contiguous.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(std430, binding = 2) buffer C { uint c[]; };
layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform P { uint n; } p;

void main()
{
	uint x = gl_GlobalInvocationID.x, y = gl_GlobalInvocationID.y;
	float sum = 0;
	for (uint k = 0; k < p.n; k++)
		sum += a[y * p.n + k] * b[k * p.n + x];
	c[y * p.n + x] = floatBitsToUint(sum);
}
