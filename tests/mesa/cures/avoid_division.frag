#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Stripes on tiles.
#if CURED
layout(constant_id = 0) const uint tile = 49;
layout(constant_id = 1) const uint stripes = 7;
#else
layout(push_constant) uniform Constants { uint tile, stripes; };
#endif
layout(location = 0) out vec4 color;

void main()
{
	color = vec4(uvec4(gl_FragCoord.xyxy + vec4(0, 0, 5, 5)) / tile % stripes) / stripes;
}
