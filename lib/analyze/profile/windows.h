/* Stretches of time on one stream. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "trace/loss.h"

struct eustall_window {
	enum eustall_loss_cause cause;
	bool inferred;
	int64_t start_ns;
	int64_t end_ns;
};

struct eustall_windows {
	EUSTALL_ARRAY(struct eustall_window) list;
};

/** Sort by cause and time, and merge those of one cause that touch. */
void eustall_windows_merge(struct eustall_windows *windows);

/** For merged windows of a single cause. Ends count as part of a window. */
bool eustall_windows_touch(const struct eustall_windows *windows, int64_t start_ns, int64_t end_ns);
