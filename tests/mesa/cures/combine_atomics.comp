#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
BUFFER(0, int, total);
BUFFER(1, int, x);
shared int sums[16];

void main()
{
#if CURED
	sums[gl_SubgroupID] = subgroupAdd(x[ID.x]);
	barrier();
	int sum = subgroupAdd(LOCAL_ID.x < gl_NumSubgroups ? sums[LOCAL_ID.x] : 0);
	if (LOCAL_ID.x == 0)
		atomicAdd(total[0], sum);
#else
	atomicAdd(total[0], x[ID.x]);
#endif
}
