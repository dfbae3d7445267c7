// A ray query, for which Mesa 26.2 reads the descriptor set.
#version 460
#extension GL_EXT_ray_query : require

layout(local_size_x = 64) in;
layout(binding = 0) buffer B { float t[]; };
layout(binding = 3) uniform accelerationStructureEXT scene;

void main()
{
	rayQueryEXT query;
	rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 255, vec3(gl_GlobalInvocationID), 0, vec3(1), 9);
	rayQueryProceedEXT(query);
	t[gl_GlobalInvocationID.x] = rayQueryGetIntersectionTEXT(query, true);
}
