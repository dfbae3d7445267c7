#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The count is a multiple of 4, which the compiler cannot know.
layout(local_size_x = 256) in;
layout(push_constant) uniform Constants { uint count; };
BUFFER(0, float, y);
BUFFER(1, float, x);
BUFFER(0, vec4, y4);
BUFFER(1, vec4, x4);

void main()
{
#if CURED
	if (4 * ID.x < count)
		y4[ID.x] = 2 * x4[ID.x];
#else
	EACH(i, 4)
		if (4 * ID.x + i < count)
			y[4 * ID.x + i] = 2 * x[4 * ID.x + i];
#endif
}
