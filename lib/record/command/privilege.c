#include "command/privilege.h"

#include <errno.h>
#include <grp.h>
#include <linux/capability.h>
#include <pwd.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "command/environment.h"

#define NOBODY 65534

/* Whose code root is reading without sudo. It is root's own until another user sends some. */
static struct {
	uid_t user;
	gid_t group;
} sender;

static bool id_from_environment(const char *variable, unsigned *ret)
{
	const char *text = getenv(variable);
	char *end = NULL;
	*ret = text && *text ? (unsigned)strtoul(text, &end, 10) : 0;
	return end && !*end;
}

bool eustall_invoking_user(uid_t *user_ret, gid_t *group_ret)
{
	return getuid() == 0 && id_from_environment("SUDO_UID", user_ret) &&
	       id_from_environment("SUDO_GID", group_ret);
}

static bool set_ids(uid_t user, gid_t group)
{
	return setresgid(group, group, group) == 0 && setresuid(user, user, user) == 0;
}

static bool set_groups(uid_t user, gid_t group)
{
	const struct passwd *entry = getpwuid(user);
	return (entry ? initgroups(entry->pw_name, group) : setgroups(1, &group)) == 0;
}

/* The kernel takes an ambient capability away with the permitted one. */
static bool clear_capabilities(bool keep_inheritable)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = { 0 };
	if (keep_inheritable && syscall(SYS_capget, &header, sets) < 0)
		return false;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(sets); i++)
		sets[i].effective = sets[i].permitted = 0;
	return syscall(SYS_capset, &header, sets) == 0;
}

static bool is_under_sudo(uid_t *user_ret, gid_t *group_ret)
{
	return eustall_invoking_user(user_ret, group_ret) && *user_ret != 0;
}

bool eustall_privilege_note_sender(uid_t user, gid_t group)
{
	if (getuid() != 0 || is_under_sudo(&(uid_t){ 0 }, &(gid_t){ 0 }) || user == 0 ||
	    user == sender.user || sender.user == NOBODY)
		return false;
	/* Of two users, neither may lend rights to the other. */
	sender.group = sender.user ? NOBODY : group;
	sender.user = sender.user ? NOBODY : user;
	return true;
}

struct eustall_error *eustall_privilege_drop(void)
{
	uid_t user;
	gid_t group;
	if (!is_under_sudo(&user, &group)) {
		user = sender.user;
		group = sender.group;
	}
	if (!(user ? set_groups(user, group) && set_ids(user, group)
		   : set_ids(getuid(), getgid())) ||
	    !clear_capabilities(false) || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) < 0)
		return eustall_error_os(errno, "cannot give up privilege");
	return getauxval(AT_SECURE) ? eustall_environment_list(NULL, &environ) : NULL;
}

bool eustall_privilege_drop_from_file(void)
{
	return !getauxval(AT_SECURE) || (set_ids(getuid(), getgid()) && clear_capabilities(true));
}
