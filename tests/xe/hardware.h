/* A model of the hardware alone: registers, rings and a workload. */
#pragma once

#include "stubs.h"
#include "truth.h"

/** Describe the GPU that XE_GPU names. */
void hardware_init(struct xe_device *xe, int64_t start_ns);
/** The time up to which the hardware has run. */
int64_t hardware_now_ns(void);
void hardware_run_until(int64_t time_ns);
/** Returns when the order will have been carried out. README.md lists the orders. */
int64_t hardware_order(const char *text);
/** For how long it has worked so far, in cycles of the reference clock. */
long hardware_busy_cycles(void);
/** Call for everything that the driver hands to a process. */
void hardware_note_copy(const void *from, size_t size_bytes);
