/* Pieces of sentences. They are returned by value, so `.text` can be an argument of printf(). */
#pragma once

#include "base/macros.h"
#include "base/text.h"

/** Too few samples for a finding, or for a share to be firm. */
#define EUSTALL_MIN_SAMPLES 1000

/** May quote users' text. */
struct eustall_phrase {
	char text[640];
};

EUSTALL_PRINTF(1, 2) struct eustall_phrase eustall_phrase(const char *format, ...);

EUSTALL_PRINTF(2, 3)
void eustall_phrase_append(struct eustall_phrase *phrase, const char *format, ...);

/** Rounded, but 100 only for all of it. */
int eustall_whole_percent(int64_t part, int64_t whole);
/** 61.2%. Only none and all of it give 0.0% and 100%. */
struct eustall_number eustall_phrase_share(int64_t part, int64_t whole);
/** 11 ms, 2.10 s, 1 h 05 min */
struct eustall_number eustall_phrase_duration(int64_t duration_ns);
/** With its sign and its thousands separated, or "unknown" for EUSTALL_NULL. */
struct eustall_number eustall_phrase_count(int64_t count);
/** "0.25", "1,200". Empty for NAN. */
struct eustall_phrase eustall_phrase_mean(double mean);
/** "1 stream", "1,200 streams" */
struct eustall_phrase eustall_phrase_counted(int64_t count, const char *noun);
/** "once", "12 times" */
struct eustall_phrase eustall_phrase_times(int64_t count);

/** At most `bytes` of it, with "..." before the last `end_bytes`. */
struct eustall_phrase eustall_phrase_shortened(const char *text, size_t bytes, size_t end_bytes);
/** A name, cut with "..." if it would swamp a sentence. In these three, NULL is empty. */
struct eustall_phrase eustall_phrase_name(const char *name);
/** Likewise, but it is the start that goes. */
struct eustall_phrase eustall_phrase_path(const char *path);
/** "kernels.cl:12", without the directory. Empty if the path is. */
struct eustall_phrase eustall_phrase_line(const char *path, int64_t line);

/** Zero-initialise. It reads "a", "a and b", "a, b and c", or "a, b, c and 7 more". */
struct eustall_phrase_list {
	struct eustall_phrase first[3];
	int64_t count;
};

EUSTALL_PRINTF(2, 3)
void eustall_phrase_list_add(struct eustall_phrase_list *list, const char *format, ...);
struct eustall_phrase eustall_phrase_list_join(const struct eustall_phrase_list *list);
