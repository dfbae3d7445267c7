#include "judge/summary.h"

#include <math.h>

#include "judge/operations.h"
#include "judge/terms.h"

/* Less than this for each turn is not worth a word. */
#define LEAST_COUNT 0.05F
/* Of the instructions: a purpose, or double precision, with this share is named in the line. */
#define NOTABLE_SHARE 0.25F

static const char *const purpose_words[EUSTALL_PURPOSE_COUNT] = {
	[EUSTALL_PURPOSE_ADDRESS] = "addresses",
	[EUSTALL_PURPOSE_RUNNING_SUM] = "running sums",
	[EUSTALL_PURPOSE_REORDERING] = "reordering",
	[EUSTALL_PURPOSE_UNPACKING] = "unpacking",
	[EUSTALL_PURPOSE_DIVISION] = "integer division",
	[EUSTALL_PURPOSE_LONG_DIVISION] = "64-bit division",
};

/* Means that rest on samples deserve few digits. */
static double rounded(double mean)
{
	double scale = mean < 1 ? 100 : mean < 10 ? 10 : 1;
	return round(mean * scale) / scale;
}

static struct eustall_phrase number(double mean)
{
	return eustall_phrase_mean(rounded(mean));
}

static struct eustall_phrase counted(double mean, const char *one, const char *several)
{
	return eustall_phrase("%s %s", number(mean).text, rounded(mean) == 1 ? one : several);
}

static void add_part(struct eustall_phrase *text, struct eustall_phrase part)
{
	eustall_phrase_append(text, "%s%s", *text->text ? "; " : "", part.text);
}

static void add_if_any(struct eustall_phrase *text, float mean, const char *one,
		       const char *several)
{
	if (mean >= LEAST_COUNT)
		add_part(text, counted(mean, one, several));
}

static void add_multiplies(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	float count = summary->mix[EUSTALL_MIX_MATRIX];
	const char *type = eustall_summary_type_name(summary);
	add_part(text, eustall_phrase("%s %s %s", number(count).text, type ?: "matrix",
				      rounded(count) == 1 ? "multiply" : "multiplies"));
	if (summary->accumulators)
		eustall_phrase_append(
			text, " into %s",
			eustall_phrase_counted(summary->accumulators, "accumulator").text);
	for (int i = EUSTALL_PURPOSE_REORDERING; i <= EUSTALL_PURPOSE_UNPACKING; i++)
		if (summary->purposes[i] >= count)
			eustall_phrase_append(
				text, ", %s for %s",
				counted(summary->purposes[i], "instruction", "instructions").text,
				purpose_words[i]);
}

static void add_instructions(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	float least = NOTABLE_SHARE * summary->instructions;
	add_part(text, counted(summary->instructions, "instruction", "instructions"));
	for (int i = EUSTALL_PURPOSE_COUNT - 1; i > EUSTALL_NO_PURPOSE; i--)
		if (summary->purposes[i] >= least && i != EUSTALL_PURPOSE_RUNNING_SUM)
			eustall_phrase_append(text, ", %s for %s",
					      number(summary->purposes[i]).text, purpose_words[i]);
	if (summary->mix[EUSTALL_MIX_DP4A] >= LEAST_COUNT)
		eustall_phrase_append(text, ", %s dp4a",
				      number(summary->mix[EUSTALL_MIX_DP4A]).text);
	if (summary->mix[EUSTALL_MIX_DOUBLE] >= least)
		eustall_phrase_append(text, ", %s in double precision",
				      number(summary->mix[EUSTALL_MIX_DOUBLE]).text);
}

static struct eustall_phrase size(double bytes)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	size_t unit = 0;
	for (; unit + 1 < EUSTALL_ARRAY_SIZE(units) && bytes >= 1024; unit++)
		bytes /= 1024;
	return eustall_phrase("%s %s", eustall_phrase_mean(unit ? bytes : rounded(bytes)).text,
			      units[unit]);
}

static bool add_traffic(struct eustall_phrase *text, const struct eustall_summary *summary,
			float bytes, enum eustall_mix mix)
{
	if (summary->mix[mix] < LEAST_COUNT)
		return false;
	struct eustall_phrase messages = mix == EUSTALL_MIX_LOAD
						 ? counted(summary->mix[mix], "load", "loads")
						 : counted(summary->mix[mix], "store", "stores");
	bool has_bytes = bytes > 0;
	add_part(text, has_bytes ? eustall_phrase("%s in %s", size(bytes).text, messages.text)
				 : messages);
	return has_bytes;
}

static void add_memory(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	double ratio = (double)summary->flops / summary->loaded_bytes;
	if (add_traffic(text, summary, summary->loaded_bytes, EUSTALL_MIX_LOAD) && ratio >= 0.005)
		eustall_phrase_append(
			text, ", %s flop/byte",
			eustall_phrase_mean(ratio < 10 ? rounded(ratio) : ratio).text);
	add_traffic(text, summary, summary->stored_bytes, EUSTALL_MIX_STORE);
	add_if_any(text, summary->mix[EUSTALL_MIX_PREFETCH], "prefetch", "prefetches");
}

struct eustall_phrase eustall_phrase_summary(const struct eustall_kernel_view *view,
					     const struct eustall_summary *summary,
					     const struct eustall_loop_run *run)
{
	struct eustall_phrase text = { "" };
	if (!summary->is_known)
		return text;
	if (run && run->turns > 0)
		add_part(&text, counted(run->turns, "turn", "turns"));
	bool multiplies = summary->mix[EUSTALL_MIX_MATRIX] >= LEAST_COUNT;
	if (multiplies)
		add_multiplies(&text, summary);
	else
		add_instructions(&text, summary);
	add_memory(&text, summary);
	/* A shader has no way to prefetch. */
	if (run && multiplies && !eustall_is_shader(view) &&
	    summary->mix[EUSTALL_MIX_LOAD] >= LEAST_COUNT && !summary->mix[EUSTALL_MIX_PREFETCH])
		add_part(&text, eustall_phrase("no prefetch"));
	add_if_any(&text, summary->mix[EUSTALL_MIX_LOCAL], "local access", "local accesses");
	add_if_any(&text, summary->mix[EUSTALL_MIX_ATOMIC], "atomic", "atomics");
	/* Spills at addresses that are not followed look like private arrays. */
	float scratch = summary->mix[EUSTALL_MIX_SCRATCH];
	if (summary->spills == scratch)
		add_if_any(&text, scratch, "spill or reload", "spills and reloads");
	else
		add_if_any(&text, scratch, "scratch access", "scratch accesses");
	add_if_any(&text, summary->barriers, "barrier", "barriers");
	return eustall_in_terms_of(view, text.text);
}

/* The largest first. */
static void add_mix(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	const char *separator = ": ";
	for (uint32_t left = (1U << EUSTALL_MIX_COUNT) - 1; left; separator = ", ") {
		int largest = __builtin_ctz(left);
		for (int i = largest + 1; i < EUSTALL_MIX_COUNT; i++)
			largest = left >> i & 1 && summary->mix[i] > summary->mix[largest]
					  ? i
					  : largest;
		if (!(summary->mix[largest] >= LEAST_COUNT))
			return;
		eustall_phrase_append(text, "%s%s %s", separator,
				      number(summary->mix[largest]).text,
				      eustall_mix_name(largest));
		left &= ~(1U << largest);
	}
}

static void add_purposes(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	const char *separator = "; of these, ";
	for (int i = EUSTALL_NO_PURPOSE + 1; i < EUSTALL_PURPOSE_COUNT; i++) {
		if (!(summary->purposes[i] >= LEAST_COUNT))
			continue;
		eustall_phrase_append(text, "%s%s for %s", separator,
				      number(summary->purposes[i]).text, purpose_words[i]);
		separator = ", ";
	}
}

static void add_shapes(struct eustall_phrase *text, const struct eustall_summary *summary)
{
	static const char *const forms[] = { [EUSTALL_FORM_PLAIN] = "",
					     [EUSTALL_FORM_VNNI] = " VNNI",
					     [EUSTALL_FORM_TRANSPOSED] = " transposed" };
	for (int i = 0; i < EUSTALL_SUMMARY_SHAPES && summary->shapes[i].loads >= LEAST_COUNT;
	     i++) {
		const struct eustall_summary_shape *shape = &summary->shapes[i];
		eustall_phrase_append(text, "%s%s of %ux%ux%u %u-bit%s",
				      i ? ", " : "; 2D loads: ", number(shape->loads).text,
				      shape->block.width, shape->block.rows, shape->block.blocks,
				      shape->value_bytes * 8, forms[shape->block.form]);
	}
}

struct eustall_phrase eustall_phrase_summary_details(const struct eustall_summary *summary)
{
	if (!summary->is_known)
		return eustall_phrase("%s", "");
	struct eustall_phrase text = eustall_phrase(
		"Mix of %s", counted(summary->instructions, "instruction", "instructions").text);
	add_mix(&text, summary);
	add_purposes(&text, summary);
	add_shapes(&text, summary);
	if (summary->live_registers)
		add_part(&text, eustall_phrase_counted(summary->live_registers, "live register"));
	return text;
}

struct eustall_phrase eustall_phrase_thread(const struct eustall_kernel_view *view,
					    const struct eustall_view_loop *loop)
{
	if (!loop)
		return eustall_phrase("The body: %s",
				      eustall_phrase_summary(view, &view->body, NULL).text);
	return eustall_phrase(
		"Each turn: %s",
		eustall_phrase_summary(view, &loop->summary, &(struct eustall_loop_run){ NAN })
			.text);
}

struct eustall_phrase eustall_phrase_loop_name(const struct eustall_view_loop *loop)
{
	return eustall_phrase("the loop at %s",
			      eustall_phrase_site(loop->site, loop->start_offset).text);
}

struct eustall_phrase eustall_phrase_hot_loop(const struct eustall_kernel_view *view,
					      const struct eustall_view_loop *loop)
{
	struct eustall_phrase text =
		eustall_phrase("%s, with %s of its samples", eustall_phrase_loop_name(loop).text,
			       eustall_phrase_share(loop->samples, view->kernel.sums.samples).text);
	if (loop->run.turns > 0)
		eustall_phrase_append(&text, " and %s",
				      counted(loop->run.turns, "turn", "turns").text);
	return text;
}
