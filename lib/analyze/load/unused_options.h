/* An option that had no effect is reported, because its user believes that it had one. */
#pragma once

#include "load/loader.h"

/** Before the store is sealed. It is an error if a module without addresses found no use. */
struct eustall_error *eustall_check_given_code(const struct eustall_loader *loader,
					       const struct eustall_code *code);
/** After it is sealed. */
void eustall_check_other_options(const struct eustall_loader *loader);
/** After the listings are made, since only they use the dumps and name the source files. */
void eustall_check_listing_options(struct eustall_store *store,
				   const struct eustall_disassembler *disassembler,
				   const struct eustall_boundary *boundary);
