/* Reasons why a trace lacks some code, source text or launches. */
#pragma once

enum eustall_code_notice {
	EUSTALL_NOTICE_NO_ROOM,
	EUSTALL_NOTICE_NO_ELF,
	EUSTALL_NOTICE_MALFORMED,
	EUSTALL_NOTICE_TOO_MUCH_CODE,
	EUSTALL_NOTICE_SOURCE_MISSING,
	EUSTALL_NOTICE_SOURCE_CLASH,
	EUSTALL_NOTICE_LOST_LAUNCHES,
	EUSTALL_NOTICE_VAGUE_LAUNCHES,
	EUSTALL_NOTICE_UNKNOWN_PYTHON,
	EUSTALL_NOTICE_LOST_PROCESS,
	EUSTALL_NOTICE_COUNT,
};

/** One sentence. */
const char *eustall_code_notice_text(enum eustall_code_notice notice);
