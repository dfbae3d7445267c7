#include "profile/definitions.h"

/* Arrays grow only so far past what they hold, which bounds the memory for any numbers. */
static bool is_near(uint32_t number, size_t count)
{
	return number <= 2 * count + 8;
}

static struct eustall_error *add_stray(struct eustall_definitions *definitions, uint32_t process,
				       uint32_t number, uint32_t value)
{
	const uint32_t key[] = { process, number };
	uint32_t stray;
	EUSTALL_TRY(eustall_intern_add(&definitions->stray_keys, key, sizeof(key), &stray));
	return EUSTALL_APPEND(&definitions->stray_values, value);
}

struct eustall_error *eustall_definitions_add(struct eustall_definitions *definitions,
					      uint32_t process, uint32_t number, uint32_t value)
{
	if (!is_near(process, definitions->count++))
		return add_stray(definitions, process, number, value);
	while (definitions->processes.count <= process)
		EUSTALL_TRY(EUSTALL_APPEND(&definitions->processes,
					   (struct eustall_process_definitions){ 0 }));
	struct eustall_process_definitions *own = &definitions->processes.items[process];
	if (!is_near(number, own->count++))
		return add_stray(definitions, process, number, value);
	while (own->values.count <= number)
		EUSTALL_TRY(EUSTALL_APPEND(&own->values, EUSTALL_NOT_FOUND));
	own->values.items[number] = value;
	return NULL;
}

void eustall_definitions_deinit(struct eustall_definitions *definitions)
{
	for (size_t i = 0; i < definitions->processes.count; i++)
		free(definitions->processes.items[i].values.items);
	free(definitions->processes.items);
	free(definitions->stray_values.items);
	eustall_intern_deinit(&definitions->stray_keys);
	*definitions = (struct eustall_definitions){ 0 };
}
