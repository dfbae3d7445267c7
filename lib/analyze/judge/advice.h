/* What a waited-for instruction is, what its code shows to be wrong with it, and the cure for that.
 */
#pragma once

#include "judge/phrase.h"
#include "store/code.h"

/** The later, the more there is to gain. */
enum eustall_flaw {
	EUSTALL_FLAW_NONE,
	EUSTALL_FLAW_CONTENTION,
	EUSTALL_FLAW_BANK_CONFLICTS,
	EUSTALL_FLAW_RECORD_STRIDE,
	EUSTALL_FLAW_ROW_STRIDE,
	EUSTALL_FLAW_GATHER,
	EUSTALL_FLAW_REPEATED,
};

struct eustall_class_words {
	const char *name;
	const char *noun, *plural;
	/** The share of a kernel's samples from which it gets a finding. */
	double notable;
	/** Whatever the pattern of access is. May be NULL. */
	const char *cure;
};

#define EUSTALL_CLASSES 14
extern const struct eustall_class_words eustall_classes[EUSTALL_CLASSES];

/** Those of "other" for NULL, and for a name that is not known. */
const struct eustall_class_words *eustall_class_words(const char *name);

enum eustall_flaw eustall_flaw_of(const struct eustall_cause_row *cause);
const char *eustall_flaw_cure(enum eustall_flaw flaw, const struct eustall_class_words *class);

/** "is contiguous", "has a stride of 24 bytes between lanes". Empty if nothing is known. */
struct eustall_phrase eustall_phrase_access(const struct eustall_cause_row *cause);
/** The same for a column of a table: "load, stride 24". */
struct eustall_phrase eustall_phrase_operation(const struct eustall_cause_row *cause);
