/* Getting the hook library into a command and its children. */
#pragma once

#include "base/words.h"

struct eustall_hook_library {
	char *path;
	/** -1, or the folder that `path` leads through if the real path cannot be put in a search
	 * list. */
	int fd;
};

/** Look beside this program, as in a build tree, then where an installation has it. */
struct eustall_error *eustall_hook_library_find(struct eustall_hook_library *ret);
void eustall_hook_library_deinit(struct eustall_hook_library *library);

/** Change an address, so that a command which is given it sends no arguments. */
void eustall_hook_withhold_arguments(char *address);

/**
 * The NAME=VALUE settings to add to the command's environment. They extend our own values.
 *
 * @param address From eustall_collector_address().
 */
struct eustall_error *eustall_hook_environment(const char *library_path, const char *address,
					       struct eustall_words *ret);

/**
 * The command to run in place of `command`, in that environment.
 *
 * It is the same, unless root runs sudo, which would drop the settings and is told to keep them.
 * Other users' sudo may refuse to.
 */
struct eustall_error *eustall_hook_command(const char *library_path, const char *address,
					   char *const *command, struct eustall_words *ret);
