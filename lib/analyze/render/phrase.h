#pragma once

#include "judge/phrase.h"
#include "store/store.h"

/** The column with thousands separated, or "unknown" for NULL. */
static inline struct eustall_number eustall_phrase_count(struct eustall_query *row, int column)
{
	if (eustall_query_is_null(row, column))
		return (struct eustall_number){ "unknown" };
	return eustall_format_count((uint64_t)eustall_query_int(row, column));
}
