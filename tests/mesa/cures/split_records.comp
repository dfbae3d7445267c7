#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// Rows of 4-bit weights times a vector. Two invocations share each record of 18 bytes.
layout(local_size_x = 32) in;
layout(push_constant) uniform Constants { uint count; };
struct Record {
	float16_t scale;
	uint16_t nibbles[8];
};
BUFFER(0, float, y);
BUFFER(1, f16vec4, x);
BUFFER(2, Record, records);
BUFFER(2, float16_t, scales);
BUFFER(3, uvec2, nibbles);

float dot8(uint word, uint at)
{
	const uvec4 shifts = uvec4(0, 4, 8, 12);
	return dot(vec4(uvec4(word) >> shifts & 15) - 8, vec4(x[at])) +
	       dot(vec4(uvec4(word >> 16) >> shifts & 15) - 8, vec4(x[at + 1]));
}

void main()
{
	float sum = 0;
	ROLLED for (uint i = LOCAL_ID.x; i < 2 * count; i += 32) {
		uint record = gl_WorkGroupID.x * count + i / 2;
#if CURED
		float scale = scales[record];
		uvec2 words = nibbles[2 * record + i % 2];
#else
		float scale = records[record].scale;
		uvec2 words = uvec2(0);
		EACH(part, 4)
			words[part / 2] |= uint(records[record].nibbles[4 * (i % 2) + part]) << 16 * (part % 2);
#endif
		sum += scale * (dot8(words.x, 4 * i) + dot8(words.y, 4 * i + 2));
	}
	sum = subgroupAdd(sum);
	if (subgroupElect())
		y[gl_NumSubgroups * gl_WorkGroupID.x + gl_SubgroupID] = sum;
}
