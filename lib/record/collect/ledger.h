/* Which code is loaded where, and what of it the current piece of the trace already has. */
#pragma once

#include "collect/embedder.h"

struct eustall_ledger_entry;

/** Zero-initialise, then set `linger_ns` and the options of `embedder`, and keep `writer` current.
 */
struct eustall_ledger {
	struct eustall_writer *writer;
	int64_t linger_ns;
	struct eustall_embedder embedder;
	/** Bit N is set for enum eustall_code_notice N. */
	uint32_t notices;

	/** The digests of this piece's modules, numbered by their ids. */
	struct eustall_intern modules;
	size_t kernel_load_count;
	uint32_t load_count;
	/** Sorted by process and handle. */
	EUSTALL_ARRAY(struct eustall_ledger_entry *) live;
	EUSTALL_ARRAY(struct eustall_ledger_entry *) lingering;
	/** A tsearch() tree of the code that a later piece may need. */
	void *kept;
};

/** What a process did, and when. */
struct eustall_deed {
	/** Unlike a pid, this changes at exec and is never reused. */
	uint64_t process;
	uint32_t pid;
	uint64_t handle;
	int64_t time_ns;
};

struct eustall_error *eustall_ledger_load(struct eustall_ledger *ledger,
					  const struct eustall_deed *deed, const char *pci_address,
					  const struct eustall_received_code *code);

/** Code that has been released has this handle. */
#define EUSTALL_RELEASED 0

struct eustall_error *eustall_ledger_unload(struct eustall_ledger *ledger,
					    const struct eustall_deed *deed);

/** Released code lives until it is unloaded, or its process loads other code over it. */
struct eustall_error *eustall_ledger_release(struct eustall_ledger *ledger,
					     const struct eustall_deed *deed);

/** Unload all of the process's code. */
struct eustall_error *eustall_ledger_end_process(struct eustall_ledger *ledger,
						 const struct eustall_deed *deed);

/** Forget the code that has lingered long enough. */
void eustall_ledger_expire(struct eustall_ledger *ledger, int64_t now_ns);

struct eustall_error *eustall_ledger_begin_piece(struct eustall_ledger *ledger);
void eustall_ledger_deinit(struct eustall_ledger *ledger);
