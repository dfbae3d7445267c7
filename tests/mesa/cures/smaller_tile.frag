#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The sums of the first powers of some texels, of which a polynomial is made.
layout(push_constant) uniform Constants { uint taps; };
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;
const uint COUNT = CURED != 0 ? 8 : 40;

void main()
{
	vec4 sums[COUNT];
	EACH(k, COUNT)
		sums[k] = vec4(0);
	for (uint tap = 0; tap < taps; tap++) {
		vec4 texel = texture(image, uv + 0.01 * tap), power = vec4(1);
		EACH(k, COUNT)
			sums[k] += power *= texel;
	}
	color = vec4(0);
	EACH(k, COUNT)
		color = color * uv.x + sums[k];
}
