#pragma once

#include "base/array.h"

/** Owned strings, with a NULL after the last, as exec wants them. Zero-initialise. */
struct eustall_words {
	EUSTALL_ARRAY(char *) list;
};

EUSTALL_PRINTF(2, 3)
struct eustall_error *eustall_words_add(struct eustall_words *words, const char *format, ...);
void eustall_words_deinit(struct eustall_words *words);
