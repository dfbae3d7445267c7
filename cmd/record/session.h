#pragma once

#include "job/job.h"
#include "record/settings.h"

/** Record, and run the command if there is one. `host` may be NULL. Returns the exit status. */
int run_session(const struct record_settings *settings, struct eustall_host *host);
