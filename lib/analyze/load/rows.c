#include "load/loader.h"

struct eustall_trace_ids eustall_load_ids(struct eustall_store *store, const char *identity)
{
	eustall_store_repeat(store, "INSERT OR IGNORE INTO recordings (identity) VALUES (?)", "s",
			     identity);
	return (struct eustall_trace_ids){
		.recording = eustall_store_repeat(
			store, "SELECT id FROM recordings WHERE identity = ?", "s", identity),
		.trace = eustall_store_repeat(store, "SELECT max(id) + 1 FROM traces", ""),
		.first_stream = eustall_store_repeat(store, "SELECT max(id) + 1 FROM streams", ""),
	};
}

int64_t eustall_load_code_location(struct eustall_store *store, int64_t kernel, int64_t offset,
				   int64_t address)
{
	int64_t id = eustall_store_repeat(
		store, "SELECT id FROM locations WHERE kernel = ? AND offset = ?", "ii", kernel,
		offset);
	if (id) {
		eustall_store_repeat(
			store, "UPDATE locations SET address = ?2 WHERE id = ?1 AND address > ?2",
			"in", id, address);
		return id;
	}
	eustall_store_repeat(
		store,
		"INSERT INTO locations (kind, kernel, offset, address) VALUES ('code', ?, ?, ?)",
		"iin", kernel, offset, address);
	return eustall_store_last_id(store);
}

int64_t eustall_load_bare_location(struct eustall_store *store, int64_t recording, uint32_t code,
				   int64_t address)
{
	const char *kind = code == EUSTALL_AMBIGUOUS_CODE ? "ambiguous" : "unknown";
	/* Most are new, as they only recur in the pieces of a split run. */
	eustall_store_repeat(
		store,
		"INSERT OR IGNORE INTO locations (recording, address, kind) VALUES (?, ?, ?)",
		"iis", recording, address, kind);
	if (eustall_store_changes(store))
		return eustall_store_last_id(store);
	return eustall_store_repeat(store,
				    "SELECT id FROM locations WHERE kernel IS NULL "
				    "AND recording = ? AND address = ? AND kind = ?",
				    "iis", recording, address, kind);
}

#define ADD(column) #column " = " #column " + excluded." #column

void eustall_load_samples(struct eustall_store *store, int64_t location, int64_t stream,
			  const struct eustall_counts *counts, unsigned known_reasons)
{
	// clang-format off
	eustall_store_repeat(store,
		"INSERT INTO samples VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) "
		"ON CONFLICT DO UPDATE SET "
		ADD(active) "," ADD(sbid) "," ADD(send) "," ADD(dist_acc) "," ADD(pipestall) ","
		ADD(sync) "," ADD(control) "," ADD(inst_fetch) "," ADD(ps_dep) "," ADD(other) ","
		ADD(samples),
		"iic", location, stream, counts, known_reasons);
	// clang-format on
}

int64_t eustall_load_file(struct eustall_store *store, const char *path, const char *text)
{
	struct eustall_digest digest = { "" };
	if (text)
		digest = eustall_digest_of(text, strlen(text));
	int64_t id =
		eustall_store_repeat(store, "SELECT id FROM files WHERE path = ? AND digest = ?",
				     "ss", path, digest.hex);
	if (id)
		return id;
	eustall_store_repeat(store, "INSERT INTO files (path, digest, text) VALUES (?, ?, ?)",
			     "sss", path, digest.hex, text);
	return eustall_store_last_id(store);
}

void eustall_load_notice(struct eustall_store *store, const char *text)
{
	if (eustall_text_or_null(text))
		eustall_store_repeat(store, "INSERT OR IGNORE INTO notices VALUES (?)", "s", text);
}
