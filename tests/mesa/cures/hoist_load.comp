#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// For all that the compiler knows, a store to a later row changes the first.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint steps; };
BUFFER(0, float, y);

void main()
{
#if CURED
	float rate = y[ID.x];
#endif
	for (uint i = 1; i < steps; i++) {
#if !CURED
		float rate = y[ID.x];
#endif
		y[i * INVOCATIONS + ID.x] = i * rate;
	}
}
