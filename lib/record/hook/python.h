/* Reads the calling thread's Python frames, which cannot change meanwhile, without the GIL. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct eustall_python_frame {
	const char *code;
	int32_t instruction_offset;
	/** The outermost of those that one call of the interpreter's loop runs. */
	bool is_entry;
};

/** Look for Python in this process. Call it outside any callback. */
void eustall_python_start(void);
/** Whether there is a Python whose frames cannot be read. */
bool eustall_python_is_unknown(void);
/** Whether a native return address lies in the interpreter's loop. */
bool eustall_python_is_loop(const void *address);

/** Innermost first. Returns their number. */
size_t eustall_python_frames(struct eustall_python_frame *frames, size_t capacity);
/** Covers the names, because the addresses of code objects are used again. */
uint64_t eustall_python_hash(const struct eustall_python_frame *frame, uint64_t seed);
/** The function, a tab, the file, a tab and the line. */
void eustall_python_print(const struct eustall_python_frame *frame, FILE *out);
