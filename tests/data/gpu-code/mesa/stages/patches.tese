// Reads a vertex at an index that differs by lane.
#version 460

layout(triangles) in;
layout(location = 0) in vec2 uv_in[];
layout(location = 0) out vec2 uv;

void main()
{
	uv = uv_in[int(gl_TessCoord.x * 2)];
	gl_Position = vec4(uv, gl_TessCoord.yz);
}
