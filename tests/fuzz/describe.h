#pragma once

#include "symbols/module.h"

/** Once a module has opened, nothing that is in it may make the rest fail. */
static inline void describe_all(struct eustall_module *module)
{
	static struct eustall_disassembler *disassembler;
	size_t count;
	if (!disassembler && eustall_disassembler_create(NULL, &disassembler))
		abort();
	eustall_module_place(module, 0x1000);
	eustall_module_sections(module, &count);
	for (size_t i = 0; i < count; i++) {
		struct eustall_listing *listing;
		if (eustall_module_describe(module, i, disassembler, NULL, &listing) ||
		    eustall_module_add_payload(module, i, listing))
			abort();
		eustall_listing_destroy(listing);
	}
}
