/*
 * Launches between their input and sealing. A large job has millions of rows, which differ in
 * little but their process and counts. So they are held in a few bytes each, and reach the table
 * `launches` only once it is known which of them count, and whether any report tells them apart.
 *
 * temp.launchers has a row for each process and tile. Removing one removes its launches and picks.
 */
#pragma once

#include "base/intern.h"
#include "store/store.h"

/** Zero-initialise. */
struct eustall_held_launches {
	/** All that a row says besides its launcher and its counts. */
	struct eustall_intern kinds;
	int64_t count;

	/* Of the input that is being added. */
	int64_t earlier_count;
	struct eustall_intern launcher_keys;
	struct eustall_buffer key;
	EUSTALL_ARRAY(struct eustall_launcher) launchers;
	/** That of the latest launch. */
	struct eustall_launcher *latest;
};

/** Call it before the input's transaction ends. */
void eustall_store_end_launches(struct eustall_store *store, bool keep);

/**
 * Fill the table `launches`, the counts in temp.launchers and the sums of picks, leaving out the
 * kernels that are no longer in `launched_kernels`.
 *
 * @param keeps_rows Without it, launchers on GPUs of the same description share rows, which have
 * the trace of the first of them and no process. The views give the same either way.
 * @param saves_picks Whether to fill the table `picks` too. It needs `keeps_rows`.
 */
void eustall_store_release_launches(struct eustall_store *store, bool keeps_rows, bool saves_picks);

void eustall_held_launches_deinit(struct eustall_held_launches *held);
