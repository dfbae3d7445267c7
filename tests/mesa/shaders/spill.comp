// Keeps too many values alive, and reads a table of constants that is stored after the code.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = 1024) in;
layout(push_constant) uniform P { uint n; } p;
const float table[16] = {
	1, 1.5, 2.25, 3.1, 5.7, 8.3, 13.9, 21.1, 34.2, 55.3, 89.4, 144.5, 233.6, 377.7, 610.8, 987.9
};

void main()
{
	uint i = gl_GlobalInvocationID.x;
	vec4 v[40];
	for (int j = 0; j < 40; j++)
		v[j] = vec4(j, 1, 2, 3) * float(i);
	for (uint k = 0; k < p.n; k++) {
		float x = a[k * 1024 + i] * table[(i + k) & 15];
		for (int j = 0; j < 40; j++)
			v[j] = v[j] * x + x;
	}
	vec4 sum = vec4(0);
	for (int j = 0; j < 40; j++)
		sum += v[j];
	b[i] = dot(sum, sum);
}
