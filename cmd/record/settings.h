/* What `eustall record` was asked to do, and its exit statuses. */
#pragma once

#include "command.h"

enum record_status {
	STATUS_STOPPED_AT_DROP = 3,
	STATUS_RECORDER_FAILED = 125,
	STATUS_CANNOT_RUN = 126,
	STATUS_NOT_FOUND = 127,
};

enum on_drop {
	ON_DROP_ADAPT,
	ON_DROP_CONTINUE,
	ON_DROP_STOP,
};

#define DELAY_UNTIL_ENABLED (-1)

struct piece_limit {
	uint64_t size_bytes;
	int64_t age_ns;
};

struct record_settings {
	/** With its placeholders expanded, once the options have been checked. */
	const char *output;
	bool force;
	struct option_list devices;
	struct option_list gts;
	int64_t rate_cycles;
	int64_t duration_ns;
	const char *note;
	int64_t interval_ns;
	enum on_drop on_drop;
	bool no_symbols;
	bool embed_source;
	bool no_launches;
	bool no_arguments;
	bool call_graph;
	bool gpu_time;
	int64_t delay_ns;
	/** "CTL" or "CTL,ACK". */
	const char *control;
	struct piece_limit piece;
	int64_t max_pieces;
	/** Ends with NULL. */
	char **command;
	int command_count;
};

static inline bool splits_output(const struct record_settings *settings)
{
	return settings->piece.size_bytes || settings->piece.age_ns;
}
