// A sampler, a discard, and an image without a sampler.
#version 460

layout(binding = 1) uniform sampler2D picture;
layout(binding = 2, r32ui) uniform uimage2D counts;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main()
{
	colour = texture(picture, interpolateAtOffset(uv, uv));
	if (colour.a < 0.5)
		discard;
	ivec2 at = ivec2(gl_FragCoord);
	imageStore(counts, at, imageLoad(counts, at.yx) + imageAtomicAdd(counts, at / 2, 1));
}
