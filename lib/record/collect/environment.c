#include "collect/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "command/environment.h"
#include "hook/protocol.h"

#define LIBRARY_NAME "libeustall-hook.so"

static char *resolve(const char *folder, const char *subfolder)
{
	char path[PATH_MAX];
	int length = snprintf(path, sizeof(path), "%s/%s/" LIBRARY_NAME, folder, subfolder);
	return length < PATH_MAX ? realpath(path, NULL) : NULL;
}

struct eustall_error *eustall_hook_library_find(struct eustall_hook_library *ret)
{
	*ret = (struct eustall_hook_library){ .fd = -1 };
	char folder[PATH_MAX];
	if (!realpath("/proc/self/exe", folder))
		return eustall_error_os(errno, "cannot tell where this program is installed");
	*strrchr(folder, '/') = '\0';

	char *path EUSTALL_AUTO(free) = resolve(folder, ".");
	if (!path)
		path = resolve(folder, EUSTALL_HOOK_FOLDER);
	if (!path)
		return eustall_error_os(errno, "cannot find %s/%s/%s", folder, EUSTALL_HOOK_FOLDER,
					LIBRARY_NAME);

	/* The dynamic linker splits at the first two and expands the third, with no way to quote.
	 */
	if (!strpbrk(path, ":;$")) {
		ret->path = EUSTALL_TAKE(path);
		return NULL;
	}
	ret->fd = open(path, O_RDONLY | O_CLOEXEC);
	if (ret->fd < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	char *alias;
	if (asprintf(&alias, "/proc/%d/fd/%d", getpid(), ret->fd) < 0)
		return eustall_error_nomem();
	ret->path = alias;
	return NULL;
}

void eustall_hook_library_deinit(struct eustall_hook_library *library)
{
	if (library->fd >= 0)
		close(library->fd);
	free(library->path);
	*library = (struct eustall_hook_library){ .fd = -1 };
}

/* Ours comes last, so that the user's own entries keep their precedence. */
static struct eustall_error *add_to_list(struct eustall_words *words, bool extend, const char *name,
					 const char *value, size_t length)
{
	const char *old = extend ? eustall_environment_get(name) : NULL;
	return eustall_words_add(words, "%s=%s%s%.*s", name, old ? old : "", old && *old ? ":" : "",
				 (int)length, value);
}

static struct eustall_error *add_settings(struct eustall_words *words, bool extend,
					  const char *path, const char *address)
{
	const char *wishes = strrchr(address, ',');
	bool wants_ranges = wishes && strtol(wishes + 1, NULL, 10) & EUSTALL_WISH_STACKS;
	/* It can name only one collector, so the user's own stays. */
	if (wants_ranges && !eustall_environment_get("INTEL_LIBITTNOTIFY64"))
		EUSTALL_TRY(eustall_words_add(words, "INTEL_LIBITTNOTIFY64=%s", path));

	/* LD_PRELOAD also splits at spaces; LD_LIBRARY_PATH does not. */
	const char *preload = path;
	if (strchr(path, ' ')) {
		preload = LIBRARY_NAME;
		EUSTALL_TRY(add_to_list(words, extend, "LD_LIBRARY_PATH", path,
					strrchr(path, '/') - path));
	}
	EUSTALL_TRY(add_to_list(words, extend, "LD_PRELOAD", preload, strlen(preload)));
	EUSTALL_TRY(add_to_list(words, extend, "OPENCL_LAYERS", path, strlen(path)));

	/* Otherwise a program built with GCC's AddressSanitizer refuses any preloaded library. */
	static const char asan[] = "verify_asan_link_order=0";
	EUSTALL_TRY(add_to_list(words, extend, "ASAN_OPTIONS", asan, strlen(asan)));
	return eustall_words_add(words, "ZE_ENABLE_TRACING_LAYER=1");
}

/* The wishes come last, and the smaller number is no longer. */
void eustall_hook_withhold_arguments(char *address)
{
	char *comma = strrchr(address, ',');
	if (comma)
		snprintf(comma, strlen(comma) + 1, ",%lu",
			 strtoul(comma + 1, NULL, 10) & ~(unsigned long)EUSTALL_WISH_ARGUMENTS);
}

struct eustall_error *eustall_hook_environment(const char *library_path, const char *address,
					       struct eustall_words *ret)
{
	EUSTALL_TRY(add_settings(ret, true, library_path, address));
	return eustall_words_add(ret, EUSTALL_HOOK_VARIABLE "=%s", address);
}

struct eustall_error *eustall_hook_command(const char *library_path, const char *address,
					   char *const *command, struct eustall_words *ret)
{
	EUSTALL_TRY(eustall_words_add(ret, "%s", command[0]));
	if (geteuid() == 0 && strcmp(basename(command[0]), "sudo") == 0) {
		/* The address holds the token, which anyone could read on a command line. */
		EUSTALL_TRY(eustall_words_add(ret, "--preserve-env=" EUSTALL_HOOK_VARIABLE));
		EUSTALL_TRY(add_settings(ret, false, library_path, address));
	}
	for (size_t i = 1; command[i]; i++)
		EUSTALL_TRY(eustall_words_add(ret, "%s", command[i]));
	return NULL;
}
