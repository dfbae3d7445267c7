/* What is needed to work out what a sealed store's instructions do, and where that goes. */
#pragma once

#include "store/write.h"

// clang-format off
EUSTALL_ROW(executed, (int64_t, offset) (const char *, text) (int64_t, active_samples))
EUSTALL_ROW(weighed_wait,
	(int64_t, kernel) (int64_t, offset) (const char *, reason) (int64_t, cause_offset)
	(bool, for_sources) (int64_t, weight))
// clang-format on

void eustall_store_begin_explanation(struct eustall_store *store);
void eustall_store_end_explanation(struct eustall_store *store);

/** Whether the store was sealed with its instructions and their samples. */
bool eustall_store_has_detail(struct eustall_store *store, int64_t kernel);

/* These are in the order of their offsets. */
const struct eustall_executed_row *eustall_select_executed(struct eustall_store *store,
							   int64_t kernel);
const struct eustall_weighed_wait_row *eustall_select_waits(struct eustall_store *store,
							    int64_t kernel);

void eustall_store_weigh_wait(struct eustall_store *store,
			      const struct eustall_weighed_wait_row *wait);
