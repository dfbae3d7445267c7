#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// One step of a decay, which takes 64 dispatches, against all of them fused.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint count; };
BUFFER(0, vec4, y);

void main()
{
	for (uint i = ID.x; i < count; i += INVOCATIONS) {
		vec4 value = y[i];
		EACH(turn, CURED != 0 ? 64 : 1)
			value = 0.99 * value + 1;
		y[i] = value;
	}
}
