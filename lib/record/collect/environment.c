#include "collect/environment.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

#include "command/environment.h"
#include "hook/protocol.h"

#define LIBRARY_NAME "libeustall-hook.so"
/* From the library's folder. */
#define DATA_FOLDER "share"
#define PRELOAD_FOLDER "preload"
/* From a folder in XDG_DATA_DIRS. */
#define MANIFEST_FOLDER "vulkan/implicit_layer.d"
#define MANIFEST_NAME "eustall.json"
#define LAYER_NAME "VK_LAYER_EUSTALL_capture"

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
	char *name = strrchr(path, '/');
	*name++ = '\0';
	ret->fd = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (ret->fd < 0)
		return eustall_error_os(errno, "cannot open %s", path);
	char *alias;
	if (asprintf(&alias, "/proc/%d/fd/%d/%s", getpid(), ret->fd, name) < 0)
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

struct settings {
	struct eustall_words *words;
	/** Whether the command gets our own variables, which sudo would drop. */
	bool inherits;
};

static const char *inherited(const struct settings *settings, const char *name)
{
	return settings->inherits ? eustall_environment_get(name) : NULL;
}

/* Ours comes last, so that the user's own entries keep their precedence. */
EUSTALL_PRINTF(4, 5)
static struct eustall_error *add_to_list(const struct settings *settings, const char *name,
					 const char *separator, const char *format, ...)
{
	char *value;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&value, format, arguments);
	va_end(arguments);
	if (length < 0)
		return eustall_error_nomem();
	const char *old = inherited(settings, name) ?: "";
	struct eustall_error *error = eustall_words_add(settings->words, "%s=%s%s%s", name, old,
							*old ? separator : "", value);
	free(value);
	return error;
}

EUSTALL_PRINTF(1, 2)
static bool exists(const char *format, ...)
{
	char path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	return length < PATH_MAX && access(path, F_OK) == 0;
}

/*
 * Every Vulkan loader searches these folders, and so does Steam for its container. That of an outer
 * recording is left out, since older loaders would put the layer into their chain twice.
 */
static struct eustall_error *add_data_folder(const struct settings *settings, const char *folder)
{
	const char *old = inherited(settings, "XDG_DATA_DIRS");
	if (!old || !*old)
		old = "/usr/local/share:/usr/share";
	char *kept EUSTALL_AUTO(free) = calloc(strlen(old) + 2, 1), *end = kept;
	if (!kept)
		return eustall_error_nomem();
	while (*old) {
		int length = strcspn(old, ":");
		if (!exists("%.*s/" MANIFEST_FOLDER "/" MANIFEST_NAME, length, old) ||
		    !exists("%.*s/../" LIBRARY_NAME, length, old))
			end += sprintf(end, "%.*s:", length, old);
		old += length + (old[length] == ':');
	}
	return eustall_words_add(settings->words, "XDG_DATA_DIRS=%s%s/" DATA_FOLDER, kept, folder);
}

static struct eustall_error *add_vulkan_layer(const struct settings *settings, const char *folder)
{
	EUSTALL_TRY(add_data_folder(settings, folder));

	/* It replaces those folders in newer loaders, which take a layer only once. */
	if (inherited(settings, "VK_IMPLICIT_LAYER_PATH"))
		EUSTALL_TRY(add_to_list(settings, "VK_IMPLICIT_LAYER_PATH", ":",
					"%s/" DATA_FOLDER "/" MANIFEST_FOLDER, folder));

	/* Ours stays on when all are turned off. VK_LOADER_LAYERS_ENABLE would cause a warning. */
	const char *disabled = inherited(settings, "VK_LOADER_LAYERS_DISABLE");
	if (!disabled || !strcasestr(disabled, "eustall"))
		EUSTALL_TRY(add_to_list(settings, "VK_LOADER_LAYERS_ALLOW", ",", LAYER_NAME));

	/* Only then does llama.cpp name its pipelines. */
	if (inherited(settings, "GGML_VK_DEBUG_MARKERS"))
		return NULL;
	return eustall_words_add(settings->words, "GGML_VK_DEBUG_MARKERS=1");
}

/*
 * The dynamic linker complains of a library with another word size, so it is led to the right one;
 * see hook/i386. A shell that expands the path by mistake gets the hook, unless PLATFORM is set.
 */
static struct eustall_error *add_preload(const struct settings *settings, const char *folder)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const char *platform = (const char *)getauxval(AT_PLATFORM);
	bool has_choice = platform && !eustall_environment_get("PLATFORM") &&
			  exists("%s/" PRELOAD_FOLDER "/%s/" LIBRARY_NAME, folder, platform);
	const char *subfolder = has_choice ? "/" PRELOAD_FOLDER "/${PLATFORM}" : "";

	/* LD_PRELOAD also splits at spaces; LD_LIBRARY_PATH does not. */
	if (!strchr(folder, ' '))
		return add_to_list(settings, "LD_PRELOAD", ":", "%s%s/" LIBRARY_NAME, folder,
				   subfolder);
	EUSTALL_TRY(add_to_list(settings, "LD_LIBRARY_PATH", ":", "%s%s", folder, subfolder));
	return add_to_list(settings, "LD_PRELOAD", ":", LIBRARY_NAME);
}

static struct eustall_error *add_settings(const struct settings *settings, const char *path,
					  const char *address)
{
	const char *wishes = strrchr(address, ',');
	bool wants_ranges = wishes && strtol(wishes + 1, NULL, 10) & EUSTALL_WISH_STACKS;
	/* It can name only one collector, so the user's own stays. */
	if (wants_ranges && !eustall_environment_get("INTEL_LIBITTNOTIFY64"))
		EUSTALL_TRY(eustall_words_add(settings->words, "INTEL_LIBITTNOTIFY64=%s", path));

	char folder[PATH_MAX];
	snprintf(folder, sizeof(folder), "%.*s", (int)(basename(path) - path - 1), path);
	EUSTALL_TRY(add_preload(settings, folder));
	EUSTALL_TRY(add_vulkan_layer(settings, folder));
	EUSTALL_TRY(add_to_list(settings, "OPENCL_LAYERS", ":", "%s", path));

	/* Otherwise a program built with GCC's AddressSanitizer refuses any preloaded library. */
	EUSTALL_TRY(add_to_list(settings, "ASAN_OPTIONS", ":", "verify_asan_link_order=0"));
	return eustall_words_add(settings->words, "ZE_ENABLE_TRACING_LAYER=1");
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
	EUSTALL_TRY(add_settings(&(struct settings){ ret, true }, library_path, address));
	return eustall_words_add(ret, EUSTALL_HOOK_VARIABLE "=%s", address);
}

struct eustall_error *eustall_hook_command(const char *library_path, const char *address,
					   char *const *command, struct eustall_words *ret)
{
	EUSTALL_TRY(eustall_words_add(ret, "%s", command[0]));
	if (geteuid() == 0 && strcmp(basename(command[0]), "sudo") == 0) {
		/* The address holds the token, which anyone could read on a command line. */
		EUSTALL_TRY(eustall_words_add(ret, "--preserve-env=" EUSTALL_HOOK_VARIABLE));
		EUSTALL_TRY(add_settings(&(struct settings){ ret, false }, library_path, address));
	}
	for (size_t i = 1; command[i]; i++)
		EUSTALL_TRY(eustall_words_add(ret, "%s", command[i]));
	return NULL;
}
