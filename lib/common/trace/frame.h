/* A frame of a CPU stack is a line of text. Its first character is its kind, and tabs part the
 * rest. */
#pragma once

#include <stdio.h>
#include <sys/stat.h>

enum eustall_frame_kind {
	/** A file, the hexadecimal offset in it of the call, and its stamp. */
	EUSTALL_FRAME_NATIVE = 'n',
	/** A function, a source file and a line. */
	EUSTALL_FRAME_PYTHON = 'p',
	/** A name. */
	EUSTALL_FRAME_RANGE = 'r',
};

#define EUSTALL_MAX_FRAME_BYTES 2048
#define EUSTALL_MAX_STACK_FRAMES 512

/** Tells a file from another of the same path, as in a container. Empty if there is none. */
struct eustall_file_stamp {
	char text[48];
};

static inline struct eustall_file_stamp eustall_file_stamp_of(const char *path)
{
	struct eustall_file_stamp stamp = { "" };
	struct stat status;
	if (stat(path, &status) == 0)
		snprintf(stamp.text, sizeof(stamp.text), "%lld,%lld", (long long)status.st_size,
			 (long long)status.st_mtime);
	return stamp;
}
