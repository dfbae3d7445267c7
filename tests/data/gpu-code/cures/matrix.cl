/*
 * Products of square matrices in half precision, out = a x b, all by rows. A sub-group owns one tile
 * of the result, and each accumulator holds 8 x 16 of it. Several cures lead to the same kernel.
 */
#include "common.h"

#define PRODUCT(name) \
	LANES(16) kernel void name(global float *out, global ushort *a, global ushort *b, int side)
#define SURFACE(matrix) matrix, sizeof(*matrix) * side, side, sizeof(*matrix) * side
#define MULTIPLY intel_sub_group_f16_f16_matrix_mad_k16
#define READ(shape, matrix, x, y, target) \
	intel_sub_group_2d_block_read_##shape(SURFACE(matrix), (int2)(x, y), (private ushort *)(target))
#define READ_INTERLEAVED(shape, matrix, x, y, target) \
	intel_sub_group_2d_block_read_transform_##shape(SURFACE(matrix), (int2)(x, y), \
							(private uint *)(target))
#define PREFETCH(matrix, x, y) \
	intel_sub_group_2d_block_prefetch_16b_32r16x2c(SURFACE(matrix), (int2)(x, y))

/* A tile of `down` x `across` accumulators. */
#define START(down, across) \
	int row = 8 * down * get_group_id(1); \
	int column = 16 * across * (get_group_id(0) * get_num_sub_groups() + get_sub_group_id()); \
	float8 sums[down][across] = { 0 }
#define TURNS(step) ROLLED for (int k = 0; k < side; k += step)
#define FINISH(down, across) \
	EACH(i, down) EACH(j, across) \
		intel_sub_group_2d_block_write_32b_8r16x1c( \
			SURFACE(out), (int2)(column + 16 * j, row + 8 * i), (private uint *)&sums[i][j])

PRODUCT(larger_tile_flawed)
{
	START(1, 1);
	TURNS(32) {
		short8 x[2];
		int8 y[2];
		READ(16b_8r16x2c, a, k, row, x);
		READ_INTERLEAVED(16b_32r16x1c, b, column, k, y);
		EACH(h, 2)
			sums[0][0] = MULTIPLY(x[h], y[h], sums[0][0]);
	}
	FINISH(1, 1);
}

PRODUCT(larger_tile_cured)
{
	START(2, 2);
	TURNS(32) {
		short8 x[2][2];
		int8 y[2][2];
		READ(16b_16r16x2c, a, k, row, x);
		READ_INTERLEAVED(16b_32r16x2c, b, column, k, y);
		EACH(h, 2) EACH(j, 2) EACH(i, 2)
			sums[i][j] = MULTIPLY(x[h][i], y[j][h], sums[i][j]);
	}
	FINISH(2, 2);
}

/* Each lane fetches single halves, as it does from a tensor of pointers in Triton. */
PRODUCT(use_block_loads_flawed)
{
	START(2, 2);
	int lane = get_sub_group_local_id();
	TURNS(16) {
		short8 x[2];
		ushort16 y[2];
		EACH(i, 2) EACH(r, 8)
			x[i][r] = a[(row + 8 * i + r) * side + k + lane];
		EACH(j, 2) EACH(r, 16)
			y[j][r] = b[(k + r) * side + column + 16 * j + lane];
		EACH(j, 2) EACH(i, 2)
			sums[i][j] = MULTIPLY(x[i], as_int8(y[j]), sums[i][j]);
	}
	FINISH(2, 2);
}

PRODUCT(use_block_loads_cured)
{
	START(2, 2);
	TURNS(16) {
		short8 x[2];
		int8 y[2];
		READ(16b_16r16x1c, a, k, row, x);
		READ_INTERLEAVED(16b_16r16x2c, b, column, k, y);
		EACH(j, 2) EACH(i, 2)
			sums[i][j] = MULTIPLY(x[i], y[j], sums[i][j]);
	}
	FINISH(2, 2);
}

/* 32 rows from the largest blocks, prefetched so many turns `ahead`. */
#define LARGE_TILE(across, ahead, is_paced) \
	START(4, across); \
	TURNS(32) { \
		short8 x[2][4]; \
		int8 y[across][2]; \
		if (is_paced) \
			intel_work_group_barrier_arrive(0); \
		READ(16b_32r16x2c, a, k, row, x); \
		EACH(j, across / 2) \
			READ_INTERLEAVED(16b_32r16x2c, b, column + 32 * j, k, y[2 * j]); \
		if (ahead) { \
			PREFETCH(a, k + 32 * ahead, row); \
			EACH(j, across / 2) \
				PREFETCH(b, column + 32 * j, k + 32 * ahead); \
		} \
		EACH(h, 2) EACH(j, across) EACH(i, 4) \
			sums[i][j] = MULTIPLY(x[h][i], y[j][h], sums[i][j]); \
		if (is_paced) \
			intel_work_group_barrier_wait(0); \
	} \
	FINISH(4, across)

REGISTERS_256 PRODUCT(tuned)
{
	LARGE_TILE(4, 3, false);
}

/* The barrier only keeps the threads near each other, so that they share cached data. */
REGISTERS_256 PRODUCT(paced)
{
	LARGE_TILE(4, 3, true);
}

REGISTERS_256 PRODUCT(prefetch_flawed)
{
	LARGE_TILE(4, 0, false);
}

/* In this and the next, the accumulators alone would fill the registers. */
PRODUCT(more_registers_flawed)
{
	LARGE_TILE(4, 3, false);
}

REGISTERS_256 PRODUCT(smaller_tile_flawed)
{
	LARGE_TILE(8, 3, false);
}

/* The bytes of prefetch_flawed, in 16 messages in place of 3. */
REGISTERS_256 PRODUCT(larger_blocks_flawed)
{
	START(4, 4);
	TURNS(32) {
		short8 x[2][4];
		int8 y[4][2];
		EACH(h, 2) EACH(i, 4)
			READ(16b_8r16x1c, a, k + 16 * h, row + 8 * i, &x[h][i]);
		EACH(h, 2) EACH(j, 4)
			READ_INTERLEAVED(16b_16r16x1c, b, column + 16 * j, k + 16 * h, &y[j][h]);
		EACH(h, 2) EACH(j, 4) EACH(i, 4)
			sums[i][j] = MULTIPLY(x[h][i], y[j][h], sums[i][j]);
	}
	FINISH(4, 4);
}

/* As prefetch_flawed, but b comes in plain rows, and moves interleave each pair of them. */
REGISTERS_256 PRODUCT(load_interleaved_flawed)
{
	START(4, 4);
	TURNS(32) {
		short8 x[2][4];
		ushort16 y[4][2];
		READ(16b_32r16x2c, a, k, row, x);
		EACH(j, 2)
			READ(16b_32r16x2c, b, column + 32 * j, k, y[2 * j]);
		EACH(h, 2) EACH(j, 4) EACH(i, 4)
			sums[i][j] = MULTIPLY(x[h][i], as_int8(y[j][h]), sums[i][j]);
	}
	FINISH(4, 4);
}

/* b has 4-bit weights, eight of one column to a word. They are unpacked once for all the rows. */
#define WEIGHTS(down, shape) \
	START(down, 1); \
	TURNS(32) { \
		short8 x[2][down]; \
		uint words[4]; \
		READ(shape, a, k, row, x); \
		intel_sub_group_2d_block_read_32b_4r16x1c(b, 4 * side, side / 8, 4 * side, \
							  (int2)(column, k / 8), words); \
		EACH(h, 2) { \
			half16 y; \
			EACH(r, 16) \
				y[r] = (half)((int)(words[2 * h + r / 8] >> 4 * (r % 8) & 15) - 8); \
			EACH(i, down) \
				sums[i][0] = MULTIPLY(x[h][i], as_int8(y), sums[i][0]); \
		} \
	} \
	FINISH(down, 1)

PRODUCT(more_rows_flawed)
{
	WEIGHTS(1, 16b_8r16x2c);
}

PRODUCT(more_rows_cured)
{
	WEIGHTS(4, 16b_32r16x2c);
}
