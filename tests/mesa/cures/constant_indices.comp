#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The compiler does not unroll so many turns by itself.
#define COUNT 74
#if CURED
#define EACH_POWER EACH
#else
#define EACH_POWER(i, count) for (uint i = 0; i < (count); i++)
#endif
#include "moments.glsl"
