/* From what a file says and not from its bytes, so that a copy saved another way is known too. */
#include "import/import.h"

#define MOST_VALUES (5 + EUSTALL_REASON_COUNT)

struct digester {
	const struct eustall_imported *profile;
	/** Of each string, since their numbers depend on the order of the file. */
	uint64_t *hashes;
	/** Of the rows' digests. A sum does not depend on their order. */
	uint64_t sum[2];
};

static uint64_t hash_of(const struct digester *digester, uint32_t string)
{
	return string == EUSTALL_NOT_FOUND ? 0 : digester->hashes[string];
}

/* Without their spaces, which editors and spreadsheets add, drop and make unbreakable. */
static struct eustall_error *hash_strings(const struct eustall_intern *strings, uint64_t *ret)
{
	struct eustall_buffer bare EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	for (uint32_t i = 0; i < eustall_intern_count(strings); i++) {
		bare.size = 0;
		for (const char *text = eustall_intern_key(strings, i); *text;) {
			size_t size = strcspn(text + 1, " \t\xc2") + 1;
			size_t space = strchr(" \t", *text)		   ? 1
				       : strncmp(text, "\xc2\xa0", 2) == 0 ? 2
									   : 0;
			eustall_buffer_put(&bare, text + space, size - space);
			text += size;
		}
		EUSTALL_TRY(eustall_buffer_check(&bare));
		ret[i] = eustall_hash(bare.data, bare.size);
	}
	return NULL;
}

static void add_entry(struct digester *digester, uint32_t kernel, const uint64_t *values,
		      size_t count)
{
	const struct eustall_imported_kernel *owner =
		kernel == EUSTALL_NOT_FOUND ? &(struct eustall_imported_kernel){ EUSTALL_NOT_FOUND }
					    : &digester->profile->kernels.items[kernel];
	uint8_t bytes[8 * (4 + MOST_VALUES)];
	eustall_store_le(bytes + 8, hash_of(digester, owner->name), 8);
	eustall_store_le(bytes + 16, owner->process, 8);
	eustall_store_le(bytes + 24, owner->id, 8);
	for (size_t i = 0; i < count; i++)
		eustall_store_le(bytes + 8 * (4 + i), values[i], 8);
	for (size_t half = 0; half < 2; half++) {
		eustall_store_le(bytes, half, 8);
		digester->sum[half] += eustall_hash(bytes, 8 * (4 + count));
	}
}

struct eustall_error *eustall_imported_identity(const struct eustall_imported *profile,
						struct eustall_digest *ret)
{
	uint32_t string_count = eustall_intern_count(&profile->strings);
	uint64_t *hashes EUSTALL_AUTO(free) = calloc(string_count + 1, sizeof(*hashes));
	if (!hashes)
		return eustall_error_nomem();
	EUSTALL_TRY(hash_strings(&profile->strings, hashes));

	struct digester digester = { profile, hashes };
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct eustall_imported_row *row = &profile->rows.items[i];
		/* A copy may have lost the banner of its only device. */
		uint64_t values[MOST_VALUES] = {
			(uint64_t)EUSTALL_MAX(profile->devices.items[row->device].number, 0),
			row->position, hash_of(&digester, row->instruction),
			hash_of(&digester, row->file), row->line
		};
		memcpy(values + 5, row->counts.of, sizeof(row->counts.of));
		add_entry(&digester, row->kernel, values, MOST_VALUES);
	}
	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct eustall_imported_stack *stack = &profile->stacks.items[i];
		add_entry(&digester, stack->kernel,
			  (uint64_t[]){ hash_of(&digester, stack->frames), stack->samples }, 2);
	}
	uint8_t bytes[24];
	eustall_store_le(bytes, digester.sum[0], 8);
	eustall_store_le(bytes + 8, digester.sum[1], 8);
	eustall_store_le(bytes + 16, eustall_hash(profile->tool, strlen(profile->tool)), 8);
	*ret = eustall_digest_of(bytes, sizeof(bytes));
	return NULL;
}

/* Rows were then summed by device, name and position, and kept in the order of the file. */
struct eustall_error *eustall_imported_former_identity(const struct eustall_imported *profile,
						       struct eustall_digest *ret)
{
	const size_t key_bytes = 16, row_bytes = key_bytes + sizeof(struct eustall_counts);
	struct eustall_intern keys EUSTALL_CLEANUP(eustall_intern_deinit) = { 0 };
	struct eustall_buffer content EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	eustall_buffer_put(&content, profile->strings.keys.data, profile->strings.keys.size);
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct eustall_imported_row *row = &profile->rows.items[i];
		const struct eustall_imported_kernel *kernel =
			row->kernel == EUSTALL_NOT_FOUND ? NULL
							 : &profile->kernels.items[row->kernel];
		size_t end = content.size;
		eustall_buffer_put_le(&content, row->device, 4);
		eustall_buffer_put_le(&content, kernel ? kernel->name : EUSTALL_NOT_FOUND, 4);
		eustall_buffer_put_le(&content, row->position, 8);
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
			eustall_buffer_put_le(&content, row->counts.of[reason], 8);
		EUSTALL_TRY(eustall_buffer_check(&content));
		if (!profile->has_namesakes)
			continue;
		uint32_t number;
		EUSTALL_TRY(eustall_intern_add(&keys, content.data + end, key_bytes, &number));
		size_t start = profile->strings.keys.size + number * row_bytes;
		if (start == end)
			continue;
		content.size = end;
		uint8_t *count = content.data + start + key_bytes;
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++, count += 8)
			eustall_store_le(count, eustall_load_le(count, 8) + row->counts.of[reason],
					 8);
	}
	*ret = eustall_digest_of(content.data, content.size);
	return eustall_buffer_check(&content);
}
