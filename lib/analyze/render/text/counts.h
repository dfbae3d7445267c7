/* The columns of samples at the left of a kernel's listing: a share, and the main reasons. */
#pragma once

#include "render/text/screen.h"

#define EUSTALL_SHARE_END 8

struct eustall_count_columns {
	struct eustall_screen *screen;
	/** The kernel's. */
	const struct eustall_sums *total;
	/** Where each reason's column ends; 0 for a reason without one. */
	int reason_ends[EUSTALL_REASON_COUNT];
};

/** Print their titles, and leave the line open. */
struct eustall_count_columns eustall_count_columns_start(struct eustall_screen *screen,
							 const struct eustall_sums *total);

/** That of a row with so many samples. */
enum eustall_style eustall_count_columns_style(const struct eustall_count_columns *columns,
					       int64_t samples);

/** Begin a row. Returns the counts that have no column, as a comment for its end. */
struct eustall_phrase eustall_count_columns_put(const struct eustall_count_columns *columns,
						const struct eustall_sums *sums);
