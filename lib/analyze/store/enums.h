/* The enumerations in rows, with the names that SQL and reports have for them. See store/row.h. */
#pragma once

#include "gpu/payload.h"
#include "gpu/reason.h"
#include "trace/loss.h"
#include "trace/trace.h"

enum eustall_location_kind {
	EUSTALL_LOCATION_CODE,
	EUSTALL_LOCATION_UNKNOWN,
	EUSTALL_LOCATION_AMBIGUOUS,
	EUSTALL_LOCATION_KINDS
};

/** What keeps a launch from filling the GPU. */
enum eustall_limit {
	EUSTALL_LIMIT_LAUNCH,
	EUSTALL_LIMIT_LOCAL_MEMORY,
	EUSTALL_LIMIT_REGISTERS,
	EUSTALL_LIMIT_GROUP_SIZE,
	EUSTALL_LIMIT_BARRIERS,
	EUSTALL_LIMIT_NONE
};

/** What a host or a GPU can stand out in. The values before these are the shares of the reasons. */
enum eustall_measure {
	EUSTALL_MEASURE_ACTIVE = EUSTALL_REASON_ACTIVE,
	EUSTALL_MEASURE_LOAD = EUSTALL_REASON_COUNT,
	EUSTALL_MEASURES
};

extern const char *const eustall_location_kinds[EUSTALL_LOCATION_KINDS + 1];
extern const char *const eustall_limits[EUSTALL_LIMIT_NONE + 1];
extern const char *const eustall_measures[EUSTALL_MEASURES + 1];
extern const char *const eustall_loss_causes[EUSTALL_LOSS_CAUSES + 1];
extern const char *const eustall_payload_part_kinds[EUSTALL_PARAMETER_KIND_COUNT + 1];
/** Only the kinds that the table `events` holds have a name. */
extern const char *const eustall_event_kinds[EUSTALL_EVENT_KIND_END + 1];
