#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint terms; };
BUFFER(0, float, y);
BUFFER(1, float, x);
BUFFER(2, float, weights);

void main()
{
#if CURED
	float sum = y[ID.x];
	for (uint term = 0; term < terms; term++)
		sum += x[term * INVOCATIONS + ID.x] * weights[term];
	y[ID.x] = sum;
#else
	for (uint term = 0; term < terms; term++)
		y[ID.x] += x[term * INVOCATIONS + ID.x] * weights[term];
#endif
}
