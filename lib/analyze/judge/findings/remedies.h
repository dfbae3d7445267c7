/* What the code around a group of holdups shows, and the cure that follows from that. */
#pragma once

#include "judge/findings/diagnosis.h"

struct eustall_remedy {
	/** The culprit's innermost. */
	struct eustall_scope scope;
	struct eustall_cure cure;
	/** The instruction that the cure is for, unless that is the culprit. */
	const struct eustall_view_place *place;
	/** What more there is to say of that instruction, as a predicate. May be empty. */
	struct eustall_phrase remark;
};

struct eustall_remedy eustall_remedy_of(const struct eustall_subject *subject,
					const struct eustall_suspect_group *group);

/** Spills and the load of the arguments are the compiler's own code, whichever line they have. */
static inline bool eustall_is_out_of_reach(const struct eustall_suspect_group *group)
{
	return group->culprit->in_library && !group->culprit->is_spill &&
	       group->culprit->class->class != EUSTALL_CLASS_ARGUMENTS;
}

struct eustall_cure eustall_cure_spills(const struct eustall_subject *subject);
/** Whether a loop's barriers guard no data, and only keep its threads near each other. */
bool eustall_barriers_only_pace(const struct eustall_scope *scope);

/** For a group of loads or stores, whose `remedy` has only its scope so far. */
void eustall_remedy_accesses(const struct eustall_subject *subject,
			     const struct eustall_suspect_group *group,
			     struct eustall_remedy *remedy);
