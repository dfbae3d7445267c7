#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Constants { uint side; };
BUFFER(0, float, y);
BUFFER(1, float, x);
shared float tile[16][17];

void main()
{
#if CURED
	uvec2 corner = 16 * gl_WorkGroupID.xy;
	tile[LOCAL_ID.y][LOCAL_ID.x] = x[(corner.x + LOCAL_ID.y) * side + corner.y + LOCAL_ID.x];
	barrier();
	y[ID.y * side + ID.x] = tile[LOCAL_ID.x][LOCAL_ID.y];
#else
	y[ID.y * side + ID.x] = x[ID.x * side + ID.y];
#endif
}
