/* All the accesses of a scope, counted by kind, as evidence for the cure of one. */
#pragma once

#include "judge/findings/remedies.h"

/* A scope's accesses to global memory. */
struct eustall_census {
	uint32_t loads, shared_loads, contiguous_loads, contiguous_stores, uniform;
	/** All lanes read along one row, which would be strided if the indices were swapped. */
	uint32_t uniform_rows;
	/** Those that are neither contiguous nor the same for all lanes. */
	uint32_t others;
	int64_t cost;
	/** Those to global or local memory that go elsewhere on each turn. */
	uint32_t moving_stores;
	/** Loaded data decides which lanes run them. */
	uint32_t guarded_stores;
	/** Of those that are directly in it and go to the culprit's memory, the one with the worst
	 * flaw. */
	const struct eustall_view_place *flawed_store;
	enum eustall_flaw store_flaw;
};

struct eustall_evidence {
	const struct eustall_subject *subject;
	const struct eustall_scope *scope;
	struct eustall_census census;
	int64_t stalls;
	/* The culprit's. */
	enum eustall_class class;
	const struct eustall_access *access;
};

static inline enum eustall_class eustall_class_of_stores(enum eustall_class class)
{
	return class >= EUSTALL_CLASS_LOCAL_LOAD ? EUSTALL_CLASS_LOCAL_STORE
						 : EUSTALL_CLASS_GLOBAL_STORE;
}

static inline bool eustall_is_contiguous(const struct eustall_access *access)
{
	return access->pattern == EUSTALL_PATTERN_CONTIGUOUS ||
	       access->pattern == EUSTALL_PATTERN_RECTANGLE ||
	       (access->pattern == EUSTALL_PATTERN_STRIDED &&
		access->neighbours_use_rest == EUSTALL_YES);
}

static inline bool eustall_is_less_intense(const struct eustall_summary *summary,
					   float flops_per_byte)
{
	return summary->flops <= flops_per_byte * (summary->loaded_bytes + summary->stored_bytes);
}

/** @param own_store The class of the stores to the culprit's memory. */
struct eustall_census eustall_take_census(const struct eustall_subject *subject,
					  const struct eustall_scope *scope,
					  enum eustall_class own_store);

/** Leaves the remedy as it is, unless the scope only passes over its data. */
void eustall_remedy_stream(const struct eustall_evidence *evidence, struct eustall_remedy *remedy);
