#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
#if CURED
BUFFER(0, vec4, y);
BUFFER(1, vec4, x);
#else
BUFFER(0, float, y);
BUFFER(1, float, x);
#endif

void main()
{
	y[ID.x] = 2 * x[ID.x];
}
