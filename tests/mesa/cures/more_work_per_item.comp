#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The constants are too many to come in a register.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { vec4 origin, direction; uint count; };
BUFFER(0, float, y);

void main()
{
#if CURED
	for (uint i = ID.x; i < count; i += INVOCATIONS)
#else
	uint i = ID.x;
#endif
		y[i] = dot(origin, direction) + i;
}
