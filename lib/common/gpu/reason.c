#include "gpu/reason.h"

const struct eustall_reason_info eustall_reasons[EUSTALL_REASON_COUNT] = {
	[EUSTALL_REASON_ACTIVE] = { "active", "executing, not a stall",
				    "execute fewer instructions" },
	[EUSTALL_REASON_SBID] = { "sbid", "waiting for a load or long operation",
				  "find what is waited for, and issue it earlier or less often" },
	[EUSTALL_REASON_SEND] = { "send", "the path for memory messages was busy",
				  "use fewer and wider accesses, and fewer atomics" },
	[EUSTALL_REASON_DIST_ACC] = { "dist_acc", "waiting for an arithmetic result",
				      "unroll, or interleave independent work" },
	[EUSTALL_REASON_PIPESTALL] = { "pipestall", "the arithmetic pipe was busy",
				       "use cheaper math, or a better mix of pipes" },
	[EUSTALL_REASON_SYNC] = { "sync", "waiting at a barrier",
				  "use fewer barriers, even out the work, or shrink the groups" },
	[EUSTALL_REASON_CONTROL] = { "control", "waiting for the branch unit",
				     "branch less, and more uniformly" },
	[EUSTALL_REASON_INST_FETCH] = { "inst_fetch", "waiting for the instruction cache",
					"shrink the code: unroll and inline less" },
	[EUSTALL_REASON_PS_DEP] = { "ps_dep", "waiting for pixel ordering",
				    "overlap fewer order-dependent pixels" },
	[EUSTALL_REASON_OTHER] = { "other", "any other stall", "read the disassembly" },
};
