/* Launches in words. */
#pragma once

#include "judge/phrase.h"
#include "store/launches.h"

/** "1,200", or "at least 1,200" */
struct eustall_phrase eustall_phrase_launch_count(int64_t count, bool may_be_short);
/** "12 times", or "at least 12 times" */
struct eustall_phrase eustall_phrase_launch_times(int64_t count, bool may_be_short);
/** "64x64 groups of 16x16", leaving out what is unknown. */
struct eustall_phrase eustall_phrase_geometry(const struct eustall_geometry_row *geometry);
/** "train_step (train.py:41)". Empty without a function. */
struct eustall_phrase eustall_phrase_call_site(const char *function, const char *file,
					       int64_t line);
/** Three digits and a unit from ns to s. */
struct eustall_phrase eustall_phrase_gpu_time(double time_ns);
