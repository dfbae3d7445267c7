/* Which code is loaded where, and what of it the current piece of the trace already has. */
#pragma once

#include "collect/embedder.h"
#include "collect/listings.h"
#include "collect/source_digests.h"

struct eustall_loaded_module;

/** Zero-initialise, then set `linger_ns` and the embedder's inspector. Keep `writer` current. */
struct eustall_loaded_modules {
	struct eustall_writer *writer;
	int64_t linger_ns;
	struct eustall_embedder embedder;
	bool embeds_source;
	/* These three may be NULL. */
	struct eustall_payload_maps *payload_maps;
	struct eustall_source_digests *source_digests;
	struct eustall_listings *listings;
	/** Bit N is set for enum eustall_code_notice N. */
	uint32_t notices;

	/** The digests of this piece's modules, numbered by their ids. */
	struct eustall_intern piece_digests;
	size_t kernel_load_count;
	uint32_t load_count;
	/** Sorted by process and handle. */
	EUSTALL_ARRAY(struct eustall_loaded_module *) live;
	EUSTALL_ARRAY(struct eustall_loaded_module *) lingering;
	/** A tsearch() tree of the code that a later piece may need. */
	void *kept;
};

/** What a process did, and when. */
struct eustall_module_event {
	/** Unlike a pid, this changes at exec and is never reused. */
	uint64_t process;
	uint32_t pid;
	uint64_t handle;
	int64_t time_ns;
};

/** A module, with what its process told about it. The strings may be empty. */
struct eustall_received_code {
	const uint8_t *elf;
	size_t elf_bytes;
	const char *program_text;
	const char *directory;
};

/** Where a module was put. */
struct eustall_module_place {
	/** Empty if unknown. */
	const char *pci_address;
	uint32_t tile_mask;
	/** As in struct eustall_load. */
	uint64_t key;
};

struct eustall_error *eustall_loaded_modules_load(struct eustall_loaded_modules *modules,
						  const struct eustall_module_event *event,
						  const struct eustall_module_place *place,
						  const struct eustall_received_code *code);

/** Code that has been released has this handle. */
#define EUSTALL_RELEASED 0

struct eustall_error *eustall_loaded_modules_unload(struct eustall_loaded_modules *modules,
						    const struct eustall_module_event *event);

/** Released code lives until it is unloaded, or its process loads other code over it. */
struct eustall_error *eustall_loaded_modules_release(struct eustall_loaded_modules *modules,
						     const struct eustall_module_event *event);

/** Unload all of the process's code. */
struct eustall_error *eustall_loaded_modules_end_process(struct eustall_loaded_modules *modules,
							 const struct eustall_module_event *event);

/** Forget the code that has lingered long enough. */
void eustall_loaded_modules_expire(struct eustall_loaded_modules *modules, int64_t now_ns);

struct eustall_error *eustall_loaded_modules_begin_piece(struct eustall_loaded_modules *modules);
void eustall_loaded_modules_deinit(struct eustall_loaded_modules *modules);
