/* The container and everything behind it. Checksums are not verified in a fuzzing build. */
#include "fuzz.h"
#include "profile/profile.h"

static uint64_t sum_of(const struct eustall_buffer *packed)
{
	uint64_t sum = 0;
	struct eustall_numbered_counts entry;
	for (size_t position = 0; eustall_counts_unpack(packed, &position, &entry);)
		sum += eustall_counts_sum(&entry.counts);
	return sum;
}

/* Picks share out all launches that they stand for, and no more. */
static void check_picks(const struct eustall_trace_launches *launches)
{
	int64_t left = 0;
	EUSTALL_FOR_EACH_ITEM(site, &launches->sites)
		left += site->has_picks ? site->sums.launches : 0;
	EUSTALL_FOR_EACH_ITEM(pick, &launches->picks.all)
		left -= pick->launches;
	if (left)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	int fd EUSTALL_AUTO(close) = fuzz_file(data, size);
	struct eustall_trace *trace EUSTALL_AUTO(eustall_trace_close) = NULL;
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		eustall_trace_open(fd, "input", &trace);
	if (error)
		return 0;

	const struct eustall_code no_code = { 0 };
	struct eustall_profile_options options = { .given_code = &no_code,
						   .exclude_drops = size % 2,
						   .threads = 1 };
	struct eustall_profile *profile EUSTALL_AUTO(eustall_profile_destroy) = NULL;
	error = eustall_profile_create(trace, &options, &profile);
	if (error || !profile->slice_ns)
		return 0;

	check_picks(&profile->launches);
	for (size_t i = 0; i < trace->run.stream_count; i++)
		if (sum_of(&profile->streams[i].samples) != sum_of(&profile->streams[i].timeline))
			abort();
	return 0;
}
