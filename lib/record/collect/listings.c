#include "collect/listings.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/limits.h"
#include "base/worker.h"
#include "command/privilege.h"
#include "gpu/heap.h"
#include "gpu/payload_map.h"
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

/* One piece of code with one map of its payload, wherever and however often it is loaded. */
struct kernel {
	struct eustall_cursor map;
	struct eustall_elf_target target;
	enum state state;
	bool is_in_piece;
	size_t placement_count;
	/* It has the code until it has the chunk, and neither once it is no longer loaded. */
	struct eustall_buffer code;
	struct eustall_buffer chunk;
	enum eustall_payload_verdict verdict;
	struct eustall_buffer needed;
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
	eustall_payload_judge *judge;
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
	uint64_t verdict_count;
};

static struct eustall_cursor take_field(struct eustall_cursor *cursor)
{
	size_t size = eustall_cursor_le(cursor, 4);
	const uint8_t *data = eustall_cursor_take(cursor, size);
	return (struct eustall_cursor){ data, data ? size : 0 };
}

static void put_field(struct eustall_buffer *buffer, const void *data, size_t size)
{
	eustall_buffer_put_le(buffer, size, 4);
	eustall_buffer_put(buffer, data, size);
}

/* @param[out] texts_ret It points into `content`. */
static struct eustall_error *make_chunk(const struct eustall_listings *listings,
					struct eustall_elf_target target,
					struct eustall_cursor code, struct eustall_buffer *content,
					struct eustall_packer *packer,
					struct eustall_cursor *texts_ret)
{
	struct eustall_digest digest = eustall_digest_of(code.data, code.size);
	eustall_buffer_put_string(content, digest.hex);
	size_t empty_size = content->size;
	EUSTALL_TRY(listings->disassemble(target, code.data, code.size, content));
	EUSTALL_TRY(eustall_buffer_check(content));
	if (content->size == empty_size || content->size > EUSTALL_MAX_BLOCK_BYTES)
		return eustall_error_new("no listing");
	*texts_ret = (struct eustall_cursor){ content->data, content->size, empty_size };
	struct eustall_chunk chunk = { .type = EUSTALL_CHUNK_LISTING,
				       .subject = eustall_listing_subject(&digest) };
	return eustall_chunk_pack(packer, &chunk,
				  &(struct eustall_part){ content->data, content->size }, 1,
				  EUSTALL_PACK_GENERAL);
}

static struct eustall_error *judge_payload(const struct eustall_listings *listings,
					   struct eustall_cursor code, struct eustall_cursor texts,
					   struct eustall_cursor map_bytes, bool *is_needed)
{
	struct eustall_payload_map map EUSTALL_CLEANUP(eustall_payload_map_deinit) = { 0 };
	EUSTALL_TRY(eustall_parse_payload_map(map_bytes, &map));
	if (!map.layout.count || !texts.size)
		return eustall_error_new("nothing to judge");
	return listings->judge(code.data, code.size, texts, &map, is_needed);
}

/* The reply has the kernel's chunk, whether its payload was judged, and the bytes it needs. */
static void serve_kernel(const struct eustall_listings *listings, struct eustall_cursor *request,
			 struct eustall_packer *packer, struct eustall_buffer *reply)
{
	struct eustall_elf_target target = { .core = (uint32_t)eustall_cursor_le(request, 4) };
	target.product = (uint32_t)eustall_cursor_le(request, 4);
	struct eustall_cursor code = take_field(request), texts = { 0 };
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_error *unlisted EUSTALL_AUTO(eustall_error_destroy) =
		make_chunk(listings, target, code, &content, packer, &texts);
	put_field(reply, packer->output.data, unlisted ? 0 : packer->output.size);

	bool is_needed[EUSTALL_MAX_PAYLOAD_BYTES] = { 0 };
	struct eustall_error *unjudged EUSTALL_AUTO(eustall_error_destroy) =
		judge_payload(listings, code, texts, take_field(request), is_needed);
	const bool *last = unjudged ? NULL : memrchr(is_needed, true, sizeof(is_needed));
	eustall_buffer_put_le(reply, !unjudged, 1);
	put_field(reply, is_needed, last ? (size_t)(last + 1 - is_needed) : 0);
}

static void serve(void *listings, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	struct eustall_packer packer EUSTALL_CLEANUP(eustall_packer_deinit) = { 0 };
	while (eustall_cursor_left(request))
		serve_kernel(listings, request, &packer, reply);
}

struct eustall_error *eustall_listings_create(eustall_kernel_disassembler *disassemble,
					      eustall_payload_judge *judge, bool has_pieces,
					      struct eustall_listings **ret)
{
	struct eustall_listings *listings = *ret = malloc(sizeof(*listings));
	if (!listings)
		return eustall_error_nomem();
	*listings = (struct eustall_listings){
		{ .serve = serve, .context = listings, .prepare = eustall_privilege_drop },
		disassemble,
		judge,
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
		eustall_buffer_deinit(&listings->kernels.items[i].needed);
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
					    const struct eustall_identity *module,
					    struct eustall_mapped_kernel *mapped)
{
	const uint8_t *code = module->code.data;
	for (size_t i = 0; i < module->kernels.count;
	     code += module->kernels.items[i++].size_bytes) {
		struct eustall_kernel_extent extent = module->kernels.items[i];
		if (!extent.size_bytes)
			continue;
		struct kernel new = { mapped ? mapped[i].map : (struct eustall_cursor){ 0 },
				      module->target };
		const struct eustall_digest key[] = { eustall_digest_of(code, extent.size_bytes),
						      eustall_digest_of(new.map.data,
									new.map.size) };
		uint32_t index;
		EUSTALL_TRY(eustall_intern_add(&listings->digests, key, sizeof(key), &index));
		if (mapped)
			mapped[i].listed = index;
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

static void take_verdict(struct kernel *kernel, struct eustall_cursor *reply)
{
	bool is_judged = eustall_cursor_le(reply, 1);
	struct eustall_cursor needed = take_field(reply);
	kernel->needed.size = 0;
	eustall_buffer_put(&kernel->needed, needed.data,
			   EUSTALL_MIN(needed.size, EUSTALL_MAX_PAYLOAD_BYTES));
	kernel->verdict = is_judged && !reply->failed && !kernel->needed.failed
				  ? EUSTALL_VERDICT_KNOWN
				  : EUSTALL_VERDICT_NONE;
}

static struct eustall_error *take_batch(struct eustall_listings *listings,
					struct eustall_writer *writer)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (eustall_worker_receive(&listings->worker, &reply) == EUSTALL_WORKER_DIED)
		listings->batch_count = 0;
	struct eustall_cursor fields = { .data = reply.data, .size = reply.size };
	for (size_t i = 0; i < listings->batch_count; i++) {
		struct kernel *kernel = &listings->kernels.items[listings->queue.items[i]];
		struct eustall_cursor chunk = take_field(&fields);
		if (chunk.size)
			eustall_buffer_put(&kernel->chunk, chunk.data, chunk.size);
		take_verdict(kernel, &fields);
		listings->verdict_count++;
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
		put_field(&request, kernel->code.data, kernel->code.size);
		put_field(&request, kernel->map.data, kernel->map.size);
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
		if (now_ns < placement.expires_ns && !is_finished(listings, kernel)) {
			listings->placements.items[count++] = placement;
		} else if (--kernel->placement_count == 0) {
			drop_if_unneeded(listings, kernel);
			listings->verdict_count++;
		}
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

enum eustall_payload_verdict
eustall_listings_needed_payload(const struct eustall_listings *listings, uint32_t number,
				struct eustall_cursor *ret)
{
	const struct kernel *kernel = &listings->kernels.items[number];
	*ret = (struct eustall_cursor){ kernel->needed.data, kernel->needed.size };
	bool can_come = kernel->map.size && (kernel->placement_count || kernel->state == QUEUED);
	return kernel->verdict == EUSTALL_VERDICT_AWAITED && !can_come ? EUSTALL_VERDICT_NONE
								       : kernel->verdict;
}

uint64_t eustall_listings_verdict_count(const struct eustall_listings *listings)
{
	return listings->verdict_count;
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
