#include "render/views.h"

void eustall_view_keep(struct eustall_store *store, const char *view)
{
	/* A view only sees its own schema, so its definition is run as a statement instead. */
	struct eustall_query *definition EUSTALL_AUTO(eustall_query_end) = eustall_query_start(
		store,
		"SELECT max('CREATE TEMP TABLE' || substr(sql, length('CREATE VIEW') + 1))"
		" FROM main.sqlite_schema"
		" WHERE name = ?1 AND ?1 NOT IN (SELECT name FROM temp.sqlite_schema)",
		"s", view);
	if (eustall_query_next(definition) && !eustall_query_is_null(definition, 0))
		eustall_store_run(store, eustall_query_text(definition, 0), "");
}

void eustall_view_keep_streams(struct eustall_store *store)
{
	eustall_view_keep(store, "stream_totals");
	eustall_view_keep(store, "stream_loss");
	eustall_view_keep(store, "stream_names");
	eustall_view_keep(store, "totals");
}

void eustall_view_keep_causes(struct eustall_store *store)
{
	eustall_view_keep(store, "cause_counts");
	eustall_view_keep(store, "cause_totals");
	eustall_view_keep(store, "cause_line_totals");
}

bool eustall_view_keep_outliers(struct eustall_store *store)
{
	if (eustall_store_run(store, "SELECT count(*) FROM streams", "") < 3)
		return false;
	eustall_view_keep(store, "unit_totals");
	eustall_view_keep(store, "outliers");
	return true;
}
