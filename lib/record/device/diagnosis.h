/* Private to this folder: what blocks a recording, with its remedy. The GPU's name is left out. */
#pragma once

#include "device/device.h"

struct eustall_error *eustall_diagnose_hardware(void);
struct eustall_error *eustall_diagnose_virtual_function(void);
struct eustall_error *eustall_diagnose_old_xe(void);
struct eustall_error *eustall_diagnose_old_i915(void);
/** For a GPU without a render node, or bound to a driver that eustall does not know. */
struct eustall_error *eustall_diagnose_driver(const struct eustall_device *device);

/* These keep `os_code` in the error. */
struct eustall_error *eustall_diagnose_node(const char *path, int os_code);
/** @param action As in "query the GPU". */
struct eustall_error *eustall_diagnose_request(const char *action, int os_code);
struct eustall_error *eustall_diagnose_stream_open(const struct eustall_device *device,
						   int os_code);

/** For eustall_gt_health.lost, from the errno of a request on the node. */
const char *eustall_diagnose_loss(int os_code);
