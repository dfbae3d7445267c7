/* The former names of what sender.h declares. */
#pragma once

#include "hook/sender.h"

#define eustall_outbox_is_wanted eustall_hook_is_recording
#define eustall_outbox_wants_source eustall_hook_wants_source
#define eustall_outbox_load eustall_hook_send_load
#define eustall_outbox_send eustall_hook_send
#define eustall_outbox_report eustall_hook_report
