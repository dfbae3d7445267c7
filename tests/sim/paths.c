#include "paths.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern int drmIoctl(int fd, unsigned long request, void *argument) __attribute__((weak));

static bool wanted;

/* Shells, job launchers and profiled programs inherit the preload, and must see the real machine.
 */
__attribute__((constructor)) static void decide(void)
{
	wanted = getenv("EUSTALL_SIM") && (drmIoctl || getenv("EUSTALL_SIM_EVERYWHERE"));
}

bool sim_is_watching(void)
{
	return wanted && !eustall_sim_is_inside();
}

/* The scenario does not change once loaded, so it can then be read without the lock. */
static void load(void)
{
	static bool loaded;
	if (__atomic_load_n(&loaded, __ATOMIC_ACQUIRE))
		return;
	sim_enter();
	sim_leave();
	__atomic_store_n(&loaded, true, __ATOMIC_RELEASE);
}

static const char *after(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool is_client_pid(const char *text)
{
	if (!text || strspn(text, "0123456789") != 7 || (text[7] && text[7] != '/'))
		return false;
	long index = strtol(text, NULL, 10) - SIM_FIRST_CLIENT_PID;
	if (index < 0)
		return false;
	load();
	return index < sim_client_count();
}

static bool is_simulated(const char *path)
{
	static const char *const prefixes[] = {
		"/dev/dri",	      "/sys/class/drm",	    "/sys/class/devcoredump",
		"/sys/dev/char/226:", "/sys/kernel/debug",  "/proc/sys/dev/xe",
		"/proc/sys/dev/i915", SIM_PCI_ROOT,	    "/sys/bus/pci/devices",
		"/proc/self/status",  "/proc/self/uid_map",
	};
	for (size_t i = 0; i < SIM_COUNT(prefixes); i++) {
		if (after(path, prefixes[i]))
			return true;
	}
	return is_client_pid(after(path, "/proc/"));
}

const char *sim_redirect(const char *path, char buffer[PATH_MAX])
{
	if (!sim_is_watching() || !path)
		return path;
	/* The name of a client's directory, relative to a descriptor of /proc. */
	if (is_client_pid(path)) {
		sim_path(buffer, "%s/root/proc/%s", sim.directory, path);
		return buffer;
	}
	if (!is_simulated(path))
		return path;

	load();
	if (after(path, "/sys/kernel/debug") || strstr(path, "/prelim_reset")) {
		sim_enter();
		sim_log_forbidden(path);
		sim_leave();
	}
	int length = snprintf(buffer, PATH_MAX, "%s/root%s", sim.directory, path);
	return length < PATH_MAX ? buffer : "";
}

void sim_disguise_path(char *path)
{
	if (!sim_is_watching() || (!strstr(path, "/root/") && !strstr(path, "/streams/")))
		return;
	load();
	const char *rest = after(path, sim.directory);
	if (rest && after(rest, "/root/")) {
		rest = after(rest, "/root");
		memmove(path, rest, strlen(rest) + 1);
	} else if (rest && after(rest, "/streams/")) {
		bool xe = strstr(rest, ".xe") != NULL;
		snprintf(path, strlen(path) + 1, "anon_inode:[%s_eu_stall]", xe ? "xe" : "i915");
	}
}

/* A node is a regular file with the sticky bit, whose size is 256 x GPU + minor number. */
struct sim_gpu *sim_node_gpu(const struct stat *status)
{
	if (!sim_is_watching() || status->st_mode != (S_IFREG | SIM_NODE_MODE))
		return NULL;
	load();
	return status->st_size / 256 < sim.gpu_count ? &sim.gpus[status->st_size / 256] : NULL;
}
