// Global accesses are contiguous. The local load has a stride of 128 bytes: all lanes in one bank.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = 32, local_size_y = 32) in;
layout(push_constant) uniform P { uint n; } p;
shared float tile[32][32];

void main()
{
	uvec2 l = gl_LocalInvocationID.xy, g = gl_WorkGroupID.xy * 32;
	tile[l.y][l.x] = a[(g.y + l.y) * p.n + g.x + l.x];
	barrier();
	b[(g.x + l.y) * p.n + g.y + l.x] = tile[l.x][l.y];
}
