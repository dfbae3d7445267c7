#include "collect/listings.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/limits.h"
#include "base/worker.h"
#include "command/privilege.h"
#include "gpu/heap.h"
#include "trace/chunk.h"
#include "trace/listing.h"

/* Kernels start at multiples of 64 bytes. The map has a bit for each such part of 4 GiB. */
#define PART_SHIFT 6
#define PART_COUNT (UINT32_C(1) << (32 - PART_SHIFT))
/* Samples reach the writing thread at most this long after their code was unloaded. */
#define LINGER_NS (5 * EUSTALL_SECOND)
/* A tenth of a second of work, and little enough for the socket to take without waiting. */
#define BATCH_BYTES (128 << 10)
#define BASE_LIMIT_MS 2000
#define BYTES_PER_LIMIT_MS 16

enum state {
	IDLE,
	QUEUED,
	FAILED,
};

/* One piece of code, wherever and however often it is loaded. */
struct kernel {
	struct eustall_digest digest;
	struct eustall_elf_target target;
	enum state state;
	bool is_in_piece;
	size_t placement_count;
	/* It has the code until it has the chunk, and neither once it is no longer loaded. */
	struct eustall_buffer code;
	struct eustall_buffer chunk;
};

struct placement {
	uint32_t load;
	uint32_t kernel;
	uint64_t address;
	uint32_t size_bytes;
	int64_t expires_ns;
};

struct eustall_listings {
	struct eustall_worker worker;
	eustall_kernel_disassembler *disassemble;
	bool has_pieces;
	bool has_failed;
	/** Numbers `kernels`. */
	struct eustall_intern digests;
	EUSTALL_ARRAY(struct kernel) kernels;
	/** In the order of their loads. */
	EUSTALL_ARRAY(struct placement) placements;
	/** Kernels, of which the worker has the first `batch_count`. */
	EUSTALL_ARRAY(uint32_t) queue;
	size_t batch_count;
	/** The parts that have had samples in this piece. Most of its pages are never touched. */
	uint64_t *sampled;
	bool has_news;
	unsigned sampled_layouts;
};

static struct eustall_error *make_chunk(const struct eustall_listings *listings,
					struct eustall_cursor *request,
					struct eustall_packer *packer)
{
	struct eustall_elf_target target = { .core = (uint32_t)eustall_cursor_le(request, 4) };
	target.product = (uint32_t)eustall_cursor_le(request, 4);
	size_t size = eustall_cursor_le(request, 4);
	const uint8_t *code = eustall_cursor_take(request, size);
	struct eustall_digest digest = eustall_digest_of(code, size);
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put_string(&content, digest.hex);
	size_t empty_size = content.size;
	EUSTALL_TRY(listings->disassemble(target, code, size, &content));
	EUSTALL_TRY(eustall_buffer_check(&content));
	if (content.size == empty_size || content.size > EUSTALL_MAX_BLOCK_BYTES)
		return eustall_error_new("no listing");
	struct eustall_chunk chunk = { .type = EUSTALL_CHUNK_LISTING,
				       .subject = eustall_listing_subject(&digest) };
	return eustall_chunk_pack(packer, &chunk,
				  &(struct eustall_part){ content.data, content.size }, 1,
				  EUSTALL_PACK_GENERAL);
}

/* For each kernel of the request, the reply has the size of its chunk, and the chunk. */
static void serve(void *listings, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	struct eustall_packer packer EUSTALL_CLEANUP(eustall_packer_deinit) = { 0 };
	while (eustall_cursor_left(request)) {
		struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
			make_chunk(listings, request, &packer);
		eustall_buffer_put_le(reply, error ? 0 : packer.output.size, 4);
		if (!error)
			eustall_buffer_put(reply, packer.output.data, packer.output.size);
	}
}

struct eustall_error *eustall_listings_create(eustall_kernel_disassembler *disassemble,
					      bool has_pieces, struct eustall_listings **ret)
{
	struct eustall_listings *listings = *ret = malloc(sizeof(*listings));
	if (!listings)
		return eustall_error_nomem();
	*listings = (struct eustall_listings){
		{ .serve = serve, .context = listings, .prepare = eustall_privilege_drop },
		disassemble,
		has_pieces,
		.sampled = calloc(PART_COUNT / 64, sizeof(uint64_t)),
	};
	return listings->sampled ? eustall_worker_start(&listings->worker) : eustall_error_nomem();
}

void eustall_listings_destroy(struct eustall_listings *listings)
{
	if (!listings)
		return;
	eustall_worker_deinit(&listings->worker);
	for (size_t i = 0; i < listings->kernels.count; i++) {
		eustall_buffer_deinit(&listings->kernels.items[i].code);
		eustall_buffer_deinit(&listings->kernels.items[i].chunk);
	}
	eustall_intern_deinit(&listings->digests);
	free(listings->kernels.items);
	free(listings->placements.items);
	free(listings->queue.items);
	free(listings->sampled);
	free(listings);
}

static bool is_finished(const struct eustall_listings *listings, const struct kernel *kernel)
{
	return kernel->state == FAILED || (kernel->is_in_piece && !listings->has_pieces);
}

struct eustall_error *eustall_listings_load(struct eustall_listings *listings, uint32_t load,
					    const struct eustall_identity *module)
{
	const uint8_t *code = module->code.data;
	for (size_t i = 0; i < module->kernels.count;
	     code += module->kernels.items[i++].size_bytes) {
		struct eustall_kernel_extent extent = module->kernels.items[i];
		if (!extent.size_bytes)
			continue;
		struct kernel new = { eustall_digest_of(code, extent.size_bytes), module->target };
		uint32_t index;
		EUSTALL_TRY(eustall_intern_add(&listings->digests, &new.digest, sizeof(new.digest),
					       &index));
		if (index == listings->kernels.count)
			EUSTALL_TRY(EUSTALL_APPEND(&listings->kernels, new));
		struct kernel *kernel = &listings->kernels.items[index];
		if (is_finished(listings, kernel))
			continue;
		if (!kernel->code.size && !kernel->chunk.size)
			eustall_buffer_put(&kernel->code, code, extent.size_bytes);
		EUSTALL_TRY(eustall_buffer_check(&kernel->code));
		EUSTALL_TRY(EUSTALL_APPEND(&listings->placements,
					   (struct placement){ load, index, extent.address,
							       (uint32_t)extent.size_bytes,
							       INT64_MAX }));
		kernel->placement_count++;
	}
	listings->has_news = true;
	return NULL;
}

void eustall_listings_unload(struct eustall_listings *listings, uint32_t load, int64_t time_ns)
{
	for (size_t i = listings->placements.count;
	     i-- > 0 && listings->placements.items[i].load >= load;)
		if (listings->placements.items[i].load == load)
			listings->placements.items[i].expires_ns = time_ns + LINGER_NS;
}

void eustall_listings_see_records(struct eustall_listings *listings, enum eustall_layout layout,
				  const uint8_t *records, size_t count)
{
	listings->sampled_layouts |= 1U << layout;
	for (size_t i = 0; i < count; i++) {
		uint32_t address = (uint32_t)eustall_load_le(records + i * EUSTALL_RECORD_BYTES, 4)
				   << EUSTALL_IP_SHIFT;
		uint64_t *word = &listings->sampled[address >> PART_SHIFT >> 6],
			 bit = UINT64_C(1) << (address >> PART_SHIFT & 63);
		if (!(*word & bit)) {
			*word |= bit;
			listings->has_news = true;
		}
	}
}

/* It may say yes for a neighbour, or for code that lay there earlier. That costs only work. */
static bool was_sampled(const struct eustall_listings *listings, const struct placement *placement)
{
	for (unsigned layouts = listings->sampled_layouts; layouts; layouts &= layouts - 1) {
		uint64_t start = (uint32_t)eustall_sampled_address(__builtin_ctz(layouts),
								   placement->address);
		uint64_t last = (start + placement->size_bytes - 1) >> PART_SHIFT;
		for (uint64_t part = start >> PART_SHIFT; part <= last; part = (part | 63) + 1) {
			uint64_t bits = listings->sampled[part % PART_COUNT / 64] >> part % 64;
			if (bits && part + __builtin_ctzll(bits) <= last)
				return true;
		}
	}
	return false;
}

static void drop_if_unneeded(const struct eustall_listings *listings, struct kernel *kernel)
{
	if (kernel->state == QUEUED || (kernel->placement_count && !is_finished(listings, kernel)))
		return;
	eustall_buffer_deinit(&kernel->code);
	eustall_buffer_deinit(&kernel->chunk);
}

static struct eustall_error *write_chunk(struct kernel *kernel, struct eustall_writer *writer)
{
	kernel->is_in_piece = true;
	return eustall_writer_add_packed(writer, EUSTALL_CHUNK_LISTING, kernel->chunk.data,
					 kernel->chunk.size);
}

static struct eustall_error *take_batch(struct eustall_listings *listings,
					struct eustall_writer *writer)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (eustall_worker_receive(&listings->worker, &reply) == EUSTALL_WORKER_DIED)
		listings->batch_count = 0;
	struct eustall_cursor chunks = { .data = reply.data, .size = reply.size };
	for (size_t i = 0; i < listings->batch_count; i++) {
		struct kernel *kernel = &listings->kernels.items[listings->queue.items[i]];
		size_t size = eustall_cursor_le(&chunks, 4);
		const uint8_t *chunk = eustall_cursor_take(&chunks, size);
		if (chunk && size)
			eustall_buffer_put(&kernel->chunk, chunk, size);
		eustall_buffer_deinit(&kernel->code);
		kernel->state = kernel->chunk.size ? IDLE : FAILED;
		listings->has_failed |= kernel->state == FAILED;
		if (kernel->state != FAILED)
			EUSTALL_TRY(write_chunk(kernel, writer));
		drop_if_unneeded(listings, kernel);
	}
	listings->queue.count -= listings->batch_count;
	memmove(listings->queue.items, listings->queue.items + listings->batch_count,
		listings->queue.count * sizeof(uint32_t));
	listings->batch_count = 0;
	return NULL;
}

static void send_batch(struct eustall_listings *listings)
{
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	while (listings->batch_count < listings->queue.count && request.size < BATCH_BYTES) {
		const struct kernel *kernel =
			&listings->kernels.items[listings->queue.items[listings->batch_count++]];
		eustall_buffer_put_le(&request, kernel->target.core, 4);
		eustall_buffer_put_le(&request, kernel->target.product, 4);
		eustall_buffer_put_le(&request, kernel->code.size, 4);
		eustall_buffer_put(&request, kernel->code.data, kernel->code.size);
	}
	/* After a failure there is no reply, which is how the batch fails. */
	eustall_error_destroy(eustall_worker_send(
		&listings->worker, &request, BASE_LIMIT_MS + request.size / BYTES_PER_LIMIT_MS));
}

static struct eustall_error *check_placement(struct eustall_listings *listings,
					     const struct placement *placement,
					     struct eustall_writer *writer)
{
	struct kernel *kernel = &listings->kernels.items[placement->kernel];
	if (kernel->state != IDLE || kernel->is_in_piece || !was_sampled(listings, placement))
		return NULL;
	if (kernel->chunk.size)
		return write_chunk(kernel, writer);
	kernel->state = QUEUED;
	return EUSTALL_APPEND(&listings->queue, placement->kernel);
}

struct eustall_error *eustall_listings_write(struct eustall_listings *listings,
					     struct eustall_writer *writer, int64_t now_ns)
{
	if (listings->batch_count && eustall_worker_is_ready(&listings->worker, 0))
		EUSTALL_TRY(take_batch(listings, writer));
	size_t count = 0;
	for (size_t i = 0; listings->has_news && i < listings->placements.count; i++) {
		struct placement placement = listings->placements.items[i];
		struct kernel *kernel = &listings->kernels.items[placement.kernel];
		EUSTALL_TRY(check_placement(listings, &placement, writer));
		if (now_ns < placement.expires_ns && !is_finished(listings, kernel))
			listings->placements.items[count++] = placement;
		else if (--kernel->placement_count == 0)
			drop_if_unneeded(listings, kernel);
	}
	if (listings->has_news)
		listings->placements.count = count;
	listings->has_news = false;
	if (!listings->batch_count && listings->queue.count)
		send_batch(listings);
	return NULL;
}

bool eustall_listings_are_complete(const struct eustall_listings *listings)
{
	return !listings->queue.count;
}

void eustall_listings_wait(const struct eustall_listings *listings, int64_t timeout_ns)
{
	eustall_worker_is_ready(&listings->worker, (int)(timeout_ns / EUSTALL_MS) + 1);
}

bool eustall_listings_have_failed(const struct eustall_listings *listings)
{
	return listings->has_failed;
}

void eustall_listings_renew_worker(struct eustall_listings *listings)
{
	listings->worker.is_outdated = true;
}

void eustall_listings_begin_piece(struct eustall_listings *listings)
{
	for (size_t i = 0; i < listings->kernels.count; i++)
		listings->kernels.items[i].is_in_piece = false;
	for (size_t i = 0; listings->sampled_layouts && i < PART_COUNT / 64; i++)
		if (listings->sampled[i])
			listings->sampled[i] = 0;
}
