#include "collect/loaded_modules.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/limits.h"
#include "collect/identity.h"
#include "collect/notice.h"

/* Of one process. Beyond this, the oldest is taken to have finished running. */
#define MAX_RELEASED 1024

struct eustall_kept_code {
	/** Comes first, as the key of the tree. */
	struct eustall_digest digest;
	size_t references;
	struct eustall_module_code code;
	char strings[];
};

struct eustall_loaded_module {
	struct eustall_module_event loaded;
	int64_t unloaded_ns;
	uint32_t id;
	char pci_address[16];
	uint32_t tile_mask;
	uint64_t key;
	struct eustall_identity identity;
	/** NULL once it is written, if there will be no further piece. */
	struct eustall_kept_code *kept;
};

static int compare_digests(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct eustall_digest));
}

static void destroy_code(struct eustall_kept_code *kept)
{
	eustall_reduced_module_deinit(&kept->code.reduced);
	free(kept);
}
EUSTALL_DEFINE_AUTO(struct eustall_kept_code, destroy_code)

/* Only the reduced module is kept, so nothing else can reach a trace. Without one, nothing is. */
static struct eustall_error *keep_code(struct eustall_loaded_modules *modules,
				       const struct eustall_received_code *code,
				       struct eustall_loaded_module *entry)
{
	void **node = tfind(&entry->identity.digest, &modules->kept, compare_digests);
	if (!node) {
		size_t text_bytes = strlen(code->program_text) + 1;
		size_t directory_bytes = strlen(code->directory) + 1;
		struct eustall_kept_code *kept EUSTALL_AUTO(destroy_code) =
			malloc(sizeof(*kept) + text_bytes + directory_bytes);
		if (!kept)
			return eustall_error_nomem();
		*kept = (struct eustall_kept_code){ .digest = entry->identity.digest };
		kept->code = (struct eustall_module_code){
			.program_text = memcpy(kept->strings, code->program_text, text_bytes),
			.directory = memcpy(kept->strings + text_bytes, code->directory,
					    directory_bytes),
			.pid = entry->loaded.pid,
			.received_unix_ns = eustall_clock_ns(CLOCK_REALTIME),
		};
		EUSTALL_TRY(eustall_inspect_reduced(modules->embedder.inspector, code->elf,
						    code->elf_bytes, &kept->code.reduced));
		if (!kept->code.reduced.parts[EUSTALL_REDUCED_ELF].size)
			return NULL;
		node = tsearch(kept, &modules->kept, compare_digests);
		if (!node)
			return eustall_error_nomem();
		kept = NULL;
	}
	entry->kept = *node;
	entry->kept->references++;
	return NULL;
}

static void release_code(struct eustall_loaded_modules *modules,
			 struct eustall_loaded_module *entry)
{
	struct eustall_kept_code *kept = EUSTALL_TAKE(entry->kept);
	if (kept && --kept->references == 0) {
		tdelete(kept, &modules->kept, compare_digests);
		destroy_code(kept);
	}
}

static void destroy_entry(struct eustall_loaded_modules *modules,
			  struct eustall_loaded_module *entry)
{
	release_code(modules, entry);
	eustall_identity_deinit(&entry->identity);
	free(entry);
}

/* Past the limits of a trace, readers would refuse all of it. */
static bool piece_has_room(struct eustall_loaded_modules *modules,
			   const struct eustall_loaded_module *entry)
{
	bool has_room = eustall_intern_count(&modules->piece_digests) < EUSTALL_MAX_MODULES &&
			modules->kernel_load_count + entry->identity.kernels.count <=
				EUSTALL_MAX_KERNEL_LOADS;
	modules->notices |= !has_room << EUSTALL_NOTICE_TOO_MUCH_CODE;
	return has_room;
}

static struct eustall_error *write_module(struct eustall_loaded_modules *modules, uint32_t id,
					  const struct eustall_kept_code *kept)
{
	const struct eustall_buffer *elf = &kept->code.reduced.parts[EUSTALL_REDUCED_ELF];
	if (modules->source_digests)
		EUSTALL_TRY(eustall_source_digests_add(modules->source_digests, &kept->digest, id,
						       &kept->code));
	EUSTALL_TRY(eustall_writer_add_module(modules->writer, id, elf->data, elf->size));
	return modules->embeds_source ? eustall_embedder_add(&modules->embedder, &kept->code,
							     modules->writer, &modules->notices)
				      : NULL;
}

static struct eustall_error *write_load(struct eustall_loaded_modules *modules,
					const struct eustall_loaded_module *entry)
{
	const struct eustall_identity *identity = &entry->identity;
	uint64_t *addresses EUSTALL_AUTO(free) =
		calloc(identity->kernels.count, sizeof(*addresses));
	if (!addresses)
		return eustall_error_nomem();
	for (size_t i = 0; i < identity->kernels.count; i++)
		addresses[i] = identity->kernels.items[i].address;
	struct eustall_load load = {
		.id = entry->id,
		.pid = entry->loaded.pid,
		.time_ns = entry->loaded.time_ns,
		.pci_address = entry->pci_address,
		.tile_mask = entry->tile_mask,
		.key = entry->key,
		.addresses = addresses,
		.address_count = identity->kernels.count,
	};
	uint32_t new_id = eustall_intern_count(&modules->piece_digests);
	EUSTALL_TRY(eustall_intern_add(&modules->piece_digests, &identity->digest,
				       sizeof(identity->digest), &load.module));
	if (load.module == new_id)
		EUSTALL_TRY(write_module(modules, new_id, entry->kept));
	modules->kernel_load_count += load.address_count;
	return eustall_writer_add_load(modules->writer, &load);
}

static struct eustall_error *write_unload(struct eustall_loaded_modules *modules,
					  const struct eustall_loaded_module *entry)
{
	const struct eustall_event event = {
		.kind = EUSTALL_EVENT_UNLOAD,
		.stream = EUSTALL_ALL_STREAMS,
		.start_ns = entry->unloaded_ns,
		.end_ns = entry->unloaded_ns,
		.value = entry->id,
	};
	return eustall_writer_add_event(modules->writer, &event);
}

/* The index of the first live entry that does not sort before this process and handle. */
static size_t find_live(const struct eustall_loaded_modules *modules, uint64_t process,
			uint64_t handle)
{
	size_t low = 0;
	for (size_t high = modules->live.count; low < high;) {
		size_t middle = (low + high) / 2;
		const struct eustall_module_event *event = &modules->live.items[middle]->loaded;
		if (event->process < process ||
		    (event->process == process && event->handle < handle))
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static size_t find_live_end(const struct eustall_loaded_modules *modules, uint64_t process,
			    uint64_t handle)
{
	return handle == UINT64_MAX ? find_live(modules, process + 1, 0)
				    : find_live(modules, process, handle + 1);
}

/* There must be room. */
static void insert_live(struct eustall_loaded_modules *modules, struct eustall_loaded_module *entry)
{
	size_t index = find_live_end(modules, entry->loaded.process, entry->loaded.handle);
	struct eustall_loaded_module **slot = &modules->live.items[index];
	memmove(slot + 1, slot, (modules->live.count++ - index) * sizeof(void *));
	*slot = entry;
}

static struct eustall_loaded_module *remove_live(struct eustall_loaded_modules *modules,
						 size_t index)
{
	struct eustall_loaded_module **slot = &modules->live.items[index];
	struct eustall_loaded_module *entry = *slot;
	memmove(slot, slot + 1, (--modules->live.count - index) * sizeof(void *));
	return entry;
}

static struct eustall_error *unload_range(struct eustall_loaded_modules *modules, size_t first,
					  size_t end, int64_t time_ns)
{
	for (; end > first; end--) {
		struct eustall_loaded_module *entry = modules->live.items[end - 1];
		entry->unloaded_ns = EUSTALL_MAX(time_ns, entry->loaded.time_ns);
		EUSTALL_TRY(write_unload(modules, entry));
		/* A later piece may not know of its launches. */
		entry->key = 0;
		if (modules->listings)
			eustall_listings_unload(modules->listings, entry->id, entry->unloaded_ns);
		if (entry->kept)
			EUSTALL_TRY(EUSTALL_APPEND(&modules->lingering, entry));
		remove_live(modules, end - 1);
		if (!entry->kept)
			destroy_entry(modules, entry);
	}
	return NULL;
}

static bool first_kernel_covers(const struct eustall_identity *a, const struct eustall_identity *b)
{
	for (size_t i = 0; i < b->kernels.count; i++)
		if (b->kernels.items[i].address - a->kernels.items[0].address <
		    a->kernels.items[0].size_bytes)
			return true;
	return false;
}

/* A module's kernels need not be contiguous, so this looks for proof and may miss an overlap. */
static bool overlap(const struct eustall_loaded_module *a, const struct eustall_loaded_module *b)
{
	/* Without a PCI address they may be on different GPUs, each with its own addresses. */
	if (!a->pci_address[0] || strcmp(a->pci_address, b->pci_address) != 0)
		return false;
	return first_kernel_covers(&a->identity, &b->identity) ||
	       first_kernel_covers(&b->identity, &a->identity);
}

static struct eustall_error *unload_overwritten(struct eustall_loaded_modules *modules,
						const struct eustall_loaded_module *entry)
{
	size_t first = find_live(modules, entry->loaded.process, EUSTALL_RELEASED);
	for (size_t i = find_live_end(modules, entry->loaded.process, EUSTALL_RELEASED); i > first;
	     i--)
		if (overlap(entry, modules->live.items[i - 1]))
			EUSTALL_TRY(unload_range(modules, i - 1, i, entry->loaded.time_ns));
	return NULL;
}

/* Gives false for code that has no place in the trace. */
static struct eustall_error *inspect(struct eustall_loaded_modules *modules,
				     const struct eustall_received_code *code,
				     struct eustall_loaded_module *entry, bool *ret)
{
	const struct eustall_digest *digest = &entry->identity.digest;
	EUSTALL_TRY(eustall_inspect_identity(modules->embedder.inspector, code->elf,
					     code->elf_bytes, &entry->identity));
	if (*digest->hex && (!entry->identity.kernels.count || !piece_has_room(modules, entry)))
		return NULL;
	bool is_written = eustall_intern_find(&modules->piece_digests, digest, sizeof(*digest)) !=
			  EUSTALL_NOT_FOUND;
	if (*digest->hex && (modules->linger_ns || !is_written))
		EUSTALL_TRY(keep_code(modules, code, entry));
	*ret = entry->kept || (is_written && !modules->linger_ns);
	modules->notices |= !*ret << EUSTALL_NOTICE_MALFORMED;
	return NULL;
}

static struct eustall_error *offer_to_listings(struct eustall_loaded_modules *modules,
					       const struct eustall_loaded_module *entry)
{
	const struct eustall_identity *identity = &entry->identity;
	struct eustall_payload_maps *maps = modules->payload_maps;
	struct eustall_mapped_kernel *mapped = NULL;
	if (maps && entry->kept)
		EUSTALL_TRY(eustall_payload_maps_add(
			maps, &identity->digest,
			&entry->kept->code.reduced.parts[EUSTALL_REDUCED_PAYLOAD_MAPS]));
	if (maps)
		EUSTALL_TRY(eustall_payload_maps_load(maps, &identity->digest,
						      identity->kernels.count, entry->key,
						      entry->pci_address, &mapped));
	return eustall_listings_load(modules->listings, entry->id, identity, mapped);
}

static struct eustall_error *add_entry(struct eustall_loaded_modules *modules,
				       const struct eustall_received_code *code,
				       struct eustall_loaded_module *entry, bool *added_ret)
{
	bool is_usable = false;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		inspect(modules, code, entry, &is_usable);
	modules->notices |= !!error << EUSTALL_NOTICE_NO_ROOM;
	if (!is_usable)
		return NULL;

	entry->id = modules->load_count++;
	EUSTALL_TRY(unload_overwritten(modules, entry));
	EUSTALL_TRY(write_load(modules, entry));
	if (modules->listings)
		EUSTALL_TRY(offer_to_listings(modules, entry));
	if (!modules->linger_ns)
		release_code(modules, entry);
	eustall_buffer_deinit(&entry->identity.code);
	entry->identity.code = (struct eustall_buffer){ 0 };
	*added_ret = true;
	return NULL;
}

struct eustall_error *eustall_loaded_modules_load(struct eustall_loaded_modules *modules,
						  const struct eustall_module_event *event,
						  const struct eustall_module_place *place,
						  const struct eustall_received_code *code)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&modules->live, 1));
	struct eustall_loaded_module *entry = calloc(1, sizeof(*entry));
	if (!entry)
		return eustall_error_nomem();
	entry->loaded = *event;
	snprintf(entry->pci_address, sizeof(entry->pci_address), "%s", place->pci_address);
	entry->tile_mask = place->tile_mask;
	entry->key = place->key;

	bool added = false;
	struct eustall_error *error = add_entry(modules, code, entry, &added);
	if (added)
		insert_live(modules, entry);
	else
		destroy_entry(modules, entry);
	return error;
}

struct eustall_error *eustall_loaded_modules_unload(struct eustall_loaded_modules *modules,
						    const struct eustall_module_event *event)
{
	return unload_range(modules, find_live(modules, event->process, event->handle),
			    find_live_end(modules, event->process, event->handle), event->time_ns);
}

struct eustall_error *eustall_loaded_modules_release(struct eustall_loaded_modules *modules,
						     const struct eustall_module_event *event)
{
	size_t end = find_live_end(modules, event->process, event->handle);
	for (size_t i = find_live(modules, event->process, event->handle); i < end; i++) {
		struct eustall_loaded_module *entry = remove_live(modules, i);
		entry->loaded.handle = EUSTALL_RELEASED;
		insert_live(modules, entry);
	}

	size_t first = find_live(modules, event->process, EUSTALL_RELEASED);
	size_t count = find_live_end(modules, event->process, EUSTALL_RELEASED) - first;
	size_t excess = count - EUSTALL_MIN(count, MAX_RELEASED);
	return unload_range(modules, first, first + excess, event->time_ns);
}

struct eustall_error *eustall_loaded_modules_end_process(struct eustall_loaded_modules *modules,
							 const struct eustall_module_event *event)
{
	return unload_range(modules, find_live(modules, event->process, 0),
			    find_live(modules, event->process + 1, 0), event->time_ns);
}

void eustall_loaded_modules_expire(struct eustall_loaded_modules *modules, int64_t now_ns)
{
	size_t count = 0;
	for (size_t i = 0; i < modules->lingering.count; i++) {
		struct eustall_loaded_module *entry = modules->lingering.items[i];
		if (now_ns - entry->unloaded_ns > modules->linger_ns)
			destroy_entry(modules, entry);
		else
			modules->lingering.items[count++] = entry;
	}
	modules->lingering.count = count;
}

struct eustall_error *eustall_loaded_modules_begin_piece(struct eustall_loaded_modules *modules)
{
	eustall_intern_deinit(&modules->piece_digests);
	eustall_embedder_begin_piece(&modules->embedder);
	if (modules->source_digests)
		eustall_source_digests_begin_piece(modules->source_digests);
	modules->kernel_load_count = 0;

	for (size_t i = 0; i < modules->live.count; i++) {
		const struct eustall_loaded_module *entry = modules->live.items[i];
		if (piece_has_room(modules, entry))
			EUSTALL_TRY(write_load(modules, entry));
	}
	for (size_t i = 0; i < modules->lingering.count; i++) {
		const struct eustall_loaded_module *entry = modules->lingering.items[i];
		if (piece_has_room(modules, entry)) {
			EUSTALL_TRY(write_load(modules, entry));
			EUSTALL_TRY(write_unload(modules, entry));
		}
	}
	return NULL;
}

void eustall_loaded_modules_deinit(struct eustall_loaded_modules *modules)
{
	for (size_t i = 0; i < modules->live.count; i++)
		destroy_entry(modules, modules->live.items[i]);
	for (size_t i = 0; i < modules->lingering.count; i++)
		destroy_entry(modules, modules->lingering.items[i]);
	free(modules->live.items);
	free(modules->lingering.items);
	eustall_intern_deinit(&modules->piece_digests);
	eustall_embedder_deinit(&modules->embedder);
}
