#include "import/builder.h"

#include "base/limits.h"

static struct eustall_error *check_limit(size_t count, int limit, const char *what)
{
	if (count > (size_t)limit)
		return eustall_error_new("the file has more than the limit of %d %s", limit, what);
	return NULL;
}

struct eustall_error *eustall_builder_device(struct eustall_builder *builder,
					     struct eustall_imported_device device, uint32_t *ret)
{
	struct eustall_imported *profile = builder->profile;
	for (*ret = 0; *ret < profile->devices.count; ++*ret) {
		const struct eustall_imported_device *known = &profile->devices.items[*ret];
		if (known->number == device.number && known->known_reasons == device.known_reasons)
			return NULL;
	}
	EUSTALL_TRY(check_limit(profile->devices.count + 1, EUSTALL_MAX_STREAMS, "devices"));
	return EUSTALL_APPEND(&profile->devices, device);
}

struct eustall_error *eustall_builder_string(struct eustall_builder *builder,
					     struct eustall_chars text, uint32_t *ret)
{
	*ret = EUSTALL_NOT_FOUND;
	if (!eustall_chars_size(text))
		return NULL;
	EUSTALL_TRY(
		check_limit(eustall_chars_size(text), EUSTALL_MAX_NAME_BYTES, "bytes in a name"));
	char *copy EUSTALL_AUTO(free) = strndup(text.start, eustall_chars_size(text));
	if (!copy)
		return eustall_error_nomem();
	EUSTALL_TRY(eustall_intern_add(&builder->profile->strings, copy,
				       eustall_chars_size(text) + 1, ret));
	return check_limit(*ret + 1, EUSTALL_MAX_IMPORTED_ITEMS, "names and instructions");
}

struct eustall_error *eustall_builder_kernel(struct eustall_builder *builder,
					     struct eustall_imported_kernel kernel, uint32_t *ret)
{
	*ret = EUSTALL_NOT_FOUND;
	if (kernel.name == EUSTALL_NOT_FOUND)
		return NULL;
	const uint64_t key[] = { kernel.name, kernel.process, kernel.id };
	EUSTALL_TRY(eustall_intern_add(&builder->kernel_keys, key, sizeof(key), ret));
	if (*ret < builder->profile->kernels.count)
		return NULL;
	EUSTALL_TRY(check_limit(*ret + 1, EUSTALL_MAX_IMPORTED_ITEMS, "kernels"));
	return EUSTALL_APPEND(&builder->profile->kernels, kernel);
}

/* What rows of one kernel and position disagree on is unknown. */
static void merge_row(struct eustall_imported *profile, struct eustall_imported_row *total,
		      const struct eustall_imported_row *row)
{
	profile->mixes_kernels |=
		row->kernel != EUSTALL_NOT_FOUND && total->instruction != EUSTALL_NOT_FOUND &&
		row->instruction != EUSTALL_NOT_FOUND && total->instruction != row->instruction;
	eustall_counts_add(&total->counts, &row->counts);
	if (total->instruction != row->instruction)
		total->instruction = EUSTALL_NOT_FOUND;
	if (total->file != row->file || total->line != row->line) {
		total->file = EUSTALL_NOT_FOUND;
		total->line = 0;
	}
}

struct eustall_error *eustall_builder_row(struct eustall_builder *builder,
					  const struct eustall_imported_row *row, uint32_t *ret)
{
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		if (row->counts.of[reason] > INT64_MAX - builder->samples)
			return eustall_error_new("the counts add up to more than 2^63 - 1");
		builder->samples += row->counts.of[reason];
	}

	struct eustall_imported *profile = builder->profile;
	const uint64_t key[] = { (uint64_t)row->device << 32 | row->kernel, row->position };
	EUSTALL_TRY(eustall_intern_add(&builder->row_keys, key, sizeof(key), ret));
	if (*ret < profile->rows.count) {
		merge_row(profile, &profile->rows.items[*ret], row);
		return NULL;
	}
	EUSTALL_TRY(check_limit(*ret + 1, EUSTALL_MAX_ADDRESSES, "distinct addresses"));
	return EUSTALL_APPEND(&profile->rows, *row);
}

struct eustall_error *eustall_builder_wait(struct eustall_builder *builder,
					   const struct eustall_imported_wait *wait)
{
	const uint64_t key[] = { wait->row, wait->cause_offset };
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&builder->wait_keys, key, sizeof(key), &index));
	if (index < builder->profile->waits.count)
		return NULL;
	EUSTALL_TRY(check_limit(index + 1, EUSTALL_MAX_IMPORTED_ITEMS, "dependencies"));
	return EUSTALL_APPEND(&builder->profile->waits, *wait);
}

struct eustall_error *eustall_builder_stack(struct eustall_builder *builder,
					    struct eustall_imported_stack stack)
{
	const uint32_t key[] = { stack.kernel, stack.frames };
	uint32_t index;
	EUSTALL_TRY(eustall_intern_add(&builder->stack_keys, key, sizeof(key), &index));
	EUSTALL_TRY(check_limit(index + 1, EUSTALL_MAX_IMPORTED_ITEMS, "stacks"));
	if (index == builder->profile->stacks.count)
		return EUSTALL_APPEND(&builder->profile->stacks, stack);
	builder->profile->stacks.items[index].samples += stack.samples;
	return NULL;
}

void eustall_builder_deinit(struct eustall_builder *builder)
{
	eustall_intern_deinit(&builder->kernel_keys);
	eustall_intern_deinit(&builder->stack_keys);
	eustall_intern_deinit(&builder->row_keys);
	eustall_intern_deinit(&builder->wait_keys);
}
