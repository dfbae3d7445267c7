/*
 * Counts the instructions that SQLite's virtual machine runs for a process, and writes their number
 * to the file that EUSTALL_SQL_STEPS names. That measures work without a clock.
 */
#include <dlfcn.h>
#include <sqlite3.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "interpose.h"

#define STEPS_PER_CALL 100

ALLOW_ASAN_BEHIND_US

static atomic_ullong steps;

static int count(void *context __attribute__((unused)))
{
	steps += STEPS_PER_CALL;
	return 0;
}

INTERPOSE int sqlite3_open_v2(const char *filename, sqlite3 **ppDb, int flags, const char *zVfs)
{
	__typeof__(sqlite3_open_v2) *next = dlsym(RTLD_NEXT, "sqlite3_open_v2");
	int code = next(filename, ppDb, flags, zVfs);
	if (code == SQLITE_OK)
		sqlite3_progress_handler(*ppDb, STEPS_PER_CALL, count, NULL);
	return code;
}

__attribute__((destructor)) static void write_steps(void)
{
	const char *path = getenv("EUSTALL_SQL_STEPS");
	FILE *file = path && steps ? fopen(path, "w") : NULL;
	if (!file)
		return;
	fprintf(file, "%llu\n", (unsigned long long)steps);
	fclose(file);
}
