#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// A bias for each channel.
layout(local_size_x = 256) in;
#if CURED
layout(constant_id = 0) const uint inner = 49;
layout(constant_id = 1) const uint channels = 96;
#else
layout(push_constant) uniform Constants { uint inner, channels; };
#endif
BUFFER(0, float, y);
BUFFER(1, float, bias);

void main()
{
	y[ID.x] += bias[ID.x / inner % channels];
}
