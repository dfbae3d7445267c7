/* The groups of statements behind judge/trust.h. */
#pragma once

#include "judge/phrase.h"
#include "judge/trust.h"
#include "store/run.h"

EUSTALL_PRINTF(4, 5)
void eustall_trust_say(struct eustall_trust *trust, enum eustall_severity severity,
		       enum eustall_topic topic, const char *format, ...);

/** The drop windows, and what to do about them. */
void eustall_trust_loss(struct eustall_store *store, struct eustall_trust *trust);
/** Inputs and streams that broke off, were reset or gave nothing. */
void eustall_trust_failures(struct eustall_store *store, struct eustall_trust *trust);
/** Whether there are enough samples, and whether they found their code. */
void eustall_trust_samples(struct eustall_store *store, struct eustall_trust *trust);
/** Whether another process's samples can have fallen on shaders. */
void eustall_trust_shaders(struct eustall_store *store, struct eustall_trust *trust);
/** Launches that are missing, or were not timed. */
void eustall_trust_launches(struct eustall_store *store, struct eustall_trust *trust);
/** What else happened, where it matters. */
void eustall_trust_context(struct eustall_store *store, struct eustall_trust *trust);
/** Hosts and GPUs that differ from the rest. */
struct eustall_error *eustall_trust_outliers(struct eustall_store *store,
					     struct eustall_trust *trust);
