/* The scripted GPU and driver, as play() drives and questions them. */
#pragma once

#include "device/device.h"
#include "schedule.h"

#define OLD_WORDS "private words...."
#define OLD_INTEGER 0x5a

enum fate {
	/** Dropped, discarded, or never sampled. */
	LOST,
	UNREAD,
	DELIVERED,
};

struct true_record {
	int64_t made_ns;
	enum fate fate;
	/** An index into the tile's reads. */
	size_t read;
};

struct true_read {
	int64_t time_ns;
	uint64_t real;
	uint64_t old;
	/** Of the old records, those with samples. */
	uint64_t replayed;
	bool is_counted;
};

struct truth {
	EUSTALL_ARRAY(struct true_record) records;
	/** Those with records. */
	EUSTALL_ARRAY(struct true_read) reads;
	uint64_t read_calls;
	int restarts;
};

struct gpu {
	struct eustall_device device;
	int64_t now_ns;
	/* What the steps have come to. */
	bool is_paused;
	bool is_over;
	int64_t stalled_until_ns;
	int64_t launched_ns;
	int64_t work_end_ns;
	struct truth truths[MAX_TILES];
};

extern struct gpu gpu;

/** @param on_tick Called after each millisecond. */
void gpu_init(const struct schedule *schedule, void (*on_tick)(void));
void gpu_deinit(void);
void gpu_advance(int64_t until_ns);
/** @param fd That of a stream. */
bool gpu_is_ready(int fd);
