/* Private to this folder: the steps by which sealing decides which traces and streams count. */
#pragma once

#include "store/connection.h"

/** Remove the streams that --device does not mean, and note the filter. */
struct eustall_error *eustall_store_choose_devices(struct eustall_store *store,
						   const char *const *devices, size_t count);
/** Among the traces that hold one piece of a recording, remove those that cannot count. */
struct eustall_error *eustall_store_settle_rivals(struct eustall_store *store);
void eustall_store_renumber(struct eustall_store *store);
/** @param keeps_locations Whether the store will be saved. */
void eustall_store_set_apart(struct eustall_store *store, bool keeps_locations);
/** Give identities of their own to the builds that other tools' profiles have under one name. */
void eustall_store_identify_builds(struct eustall_store *store);

/** Its other rows stay as orphans, because finding them takes a pass over whole tables. */
void eustall_store_remove_trace(struct eustall_store *store, int64_t trace);
void eustall_store_remove_orphans(struct eustall_store *store);
/** Remove the streams that temp.leaving lists, or move their rows to the tables apart_*. */
void eustall_store_remove_leaving(struct eustall_store *store, bool sets_apart);

/* These fill only the id. */
const struct eustall_stream_row *eustall_select_leaving(struct eustall_store *store);
const struct eustall_stream_row *eustall_select_stream_ids(struct eustall_store *store,
							   int64_t trace);
