#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

// The dispatches differ in their number of workgroups.
#define GROUP 256
#include "scaling.glsl"
