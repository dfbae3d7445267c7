/* What really happened, written down for tests to compare against. */
#include "sim.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

void sim_log(const struct sim_gt *gt, const char *event, const char *format, ...)
{
	char members[PATH_MAX], line[PATH_MAX], path[PATH_MAX];
	va_list arguments;
	va_start(arguments, format);
	vsnprintf(members, sizeof(members), format, arguments);
	va_end(arguments);

	sim_path(line, "{\"event\":\"%s\",\"ns\":%" PRIu64 ",\"pid\":%d,\"gpu\":%d,\"gt\":%d%s}\n",
		 event, sim_now_ns(), getpid(), gt ? gt->gpu->index : -1, gt ? gt->id : -1,
		 members);
	sim_path(path, "%s/log", sim.directory);
	sim_append(path, line, strlen(line));
}

void sim_log_forbidden(const char *what)
{
	cJSON *string = cJSON_CreateString(what);
	char *quoted = cJSON_PrintUnformatted(string);
	sim_log(NULL, "forbidden", ",\"what\":%s", quoted);
	free(quoted);
	cJSON_Delete(string);
}

void sim_log_drops(struct sim_gt *gt)
{
	if (gt->newly_missed)
		sim_log(gt, "missed", ",\"records\":%" PRIu64, gt->newly_missed);
	gt->newly_missed = 0;
	if (gt->newly_dropped)
		sim_log(gt, "overflow", ",\"records\":%" PRIu64, gt->newly_dropped);
	gt->newly_dropped = 0;
}

static void truth_path(const struct sim_gt *gt, const char *suffix, char path[PATH_MAX])
{
	sim_path(path, "%s/truth/%d.%d.%d.%s", sim.directory, gt->gpu->index, gt->id, getpid(),
		 suffix);
}

void sim_keep_bytes(const struct sim_gt *gt, const void *data, size_t size)
{
	char path[PATH_MAX];
	truth_path(gt, "bytes", path);
	sim_append(path, data, size);
}

static size_t tally_bytes(size_t capacity)
{
	return sizeof(struct sim_tally) + capacity * sizeof(((struct sim_tally *)0)->entries[0]);
}

/* The index is twice as large as the tally, and holds entry numbers plus one. */
static uint32_t *index_slot(const struct sim_gt *gt, uint64_t address)
{
	uint64_t state = address;
	for (uint64_t position = sim_random(&state);; position++) {
		uint32_t *slot = &gt->tally_index[position % (2 * gt->tally_capacity)];
		if (!*slot || gt->tally->entries[*slot - 1].address == address)
			return slot;
	}
}

static void resize_tally(struct sim_gt *gt, size_t capacity)
{
	char path[PATH_MAX];
	truth_path(gt, "tally", path);
	sim_make_parents(path);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0 || ftruncate(fd, (off_t)tally_bytes(capacity)))
		sim_die("cannot write %s: %s", path, strerror(errno));
	if (gt->tally)
		munmap(gt->tally, tally_bytes(gt->tally_capacity));
	gt->tally = mmap(NULL, tally_bytes(capacity), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (gt->tally == MAP_FAILED)
		sim_die("cannot map %s: %s", path, strerror(errno));
	close(fd);

	gt->tally_capacity = capacity;
	free(gt->tally_index);
	gt->tally_index = sim_alloc(2 * capacity, sizeof(*gt->tally_index));
	for (uint32_t entry = 0; entry < gt->tally->entry_count; entry++)
		*index_slot(gt, gt->tally->entries[entry].address) = entry + 1;
}

void sim_tally_create(struct sim_gt *gt)
{
	resize_tally(gt, 128);
}

/* Counts are kept under the address that fits into a record. */
uint32_t sim_tally_entry(struct sim_gt *gt, uint64_t address)
{
	address &= gt->gpu->layout == SIM_XE3P ? ~7ULL : 0xfffffff8;
	if (gt->tally->entry_count == gt->tally_capacity)
		resize_tally(gt, 4 * gt->tally_capacity);

	uint32_t *slot = index_slot(gt, address);
	if (!*slot) {
		gt->tally->entries[gt->tally->entry_count].address = address;
		*slot = (uint32_t)++gt->tally->entry_count;
	}
	return *slot - 1;
}

void sim_tally_add(struct sim_gt *gt, enum sim_fate fate, const struct sim_record *record)
{
	gt->tally->records[fate]++;
	for (int reason = 0; reason < SIM_REASONS; reason++)
		gt->tally->entries[record->entry].counts[fate][reason] += record->counts[reason];
}
