#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Every eighth sum of neighbours, in a window whose ends are joined.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint taps; };
BUFFER(0, float, y);
BUFFER(1, float, x);
const uint WINDOW = 8 * 256;
shared float window[WINDOW + CURED * WINDOW / 16];

uint padded(uint i)
{
	return i + CURED * (i / 16);
}

void main()
{
	EACH(part, 8)
		window[padded(256 * part + LOCAL_ID.x)] = x[WINDOW * gl_WorkGroupID.x + 256 * part + LOCAL_ID.x];
	barrier();
	float sum = 0;
	ROLLED for (uint tap = 0; tap < taps; tap++)
		sum += window[padded((8 * LOCAL_ID.x + tap) % WINDOW)];
	y[ID.x] = sum;
}
