#include "gpu/code_positions.h"

#include "gpu/record.h"

#define PAGE_SLOTS 16

struct eustall_error *eustall_code_positions_find(struct eustall_code_positions *table,
						  uint64_t code, uint64_t position,
						  uint32_t *slot_ret)
{
	uint64_t slot = (position >> EUSTALL_IP_SHIFT) % PAGE_SLOTS;
	const uint64_t key[] = { code, position - (slot << EUSTALL_IP_SHIFT) };
	uint32_t page;
	EUSTALL_TRY(eustall_intern_add(&table->page_keys, key, sizeof(key), &page));
	while (table->slots.count / PAGE_SLOTS <= page)
		EUSTALL_TRY(EUSTALL_APPEND(&table->slots, EUSTALL_NOT_FOUND));
	*slot_ret = page * PAGE_SLOTS + slot;
	__builtin_prefetch(&table->slots.items[*slot_ret]);
	return NULL;
}

struct eustall_error *eustall_code_positions_add(struct eustall_code_positions *table,
						 uint64_t code, uint64_t position, uint32_t *ret)
{
	EUSTALL_TRY(eustall_code_positions_find(table, code, position, ret));
	*ret = eustall_code_positions_number(table, *ret);
	return NULL;
}

void eustall_code_positions_deinit(struct eustall_code_positions *table)
{
	eustall_intern_deinit(&table->page_keys);
	free(table->slots.items);
	*table = (struct eustall_code_positions){ 0 };
}
