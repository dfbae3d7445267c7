/* Where the text is of the source files that a module names. */
#pragma once

#include <limits.h>
#include <sys/stat.h>

#include "elf/reduced.h"

/** What is kept of a module, with what its process told about it. The strings may be empty. */
struct eustall_module_code {
	struct eustall_reduced_module reduced;
	/** Of an OpenCL program. */
	const char *program_text;
	const char *directory;
	uint32_t pid;
	int64_t received_unix_ns;
};

/** Zero-initialise, and step through a module's files. Leaves out the likes of <stdin>. */
struct eustall_source_file {
	const char *path;
	/** The compiler's MD5 of it, in hexadecimal. Mostly empty. */
	const char *checksum;
	size_t next_path;
	size_t next_checksum;
};

bool eustall_next_source(const struct eustall_module_code *code, struct eustall_source_file *file);

/** Whether the compiler got this file as a string, so that the disk has at best a copy. */
bool eustall_source_is_program_text(const struct eustall_module_code *code, const char *path);

/** Empty if the file has no place on the disk. */
struct eustall_source_place {
	char path[PATH_MAX];
};

struct eustall_source_place eustall_source_place(const struct eustall_module_code *code,
						 const char *path);

/* These two are for a process without privilege. */

/** False for all but a regular file of at most `max_bytes`. */
bool eustall_source_look(const char *place, size_t max_bytes, struct stat *ret);

/** `text` gets a NUL that its size omits. It stays empty unless that file holds text. */
struct eustall_error *eustall_source_read(const char *place, const struct stat *status,
					  struct eustall_buffer *text);
