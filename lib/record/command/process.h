/* What /proc tells of a process. Nothing here allocates, so a forked child may ask. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct eustall_process {
	pid_t pid;
	pid_t parent;
	/** With the pid, this names one process for good. */
	uint64_t start_ticks;
	/** Where exec put its variables. Of use only to the process itself. */
	char *environment;
	char *environment_end;
};

/** False if the process has ended, or cannot be seen. */
bool eustall_process_inspect(pid_t pid, struct eustall_process *ret);

/** Whether `pid` is a child of `ancestor`, or a child of one, and so on. */
bool eustall_process_descends_from(pid_t pid, pid_t ancestor);
