/* A hot loop that most of a work-group skips. */
#include <inttypes.h>

#include "judge/findings/subject.h"
#include "judge/operations.h"

/* Of the kernel's samples, and of a work-group. A tile's halo idles fewer than that, by design. */
#define HOT_LOOP 0.25
#define MOST_ITEMS 0.5

static const struct eustall_view_loop *find_hottest(const struct eustall_kernel_view *view)
{
	const struct eustall_view_loop *hottest = NULL;
	EUSTALL_FOR_EACH_ITEM(loop, &view->loops)
		if (loop->run.active_items &&
		    loop->run.active_items <= MOST_ITEMS * loop->run.group_items &&
		    (double)loop->samples >= HOT_LOOP * (double)view->kernel.sums.samples &&
		    (!hottest || loop->samples > hottest->samples))
			hottest = loop;
	return hottest;
}

void eustall_find_guarded_loop(struct eustall_subject *subject)
{
	const struct eustall_view_loop *loop = find_hottest(subject->view);
	if (!loop)
		return;
	bool has_line = loop->site.file->path && loop->site.line;
	bool in_library = loop->in_library || loop->site.file->is_library;
	struct eustall_finding finding = eustall_finding_about(
		subject, "lanes", loop->samples,
		in_library
			? NULL
			: "share the loop's work among all work-items, or launch only those that have work");
	finding.offset = loop->start_offset;
	finding.file_id = loop->site.file->id;
	finding.line = eustall_value_if(has_line, loop->site.line);
	struct eustall_phrase name =
		has_line ? eustall_phrase(
				   "the loop at %s",
				   eustall_phrase_line(loop->site.file->path, loop->site.line).text)
			 : eustall_phrase("the loop at +0x%" PRIx64, (uint64_t)loop->start_offset);
	finding.statement = eustall_phrase(
		"%s%s", subject->prefix.text,
		eustall_phrase_items(loop->run.active_items, loop->run.group_items, name.text)
			.text);
	finding.evidence = eustall_subject_count(subject, loop->samples, "in that loop");
	/* An instruction takes as long for one lane as for all, so this is why they are many. */
	if (eustall_view_loop_sums(subject->view, loop).counts.of[EUSTALL_REASON_ACTIVE] >
	    subject->kernel->sums.counts.of[EUSTALL_REASON_ACTIVE] / 2)
		subject->explained_reasons |= 1U << EUSTALL_REASON_ACTIVE;
	double idle = 1 - (double)loop->run.active_items / loop->run.group_items;
	eustall_finding_add(subject, idle * (double)loop->samples, &finding);
}
