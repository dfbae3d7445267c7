#pragma once

#include "profile/profile.h"

/** Sum the trace's blocks into a profile that already has its code and its recorded losses. */
struct eustall_error *eustall_tally(struct eustall_profile *profile,
				    const struct eustall_profile_options *options);
