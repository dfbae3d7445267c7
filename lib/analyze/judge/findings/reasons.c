/* What can be said from a stall reason alone. */
#include <inttypes.h>

#include "judge/findings/subject.h"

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

static struct eustall_phrase describe_place(const struct eustall_finding *finding,
					    struct eustall_view_frame site)
{
	return finding->offset == EUSTALL_NULL && finding->line == EUSTALL_NULL
		       ? eustall_phrase("0x%" PRIx64, (uint64_t)finding->address)
		       : eustall_phrase_site(site, finding->offset);
}

static void find_reason(const struct eustall_subject *subject, enum eustall_reason reason)
{
	const struct eustall_kernel_total_row *kernel = subject->kernel;
	const struct eustall_reason_info *info = &eustall_reasons[reason];
	int64_t samples = (int64_t)kernel->sums.counts.of[reason];
	if ((double)samples < reason_rules[reason].notable * (double)kernel->sums.samples)
		return;
	const struct eustall_kernel_view *view = subject->view;
	for (size_t i = 0; i < view->places.count; i++)
		subject->chosen[i] =
			(int64_t)eustall_view_sums(view, &view->places.items[i]).counts.of[reason];
	struct eustall_peak peak = eustall_subject_peak(subject);
	if (!peak.samples)
		return;
	/* Very different code gives the same reason, so that alone has no cure. */
	struct eustall_finding finding =
		eustall_finding_about(subject, info->name, samples, (struct eustall_cure){ 0 });
	struct eustall_view_frame site = eustall_view_site(subject->view, peak.place);
	eustall_finding_place(&finding, peak.place, site);
	finding.address = eustall_value_if(kernel->id == EUSTALL_NULL,
					   eustall_view_address(subject->view, peak.place));
	struct eustall_phrase where = describe_place(&finding, site);
	finding.statement = eustall_phrase("%s %s", eustall_subject_share(subject, samples).text,
					   reason_rules[reason].predicate);
	if (peak.line_samples > samples / 2 && reason != EUSTALL_REASON_ACTIVE)
		eustall_phrase_append(&finding.statement, ", %s at %s",
				      peak.line_samples < samples ? "mostly" : "all", where.text);
	finding.evidence = eustall_phrase(
		"%s, %s of them at %s", eustall_subject_count(subject, samples, info->name).text,
		peak.line_samples < samples ? eustall_phrase_count(peak.line_samples).text : "all",
		where.text);
	if (reason == EUSTALL_REASON_SBID && subject->has_no_token_waits)
		eustall_phrase_append(
			&finding.statement,
			"; but the code has no such wait there, so it may be of another build or GPU");
	if (reason == EUSTALL_REASON_PS_DEP && kernel->stage == EUSTALL_STAGE_FRAGMENT) {
		finding.subject = eustall_phrase("a thread");
		finding.explanation = eustall_phrase(
			"must wait for earlier primitives that cover the same pixels, so this points to overdraw");
	}
	eustall_finding_add(subject, (double)samples, &finding);
}

void eustall_find_reasons(const struct eustall_subject *subject)
{
	for (enum eustall_reason reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (!(subject->explained_reasons >> reason & 1))
			find_reason(subject, reason);
}
