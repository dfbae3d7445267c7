#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint columns; };
BUFFER(0, float, y);
BUFFER(1, float, x);

void main()
{
	float sum = 0;
#if CURED
	uint row = gl_WorkGroupID.x * gl_NumSubgroups + gl_SubgroupID;
	for (uint column = gl_SubgroupInvocationID; column < columns; column += gl_SubgroupSize)
		sum += x[row * columns + column];
	sum = subgroupAdd(sum);
	if (subgroupElect())
		y[row] = sum;
#else
	for (uint column = 0; column < columns; column++)
		sum += x[ID.x * columns + column];
	y[ID.x] = sum;
#endif
}
