/* The text that IGT's xe_eu_stall writes: one line for each record. */
#pragma once

#include "gpu/record.h"

struct eustall_igt;

/**
 * Text of any other kind is an error. `fd` is seekable, and its position is left alone.
 *
 * @param[out] ret NULL, without an error, if the file is not text.
 */
struct eustall_error *eustall_igt_open(int fd, const char *name, struct eustall_igt **ret);

/** What the keys of the first record show. */
enum eustall_layout eustall_igt_layout(const struct eustall_igt *igt);

/** Encode up to `capacity` more records into `raw`. Fewer means that the file has ended. */
struct eustall_error *eustall_igt_read(struct eustall_igt *igt, uint8_t *raw, size_t capacity,
				       size_t *ret);

/** After the last read: NULL, or a sentence that the user should see. */
const char *eustall_igt_caveat(const struct eustall_igt *igt);

void eustall_igt_close(struct eustall_igt *igt);
EUSTALL_DEFINE_AUTO(struct eustall_igt, eustall_igt_close)
