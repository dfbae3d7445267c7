#include "store/enums.h"

const char *const eustall_location_kinds[] = {
	[EUSTALL_LOCATION_CODE] = "code",
	[EUSTALL_LOCATION_UNKNOWN] = "unknown",
	[EUSTALL_LOCATION_AMBIGUOUS] = "ambiguous",
};

const char *const eustall_limits[] = {
	[EUSTALL_LIMIT_LAUNCH] = "launch",	 [EUSTALL_LIMIT_LOCAL_MEMORY] = "local_memory",
	[EUSTALL_LIMIT_REGISTERS] = "registers", [EUSTALL_LIMIT_GROUP_SIZE] = "group_size",
	[EUSTALL_LIMIT_BARRIERS] = "barriers",
};

const char *const eustall_measures[] = {
	[EUSTALL_REASON_ACTIVE] = "active",	  [EUSTALL_REASON_SBID] = "sbid",
	[EUSTALL_REASON_SEND] = "send",		  [EUSTALL_REASON_DIST_ACC] = "dist_acc",
	[EUSTALL_REASON_PIPESTALL] = "pipestall", [EUSTALL_REASON_SYNC] = "sync",
	[EUSTALL_REASON_CONTROL] = "control",	  [EUSTALL_REASON_INST_FETCH] = "inst_fetch",
	[EUSTALL_REASON_PS_DEP] = "ps_dep",	  [EUSTALL_REASON_OTHER] = "other",
	[EUSTALL_MEASURE_LOAD] = "load",
};

const char *const eustall_loss_causes[] = {
	[EUSTALL_LOSS_OVERFLOW] = "overflow",	  [EUSTALL_LOSS_RESET] = "reset",
	[EUSTALL_LOSS_BACKLOG] = "backlog",	  [EUSTALL_LOSS_DAMAGE] = "damage",
	[EUSTALL_LOSS_TRUNCATION] = "truncation", [EUSTALL_LOSS_RESTART] = "restart",
	[EUSTALL_LOSS_SUSPECT] = "suspect",
};

const char *const eustall_payload_part_kinds[] = {
	[EUSTALL_PARAMETER_OTHER] = "other",
	[EUSTALL_PARAMETER_VALUE] = "value",
	[EUSTALL_PARAMETER_POINTER] = "pointer",
	[EUSTALL_PARAMETER_LOCAL_POINTER] = "local_pointer",
	[EUSTALL_PARAMETER_BUFFER_OFFSET] = "buffer_offset",
	[EUSTALL_PARAMETER_RUNTIME_POINTER] = "runtime_pointer",
	[EUSTALL_PARAMETER_PRIVATE_POINTER] = "private_pointer",
	[EUSTALL_PARAMETER_PAYLOAD_POINTER] = "payload_pointer",
	[EUSTALL_PARAMETER_GROUP_SIZE] = "group_size",
	[EUSTALL_PARAMETER_GROUP_COUNT] = "group_count",
	[EUSTALL_PARAMETER_GLOBAL_SIZE] = "global_size",
	[EUSTALL_PARAMETER_GLOBAL_OFFSET] = "global_offset",
	[EUSTALL_PARAMETER_DIMENSIONS] = "dimensions",
	[EUSTALL_PARAMETER_CONSTANTS_POINTER] = "constants_pointer",
};

const char *const eustall_event_kinds[] = {
	[EUSTALL_EVENT_HANG] = "hang",
	[EUSTALL_EVENT_INTERVAL] = "interval",
	[EUSTALL_EVENT_PAUSE] = "pause",
	[EUSTALL_EVENT_FREQUENCY] = "frequency",
	[EUSTALL_EVENT_OTHER_CLIENT] = "other_client",
	[EUSTALL_EVENT_EXIT] = "rank_exit",
	[EUSTALL_EVENT_DEADLINE] = "deadline",
	[EUSTALL_EVENT_UNSEEN_DISPLAY] = "unseen_display",
};
