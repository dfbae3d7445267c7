/* Takes the input both as records to encode, and as the content of a block or description. */
#include "fuzz.h"
#include "trace/block.h"
#include "trace/encoder.h"
#include "trace/fields.h"

#define MAX_RECORDS 1024

static void must(struct eustall_error *error)
{
	if (error)
		abort();
}

static bool works(struct eustall_error *error)
{
	eustall_error_destroy(error);
	return !error;
}

static void decode(struct eustall_block *block, enum eustall_layout layout)
{
	if (!works(eustall_block_parse(block, layout)))
		return;
	struct eustall_xe_core_sums xe_cores = { 0 };
	if (works(eustall_block_sum(block, block->record_count, &xe_cores)))
		eustall_block_discard(block);

	uint8_t record[EUSTALL_RECORD_BYTES];
	must(eustall_block_parse(block, layout));
	while (block->position < block->record_count &&
	       works(eustall_block_expand(block, 1, record)))
		continue;
}

/* Leaves the encoded block in block->content. */
static void round_trip(struct eustall_block *block, enum eustall_layout layout,
		       const uint8_t *records, uint32_t count)
{
	struct eustall_encoder *encoder EUSTALL_AUTO(eustall_encoder_destroy) = NULL;
	must(eustall_encoder_create(layout, block->loops, &encoder));
	/* One record first, so that the rest is packed even if it does not look like records. */
	must(eustall_encoder_add(encoder, &(struct eustall_read){ .record_count = 1 }, records,
				 &(uint32_t){ 0 }));
	must(eustall_encoder_add(encoder, &(struct eustall_read){ .record_count = count }, records,
				 &(uint32_t){ 1 }));
	struct eustall_encoded_block encoded;
	must(eustall_encoder_take(encoder, &encoded));
	block->content.size = 0;
	for (size_t i = 0; i < encoded.part_count; i++)
		eustall_buffer_put(&block->content, encoded.parts[i].data, encoded.parts[i].size);

	uint8_t back[MAX_RECORDS * EUSTALL_RECORD_BYTES];
	must(eustall_block_parse(block, layout));
	must(eustall_block_expand(block, count, back));
	if (memcmp(back, records, (size_t)count * EUSTALL_RECORD_BYTES) != 0)
		abort();
}

static void parse_descriptions(const uint8_t *data, size_t size)
{
	struct eustall_run run = { 0 };
	works(eustall_parse_run(&(struct eustall_cursor){ data, size }, &run));
	free((void *)run.command);
	free((void *)run.streams);
	works(eustall_parse_event(&(struct eustall_cursor){ data, size },
				  &(struct eustall_event){ 0 }));
	uint64_t *addresses EUSTALL_AUTO(free) = malloc(size + 1);
	works(eustall_parse_load(&(struct eustall_cursor){ data, size },
				 &(struct eustall_load){ 0 }, addresses));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	enum eustall_layout layout = size % EUSTALL_LAYOUT_COUNT;
	struct eustall_block *block EUSTALL_AUTO(eustall_block_destroy) = NULL;
	must(eustall_block_create(size & 4 ? &eustall_portable_loops : eustall_best_loops(),
				  &block));
	parse_descriptions(data, size);
	eustall_buffer_put(&block->content, data, size);
	decode(block, layout);

	uint32_t count = EUSTALL_MIN(size / EUSTALL_RECORD_BYTES, MAX_RECORDS);
	if (!count)
		return 0;
	round_trip(block, layout, data, count);
	/* The leftover bytes say where to spoil the valid block, which reaches deeper than noise.
	 */
	for (size_t i = size - size % EUSTALL_RECORD_BYTES; i + 3 <= size; i += 3)
		block->content.data[eustall_load_le(data + i, 2) % block->content.size] =
			data[i + 2];
	decode(block, layout);
	return 0;
}
