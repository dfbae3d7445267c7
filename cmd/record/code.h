#pragma once

#include "capture/capture.h"
#include "collect/collector.h"
#include "collect/environment.h"
#include "record/settings.h"

/** Start with all zeros but `library.fd`, which is -1. */
struct gpu_code {
	struct eustall_hook_library library;
	struct eustall_collector *collector;
	/** Its context is NULL if no code is collected; the two lists then do not apply. */
	struct eustall_code_source source;
	struct eustall_words command;
	struct eustall_words environment;
};

struct eustall_error *gpu_code_init(const struct record_settings *settings, struct gpu_code *code);
/** Once the capture has finished: say what the trace lacks, and stop listening for code. */
void gpu_code_conclude(struct gpu_code *code);
void gpu_code_deinit(struct gpu_code *code);
