// Each shader here is compiled twice: with CURED as 0, and as 1.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_shader_subgroup_arithmetic : require

#define BUFFER(number, type, name) layout(std430, binding = number) buffer name##_block { type name[]; }
#define EACH(i, count) [[unroll]] for (uint i = 0; i < (count); i++)
#define ROLLED [[dont_unroll]]
#define ID gl_GlobalInvocationID
#define LOCAL_ID gl_LocalInvocationID
#define INVOCATIONS (gl_NumWorkGroups.x * gl_WorkGroupSize.x)
