#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 32, local_size_y = 8) in;
layout(push_constant) uniform Constants { uint side; };
BUFFER(0, float, y);
BUFFER(1, float, x);

void main()
{
#if CURED
	uint row = ID.y, column = ID.x;
#else
	uint row = ID.x, column = ID.y;
#endif
	y[row * side + column] = 2 * x[row * side + column];
}
