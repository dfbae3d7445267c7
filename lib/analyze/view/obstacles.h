/* What reports call the reasons why a pattern or a launch's work is unknown. */
#pragma once

#include "isa/replay.h"

struct eustall_obstacle_words {
	/** For JSON and SQL, where it is a contract. */
	const char *name;
	/** It follows "is unknown, because". */
	const char *reason;
};

/** Both are NULL for EUSTALL_NO_OBSTACLE. */
extern const struct eustall_obstacle_words eustall_obstacles[EUSTALL_OBSTACLE_COUNT];
