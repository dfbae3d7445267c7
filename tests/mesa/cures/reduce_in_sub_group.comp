#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 512) in;
BUFFER(0, float, y);
BUFFER(1, float, x);
shared float sums[512];

void main()
{
#if CURED
	sums[gl_SubgroupID] = subgroupAdd(x[ID.x]);
	barrier();
	if (gl_SubgroupID != 0)
		return;
	float sum = 0;
	for (uint i = gl_SubgroupInvocationID; i < gl_NumSubgroups; i += gl_SubgroupSize)
		sum += sums[i];
	sum = subgroupAdd(sum);
#else
	sums[LOCAL_ID.x] = x[ID.x];
	for (uint half_way = 256; half_way > 0; half_way /= 2) {
		barrier();
		if (LOCAL_ID.x < half_way)
			sums[LOCAL_ID.x] += sums[LOCAL_ID.x + half_way];
	}
	float sum = LOCAL_ID.x == 0 ? sums[0] : 0;
#endif
	if (LOCAL_ID.x == 0)
		y[gl_WorkGroupID.x] = sum;
}
