// Mesa adds a load of the length. The author's own load runs backwards, with a stride of 64 bytes.
#version 460

layout(std430, binding = 0) buffer A { float a[]; };
layout(std430, binding = 1) buffer B { float b[]; };
layout(local_size_x = SIZE) in;
#ifdef SHARED
shared float kept[SIZE];
#endif

void main()
{
	uint i = gl_GlobalInvocationID.x;
	if (i >= b.length())
		return;
	float value = 2 * a[(65535 - i) * 16];
#ifdef SHARED
	kept[gl_LocalInvocationID.x] = value;
	barrier();
	value = kept[SIZE - 1 - gl_LocalInvocationID.x];
#endif
	b[i] = value;
}
