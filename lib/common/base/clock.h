#pragma once

#include <stdint.h>
#include <time.h>

#define EUSTALL_MS INT64_C(1000000)
#define EUSTALL_SECOND INT64_C(1000000000)

static inline int64_t eustall_clock_ns(clockid_t clock)
{
	struct timespec now;
	clock_gettime(clock, &now);
	return now.tv_sec * EUSTALL_SECOND + now.tv_nsec;
}

static inline int64_t eustall_now_ns(void)
{
	return eustall_clock_ns(CLOCK_MONOTONIC);
}

static inline double eustall_seconds(int64_t time_ns)
{
	return (double)time_ns / (double)EUSTALL_SECOND;
}
