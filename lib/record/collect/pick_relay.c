#include "collect/pick_relay.h"

#include "collect/payload.h"
#include "trace/fields.h"

/* Beyond this, a pick that would have to wait is dropped, and the others stand for more. */
#define MAX_HELD_BYTES (128 << 20)
/* Beyond this, equal arguments may be stored twice. */
#define MAX_WRITTEN_BYTES (32 << 20)

struct eustall_held_pick {
	const struct eustall_mapped_kernel *kernel;
	uint32_t process;
	uint32_t site;
	int64_t time_ns;
	uint32_t weight;
	uint32_t size;
	/** As the process sent it, so with its data. NULL in one that holds nothing. */
	struct eustall_hook_pick *content;
};

static void *copy_of(const void *bytes, size_t size)
{
	void *copy = malloc(size + 1);
	return copy ? memcpy(copy, bytes, size) : NULL;
}

static struct eustall_held_pick hold(struct eustall_pick_relay *relay,
				     struct eustall_held_pick pick)
{
	pick.content = relay->held_bytes < MAX_HELD_BYTES ? copy_of(pick.content, pick.size) : NULL;
	relay->held_bytes += pick.content ? sizeof(pick) + pick.size : 0;
	return pick;
}

static void release(struct eustall_pick_relay *relay, struct eustall_held_pick *pick)
{
	relay->held_bytes -= pick->content ? sizeof(*pick) + pick->size : 0;
	free(EUSTALL_TAKE(pick->content));
}

static struct eustall_error *define_arguments(struct eustall_pick_relay *relay,
					      const struct eustall_kept_payload *payload,
					      struct eustall_writer *writer, uint32_t *ret)
{
	if (relay->written.keys.size > MAX_WRITTEN_BYTES) {
		relay->forgotten_count += eustall_intern_count(&relay->written);
		eustall_intern_deinit(&relay->written);
	}
	struct eustall_definition definition = {
		EUSTALL_DEFINE_ARGUMENTS,
		.arguments = { payload->size, payload->bytes, payload->states },
	};
	struct eustall_buffer key EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_put_arguments(&key, &definition.arguments);
	EUSTALL_TRY(eustall_buffer_check(&key));
	uint32_t new_index = eustall_intern_count(&relay->written), index;
	EUSTALL_TRY(eustall_intern_add(&relay->written, key.data, key.size, &index));
	*ret = definition.number = relay->forgotten_count + index + 1;
	return index == new_index ? eustall_writer_add_definition(writer, &definition) : NULL;
}

static struct eustall_error *write_pick(struct eustall_pick_relay *relay,
					const struct eustall_held_pick *pick,
					struct eustall_cursor needed, struct eustall_writer *writer)
{
	struct eustall_definition definition = { EUSTALL_DEFINE_PICK, pick->process, pick->site,
						 .pick = { pick->time_ns, pick->weight } };
	if (eustall_pick_has_arguments(pick->content, pick->size)) {
		struct eustall_payload_map map EUSTALL_CLEANUP(eustall_payload_map_deinit) = { 0 };
		EUSTALL_TRY(eustall_parse_payload_map(pick->kernel->map, &map));
		struct eustall_kept_payload payload;
		eustall_keep_payload(pick->content, &map, needed, &payload);
		EUSTALL_TRY(define_arguments(relay, &payload, writer, &definition.pick.arguments));
	}
	return eustall_writer_add_definition(writer, &definition);
}

static struct eustall_error *try_to_write(struct eustall_pick_relay *relay,
					  const struct eustall_held_pick *pick,
					  struct eustall_writer *writer, bool *must_wait_ret)
{
	struct eustall_cursor needed;
	enum eustall_payload_verdict verdict =
		eustall_listings_needed_payload(relay->listings, pick->kernel->listed, &needed);
	*must_wait_ret = verdict == EUSTALL_VERDICT_AWAITED;
	return verdict == EUSTALL_VERDICT_KNOWN ? write_pick(relay, pick, needed, writer) : NULL;
}

static struct eustall_error *write_or_hold(struct eustall_pick_relay *relay,
					   const struct eustall_held_pick *pick,
					   struct eustall_writer *writer)
{
	bool must_wait;
	EUSTALL_TRY(try_to_write(relay, pick, writer, &must_wait));
	if (!must_wait)
		return NULL;
	EUSTALL_TRY(EUSTALL_RESERVE(&relay->waiting, 1));
	struct eustall_held_pick held = hold(relay, *pick);
	if (held.content)
		relay->waiting.items[relay->waiting.count++] = held;
	return NULL;
}

static struct eustall_error *remember(struct eustall_pick_relay *relay,
				      struct eustall_latest_picks *latest,
				      const struct eustall_held_pick *pick)
{
	uint32_t number;
	EUSTALL_TRY(EUSTALL_RESERVE(&latest->picks, 1));
	EUSTALL_TRY(eustall_intern_add(&latest->kernels, &pick->kernel, sizeof(void *), &number));
	if (number == latest->picks.count)
		latest->picks.count++;
	else
		release(relay, &latest->picks.items[number]);
	latest->picks.items[number] = hold(relay, *pick);
	return NULL;
}

struct eustall_error *eustall_pick_relay_take(struct eustall_pick_relay *relay,
					      struct eustall_latest_picks *latest,
					      const struct eustall_received_pick *received,
					      struct eustall_writer *writer, bool *is_sound_ret)
{
	const struct eustall_hook_message *message = received->message;
	uint32_t size = message->part_bytes[EUSTALL_PART_DEFINITION];
	/* The part is not aligned. */
	struct eustall_hook_pick *content EUSTALL_AUTO(free) =
		copy_of(received->parts[EUSTALL_PART_DEFINITION], size);
	*is_sound_ret = !content || eustall_pick_is_sound(content, size);
	const struct eustall_mapped_kernel *kernel =
		eustall_payload_maps_find(relay->maps, message->module_key, message->pci_address,
					  received->parts[EUSTALL_PART_NAME]);
	if (!content || !*is_sound_ret || !kernel || kernel->listed == EUSTALL_NOT_FOUND)
		return NULL;
	const struct eustall_held_pick pick = { kernel,
						received->process,
						(uint32_t)message->handle,
						received->time_ns,
						content->weight,
						size,
						content };
	if (latest)
		EUSTALL_TRY(remember(relay, latest, &pick));
	return write_or_hold(relay, &pick, writer);
}

struct eustall_error *eustall_pick_relay_write(struct eustall_pick_relay *relay,
					       struct eustall_writer *writer)
{
	uint64_t verdict_count = eustall_listings_verdict_count(relay->listings);
	if (verdict_count == relay->verdict_count)
		return NULL;
	relay->verdict_count = verdict_count;
	EUSTALL_FOR_EACH_ITEM(pick, &relay->waiting) {
		bool must_wait;
		EUSTALL_TRY(try_to_write(relay, pick, writer, &must_wait));
		if (!must_wait)
			release(relay, pick);
	}
	EUSTALL_KEEP_IF(&relay->waiting, pick, pick->content);
	return NULL;
}

void eustall_pick_relay_begin_piece(struct eustall_pick_relay *relay)
{
	while (relay->waiting.count)
		release(relay, &relay->waiting.items[--relay->waiting.count]);
	eustall_intern_deinit(&relay->written);
	relay->forgotten_count = 0;
}

/* The launches that they stood for are in earlier pieces. */
struct eustall_error *eustall_pick_relay_repeat(struct eustall_pick_relay *relay,
						const struct eustall_latest_picks *latest,
						struct eustall_writer *writer)
{
	EUSTALL_FOR_EACH_ITEM(held, &latest->picks) {
		struct eustall_held_pick pick = *held;
		pick.time_ns = 0;
		pick.weight = 1;
		if (pick.content)
			EUSTALL_TRY(write_or_hold(relay, &pick, writer));
	}
	return NULL;
}

void eustall_pick_relay_end_process(struct eustall_pick_relay *relay,
				    struct eustall_latest_picks *latest)
{
	EUSTALL_FOR_EACH_ITEM(pick, &latest->picks)
		release(relay, pick);
	free(latest->picks.items);
	eustall_intern_deinit(&latest->kernels);
}

void eustall_pick_relay_deinit(struct eustall_pick_relay *relay)
{
	eustall_pick_relay_begin_piece(relay);
	free(relay->waiting.items);
}
