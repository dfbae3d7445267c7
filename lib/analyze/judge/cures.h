/* What the code shows to be wrong with an instruction, and what to try against it. */
#pragma once

#include "judge/diagnosis.h"

#define EUSTALL_SPILL_CURE \
	"keep fewer values live, or compile with a narrower SIMD width or more registers"

enum eustall_flaw eustall_flaw_of(const struct eustall_view_holdup *holdup);

/** How much speaks for this one as the culprit among the loads of a flight. */
int eustall_suspicion_of(const struct eustall_suspect *suspect);

/** For diagnosis.c alone. Reports take the cure from the group. */
const char *eustall_choose_cure(const struct eustall_suspect_group *group);
