/* A hot loop that most of a work-group skips. */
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
	struct eustall_scope scope = eustall_scope_of(subject->view, loop);
	/* Around a barrier, idle work-items are the plan. Turns that store may need the last. */
	bool has_cure = !loop->in_library && !loop->site.file->is_library &&
			!eustall_scope_has(&scope, EUSTALL_CLASS_BARRIER) &&
			!eustall_scope_has(&scope, EUSTALL_CLASS_LOCAL_STORE);
	struct eustall_finding finding = eustall_finding_about(
		subject, "lanes", loop->samples,
		(struct eustall_cure){ has_cure ? EUSTALL_CURE_SHARE_THE_LOOP : EUSTALL_NO_CURE });
	eustall_finding_place(&finding, scope.first, loop->site);
	eustall_finding_summarize(&finding, &scope);
	finding.statement =
		eustall_phrase("%s%s", subject->prefix.text,
			       eustall_phrase_items(loop->run.active_items, loop->run.group_items,
						    eustall_phrase_scope(&scope).text)
				       .text);
	finding.evidence = eustall_subject_count(subject, loop->samples, "in that loop");
	/* An instruction takes as long for one lane as for all, so this is why they are many. */
	eustall_subject_explain(subject, &scope,
				1U << EUSTALL_REASON_ACTIVE | 1U << EUSTALL_REASON_PIPESTALL);
	double idle = 1 - (double)loop->run.active_items / loop->run.group_items;
	eustall_finding_add(subject, idle * (double)loop->samples, &finding);
}
