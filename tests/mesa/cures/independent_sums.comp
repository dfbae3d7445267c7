#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Each invocation correlates four waves with a pattern of its own, which repeats.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint periods; };
BUFFER(0, float, y);
BUFFER(1, float, patterns);
const uint PERIOD = 32, PARTS = CURED != 0 ? 8 : 1;

void main()
{
	float pattern[PERIOD], sums[PARTS], sum = 0;
	EACH(k, PERIOD)
		pattern[k] = patterns[k * INVOCATIONS + ID.x];
	EACH(k, PARTS)
		sums[k] = 0;
	for (uint period = 0; period < periods; period++) {
		vec4 waves = fract(period * vec4(0.1, 0.2, 0.3, 0.4));
		EACH(k, PERIOD)
			sums[k % PARTS] += pattern[k] * waves[k % 4];
	}
	EACH(k, PARTS)
		sum += sums[k];
	y[ID.x] = sum;
}
