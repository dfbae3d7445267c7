/* schema/diff.schema.json describes this output. */
#include <math.h>

#include "judge/diff/model.h"
#include "render/diff.h"
#include "render/json_writer.h"

static const char *const match_names[] = {
	[EUSTALL_MATCH_NONE] = NULL,
	[EUSTALL_MATCH_LINE] = "line",
	[EUSTALL_MATCH_OFFSET] = "offset",
};

static const char *const rule_names[] = {
	[EUSTALL_PAIRED_BY_OPTION] = "option",	    [EUSTALL_PAIRED_BY_STEM] = "name_stem",
	[EUSTALL_PAIRED_BY_GUESS] = "guess",	    [EUSTALL_PAIRED_BY_NAME] = "name",
	[EUSTALL_PAIRED_BY_SOURCE] = "source_site", [EUSTALL_PAIRED_BY_LAUNCH] = "launch_site",
};

static const char *const gate_names[] = {
	[EUSTALL_GATE_PASSED] = "passed",
	[EUSTALL_GATE_REGRESSION] = "regression",
	[EUSTALL_GATE_INCONCLUSIVE] = "inconclusive",
	[EUSTALL_GATE_NOT_COMPARABLE] = "not_comparable",
};

static size_t listed(const struct eustall_diff *diff, size_t count)
{
	return diff->options.top ? EUSTALL_MIN(count, (size_t)diff->options.top) : count;
}

static void put_known(struct eustall_json *json, const char *key, bool is_known, int64_t value)
{
	if (is_known)
		eustall_json_int(json, key, value);
	else
		eustall_json_null(json, key);
}

static void put_run(struct eustall_json *json, const char *key, const struct eustall_diff *diff,
		    enum eustall_side side)
{
	const struct eustall_diff_run *run = &diff->runs[side];
	eustall_json_begin_object(json, key);
	eustall_json_text(json, "path", eustall_diff_string(diff, run->path));
	eustall_json_text(json, "tool", eustall_diff_string(diff, run->tool));
	eustall_json_text(json, "gpu", eustall_diff_string(diff, run->gpu));
	put_known(json, "rate_cycles", run->rate_cycles > 0, run->rate_cycles);
	eustall_json_real(json, "duration_s", run->duration_s);
	put_known(json, "drop_windows", run->drop_windows >= 0, run->drop_windows);
	eustall_json_real(json, "dispersion", diff->whole.dispersion[side]);
	eustall_json_end_object(json);
}

static void put_interval(struct eustall_json *json, const char *key,
			 struct eustall_interval interval)
{
	eustall_json_begin_object(json, key);
	eustall_json_real(json, "estimate", 100 * interval.estimate);
	eustall_json_real(json, "low", 100 * interval.low);
	eustall_json_real(json, "high", 100 * interval.high);
	eustall_json_end_object(json);
}

static void put_change(struct eustall_json *json, const struct eustall_change *change)
{
	eustall_json_int(json, "before", change->sides[EUSTALL_BEFORE].samples);
	eustall_json_int(json, "after", change->sides[EUSTALL_AFTER].samples);
	eustall_json_real(json, "before_corrected", change->sides[EUSTALL_BEFORE].corrected);
	eustall_json_real(json, "after_corrected", change->sides[EUSTALL_AFTER].corrected);
	put_interval(json, "change_percent", change->growth);
	eustall_json_text(json, "verdict", eustall_verdict_name(change->verdict));
}

static void put_classes(struct eustall_json *json, const struct eustall_change *classes)
{
	if (!eustall_json_begin_array_if(json, "classes", classes))
		return;
	for (size_t i = 0; classes && i < EUSTALL_CLASS_COUNT; i++) {
		if (eustall_change_lacks(&classes[i], EUSTALL_BEFORE) &&
		    eustall_change_lacks(&classes[i], EUSTALL_AFTER))
			continue;
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "class", eustall_class_name(eustall_classes[i].class));
		put_change(json, &classes[i]);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);
}

static void put_launches(struct eustall_json *json, const struct eustall_diff_part *part)
{
	if (!part->launches[EUSTALL_AFTER]) {
		eustall_json_null(json, "launches");
		return;
	}
	eustall_json_begin_object(json, "launches");
	eustall_json_int(json, "before", part->launches[EUSTALL_BEFORE]);
	eustall_json_int(json, "after", part->launches[EUSTALL_AFTER]);
	eustall_json_bool(json, "before_exact", !part->has_short_launches[EUSTALL_BEFORE]);
	eustall_json_bool(json, "after_exact", !part->has_short_launches[EUSTALL_AFTER]);
	eustall_json_bool(json, "are_draws", part->is_drawn);
	put_interval(json, "per_launch_change_percent", part->launch_growth);
	eustall_json_text(json, "per_launch_verdict", eustall_verdict_name(part->launch_verdict));
	eustall_json_end_object(json);
}

static void put_part(struct eustall_json *json, const struct eustall_diff_part *part)
{
	put_change(json, &part->change);
	eustall_json_bool(json, "regression", part->gate == EUSTALL_GATE_REGRESSION);
	eustall_json_text(json, "gate", gate_names[part->gate]);
	put_classes(json, part->classes);
	eustall_json_begin_object(json, "reasons");
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		const struct eustall_share_change *share = &part->reasons[reason];
		eustall_json_begin_object(json, eustall_reasons[reason].name);
		eustall_json_real(json, "before_percent", 100 * share->shares[EUSTALL_BEFORE]);
		eustall_json_real(json, "after_percent", 100 * share->shares[EUSTALL_AFTER]);
		put_interval(json, "change_points", share->change);
		eustall_json_text(json, "verdict", eustall_verdict_name(share->verdict));
		eustall_json_end_object(json);
	}
	eustall_json_end_object(json);
}

static void put_place(struct eustall_json *json, const struct eustall_diff *diff,
		      const struct eustall_diff_kernel *kernel,
		      const struct eustall_diff_place *place)
{
	eustall_json_begin_object(json, NULL);
	if (kernel->match == EUSTALL_MATCH_OFFSET)
		eustall_json_hex(json, "offset", place->label.offset);
	else
		eustall_json_null(json, "offset");
	eustall_json_text(json, "file", eustall_diff_string(diff, place->label.file));
	const uint32_t *lines = place->label.lines;
	put_known(json, "line", eustall_diff_line(&place->label), eustall_diff_line(&place->label));
	put_known(json, "before_line", lines[EUSTALL_BEFORE], lines[EUSTALL_BEFORE]);
	put_known(json, "after_line", lines[EUSTALL_AFTER], lines[EUSTALL_AFTER]);
	eustall_json_text(json, "instruction", eustall_diff_string(diff, place->label.instruction));
	struct eustall_change change = eustall_diff_place_change(diff, kernel, place);
	put_change(json, &change);
	eustall_json_end_object(json);
}

static void put_code_change(struct eustall_json *json, const struct eustall_diff *diff,
			    const struct eustall_code_change *change)
{
	static const char *const subject_keys[] = { "before_subject", "after_subject" };
	static const char *const keys[] = { "before", "after" };
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "kind", change->kind);
	for (int side = 0; side < EUSTALL_SIDES; side++) {
		eustall_json_text(json, subject_keys[side],
				  eustall_diff_string(diff, change->subjects[side]));
		if (change->numbers[side] != EUSTALL_NULL)
			eustall_json_int(json, keys[side], change->numbers[side]);
		else
			eustall_json_text(json, keys[side],
					  eustall_diff_string(diff, change->states[side]));
	}
	eustall_json_begin_array(json, "lines");
	for (int i = 0; i < EUSTALL_CHANGE_LINES && change->lines[i] != EUSTALL_NOT_FOUND; i++)
		eustall_json_text(json, NULL, eustall_diff_string(diff, change->lines[i]));
	eustall_json_end_array(json);
	eustall_json_end_object(json);
}

static void put_code_changes(struct eustall_json *json, const struct eustall_diff *diff,
			     const struct eustall_diff_kernel *kernel)
{
	if (!eustall_json_begin_array_if(json, "code_changes", kernel->is_code_compared))
		return;
	for (size_t i = 0; i < kernel->code_change_count; i++)
		put_code_change(json, diff,
				&diff->code_changes.items[kernel->first_code_change + i]);
	eustall_json_end_array(json);
}

static void put_kernel(struct eustall_json *json, const struct eustall_diff *diff,
		       const struct eustall_diff_kernel *kernel)
{
	const struct eustall_change *change = &kernel->part.change;
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "name", eustall_diff_latest(diff, kernel->names));
	eustall_json_text(json, "label", eustall_diff_latest(diff, kernel->labels));
	eustall_json_text(json, "before_name",
			  eustall_diff_string(diff, kernel->names[EUSTALL_BEFORE]));
	eustall_json_text(json, "before_label",
			  eustall_diff_string(diff, kernel->labels[EUSTALL_BEFORE]));
	eustall_json_text(json, "paired_by", rule_names[kernel->rule]);
	eustall_json_text(json, "status",
			  eustall_change_lacks(change, EUSTALL_BEFORE)	? "new"
			  : eustall_change_lacks(change, EUSTALL_AFTER) ? "vanished"
									: "both");
	put_part(json, &kernel->part);
	eustall_json_int(json, "before_possible", kernel->part.possible_samples[EUSTALL_BEFORE]);
	eustall_json_int(json, "after_possible", kernel->part.possible_samples[EUSTALL_AFTER]);
	put_launches(json, &kernel->part);
	put_code_changes(json, diff, kernel);
	eustall_json_text(json, "matched_by", match_names[kernel->match]);
	eustall_json_begin_array(json, "places");
	for (size_t i = 0; i < listed(diff, kernel->place_count); i++)
		put_place(json, diff, kernel, &diff->places.items[kernel->first_place + i]);
	eustall_json_end_array(json);
	eustall_json_end_object(json);
}

static struct eustall_error *write_report(const struct eustall_diff *diff,
					  const struct eustall_report_options *options, FILE *out)
{
	(void)options;
	struct eustall_json writer = { .out = out }, *json = &writer;
	eustall_json_begin_object(json, NULL);
	eustall_json_text(json, "format", "eustall-diff");
	eustall_json_int(json, "version", 1);
	put_run(json, "before", diff, EUSTALL_BEFORE);
	put_run(json, "after", diff, EUSTALL_AFTER);
	eustall_json_real(json, "confidence", EUSTALL_CONFIDENCE);
	eustall_json_real(json, "noise_percent", diff->options.run_noise_percent);
	eustall_json_real(json, "fail_above_percent", diff->options.fail_above_percent);
	if (diff->gate == EUSTALL_GATE_PASSED || diff->gate == EUSTALL_GATE_REGRESSION)
		eustall_json_bool(json, "regression", diff->gate == EUSTALL_GATE_REGRESSION);
	else
		eustall_json_null(json, "regression");
	eustall_json_text(json, "gate", gate_names[diff->gate]);
	eustall_json_text(json, "gate_text", eustall_unless_empty(diff->gate_text));
	put_known(json, "run_longer", diff->run_longer, diff->run_longer);

	eustall_json_begin_array(json, "weaknesses");
	for (size_t i = 0; i < diff->weaknesses.count; i++) {
		const struct eustall_weakness *weakness = &diff->weaknesses.items[i];
		eustall_json_begin_object(json, NULL);
		eustall_json_text(json, "kind", eustall_weakness_words[weakness->kind].name);
		eustall_json_text(json, "text", weakness->text);
		eustall_json_bool(json, "blocks", weakness->blocks);
		eustall_json_bool(json, "accepted", weakness->is_accepted);
		eustall_json_end_object(json);
	}
	eustall_json_end_array(json);

	eustall_json_begin_object(json, "totals");
	put_part(json, &diff->whole);
	eustall_json_end_object(json);
	eustall_json_begin_object(json, "unnamed");
	put_change(json, &diff->unnamed.change);
	eustall_json_end_object(json);
	eustall_json_begin_array(json, "kernels");
	for (size_t i = 0; i < listed(diff, diff->kernels.count); i++)
		put_kernel(json, diff, &diff->kernels.items[i]);
	eustall_json_end_array(json);
	eustall_json_end_object(json);
	return eustall_json_finish(json);
}

const struct eustall_diff_report eustall_diff_json_report = { write_report, EUSTALL_NO_LIMIT,
							      true };
