/* Giving the simulated GPUs work from any process, such as the recorded command. */
#pragma once

/**
 * Run @steps_json (one step or a list, as in a scenario's workload) on every GT that has a stream.
 *
 * With @wait non-zero, returns once the records are in the rings, or the streams are closed.
 * The driver's worker may not have seen them yet. Without any stream, returns at once.
 *
 * A program finds this function in the preloaded simulator with dlsym(RTLD_DEFAULT, ...).
 */
__attribute__((visibility("default"))) void eustall_sim_submit(const char *steps_json, int wait);
