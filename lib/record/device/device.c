/* Finding the GPUs, and deciding whether each can sample. */
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <xf86drm.h>

#include "device/backend.h"
#include "device/diagnosis.h"
#include "device/sysfs.h"
#include "gpu/product.h"

/** libdrm's own limit. */
#define MAX_DRM_DEVICES 256
#define PCI_DEVICES "/sys/bus/pci/devices"

static const struct eustall_backend *const backends[] = { &eustall_xe_backend,
							  &eustall_i915_backend };

/** Needs no access to the node. A container often has the render node but not the card's. */
static struct eustall_error *read_sysfs(struct eustall_device *device)
{
	struct eustall_gt *identity = &device->identity;
	char target[PATH_MAX];
	eustall_sysfs_link(target, sizeof(target), PCI_DEVICES "/%s/driver", identity->pci_address);
	snprintf(identity->driver, sizeof(identity->driver), "%.15s", basename(target));

	DIR *nodes EUSTALL_AUTO(closedir) = NULL;
	EUSTALL_TRY(eustall_sysfs_list(&nodes, PCI_DEVICES "/%s/drm", identity->pci_address));
	const char *card = eustall_sysfs_next(nodes, "card");
	snprintf(device->state->card, sizeof(device->state->card), "%s", card ? card : "");
	return NULL;
}

static struct eustall_error *add_device(struct eustall_devices *devices, const char *pci_address,
					uint16_t pci_id, const char *node_path)
{
	EUSTALL_TRY(EUSTALL_APPEND(&devices->list, (struct eustall_device){ 0 }));
	struct eustall_device *device = &devices->list.items[devices->list.count - 1];
	device->state = calloc(1, sizeof(*device->state));
	if (!device->state)
		return eustall_error_nomem();
	device->state->fd = -1;
	device->node_path = strdup(node_path);
	if (!device->node_path)
		return eustall_error_nomem();

	struct eustall_gt *identity = &device->identity;
	struct eustall_platform platform = eustall_platform_of(pci_id);
	identity->pci_id = pci_id;
	identity->ip_major = platform.ip_major;
	identity->ip_minor = platform.ip_minor;
	snprintf(identity->pci_address, sizeof(identity->pci_address), "%.15s", pci_address);
	snprintf(identity->device_name, sizeof(identity->device_name), "%s",
		 eustall_product_name(pci_id));
	return read_sysfs(device);
}

static struct eustall_error *add_drm_device(struct eustall_devices *devices, const drmDevice *found)
{
	if (found->bustype != DRM_BUS_PCI ||
	    found->deviceinfo.pci->vendor_id != EUSTALL_INTEL_VENDOR_ID)
		return NULL;
	const drmPciBusInfo *bus = found->businfo.pci;
	char address[16];
	snprintf(address, sizeof(address), "%04x:%02x:%02x.%x", bus->domain, bus->bus, bus->dev,
		 bus->func);
	/* The card's node is no substitute: opening it can take the display from its owner. */
	bool has_render_node = found->available_nodes & 1 << DRM_NODE_RENDER;
	return add_device(devices, address, found->deviceinfo.pci->device_id,
			  has_render_node ? found->nodes[DRM_NODE_RENDER] : "");
}

static struct eustall_error *add_drm_devices(struct eustall_devices *devices)
{
	drmDevicePtr found[MAX_DRM_DEVICES];
	int count = drmGetDevices2(0, found, MAX_DRM_DEVICES);
	if (count < 0)
		return count == -ENOENT ? NULL : eustall_error_os(-count, "cannot list /dev/dri");
	struct eustall_error *error = NULL;
	count = EUSTALL_MIN(count, MAX_DRM_DEVICES);
	for (int i = 0; i < count && !error; i++)
		error = add_drm_device(devices, found[i]);
	drmFreeDevices(found, count);
	return error;
}

static struct eustall_device *at_address(struct eustall_devices *devices, const char *address)
{
	for (size_t i = 0; i < devices->list.count; i++) {
		const char *own = devices->list.items[i].identity.pci_address;
		/* lspci leaves out a domain of 0. */
		if (strcasecmp(address, own) == 0 ||
		    (strncmp(own, "0000:", 5) == 0 && strcasecmp(address, own + 5) == 0))
			return &devices->list.items[i];
	}
	return NULL;
}

/** A GPU that could sample but has no driver or no node must not pass for no GPU at all. */
static struct eustall_error *add_devices_without_nodes(struct eustall_devices *devices)
{
	DIR *bus EUSTALL_AUTO(closedir) = NULL;
	EUSTALL_TRY(eustall_sysfs_list(&bus, PCI_DEVICES));
	for (const char *address; (address = eustall_sysfs_next(bus, ""));) {
		if (at_address(devices, address) ||
		    eustall_sysfs_number(PCI_DEVICES "/%s/vendor", address) !=
			    EUSTALL_INTEL_VENDOR_ID)
			continue;
		const int64_t display_class = 3;
		uint16_t pci_id = (uint16_t)eustall_sysfs_number(PCI_DEVICES "/%s/device", address);
		struct eustall_platform platform = eustall_platform_of(pci_id);
		if (eustall_version_can_sample(platform.ip_major, platform.ip_minor) &&
		    eustall_sysfs_number(PCI_DEVICES "/%s/class", address) >> 16 == display_class &&
		    !eustall_sysfs_inode(PCI_DEVICES "/%s/physfn", address))
			EUSTALL_TRY(add_device(devices, address, pci_id, ""));
	}
	return NULL;
}

/** The driver's name comes first: a request number means something else on another driver. */
static struct eustall_error *attach_backend(struct eustall_device *device)
{
	struct eustall_device_state *state = device->state;
	if (!*device->node_path)
		return eustall_diagnose_driver(device);
	state->fd = open(device->node_path, O_RDWR | O_CLOEXEC);
	if (state->fd < 0)
		return eustall_diagnose_node(device->node_path, errno);

	char name[sizeof(device->identity.driver)] = "";
	struct drm_version version = { .name = name, .name_len = sizeof(name) - 1 };
	if (drmIoctl(state->fd, DRM_IOCTL_VERSION, &version) < 0)
		return eustall_diagnose_request("ask for the driver's name", errno);
	memcpy(device->identity.driver, name, sizeof(name));
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(backends); i++)
		if (strcmp(name, backends[i]->driver) == 0)
			state->backend = backends[i];
	return state->backend ? NULL : eustall_diagnose_driver(device);
}

static struct eustall_error *find_obstacle(struct eustall_device *device)
{
	EUSTALL_TRY(attach_backend(device));
	EUSTALL_TRY(device->state->backend->describe(device));

	/* Trouble with one GT, such as another profiler, shows when its stream is opened. */
	struct eustall_error *error = eustall_stream_probe(device, 0);
	if (error && (error->os_code == EACCES || error->os_code == EOPNOTSUPP ||
		      eustall_error_is_nomem(error)))
		return error;
	eustall_error_destroy(error);
	return NULL;
}

static struct eustall_error *examine(struct eustall_device *device)
{
	struct eustall_error *obstacle EUSTALL_AUTO(eustall_error_destroy) = find_obstacle(device);
	if (!obstacle)
		return NULL;
	/* No other remedy would help such a GPU. */
	const struct eustall_gt *identity = &device->identity;
	if (!eustall_error_is_nomem(obstacle) && identity->ip_major &&
	    !eustall_version_can_sample(identity->ip_major, identity->ip_minor)) {
		eustall_error_destroy(obstacle);
		obstacle = eustall_diagnose_hardware();
	}
	if (!eustall_error_is_nomem(obstacle))
		device->why_not = strdup(obstacle->message);
	return device->why_not ? NULL : eustall_error_nomem();
}

static int by_address(const void *a, const void *b)
{
	return strcmp(((const struct eustall_device *)a)->identity.pci_address,
		      ((const struct eustall_device *)b)->identity.pci_address);
}

struct eustall_error *eustall_devices_find(struct eustall_devices **ret)
{
	struct eustall_devices *devices EUSTALL_AUTO(eustall_devices_destroy) =
		calloc(1, sizeof(*devices));
	if (!devices)
		return eustall_error_nomem();
	EUSTALL_TRY(add_drm_devices(devices));
	EUSTALL_TRY(add_devices_without_nodes(devices));
	EUSTALL_SORT(&devices->list, by_address);
	for (size_t i = 0; i < devices->list.count; i++) {
		devices->list.items[i].identity.device_number = (uint16_t)(i + 1);
		EUSTALL_TRY(examine(&devices->list.items[i]));
	}
	*ret = EUSTALL_TAKE(devices);
	return NULL;
}

static bool is_same_node(const char *a, const char *b)
{
	struct stat first;
	struct stat second;
	return stat(a, &first) == 0 && stat(b, &second) == 0 && S_ISCHR(first.st_mode) &&
	       S_ISCHR(second.st_mode) && first.st_rdev == second.st_rdev;
}

static struct eustall_device *at_node(struct eustall_devices *devices, const char *path)
{
	for (size_t i = 0; i < devices->list.count; i++) {
		struct eustall_device *device = &devices->list.items[i];
		char card_path[64];
		snprintf(card_path, sizeof(card_path), DRM_DIR_NAME "/%s", device->state->card);
		if (is_same_node(path, device->node_path) || is_same_node(path, card_path))
			return device;
	}
	return NULL;
}

struct eustall_error *eustall_devices_lookup(struct eustall_devices *devices, const char *name,
					     struct eustall_device **ret)
{
	if (!devices->list.count)
		return eustall_error_new(EUSTALL_NO_GPU_MESSAGE);
	char *end;
	unsigned long index = strtoul(name, &end, 10);
	if (isdigit((unsigned char)*name) && !*end)
		*ret = index < devices->list.count ? &devices->list.items[index] : NULL;
	else
		*ret = strchr(name, '/') ? at_node(devices, name) : at_address(devices, name);
	if (*ret)
		return NULL;
	return eustall_error_new(
		"'%s' is no Intel GPU of this machine; give an index, a PCI address "
		"or a node that 'eustall info' lists",
		name);
}

struct eustall_error *eustall_device_snapshot(struct eustall_device *device, size_t gt_index,
					      struct eustall_gt *ret)
{
	struct eustall_gt gt = device->gts.items[gt_index];
	EUSTALL_TRY(device->state->backend->read_topology(device, gt_index, &gt.topology));
	*ret = gt;
	return NULL;
}

void eustall_devices_destroy(struct eustall_devices *devices)
{
	if (!devices)
		return;
	for (size_t i = 0; i < devices->list.count; i++) {
		struct eustall_device *device = &devices->list.items[i];
		if (device->state && device->state->fd >= 0)
			close(device->state->fd);
		free(device->state);
		free(device->node_path);
		free(device->gts.items);
		free(device->why_not);
	}
	free(devices->list.items);
	free(devices);
}
