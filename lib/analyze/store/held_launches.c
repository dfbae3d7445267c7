#include "store/held_launches.h"

#include "store/connection.h"

/* A launcher's rows go to SQLite in batches of about this size, which it may put on disk. */
#define BATCH_BYTES 65536
#define MAX_NUMBER_BYTES 10

enum count {
	LAUNCHES,
	TIMED_LAUNCHES,
	GPU_NS,
	GIVEN_SAMPLES,
	DRAWS,
	COUNTS
};

struct kind {
	int64_t kernel, stack;
	int64_t size[3], groups[3], last[3];
	int64_t local_memory_bytes, device_local_memory_bytes;
	/** 1, 0 or EUSTALL_NULL. The views choose rows by that, so only rows that agree add up. */
	int64_t is_positive[COUNTS];
	int64_t has_picks, group_by_runtime;
};

/*
 * It is packed as these numbers, in this order, without the counts that are NULL. Each of its picks
 * follows as a 0, which is no id, the id of its arguments, its launches, and how many picks it
 * joins.
 */
struct entry {
	uint64_t id;
	uint64_t kind;
	int64_t counts[COUNTS];
};

struct eustall_launcher {
	int64_t id;
	struct eustall_buffer batch;
};

// clang-format off
EUSTALL_ROW(held_launcher,
	(int64_t, id) (int64_t, trace) (int64_t, pid) (const char *, rank) (const char *, pci_address)
	(int64_t, tile))
// clang-format on

/* LEB128. */
static uint8_t *put_number(uint8_t *end, uint64_t number)
{
	for (; number >= 0x80; number >>= 7)
		*end++ = (uint8_t)(number | 0x80);
	*end++ = (uint8_t)number;
	return end;
}

static uint64_t take_number(const uint8_t **position)
{
	uint64_t number = 0;
	for (int shift = 0;; shift += 7) {
		uint8_t byte = *(*position)++;
		number |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return number;
	}
}

static void pack(struct eustall_buffer *batch, const struct entry *entry)
{
	uint8_t *start = eustall_buffer_reserve(batch, (size_t)(2 + COUNTS) * MAX_NUMBER_BYTES);
	if (!start)
		return;
	uint8_t *end = put_number(put_number(start, entry->id), entry->kind);
	for (enum count count = 0; count < COUNTS; count++)
		if (entry->counts[count] != EUSTALL_NULL)
			end = put_number(end, (uint64_t)entry->counts[count]);
	batch->size += (size_t)(end - start);
}

static struct kind kind_at(const struct eustall_held_launches *held, uint64_t number)
{
	struct kind kind;
	memcpy(&kind, eustall_intern_key(&held->kinds, (uint32_t)number), sizeof(kind));
	return kind;
}

static struct entry unpack(const struct eustall_held_launches *held, const uint8_t **position)
{
	struct entry entry = { take_number(position) };
	entry.kind = take_number(position);
	struct kind kind = kind_at(held, entry.kind);
	for (enum count count = 0; count < COUNTS; count++)
		entry.counts[count] = kind.is_positive[count] == EUSTALL_NULL
					      ? EUSTALL_NULL
					      : (int64_t)take_number(position);
	return entry;
}

/* Typed rows have no field for a BLOB. The launcher is the first parameter. */
static sqlite3_stmt *prepare_batches(struct eustall_store *store, const char *sql, int64_t launcher)
{
	sqlite3_stmt *statement = NULL;
	if (!store->error &&
	    eustall_store_note(store, sqlite3_prepare_v2(store->db, sql, -1, &statement, NULL)))
		eustall_store_note(store, sqlite3_bind_int64(statement, 1, launcher));
	return statement;
}

static void end_batch(struct eustall_store *store, struct eustall_launcher *launcher)
{
	sqlite3_stmt *insert = prepare_batches(
		store, "INSERT INTO temp.launch_batches VALUES (?, ?)", launcher->id);
	if (!store->error &&
	    eustall_store_note(store, sqlite3_bind_blob64(insert, 2, launcher->batch.data,
							  launcher->batch.size, SQLITE_STATIC)))
		eustall_store_note(store, sqlite3_step(insert));
	sqlite3_finalize(insert);
	launcher->batch.size = 0;
}

/* NULL after a failure. */
static struct eustall_launcher *find_launcher(struct eustall_store *store,
					      const struct eustall_launch_row *row)
{
	struct eustall_held_launches *held = &store->launches;
	const int64_t numbers[] = { row->trace, row->pid, row->tile, !row->rank,
				    !row->pci_address };
	held->key.size = 0;
	eustall_buffer_put(&held->key, numbers, sizeof(numbers));
	eustall_buffer_put_string(&held->key, row->rank);
	eustall_buffer_put_string(&held->key, row->pci_address);
	uint32_t number = 0;
	if (!eustall_store_fail(store, eustall_buffer_check(&held->key)
					       ?: EUSTALL_RESERVE(&held->launchers, 1)
					       ?: eustall_intern_add(&held->launcher_keys,
								     held->key.data, held->key.size,
								     &number)))
		return NULL;
	if (number == held->launchers.count) {
		eustall_store_insert(store, "temp.launchers", eustall_held_launcher_type(),
				     &(struct eustall_held_launcher_row){
					     EUSTALL_NULL, row->trace, row->pid, row->rank,
					     row->pci_address, row->tile },
				     false);
		held->launchers.items[held->launchers.count++] =
			(struct eustall_launcher){ sqlite3_last_insert_rowid(store->db) };
	}
	return &held->launchers.items[number];
}

int64_t eustall_store_add_launch(struct eustall_store *store, const struct eustall_launch_row *row)
{
	struct eustall_held_launches *held = &store->launches;
	struct entry entry = { .id = (uint64_t)++held->count,
			       .counts = { row->launches, row->timed_launches, row->gpu_ns,
					   row->given_samples, row->draws } };
	struct kind kind = { row->kernel,
			     row->stack,
			     { row->size_x, row->size_y, row->size_z },
			     { row->count_x, row->count_y, row->count_z },
			     { row->last_x, row->last_y, row->last_z },
			     row->local_memory_bytes,
			     row->device_local_memory_bytes,
			     .has_picks = row->has_picks,
			     .group_by_runtime = row->group_by_runtime };
	for (enum count count = 0; count < COUNTS; count++)
		kind.is_positive[count] = eustall_value_if(entry.counts[count] != EUSTALL_NULL,
							   entry.counts[count] > 0);
	struct eustall_launcher *launcher = held->latest = find_launcher(store, row);
	uint32_t number;
	if (!launcher || !eustall_store_fail(store, eustall_intern_add(&held->kinds, &kind,
								       sizeof(kind), &number)))
		return EUSTALL_NULL;
	entry.kind = number;
	if (launcher->batch.size >= BATCH_BYTES)
		end_batch(store, launcher);
	pack(&launcher->batch, &entry);
	eustall_store_fail(store, eustall_buffer_check(&launcher->batch));
	return held->count;
}

void eustall_store_add_pick(struct eustall_store *store, uint32_t arguments, int64_t launches,
			    int64_t picks)
{
	if (store->error || !launches)
		return;
	struct eustall_buffer *batch = &store->launches.latest->batch;
	uint8_t packed[4 * MAX_NUMBER_BYTES];
	uint8_t *end = put_number(put_number(put_number(packed, 0), arguments), (uint64_t)launches);
	end = put_number(end, (uint64_t)picks);
	eustall_buffer_put(batch, packed, (size_t)(end - packed));
	eustall_store_fail(store, eustall_buffer_check(batch));
}

static void forget_input(struct eustall_held_launches *held)
{
	while (held->launchers.count)
		eustall_buffer_deinit(&held->launchers.items[--held->launchers.count].batch);
	eustall_intern_deinit(&held->launcher_keys);
}

void eustall_store_end_launches(struct eustall_store *store, bool keep)
{
	struct eustall_held_launches *held = &store->launches;
	for (size_t i = 0; keep && i < held->launchers.count; i++)
		end_batch(store, &held->launchers.items[i]);
	forget_input(held);
	held->count = held->earlier_count = keep ? held->count : held->earlier_count;
}

struct shared_row {
	int64_t counts[COUNTS];
	bool is_used;
};

struct launched_kernel {
	bool is_there, has_samples;
};

struct release {
	struct eustall_store *store;
	bool saves_picks;
	/** By their ids. */
	struct launched_kernel *kernels;
	int64_t kernel_end;
	/** By kind. NULL if rows are kept. */
	struct shared_row *shared;
	EUSTALL_ARRAY(uint32_t) used;
};

static void release_deinit(struct release *release)
{
	free(release->kernels);
	free(release->shared);
	free(release->used.items);
}

static struct eustall_launch_row row_of(const struct eustall_store *store,
					const struct eustall_held_launcher_row *launcher,
					int64_t id, uint64_t number, const int64_t counts[COUNTS])
{
	struct kind kind = kind_at(&store->launches, number);
	return (struct eustall_launch_row){
		.id = id,
		.trace = launcher->trace,
		.kernel = kind.kernel,
		.pid = launcher->pid,
		.rank = launcher->rank,
		.pci_address = launcher->pci_address,
		.tile = launcher->tile,
		.stack = kind.stack,
		.size_x = kind.size[0],
		.size_y = kind.size[1],
		.size_z = kind.size[2],
		.count_x = kind.groups[0],
		.count_y = kind.groups[1],
		.count_z = kind.groups[2],
		.last_x = kind.last[0],
		.last_y = kind.last[1],
		.last_z = kind.last[2],
		.group_by_runtime = kind.group_by_runtime,
		.local_memory_bytes = kind.local_memory_bytes,
		.device_local_memory_bytes = kind.device_local_memory_bytes,
		.launches = counts[LAUNCHES],
		.timed_launches = counts[TIMED_LAUNCHES],
		.gpu_ns = counts[GPU_NS],
		.given_samples = counts[GIVEN_SAMPLES],
		.has_picks = kind.has_picks,
		.draws = counts[DRAWS],
	};
}

static void add_row(struct eustall_store *store, const struct eustall_held_launcher_row *launcher,
		    int64_t id, uint64_t number, const int64_t counts[COUNTS])
{
	struct eustall_launch_row row = row_of(store, launcher, id, number, counts);
	eustall_store_insert(store, "launches", eustall_launch_type(), &row, false);
}

static void add_count(struct eustall_store *store, int64_t *sum, int64_t count)
{
	if (count == EUSTALL_NULL)
		*sum = EUSTALL_NULL;
	else if (__builtin_add_overflow(*sum, count, sum))
		eustall_store_fail(store,
				   eustall_error_new("the launches add up to more than 2^63"));
}

static void share(struct release *release, const struct entry *entry)
{
	struct shared_row *row = &release->shared[entry->kind];
	if (!row->is_used)
		eustall_store_fail(release->store,
				   EUSTALL_APPEND(&release->used, (uint32_t)entry->kind));
	row->is_used = true;
	for (enum count count = 0; count < COUNTS; count++)
		add_count(release->store, &row->counts[count], entry->counts[count]);
}

static void add_shared_rows(struct release *release, const struct eustall_held_launcher_row *first)
{
	for (size_t i = 0; i < release->used.count; i++) {
		struct shared_row *row = &release->shared[release->used.items[i]];
		add_row(release->store, first, EUSTALL_NULL, release->used.items[i], row->counts);
		*row = (struct shared_row){ 0 };
	}
	release->used.count = 0;
}

/*
 * A kernel without samples is not replayed, but may gain some once its database is merged. Launches
 * for which no pick stands come here with 0 picks.
 */
static void release_pick(struct release *release, const struct eustall_held_launcher_row *launcher,
			 const struct entry *entry, uint32_t arguments, int64_t launches,
			 int64_t picks)
{
	struct eustall_store *store = release->store;
	struct eustall_launch_row launch =
		row_of(store, launcher, (int64_t)entry->id, entry->kind, entry->counts);
	if (release->kernels[launch.kernel].has_samples)
		eustall_store_fail(store, eustall_pick_sums_add(&store->picks, &launch, arguments,
								launches, picks));
	if (release->saves_picks && picks)
		eustall_store_insert(store, "picks", eustall_pick_type(),
				     &(struct eustall_pick_row){
					     launch.id,
					     eustall_pick_sums_text(&store->picks, arguments),
					     launches, picks },
				     false);
}

static void release_launcher(struct release *release,
			     const struct eustall_held_launcher_row *launcher)
{
	struct eustall_store *store = release->store;
	int64_t launches = 0;
	sqlite3_stmt *batches = prepare_batches(
		store, "SELECT bytes FROM temp.launch_batches WHERE launcher = ?", launcher->id);
	for (int code; !store->error && eustall_store_note(store, code = sqlite3_step(batches)) &&
		       code == SQLITE_ROW;) {
		const uint8_t *position = sqlite3_column_blob(batches, 0);
		if (!position) {
			eustall_store_note(store, SQLITE_NOMEM);
			break;
		}
		const uint8_t *end = position + sqlite3_column_bytes(batches, 0);
		while (position < end) {
			struct entry entry = unpack(&store->launches, &position);
			struct kind kind = kind_at(&store->launches, entry.kind);
			bool is_there = kind.kernel < release->kernel_end &&
					release->kernels[kind.kernel].is_there;
			while (position < end && !*position) {
				position++;
				uint32_t arguments = (uint32_t)take_number(&position);
				int64_t picked = (int64_t)take_number(&position);
				int64_t picks = (int64_t)take_number(&position);
				if (is_there)
					release_pick(release, launcher, &entry, arguments, picked,
						     picks);
			}
			if (!is_there)
				continue;
			if (!kind.has_picks && entry.counts[LAUNCHES] > 0 &&
			    entry.counts[DRAWS] == EUSTALL_NULL)
				release_pick(release, launcher, &entry, 0, entry.counts[LAUNCHES],
					     0);
			add_count(store, &launches, EUSTALL_MAX(entry.counts[LAUNCHES], 0));
			if (release->shared)
				share(release, &entry);
			else
				add_row(store, launcher, (int64_t)entry.id, entry.kind,
					entry.counts);
		}
	}
	sqlite3_finalize(batches);
	eustall_store_run(store, "UPDATE temp.launchers SET launches = :limit WHERE id = :id",
			  EUSTALL_WITH(.id = launcher->id, .limit = launches));
}

/* Two launchers have the same `first` if they agree in all that a view asks about their trace. */
#define FIND_ALIKE                                                                            \
	"CREATE TEMP TABLE alike (first, id, PRIMARY KEY (first, id)) WITHOUT ROWID;"         \
	"WITH machines AS MATERIALIZED (SELECT id AS trace, launches_timed, (SELECT"          \
	" group_concat(printf('%Q %Q %Q %Q %Q %Q', pci_address, tile, xe_cores, eus, layout," \
	" core_local_memory_bytes)) FROM (SELECT * FROM"                                      \
	" streams WHERE trace = t.id ORDER BY number)) AS gpus FROM traces AS t)"             \
	" INSERT INTO temp.alike SELECT min(id) OVER (PARTITION BY launches_timed, gpus,"     \
	" pci_address, tile), id FROM temp.launchers JOIN machines USING (trace)"

static const struct eustall_held_launcher_row *select_launchers(struct eustall_store *store,
								const char *sql, int64_t first)
{
	return eustall_store_select(store, eustall_held_launcher_type(), sql,
				    EUSTALL_WITH(.id = first));
}

static void release_shared(struct release *release)
{
	struct eustall_store *store = release->store;
	eustall_store_script(store, FIND_ALIKE);
	EUSTALL_FOR_EACH(first,
			 select_launchers(store,
					  "SELECT id, trace, pci_address, tile FROM temp.launchers"
					  " WHERE id IN (SELECT first FROM temp.alike) ORDER BY id",
					  0)) {
		EUSTALL_FOR_EACH(launcher,
				 select_launchers(store,
						  "SELECT id FROM temp.alike WHERE first = :id",
						  first->id))
			release_launcher(release, launcher);
		add_shared_rows(release, first);
	}
}

void eustall_store_release_launches(struct eustall_store *store, bool keeps_rows, bool saves_picks)
{
	struct release release EUSTALL_CLEANUP(release_deinit) = {
		store, saves_picks,
		.kernel_end = eustall_or_zero(
			eustall_store_run(store, "SELECT max(id) + 1 FROM launched_kernels", NULL))
	};
	release.kernels = calloc((size_t)release.kernel_end + 1, sizeof(*release.kernels));
	if (!keeps_rows)
		release.shared = calloc(eustall_intern_count(&store->launches.kinds) + 1,
					sizeof(struct shared_row));
	if (!release.kernels || !(keeps_rows || release.shared)) {
		eustall_store_note(store, SQLITE_NOMEM);
		return;
	}
	EUSTALL_FOR_EACH(
		kernel,
		(const struct eustall_parameters_row *)eustall_store_select(
			store, eustall_parameters_type(),
			"SELECT id, identity IN (SELECT identity FROM kernels) AS flag FROM launched_kernels",
			NULL))
		release.kernels[kernel->id] = (struct launched_kernel){ true, kernel->flag };

	if (keeps_rows) {
		EUSTALL_FOR_EACH(launcher,
				 select_launchers(store,
						  "SELECT id, trace, pid, rank, pci_address, tile"
						  " FROM temp.launchers ORDER BY id",
						  0))
			release_launcher(&release, launcher);
	} else {
		release_shared(&release);
	}
	if (store->has_lost_samples)
		eustall_store_script(
			store,
			"DELETE FROM launch_times WHERE launch NOT NULL AND launch NOT IN (SELECT id FROM launches);"
			"DELETE FROM launched_kernels WHERE id NOT IN (SELECT kernel FROM launches);"
			"DELETE FROM call_stacks WHERE id NOT IN (SELECT stack FROM launches WHERE stack NOT NULL)");
	eustall_held_launches_deinit(&store->launches);
}

void eustall_held_launches_deinit(struct eustall_held_launches *held)
{
	forget_input(held);
	free(held->launchers.items);
	eustall_buffer_deinit(&held->key);
	eustall_intern_deinit(&held->kinds);
	*held = (struct eustall_held_launches){ 0 };
}
