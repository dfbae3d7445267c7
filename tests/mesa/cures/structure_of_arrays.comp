#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

layout(local_size_x = 256) in;
struct Particle {
	float position[3], velocity[3], charge, mass;
};
BUFFER(0, float, weights);
BUFFER(1, Particle, particles);
BUFFER(1, float, masses);

void main()
{
#if CURED
	weights[ID.x] = 9.81 * masses[ID.x];
#else
	weights[ID.x] = 9.81 * particles[ID.x].mass;
#endif
}
