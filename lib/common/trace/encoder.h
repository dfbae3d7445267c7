/* Gathers one stream's reads into the content of a block. */
#pragma once

#include "trace/chunk.h"
#include "trace/codec.h"
#include "trace/trace.h"

struct eustall_encoder;

struct eustall_error *eustall_encoder_create(enum eustall_layout layout,
					     const struct eustall_codec_loops *loops,
					     struct eustall_encoder **ret);

/** Whether a read of this size would have to be split, for all that can be told beforehand. */
bool eustall_encoder_is_full(const struct eustall_encoder *encoder, size_t record_count);
bool eustall_encoder_is_empty(const struct eustall_encoder *encoder);

/**
 * Add the records of a read from number `*position` on, and advance that. If it stays short of
 * read->record_count, the block is full: take it, and call again. An empty block takes at least
 * one.
 */
struct eustall_error *eustall_encoder_add(struct eustall_encoder *encoder,
					  const struct eustall_read *read, const uint8_t *records,
					  uint32_t *position);

struct eustall_encoded_block {
	int64_t first_ns;
	int64_t last_ns;
	enum eustall_packing packing;
	struct eustall_part parts[EUSTALL_PLANE_COUNT + 4];
	size_t part_count;
};

/** End the block, which must not be empty. The parts are valid until the next addition. */
struct eustall_error *eustall_encoder_take(struct eustall_encoder *encoder,
					   struct eustall_encoded_block *ret);

void eustall_encoder_destroy(struct eustall_encoder *encoder);
EUSTALL_DEFINE_AUTO(struct eustall_encoder, eustall_encoder_destroy)
