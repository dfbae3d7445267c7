/* A frame of a CPU stack is a line of text. Its first character is its kind, and tabs part the
 * rest. */
#pragma once

enum eustall_frame_kind {
	/** A file, and the hexadecimal offset in it of the call. */
	EUSTALL_FRAME_NATIVE = 'n',
	/** A function, a source file and a line. */
	EUSTALL_FRAME_PYTHON = 'p',
	/** A name. */
	EUSTALL_FRAME_RANGE = 'r',
};

#define EUSTALL_MAX_FRAME_BYTES 2048
#define EUSTALL_MAX_STACK_FRAMES 512
