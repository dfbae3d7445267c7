#include "base/digest.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

struct eustall_digest eustall_digest_of(const void *data, size_t size)
{
	XXH128_hash_t hash = XXH3_128bits(data, size);
	struct eustall_digest digest;
	snprintf(digest.hex, sizeof(digest.hex), "%016" PRIx64 "%016" PRIx64, hash.high64,
		 hash.low64);
	return digest;
}

struct eustall_error *eustall_digest_random(struct eustall_digest *ret)
{
	uint8_t seed[16];
	if (getentropy(seed, sizeof(seed)) < 0)
		return eustall_error_os(errno, "cannot get random bytes");
	*ret = eustall_digest_of(seed, sizeof(seed));
	return NULL;
}

uint64_t eustall_hash(const void *data, size_t size)
{
	return XXH3_64bits(data, size);
}
