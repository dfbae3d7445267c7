#include "render/text/listing.h"

#include <inttypes.h>
#include <string.h>

#include "render/text/sections.h"
#include "render/views.h"

#define SHARE_END 8
/* More would push the instructions off the screen. Further reasons follow the instruction. */
#define REASON_COLUMNS 3
#define CAUSES_LISTED 4
#define HOT_SHARE 0.05

struct listing {
	struct eustall_page *page;
	struct eustall_sources *sources;
	const struct eustall_listed_code *code;
	/** Where each reason's column ends; 0 for a reason without one. */
	int reason_ends[EUSTALL_REASON_COUNT];
	int place_start;
	int text_start;
	/** The source position last shown. */
	int64_t file_id;
	int64_t line;
};

/* The columns of both statements below. */
enum {
	OFFSET,
	PLACE,
	TEXT,
	FILE_ID,
	FILE_PATH,
	LINE,
	FUNCTION,
	IS_INSTRUCTION,
	SAMPLES,
	REASONS,
};

/* Sampled offsets that start no known instruction are rows too. */
static const char kernel_sql[] =
	"SELECT o.offset, printf('+0x%x', o.offset),"
	" iif(k.has_code AND i.offset IS NULL, '(inside an instruction)', i.text),"
	" i.file, f.path, i.line, iif(fn.name <> k.name, fn.short_name, NULL),"
	" i.offset IS NOT NULL, samples,"
	" " EUSTALL_REASON_COLUMNS " FROM (SELECT offset FROM instructions WHERE kernel = ?1"
	" UNION SELECT offset FROM locations WHERE kernel = ?1 ORDER BY 1) AS o"
	" CROSS JOIN kernels AS k ON k.id = ?1"
	" LEFT JOIN instructions AS i ON i.kernel = ?1 AND i.offset = o.offset"
	" LEFT JOIN functions AS fn ON fn.id = i.function LEFT JOIN files AS f ON f.id = i.file"
	" LEFT JOIN locations AS l ON l.kernel = ?1 AND l.offset = o.offset"
	" LEFT JOIN location_counts ON location = l.id ORDER BY o.offset";

static const char addresses_sql[] =
	"SELECT -1, printf('0x%x', address), 'on ' || origin,"
	" NULL, NULL, NULL, NULL, 0, samples, " EUSTALL_REASON_COLUMNS " FROM locations AS l"
	" JOIN location_counts ON location = l.id LEFT JOIN recording_names USING (recording)"
	" WHERE kernel IS NULL AND kind = ? ORDER BY recording, address < 0, address";

void eustall_listing_prepare(struct eustall_store *store)
{
	eustall_view_keep(store, "location_counts");
	eustall_view_keep(store, "cause_counts");
	eustall_store_run(store,
			  "CREATE INDEX IF NOT EXISTS temp.counts_by_location"
			  " ON location_counts (location)",
			  "");
	eustall_store_run(store,
			  "CREATE INDEX IF NOT EXISTS temp.causes_by_offset"
			  " ON cause_counts (kernel_id, offset)",
			  "");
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
	bool named = listing->code->kernel_id >= 0;
	eustall_page_put_right(page, EUSTALL_STYLE_FAINT, "Share", SHARE_END);
	unsigned left = EUSTALL_ALL_REASONS;
	for (int column = 0; column < REASON_COLUMNS; column++) {
		enum eustall_reason reason = eustall_largest_reason(&listing->code->counts, left);
		uint64_t total = listing->code->counts.of[reason];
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

static struct eustall_error *put_source(struct listing *listing, struct eustall_query *row)
{
	struct eustall_page *page = listing->page;
	int64_t line = eustall_query_is_null(row, FILE_ID) ? 0 : eustall_query_int(row, LINE);
	int64_t file_id = line ? eustall_query_int(row, FILE_ID) : 0;
	if (line == listing->line && file_id == listing->file_id)
		return NULL;
	listing->line = line;
	listing->file_id = file_id;

	struct eustall_phrase label = eustall_phrase("(no line)");
	struct eustall_phrase text = { "" };
	if (line) {
		label = eustall_phrase_line(eustall_query_text(row, FILE_PATH), line);
		EUSTALL_TRY(eustall_listing_source_line(listing->sources, file_id, line, &text));
	}
	if (!eustall_query_is_null(row, FUNCTION))
		eustall_phrase_append(&label, " in %s",
				      eustall_phrase_name(eustall_query_text(row, FUNCTION)).text);
	eustall_page_move(page, listing->place_start);
	eustall_page_put(page, EUSTALL_STYLE_ACCENT, label.text);
	eustall_page_move(page, page->column + 2);
	eustall_page_put(page, EUSTALL_STYLE_BOLD, text.text);
	eustall_page_end_line(page);
	return NULL;
}

static void put_instruction(const struct listing *listing, struct eustall_query *row,
			    const struct eustall_counts *counts)
{
	struct eustall_page *page = listing->page;
	int64_t samples = eustall_query_int(row, SAMPLES);
	bool hot = (double)samples >= HOT_SHARE * (double)listing->code->samples;
	enum eustall_style style = hot ? EUSTALL_STYLE_HOT : EUSTALL_STYLE_PLAIN;
	if (samples)
		eustall_page_put_right(page, style,
				       eustall_phrase_share(samples, listing->code->samples).text,
				       SHARE_END);
	struct eustall_phrase further = { "" };
	unsigned left = EUSTALL_ALL_REASONS;
	while (left) {
		/* In the order of the columns. */
		enum eustall_reason reason = eustall_largest_reason(&listing->code->counts, left);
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
	eustall_page_put(page, EUSTALL_STYLE_FAINT, eustall_query_text(row, PLACE));
	eustall_page_move(page, EUSTALL_MAX(listing->text_start, page->column + 1));
	eustall_page_put(page, style, eustall_phrase_code(eustall_query_text(row, TEXT)).text);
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

static const char waits_sql[] =
	"SELECT offset, reason, cause_offset, file, line, instruction,"
	" count(*) OVER wait, row_number() OVER (wait ORDER BY cause_offset) FROM wait_causes"
	" WHERE kernel_id = ? WINDOW wait AS (PARTITION BY offset, reason)"
	" ORDER BY offset, reason DESC, cause_offset";

static void put_wait(const struct listing *listing, struct eustall_query *wait,
		     const struct eustall_counts *counts)
{
	bool token = strcmp(eustall_query_text(wait, 1), "sbid") == 0;
	bool stalled = counts->of[token ? EUSTALL_REASON_SBID : EUSTALL_REASON_DIST_ACC];
	int64_t candidates = eustall_query_int(wait, 6);
	int64_t position = eustall_query_int(wait, 7);
	/* Nearly every instruction has a register distance, so those show only where they stall. */
	if ((!token && !stalled) || position > CAUSES_LISTED)
		return;
	struct eustall_phrase text =
		eustall_phrase("%s +0x%" PRIx64,
			       candidates == 1 ? "-> waits for"
			       : position == 1 ? "-> waits for one of several:"
					       : "                          or",
			       (uint64_t)eustall_query_int(wait, 2));
	if (!eustall_query_is_null(wait, 4))
		eustall_phrase_append(
			&text, " at %s",
			eustall_phrase_line(eustall_query_text(wait, 3), eustall_query_int(wait, 4))
				.text);
	if (position == CAUSES_LISTED && candidates > position)
		eustall_phrase_append(&text, ", or %" PRId64 " more", candidates - position);
	put_pointer(listing, stalled ? EUSTALL_STYLE_WARNING : EUSTALL_STYLE_FAINT, text.text);
}

static const char blame_sql[] = "SELECT offset, reason, stalls, shared_stalls FROM cause_counts"
				" WHERE kernel_id = ? AND offset IS NOT NULL AND stalls > 0"
				" ORDER BY offset, reason DESC";

static void put_blame(const struct listing *listing, struct eustall_query *blame)
{
	int64_t stalls = eustall_query_int(blame, 2);
	struct eustall_phrase noun = eustall_phrase("%s stall", eustall_query_text(blame, 1));
	put_pointer(listing, EUSTALL_STYLE_WARNING,
		    eustall_phrase("<- causes %s%s (%s)",
				   eustall_query_int(blame, 3) ? "about " : "",
				   eustall_phrase_counted(stalls, noun.text).text,
				   eustall_phrase_share(stalls, listing->code->samples).text)
			    .text);
}

/* Passes over rows that belong to no listed offset. */
static bool reach(struct eustall_children *children, int64_t offset)
{
	while (children->has_row && eustall_query_int(children->row, 0) < offset)
		eustall_children_advance(children);
	return eustall_children_has(children, offset);
}

struct eustall_error *eustall_listing_print(struct eustall_page *page,
					    struct eustall_sources *sources,
					    const struct eustall_listed_code *code)
{
	struct eustall_store *store = page->store;
	struct listing listing = { page, sources, code };
	struct eustall_children waits EUSTALL_CLEANUP(eustall_children_end) =
		eustall_children_start(eustall_query_start(store, waits_sql, "i", code->kernel_id));
	struct eustall_children blame EUSTALL_CLEANUP(eustall_children_end) =
		eustall_children_start(eustall_query_start(store, blame_sql, "i", code->kernel_id));
	struct eustall_query *row EUSTALL_AUTO(eustall_query_end) =
		code->kernel_id >= 0 ? eustall_query_start(store, kernel_sql, "i", code->kernel_id)
				     : eustall_query_start(store, addresses_sql, "s", code->kind);
	put_titles(&listing);
	while (eustall_query_next(row)) {
		int64_t offset = eustall_query_int(row, OFFSET);
		struct eustall_counts counts;
		eustall_query_counts(row, REASONS, &counts);
		if (eustall_query_int(row, IS_INSTRUCTION))
			EUSTALL_TRY(put_source(&listing, row));
		put_instruction(&listing, row, &counts);
		for (; reach(&waits, offset); eustall_children_advance(&waits))
			put_wait(&listing, waits.row, &counts);
		for (; reach(&blame, offset); eustall_children_advance(&blame))
			put_blame(&listing, blame.row);
	}
	return NULL;
}
