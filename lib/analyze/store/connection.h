/* The inside of a store, for the files of this folder. */
#pragma once

#include <sqlite3.h>

#include "base/array.h"
#include "store/held_launches.h"
#include "store/launches.h"
#include "store/picks.h"
#include "store/run.h"
#include "store/samples.h"
#include "store/write.h"

#define EUSTALL_APPLICATION_ID 0x45555354
#define EUSTALL_DATABASE_VERSION 3

struct eustall_detail_group {
	/** Of its sums. */
	size_t end;
	bool is_detailed;
};

struct eustall_store {
	sqlite3 *db;
	/** The first failure. Later statements do nothing. */
	struct eustall_error *error;
	/** Statements that run often, under the address of their text or of their table's name. */
	struct eustall_intern prepared_keys;
	EUSTALL_ARRAY(sqlite3_stmt *) prepared;
	/** The texts of rows that were fetched singly. */
	EUSTALL_ARRAY(char *) texts;

	struct eustall_samples samples;
	struct eustall_held_launches launches;
	struct eustall_pick_sums picks;
	/** The sums of the locations in the detail, packed by kernel and then by kind of address.
	 */
	struct eustall_buffer detail;
	EUSTALL_ARRAY(struct eustall_detail_group) detail_groups;
	struct eustall_lister lister;
	/** Whether some kernels may have lost all their samples. */
	bool has_lost_samples;
	/** Whether --device said all, and whether some GPUs are set apart. */
	bool counts_every_gpu, has_apart;
	/** The files with text of the listing that is being replaced. */
	EUSTALL_ARRAY(int64_t) carried_sources;
	struct eustall_overview_row overview;
	/** Which views of launches are kept. */
	bool has_launch_overview, has_launch_means, has_geometries, has_stack_totals;
	struct eustall_launch_overview_row launch_overview;
};

/** Remember a result code that is a failure. Returns whether all is well so far. */
bool eustall_store_note(struct eustall_store *store, int code);
/** The same for an error, which may be NULL and is taken. */
bool eustall_store_fail(struct eustall_store *store, struct eustall_error *error);

/*
 * In the text of a statement, the reasons' columns come from eustall_reasons:
 *
 *	$counts  samples, active, sbid, ...
 *	$sums    sum(samples) AS samples, sum(active) AS active, ...
 *
 * and :name stands for that field of the parameters.
 */
// clang-format off
EUSTALL_ROW(parameters,
	(int64_t, id) (int64_t, kernel) (int64_t, offset) (int64_t, file) (int64_t, limit)
	(int64_t, width_ns) (double, least) (const char *, text)
	(const char *, more_text) (const char *, kind) (bool, flag) (int64_t, weight))
// clang-format on
#define EUSTALL_WITH(...) (&(struct eustall_parameters_row){ __VA_ARGS__ })

/** Run any number of statements, which have no placeholders. */
bool eustall_store_script(struct eustall_store *store, const char *sql);

/**
 * Run a statement, whose text must last and is prepared only once. Returns the first column of its
 * first row, or EUSTALL_NULL. In all of these, `parameters` may be NULL.
 */
int64_t eustall_store_run(struct eustall_store *store, const char *sql,
			  const struct eustall_parameters_row *parameters);

/** The same, with the fields of any row for parameters. */
int64_t eustall_store_run_on(struct eustall_store *store, const char *sql,
			     const struct eustall_row_type *type, const void *row);

/** Each column must be a field. Fields that are no column are NULL. */
const void *eustall_store_select(struct eustall_store *store, const struct eustall_row_type *type,
				 const char *sql, const struct eustall_parameters_row *parameters);

/** The same for one that runs for each kernel. Its text must last, and is prepared only once. */
const void *eustall_store_select_often(struct eustall_store *store,
				       const struct eustall_row_type *type, const char *sql,
				       const struct eustall_parameters_row *parameters);

/** The first row of such a selection, whose texts last as long as the store, or all NULL. */
void eustall_store_fetch(struct eustall_store *store, const struct eustall_row_type *type,
			 const char *sql, const struct eustall_parameters_row *parameters,
			 void *ret);

/**
 * Evaluate a view once, into a temporary table of the same name, which later statements then read
 * in its place. So do the views that are kept after it. Only for a sealed store.
 */
void eustall_store_keep(struct eustall_store *store, const char *view);

/** The sum of enum eustall_listing_quality, for a kernel of the main or an attached database. */
#define EUSTALL_QUALITY_OF(schema, kernel)                                            \
	"EXISTS (SELECT 1 FROM " schema ".instructions WHERE kernel = " kernel ")"    \
	" + 2 * EXISTS (SELECT 1 FROM " schema ".instructions WHERE kernel = " kernel \
	" AND line > 0)"                                                              \
	" + 4 * EXISTS (SELECT 1 FROM " schema ".instructions WHERE kernel = " kernel \
	" AND text NOT NULL)"

/** Give each kernel its label. */
struct eustall_error *eustall_store_label_kernels(struct eustall_store *store);
struct eustall_error *eustall_store_label_variants(struct eustall_store *store);
/**
 * Set `matches` for the ids of the kernels that --kernel means, and remove the launches of others.
 * If there is none, leave a notice with the nearest labels.
 */
void eustall_store_match_kernels(struct eustall_store *store, const char *glob, bool *matches);

/** Let the overview be read. */
void eustall_store_summarize(struct eustall_store *store);

/** The error for a result code of any connection. */
struct eustall_error *eustall_store_describe_failure(sqlite3 *db, int code);

/** For a trace of an attached database of version 2, which has no column to say so. */
bool eustall_store_input_lacks_launches(struct eustall_store *store, int64_t trace);

/** Keep the view `geometries`, with an index by kernel. */
void eustall_store_keep_geometries(struct eustall_store *store);

/** For a row of `kernels` with one of `kernel_launches`, or none. Shaders can run unobserved. */
#define EUSTALL_LAUNCHES_OF_KERNEL \
	"ifnull(launches, iif(stage IS NULL OR kernels.identity IN (SELECT identity FROM launched_kernels), 0, NULL))"
