/* The recorder's end of the alarm, which a process raises if it has no ring; see hook/protocol.h.
 */
#pragma once

#include <stdbool.h>

/** Where the system has no such memory, `mapping` is NULL and `id` is -1. */
struct eustall_alarm {
	int id;
	void *mapping;
};

/** The memory goes away with the recorder, even if that is killed. */
struct eustall_alarm eustall_alarm_create(void);
bool eustall_alarm_is_raised(const struct eustall_alarm *alarm);
void eustall_alarm_deinit(struct eustall_alarm *alarm);
