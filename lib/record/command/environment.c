#include "command/environment.h"

#include <string.h>
#include <sys/auxv.h>
#include <sys/resource.h>

#include "base/array.h"
#include "command/process.h"

#define SECURE_STACK_BYTES (8 << 20)

/* The C library removes only its pointers. The strings stay where the kernel put them. */
static bool find_original_strings(struct eustall_process *self)
{
	return getauxval(AT_SECURE) && eustall_process_inspect(getpid(), self) && self->environment;
}

static bool sets(const char *entry, const char *name, size_t length)
{
	return strncmp(entry, name, length) == 0 && entry[length] == '=';
}

const char *eustall_environment_get(const char *name)
{
	struct eustall_process self;
	if (!find_original_strings(&self))
		return getenv(name);
	for (char *entry = self.environment; entry < self.environment_end;
	     entry += strlen(entry) + 1)
		if (sets(entry, name, strlen(name)))
			return entry + strlen(name) + 1;
	return NULL;
}

static bool is_replaced(const char *entry, char *const *extra)
{
	for (; extra && *extra; extra++)
		if (sets(entry, *extra, strcspn(*extra, "=")))
			return true;
	return false;
}

struct entries {
	EUSTALL_ARRAY(char *) list;
};

static struct eustall_error *add_entries(struct entries *entries, char *const *extra)
{
	struct eustall_process self;
	if (find_original_strings(&self)) {
		for (char *entry = self.environment; entry < self.environment_end;
		     entry += strlen(entry) + 1)
			if (!is_replaced(entry, extra))
				EUSTALL_TRY(EUSTALL_APPEND(&entries->list, entry));
	} else {
		for (char **entry = environ; entry && *entry; entry++)
			if (!is_replaced(*entry, extra))
				EUSTALL_TRY(EUSTALL_APPEND(&entries->list, *entry));
	}
	for (; extra && *extra; extra++)
		EUSTALL_TRY(EUSTALL_APPEND(&entries->list, *extra));
	return EUSTALL_APPEND(&entries->list, NULL);
}

struct eustall_error *eustall_environment_list(char *const *extra, char ***ret)
{
	struct entries entries = { 0 };
	struct eustall_error *error = add_entries(&entries, extra);
	if (error)
		free(entries.list.items);
	else
		*ret = entries.list.items;
	return error;
}

void eustall_environment_restore_stack_limit(void)
{
	struct rlimit ours, parents;
	if (!getauxval(AT_SECURE) || getrlimit(RLIMIT_STACK, &ours) < 0 ||
	    ours.rlim_cur != SECURE_STACK_BYTES ||
	    prlimit(getppid(), RLIMIT_STACK, NULL, &parents) < 0 ||
	    parents.rlim_cur < ours.rlim_cur)
		return;
	ours.rlim_cur = EUSTALL_MIN(parents.rlim_cur, ours.rlim_max);
	setrlimit(RLIMIT_STACK, &ours);
}
