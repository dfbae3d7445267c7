#include "command/name.h"

#include <stdio.h>
#include <sys/utsname.h>
#include <time.h>

#include "base/bytes.h"
#include "base/digest.h"
#include "command/environment.h"

static void put_text(struct eustall_buffer *name, const char *text)
{
	eustall_buffer_put(name, text, strlen(text));
}

/* `*cursor` is at the brace that follows %q, and is left at the closing one. */
static struct eustall_error *put_variable(struct eustall_buffer *name, const char **cursor)
{
	const char *end = **cursor == '{' ? strchr(*cursor, '}') : NULL;
	if (!end)
		return eustall_error_new("%%q needs a variable in braces, as in %%q{SLURM_JOB_ID}");
	char *variable EUSTALL_AUTO(free) = strndup(*cursor + 1, (size_t)(end - *cursor - 1));
	if (!variable)
		return eustall_error_nomem();
	const char *value = eustall_environment_get(variable);
	if (!value || !*value)
		return eustall_error_new("the environment variable '%s' is not set", variable);
	put_text(name, value);
	*cursor = end;
	return NULL;
}

struct eustall_error *eustall_name_expand(const char *pattern, char **ret)
{
	struct eustall_buffer name EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	struct utsname system;
	uname(&system);
	char pid[16];
	snprintf(pid, sizeof(pid), "%d", getpid());

	for (const char *cursor = pattern; *cursor; cursor++) {
		if (*cursor != '%' || *++cursor == '%') {
			eustall_buffer_put(&name, cursor, 1);
		} else if (*cursor == 'h' || *cursor == 'p') {
			put_text(&name, *cursor == 'h' ? system.nodename : pid);
		} else if (*cursor == 'q') {
			cursor++;
			EUSTALL_TRY(put_variable(&name, &cursor));
		} else {
			return eustall_error_new("%% must be followed by h, p, q{VAR} or %%");
		}
	}
	eustall_buffer_put(&name, "", 1);
	EUSTALL_TRY(eustall_buffer_check(&name));
	*ret = (char *)EUSTALL_TAKE(name.data);
	return NULL;
}

struct eustall_error *eustall_name_invent(char **ret)
{
	struct eustall_digest random;
	EUSTALL_TRY(eustall_digest_random(&random));
	struct utsname system;
	uname(&system);
	time_t now = time(NULL);
	struct tm local = { 0 };
	localtime_r(&now, &local);
	char stamp[32];
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", &local);

	char *name;
	if (asprintf(&name, "%.*s-%s-%.4s.eustall", (int)strcspn(system.nodename, "./"),
		     system.nodename, stamp, random.hex) < 0)
		return eustall_error_nomem();
	*ret = name;
	return NULL;
}
