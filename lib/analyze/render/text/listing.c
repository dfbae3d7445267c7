#include "render/text/listing.h"

#include <inttypes.h>
#include <string.h>

#include "base/intern.h"
#include "judge/advice.h"
#include "judge/highlights.h"
#include "render/text/sections.h"

#define SHARE_END 8
/* More would push the instructions off the screen. Further reasons follow the instruction. */
#define REASON_COLUMNS 3
#define HOT_SHARE 0.05

struct listing {
	struct eustall_page *page;
	struct eustall_sources *sources;
	const struct eustall_kernel_total_row *code;
	/** Where each reason's column ends; 0 for a reason without one. */
	int reason_ends[EUSTALL_REASON_COUNT];
	int place_start;
	int text_start;
	/** The source position last shown. */
	int64_t file_id;
	int64_t line;
	/** What has been said about accesses. Unrolled code would repeat it. */
	struct eustall_intern remarks;
	/** The rows since the last one shown, and their samples. */
	int64_t skipped_rows, skipped_samples;
};

static void listing_deinit(struct listing *listing)
{
	eustall_intern_deinit(&listing->remarks);
}

struct eustall_error *eustall_listing_source_line(struct eustall_sources *sources, int64_t file_id,
						  int64_t line, struct eustall_phrase *ret)
{
	const struct eustall_source *source;
	EUSTALL_TRY(eustall_sources_get(sources, file_id, &source));
	bool exists = line > 0 && (uint64_t)line <= source->lines.count;
	*ret = eustall_phrase_code(exists ? source->lines.items[line - 1] : "");
	return NULL;
}

static void put_titles(struct listing *listing)
{
	struct eustall_page *page = listing->page;
	bool named = listing->code->id != EUSTALL_NULL;
	eustall_page_put_right(page, EUSTALL_STYLE_FAINT, "Share", SHARE_END);
	unsigned left = EUSTALL_ALL_REASONS;
	for (int column = 0; column < REASON_COLUMNS; column++) {
		enum eustall_reason reason =
			eustall_largest_reason(&listing->code->sums.counts, left);
		uint64_t total = listing->code->sums.counts.of[reason];
		left &= ~(1U << reason);
		if (!total)
			break;
		const char *name = eustall_reasons[reason].name;
		size_t digits = strlen(eustall_format_count(total).text);
		listing->reason_ends[reason] =
			page->column + 2 + (int)EUSTALL_MAX(digits, strlen(name));
		eustall_page_put_right(page, EUSTALL_STYLE_FAINT, name,
				       listing->reason_ends[reason]);
	}
	listing->place_start = page->column + 2;
	listing->text_start = listing->place_start + (named ? 9 : 12);
	eustall_page_move(page, listing->place_start);
	eustall_page_put(page, EUSTALL_STYLE_FAINT, named ? "Offset" : "Address");
	eustall_page_end_line(page);
}

static struct eustall_error *put_source(struct listing *listing,
					const struct eustall_place_row *row)
{
	struct eustall_page *page = listing->page;
	int64_t line = row->file ? eustall_or_zero(row->line) : 0;
	int64_t file_id = line ? row->file_id : 0;
	if (line == listing->line && file_id == listing->file_id)
		return NULL;
	listing->line = line;
	listing->file_id = file_id;

	struct eustall_phrase label = eustall_phrase("(no line)");
	struct eustall_phrase text = { "" };
	if (line) {
		label = eustall_phrase_line(row->file, line);
		EUSTALL_TRY(eustall_listing_source_line(listing->sources, file_id, line, &text));
	}
	if (row->short_function && strcmp(row->short_function, "operator()") != 0)
		eustall_phrase_append(&label, " in %s",
				      eustall_phrase_name(row->short_function).text);
	eustall_page_move(page, listing->place_start);
	eustall_page_put(page, EUSTALL_STYLE_ACCENT, label.text);
	eustall_page_move(page, page->column + 2);
	eustall_page_put(page, EUSTALL_STYLE_BOLD, text.text);
	eustall_page_end_line(page);
	return NULL;
}

static struct eustall_phrase describe(const struct eustall_place_row *row)
{
	if (row->origin)
		return eustall_phrase("on %s", row->origin);
	return eustall_phrase_code(row->misaligned ? "(inside an instruction)" : row->instruction);
}

static void put_instruction(const struct listing *listing, const struct eustall_place_row *row)
{
	const struct eustall_counts *counts = &row->sums.counts;
	struct eustall_page *page = listing->page;
	int64_t samples = row->sums.samples;
	bool hot = (double)samples >= HOT_SHARE * (double)listing->code->sums.samples;
	enum eustall_style style = hot ? EUSTALL_STYLE_HOT : EUSTALL_STYLE_PLAIN;
	if (samples)
		eustall_page_put_right(
			page, style,
			eustall_phrase_share(samples, listing->code->sums.samples).text, SHARE_END);
	struct eustall_phrase further = { "" };
	unsigned left = EUSTALL_ALL_REASONS;
	while (left) {
		/* In the order of the columns. */
		enum eustall_reason reason =
			eustall_largest_reason(&listing->code->sums.counts, left);
		struct eustall_number count = eustall_format_count(counts->of[reason]);
		left &= ~(1U << reason);
		if (counts->of[reason] && listing->reason_ends[reason])
			eustall_page_put_right(page, style, count.text,
					       listing->reason_ends[reason]);
		else if (counts->of[reason])
			eustall_phrase_append(&further, "%s%s %s", *further.text ? ", " : "// ",
					      eustall_reasons[reason].name, count.text);
	}
	eustall_page_move(page, listing->place_start);
	eustall_page_put(page, EUSTALL_STYLE_FAINT,
			 row->offset == EUSTALL_NULL
				 ? eustall_phrase("0x%" PRIx64, (uint64_t)row->address).text
				 : eustall_phrase("+0x%" PRIx64, (uint64_t)row->offset).text);
	eustall_page_move(page, EUSTALL_MAX(listing->text_start, page->column + 1));
	eustall_page_put(page, style, describe(row).text);
	eustall_page_move(page, EUSTALL_MAX(listing->text_start, page->column + 2));
	eustall_page_put(page, style, further.text);
	eustall_page_end_line(page);
}

static void put_pointer(const struct listing *listing, enum eustall_style style, const char *text)
{
	eustall_page_move(listing->page, listing->text_start + 2);
	eustall_page_put(listing->page, style, text);
	eustall_page_end_line(listing->page);
}

static void put_wait(const struct listing *listing, const struct eustall_wait_cause_row *wait,
		     const struct eustall_counts *counts)
{
	bool token = strcmp(wait->reason, "sbid") == 0;
	bool stalled = counts->of[token ? EUSTALL_REASON_SBID : EUSTALL_REASON_DIST_ACC];
	int64_t candidates = wait->candidates;
	int64_t position = wait->position;
	/* Nearly every instruction has a register distance, so those show only where they stall. */
	if ((!token && !stalled) || position > EUSTALL_CAUSES_LISTED)
		return;
	struct eustall_phrase text =
		eustall_phrase("%s +0x%" PRIx64,
			       candidates == 1 ? "-> waits for"
			       : position == 1 ? "-> waits for one of several:"
					       : "                          or",
			       (uint64_t)wait->cause_offset);
	if (wait->line != EUSTALL_NULL)
		eustall_phrase_append(&text, " at %s",
				      eustall_phrase_line(wait->file, wait->line).text);
	if (wait->for_sources)
		eustall_phrase_append(&text, " to read its operands");
	if (position == EUSTALL_CAUSES_LISTED && candidates > position)
		eustall_phrase_append(&text, ", or %" PRId64 " more", candidates - position);
	put_pointer(listing, stalled ? EUSTALL_STYLE_WARNING : EUSTALL_STYLE_FAINT, text.text);
}

static struct eustall_error *put_blame(struct listing *listing,
				       const struct eustall_cause_row *blame)
{
	/* These stall the instruction itself, and its row shows them. */
	bool is_own = strcmp(blame->reason, "sync") == 0 || strcmp(blame->reason, "send") == 0;
	if (is_own)
		return NULL;
	struct eustall_phrase noun = eustall_phrase("%s stall", blame->reason), expression;
	struct eustall_phrase text = eustall_phrase(
		"<- causes %s%s (%s)", blame->shared_stalls ? "about " : "",
		eustall_phrase_counted(blame->stalls, noun.text).text,
		eustall_phrase_share(blame->stalls, listing->code->sums.samples).text);
	if (!blame->stalls)
		text = eustall_phrase("<- is waited for");
	if (blame->flight != EUSTALL_NULL)
		eustall_phrase_append(&text, ", with the loads from +0x%" PRIx64,
				      (uint64_t)blame->flight);
	put_pointer(listing, blame->stalls ? EUSTALL_STYLE_WARNING : EUSTALL_STYLE_FAINT,
		    text.text);

	struct eustall_phrase access = eustall_phrase_access(blame);
	if (!blame->pattern)
		return NULL;
	EUSTALL_TRY(eustall_sources_quote(listing->sources, blame->site_file_id, blame->site_line,
					  blame->site_column, &expression));
	if (!*expression.text && !*access.text)
		return NULL;
	struct eustall_phrase remark =
		eustall_phrase("%s %s", *expression.text ? expression.text : "it",
			       *access.text ? access.text : "has an unknown pattern");
	uint32_t count = eustall_intern_count(&listing->remarks), id = count;
	if (*expression.text)
		EUSTALL_TRY(eustall_intern_add(&listing->remarks, remark.text, strlen(remark.text),
					       &id));
	if (id < count)
		return NULL;
	eustall_page_move(listing->page, listing->text_start + 5);
	eustall_page_wrap(listing->page, EUSTALL_STYLE_PLAIN, remark.text);
	return NULL;
}

static void put_gap(struct listing *listing)
{
	if (!listing->skipped_rows)
		return;
	struct eustall_page *page = listing->page;
	if (listing->skipped_samples)
		eustall_page_put_right(
			page, EUSTALL_STYLE_FAINT,
			eustall_phrase_share(listing->skipped_samples, listing->code->sums.samples)
				.text,
			SHARE_END);
	eustall_page_move(page, listing->place_start);
	eustall_page_put(
		page, EUSTALL_STYLE_FAINT,
		eustall_phrase("... %s more", eustall_phrase_count(listing->skipped_rows).text)
			.text);
	eustall_page_end_line(page);
	listing->skipped_rows = listing->skipped_samples = listing->line = listing->file_id = 0;
}

static void put_loop(const struct listing *listing, const struct eustall_loop_total_row *loop)
{
	struct eustall_phrase text = eustall_phrase("Loop");
	if (loop->line > 0)
		eustall_phrase_append(&text, " at %s,",
				      eustall_phrase_line(loop->file, loop->line).text);
	eustall_phrase_append(
		&text, " to +0x%" PRIx64 ": %s (%s), %s", (uint64_t)loop->end_offset,
		eustall_phrase_counted(loop->sums.samples, "sample").text,
		eustall_phrase_share(loop->sums.samples, listing->code->sums.samples).text,
		eustall_text_main_reason(&loop->sums).text);
	eustall_page_move(listing->page, listing->place_start);
	eustall_page_put(listing->page, EUSTALL_STYLE_GOOD, text.text);
	eustall_page_end_line(listing->page);
}

struct eustall_error *eustall_listing_print(struct eustall_page *page,
					    struct eustall_sources *sources,
					    const struct eustall_kernel_total_row *code)
{
	struct eustall_store *store = page->store;
	struct listing listing EUSTALL_CLEANUP(listing_deinit) = { page, sources, code };
	struct eustall_highlights highlights EUSTALL_CLEANUP(eustall_highlights_deinit) = { 0 };
	if (!page->options->lists_all)
		EUSTALL_TRY(eustall_highlights_choose(store, code, &highlights));
	EUSTALL_ROWS(blame) = eustall_select_kernel_causes(store, code->id);
	EUSTALL_ROWS(loop) = eustall_select_kernel_loops(store, code->id);
	EUSTALL_ROWS(wait) = eustall_select_kernel_waits(store, code->id);
	EUSTALL_ROWS(row) = code->id == EUSTALL_NULL
				    ? eustall_select_bare_addresses(store, code->kind)
				    : eustall_select_listing(store, code->id);
	bool has_wait = eustall_rows_next(wait), has_blame = eustall_rows_next(blame),
	     has_loop = eustall_rows_next(loop), is_whole = true;
	put_titles(&listing);
	for (size_t index = 0; eustall_rows_next(row); index++) {
		if (index < highlights.rows.count && !highlights.rows.items[index].is_shown) {
			listing.skipped_rows++;
			listing.skipped_samples += row->sums.samples;
			is_whole = false;
			continue;
		}
		put_gap(&listing);
		for (; has_loop && loop->start_offset <= row->offset;
		     has_loop = eustall_rows_next(loop))
			if (loop->start_offset == row->offset)
				put_loop(&listing, loop);
		if (row->is_instruction)
			EUSTALL_TRY(put_source(&listing, row));
		put_instruction(&listing, row);
		for (; has_wait && wait->offset <= row->offset; has_wait = eustall_rows_next(wait))
			if (wait->offset == row->offset)
				put_wait(&listing, wait, &row->sums.counts);
		for (; has_blame && blame->offset <= row->offset;
		     has_blame = eustall_rows_next(blame))
			if (blame->offset == row->offset)
				EUSTALL_TRY(put_blame(&listing, blame));
	}
	put_gap(&listing);
	page->has_gaps |= !is_whole;
	return NULL;
}
