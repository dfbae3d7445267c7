/* Which GPUs --device means, and leaving out the others. */
#include "store/choice.h"
#include "store/filter.h"

#define GPUS_LISTED 16

// clang-format off
EUSTALL_ROW(device,
	(int64_t, id) (int64_t, trace) (const char *, host) (const char *, pci_address)
	(int64_t, device_index) (const char *, device_name) (const char *, filter))
// clang-format on

#define STREAMS " FROM streams AS s JOIN traces AS t ON t.id = s.trace"

static const struct eustall_device_row *select_devices(struct eustall_store *store, const char *sql)
{
	return eustall_store_select(store, eustall_device_type(), sql, NULL);
}

/* The numbers of [DOMAIN:]BUS:DEVICE[.FUNCTION], with -1 for those that are left out. */
static bool parse_address(struct eustall_chars text, int64_t ret[4])
{
	uint64_t numbers[3], function = 0;
	int count = 0;
	do {
		if (!eustall_chars_number(&text, 16, &numbers[count]) ||
		    numbers[count++] > UINT32_MAX)
			return false;
	} while (count < 3 && eustall_chars_skip(&text, ":"));
	bool has_function = eustall_chars_skip(&text, ".");
	if (count < 2 || (has_function && !eustall_chars_number(&text, 10, &function)) ||
	    function > UINT32_MAX || eustall_chars_size(text))
		return false;
	ret[0] = count == 3 ? (int64_t)numbers[0] : -1;
	ret[1] = (int64_t)numbers[count - 2];
	ret[2] = (int64_t)numbers[count - 1];
	ret[3] = has_function ? (int64_t)function : -1;
	return true;
}

static bool is_all(struct eustall_chars term)
{
	return eustall_chars_size(term) == 3 && strncasecmp(term.start, "all", 3) == 0;
}

static bool names_gpu(struct eustall_chars term, const struct eustall_device_row *gpu)
{
	struct eustall_chars rest = term;
	uint64_t index;
	if (eustall_chars_number(&rest, 10, &index) && !eustall_chars_size(rest))
		return index == (uint64_t)gpu->device_index;
	int64_t wanted[4], actual[4];
	if (!parse_address(term, wanted) ||
	    !parse_address(eustall_chars_of(eustall_or_empty(gpu->pci_address)), actual))
		return is_all(term);
	for (int i = 0; i < 4; i++)
		if (wanted[i] >= 0 && wanted[i] != actual[i])
			return false;
	return true;
}

/* Reports put a space after the host, and people leave out its domain. */
static bool names_gpu_of_host(struct eustall_chars term, const struct eustall_device_row *gpu)
{
	size_t size = 0;
	while (size < eustall_chars_size(term) && !strchr(":/ ", term.start[size]))
		size++;
	if (!size || !gpu->host || strncasecmp(term.start, gpu->host, size) != 0 ||
	    (gpu->host[size] && gpu->host[size] != '.'))
		return false;
	if (size < eustall_chars_size(term))
		return names_gpu((struct eustall_chars){ term.start + size + 1, term.end }, gpu);
	/* A number alone is an index, even where hosts are named by numbers. */
	return strspn(term.start, "0123456789") < size;
}

static struct eustall_error *no_such_gpu(struct eustall_store *store, struct eustall_chars term)
{
	sqlite3_str *list = sqlite3_str_new(store->db);
	bool has_hosts =
		eustall_store_run(store, "SELECT count(DISTINCT host) FROM traces", NULL) > 1;
	int64_t count = 0;
	EUSTALL_FOR_EACH(
		gpu, select_devices(
			     store,
			     "SELECT DISTINCT host, device_index, pci_address, device_name" STREAMS
			     " ORDER BY 1, 2, 3, 4")) {
		if (count++ >= GPUS_LISTED)
			continue;
		bool names_host = has_hosts && gpu->host;
		sqlite3_str_appendf(list, "%s%s%s%lld%s%s (%s)", count > 1 ? ", " : "",
				    names_host ? gpu->host : "", names_host ? ":" : "",
				    (long long)gpu->device_index, gpu->pci_address ? " at " : "",
				    eustall_or_empty(gpu->pci_address),
				    gpu->device_name ?: "unknown model");
	}
	if (count > GPUS_LISTED)
		sqlite3_str_appendf(list, " and %lld more", (long long)count - GPUS_LISTED);
	struct eustall_error *error =
		sqlite3_str_errcode(list)
			? eustall_error_nomem()
			: eustall_error_new(
				  "--device '%.*s' matches no GPU of the inputs; give an index or a PCI address%s, or all. The GPUs are: %s",
				  (int)eustall_chars_size(term), term.start,
				  has_hosts ? ", with or without HOST: before it" : "",
				  sqlite3_str_value(list) ?: "none");
	sqlite3_free(sqlite3_str_finish(list));
	eustall_store_fail(store, error);
	return eustall_store_check(store);
}

static struct eustall_error *keep_matches(struct eustall_store *store, struct eustall_chars term)
{
	term = eustall_chars_trim(term);
	bool any = is_all(term);
	store->counts_every_gpu |= any;
	EUSTALL_FOR_EACH(
		gpu,
		select_devices(store, "SELECT s.id, host, pci_address, device_index" STREAMS)) {
		if (!names_gpu(term, gpu) && !names_gpu_of_host(term, gpu))
			continue;
		any = true;
		eustall_store_run(store, "DELETE FROM temp.leaving WHERE stream = :id",
				  EUSTALL_WITH(.id = gpu->id));
	}
	EUSTALL_TRY(eustall_store_check(store));
	return any ? NULL : no_such_gpu(store, term);
}

/* By address, so that one choice reads the same however it was typed. */
static void note_filter(struct eustall_store *store, const struct eustall_device_row *trace,
			bool names_hosts)
{
	struct eustall_filter filter = eustall_filter_split(trace->filter);
	char *before =
		sqlite3_mprintf("%.*s", (int)eustall_chars_size(filter.reads), filter.reads.start);
	if (!before)
		eustall_store_note(store, SQLITE_NOMEM);
	eustall_store_run(
		store,
		"UPDATE traces SET filter = ifnull(nullif(:text, '') || ' ', '') || (SELECT"
		" group_concat('--device ' || iif(:flag, ifnull(traces.host || ':', ''), '') || gpu, ' ')"
		" FROM (SELECT DISTINCT ifnull(pci_address, device_index) AS gpu FROM streams"
		" WHERE trace = :id ORDER BY 1)) || ifnull(' ' || nullif(:more_text, ''), '')"
		" WHERE id = :id",
		EUSTALL_WITH(.id = trace->trace, .text = before, .more_text = filter.kernels.start,
			     .flag = names_hosts));
	sqlite3_free(before);
}

/* These are kept for a trace, and not for each of its streams. */
static void leave_out_launches(struct eustall_store *store)
{
	eustall_store_script(
		store,
		"CREATE TEMP TABLE narrowed AS SELECT trace,"
		" max(ifnull(work_of, '') NOT IN ('others', 'nobody')) AS loses_own_work"
		" FROM streams WHERE id IN temp.leaving GROUP BY trace;"
		"DELETE FROM candidates WHERE trace IN (SELECT trace FROM narrowed WHERE loses_own_work);"
		/* Launches that do not name their GPU cannot be divided, and become unknown. */
		"UPDATE traces SET launches_known = 0 WHERE id IN (SELECT trace FROM temp.launchers"
		" JOIN narrowed USING (trace) WHERE pci_address IS NULL AND loses_own_work);"
		"DELETE FROM temp.launchers WHERE trace IN (SELECT trace FROM narrowed) AND"
		" (trace IN (SELECT id FROM traces WHERE NOT launches_known) OR pci_address NOT NULL AND"
		" (trace, pci_address) NOT IN (SELECT trace, ifnull(pci_address, '') FROM streams"
		" WHERE id NOT IN temp.leaving));"
		"DELETE FROM launch_times WHERE trace IN (SELECT trace FROM narrowed WHERE loses_own_work)"
		" AND launch IS NULL");
}

/* Older inputs do not have the index that the recorder's machine gave to a GPU. */
static void number_devices(struct eustall_store *store)
{
	eustall_store_script(
		store,
		"UPDATE streams SET device_index = iif(pci_address IS NULL AND device_name GLOB 'Device #*',"
		" CAST(substr(device_name, 9) AS INTEGER), (SELECT count(DISTINCT pci_address)"
		" FROM streams AS s WHERE s.trace = streams.trace AND s.pci_address < streams.pci_address))"
		" WHERE device_index IS NULL");
}

struct eustall_error *eustall_store_choose_devices(struct eustall_store *store,
						   const char *const *devices, size_t count)
{
	number_devices(store);
	/* Without any trace, the reasons why the inputs could not be read say more. */
	if (!count || eustall_store_run(store, "SELECT count(*) FROM traces", NULL) <= 0)
		return NULL;
	eustall_store_script(store, "INSERT INTO temp.leaving SELECT id FROM streams");
	for (size_t i = 0; i < count; i++) {
		struct eustall_chars terms = eustall_chars_of(devices[i]);
		do
			EUSTALL_TRY(keep_matches(store, eustall_chars_until(&terms, ",")));
		while (eustall_chars_size(terms));
	}
	if (store->counts_every_gpu)
		return NULL;

	leave_out_launches(store);
	eustall_store_remove_leaving(store, false);
	bool names_hosts =
		eustall_store_run(store,
				  "SELECT count(DISTINCT host) > count(DISTINCT host) FILTER"
				  " (WHERE id IN (SELECT trace FROM streams)) FROM traces",
				  NULL) == 1;
	eustall_store_script(store,
			     "DELETE FROM traces WHERE id NOT IN (SELECT trace FROM streams)");
	EUSTALL_FOR_EACH(
		trace, select_devices(store, "SELECT id AS trace, filter FROM traces ORDER BY -id"))
		note_filter(store, trace, names_hosts);
	return eustall_store_check(store);
}
