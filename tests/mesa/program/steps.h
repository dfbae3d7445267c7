/* Each step's name in a script, and its function. */
#pragma once

#define STEPS(X)                                \
	X("instance", instance)                 \
	X("destroy-instance", destroy_instance) \
	X("device", device)                     \
	X("use-device", use_device)             \
	X("destroy-device", destroy_device)     \
	X("allocations", allocations)           \
	X("pipeline", pipeline)                 \
	X("statistics", statistics)             \
	X("cache", cache)                       \
	X("save-cache", save_cache)             \
	X("shaders", shaders)                   \
	X("name", name)                         \
	X("destroy", destroy)                   \
	X("commands", commands)                 \
	X("execute", execute)                   \
	X("reset", reset)                       \
	X("label", label)                       \
	X("end-label", end_label)               \
	X("queue-label", queue_label)           \
	X("end-queue-label", end_queue_label)   \
	X("submit", submit)                     \
	X("signal", signal)                     \
	X("bind", bind)                         \
	X("push", push)                         \
	X("dispatch", dispatch)                 \
	X("draw", draw)                         \
	X("transfer", transfer)                 \
	X("repeat", repeat)                     \
	X("threads", threads)                   \
	X("time-pipelines", time_pipelines)     \
	X("time-dispatches", time_dispatches)

#define DECLARE(name, function) void step_##function(const char *argument);
STEPS(DECLARE)
#undef DECLARE
