#include <string.h>

#include "base/limits.h"
#include "store/connection.h"

extern const char eustall_schema_sql[];

bool eustall_store_has_magic(const uint8_t *start, size_t size)
{
	return size >= EUSTALL_STORE_MAGIC_BYTES &&
	       memcmp(start, "SQLite format 3", EUSTALL_STORE_MAGIC_BYTES) == 0;
}

static void mark_as_ours(struct eustall_store *store)
{
	char sql[96];
	sqlite3_snprintf(sizeof(sql), sql, "PRAGMA application_id = %d; PRAGMA user_version = %d",
			 EUSTALL_APPLICATION_ID, EUSTALL_DATABASE_VERSION);
	eustall_store_script(store, sql);
}

struct eustall_error *eustall_store_create(struct eustall_store **ret)
{
	struct eustall_store *store EUSTALL_AUTO(eustall_store_destroy) = calloc(1, sizeof(*store));
	if (!store)
		return eustall_error_nomem();

	/* Its statistics take a lock in every allocation. Only the first call has any effect. */
	sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
	/* With an empty name SQLite keeps what outgrows its cache in a file without a name. */
	int code = sqlite3_open_v2("", &store->db,
				   SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_URI |
					   SQLITE_OPEN_NOMUTEX,
				   NULL);
	if (eustall_store_note(store, code)) {
		sqlite3_extended_result_codes(store->db, 1);
		/* Other people's databases get attached to this connection. */
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
		sqlite3_db_config(store->db, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
		sqlite3_limit(store->db, SQLITE_LIMIT_LENGTH, EUSTALL_MAX_SOURCE_BYTES * 2);
	}
	eustall_store_script(store, "PRAGMA cache_size = -24576; PRAGMA cell_size_check = ON;"
				    "PRAGMA foreign_keys = OFF; BEGIN");
	mark_as_ours(store);
	eustall_store_script(store, eustall_schema_sql);
	eustall_store_script(
		store,
		/* For rivals.c, choice.h, builds.c and held_launches.h. */
		"CREATE TEMP TABLE origins (id INTEGER PRIMARY KEY, input, version, fullness, counts_suspect);"
		"CREATE TEMP TABLE repeats (id, path, file_unix_ns); CREATE INDEX temp.repeats_by_id ON repeats (id);"
		"CREATE TEMP TABLE leaving (stream INTEGER PRIMARY KEY);"
		"CREATE TEMP TABLE taken (kernel INTEGER PRIMARY KEY);"
		"CREATE TEMP TABLE first_untaken (symbol TEXT PRIMARY KEY, build);"
		"CREATE TEMP TABLE launchers (id INTEGER PRIMARY KEY, trace INTEGER, pid INTEGER, rank TEXT,"
		" pci_address TEXT, tile INTEGER, launches INTEGER);"
		"CREATE TEMP TABLE launch_batches (launcher INTEGER, bytes BLOB);"
		"CREATE INDEX temp.batches_by_launcher ON launch_batches (launcher);"
		"CREATE TEMP TABLE offered (offset INTEGER, text TEXT, file INTEGER, line INTEGER); COMMIT");
	EUSTALL_TRY(eustall_store_check(store));
	*ret = EUSTALL_TAKE(store);
	return NULL;
}

/* For those who read the database with SQL. */
static void word_notices(struct eustall_store *store, eustall_notice_wording *wording)
{
	EUSTALL_FOR_EACH(notice, eustall_select_notices(store)) {
		char *text EUSTALL_AUTO(free) = wording(notice);
		if (!text)
			eustall_store_note(store, SQLITE_NOMEM);
		eustall_store_run(
			store,
			"UPDATE owned_notices SET text = :text WHERE kind = :kind AND detail = :more_text",
			EUSTALL_WITH(.text = text, .kind = notice->kind,
				     .more_text = notice->detail));
	}
}

struct eustall_error *eustall_store_save(struct eustall_store *store, const char *path,
					 eustall_notice_wording *wording)
{
	word_notices(store, wording);
	EUSTALL_TRY(eustall_store_check(store));
	/* Debian's SQLite would take a name that starts with "file:" for a URI. */
	char *plain_path = sqlite3_mprintf("%s%s", path[0] == '/' ? "" : "./", path);
	if (!plain_path)
		return eustall_error_nomem();

	/* Nobody else knows the file yet, so it needs no locks, which not all clusters have. */
	struct eustall_store copy = { 0 };
	int code = sqlite3_open_v2(plain_path, &copy.db, SQLITE_OPEN_READWRITE, "unix-none");
	sqlite3_free(plain_path);
	eustall_store_note(&copy, code);
	if (eustall_store_script(&copy, "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")) {
		sqlite3_backup *backup = sqlite3_backup_init(copy.db, "main", store->db, "main");
		eustall_store_note(&copy, backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM);
		eustall_store_note(&copy, sqlite3_backup_finish(backup));
	}
	sqlite3_close(copy.db);
	return copy.error;
}

void eustall_store_destroy(struct eustall_store *store)
{
	if (!store)
		return;
	for (size_t i = 0; i < store->prepared.count; i++)
		sqlite3_finalize(store->prepared.items[i]);
	for (size_t i = 0; i < store->texts.count; i++)
		free(store->texts.items[i]);
	if (store->lister.destroy)
		store->lister.destroy(store->lister.context);
	eustall_buffer_deinit(&store->detail);
	free(store->detail_groups.items);
	free(store->prepared.items);
	free(store->texts.items);
	free(store->carried_sources.items);
	eustall_intern_deinit(&store->prepared_keys);
	eustall_samples_deinit(&store->samples);
	eustall_held_launches_deinit(&store->launches);
	eustall_pick_sums_deinit(&store->picks);
	sqlite3_close(store->db);
	eustall_error_destroy(store->error);
	free(store);
}
