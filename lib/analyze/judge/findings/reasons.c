/* What can be said from a stall reason alone. */
#include <inttypes.h>

#include "judge/findings/subject.h"
#include "view/totals.h"

/* With the share of a kernel's samples from which each is worth a statement. */
static const struct {
	double notable;
	const char *predicate;
} reason_rules[EUSTALL_REASON_COUNT] = {
	[EUSTALL_REASON_ACTIVE] = { 0.7, "are executing, so stalls are not what limits it" },
	[EUSTALL_REASON_SBID] = { 0.25, "wait for earlier loads or long operations" },
	[EUSTALL_REASON_SEND] = { 0.15, "wait for room to send a memory message" },
	[EUSTALL_REASON_DIST_ACC] = { 0.2, "wait for a nearby arithmetic result" },
	[EUSTALL_REASON_PIPESTALL] = { 0.2, "wait for a busy arithmetic pipe" },
	[EUSTALL_REASON_SYNC] = { 0.1, "wait at a barrier" },
	[EUSTALL_REASON_CONTROL] = { 0.15, "wait for the branch unit" },
	[EUSTALL_REASON_INST_FETCH] = { 0.1, "wait for instructions to be fetched" },
	[EUSTALL_REASON_PS_DEP] = { 0.2, "wait for pixel ordering" },
	[EUSTALL_REASON_OTHER] = { 0.3, "stall for a reason that the GPU does not name" },
};

/* The line with the most samples of a reason, or the place that has more and no line. */
struct peak {
	int64_t samples;
	/** Of that line, the one with the most. */
	const struct eustall_view_place *place;
	int64_t place_samples;
};

static int64_t count_at(const struct eustall_kernel_view *view,
			const struct eustall_view_place *place, enum eustall_reason reason)
{
	return (int64_t)eustall_view_sums(view, place).counts.of[reason];
}

/* @param lines In the order of eustall_view_compare_lines(). */
static struct peak find_peak(const struct eustall_kernel_view *view,
			     const eustall_view_totals *lines, enum eustall_reason reason)
{
	struct peak peak = { 0 };
	EUSTALL_FOR_EACH_ITEM(place, &view->places) {
		struct eustall_view_total own = { .site = eustall_view_site(view, place) };
		size_t index =
			EUSTALL_SEEK(lines, line, eustall_view_compare_lines(line, &own) < 0);
		int64_t count = count_at(view, place, reason);
		int64_t samples =
			own.site.line ? (int64_t)lines->items[index].sums.counts.of[reason] : count;
		if (samples > peak.samples ||
		    (samples == peak.samples && count > peak.place_samples))
			peak = (struct peak){ samples, place, count };
	}
	return peak;
}

static struct eustall_phrase describe_place(const struct eustall_finding *finding,
					    struct eustall_view_frame site)
{
	if (site.file->path && site.line)
		return eustall_phrase_line(site.file->path, site.line);
	if (finding->offset == EUSTALL_NULL)
		return eustall_phrase("0x%" PRIx64, (uint64_t)finding->address);
	return eustall_phrase("+0x%" PRIx64, (uint64_t)finding->offset);
}

static void find_reason(const struct eustall_subject *subject, const eustall_view_totals *lines,
			enum eustall_reason reason)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	const struct eustall_reason_info *info = &eustall_reasons[reason];
	int64_t samples = (int64_t)kernel->sums.counts.of[reason];
	if ((double)samples < reason_rules[reason].notable * (double)kernel->sums.samples)
		return;
	struct peak peak = find_peak(subject->view, lines, reason);
	if (!peak.place)
		return;
	/* Very different things take a token, and each has its own cure. */
	bool has_cure = reason != EUSTALL_REASON_SBID && reason != EUSTALL_REASON_OTHER;
	struct eustall_finding finding =
		eustall_finding_about(subject, info->name, samples, has_cure ? info->cure : NULL);
	struct eustall_view_frame site = eustall_view_site(subject->view, peak.place);
	finding.offset = peak.place->offset;
	finding.address = eustall_value_if(kernel->id == EUSTALL_NULL,
					   eustall_view_address(subject->view, peak.place));
	finding.file_id = site.file->id;
	finding.line = eustall_unless_zero(site.line);
	struct eustall_phrase where = describe_place(&finding, site);
	finding.statement = eustall_phrase("%s %s", eustall_subject_share(subject, samples).text,
					   reason_rules[reason].predicate);
	if (peak.samples > samples / 2 && reason != EUSTALL_REASON_ACTIVE)
		eustall_phrase_append(&finding.statement, ", %s at %s",
				      peak.samples < samples ? "mostly" : "all", where.text);
	finding.evidence = eustall_phrase(
		"%s, %s of them at %s", eustall_subject_count(subject, samples, info->name).text,
		peak.samples < samples ? eustall_phrase_count(peak.samples).text : "all",
		where.text);
	if (reason == EUSTALL_REASON_SBID && subject->has_no_token_waits)
		eustall_phrase_append(
			&finding.statement,
			"; but the code has no such wait there, so it may be of another build or GPU");
	eustall_finding_add(subject, (double)samples, &finding);
}

struct eustall_error *eustall_find_reasons(const struct eustall_subject *subject)
{
	eustall_view_totals lines EUSTALL_FREE_ITEMS = { 0 };
	EUSTALL_TRY(eustall_view_sum_lines(subject->view, &lines));
	EUSTALL_SORT(&lines, eustall_view_compare_lines);
	for (enum eustall_reason reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (!(subject->explained_reasons >> reason & 1))
			find_reason(subject, &lines, reason);
	return NULL;
}
