/* The store keeps a notice as a kind and a detail. This puts them into words. */
#pragma once

#include "base/array.h"
#include "store/store.h"

/** Zero-initialise. */
struct eustall_notices {
	/** Sorted, and each once. They quote users' text, so they may hold any bytes. */
	EUSTALL_ARRAY(char *) texts;
};

/** Call eustall_notices_deinit() also after a failure. */
struct eustall_error *eustall_notices_collect(struct eustall_store *store,
					      struct eustall_notices *notices);
void eustall_notices_deinit(struct eustall_notices *notices);

eustall_notice_wording eustall_notice_text;
