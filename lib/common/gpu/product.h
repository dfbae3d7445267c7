/* What a PCI device id tells about an Intel GPU. Whatever the driver can be asked comes first. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct eustall_platform {
	const char *name;
	/** The graphics version. */
	uint16_t ip_major;
	uint16_t ip_minor;
	/** For GPUs without a hardware table. */
	uint16_t threads_per_eu;
};

/** Its name is NULL and its numbers are 0 for an unknown id. */
struct eustall_platform eustall_platform_of(uint16_t pci_id);

/** The product's name, else the platform's, else "Intel GPU". */
const char *eustall_product_name(uint16_t pci_id);

/** As published for the whole card. Zeros if there is no such figure. */
struct eustall_bandwidth {
	double bytes_per_s;
	/** Each has its own memory, and an equal part of that bandwidth. */
	uint8_t stacks;
};

struct eustall_bandwidth eustall_bandwidth_of(uint16_t pci_id);

static inline bool eustall_version_is_pvc(unsigned ip_major, unsigned ip_minor)
{
	return ip_major == 12 && (ip_minor == 60 || ip_minor == 61);
}

/** Meteor Lake has a higher version than PVC, but not the hardware. */
static inline bool eustall_version_can_sample(unsigned ip_major, unsigned ip_minor)
{
	return ip_major >= 20 || eustall_version_is_pvc(ip_major, ip_minor);
}

#define EUSTALL_INTEL_VENDOR_ID 0x8086

/** By its ids alone. One of Intel's that is unknown may be a later one. */
static inline bool eustall_gpu_may_sample(uint64_t vendor_id, uint16_t pci_id)
{
	struct eustall_platform platform = eustall_platform_of(pci_id);
	return vendor_id == EUSTALL_INTEL_VENDOR_ID &&
	       (!platform.name || eustall_version_can_sample(platform.ip_major, platform.ip_minor));
}
