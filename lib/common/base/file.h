/* Whole reads and writes. `name` is only used in errors. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/bytes.h"

struct eustall_error *eustall_write_all(int fd, const char *name, const void *data, size_t size);

/**
 * Read until `size` bytes have come or the file ends.
 *
 * @param offset Where to read, or -1 for the descriptor's own position.
 */
struct eustall_error *eustall_read_up_to(int fd, const char *name, off_t offset, void *data,
					 size_t size, size_t *ret);

/** Append the rest of `fd` to `buffer`, followed by a NUL that its size does not count. */
struct eustall_error *eustall_read_rest(int fd, const char *name, size_t limit_bytes,
					struct eustall_buffer *buffer);

/** As eustall_read_rest(), for a path. */
struct eustall_error *eustall_read_file(const char *path, size_t limit_bytes,
					struct eustall_buffer *buffer);

/** Open a file or a pipe for reading. "-" is standard input. */
struct eustall_error *eustall_open_input(const char *path, int *ret, bool *is_pipe);

/** Copy `head`, and then the rest of `source`, to a nameless file in $TMPDIR. */
struct eustall_error *eustall_spool(int source, const char *name, const void *head,
				    size_t head_size, int *ret);

/** As eustall_open_input(), but a pipe is spooled, so that it can be read at any offset. */
struct eustall_error *eustall_open_seekable(const char *path, int *ret);

/** Whether both paths lead to one existing file. "-" is standard input. */
bool eustall_same_file(const char *a, const char *b);
