#include "gpu/reason.h"

const struct eustall_reason_info eustall_reasons[EUSTALL_REASON_COUNT] = {
	[EUSTALL_REASON_ACTIVE] = { "active", "executing, not a stall" },
	[EUSTALL_REASON_SBID] = { "sbid", "waiting for a load or long operation" },
	[EUSTALL_REASON_SEND] = { "send", "the path for memory messages was busy" },
	[EUSTALL_REASON_DIST_ACC] = { "dist_acc", "waiting for an arithmetic result" },
	[EUSTALL_REASON_PIPESTALL] = { "pipestall", "the arithmetic pipe was busy" },
	[EUSTALL_REASON_SYNC] = { "sync", "waiting at a barrier" },
	[EUSTALL_REASON_CONTROL] = { "control", "waiting for the branch unit" },
	[EUSTALL_REASON_INST_FETCH] = { "inst_fetch", "waiting for the instruction cache" },
	[EUSTALL_REASON_PS_DEP] = { "ps_dep", "waiting for pixel ordering" },
	[EUSTALL_REASON_OTHER] = { "other", "any other stall" },
};
