/* Intel's disassembler, libiga64. It runs in a worker, because garbage can crash it. */
#pragma once

#include <pthread.h>

#include "base/intern.h"
#include "base/worker.h"
#include "gpu/family.h"
#include "symbols/listing.h"

#define EUSTALL_IGA_LIBRARY "libiga64.so.2"

enum eustall_iga_outcome {
	EUSTALL_IGA_DECODED,
	EUSTALL_IGA_MISSING,
	EUSTALL_IGA_TOO_OLD,
	EUSTALL_IGA_BAD_CODE,
	/** No process could be started for it. */
	EUSTALL_IGA_NOT_STARTED,
};

/** May be shared by threads. */
struct eustall_iga {
	pthread_mutex_t lock;
	struct eustall_worker worker;
	/** From dlopen(), and set only in the worker's copy. */
	void *library;
	/** The instructions that were decoded before, and the text of each. */
	struct eustall_intern encodings;
	EUSTALL_ARRAY(char *) texts;
};

void eustall_iga_init(struct eustall_iga *iga);
void eustall_iga_deinit(struct eustall_iga *iga);

/** Sets the text of all of the listing's instructions, of which it has some, or of none. */
struct eustall_error *eustall_iga_decode(struct eustall_iga *iga,
					 const struct eustall_family *family, const uint8_t *code,
					 struct eustall_listing *listing,
					 enum eustall_iga_outcome *ret);
