#include "collect/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "hook/protocol.h"

#define LIBRARY_NAME "libeustall-hook.so"

EUSTALL_PRINTF(2, 3)
static struct eustall_error *add_word(struct eustall_words *words, const char *format, ...)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&words->list, 2));
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&words->list.items[words->list.count], format, arguments);
	va_end(arguments);
	words->list.count += length >= 0;
	words->list.items[words->list.count] = NULL;
	return length < 0 ? eustall_error_nomem() : NULL;
}

void eustall_words_deinit(struct eustall_words *words)
{
	for (size_t i = 0; i < words->list.count; i++)
		free(words->list.items[i]);
	free(words->list.items);
	*words = (struct eustall_words){ 0 };
}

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
	const char *old = extend ? getenv(name) : NULL;
	return add_word(words, "%s=%s%s%.*s", name, old ? old : "", old && *old ? ":" : "",
			(int)length, value);
}

static struct eustall_error *add_settings(struct eustall_words *words, bool extend,
					  const char *path)
{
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
	return add_word(words, "ZE_ENABLE_TRACING_LAYER=1");
}

struct eustall_error *eustall_hook_environment(const char *library_path, const char *address,
					       struct eustall_words *ret)
{
	EUSTALL_TRY(add_settings(ret, true, library_path));
	return add_word(ret, EUSTALL_HOOK_VARIABLE "=%s", address);
}

struct eustall_error *eustall_hook_command(const char *library_path, char *const *command,
					   struct eustall_words *ret)
{
	EUSTALL_TRY(add_word(ret, "%s", command[0]));
	if (geteuid() == 0 && strcmp(basename(command[0]), "sudo") == 0) {
		/* The address holds the token, which anyone could read on a command line. */
		EUSTALL_TRY(add_word(ret, "--preserve-env=" EUSTALL_HOOK_VARIABLE));
		EUSTALL_TRY(add_settings(ret, false, library_path));
	}
	for (size_t i = 1; command[i]; i++)
		EUSTALL_TRY(add_word(ret, "%s", command[i]));
	return NULL;
}
