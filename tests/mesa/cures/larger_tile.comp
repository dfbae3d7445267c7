#version 460
#extension GL_GOOGLE_include_directive : require
#include "common.glsl"

#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

// Each subgroup of 16 has ROWS by COLUMNS accumulators.
layout(local_size_x = 16) in;
layout(push_constant) uniform Constants { uint side; };
BUFFER(0, float, c);
BUFFER(1, float16_t, a);
BUFFER(2, float16_t, b);
const uint ROWS = CURED != 0 ? 2 : 1, COLUMNS = ROWS;
#define ACCUMULATOR coopmat<float, gl_ScopeSubgroup, 8, 16, gl_MatrixUseAccumulator>

void main()
{
	uint top = 8 * ROWS * gl_WorkGroupID.y, left = 16 * COLUMNS * gl_WorkGroupID.x;
	ACCUMULATOR sums[ROWS * COLUMNS];
	EACH(i, ROWS * COLUMNS)
		sums[i] = ACCUMULATOR(0);
	for (uint k = 0; k < side; k += 16) {
		coopmat<float16_t, gl_ScopeSubgroup, 8, 16, gl_MatrixUseA> rows[ROWS];
		coopmat<float16_t, gl_ScopeSubgroup, 16, 16, gl_MatrixUseB> columns[COLUMNS];
		EACH(i, ROWS)
			coopMatLoad(rows[i], a, (top + 8 * i) * side + k, side, gl_CooperativeMatrixLayoutRowMajor);
		EACH(i, COLUMNS)
			coopMatLoad(columns[i], b, (left + 16 * i) * side + k, side, gl_CooperativeMatrixLayoutColumnMajor);
		EACH(i, ROWS * COLUMNS)
			sums[i] = coopMatMulAdd(rows[i / COLUMNS], columns[i % COLUMNS], sums[i]);
	}
	EACH(i, ROWS * COLUMNS)
		coopMatStore(sums[i], c, (top + i / COLUMNS * 8) * side + left + i % COLUMNS * 16, side, gl_CooperativeMatrixLayoutRowMajor);
}
