/* Stores launches and their stacks. */
#pragma once

#include "load/loader.h"

struct eustall_error *eustall_load_launches(const struct eustall_loader *loader,
					    const struct eustall_profile *profile, int64_t trace);

/** Gives the row's id. @param identity NULL if its code is unknown. */
struct eustall_error *eustall_load_launched_kernel(struct eustall_store *store, const char *symbol,
						   const char *identity, bool is_shader,
						   int64_t *ret);

/** Say what detail the trace has too much of. */
void eustall_load_limit_notices(struct eustall_store *store, const struct eustall_profile *profile,
				int64_t trace);
