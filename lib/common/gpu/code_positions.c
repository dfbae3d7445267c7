#include "gpu/code_positions.h"

#include "base/scramble.h"

#define PAGE_SLOTS 16
/* Those of a full instruction. Positions in between have pages of their own. */
#define SLOT_BYTES 16

/* With its key in it, so that a search costs one cache miss, where base/intern.h takes three. */
struct eustall_code_page {
	uint64_t code;
	uint64_t start;
	/** Of its slots, or 0 for a free entry. */
	uint32_t end;
};

static uint64_t slot_in_page(uint64_t position)
{
	return position / SLOT_BYTES % PAGE_SLOTS;
}

static uint64_t page_start(uint64_t position)
{
	return position - slot_in_page(position) * SLOT_BYTES;
}

static size_t first_entry(size_t capacity, uint64_t code, uint64_t start)
{
	uint64_t hash = eustall_scramble(start + (code << 32));
	return (eustall_scramble(hash ^ hash >> 32) >> 32) & (capacity - 1);
}

/* The entry of this page, or the free one where it belongs. */
static struct eustall_code_page *find_page(struct eustall_code_page *pages, size_t capacity,
					   uint64_t code, uint64_t start)
{
	for (size_t i = first_entry(capacity, code, start);; i++) {
		struct eustall_code_page *page = &pages[i & (capacity - 1)];
		if (!page->end || (page->code == code && page->start == start))
			return page;
	}
}

static struct eustall_error *grow(struct eustall_code_positions *table)
{
	size_t capacity = table->page_capacity ? 2 * table->page_capacity : 64;
	struct eustall_code_page *pages = calloc(capacity, sizeof(*pages));
	if (!pages)
		return eustall_error_nomem();
	for (size_t i = 0; i < table->page_capacity; i++) {
		const struct eustall_code_page *old = &table->pages[i];
		if (old->end)
			*find_page(pages, capacity, old->code, old->start) = *old;
	}
	free(table->pages);
	table->pages = pages;
	table->page_capacity = capacity;
	return NULL;
}

void eustall_code_positions_prefetch(const struct eustall_code_positions *table, uint64_t code,
				     uint64_t position)
{
	if (table->pages)
		__builtin_prefetch(&table->pages[first_entry(table->page_capacity, code,
							     page_start(position))]);
}

struct eustall_error *eustall_code_positions_find(struct eustall_code_positions *table,
						  uint64_t code, uint64_t position,
						  uint32_t *slot_ret)
{
	if (table->slots.count / PAGE_SLOTS >= table->page_capacity / 2)
		EUSTALL_TRY(grow(table));
	uint64_t start = page_start(position);
	struct eustall_code_page *page = find_page(table->pages, table->page_capacity, code, start);
	if (!page->end) {
		EUSTALL_TRY(EUSTALL_RESERVE(&table->slots, PAGE_SLOTS));
		for (int i = 0; i < PAGE_SLOTS; i++)
			table->slots.items[table->slots.count++] = EUSTALL_NOT_FOUND;
		*page = (struct eustall_code_page){ code, start, (uint32_t)table->slots.count };
	}
	*slot_ret = page->end - PAGE_SLOTS + slot_in_page(position);
	__builtin_prefetch(&table->slots.items[*slot_ret]);
	return NULL;
}

bool eustall_code_positions_has(const struct eustall_code_positions *table, uint64_t code,
				uint64_t position)
{
	if (!table->count)
		return false;
	uint32_t end =
		find_page(table->pages, table->page_capacity, code, page_start(position))->end;
	return end &&
	       table->slots.items[end - PAGE_SLOTS + slot_in_page(position)] != EUSTALL_NOT_FOUND;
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
	free(table->pages);
	free(table->slots.items);
	*table = (struct eustall_code_positions){ 0 };
}
