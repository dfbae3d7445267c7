/* Intel's disassembler, libiga64. It runs in a worker, because garbage can crash it. */
#pragma once

#include <pthread.h>

#include "base/intern.h"
#include "symbols/family.h"
#include "symbols/listing.h"
#include "symbols/worker.h"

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
	/** Filled only in the worker. Printing is most of the library's time, and kernels repeat.
	 */
	struct eustall_iga_cache {
		struct eustall_intern encodings;
		/** For each encoding, its number in `texts`. */
		EUSTALL_ARRAY(uint32_t) text_ids;
		struct eustall_intern texts;
	} cache;
};

void eustall_iga_init(struct eustall_iga *iga);
void eustall_iga_deinit(struct eustall_iga *iga);

/** Sets the text of all of the listing's instructions, of which it has some, or of none. */
struct eustall_error *eustall_iga_decode(struct eustall_iga *iga,
					 const struct eustall_family *family, const uint8_t *code,
					 struct eustall_listing *listing,
					 enum eustall_iga_outcome *ret);
