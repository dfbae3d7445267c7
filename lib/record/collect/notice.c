#include "collect/notice.h"

static const char *const texts[EUSTALL_NOTICE_COUNT] = {
	[EUSTALL_NOTICE_NO_ROOM] =
		"Some GPU code is missing, because there was no room to hand it to the recorder.",
	[EUSTALL_NOTICE_NO_ELF] =
		"Some GPU code is missing, because the driver gave no ELF for it; try another release of the compute runtime.",
	[EUSTALL_NOTICE_MALFORMED] = "Some GPU code is missing, because it arrived malformed.",
	[EUSTALL_NOTICE_TOO_MUCH_CODE] =
		"Some GPU code is missing, because one trace cannot hold so many loads; try --switch-output.",
	[EUSTALL_NOTICE_SOURCE_MISSING] =
		"Some source files were not embedded, because they are missing, unreadable, too large or not text.",
	[EUSTALL_NOTICE_SOURCE_CLASH] =
		"Different OpenCL programs got one file name, so their source is not shown; name them with the build option -s.",
	[EUSTALL_NOTICE_LOST_LAUNCHES] =
		"Some launches may be missing, because a process had no room for them, could make them unseen, or sent bad data.",
	[EUSTALL_NOTICE_VAGUE_LAUNCHES] =
		"Some launches have no geometry or stack, because a process had too many different ones.",
	[EUSTALL_NOTICE_UNKNOWN_PYTHON] =
		"Stacks have no Python frames, because only CPython 3.9 to 3.14 with the GIL is known.",
	[EUSTALL_NOTICE_LOST_PROCESS] =
		"Some processes could not reach the recorder, so their GPU code or launches may be missing. Look for a low ulimit -n or -f, another network namespace, a stopped recorder, or over 512 processes at a time.",
	[EUSTALL_NOTICE_UNKNOWN_HEAP] =
		"Shaders are missing, because it was not recognized where this driver puts their code. Mesa 25.0 and 26.2 are known; with another, try --mesa-dump.",
	[EUSTALL_NOTICE_UNKNOWN_PIPELINES] =
		"Some shaders have no names or launches, because it was not recognized which pipelines they belong to. Mesa 25.0 and 26.2 are known.",
	[EUSTALL_NOTICE_UNKNOWN_DISPATCHES] =
		"Some dispatches have no push constants or size of workgroup, because Mesa submitted them later or in a form that was not recognized.",
	[EUSTALL_NOTICE_BLOCKED_CALL] =
		"Some launches may be missing, because a call was still waiting for them when its process or the recording ended.",
	[EUSTALL_NOTICE_32_BIT_PROCESS] =
		"A 32-bit process used the GPU. Its code and launches are missing, because only those of 64-bit processes are captured.",
};

const char *eustall_code_notice_text(enum eustall_code_notice notice)
{
	return texts[notice];
}
