/* Turns a listing into the store's rows. */
#pragma once

#include "load/sources.h"
#include "store/write.h"
#include "symbols/listing.h"

/** Store it with its hints, unless the kernel has one that is as good. */
struct eustall_error *eustall_load_listing(struct eustall_store *store, int64_t kernel,
					   const struct eustall_listing *listing);

/** For a kernel that has no payload layout yet. */
void eustall_load_payload(struct eustall_store *store, int64_t kernel,
			  const struct eustall_payload_layout *layout);

/** Store only its functions and files, and hand its positions to a visitor. */
struct eustall_error *eustall_visit_listing(struct eustall_store *store,
					    const struct eustall_listing *listing,
					    const struct eustall_source_offers *offers,
					    eustall_position_visitor *visit, void *context);
void eustall_load_hints(struct eustall_store *store, int64_t kernel,
			const struct eustall_listing *listing);

/** Add the kernel that a listing describes, without its instructions. Returns its id. */
int64_t eustall_load_outline(struct eustall_store *store, const struct eustall_digest *identity,
			     const struct eustall_listing *listing, const char *title);
