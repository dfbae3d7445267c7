#include "store/explanation.h"

#include "store/connection.h"

void eustall_store_begin_explanation(struct eustall_store *store)
{
	eustall_store_script(store, "BEGIN");
}

void eustall_store_end_explanation(struct eustall_store *store)
{
	eustall_store_script(store, "COMMIT");
}

bool eustall_store_has_detail(struct eustall_store *store, int64_t kernel)
{
	return eustall_store_run(store, "SELECT 1 FROM locations WHERE kernel = :kernel",
				 EUSTALL_WITH(.kernel = kernel)) == 1;
}

const struct eustall_executed_row *eustall_select_executed(struct eustall_store *store,
							   int64_t kernel)
{
	return eustall_store_select(
		store, eustall_executed_type(),
		"SELECT offset, text, (SELECT sum(active) FROM locations AS l CROSS JOIN samples ON "
		"location = id WHERE l.kernel = :kernel AND l.offset = i.offset) AS active_samples FROM "
		"instructions AS i WHERE kernel = :kernel AND text NOT NULL AND offset BETWEEN 0 AND "
		"4294967295 ORDER BY offset",
		EUSTALL_WITH(.kernel = kernel));
}

const struct eustall_weighed_wait_row *eustall_select_waits(struct eustall_store *store,
							    int64_t kernel)
{
	return eustall_store_select(
		store, eustall_weighed_wait_type(),
		"SELECT * FROM waits WHERE kernel = :kernel ORDER BY offset, reason, cause_offset",
		EUSTALL_WITH(.kernel = kernel));
}

void eustall_store_weigh_wait(struct eustall_store *store,
			      const struct eustall_weighed_wait_row *wait)
{
	eustall_store_run(store,
			  "UPDATE waits SET for_sources = :flag, weight = :weight WHERE kernel = "
			  ":kernel AND offset = :offset AND reason = :text AND cause_offset = :id",
			  EUSTALL_WITH(.flag = wait->for_sources, .weight = wait->weight,
				       .kernel = wait->kernel, .offset = wait->offset,
				       .text = wait->reason, .id = wait->cause_offset));
}
