// All three accesses are contiguous.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint SCALE = 2;
layout(push_constant) uniform P { uint n; } p;

void main()
{
	uint i = gl_GlobalInvocationID.x;
	if (i < p.n)
		b[i] = float(SCALE) * a[i] + b[i];
}
