// 64-bit pointers, from beyond the first 32 bytes of push constants.
// The load has a stride of 8 bytes.
#version 460
#extension GL_EXT_buffer_reference : require

layout(buffer_reference, std430) buffer Floats { float v[]; };
layout(binding = 3) uniform U { float scale; } u;
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uvec4 pad[4]; Floats from, to; uvec4 more[3]; } p;

void main()
{
	uint i = gl_LocalInvocationIndex + 64 * gl_WorkGroupID.x;
	uint from = p.pad[1].y + p.pad[2].z + p.pad[3].w + p.more[0].x + p.more[1].y;
	p.to.v[i + p.pad[0].x + p.more[2].w] = p.from.v[2 * i + from] * u.scale;
}
