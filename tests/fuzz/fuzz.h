#pragma once

#include <stdint.h>
#include <sys/mman.h>

#include "base/file.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/** The input as a seekable file, for parsers that take a descriptor. */
static inline int fuzz_file(const uint8_t *data, size_t size)
{
	int fd = memfd_create("input", MFD_CLOEXEC);
	if (fd < 0 || eustall_write_all(fd, "input", data, size) || lseek(fd, 0, SEEK_SET) < 0)
		abort();
	return fd;
}
