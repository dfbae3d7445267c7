#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 16, local_size_y = 16) in;
layout(push_constant) uniform Constants { uint side; };
BUFFER(0, float, c);
BUFFER(1, float, a);
BUFFER(2, float, b);
shared float left[16][16], right[16][16];

void main()
{
	float sum = 0;
#if CURED
	for (uint first = 0; first < side; first += 16) {
		left[LOCAL_ID.y][LOCAL_ID.x] = a[ID.y * side + first + LOCAL_ID.x];
		right[LOCAL_ID.y][LOCAL_ID.x] = b[(first + LOCAL_ID.y) * side + ID.x];
		barrier();
		EACH(k, 16)
			sum += left[LOCAL_ID.y][k] * right[k][LOCAL_ID.x];
		barrier();
	}
#else
	for (uint k = 0; k < side; k++)
		sum += a[ID.y * side + k] * b[k * side + ID.x];
#endif
	c[ID.y * side + ID.x] = sum;
}
