// The factors differ, since a report takes shaders with equal code for one.
layout(local_size_x = GROUP) in;
layout(push_constant) uniform Constants { uint count; };
BUFFER(0, float, y);

void main()
{
	for (uint i = ID.x; i < count; i += INVOCATIONS)
		y[i] *= 2 + CURED;
}
