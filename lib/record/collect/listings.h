/*
 * Has the kernels that get samples disassembled, so that their instructions travel in the trace.
 * That also tells which bytes of their payloads the analysis needs.
 *
 * A child process without privilege does that while the recording goes on, a batch at a time. None
 * of these calls waits for it, unless it says so. Use them from one thread at a time.
 */
#pragma once

#include "collect/identity.h"
#include "collect/payload_maps.h"
#include "gpu/payload_map.h"
#include "trace/writer.h"

/** Runs in the child. Appends each instruction's text as a string, or nothing if it cannot. */
typedef struct eustall_error *eustall_kernel_disassembler(struct eustall_elf_target target,
							  const uint8_t *code, size_t size,
							  struct eustall_buffer *texts);

/** Likewise. From those texts, it marks the bytes on which an address or a branch can depend. */
typedef struct eustall_error *eustall_payload_judge(const uint8_t *code, size_t size,
						    struct eustall_cursor texts,
						    const struct eustall_payload_map *map,
						    bool *is_needed);

struct eustall_listings;

/** Call it before there is a second thread. `judge` may be NULL if no load has maps. */
struct eustall_error *eustall_listings_create(eustall_kernel_disassembler *disassemble,
					      eustall_payload_judge *judge, bool has_pieces,
					      struct eustall_listings **ret);
void eustall_listings_destroy(struct eustall_listings *listings);

/** @param mapped NULL, or one for each kernel, which is given its number. */
struct eustall_error *eustall_listings_load(struct eustall_listings *listings, uint32_t load,
					    const struct eustall_identity *module,
					    struct eustall_mapped_kernel *mapped);
void eustall_listings_unload(struct eustall_listings *listings, uint32_t load, int64_t time_ns);

void eustall_listings_see_records(struct eustall_listings *listings, enum eustall_layout layout,
				  const uint8_t *records, size_t count);

/** Write the listings that are ready and due, and ask for more. */
struct eustall_error *eustall_listings_write(struct eustall_listings *listings,
					     struct eustall_writer *writer, int64_t now_ns);
/** Whether the last write left nothing to do. */
bool eustall_listings_are_complete(const struct eustall_listings *listings);
/** Until a batch is ready, or the time is up. */
void eustall_listings_wait(const struct eustall_listings *listings, int64_t timeout_ns);
/** Whether a sampled kernel could not be disassembled. */
bool eustall_listings_have_failed(const struct eustall_listings *listings);

enum eustall_payload_verdict {
	/** The kernel has had no sample yet, or its batch is not done. */
	EUSTALL_VERDICT_AWAITED,
	/** It could not be judged, or is gone without a sample. */
	EUSTALL_VERDICT_NONE,
	EUSTALL_VERDICT_KNOWN,
};

/** @param[out] ret A byte for each of the payload's, up to the last that is needed. */
enum eustall_payload_verdict
eustall_listings_needed_payload(const struct eustall_listings *listings, uint32_t kernel,
				struct eustall_cursor *ret);
/** It grows whenever a verdict is no longer awaited. */
uint64_t eustall_listings_verdict_count(const struct eustall_listings *listings);

/** The next batch goes to a new child. */
void eustall_listings_renew_worker(struct eustall_listings *listings);

/** Forget the samples so far. A kernel that gets more is written again. */
void eustall_listings_begin_piece(struct eustall_listings *listings);
