/* A folder of IGC's dumps, indexed by kernel name. Threads may share it once it is open. */
#pragma once

#include "symbols/listing.h"

struct eustall_asm_directory;

enum eustall_dump_match {
	EUSTALL_DUMP_MATCHED,
	EUSTALL_DUMP_NONE,
	/** There are dumps of that name, but of other code. */
	EUSTALL_DUMP_STALE,
	/** Several dumps fit the code, and they differ. */
	EUSTALL_DUMP_AMBIGUOUS,
};

/** Looks at every *.asm in and below the folder. It is an error if none is a dump. */
struct eustall_error *eustall_asm_directory_open(const char *path,
						 struct eustall_asm_directory **ret);
void eustall_asm_directory_close(struct eustall_asm_directory *directory);
EUSTALL_DEFINE_AUTO(struct eustall_asm_directory, eustall_asm_directory_close)

/** Sets the text of all of the listing's instructions, of which it has some, or of none. */
struct eustall_error *eustall_asm_directory_decode(const struct eustall_asm_directory *directory,
						   const uint8_t *code,
						   struct eustall_listing *listing,
						   enum eustall_dump_match *ret);

/* For profiles that name their kernels and have no code. Dumps are numbered from 0. */

size_t eustall_asm_directory_count(const struct eustall_asm_directory *directory);
const char *eustall_asm_directory_symbol(const struct eustall_asm_directory *directory,
					 size_t dump);
/** All that the dump alone tells. */
struct eustall_error *eustall_asm_directory_list(const struct eustall_asm_directory *directory,
						 size_t dump, struct eustall_listing **ret);
/** Add the payload layout to that, if the dump still has its name and its module's .zeinfo. */
struct eustall_error *
eustall_asm_directory_add_payload(const struct eustall_asm_directory *directory, size_t dump,
				  struct eustall_listing *listing);
