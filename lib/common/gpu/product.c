#include "gpu/product.h"

#include "base/macros.h"

#define MAX_RANGES 5

/** Inclusive. */
struct id_range {
	uint16_t first;
	uint16_t last;
};

/* The first match counts. Ranges may span ids that were never assigned. */
static const struct {
	struct eustall_platform platform;
	struct id_range ids[MAX_RANGES];
} platforms[] = {
	{ { "Ivy Bridge GT1", 7, 0, 6 }, { { 0x0152, 0x015a } } },
	{ { "Ivy Bridge GT2", 7, 0, 8 }, { { 0x0162, 0x016a } } },
	{ { "Bay Trail", 7, 0, 8 }, { { 0x0f30, 0x0f33 } } },
	{ { "Haswell", 7, 50, 7 },
	  { { 0x0402, 0x042e }, { 0x0a02, 0x0a2e }, { 0x0c02, 0x0c2e }, { 0x0d02, 0x0d2e } } },
	{ { "Broadwell", 8, 0, 7 }, { { 0x1602, 0x163e } } },
	{ { "Cherry View", 8, 0, 7 }, { { 0x22b0, 0x22b3 } } },
	{ { "Skylake", 9, 0, 7 }, { { 0x1902, 0x193d } } },
	{ { "Broxton", 9, 0, 6 }, { { 0x0a84, 0x0a84 }, { 0x1a84, 0x1a85 }, { 0x5a84, 0x5a85 } } },
	{ { "Gemini Lake", 9, 0, 6 }, { { 0x3184, 0x3185 } } },
	{ { "Kaby Lake", 9, 0, 7 }, { { 0x5902, 0x593b } } },
	{ { "Amber Lake", 9, 0, 7 }, { { 0x87c0, 0x87ca } } },
	{ { "Whiskey Lake", 9, 0, 7 }, { { 0x3ea0, 0x3ea4 } } },
	{ { "Coffee Lake", 9, 0, 7 }, { { 0x3e90, 0x3ea9 } } },
	{ { "Comet Lake", 9, 0, 7 }, { { 0x9b21, 0x9bf6 } } },
	{ { "Ice Lake", 11, 0, 7 }, { { 0x8a50, 0x8a71 } } },
	{ { "Elkhart Lake", 11, 0, 7 }, { { 0x4541, 0x4571 } } },
	{ { "Jasper Lake", 11, 0, 7 }, { { 0x4e51, 0x4e71 } } },
	{ { "Tiger Lake", 12, 0, 7 }, { { 0x9a40, 0x9af8 } } },
	{ { "Rocket Lake", 12, 0, 7 }, { { 0x4c80, 0x4c9a } } },
	{ { "Alder Lake", 12, 0, 7 }, { { 0x4626, 0x46d4 } } },
	{ { "Raptor Lake", 12, 0, 7 }, { { 0xa720, 0xa7ad } } },
	{ { "DG1", 12, 10, 7 }, { { 0x4905, 0x4909 } } },
	{ { "Arc A-series (DG2)", 12, 55, 8 }, { { 0x5690, 0x56bf } } },
	{ { "Data Center GPU Flex", 12, 55, 8 }, { { 0x56c0, 0x56c2 } } },
	{ { "Ponte Vecchio", 12, 61, 8 }, { { 0x0bd4, 0x0bd4 } } },
	{ { "Ponte Vecchio", 12, 60, 8 },
	  { { 0x0b69, 0x0b69 },
	    { 0x0b6e, 0x0b6e },
	    { 0x0bd0, 0x0bdb },
	    { 0x0be0, 0x0be1 },
	    { 0x0be5, 0x0be5 } } },
	{ { "Arrow Lake", 12, 74, 8 }, { { 0x7d51, 0x7d51 }, { 0x7dd1, 0x7dd1 } } },
	{ { "Arrow Lake", 12, 70, 8 },
	  { { 0x7d41, 0x7d41 }, { 0x7d67, 0x7d67 }, { 0xb640, 0xb640 } } },
	{ { "Meteor Lake", 12, 70, 8 }, { { 0x7d40, 0x7dd5 } } },
	{ { "Battlemage G21", 20, 1, 8 }, { { 0xe202, 0xe216 } } },
	{ { "Battlemage G31", 20, 2, 8 }, { { 0xe220, 0xe223 } } },
	{ { "Lunar Lake", 20, 4, 8 }, { { 0x6420, 0x64b0 } } },
	{ { "Panther Lake", 30, 1, 10 }, { { 0xb090, 0xb090 } } },
	{ { "Panther Lake", 30, 0, 10 }, { { 0xb080, 0xb0b0 } } },
	{ { "Wildcat Lake", 30, 3, 10 }, { { 0xfd80, 0xfd81 } } },
	{ { "Nova Lake S", 30, 4, 10 }, { { 0xd740, 0xd740 }, { 0xd743, 0xd744 } } },
	{ { "Nova Lake U", 30, 5, 10 }, { { 0xd741, 0xd745 } } },
	{ { "Nova Lake P", 35, 10, 10 }, { { 0xd74a, 0xd75f } } },
	{ { "Crescent Island", 35, 11, 8 }, { { 0x674c, 0x6750 } } },
};

/* The bandwidth of an integrated GPU is that of its machine, so it has none here. */
static const struct product {
	const char *name;
	uint16_t ids[3];
	struct eustall_bandwidth bandwidth;
} products[] = {
	{ "Data Center GPU Max 1100", { 0x0bd9, 0x0bda, 0x0bdb }, { 1228.8e9, 1 } },
	{ "Data Center GPU Max 1100C", { 0x0b6e } },
	{ "Data Center GPU Max 1350", { 0x0bd7, 0x0bd8 } },
	{ "Data Center GPU Max 1450", { 0x0b69 } },
	{ "Data Center GPU Max 1550", { 0x0bd5, 0x0bd6 }, { 3276.8e9, 2 } },
	{ "Data Center GPU Max 1550VG", { 0x0bd4 } },
	{ "Arc B570", { 0xe20c }, { 380e9, 1 } },
	{ "Arc B580", { 0xe209, 0xe20b }, { 456e9, 1 } },
	{ "Arc Pro B50", { 0xe212 } },
	{ "Arc Pro B60", { 0xe211 }, { 456e9, 1 } },
	{ "Arc Pro B65", { 0xe222 }, { 608e9, 1 } },
	{ "Arc Pro B70", { 0xe223 }, { 608e9, 1 } },
	{ "Arc 130V or 140V", { 0x64a0 } },
	{ "Arc B370", { 0xb081, 0xb083 } },
	{ "Arc B390", { 0xb080, 0xb082 } },
};

struct eustall_platform eustall_platform_of(uint16_t pci_id)
{
	for (size_t i = 0; pci_id && i < EUSTALL_ARRAY_SIZE(platforms); i++)
		for (size_t j = 0; j < MAX_RANGES; j++)
			if (pci_id >= platforms[i].ids[j].first &&
			    pci_id <= platforms[i].ids[j].last)
				return platforms[i].platform;
	return (struct eustall_platform){ 0 };
}

static struct product product_of(uint16_t pci_id)
{
	for (size_t i = 0; pci_id && i < EUSTALL_ARRAY_SIZE(products); i++)
		for (size_t j = 0; j < EUSTALL_ARRAY_SIZE(products[i].ids); j++)
			if (pci_id == products[i].ids[j])
				return products[i];
	return (struct product){ 0 };
}

const char *eustall_product_name(uint16_t pci_id)
{
	return product_of(pci_id).name ?: eustall_platform_of(pci_id).name ?: "Intel GPU";
}

struct eustall_bandwidth eustall_bandwidth_of(uint16_t pci_id)
{
	return product_of(pci_id).bandwidth;
}
