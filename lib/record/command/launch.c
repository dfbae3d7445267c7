#include "command/launch.h"

#include <errno.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>

#include "base/file.h"

#define MAX_GENERATIONS 256
#define MAX_STAT_BYTES 4096

static size_t count_entries(char *const *entries)
{
	size_t count = 0;
	while (entries && entries[count])
		count++;
	return count;
}

static bool is_overridden(const char *entry, char *const *extra)
{
	for (; extra && *extra; extra++)
		if (strncmp(entry, *extra, strcspn(*extra, "=") + 1) == 0)
			return true;
	return false;
}

static char **extend_environment(char *const *extra_environment)
{
	char **environment = calloc(count_entries(environ) + count_entries(extra_environment) + 1,
				    sizeof(char *));
	if (!environment)
		return NULL;
	char **end = environment;
	for (char *const *entry = environ; entry && *entry; entry++)
		if (!is_overridden(*entry, extra_environment))
			*end++ = *entry;
	for (char *const *entry = extra_environment; entry && *entry; entry++)
		*end++ = *entry;
	return environment;
}

struct eustall_error *eustall_launch_in_place(char *const *command, char *const *extra_environment)
{
	char **environment EUSTALL_AUTO(free) = extend_environment(extra_environment);
	if (!environment)
		return eustall_error_nomem();
	execvpe(command[0], command, environment);
	return eustall_error_os(errno, "cannot run %s", command[0]);
}

/* A script without a #! line runs as it would from a shell, or through execvp(). */
static int spawn_through_shell(char *const *command, char *const *environment,
			       const posix_spawnattr_t *attributes, pid_t *ret)
{
	static char *const shell[] = { "sh", "-c", "exec \"$@\"", "sh" };
	size_t count = count_entries(command);
	char **words EUSTALL_AUTO(free) =
		calloc(EUSTALL_ARRAY_SIZE(shell) + count + 1, sizeof(char *));
	if (!words)
		return ENOMEM;
	memcpy(mempcpy(words, shell, sizeof(shell)), command, count * sizeof(char *));
	return posix_spawn(ret, "/bin/sh", NULL, attributes, words, environment);
}

struct eustall_error *eustall_launch(char *const *command, char *const *extra_environment,
				     const sigset_t *mask, pid_t *ret)
{
	char **environment EUSTALL_AUTO(free) = extend_environment(extra_environment);
	if (!environment)
		return eustall_error_nomem();

	posix_spawnattr_t attributes;
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, mask);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	int code = posix_spawnp(ret, command[0], NULL, &attributes, command, environment);
	if (code == ENOEXEC)
		code = spawn_through_shell(command, environment, &attributes, ret);
	posix_spawnattr_destroy(&attributes);
	return code ? eustall_error_os(code, "cannot run %s", command[0]) : NULL;
}

bool eustall_launch_has_ended(pid_t pid, int *status)
{
	int raw;
	if (waitpid(pid, &raw, WNOHANG) != pid)
		return false;
	*status = WIFSIGNALED(raw) ? 128 + WTERMSIG(raw) : WEXITSTATUS(raw);
	return true;
}

/* 0 if unknown. */
static pid_t parent_of(pid_t pid)
{
	char path[32];
	snprintf(path, sizeof(path), "/proc/%d/stat", pid);
	struct eustall_buffer text EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_read_file(path, MAX_STAT_BYTES, &text);
	/* The line begins "PID (NAME) STATE PARENT", and the name may hold anything. */
	const char *rest = error ? NULL : strrchr((const char *)text.data, ')');
	return rest && strlen(rest) > strlen(") S") ? (pid_t)strtol(rest + strlen(") S"), NULL, 10)
						    : 0;
}

bool eustall_process_descends_from(pid_t pid, pid_t ancestor)
{
	for (int i = 0; i < MAX_GENERATIONS && pid > 0; i++) {
		pid = parent_of(pid);
		if (pid == ancestor)
			return true;
	}
	return false;
}
