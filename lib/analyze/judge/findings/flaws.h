/* What one access shows to be wrong with it, whatever is around it. */
#pragma once

#include "view/kernel.h"

/** The later, the more there is to gain. */
enum eustall_flaw {
	EUSTALL_FLAW_NONE,
	/** With others, it makes up what one vector could move. */
	EUSTALL_FLAW_PIECE,
	/** Neighbouring lanes share records that are not aligned. */
	EUSTALL_FLAW_SHARED_RECORD,
	EUSTALL_FLAW_CONTENTION,
	EUSTALL_FLAW_BANK_CONFLICTS,
	EUSTALL_FLAW_RECORD_STRIDE,
	EUSTALL_FLAW_ROW_STRIDE,
	/** Each lane walks along a row or a segment of its own. */
	EUSTALL_FLAW_OWN_ROW,
	EUSTALL_FLAW_REPEATED,
};

/** The most that one lane moves with one message. */
#define EUSTALL_VECTOR_BYTES 16

enum eustall_flaw eustall_flaw_of(enum eustall_class class,
				  const struct eustall_view_operation *operation);
