/* Private to this folder: the parts of traces.filter, which come in the order of this struct. */
#pragma once

#include "base/chars.h"

struct eustall_filter {
	/** --time and --exclude-drops. */
	struct eustall_chars reads;
	struct eustall_chars devices;
	struct eustall_chars kernels;
	bool excludes_drops;
};

/** @param text May be NULL. */
static inline struct eustall_filter eustall_filter_split(const char *text)
{
	struct eustall_chars all = eustall_chars_of(text ?: "");
	/* A glob can hold anything, so it is taken off first. */
	struct eustall_chars rest = eustall_chars_before(all, "--kernel ");
	struct eustall_filter filter = { .reads = eustall_chars_before(rest, "--device "),
					 .kernels = { rest.end, all.end } };
	filter.devices = (struct eustall_chars){ filter.reads.end, rest.end };
	eustall_chars_drop(&filter.reads, " ");
	eustall_chars_drop(&filter.devices, " ");
	filter.excludes_drops = eustall_chars_find(filter.reads, "--exclude-drops");
	return filter;
}
