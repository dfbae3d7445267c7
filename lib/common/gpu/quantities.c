#include "gpu/quantities.h"

#define DESCRIBE(name, ...) { #name, __VA_ARGS__ },

const struct eustall_quantity eustall_quantities[] = { EUSTALL_QUANTITIES(DESCRIBE) };

union eustall_quantity_values eustall_quantities_unknown(void)
{
	union eustall_quantity_values values;
	for (int i = 0; i < EUSTALL_QUANTITY_COUNT; i++)
		values.of[i] = -1;
	return values;
}
