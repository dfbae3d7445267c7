/* 128-bit identities, kept as text because that is how databases and reports hold them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct eustall_digest {
	char hex[33];
};

/** XXH3-128: it tells contents apart, but does not resist forgery. */
struct eustall_digest eustall_digest_of(const void *data, size_t size);
struct eustall_error *eustall_digest_random(struct eustall_digest *ret);

/** XXH3-64, for tables and comparisons in memory. */
uint64_t eustall_hash(const void *data, size_t size);
