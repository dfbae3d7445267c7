#include "load/timeline.h"

/* What one kernel, or the bare addresses, would take. */
struct subject {
	uint32_t number;
	uint64_t samples;
	int64_t rows;
	int64_t last_slice;
	bool has_own_rows;
};

struct timeline {
	const struct eustall_stream_profile *stream;
	struct subject *subjects;
	/* The sums of the slice at hand, by subject, and which of them are not 0. */
	struct eustall_counts *sums;
	EUSTALL_ARRAY(uint32_t) used;
};

static void timeline_deinit(struct timeline *timeline)
{
	free(timeline->subjects);
	free(timeline->sums);
	free(timeline->used.items);
}

static int compare_samples(const void *left, const void *right)
{
	const struct subject *a = left, *b = right;
	return a->samples != b->samples ? EUSTALL_COMPARE(b->samples, a->samples)
					: EUSTALL_COMPARE(a->number, b->number);
}

static int compare_numbers(const void *left, const void *right)
{
	return EUSTALL_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void measure(struct timeline *timeline, size_t count)
{
	const struct eustall_stream_profile *stream = timeline->stream;
	for (size_t i = 0; i < count; i++)
		timeline->subjects[i].number = (uint32_t)i;
	for (size_t i = 0; i < stream->slices.count; i++) {
		const struct eustall_slice_part *part = &stream->slices.items[i];
		struct eustall_numbered_counts entry;
		for (size_t position = part->start;
		     position < part->end &&
		     eustall_counts_unpack(&stream->timeline, &position, &entry);) {
			struct subject *subject = &timeline->subjects[entry.number];
			subject->samples += eustall_counts_sum(&entry.counts);
			subject->rows += !subject->rows || subject->last_slice != part->slice;
			subject->last_slice = part->slice;
		}
	}
}

/* A kernel that does not pass the filter needs no rows, and leaves them to those that do. */
static void choose(const struct eustall_loader *loader, struct timeline *timeline,
		   size_t kernel_count, const int64_t *kernel_ids, int64_t rows)
{
	const char *glob = loader->options->kernel_glob;
	qsort(timeline->subjects, kernel_count, sizeof(struct subject), compare_samples);
	for (size_t i = 0; i < kernel_count && timeline->subjects[i].rows; i++) {
		struct subject *subject = &timeline->subjects[i];
		if (glob && !eustall_store_kernel_may_match(loader->store,
							    kernel_ids[subject->number], glob))
			continue;
		rows -= subject->rows;
		subject->has_own_rows = rows >= 0;
	}
	qsort(timeline->subjects, kernel_count, sizeof(struct subject), compare_numbers);
}

struct eustall_error *eustall_load_timeline(const struct eustall_loader *loader,
					    const struct eustall_profile *profile, uint32_t number,
					    int64_t stream, const int64_t *kernel_ids)
{
	const struct eustall_stream_profile *sums = &profile->streams[number];
	uint32_t bare = eustall_profile_kernel_count(profile);
	struct timeline timeline EUSTALL_CLEANUP(
		timeline_deinit) = { sums, calloc(bare + 1, sizeof(struct subject)),
				     calloc(bare + 1, sizeof(struct eustall_counts)) };
	if (!timeline.subjects || !timeline.sums)
		return eustall_error_nomem();
	const struct eustall_detail *detail = &loader->options->detail;
	if (profile->has_kernel_times) {
		measure(&timeline, bare + 1);
		int64_t rows =
			detail->is_saved ? EUSTALL_SAVED_TIMELINE_ROWS : EUSTALL_TIMELINE_ROWS;
		choose(loader, &timeline, bare, kernel_ids,
		       rows / profile->trace->run.stream_count);
	}

	for (size_t i = 0; i < sums->slices.count; i++) {
		const struct eustall_slice_part *part = &sums->slices.items[i];
		struct eustall_numbered_counts entry;
		for (size_t position = part->start;
		     position < part->end &&
		     eustall_counts_unpack(&sums->timeline, &position, &entry);) {
			uint32_t subject =
				timeline.subjects[entry.number].has_own_rows ? entry.number : bare;
			if (!eustall_counts_sum(&timeline.sums[subject]))
				EUSTALL_TRY(EUSTALL_APPEND(&timeline.used, subject));
			eustall_counts_add(&timeline.sums[subject], &entry.counts);
		}
		if (i + 1 < sums->slices.count && part[1].slice == part->slice)
			continue;

		struct eustall_timeline_row row = eustall_timeline_slice(profile, part->slice);
		row.stream = stream;
		EUSTALL_SORT(&timeline.used, compare_numbers);
		for (size_t k = 0; k < timeline.used.count; k++) {
			uint32_t subject = timeline.used.items[k];
			row.kernel = subject == bare ? EUSTALL_NULL : kernel_ids[subject];
			row.sums = eustall_sums_of(&timeline.sums[subject], EUSTALL_ALL_REASONS);
			eustall_store_add_timeline(loader->store, &row);
			timeline.sums[subject] = (struct eustall_counts){ 0 };
		}
		timeline.used.count = 0;
	}
	return NULL;
}
