#include "symbols/listing.h"

#include "base/bytes.h"

#define COMPACTED_BIT (1U << 29)

struct eustall_error *eustall_listing_create(struct eustall_listing **ret)
{
	struct eustall_listing *listing = malloc(sizeof(*listing));
	if (!listing)
		return eustall_error_nomem();
	*listing = (struct eustall_listing){ .quantities = eustall_quantities_unknown() };
	*ret = listing;
	return NULL;
}

void eustall_listing_destroy(struct eustall_listing *listing)
{
	if (!listing)
		return;
	for (size_t i = 0; i < listing->instructions.count; i++)
		free(listing->instructions.items[i].text);
	for (size_t i = 0; i < listing->functions.count; i++)
		eustall_function_deinit(&listing->functions.items[i]);
	for (size_t i = 0; i < listing->files.count; i++)
		free(listing->files.items[i]);
	for (size_t i = 0; i < listing->hints.count; i++)
		free(listing->hints.items[i].detail);
	free(listing->payload.parameters);
	free(listing->parameter_sources);
	free(listing->instructions.items);
	free(listing->frames.items);
	free(listing->functions.items);
	free(listing->files.items);
	free(listing->hints.items);
	eustall_function_deinit(&listing->kernel);
	free(listing->symbol);
	free(listing);
}

struct eustall_error *eustall_listing_hint(struct eustall_listing *listing, const char *kind,
					   const char *detail)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&listing->hints, 1));
	struct eustall_hint hint = { kind, strdup(detail) };
	listing->hints.items[listing->hints.count++] = hint;
	return hint.detail ? NULL : eustall_error_nomem();
}

struct eustall_error *eustall_listing_add_function(struct eustall_listing *listing,
						   const char *symbol, uint32_t *ret)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&listing->functions, 1));
	struct eustall_function *function = &listing->functions.items[listing->functions.count];
	EUSTALL_TRY(listing->quantities.stage > 0 ? eustall_function_init_plain(function, symbol)
						  : eustall_function_init(function, symbol));
	*ret = (uint32_t)listing->functions.count++;
	return NULL;
}

struct eustall_error *eustall_listing_name(struct eustall_listing *listing, const char *symbol)
{
	listing->symbol = strdup(symbol);
	if (!listing->symbol)
		return eustall_error_nomem();
	uint32_t index;
	EUSTALL_TRY(eustall_listing_add_function(listing, symbol, &index));
	listing->kernel.name = strdup(listing->functions.items[index].name);
	listing->kernel.short_name = strdup(listing->functions.items[index].short_name);
	return listing->kernel.name && listing->kernel.short_name ? NULL : eustall_error_nomem();
}

size_t eustall_listing_seek(const struct eustall_listing *listing, uint64_t offset)
{
	size_t low = 0;
	size_t high = listing->instructions.count;
	while (low < high) {
		size_t middle = low + (high - low) / 2;
		if (listing->instructions.items[middle].offset < offset)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* One bit gives each instruction's size on every GPU. Padding is zeros, an illegal opcode. */
uint32_t eustall_next_instruction(const uint8_t *code, uint32_t size_bytes, uint32_t *offset)
{
	for (; size_bytes - *offset >= 8; *offset += 8) {
		uint64_t bits = eustall_load_le(code + *offset, 8);
		uint32_t size = bits & COMPACTED_BIT ? 8 : 16;
		if (bits)
			return size <= size_bytes - *offset ? size : 0;
	}
	return 0;
}

struct eustall_error *eustall_listing_split(struct eustall_listing *listing, const uint8_t *code,
					    uint32_t size_bytes)
{
	for (uint32_t offset = 0, size;
	     (size = eustall_next_instruction(code, size_bytes, &offset)); offset += size)
		EUSTALL_TRY(EUSTALL_APPEND(&listing->instructions,
					   (struct eustall_listed_instruction){ offset, size }));
	return NULL;
}
