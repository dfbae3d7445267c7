/* What `eustall info` shows: the GPUs of a machine, or those of a trace and what else it holds. */
#pragma once

#include <stdio.h>

#include "base/text.h"
#include "trace/reader.h"

/** The pointers in these structs are borrowed. */
struct eustall_info_gt {
	const struct eustall_gt *gt;
	/** NULL, or why its stream cannot be opened now. In a trace: why it failed. */
	const char *why_not;
	/* Only for a trace. */
	uint32_t stream;
	uint32_t rate_cycles;
	uint64_t records;
	/** NULL unless it differs from that at the start. */
	const struct eustall_topology *final_topology;
};

struct eustall_info_device {
	const struct eustall_gt *identity;
	/** NULL in a trace. */
	const char *node_path;
	/** NULL if it can sample. */
	const char *why_not;
	const uint32_t *rates_cycles;
	size_t rate_count;
	EUSTALL_ARRAY(struct eustall_info_gt) gts;
};

/** Zero-initialise. */
struct eustall_info {
	EUSTALL_ARRAY(struct eustall_info_device) devices;
	/* Only for a trace. Nothing damaged is counted. */
	const struct eustall_trace *trace;
	const char *path;
	uint64_t records;
	size_t modules;
	size_t sources;
	/** Stretches of the file that could not be read. */
	size_t damaged_parts;
};

/** Read and check every part of the trace, which must outlive `info`. */
struct eustall_error *eustall_info_from_trace(const struct eustall_trace *trace, const char *path,
					      struct eustall_info *info);
void eustall_info_deinit(struct eustall_info *info);

static inline bool eustall_info_is_whole(const struct eustall_info *info)
{
	return info->trace->finished && !info->damaged_parts;
}

/** The start of the run, as in 2026-01-31T09:30:00Z. Empty if unknown. */
struct eustall_number eustall_info_started(const struct eustall_run *run);

/* Checking `out` is left to the caller. */
void eustall_info_print_text(const struct eustall_info *info, FILE *out);
struct eustall_error *eustall_info_print_json(const struct eustall_info *info, FILE *out);
