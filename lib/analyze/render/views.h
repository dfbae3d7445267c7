/* What the reports share in their use of the views. */
#pragma once

#include "render/report.h"

/**
 * Evaluate a view once, into a temporary table of the same name, which later statements then read
 * in its place. Views that are kept after it read that table too. Failures go to the store.
 *
 * The store's tables must not change afterwards.
 */
void eustall_view_keep(struct eustall_store *store, const char *view);

/** Keep stream_totals, stream_loss, stream_names and totals, which nearly everything needs. */
void eustall_view_keep_streams(struct eustall_store *store);

/** Keep cause_totals and cause_line_totals. */
void eustall_view_keep_causes(struct eustall_store *store);

/** Keep unit_totals and outliers, unless there are too few streams for any to stand out. */
bool eustall_view_keep_outliers(struct eustall_store *store);

/**
 * The rows that belong to the rows of another query, in the same order, with their parent's key in
 * the first column. Walking both in step spares a statement for each parent.
 */
struct eustall_children {
	struct eustall_query *row;
	bool has_row;
};

static inline struct eustall_children eustall_children_start(struct eustall_query *query)
{
	return (struct eustall_children){ query, eustall_query_next(query) };
}

static inline bool eustall_children_has(const struct eustall_children *children, int64_t parent)
{
	return children->has_row && eustall_query_int(children->row, 0) == parent;
}

static inline void eustall_children_advance(struct eustall_children *children)
{
	children->has_row = eustall_query_next(children->row);
}

static inline void eustall_children_end(struct eustall_children *children)
{
	eustall_query_end(children->row);
}

/** A LIMIT for --top, or `otherwise` without it. -1 means no limit. */
static inline int64_t eustall_report_limit(const struct eustall_report_options *options,
					   int64_t otherwise)
{
	return options->top ? options->top : otherwise;
}

/* Rankings. Ties go by content, so that the order in which inputs were merged does not show. */
#define EUSTALL_IP_ORDER "ORDER BY samples DESC, address, offset, kind, short_kernel, location"
#define EUSTALL_KERNEL_ORDER "ORDER BY samples DESC, kind, kernel, kernel_id"
#define EUSTALL_FUNCTION_ORDER "ORDER BY samples DESC, kind, kernel, function, kernel_id"
#define EUSTALL_LINE_ORDER "ORDER BY samples DESC, kind, kernel, file, line, kernel_id"
#define EUSTALL_CAUSE_ORDER "ORDER BY stalls DESC, kernel, offset, reason, kernel_id"
#define EUSTALL_CAUSE_LINE_ORDER "ORDER BY stalls DESC, kernel, file, line, reason, kernel_id"

/** An SQL expression that gives an integer column as 0x and hexadecimal digits, or NULL. */
#define EUSTALL_SQL_HEX(column) "iif(" column " IS NULL, NULL, printf('0x%x', " column "))"
