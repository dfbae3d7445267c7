/*
 * Times a launch by having the GPU write its clock to host memory before and after it. That needs
 * no event, so the program's own events and pools are left alone, and nothing is ever waited for.
 */
#pragma once

#include "hook/ze_loader.h"

struct eustall_ze_timing;

/** Before the launch is appended. NULL if it is not timed. */
struct eustall_ze_timing *eustall_ze_timing_begin(void *list, uint32_t wait_count, void **waits);
/** Right after it. Returns whether there will be a time, which must then be assigned. */
bool eustall_ze_timing_end(struct eustall_ze_timing *timing, void *list);
/** @param site 0 if the launch failed. */
void eustall_ze_timing_assign(struct eustall_ze_timing *timing, uint32_t site);
int64_t eustall_ze_timing_start_ns(const struct eustall_ze_timing *timing);

/** The calls after which results are due, or before which they must be taken. */
extern const struct eustall_ze_call eustall_ze_timing_calls[];
