/* Other tools' profiles: whatever is accepted must keep the promises of import.h. */
#include "fuzz.h"
#include "import/import.h"

static void require(bool condition)
{
	if (!condition)
		abort();
}

static void check_string(const struct eustall_imported *profile, uint32_t id)
{
	require(id == EUSTALL_NOT_FOUND || (id < eustall_intern_count(&profile->strings) &&
					    strlen(eustall_intern_key(&profile->strings, id))));
}

static void check_profile(const struct eustall_imported *profile)
{
	require(profile->tool && profile->devices.count);
	uint64_t samples = 0;
	for (size_t i = 0; i < profile->rows.count; i++) {
		const struct eustall_imported_row *row = &profile->rows.items[i];
		require(row->device < profile->devices.count);
		require(row->kernel == EUSTALL_NOT_FOUND || row->kernel < profile->kernels.count);
		if (row->kernel != EUSTALL_NOT_FOUND)
			check_string(profile, profile->kernels.items[row->kernel].name);
		check_string(profile, row->instruction);
		check_string(profile, row->file);
		unsigned known = profile->devices.items[row->device].known_reasons;
		for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
			require(known >> reason & 1 || !row->counts.of[reason]);
			require(row->counts.of[reason] <= INT64_MAX - samples);
			samples += row->counts.of[reason];
		}
	}
	for (size_t i = 0; i < profile->waits.count; i++) {
		const struct eustall_imported_wait *wait = &profile->waits.items[i];
		require(wait->row < profile->rows.count);
		require(profile->rows.items[wait->row].kernel != EUSTALL_NOT_FOUND);
		check_string(profile, wait->instruction);
		check_string(profile, wait->file);
	}
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd EUSTALL_AUTO(close) = fuzz_file(data, size);
	struct eustall_imported *profile EUSTALL_AUTO(eustall_imported_destroy) = NULL;
	eustall_error_destroy(eustall_import_profile(fd, "input", &profile));
	if (profile)
		check_profile(profile);
	return 0;
}
