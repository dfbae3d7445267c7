#include "collect/payload_maps.h"

#include <stdio.h>

/* A program has one for each GPU and for each part that was linked into it. */
#define MAX_MODULES_PER_KEY 1024

struct eustall_mapped_module {
	struct eustall_buffer part;
	/** Numbers `kernels`. */
	struct eustall_intern symbols;
	EUSTALL_ARRAY(struct eustall_mapped_kernel) kernels;
};

struct eustall_module_use {
	uint32_t module;
	/** With the same key, or EUSTALL_NOT_FOUND. */
	uint32_t earlier;
	char pci_address[16];
};

static struct eustall_error *read_kernels(struct eustall_mapped_module *module)
{
	struct eustall_cursor rest = { module->part.data, module->part.size };
	while (eustall_cursor_left(&rest)) {
		const char *symbol = eustall_cursor_string(&rest);
		size_t size = eustall_cursor_le(&rest, 4);
		struct eustall_cursor map = { eustall_cursor_take(&rest, size), size };
		uint32_t number;
		EUSTALL_TRY(eustall_intern_add(&module->symbols, symbol, strlen(symbol), &number));
		if (rest.failed || number != module->kernels.count) {
			module->kernels.count = 0;
			break;
		}
		EUSTALL_TRY(EUSTALL_APPEND(&module->kernels, (struct eustall_mapped_kernel){
								     map, EUSTALL_NOT_FOUND }));
	}
	return NULL;
}

struct eustall_error *eustall_payload_maps_add(struct eustall_payload_maps *maps,
					       const struct eustall_digest *digest,
					       const struct eustall_buffer *part)
{
	if (!part->size)
		return NULL;
	uint32_t number;
	EUSTALL_TRY(EUSTALL_RESERVE(&maps->modules, 1));
	EUSTALL_TRY(eustall_intern_add(&maps->digests, digest, sizeof(*digest), &number));
	if (number < maps->modules.count)
		return NULL;
	struct eustall_mapped_module *module = &maps->modules.items[maps->modules.count++];
	*module = (struct eustall_mapped_module){ 0 };
	eustall_buffer_put(&module->part, part->data, part->size);
	EUSTALL_TRY(eustall_buffer_check(&module->part));
	return read_kernels(module);
}

static struct eustall_error *add_use(struct eustall_payload_maps *maps, uint64_t key,
				     struct eustall_module_use use)
{
	uint32_t number;
	EUSTALL_TRY(EUSTALL_RESERVE(&maps->latest_uses, 1));
	EUSTALL_TRY(eustall_intern_add(&maps->keys, &key, sizeof(key), &number));
	if (number == maps->latest_uses.count)
		maps->latest_uses.items[maps->latest_uses.count++] = EUSTALL_NOT_FOUND;
	use.earlier = maps->latest_uses.items[number];
	size_t count = 0;
	for (uint32_t at = use.earlier; at != EUSTALL_NOT_FOUND; at = maps->uses.items[at].earlier)
		if (maps->uses.items[at].module == use.module || ++count == MAX_MODULES_PER_KEY)
			return NULL;
	EUSTALL_TRY(EUSTALL_APPEND(&maps->uses, use));
	maps->latest_uses.items[number] = (uint32_t)maps->uses.count - 1;
	return NULL;
}

struct eustall_error *eustall_payload_maps_load(struct eustall_payload_maps *maps,
						const struct eustall_digest *digest,
						size_t kernel_count, uint64_t key,
						const char *pci_address,
						struct eustall_mapped_kernel **ret)
{
	struct eustall_module_use use = { eustall_intern_find(&maps->digests, digest,
							      sizeof(*digest)) };
	*ret = NULL;
	if (use.module == EUSTALL_NOT_FOUND ||
	    maps->modules.items[use.module].kernels.count != kernel_count)
		return NULL;
	*ret = maps->modules.items[use.module].kernels.items;
	snprintf(use.pci_address, sizeof(use.pci_address), "%s", pci_address);
	return key ? add_use(maps, key, use) : NULL;
}

const struct eustall_mapped_kernel *
eustall_payload_maps_find(const struct eustall_payload_maps *maps, uint64_t key,
			  const char *pci_address, const char *symbol)
{
	uint32_t at = eustall_intern_find(&maps->keys, &key, sizeof(key));
	const struct eustall_mapped_kernel *found = NULL;
	for (at = at == EUSTALL_NOT_FOUND ? at : maps->latest_uses.items[at];
	     at != EUSTALL_NOT_FOUND; at = maps->uses.items[at].earlier) {
		const struct eustall_module_use *use = &maps->uses.items[at];
		const struct eustall_mapped_module *module = &maps->modules.items[use->module];
		uint32_t kernel = eustall_intern_find(&module->symbols, symbol, strlen(symbol));
		if (kernel < module->kernels.count &&
		    (!found || strcmp(use->pci_address, pci_address) == 0))
			found = &module->kernels.items[kernel];
	}
	return found;
}

void eustall_payload_maps_deinit(struct eustall_payload_maps *maps)
{
	EUSTALL_FOR_EACH_ITEM(module, &maps->modules) {
		eustall_buffer_deinit(&module->part);
		eustall_intern_deinit(&module->symbols);
		free(module->kernels.items);
	}
	eustall_intern_deinit(&maps->digests);
	eustall_intern_deinit(&maps->keys);
	free(maps->modules.items);
	free(maps->latest_uses.items);
	free(maps->uses.items);
}
