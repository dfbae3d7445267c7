#include "command/process.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"

#define MAX_GENERATIONS 256

/* The fields of /proc/PID/stat, as proc(5) numbers them. */
enum field {
	FIELD_STATE = 3,
	FIELD_PARENT = 4,
	FIELD_THREADS = 20,
	FIELD_START_TICKS = 22,
	FIELD_ENVIRONMENT = 50,
	FIELD_ENVIRONMENT_END,
	FIELD_COUNT,
};

static char *as_pointer(uint64_t address)
{
	return (char *)(uintptr_t)address; // NOLINT(performance-no-int-to-ptr)
}

bool eustall_process_inspect(pid_t pid, struct eustall_process *ret)
{
	char text[2048] = "/proc/self/stat";
	/* In a container, /proc can belong to another namespace of process ids. */
	if (pid != getpid())
		snprintf(text, sizeof(text), "/proc/%d/stat", pid);
	int fd EUSTALL_AUTO(close) = open(text, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);
	text[EUSTALL_MAX(size, 0)] = '\0';

	/* The line begins "PID (NAME) STATE", and the name may hold anything. */
	*ret = (struct eustall_process){ .pid = pid };
	char *cursor = strrchr(text, ')');
	if (!cursor || strlen(cursor) <= strlen(") S"))
		return false;
	cursor += strlen(") ");
	char state = *cursor++;
	uint64_t fields[FIELD_COUNT];
	for (int i = FIELD_STATE + 1; i < FIELD_COUNT; i++)
		fields[i] = strtoull(cursor, &cursor, 10);

	*ret = (struct eustall_process){
		.pid = pid,
		.parent = (pid_t)fields[FIELD_PARENT],
		.start_ticks = fields[FIELD_START_TICKS],
		.environment = as_pointer(fields[FIELD_ENVIRONMENT]),
		.environment_end = as_pointer(fields[FIELD_ENVIRONMENT_END]),
	};
	/* Launchers may reap late. A process whose first thread has ended is shown as a zombie. */
	return (state != 'Z' && state != 'X') || fields[FIELD_THREADS] > 1;
}

bool eustall_process_descends_from(pid_t pid, pid_t ancestor)
{
	struct eustall_process process = { .parent = pid };
	for (int i = 0; i < MAX_GENERATIONS && process.parent > 0; i++) {
		eustall_process_inspect(process.parent, &process);
		if (process.parent == ancestor)
			return true;
	}
	return false;
}
