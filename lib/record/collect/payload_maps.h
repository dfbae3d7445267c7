/* Finds the map of a kernel's payload by what a launch says: a module's key and a symbol. */
#pragma once

#include "base/digest.h"
#include "base/intern.h"

/** It never moves. */
struct eustall_mapped_kernel {
	/** For eustall_parse_payload_map(). It may be empty. */
	struct eustall_cursor map;
	/** Its number in collect/listings.h, or EUSTALL_NOT_FOUND. */
	uint32_t listed;
};

/** Zero-initialise. */
struct eustall_payload_maps {
	/** Numbers `modules`. */
	struct eustall_intern digests;
	EUSTALL_ARRAY(struct eustall_mapped_module) modules;
	/** Numbers `latest_uses`, each of which starts a list of the modules with that key. */
	struct eustall_intern keys;
	EUSTALL_ARRAY(uint32_t) latest_uses;
	EUSTALL_ARRAY(struct eustall_module_use) uses;
};

/** @param part EUSTALL_REDUCED_PAYLOAD_MAPS. It is not kept if the module is known. */
struct eustall_error *eustall_payload_maps_add(struct eustall_payload_maps *maps,
					       const struct eustall_digest *module,
					       const struct eustall_buffer *part);

/** @param[out] ret One for each of the module's kernels, or NULL if it has no maps. */
struct eustall_error *eustall_payload_maps_load(struct eustall_payload_maps *maps,
						const struct eustall_digest *module,
						size_t kernel_count, uint64_t key,
						const char *pci_address,
						struct eustall_mapped_kernel **ret);

/** NULL if there is none. The address only decides between several, and may be empty. */
const struct eustall_mapped_kernel *
eustall_payload_maps_find(const struct eustall_payload_maps *maps, uint64_t key,
			  const char *pci_address, const char *symbol);

void eustall_payload_maps_deinit(struct eustall_payload_maps *maps);
