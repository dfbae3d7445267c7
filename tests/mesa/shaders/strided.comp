// The load has a stride of 64 bytes; the store is contiguous.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = 64) in;

void main()
{
	uint i = gl_GlobalInvocationID.x;
	b[i] = a[i * 16];
}
