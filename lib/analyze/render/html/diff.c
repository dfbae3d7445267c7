/* The comparison as one web page. comparison.js has the types of its data. */
#include "render/diff.h"

#include <math.h>

#include "judge/diff/phrases.h"
#include "render/html/page_data.h"

#define DETAILED_KERNELS 200
#define PLACES_LISTED 500
/* Sizes of the whole JSON. */
#define KERNEL_CEILING_BYTES 5000000
#define DETAIL_CEILING_BYTES 9500000

extern const char eustall_html_diff_body[];
extern const char eustall_html_diff_script[];

// clang-format off
#define CHANGE_COLUMNS \
	(double, before) (double, after) (const char *, change) (const char *, interval) \
	(const char *, verdict)
/* `kind` is launch, class or reason. The amounts of a reason are shares. */
EUSTALL_ROW(html_measure, CHANGE_COLUMNS (const char *, kind) (const char *, name))
EUSTALL_ROW(html_pair,
	CHANGE_COLUMNS (const char *, name) (const char *, before_name) (const char *, gate)
	(const char *, launches))
EUSTALL_ROW(html_place,
	CHANGE_COLUMNS (const char *, file) (int64_t, offset) (const char *, instruction)
	(int64_t, before_line) (int64_t, after_line) (const char *, before_text)
	(const char *, after_text))
EUSTALL_ROW(html_code_change, (const char *, line) (const char *, second_line))
// clang-format on

struct words {
	struct eustall_phrase change, interval;
};

static struct words words_of(struct eustall_interval change, const char *unit)
{
	if (!isfinite(change.estimate))
		return (struct words){ 0 };
	return (struct words){ eustall_phrase_change(change.estimate, unit),
			       eustall_phrase_interval(change, unit) };
}

#define CHANGE_FIELDS(of, words)                                                                   \
	round((of)->sides[EUSTALL_BEFORE].corrected), round((of)->sides[EUSTALL_AFTER].corrected), \
		(words).change.text, (words).interval.text, eustall_verdict_name((of)->verdict)

static void write_measure(struct eustall_html *page, struct eustall_html_measure_row row)
{
	if (row.before > 0 || row.after > 0)
		eustall_html_row(page, DETAIL_CEILING_BYTES, EUSTALL_HTML_NAME_BYTES, &row);
}

static void write_measures(struct eustall_html *page, const struct eustall_diff_part *part)
{
	eustall_html_begin_table(page, "measures", eustall_html_measure_type());
	const struct eustall_tally *sides = part->change.sides;
	struct words words = words_of(part->launch_growth, "%");
	if (eustall_diff_has_exact_launches(part))
		write_measure(page,
			      (struct eustall_html_measure_row){
				      sides[EUSTALL_BEFORE].corrected /
					      (double)part->launches[EUSTALL_BEFORE],
				      sides[EUSTALL_AFTER].corrected /
					      (double)part->launches[EUSTALL_AFTER],
				      words.change.text, words.interval.text,
				      eustall_verdict_name(part->launch_verdict), "launch",
				      part->is_drawn ? "samples per draw" : "samples per launch" });
	for (size_t i = 0; part->classes && i < EUSTALL_CLASS_COUNT; i++) {
		words = words_of(part->classes[i].growth, "%");
		write_measure(page, (struct eustall_html_measure_row){
					    CHANGE_FIELDS(&part->classes[i], words), "class",
					    eustall_class_name(eustall_classes[i].class) });
	}
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		const struct eustall_share_change *share = &part->reasons[reason];
		words = words_of(share->change, "");
		write_measure(page,
			      (struct eustall_html_measure_row){
				      share->shares[EUSTALL_BEFORE], share->shares[EUSTALL_AFTER],
				      words.change.text, words.interval.text,
				      eustall_verdict_name(share->verdict), "reason",
				      eustall_reasons[reason].name });
	}
	eustall_html_end_table(page);
}

static void write_overview(struct eustall_html *page)
{
	const struct eustall_diff *diff = page->diff;
	struct eustall_json *json = &page->json;
	eustall_json_text(json, "before", eustall_phrase_diff_run(diff, EUSTALL_BEFORE).text);
	eustall_json_text(json, "after", eustall_phrase_diff_run(diff, EUSTALL_AFTER).text);
	eustall_json_text(json, "answer", eustall_phrase_diff_answer(diff).text);
	eustall_json_text(json, "verdict",
			  eustall_diff_shows_time(diff)
				  ? eustall_verdict_name(diff->whole.change.verdict)
				  : NULL);
	eustall_json_text(json, "gate", eustall_gate_title(diff->gate));
	eustall_json_text(json, "gateText", diff->gate_text);
	eustall_json_int(json, "workDifferences", (int64_t)diff->work_differences);
	eustall_json_begin_array(json, "weaknesses");
	for (size_t i = 0; i < diff->weaknesses.count; i++)
		eustall_html_text(page, NULL, diff->weaknesses.items[i].text,
				  EUSTALL_HTML_TEXT_BYTES);
	eustall_json_end_array(json);
	eustall_json_begin_array(json, "unnamed");
	for (int side = 0; side < EUSTALL_SIDES; side++)
		eustall_json_real(json, NULL, round(diff->unnamed.change.sides[side].corrected));
	eustall_json_end_array(json);
	write_measures(page, &diff->whole);
}

/* Returns how many were written. */
static size_t write_kernels(struct eustall_html *page)
{
	const struct eustall_diff *diff = page->diff;
	size_t count = 0,
	       most = EUSTALL_MIN(diff->kernels.count, (size_t)(diff->options.top ?: INT64_MAX));
	eustall_json_int(&page->json, "kernelCount", (int64_t)diff->kernels.count);
	eustall_html_begin_table(page, "kernels", eustall_html_pair_type());
	for (; count < most; count++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[count];
		const struct eustall_diff_part *part = &kernel->part;
		struct words words = words_of(part->change.growth, "%");
		struct eustall_phrase launches = { 0 };
		if (part->launches[EUSTALL_AFTER])
			launches = eustall_phrase(
				"%s before, %s after",
				eustall_phrase_diff_launches(part, EUSTALL_BEFORE).text,
				eustall_phrase_diff_launches(part, EUSTALL_AFTER).text);
		struct eustall_html_pair_row row = { CHANGE_FIELDS(&part->change, words),
						     eustall_diff_latest(diff, kernel->labels),
						     eustall_diff_former_label(diff, kernel),
						     part->gate == EUSTALL_GATE_PASSED
							     ? NULL
							     : eustall_gate_title(part->gate),
						     launches.text };
		if (!eustall_html_row(page, KERNEL_CEILING_BYTES, EUSTALL_HTML_NAME_BYTES, &row))
			break;
	}
	eustall_html_end_table(page);
	return count;
}

static void write_places(struct eustall_html *page, const struct eustall_diff_kernel *kernel)
{
	const struct eustall_diff *diff = page->diff;
	eustall_json_int(&page->json, "placeCount", (int64_t)kernel->place_count);
	eustall_html_begin_table(page, "places", eustall_html_place_type());
	for (size_t i = 0; i < EUSTALL_MIN(kernel->place_count, PLACES_LISTED); i++) {
		const struct eustall_diff_place *place =
			&diff->places.items[kernel->first_place + i];
		const struct eustall_diff_label *label = &place->label;
		struct eustall_change change = eustall_diff_place_change(diff, kernel, place);
		struct words words = words_of(change.growth, "%");
		struct eustall_html_place_row row = {
			CHANGE_FIELDS(&change, words),
			eustall_diff_string(diff, label->file),
			eustall_value_if(kernel->match == EUSTALL_MATCH_OFFSET, label->offset),
			eustall_diff_string(diff, label->instruction),
			label->lines[EUSTALL_BEFORE],
			label->lines[EUSTALL_AFTER],
			eustall_diff_string(diff, label->texts[EUSTALL_BEFORE]),
			eustall_diff_string(diff, label->texts[EUSTALL_AFTER])
		};
		eustall_html_row(page, DETAIL_CEILING_BYTES, EUSTALL_HTML_TEXT_BYTES, &row);
	}
	eustall_html_end_table(page);
}

static void write_code_changes(struct eustall_html *page, const struct eustall_diff_kernel *kernel)
{
	const struct eustall_diff *diff = page->diff;
	eustall_html_begin_table(page, "codeChanges", eustall_html_code_change_type());
	for (size_t i = 0; i < kernel->code_change_count; i++) {
		const uint32_t *lines =
			diff->code_changes.items[kernel->first_code_change + i].lines;
		struct eustall_html_code_change_row row = { eustall_diff_string(diff, lines[0]),
							    eustall_diff_string(diff, lines[1]) };
		eustall_html_row(page, DETAIL_CEILING_BYTES, EUSTALL_HTML_TEXT_BYTES, &row);
	}
	eustall_html_end_table(page);
}

static struct eustall_error *write_parts(struct eustall_html *page)
{
	write_overview(page);
	size_t count = write_kernels(page);
	count = EUSTALL_MIN(count, (size_t)page->diff->options.detailed_kernels);
	eustall_json_begin_array(&page->json, "details");
	for (size_t i = 0; i < count && eustall_html_size(page) < DETAIL_CEILING_BYTES; i++) {
		const struct eustall_diff_kernel *kernel = &page->diff->kernels.items[i];
		eustall_json_begin_object(&page->json, NULL);
		write_measures(page, &kernel->part);
		write_code_changes(page, kernel);
		write_places(page, kernel);
		eustall_json_end_object(&page->json);
	}
	eustall_json_end_array(&page->json);
	return NULL;
}

static struct eustall_error *write_report(const struct eustall_diff *diff,
					  const struct eustall_report_options *options, FILE *out)
{
	return eustall_html_write_page(
		&(struct eustall_html){ .diff = diff, .options = options, .out = out },
		eustall_html_diff_body, eustall_html_diff_script, write_parts);
}

const struct eustall_diff_report eustall_diff_html_report = { write_report, DETAILED_KERNELS,
							      true };
