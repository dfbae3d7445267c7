/* The three groups of statements behind report/trust.h. */
#pragma once

#include "render/phrase.h"
#include "render/trust.h"

EUSTALL_PRINTF(4, 5)
void eustall_trust_say(struct eustall_trust *trust, enum eustall_severity severity,
		       const char *topic, const char *format, ...);

/** What is missing from the counts, and what to do about it. */
void eustall_trust_loss(struct eustall_store *store, struct eustall_trust *trust);
/** Whether there are enough samples, and whether they found their code. */
void eustall_trust_samples(struct eustall_store *store, struct eustall_trust *trust);
/** What else happened, where it matters. */
void eustall_trust_context(struct eustall_store *store, struct eustall_trust *trust);
