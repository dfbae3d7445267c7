// In a loop, c is read contiguously and a at loaded indexes. Then an atomic on one address.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 2) buffer C { uint c[]; };
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint n; } p;

void main()
{
	uint i = gl_GlobalInvocationID.x;
	float sum = 0;
	for (uint k = 0; k < p.n; k++) {
		float x = a[c[k * 4096 + i]];
		if (x < 0)
			break;
		sum += sqrt(x);
	}
	atomicAdd(c[0], uint(sum));
}
