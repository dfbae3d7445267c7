/* Files that a command writes: what may be replaced, and leaving nothing behind on a signal. */
#pragma once

#include "base/output.h"
#include "command.h"

enum output_kind {
	/** Readable as the umask allows. */
	OUTPUT_REPORT,
	/* These hold the user's code, and are readable by their owner only. */
	OUTPUT_TRACE,
	OUTPUT_DATABASE,
};

/**
 * Refuse to overwrite an input, ever. Without `force`, also refuse to overwrite a trace, a
 * database or another tool's profile with a report, or any file with a trace or a database.
 */
struct eustall_error *check_output(const char *path, enum output_kind kind, bool force,
				   char *const *inputs, size_t input_count);

/** One at a time. A signal that ends the program removes its temporary file. */
struct eustall_error *open_output(const char *path, enum output_kind kind,
				  struct eustall_output **ret);

/** Whether two outputs would end up as one file, even if that does not exist yet. */
bool same_destination(const char *a, const char *b);

/**
 * Put the values of -o in the order in which to write them. Without any, that is standard output.
 * Files come first: a reader such as head can end this process by closing its pipe.
 */
void order_outputs(struct option_list *outputs);
