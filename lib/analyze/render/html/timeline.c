/*
 * Counts, windows, frequency and launches over time, in bins. A track is one stream through all the
 * pieces of its recording; track 0 is all streams together. At most 4.2 MB.
 */
#include "base/clock.h"
#include "judge/launch_phrases.h"
#include "render/html/page_data.h"

#define MAX_BINS 240
#define MAX_TRACKS 24
#define SLICE_WIDTHS_CONSIDERED 32
#define TRACK_TABLE_BYTES 300000
#define TRACK_COUNT_BYTES 700000
#define KERNEL_COUNT_BYTES 1200000
#define LAUNCH_TABLE_BYTES 250000
#define RANGE_BYTES 150000

// clang-format off
EUSTALL_ROW(html_launch,
	(int64_t, id) (int64_t, kernel) (const char *, name) (const char *, geometry)
	(int64_t, local_memory_bytes) (int64_t, launches) (int64_t, resident_threads)
	(int64_t, capacity_threads) (enum eustall_limit, limited_by, eustall_limits))
// clang-format on

/* Traces of different lengths have different slices, such as 20 and 50 ms; this gives 100. */
static int64_t common_slice_ns(struct eustall_store *store)
{
	int64_t common_ns = 0;
	EUSTALL_FOR_EACH(row, eustall_select_page_slice_widths(store, SLICE_WIDTHS_CONSIDERED)) {
		int64_t slice_ns = row->slice_ns;
		common_ns = common_ns ?: slice_ns;
		for (int factor = 1; factor <= 5 && common_ns < INT64_C(1) << 56; factor++) {
			if (common_ns * factor % slice_ns == 0) {
				common_ns *= factor;
				break;
			}
		}
	}
	return common_ns ?: EUSTALL_MS;
}

static void write_tracks(struct eustall_html *page, int64_t bin_ns)
{
	struct eustall_store *store = page->store;
	eustall_html_table(page, "tracks", eustall_html_allow(page, TRACK_TABLE_BYTES),
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_tracks(store, MAX_TRACKS));
	eustall_html_table(page, "counts", eustall_html_allow(page, TRACK_COUNT_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_track_counts(store, MAX_TRACKS, bin_ns));
	eustall_html_table(page, "windows", eustall_html_allow(page, TRACK_TABLE_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_track_windows(store, MAX_TRACKS, bin_ns));
	eustall_html_table(page, "events", eustall_html_allow(page, TRACK_TABLE_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_track_events(store, MAX_TRACKS, bin_ns));
	eustall_html_table(page, "frequency", eustall_html_allow(page, TRACK_COUNT_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_frequencies(store, MAX_TRACKS, bin_ns));
}

/* Returns the id of the last one. */
static int64_t write_launches(struct eustall_html *page)
{
	int64_t ceiling_bytes = eustall_html_allow(page, LAUNCH_TABLE_BYTES), last_id = 0;
	eustall_html_begin_table(page, "launches", eustall_html_launch_type());
	EUSTALL_FOR_EACH(row, eustall_select_page_launches(page->store)) {
		struct eustall_phrase geometry =
			eustall_phrase_geometry(&(struct eustall_geometry_row){
				row->kernel, row->size_x, row->size_y, row->size_z, row->count_x,
				row->count_y, row->count_z });
		struct eustall_html_launch_row launch = { row->id,
							  row->kernel,
							  row->name,
							  row->are_draws ? "draws" : geometry.text,
							  row->local_memory_bytes,
							  row->launches,
							  row->resident_threads,
							  row->capacity_threads,
							  row->limited_by };
		if (!eustall_html_row(page, ceiling_bytes, EUSTALL_HTML_NAME_BYTES, &launch))
			break;
		last_id = row->id;
	}
	eustall_html_end_table(page);
	return last_id;
}

void eustall_html_write_timeline(struct eustall_html *page, int64_t kernel_count)
{
	struct eustall_page_sizes_row sizes = eustall_store_page_sizes(page->store);
	eustall_json_int(&page->json, "launchCount",
			 eustall_store_launch_overview(page->store)->launches);
	eustall_json_bool(&page->json, "launchesAreDraws", eustall_launches_are_draws(page->store));
	eustall_json_bool(&page->json, "launchesMayBeShort",
			  eustall_store_launch_overview(page->store)->may_be_short);
	eustall_json_int(&page->json, "launchKinds", sizes.launch_kinds);
	int64_t last_launch = write_launches(page);
	if (sizes.start_ns == EUSTALL_NULL) {
		eustall_json_null(&page->json, "timeline");
		return;
	}
	/* Bins hold whole slices, so that a range has the counts of the timeline table. */
	int64_t slice_ns = common_slice_ns(page->store);
	int64_t bin_ns = slice_ns * ((sizes.end_ns - sizes.start_ns) / slice_ns / MAX_BINS + 1);
	eustall_json_begin_object(&page->json, "timeline");
	eustall_json_int(&page->json, "startNs", sizes.start_ns);
	eustall_json_int(&page->json, "endNs", sizes.end_ns);
	eustall_json_int(&page->json, "binNs", bin_ns);
	eustall_json_int(&page->json, "trackCount", sizes.tracks);
	eustall_json_bool(&page->json, "kernelsShareRows", sizes.kernels_share_rows);
	write_tracks(page, bin_ns);
	eustall_html_table(page, "launches", eustall_html_allow(page, LAUNCH_TABLE_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_launch_counts(page->store, last_launch, bin_ns));
	eustall_html_table(page, "ranges", eustall_html_allow(page, RANGE_BYTES),
			   EUSTALL_HTML_NAME_BYTES, eustall_select_page_ranges(page->store));
	eustall_html_table(page, "kernels", eustall_html_allow(page, KERNEL_COUNT_BYTES),
			   EUSTALL_HTML_NAME_BYTES,
			   eustall_select_page_kernel_counts(page->store, kernel_count, bin_ns));
	eustall_json_end_object(&page->json);
}
