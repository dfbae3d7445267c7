/* What analyze, annotate and diff share: the options that select and name samples, and loading. */
#pragma once

#include "command.h"
#include "view/run.h"

struct time_range {
	/** As typed, or NULL for the whole run. */
	const char *text;
	int64_t start_ns;
	int64_t end_ns;
};

/** Zero-initialise. */
struct input_options {
	struct time_range time;
	const char *kernel_glob;
	struct option_list devices;
	bool exclude_drops;
	bool count_suspect;
	bool all_frames;
	int64_t slice_ns;
	struct option_list modules;
	struct option_list mesa_dumps;
	const char *asm_directory;
	struct option_list own_code;
	struct option_list library_code;
};

const char *parse_time_range(void *field, const char *value);

/** Entries for the option table of a command whose settings have `struct input_options input`. */
// clang-format off
#define INPUT_OPTIONS(settings) \
	{ "time", 0, "A,B", "Count only what arrived between these times", \
	  parse_time_range, offsetof(settings, input.time) }, \
	{ "kernel", 0, "GLOB", "Count only the kernels whose name matches", \
	  parse_text, offsetof(settings, input.kernel_glob) }, \
	{ "device", 0, "DEVICE", "Count only this GPU: an index, a PCI address or all (repeatable)", \
	  parse_list, offsetof(settings, input.devices) }, \
	{ "exclude-drops", 0, NULL, "Leave out reads that touch a drop window", \
	  parse_flag, offsetof(settings, input.exclude_drops) }, \
	{ "count-suspect", 0, NULL, "Count reads that may be a replay after a reset", \
	  parse_flag, offsetof(settings, input.count_suspect) }, \
	{ "module", 0, "FILE[@ADDRESS]", "Take names from this ELF or zebin (repeatable)", \
	  parse_list, offsetof(settings, input.modules) }, \
	{ "mesa-dump", 0, "FILE", "Take Vulkan shaders from this dump (repeatable)", \
	  parse_list, offsetof(settings, input.mesa_dumps) }, \
	{ "asm-dir", 0, "DIR", "Take instruction text from IGC's dumps in DIR", \
	  parse_text, offsetof(settings, input.asm_directory) }, \
	{ "own-code", 0, "PART", "Files with this in their path are yours (repeatable)", \
	  parse_list, offsetof(settings, input.own_code) }, \
	{ "library-code", 0, "PART", "Files with this in their path are a library's (repeatable)", \
	  parse_list, offsetof(settings, input.library_code) }
// clang-format on

/**
 * Load traces, databases and other tools' profiles into one new run, with a progress bar on a
 * terminal, and say on standard error what went wrong.
 *
 * @return STATUS_OK or STATUS_DAMAGED with a run; otherwise STATUS_FAILED without one.
 */
int load_inputs(char *const *paths, size_t count, const struct input_options *options,
		struct eustall_detail detail, struct eustall_run_view **ret);

/** The same for two inputs that get a view each. The caller destroys those, whatever the status.
 */
int load_two_inputs(char *const paths[2], const struct input_options *options,
		    struct eustall_detail detail, struct eustall_run_view **first_ret,
		    struct eustall_run_view **second_ret);

/** For output that cannot show which GPUs it leaves out, or should perhaps leave out. */
void say_other_gpus(struct eustall_store *store, const char *prefix);

/** For output that has no room for those, or for the store's notices. */
struct eustall_error *say_notices(struct eustall_store *store);
/** What holds for both runs is said once. */
struct eustall_error *say_notices_of_both(struct eustall_store *before,
					  struct eustall_store *after);

/** Files named by --module and --mesa-dump are inputs too, and may not be overwritten. */
struct eustall_error *check_not_symbol_file(const struct input_options *options, const char *path);

struct eustall_error *check_source_directory(const char *path);
