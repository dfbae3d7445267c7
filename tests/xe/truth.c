#include "truth.h"

#include <assert.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_RUN_MS 200000

static const char *const fate_names[FATE_COUNT] = { "delivered", "replayed",  "unwritten",
						    "dropped",	 "unsampled", "discarded" };

static struct {
	int64_t start_ns;
	uint64_t records[FATE_COUNT];
	uint64_t delivered_samples[ADDRESS_COUNT];
	uint32_t lost_in_ms[MAX_RUN_MS];
} sums;

void truth_log(int64_t time_ns, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	printf("%" PRId64 " ", time_ns);
	vprintf(format, arguments);
	putchar('\n');
	va_end(arguments);
}

void truth_add(enum fate fate, const struct record_truth *record)
{
	sums.records[fate]++;
	if (fate == DELIVERED)
		sums.delivered_samples[record->address_index] += record->samples;
	if (fate < DROPPED)
		return;
	int64_t ms = (record->time_ns - sums.start_ns) / MS;
	assert(ms >= 0 && ms < MAX_RUN_MS);
	sums.lost_in_ms[ms]++;
}

uint64_t truth_records(enum fate fate)
{
	return sums.records[fate];
}

void truth_forget(int64_t now_ns)
{
	memset(&sums, 0, sizeof(sums));
	sums.start_ns = now_ns;
}

void truth_write(int64_t now_ns)
{
	for (int fate = 0; fate < FATE_COUNT; fate++)
		truth_log(now_ns, "total %s %" PRIu64, fate_names[fate], sums.records[fate]);
	for (int64_t ms = 0; ms < MAX_RUN_MS; ms++)
		if (sums.lost_in_ms[ms])
			truth_log(sums.start_ns + ms * MS + MS / 2, "lost %" PRIu32,
				  sums.lost_in_ms[ms]);
	for (unsigned i = 0; i < ADDRESS_COUNT; i++)
		truth_log(now_ns, "address %" PRIu64 " %" PRIu64, address_of(i),
			  sums.delivered_samples[i]);
}
