#include "device/diagnosis.h"

#include <errno.h>
#include <stdio.h>
#include <sys/utsname.h>

#include "device/backend.h"
#include "device/clients.h"
#include "gpu/product.h"

#define OUT_OF_TREE_I915 "Intel's out-of-tree i915 driver (the intel-i915-dkms package)"
#define WEDGED "the GPU is wedged"
#define UNPLUGGED "the GPU was unplugged, or its driver unbound"

static struct eustall_error *with_code(int os_code, struct eustall_error *error)
{
	if (!eustall_error_is_nomem(error))
		error->os_code = os_code;
	return error;
}

struct eustall_error *eustall_diagnose_hardware(void)
{
	return eustall_error_new(
		"it has no hardware for stall sampling; Data Center GPU Max (PVC), "
		"Xe2 (Arc B-series, Lunar Lake) and later GPUs can sample");
}

struct eustall_error *eustall_diagnose_virtual_function(void)
{
	return eustall_error_new(
		"the driver refuses stall sampling, as it does on an SR-IOV virtual "
		"function; record on the host, or pass the whole GPU through");
}

struct eustall_error *eustall_diagnose_old_xe(void)
{
	struct utsname system = { 0 };
	uname(&system);
	return eustall_error_new("the xe driver of this kernel (%s) has no stall sampling; "
				 "upgrade to Linux 6.15 or later",
				 system.release);
}

struct eustall_error *eustall_diagnose_old_i915(void)
{
	return eustall_error_new("this i915 driver has no stall sampling; "
				 "install a current release of " OUT_OF_TREE_I915);
}

struct eustall_error *eustall_diagnose_driver(const struct eustall_device *device)
{
	const struct eustall_gt *gpu = &device->identity;
	const char *wanted = eustall_version_is_pvc(gpu->ip_major, gpu->ip_minor)
				     ? OUT_OF_TREE_I915
				     : "the xe driver of Linux 6.15 or later";
	if (!*gpu->driver)
		return eustall_error_new("no driver is bound to it; it needs %s", wanted);
	if (strcmp(gpu->driver, "xe") != 0 && strcmp(gpu->driver, "i915") != 0)
		return eustall_error_new("it is bound to the %s driver; it needs %s", gpu->driver,
					 wanted);
	return eustall_error_new("it has no render node in /dev/dri; in a container, pass one in, "
				 "as with --device /dev/dri");
}

struct eustall_error *eustall_diagnose_node(const char *path, int os_code)
{
	const char *remedy = "check the kernel log for messages from its driver";
	if (os_code == EACCES)
		remedy =
			"join the group that owns it, usually with 'sudo usermod -aG render $USER', "
			"and log in again";
	else if (os_code == EPERM)
		remedy = "ask the job scheduler or the container for this GPU";
	else if (os_code == EMFILE)
		remedy = "raise the limit with 'ulimit -n'";
	char cause[128];
	return with_code(os_code,
			 eustall_error_new("cannot open %s: %s; %s", path,
					   strerror_r(os_code, cause, sizeof(cause)), remedy));
}

const char *eustall_diagnose_loss(int os_code)
{
	/* xe says ECANCELED and i915 EIO. */
	if (os_code == ECANCELED || os_code == EIO)
		return WEDGED;
	return os_code == ENODEV ? UNPLUGGED : NULL;
}

struct eustall_error *eustall_diagnose_request(const char *action, int os_code)
{
	const char *loss = eustall_diagnose_loss(os_code);
	if (loss)
		return with_code(os_code,
				 eustall_error_new("%s; rebind the driver, or reboot", loss));
	/* The driver's lack of memory costs one GPU or stream, where ours ends the run. */
	char cause[128];
	return with_code(os_code == ENOMEM ? ENOBUFS : os_code,
			 eustall_error_new("cannot %s: %s", action,
					   strerror_r(os_code, cause, sizeof(cause))));
}

static struct eustall_error *no_permission(const struct eustall_backend *backend)
{
	return eustall_error_new(
		"stall sampling needs permission; allow it with 'sudo sysctl %s=0', "
		"or run eustall with CAP_PERFMON or under sudo",
		backend->paranoid_setting);
}

static struct eustall_error *held_by_another(const struct eustall_backend *backend)
{
	char holders[256];
	EUSTALL_TRY(eustall_name_stream_holders(backend->stream_link, holders, sizeof(holders)));
	if (!*holders)
		return eustall_error_new(
			"another profiler holds the stall stream, and its process "
			"cannot be seen from here; wait for it to finish, or find it "
			"with 'sudo eustall info'");
	return eustall_error_new("another profiler holds the stall stream: %s; "
				 "stop it, or wait for it to finish",
				 holders);
}

struct eustall_error *eustall_diagnose_stream_open(const struct eustall_device *device, int os_code)
{
	switch (os_code) {
	case EACCES:
		return with_code(os_code, no_permission(device->state->backend));
	case EBUSY:
		return with_code(os_code, held_by_another(device->state->backend));
	case EOPNOTSUPP:
		return with_code(os_code, eustall_diagnose_virtual_function());
	default:
		return eustall_diagnose_request("open the stall stream", os_code);
	}
}
