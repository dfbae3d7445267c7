/* The command that is being profiled. It gets its signals and environment as it would without us.
 */
#pragma once

#include <signal.h>
#include <sys/signalfd.h>

#include "command/witness.h"

/** Start with all zeros but `signal_fd`, which is -1. */
struct eustall_child {
	/** 0 unless it is running. */
	pid_t pid;
	/** Once it has ended, as a shell gives it: 128 + N for signal N. */
	int status;
	/** The signal that ended it, or 0. */
	int fatal_signal;
	/** Readable when there is a signal, or the child has changed. */
	int signal_fd;

	/* Private. */
	struct eustall_witness witness;
	sigset_t original_mask;
	bool ignored_sigchld;
	bool is_stopped;
	bool owes_stop;
};

/**
 * Call it early, while this process is small and has one thread.
 *
 * @param command Part of main()'s arguments.
 */
struct eustall_error *eustall_child_prepare(struct eustall_child *child, char *const *command);
void eustall_child_deinit(struct eustall_child *child);

/** From now on no signal ends this process, but for faults and SIGKILL. Threads inherit that. */
struct eustall_error *eustall_child_catch_signals(struct eustall_child *child);

/**
 * Start a command, looked up in PATH. If it cannot be run, the error's os_code tells why.
 *
 * @param extra_environment NAME=VALUE entries that replace or add to the user's, up to a NULL. May
 * be NULL.
 * @param dies_with_us Whether SIGKILL to this process is meant for the command.
 */
struct eustall_error *eustall_child_launch(struct eustall_child *child, char *const *command,
					   char *const *extra_environment, bool dies_with_us);

/** The next signal that this process got, if any. It has then been passed on as needed. */
bool eustall_child_next_signal(struct eustall_child *child, struct signalfd_siginfo *ret);

/** True once, when it has ended. If it has obeyed SIGTSTP, this process stops here with it. */
bool eustall_child_has_ended(struct eustall_child *child);

/** If a signal ended the command, end this process by the same. */
void eustall_child_share_fate(const struct eustall_child *child);

/** As eustall_child_launch(), but the command replaces this process. Returns only on failure. */
struct eustall_error *eustall_launch_in_place(char *const *command);
