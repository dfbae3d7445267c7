// Reads vertices, and waits at a barrier.
#version 460

layout(vertices = 3) out;
layout(location = 0) in vec2 uv_in[];
layout(location = 0) out vec2 uv[];

void main()
{
	uv[gl_InvocationID] = uv_in[gl_InvocationID];
	barrier();
	gl_TessLevelInner[0] = gl_TessLevelOuter[gl_InvocationID] = uv[2 - gl_InvocationID].x;
}
