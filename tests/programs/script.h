/* Runs the command line as steps of the form NAME or NAME:ARGUMENT. */
#pragma once

#include <stddef.h>

struct step {
	const char *name;
	void (*run)(const char *argument);
};

/** Defined by each program, and ended by an empty entry. */
extern const struct step api_steps[];
/** Defined by each program: where the driver put a kernel of the latest module. */
unsigned long kernel_address(const char *name);

#define REQUIRE(condition) ((condition) ? (void)0 : die(#condition, __FILE__, __LINE__))
__attribute__((noreturn)) void die(const char *condition, const char *file, int line);

/** With a NUL after it. */
char *read_file(const char *path, size_t *size_ret);

/** Has it called during exit(), after all handlers and destructors. */
void call_last(void (*function)(int status, void *unused));

/** For programs that use this one as a library. */
void take_step(const char *word);
