/* Which GTs to sample. */
#include "record/targets.h"

static struct eustall_error *cannot_sample(const struct eustall_device *device)
{
	return eustall_error_new("cannot sample %s at %s: %s", device->identity.device_name,
				 device->identity.pci_address, device->why_not);
}

static struct eustall_error *check_rate(const struct eustall_device *device, int64_t rate_cycles)
{
	struct eustall_error *error =
		eustall_device_check_rate(device, (uint32_t)EUSTALL_MIN(rate_cycles, UINT32_MAX));
	return error ? eustall_error_wrap(error, "--rate on %s", device->identity.device_name)
		     : NULL;
}

static bool names_gt(const char *text, const struct eustall_gt *gt)
{
	return strtoll(text, NULL, 10) == gt->id;
}

static bool wants_gt(const struct option_list *wanted, const struct eustall_gt *gt)
{
	for (size_t i = 0; i < wanted->count; i++)
		if (names_gt(wanted->items[i], gt))
			return true;
	return !wanted->count;
}

static struct eustall_error *add_device(struct targets *targets, struct eustall_device *device,
					const struct option_list *gts)
{
	for (size_t i = 0; i < targets->list.count; i++)
		if (targets->list.items[i].device == device)
			return NULL;
	bool is_partial = false;
	for (size_t i = 0; i < device->gts.count; i++)
		is_partial |= !wants_gt(gts, &device->gts.items[i]);
	for (size_t i = 0; is_partial && i < device->gts.count; i++)
		device->gts.items[i].flags |= EUSTALL_GT_PARTIAL_GPU;
	for (size_t i = 0; i < device->gts.count; i++)
		if (wants_gt(gts, &device->gts.items[i]))
			EUSTALL_TRY(EUSTALL_APPEND(&targets->list,
						   (struct eustall_capture_target){ device, i }));
	return NULL;
}

static struct eustall_error *add_named(struct targets *targets,
				       const struct record_settings *settings)
{
	for (size_t i = 0; i < settings->devices.count; i++) {
		struct eustall_device *device;
		EUSTALL_TRY(eustall_devices_lookup(targets->devices, settings->devices.items[i],
						   &device));
		if (device->why_not)
			return cannot_sample(device);
		EUSTALL_TRY(add_device(targets, device, &settings->gts));
	}
	return NULL;
}

static struct eustall_error *add_all(struct targets *targets, const struct option_list *gts)
{
	struct eustall_device *devices = targets->devices->list.items;
	size_t count = targets->devices->list.count;
	bool found = false;
	for (size_t i = 0; i < count; i++) {
		if (!devices[i].why_not)
			EUSTALL_TRY(add_device(targets, &devices[i], gts));
		else
			EUSTALL_TRY(eustall_words_add(
				&targets->skipped, "%s at %s was skipped, as it cannot sample: %s",
				devices[i].identity.device_name, devices[i].identity.pci_address,
				devices[i].why_not));
		found |= !devices[i].why_not;
	}
	if (found)
		return NULL;
	/* Any of them may be the one that the user means. */
	for (size_t i = 0; i + 1 < count; i++)
		fail(cannot_sample(&devices[i]));
	return cannot_sample(&devices[count - 1]);
}

static struct eustall_error *check_gt(const struct targets *targets, const char *text)
{
	for (size_t i = 0; i < targets->list.count; i++) {
		const struct eustall_capture_target *target = &targets->list.items[i];
		if (names_gt(text, &target->device->gts.items[target->gt_index]))
			return NULL;
	}
	return eustall_error_new("there is no GT %s that can sample; 'eustall info' lists them",
				 text);
}

struct eustall_error *choose_targets(const struct record_settings *settings,
				     struct targets *targets, int *status)
{
	*status = STATUS_RECORDER_FAILED;
	EUSTALL_TRY(eustall_devices_find(&targets->devices));
	if (!targets->devices->list.count)
		return eustall_error_new(EUSTALL_NO_GPU_MESSAGE);
	EUSTALL_TRY(settings->devices.count ? add_named(targets, settings)
					    : add_all(targets, &settings->gts));

	*status = STATUS_USAGE;
	for (size_t i = 0; i < settings->gts.count; i++)
		EUSTALL_TRY(check_gt(targets, settings->gts.items[i]));
	for (size_t i = 0; i < targets->list.count; i++)
		EUSTALL_TRY(check_rate(targets->list.items[i].device, settings->rate_cycles));
	*status = STATUS_RECORDER_FAILED;
	return NULL;
}

void targets_deinit(struct targets *targets)
{
	free(targets->list.items);
	eustall_words_deinit(&targets->skipped);
	eustall_devices_destroy(targets->devices);
}
