#pragma once

#include "base/words.h"
#include "capture/capture.h"
#include "record/settings.h"

struct targets {
	struct eustall_devices *devices;
	EUSTALL_ARRAY(struct eustall_capture_target) list;
	/** A sentence for each GPU that is left out because it cannot sample. */
	struct eustall_words skipped;
};

/** @param[out] status The exit status, should it fail. */
struct eustall_error *choose_targets(const struct record_settings *settings,
				     struct targets *targets, int *status);
void targets_deinit(struct targets *targets);
