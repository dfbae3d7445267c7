// Interpolates in a triangle.
#version 460

layout(triangles, equal_spacing, cw) in;
layout(location = 0) in vec2 corner_uv[];
layout(location = 0) out vec2 uv;

void main()
{
	uv = mat3x2(corner_uv[0], corner_uv[1], corner_uv[2]) * gl_TessCoord;
	gl_Position = mat3x4(gl_in[0].gl_Position, gl_in[1].gl_Position, gl_in[2].gl_Position) *
		      gl_TessCoord;
}
