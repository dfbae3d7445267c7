#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Each workgroup integrates a cubic.
layout(local_size_x = 32) in;
layout(push_constant) uniform Constants { uint steps; };
BUFFER(0, float, y);
BUFFER(1, vec4, cubics);

float cubic(vec4 factors, float x)
{
	return ((factors.w * x + factors.z) * x + factors.y) * x + factors.x;
}

void main()
{
	vec4 factors = cubics[gl_WorkGroupID.x];
	float width = 1.0 / steps, sum = 0;
#if CURED
	for (uint i = LOCAL_ID.x; i < steps; i += 32)
		sum += cubic(factors, width * i);
	sum = subgroupAdd(sum);
#else
	if (LOCAL_ID.x == 0)
		for (uint i = 0; i < steps; i++)
			sum += cubic(factors, width * i);
#endif
	if (LOCAL_ID.x == 0)
		y[gl_WorkGroupID.x] = width * sum;
}
