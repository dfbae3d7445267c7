#include "collect/loaded_modules.h"

#include <errno.h>
#include <search.h>
#include <stdio.h>

#include "base/limits.h"
#include "collect/identity.h"
#include "collect/notice.h"

/* Of one process. Beyond this, the oldest is taken to have finished running. */
#define MAX_RELEASED 1024

struct eustall_kept_code {
	/** Comes first, as the key of the tree. */
	struct eustall_digest digest;
	size_t references;
	struct eustall_received_code code;
	char bytes[];
};

struct eustall_loaded_module {
	struct eustall_module_event loaded;
	int64_t unloaded_ns;
	uint32_t id;
	char pci_address[16];
	uint32_t tile_mask;
	uint64_t key;
	struct eustall_identity identity;
	/** NULL if there will be no further piece. */
	struct eustall_kept_code *kept;
};

static int compare_digests(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct eustall_digest));
}

static struct eustall_error *keep_code(struct eustall_loaded_modules *modules,
				       const struct eustall_received_code *code,
				       struct eustall_loaded_module *entry)
{
	void **node = tfind(&entry->identity.digest, &modules->kept, compare_digests);
	if (!node) {
		size_t text_bytes = strlen(code->program_text) + 1;
		size_t directory_bytes = strlen(code->directory) + 1;
		struct eustall_kept_code *kept =
			malloc(sizeof(*kept) + code->elf_bytes + text_bytes + directory_bytes);
		if (!kept)
			return eustall_error_nomem();
		char *text = kept->bytes + code->elf_bytes;
		*kept = (struct eustall_kept_code){ .digest = entry->identity.digest };
		kept->code = (struct eustall_received_code){
			.elf = memcpy(kept->bytes, code->elf, code->elf_bytes),
			.elf_bytes = code->elf_bytes,
			.program_text = memcpy(text, code->program_text, text_bytes),
			.directory = memcpy(text + text_bytes, code->directory, directory_bytes),
		};
		node = tsearch(kept, &modules->kept, compare_digests);
		if (!node) {
			free(kept);
			return eustall_error_nomem();
		}
	}
	entry->kept = *node;
	entry->kept->references++;
	return NULL;
}

static void destroy_entry(struct eustall_loaded_modules *modules,
			  struct eustall_loaded_module *entry)
{
	if (entry->kept && --entry->kept->references == 0) {
		tdelete(entry->kept, &modules->kept, compare_digests);
		free(entry->kept);
	}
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

static struct eustall_error *write_load(struct eustall_loaded_modules *modules,
					const struct eustall_loaded_module *entry,
					const struct eustall_received_code *code)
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
	if (load.module == new_id) {
		EUSTALL_TRY(eustall_writer_add_module(modules->writer, new_id, code->elf,
						      code->elf_bytes));
		EUSTALL_TRY(eustall_embedder_add(&modules->embedder, code, modules->writer,
						 &modules->notices));
	}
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

static struct eustall_error *add_entry(struct eustall_loaded_modules *modules,
				       const struct eustall_received_code *code,
				       struct eustall_loaded_module *entry, bool *added_ret)
{
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) = eustall_inspect_identity(
		modules->embedder.inspector, code->elf, code->elf_bytes, &entry->identity);
	if (error || !*entry->identity.digest.hex) {
		modules->notices |= 1
				    << (error ? EUSTALL_NOTICE_NO_ROOM : EUSTALL_NOTICE_MALFORMED);
		return NULL;
	}
	if (!entry->identity.kernels.count || !piece_has_room(modules, entry))
		return NULL;

	entry->id = modules->load_count++;
	if (modules->linger_ns)
		EUSTALL_TRY(keep_code(modules, code, entry));
	EUSTALL_TRY(unload_overwritten(modules, entry));
	EUSTALL_TRY(write_load(modules, entry, code));
	if (modules->listings)
		EUSTALL_TRY(eustall_listings_load(modules->listings, entry->id, &entry->identity));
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
	modules->kernel_load_count = 0;

	for (size_t i = 0; i < modules->live.count; i++) {
		const struct eustall_loaded_module *entry = modules->live.items[i];
		if (piece_has_room(modules, entry))
			EUSTALL_TRY(write_load(modules, entry, &entry->kept->code));
	}
	for (size_t i = 0; i < modules->lingering.count; i++) {
		const struct eustall_loaded_module *entry = modules->lingering.items[i];
		if (piece_has_room(modules, entry)) {
			EUSTALL_TRY(write_load(modules, entry, &entry->kept->code));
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
