#include "gpu/family.h"

#include "base/macros.h"

static const struct eustall_family families[] = {
	{ "Xe-HPC", 0xc08, { 0x4f7 }, 0x1000004, 8, 64, { 12, 60 } },
	{ "Xe2", 0xc09, { 0x4fa, 0x4fb }, 0x2000000, 8, 256, { 20, 0 } },
	{ "Xe3", 0x1e00, { 0x514, 0x53c }, 0x3000000, 10, 256, { 30, 0 } },
	/* Crescent Island, then Nova Lake P. */
	{ "Xe3p", 0x2300, { 0x564 }, 0x3000003, 8, 256, { 35, 11 } },
	{ "Xe3p", 0x2300, { 0x550 }, 0x3000003, 10, 256, { 35, 10 } },
};

const struct eustall_family *eustall_family_find(uint32_t core, uint32_t product)
{
	for (size_t i = 0; product && i < EUSTALL_ARRAY_SIZE(families); i++) {
		if (families[i].products[0] == product || families[i].products[1] == product)
			return &families[i];
	}
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(families); i++) {
		if (families[i].core == core)
			return &families[i];
	}
	return NULL;
}

const struct eustall_family *eustall_family_of(struct eustall_platform platform)
{
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(families); i++)
		if (platform.ip_major == families[i].first_version[0] &&
		    platform.ip_minor >= families[i].first_version[1] &&
		    eustall_version_can_sample(platform.ip_major, platform.ip_minor))
			return &families[i];
	return NULL;
}
