#include "store/launches.h"

#include "store/connection.h"

/* Reports ask for each kernel, so a view is evaluated once and gets an index. */
static void keep_indexed(struct eustall_store *store, bool *is_kept, const char *view,
			 const char *index_sql)
{
	if (*is_kept)
		return;
	*is_kept = true;
	eustall_store_keep(store, view);
	eustall_store_script(store, index_sql);
}

const struct eustall_launch_overview_row *eustall_store_launch_overview(struct eustall_store *store)
{
	if (store->has_launch_overview)
		return &store->launch_overview;
	keep_indexed(store, &store->has_launch_overview, "kernel_launches",
		     "CREATE INDEX temp.launches_by_kernel ON kernel_launches (kernel_id)");
	eustall_store_fetch(
		store, eustall_launch_overview_type(),
		"SELECT (SELECT max(launches_known) FROM traces) AS are_known, EXISTS (SELECT 1 FROM launches WHERE stack NOT NULL) AS has_stacks,"
		" EXISTS (SELECT 1 FROM launches JOIN call_stacks AS c ON c.id = stack WHERE site_function NOT NULL) AS has_calls,"
		" ifnull(sum(launches) FILTER (WHERE draws NOT NULL), 0) AS draws,"
		" EXISTS (SELECT 1 FROM launches JOIN call_stacks AS c ON c.id = stack WHERE range_name NOT NULL) AS has_ranges,"
		" (SELECT max(launches_missing) FROM traces) AS may_be_short,"
		" ifnull(sum(launches), 0) AS launches, count(*) AS kernels, count(*) - count(kernel_id) AS unsampled_kernels,"
		" sum(timed_launches) AS timed_launches FROM kernel_launches",
		NULL, &store->launch_overview);
	return &store->launch_overview;
}

struct eustall_kernel_launch_row eustall_store_kernel_launches(struct eustall_store *store,
							       int64_t kernel)
{
	if (!eustall_store_launch_overview(store)->are_known)
		return eustall_kernel_launch_null();
	const struct eustall_kernel_launch_row *row EUSTALL_AUTO(eustall_rows_end) =
		eustall_store_select_often(
			store, eustall_kernel_launch_type(),
			"SELECT kernel_id, " EUSTALL_LAUNCHES_OF_KERNEL
			" AS launches, draws, timed_launches, gpu_ns, o.samples"
			" FROM observed_samples AS o JOIN kernels ON id = o.kernel_id"
			" LEFT JOIN kernel_launches USING (kernel_id) WHERE o.kernel_id = :kernel",
			EUSTALL_WITH(.kernel = kernel));
	return eustall_rows_next(row) ? *row : eustall_kernel_launch_null();
}

double eustall_store_samples_per_launch(struct eustall_store *store,
					const struct eustall_kernel_launch_row *kernel)
{
	if (eustall_kernel_uses(kernel) <= 0 || eustall_store_launch_overview(store)->may_be_short)
		return NAN;
	return eustall_or_nan(kernel->samples) / (double)eustall_kernel_uses(kernel);
}

struct eustall_launch_mean_row eustall_store_launch_mean(struct eustall_store *store,
							 int64_t kernel)
{
	if (eustall_store_launch_overview(store)->timed_launches <= 0)
		return eustall_launch_mean_null();
	keep_indexed(store, &store->has_launch_means, "launch_means",
		     "CREATE INDEX temp.means_by_kernel ON launch_means (kernel_id)");
	const struct eustall_launch_mean_row *row EUSTALL_AUTO(eustall_rows_end) =
		eustall_store_select_often(
			store, eustall_launch_mean_type(),
			"SELECT gpu_ns, pci_id, on_one_tile FROM launch_means WHERE kernel_id = :kernel",
			EUSTALL_WITH(.kernel = kernel));
	return eustall_rows_next(row) ? *row : eustall_launch_mean_null();
}

const struct eustall_kernel_launch_row *
eustall_select_unsampled_kernels(struct eustall_store *store)
{
	eustall_store_launch_overview(store);
	return eustall_store_select(
		store, eustall_kernel_launch_type(),
		"SELECT name, short_name || iif(namesakes > 1, '#' || substr(identity, 1, 4), '') AS short_name, launches, draws, timed_launches, gpu_ns, identity"
		" FROM (SELECT l.*, identity, count(*) OVER (PARTITION BY l.short_name) AS namesakes FROM kernel_launches AS l"
		" JOIN launched_kernels ON id = launched_kernel) WHERE kernel_id IS NULL"
		" ORDER BY ifnull(draws, launches) DESC, name",
		NULL);
}

const struct eustall_kernel_launch_row *
eustall_select_unlaunched_kernels(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_kernel_launch_type(),
		"SELECT id AS kernel_id, name, label AS short_name, sum(samples) AS samples FROM unlaunched_samples"
		" JOIN kernels USING (identity) GROUP BY id ORDER BY sum(samples) DESC, name",
		NULL);
}

void eustall_store_keep_geometries(struct eustall_store *store)
{
	keep_indexed(
		store, &store->has_geometries, "geometries",
		"CREATE INDEX temp.geometries_by_shape ON geometries (kernel_id, size_x, size_y,"
		" size_z, count_x, count_y, count_z, local_memory_bytes)");
}

static const struct eustall_geometry_row *select_geometries(struct eustall_store *store,
							    int64_t kernel, const char *sql)
{
	if (!eustall_store_launch_overview(store)->launches)
		return NULL;
	eustall_store_keep_geometries(store);
	return eustall_store_select_often(store, eustall_geometry_type(), sql,
					  EUSTALL_WITH(.kernel = kernel));
}

#define GEOMETRIES " FROM geometries WHERE kernel_id = :kernel"
#define MOST_THREADS_FIRST                                        \
	" ORDER BY 1.0 * launches * threads DESC, launches DESC," \
	" size_x, size_y, size_z, count_x, count_y, count_z, local_memory_bytes"

const struct eustall_geometry_row *eustall_select_geometries(struct eustall_store *store,
							     int64_t kernel)
{
	return select_geometries(store, kernel, "SELECT *" GEOMETRIES MOST_THREADS_FIRST);
}

const struct eustall_geometry_row *eustall_select_main_geometry(struct eustall_store *store,
								int64_t kernel)
{
	return select_geometries(store, kernel,
				 "SELECT *" GEOMETRIES
				 " AND (launches_exact OR (SELECT count(*)" GEOMETRIES
				 ") = 1)" MOST_THREADS_FIRST " LIMIT 1");
}

const struct eustall_launcher_row *eustall_select_launchers(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_launcher_type(),
		"SELECT trace, pid, rank, pci_address, tile, launches FROM temp.launchers WHERE launches > 0"
		" ORDER BY trace, pid, rank, pci_address, tile",
		NULL);
}

bool eustall_store_input_lacks_launches(struct eustall_store *store, int64_t trace)
{
	return eustall_store_run(
		       store,
		       "SELECT 1 FROM input.traces WHERE id = :id AND launches_known AND (NOT complete OR id IN"
		       " (SELECT trace FROM input.owned_notices WHERE text LIKE 'Some launches are missing%'))",
		       EUSTALL_WITH(.id = trace)) == 1;
}

static const struct eustall_caller_row *
select_callers(struct eustall_store *store, const char *sql,
	       const struct eustall_parameters_row *parameters)
{
	keep_indexed(store, &store->has_stack_totals, "stack_totals",
		     "CREATE INDEX temp.stacks_by_kernel ON stack_totals (kernel_id)");
	return eustall_store_select_often(store, eustall_caller_type(), sql, parameters);
}

#define STACKS " FROM stack_totals LEFT JOIN call_stacks AS c ON c.id = stack"
#define SITE "site_function, site_file, site_line"
#define WHOLE_STACKS           \
	"SELECT frames, " SITE \
	", range_name, kernel_id, launches, draws, samples, estimated, shared_by" STACKS

/* A kernel's part is exact again where all of its stacks fall into one row, and none is missing. */
#define RANKED_BY(columns, condition)                                                                                                                        \
	"SELECT " columns                                                                                                                                    \
	", kernel_id, (SELECT label FROM kernels WHERE id = kernel_id) AS short_kernel, kernels, launches, draws, samples,"                                  \
	" estimated FROM (SELECT " columns                                                                                                                   \
	", first_value(kernel_id) OVER whole AS kernel_id, count(kernel_id) OVER whole AS kernels,"                                                          \
	" sum(launches) OVER whole AS launches, max(draws) OVER whole AS draws, sum(samples) OVER whole AS samples, max(estimated) OVER whole AS estimated," \
	" row_number() OVER whole AS position FROM (SELECT " columns                                                                                         \
	", kernel_id, sum(launches) AS launches, sum(draws) AS draws, sum(samples) AS samples,"                                                              \
	" max(estimated) AND kernel_id NOT NULL AND (count(*) OVER (PARTITION BY kernel_id) > 1 OR NOT launches_exact) AS estimated" STACKS                  \
		condition " GROUP BY " columns ", kernel_id)"                                                                                                \
	" WINDOW whole AS (PARTITION BY " columns                                                                                                            \
	" ORDER BY samples DESC, kernel_id NULLS LAST ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING))"                                            \
	" WHERE position = 1 AND kernels > 0 ORDER BY samples DESC, " columns " LIMIT :limit"

const struct eustall_caller_row *eustall_select_call_stacks(struct eustall_store *store,
							    int64_t limit)
{
	return select_callers(
		store,
		WHOLE_STACKS
		" WHERE kernel_id NOT NULL ORDER BY samples DESC, frames, kernel_id LIMIT :limit",
		EUSTALL_WITH(.limit = limit));
}

const struct eustall_caller_row *eustall_select_kernel_stacks(struct eustall_store *store,
							      int64_t kernel)
{
	return select_callers(
		store, WHOLE_STACKS " WHERE kernel_id = :kernel ORDER BY samples DESC, frames",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_caller_row *eustall_select_kernel_sites(struct eustall_store *store,
							     int64_t kernel)
{
	if (!eustall_store_launch_overview(store)->has_stacks)
		return NULL;
	return select_callers(store, RANKED_BY(SITE, " WHERE kernel_id = :kernel"),
			      EUSTALL_WITH(.kernel = kernel, .limit = EUSTALL_NO_LIMIT));
}

const struct eustall_caller_row *eustall_select_call_sites(struct eustall_store *store,
							   int64_t limit)
{
	return select_callers(store, RANKED_BY(SITE, ""), EUSTALL_WITH(.limit = limit));
}

const struct eustall_caller_row *eustall_select_range_totals(struct eustall_store *store,
							     int64_t limit)
{
	return select_callers(store, RANKED_BY("range_name", ""), EUSTALL_WITH(.limit = limit));
}

const struct eustall_named_launch_time_row *eustall_select_launch_times(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_named_launch_time_type(),
		"SELECT t.trace, pid, rank, tile, k.id AS kernel_id, ifnull(k.label, n.short_name) AS name, size_x, size_y, size_z, count_x, count_y, count_z,"
		" l.local_memory_bytes, " SITE
		", start_ns, end_ns, t.launches, t.gpu_ns, draws NOT NULL AS are_draws FROM launch_times AS t"
		" LEFT JOIN launches AS l ON l.id = launch LEFT JOIN launched_kernels AS n ON n.id = l.kernel"
		" LEFT JOIN kernels AS k USING (identity) LEFT JOIN call_stacks AS c ON c.id = stack"
		" WHERE t.launches > 0 ORDER BY t.trace, start_ns, launch",
		NULL);
}

const struct eustall_range_row *eustall_select_ranges(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_range_type(),
				    "SELECT * FROM ranges ORDER BY trace, start_ns, end_ns DESC",
				    NULL);
}
