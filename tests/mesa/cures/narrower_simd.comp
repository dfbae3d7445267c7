#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The pipelines differ in their requiredSubgroupSize.
#define COUNT 72
#define EACH_POWER EACH
#include "moments.glsl"
