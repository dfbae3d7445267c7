// Hands a triangle on.
#version 460

layout(vertices = 3) out;
layout(location = 0) in vec2 corner_uv[];
layout(location = 0) out vec2 uv[];

void main()
{
	uv[gl_InvocationID] = corner_uv[gl_InvocationID];
	gl_out[gl_InvocationID].gl_Position = gl_in[gl_InvocationID].gl_Position;
	gl_TessLevelInner[0] = 4;
	gl_TessLevelOuter[gl_InvocationID] = 4;
}
