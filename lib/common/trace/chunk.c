#include "trace/chunk.h"

#include <stdatomic.h>
#include <xxhash.h>
#include <zstd.h>
#include <zstd_errors.h>

#include "trace/trace.h"

#define CHECKED_HEADER_BYTES 60

/* A skippable frame of 56 bytes, and the name. */
static const uint8_t magic[EUSTALL_TRACE_MAGIC_BYTES] = { 0x5e, 0x2a, 0x4d, 0x18, 56,  0,   0,	0,
							  'e',	'u',  's',  't',  'a', 'l', 'l' };

bool eustall_trace_has_magic(const uint8_t *start, size_t size)
{
	return size >= EUSTALL_TRACE_MAGIC_BYTES &&
	       memcmp(start, magic, EUSTALL_TRACE_MAGIC_BYTES) == 0;
}

const uint8_t *eustall_chunk_find_magic(const uint8_t *bytes, size_t size)
{
	return memmem(bytes, size, magic, EUSTALL_TRACE_MAGIC_BYTES);
}

static uint32_t checksum(const void *data, size_t size)
{
	return (uint32_t)XXH3_64bits(data, size);
}

void eustall_chunk_format_header(const struct eustall_chunk *chunk, uint8_t *header)
{
	memcpy(header, magic, EUSTALL_TRACE_MAGIC_BYTES);
	header[EUSTALL_TRACE_MAGIC_BYTES] = EUSTALL_TRACE_VERSION;
	eustall_store_le(header + 16, chunk->type, 4);
	eustall_store_le(header + 20, chunk->subject, 4);
	eustall_store_le(header + 24, chunk->sequence, 4);
	eustall_store_le(header + 28, chunk->tag, 4);
	eustall_store_le(header + 32, (uint64_t)chunk->first_ns, 8);
	eustall_store_le(header + 40, (uint64_t)chunk->last_ns, 8);
	eustall_store_le(header + 48, chunk->stored_bytes, 4);
	eustall_store_le(header + 52, chunk->content_bytes, 4);
	eustall_store_le(header + 56, chunk->checksum, 4);
	eustall_store_le(header + CHECKED_HEADER_BYTES, checksum(header, CHECKED_HEADER_BYTES), 4);
}

bool eustall_chunk_parse_header(const uint8_t *header, struct eustall_chunk *ret)
{
	*ret = (struct eustall_chunk){
		.type = (uint32_t)eustall_load_le(header + 16, 4),
		.subject = (uint32_t)eustall_load_le(header + 20, 4),
		.sequence = (uint32_t)eustall_load_le(header + 24, 4),
		.tag = (uint32_t)eustall_load_le(header + 28, 4),
		.first_ns = (int64_t)eustall_load_le(header + 32, 8),
		.last_ns = (int64_t)eustall_load_le(header + 40, 8),
		.stored_bytes = (uint32_t)eustall_load_le(header + 48, 4),
		.content_bytes = (uint32_t)eustall_load_le(header + 52, 4),
		.checksum = (uint32_t)eustall_load_le(header + 56, 4),
	};
	bool sound = eustall_trace_has_magic(header, EUSTALL_CHUNK_HEADER_BYTES) &&
		     header[EUSTALL_TRACE_MAGIC_BYTES] >= 1 &&
		     header[EUSTALL_TRACE_MAGIC_BYTES] <= EUSTALL_TRACE_VERSION &&
		     eustall_time_is_valid(ret->first_ns) && eustall_time_is_valid(ret->last_ns) &&
		     ret->first_ns <= ret->last_ns;
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* A fuzzer cannot guess checksums, and would never get past them. */
	return sound;
#else
	return sound && eustall_load_le(header + CHECKED_HEADER_BYTES, 4) ==
				checksum(header, CHECKED_HEADER_BYTES);
#endif
}

/* Checking the content as well as the frame would only cost time. See RFC 8878, 3.1.1. */
static size_t remove_frame_checksum(uint8_t *frame, size_t size)
{
	const size_t descriptor = 4;
	const uint8_t has_checksum = 1 << 2;
	if (size <= descriptor || !(frame[descriptor] & has_checksum))
		return size;
	frame[descriptor] &= ~has_checksum;
	return size - sizeof(uint32_t);
}

struct eustall_unpacker {
	/* NULL while a thread has it. Others then make their own. */
	_Atomic(ZSTD_DCtx *) spare;
};

struct eustall_unpacker *eustall_unpacker_create(void)
{
	return calloc(1, sizeof(struct eustall_unpacker));
}

void eustall_unpacker_destroy(struct eustall_unpacker *unpacker)
{
	if (unpacker)
		ZSTD_freeDCtx(unpacker->spare);
	free(unpacker);
}

struct eustall_error *eustall_chunk_unpack(struct eustall_unpacker *unpacker,
					   const struct eustall_chunk *chunk, uint8_t *stored,
					   uint8_t *content, bool *intact)
{
	*intact = false;
#ifndef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
	/* zstd's own checksum misses flips in the bits that do not affect the content. */
	if (checksum(stored, chunk->stored_bytes) != chunk->checksum)
		return NULL;
#endif
	ZSTD_DCtx *context = atomic_exchange(&unpacker->spare, NULL) ?: ZSTD_createDCtx();
	if (!context)
		return eustall_error_nomem();
	size_t size = ZSTD_decompressDCtx(context, content, chunk->content_bytes, stored,
					  remove_frame_checksum(stored, chunk->stored_bytes));
	ZSTD_freeDCtx(atomic_exchange(&unpacker->spare, context));
	*intact = size == chunk->content_bytes;
	return NULL;
}

static struct eustall_error *check_zstd(size_t code)
{
	if (ZSTD_getErrorCode(code) == ZSTD_error_memory_allocation)
		return eustall_error_nomem();
	if (ZSTD_isError(code))
		return eustall_error_new("cannot compress: %s", ZSTD_getErrorName(code));
	return NULL;
}

static struct eustall_error *begin_frame(ZSTD_CCtx *context, size_t size,
					 enum eustall_packing packing)
{
	ZSTD_CCtx_reset(context, ZSTD_reset_session_and_parameters);
	EUSTALL_TRY(check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, 1)));
	EUSTALL_TRY(check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1)));
	if (packing == EUSTALL_PACK_PLANES) {
		/* Chance matches cost time and size here; the gain is in the entropy coder. */
		EUSTALL_TRY(check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_minMatch, 7)));
		EUSTALL_TRY(check_zstd(ZSTD_CCtx_setParameter(context, ZSTD_c_hashLog, 6)));
	}
	return check_zstd(ZSTD_CCtx_setPledgedSrcSize(context, size));
}

/* Flushing ends zstd's block, so the next part gets entropy tables of its own. */
static struct eustall_error *compress_part(struct eustall_packer *packer,
					   const struct eustall_part *part, bool is_last)
{
	ZSTD_inBuffer input = { part->data, part->size, 0 };
	for (size_t pending = 1; pending;) {
		size_t room = ZSTD_compressBound(input.size - input.pos) + ZSTD_CStreamOutSize();
		ZSTD_outBuffer output = { eustall_buffer_reserve(&packer->output, room), room, 0 };
		if (!output.dst)
			return eustall_error_nomem();
		pending = ZSTD_compressStream2(packer->context, &output, &input,
					       is_last ? ZSTD_e_end : ZSTD_e_flush);
		EUSTALL_TRY(check_zstd(pending));
		packer->output.size += output.pos;
	}
	return NULL;
}

struct eustall_error *eustall_chunk_pack(struct eustall_packer *packer, struct eustall_chunk *chunk,
					 const struct eustall_part *parts, size_t part_count,
					 enum eustall_packing packing)
{
	struct eustall_buffer *output = &packer->output;
	if (!packer->context)
		packer->context = ZSTD_createCCtx();
	output->size = 0;
	if (!packer->context || !eustall_buffer_reserve(output, EUSTALL_CHUNK_HEADER_BYTES))
		return eustall_error_nomem();
	output->size = EUSTALL_CHUNK_HEADER_BYTES;

	size_t content_bytes = 0;
	for (size_t i = 0; i < part_count; i++)
		content_bytes += parts[i].size;
	EUSTALL_TRY(begin_frame(packer->context, content_bytes, packing));
	for (size_t i = 0; i < part_count; i++)
		EUSTALL_TRY(compress_part(packer, &parts[i], i + 1 == part_count));

	chunk->content_bytes = (uint32_t)content_bytes;
	chunk->stored_bytes = (uint32_t)(output->size - EUSTALL_CHUNK_HEADER_BYTES);
	chunk->checksum = checksum(output->data + EUSTALL_CHUNK_HEADER_BYTES, chunk->stored_bytes);
	eustall_chunk_format_header(chunk, output->data);
	return NULL;
}

void eustall_packer_deinit(struct eustall_packer *packer)
{
	ZSTD_freeCCtx(packer->context);
	eustall_buffer_deinit(&packer->output);
}
