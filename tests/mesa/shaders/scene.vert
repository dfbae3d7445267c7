// Needs no vertex buffer.
#version 460

layout(push_constant) uniform P { mat4 view; int taps; } p;
layout(location = 0) out vec2 uv;

void main()
{
	uv = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1 & 1);
	gl_Position = p.view * vec4(uv, gl_InstanceIndex, 1);
}
