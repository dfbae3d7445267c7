/* The unit of a trace file: a checksummed header in a skippable zstd frame, then one zstd frame. */
#pragma once

#include <stdbool.h>

#include "base/bytes.h"

#define EUSTALL_CHUNK_HEADER_BYTES 64
#define EUSTALL_TRACE_MAGIC_BYTES 15
/** Times past this (36 years) are malformed, so sums and differences of times cannot overflow. */
#define EUSTALL_MAX_TIME_NS (INT64_C(1) << 60)

enum eustall_chunk_type {
	EUSTALL_CHUNK_RUN = 1,
	EUSTALL_CHUNK_BLOCK = 2,
	EUSTALL_CHUNK_EVENTS = 3,
	EUSTALL_CHUNK_LOADS = 4,
	EUSTALL_CHUNK_MODULE = 5,
	EUSTALL_CHUNK_SOURCE = 6,
	EUSTALL_CHUNK_MARK = 7,
	EUSTALL_CHUNK_END = 8,
	EUSTALL_CHUNK_LISTING = 9,
	EUSTALL_CHUNK_SITES = 10,
	EUSTALL_CHUNK_LAUNCHES = 11,
	EUSTALL_CHUNK_SOURCE_DIGESTS = 12,
};

struct eustall_chunk {
	/** Of the header in the file. */
	uint64_t offset;
	int64_t first_ns;
	int64_t last_ns;
	uint32_t type;
	/** The stream of a block, the id of a module, or what trace/listing.h says. */
	uint32_t subject;
	uint32_t sequence;
	/** The same throughout one file, so that a stray header inside a payload is not believed.
	 */
	uint32_t tag;
	uint32_t stored_bytes;
	uint32_t content_bytes;
	uint32_t checksum;
};

static inline bool eustall_time_is_valid(int64_t time_ns)
{
	return time_ns > -EUSTALL_MAX_TIME_NS && time_ns < EUSTALL_MAX_TIME_NS;
}

bool eustall_trace_has_magic(const uint8_t *start, size_t size);

/** The first place in `bytes` where the magic starts, or NULL. */
const uint8_t *eustall_chunk_find_magic(const uint8_t *bytes, size_t size);

/** False unless these bytes are an intact header of this or an earlier format version. */
bool eustall_chunk_parse_header(const uint8_t *header, struct eustall_chunk *ret);

void eustall_chunk_format_header(const struct eustall_chunk *chunk, uint8_t *header);

/** Keeps a context of zstd's, which takes longer to make than a small chunk to unpack. Threads may
 * share it. */
struct eustall_unpacker;

/** NULL without memory. */
struct eustall_unpacker *eustall_unpacker_create(void);
void eustall_unpacker_destroy(struct eustall_unpacker *unpacker);

/** Decompress into `content`, which holds content_bytes, spoiling `stored`. Damage is not an error.
 */
struct eustall_error *eustall_chunk_unpack(struct eustall_unpacker *unpacker,
					   const struct eustall_chunk *chunk, uint8_t *stored,
					   uint8_t *content, bool *intact);

/** A stretch of a chunk's content with statistics of its own. */
struct eustall_part {
	const void *data;
	size_t size;
};

enum eustall_packing {
	EUSTALL_PACK_GENERAL,
	/** For planes of bytes that are skewed but hardly repeat. */
	EUSTALL_PACK_PLANES,
};

/** Zero-initialise. */
struct eustall_packer {
	void *context;
	/** The last chunk packed, header included. */
	struct eustall_buffer output;
};

/** Fills in the sizes and the checksum of `chunk`. Without parts there is only a header. */
struct eustall_error *eustall_chunk_pack(struct eustall_packer *packer, struct eustall_chunk *chunk,
					 const struct eustall_part *parts, size_t part_count,
					 enum eustall_packing packing);
void eustall_packer_deinit(struct eustall_packer *packer);
