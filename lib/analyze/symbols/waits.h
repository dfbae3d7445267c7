/* Blame: which instructions an instruction can be waiting for. */
#pragma once

#include "symbols/listing.h"

/** Causes listed for the tokens, or for the distance, that one instruction waits for. */
#define EUSTALL_MAX_CAUSES 32

/**
 * Fill in the listing's waits from its instructions' text, in order of offset, kind and cause.
 * Time and memory are proportional to the number of instructions, whatever they are.
 */
struct eustall_error *eustall_find_waits(struct eustall_listing *listing);
