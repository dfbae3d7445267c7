/* The summary of a loop or a kernel's body, in words. */
#pragma once

#include "judge/phrase.h"
#include "view/kernel.h"

/**
 * One line with what matters for that code, as in "128 turns; 64 bf16 multiplies into 1
 * accumulator; 48 KiB in 64 loads, 5.3 flop/byte; no prefetch". Empty if it is not known.
 *
 * @param run NULL for a body.
 */
struct eustall_phrase eustall_phrase_summary(const struct eustall_kernel_view *view,
					     const struct eustall_summary *summary,
					     const struct eustall_loop_run *run);

/**
 * The rest, as in "Mix of 40 instructions: 32 matrix, 5 scalar, 3 load; 2D loads: 3 of 16x32x2
 * 16-bit; 235 live registers". Empty if it is not known.
 */
struct eustall_phrase eustall_phrase_summary_details(const struct eustall_summary *summary);

/**
 * The line for a listing, which gives the turns apart: "Each turn: ..." or "The body: ...".
 *
 * @param loop NULL for the body.
 */
struct eustall_phrase eustall_phrase_thread(const struct eustall_kernel_view *view,
					    const struct eustall_view_loop *loop);
/** "the loop at gemm.cl:12", or without a line "the loop at +0x400". */
struct eustall_phrase eustall_phrase_loop_name(const struct eustall_view_loop *loop);
/** As in "the loop at gemm.cl:12, with 97.2% of its samples and 128 turns". */
struct eustall_phrase eustall_phrase_hot_loop(const struct eustall_kernel_view *view,
					      const struct eustall_view_loop *loop);
