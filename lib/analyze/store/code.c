#include "store/code.h"

#include "store/connection.h"
#include "store/detail.h"

#define COPY_QUANTITY(name, ...) .name = kernel->name,

union eustall_quantity_values
eustall_kernel_quantities(const struct eustall_kernel_total_row *kernel)
{
	return (union eustall_quantity_values){ EUSTALL_QUANTITIES(COPY_QUANTITY) };
}

struct eustall_error *eustall_store_visit_samples(struct eustall_store *store,
						  eustall_sample_visitor *visit, void *context)
{
	const struct eustall_samples *samples = &store->samples;
	for (size_t i = 0; i < samples->streams.count; i++) {
		const struct eustall_stream_samples *stream = &samples->streams.items[i];
		struct eustall_sample_row sample = { .stream = stream->stream };
		uint32_t index;
		for (size_t position = 0;
		     eustall_samples_next(samples, stream, &position, &index, &sample.sums);) {
			struct eustall_location_row location =
				eustall_samples_location(samples, index);
			sample.location = location.id;
			EUSTALL_TRY(visit(context, &location, &sample));
		}
	}
	return NULL;
}

bool eustall_store_is_detailed(const struct eustall_store *store, int64_t kernel)
{
	return store->detail_groups.items[kernel].is_detailed;
}

struct eustall_buffer eustall_store_detail(const struct eustall_store *store,
					   enum eustall_location_kind kind, int64_t kernel)
{
	size_t kernel_end = store->detail_groups.count - EUSTALL_LOCATION_KINDS;
	size_t group = kind == EUSTALL_LOCATION_CODE ? (size_t)kernel : kernel_end + kind;
	if (!store->detail.size || (kind == EUSTALL_LOCATION_CODE && group >= kernel_end))
		return (struct eustall_buffer){ 0 };
	size_t start = group ? store->detail_groups.items[group - 1].end : 0;
	return (struct eustall_buffer){ store->detail.data + start,
					store->detail_groups.items[group].end - start };
}

struct eustall_error *eustall_store_visit_listing(struct eustall_store *store, int64_t kernel,
						  bool needs_text, eustall_position_visitor *visit,
						  void *context)
{
	bool was_visited = false;
	EUSTALL_TRY(store->lister.list(store->lister.context, kernel, needs_text, visit, context,
				       &was_visited));
	if (was_visited)
		return eustall_store_check(store);
	EUSTALL_FOR_EACH(
		row,
		(const struct eustall_position_row *)eustall_store_select_often(
			store, eustall_position_type(),
			"SELECT offset, 0 AS depth, size_bytes, text, function, file, line, column FROM"
			" instructions WHERE kernel = :kernel UNION ALL SELECT offset, depth, NULL, NULL, function,"
			" file, line, column FROM inlined_calls WHERE kernel = :kernel AND depth > 0 ORDER BY 1, 2",
			EUSTALL_WITH(.kernel = kernel)))
		EUSTALL_TRY(visit(context, row));
	return eustall_store_check(store);
}

const struct eustall_payload_part_row *eustall_select_payload(struct eustall_store *store,
							      int64_t kernel)
{
	eustall_store_fail(store, store->lister.store_payload(store->lister.context, kernel));
	return eustall_store_select_often(
		store, eustall_payload_part_type(),
		"SELECT * FROM payload_parts WHERE kernel = :kernel ORDER BY offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_wait_row *eustall_select_given_waits(struct eustall_store *store,
							  int64_t kernel)
{
	return eustall_store_select_often(
		store, eustall_wait_type(),
		"SELECT offset, cause_offset FROM waits WHERE kernel = :kernel AND reason = 'sbid' ORDER BY 1, 2",
		EUSTALL_WITH(.kernel = kernel));
}

void eustall_store_begin_analysis(struct eustall_store *store)
{
	eustall_store_run(store, "SAVEPOINT analysis", NULL);
}

void eustall_store_end_analysis(struct eustall_store *store)
{
	eustall_store_run(store, "RELEASE analysis", NULL);
}

void eustall_store_conclude_listings(struct eustall_store *store)
{
	store->lister.conclude(store->lister.context);
}

const struct eustall_kernel_row *eustall_select_kernels(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_kernel_type(),
				    "SELECT * FROM kernels ORDER BY id", NULL);
}

struct eustall_kernel_row eustall_store_kernel(struct eustall_store *store, int64_t kernel)
{
	struct eustall_kernel_row row;
	eustall_store_fetch(store, eustall_kernel_type(),
			    "SELECT * FROM kernels WHERE id = :kernel",
			    EUSTALL_WITH(.kernel = kernel), &row);
	return row;
}

const struct eustall_file_row *eustall_select_file(struct eustall_store *store, int64_t file)
{
	return eustall_store_select(store, eustall_file_type(),
				    "SELECT * FROM files WHERE id = :file",
				    EUSTALL_WITH(.file = file));
}

const struct eustall_file_row *eustall_select_file_name(struct eustall_store *store, int64_t file)
{
	return eustall_store_select_often(store, eustall_file_type(),
					  "SELECT id, path, is_library FROM files WHERE id = :file",
					  EUSTALL_WITH(.file = file));
}

const struct eustall_function_row *eustall_select_function(struct eustall_store *store,
							   int64_t function)
{
	return eustall_store_select_often(store, eustall_function_type(),
					  "SELECT * FROM functions WHERE id = :id",
					  EUSTALL_WITH(.id = function));
}

int64_t eustall_store_find_file(struct eustall_store *store, const char *path)
{
#define LAST_NAME "substr(path, length(rtrim(path, replace(path, '/', ''))) + 1)"
	eustall_store_run(
		store, "CREATE INDEX IF NOT EXISTS files_by_name ON files (" LAST_NAME ")", NULL);
	return eustall_store_run(
		store,
		"SELECT id FROM files WHERE path = ifnull((SELECT path FROM files WHERE path = :text), (SELECT "
		"iif(count(DISTINCT path) = 1, path, NULL) FROM files WHERE " LAST_NAME
		" = :more_text))"
		" ORDER BY text IS NULL, digest = ''",
		EUSTALL_WITH(.text = path, .more_text = basename(path)));
}

const struct eustall_file_row *eustall_select_paths(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_file_type(),
		"SELECT path FROM files UNION ALL SELECT frames FROM call_stacks", NULL);
}

bool eustall_store_is_generated(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_run(
		       store,
		       "SELECT 1 FROM main.owned_notices WHERE kernel = :kernel AND kind = 'lines_generated'",
		       EUSTALL_WITH(.kernel = kernel)) == 1;
}

bool eustall_store_has_named_kernels(struct eustall_store *store)
{
	return eustall_store_run(store,
				 "SELECT count(*) FROM traces WHERE tool IN ('unitrace', 'iaprof')",
				 NULL) > 0;
}

int64_t eustall_store_earliest_run_ns(struct eustall_store *store)
{
	return eustall_store_run(
		store, "SELECT min(ifnull(started_unix_ns, file_unix_ns)) FROM traces", NULL);
}

const struct eustall_file_row *eustall_select_files_without_text(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_file_type(),
				    "SELECT id, path FROM files WHERE text IS NULL", NULL);
}

const struct eustall_kernel_total_row *eustall_select_kernel_totals(struct eustall_store *store,
								    enum eustall_location_kind kind,
								    int64_t limit)
{
	return eustall_store_select(
		store, eustall_kernel_total_type(),
		"SELECT kernels.*, kind, $counts FROM kernel_totals LEFT JOIN kernels ON id = "
		"kernel_id WHERE kind = ifnull(:kind, kind)"
		" ORDER BY samples DESC, kind, kernel, kernel_id LIMIT :limit",
		EUSTALL_WITH(.kind = eustall_location_kinds[kind], .limit = limit));
}

const struct eustall_kernel_total_row *eustall_select_kernel_total(struct eustall_store *store,
								   int64_t kernel)
{
	return eustall_store_select_often(
		store, eustall_kernel_total_type(),
		"SELECT kernels.*, kind, $counts FROM kernel_totals JOIN kernels ON id = kernel_id"
		" WHERE kernel_id = :kernel",
		EUSTALL_WITH(.kernel = kernel));
}

void eustall_store_set_resources(struct eustall_store *store,
				 const struct eustall_kernel_total_row *kernel)
{
	eustall_store_run_on(
		store,
		"UPDATE kernels SET registers = :registers, spill_bytes = :spill_bytes,"
		" threads_per_eu = :threads_per_eu WHERE id = :id",
		eustall_kernel_total_type(), kernel);
}

const struct eustall_origin_row *eustall_select_origins(struct eustall_store *store)
{
	return eustall_store_select(store, eustall_origin_type(), "SELECT * FROM recording_names",
				    NULL);
}

const struct eustall_time_slice_row *eustall_select_slice_samples(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_time_slice_type(),
		"SELECT stream, start_ns, end_ns, address, k.id AS kernel_id, k.name AS kernel, "
		"l.offset, $counts FROM slice_samples JOIN locations AS l ON l.id = location LEFT "
		"JOIN kernels AS k ON k.id = l.kernel ORDER BY stream, start_ns, samples DESC, "
		"address, location",
		NULL);
}

const struct eustall_time_slice_row *eustall_select_busiest_kernels(struct eustall_store *store)
{
	return eustall_store_select(
		store, eustall_time_slice_type(),
		"SELECT stream, start_ns, end_ns, label AS kernel FROM (SELECT stream, start_ns, end_ns, kernel, max(samples)"
		" FROM timeline GROUP BY stream, start_ns) JOIN kernels ON id = kernel ORDER BY stream, start_ns",
		NULL);
}
