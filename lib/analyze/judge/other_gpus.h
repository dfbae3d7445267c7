/* The words for GPUs that are not, or may not be, the command's. */
#pragma once

#include "judge/phrase.h"
#include "store/store.h"

/** The GPUs that are set apart, and how to see them. Empty if there is none. */
struct eustall_phrase eustall_phrase_apart(struct eustall_store *store);
/** The GPUs that count, although nothing shows that the command used them. Empty if none. */
struct eustall_phrase eustall_phrase_doubtful_gpus(struct eustall_store *store);
