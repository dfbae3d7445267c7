#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#define COUNT (CURED != 0 ? 70 : 140)
#define EACH_POWER EACH
#include "moments.glsl"
