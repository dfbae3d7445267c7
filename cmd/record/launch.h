#pragma once

#include "command/launch.h"
#include "record/settings.h"

/** If the trace goes to standard output, send the command's to standard error. */
struct eustall_error *divert_command_output(const struct record_settings *settings);
int status_of_failed_launch(const struct eustall_error *error);
