// Writes vertices.
#version 460

layout(location = 0) out vec2 uv;

void main()
{
	uv = vec2(gl_VertexIndex, gl_InstanceIndex);
	gl_Position = vec4(uv, 0, 1);
}
