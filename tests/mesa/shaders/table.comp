// Takes much room in the driver's heap, with a table of 64 KiB, and little time to compile.
#version 460

#define ROWS_1 vec4(1, 2, 3, 4)
#define ROWS_4 ROWS_1, ROWS_1, ROWS_1, ROWS_1
#define ROWS_16 ROWS_4, ROWS_4, ROWS_4, ROWS_4
#define ROWS_64 ROWS_16, ROWS_16, ROWS_16, ROWS_16
#define ROWS_256 ROWS_64, ROWS_64, ROWS_64, ROWS_64
#define ROWS_1024 ROWS_256, ROWS_256, ROWS_256, ROWS_256
#define ROWS_4096 ROWS_1024, ROWS_1024, ROWS_1024, ROWS_1024

layout(std430, binding = 0) buffer A { vec4 a[]; };
layout(local_size_x = 64) in;
const vec4 table[] = { ROWS_4096, vec4(5) };

void main()
{
	a[gl_GlobalInvocationID.x] = table[gl_GlobalInvocationID.x];
}
