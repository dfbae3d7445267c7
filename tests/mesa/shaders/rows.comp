// In a work-group of any shape, a is read with the stride p.step, and b is written contiguously.
// With IMAGE it also reads an image, for which Mesa has the GPU go through the group in tiles.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x_id = 0, local_size_y_id = 1) in;
layout(push_constant) uniform P { uint step, width, pitch; float factor; } p;
#ifdef IMAGE
layout(binding = 2, rgba8) uniform image2D picture;
#endif

void main()
{
	uvec2 id = gl_GlobalInvocationID.xy;
	if (id.x >= p.width)
		return;
	float value = p.factor * a[id.y * p.pitch + id.x * p.step];
#ifdef IMAGE
	value += imageLoad(picture, ivec2(id)).x;
#endif
	b[id.y * p.pitch + id.x] = value;
}
