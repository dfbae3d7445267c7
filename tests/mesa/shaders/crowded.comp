// Spills at a width of 32. All accesses are contiguous, though their index is spilled too.
#version 460
#extension GL_EXT_control_flow_attributes : require

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = 64) in;
layout(push_constant) uniform P { uint n; } p;

void main()
{
	uint i = gl_GlobalInvocationID.x;
	float v[140];
	[[unroll]] for (int j = 0; j < v.length(); j++)
		v[j] = j + i;
	for (uint k = 0; k < p.n; k++) {
		float x = a[k * 1024 + i];
		[[unroll]] for (int j = 0; j < v.length(); j++)
			v[j] = v[j] * x + x;
	}
	float sum = 0;
	[[unroll]] for (int j = 0; j < v.length(); j++)
		sum = sum * sum + v[j];
	b[i] = sum;
}
