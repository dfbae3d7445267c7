#include "judge/findings/subject.h"

#include "store/run.h"

struct eustall_finding eustall_finding_about(const struct eustall_subject *subject,
					     const char *kind, int64_t samples, const char *cure)
{
	return (struct eustall_finding){
		.kind = kind,
		.kernel_id = subject->kernel->id,
		.offset = EUSTALL_NULL,
		.file_id = EUSTALL_NULL,
		.line = EUSTALL_NULL,
		.column = EUSTALL_NULL,
		.samples = samples,
		.address = EUSTALL_NULL,
		.class = EUSTALL_UNKNOWN_CLASS,
		.cure = cure,
	};
}

void eustall_finding_add(const struct eustall_subject *subject, double weight,
			 const struct eustall_finding *finding)
{
	struct eustall_findings *findings = subject->findings;
	if (findings->count == EUSTALL_MAX_FINDINGS &&
	    weight <= findings->weights[EUSTALL_MAX_FINDINGS - 1])
		return;
	findings->count += findings->count < EUSTALL_MAX_FINDINGS;
	size_t position = findings->count - 1;
	for (; position > 0 && findings->weights[position - 1] < weight; position--) {
		findings->items[position] = findings->items[position - 1];
		findings->weights[position] = findings->weights[position - 1];
	}
	findings->items[position] = *finding;
	findings->weights[position] = weight;
}

struct eustall_phrase eustall_subject_share(const struct eustall_subject *subject, int64_t samples)
{
	int own = eustall_whole_percent(samples, subject->kernel->sums.samples);
	int of_all = eustall_whole_percent(samples,
					   eustall_store_overview(subject->store)->sums.samples);
	struct eustall_phrase text = eustall_phrase("%s%d%% of %s samples", subject->prefix.text,
						    own, *subject->prefix.text ? "its" : "all");
	if (own != of_all)
		eustall_phrase_append(&text, " (%d%% of all)", of_all);
	return text;
}

struct eustall_phrase eustall_subject_count(const struct eustall_subject *subject, int64_t samples,
					    const char *what)
{
	return eustall_phrase("%s of %s samples are %s", eustall_phrase_count(samples).text,
			      eustall_phrase_count(subject->kernel->sums.samples).text, what);
}
