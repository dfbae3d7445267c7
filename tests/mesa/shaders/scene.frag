// A sampler in a loop, and a discard.
#version 460

layout(push_constant) uniform P { mat4 view; int taps; } p;
layout(binding = 0) uniform sampler2D image;
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 color;

void main()
{
	vec4 sum = vec4(0);
	for (int i = 0; i < p.taps; i++)
		sum += texture(image, uv + i * 0.01);
	if (sum.a < 0.5)
		discard;
	color = sum / p.taps;
}
