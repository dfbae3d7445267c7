#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#define GROUP (CURED != 0 ? 32 : 20)
#include "scaling.glsl"
