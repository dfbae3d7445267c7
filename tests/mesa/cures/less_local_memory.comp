#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The differences of neighbours. The array needs one element more than the workgroup has invocations.
layout(local_size_x = 128) in;
BUFFER(0, float, y);
BUFFER(1, float, x);
shared float values[CURED != 0 ? 129 : 8192];

void main()
{
	values[LOCAL_ID.x + 1] = x[ID.x + 1];
	if (LOCAL_ID.x == 0)
		values[0] = x[ID.x];
	barrier();
	y[ID.x] = values[LOCAL_ID.x + 1] - values[LOCAL_ID.x];
}
