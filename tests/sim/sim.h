/*
 * A model of the xe and i915 kernel drivers, preloaded beneath libdrm.
 *
 * It shares no code with lib/, so that a mistake in one is not mirrored in the other.
 * Functions that can fail as a system call would return a negative errno.
 */
#pragma once

#include <cjson/cJSON.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#define SIM_EXPORT __attribute__((visibility("default")))
#define SIM_PRINTF(n) __attribute__((format(printf, (n), (n) + 1)))
#define SIM_COUNT(array) (sizeof(array) / sizeof((array)[0]))

#define SIM_MS 1000000ULL
#define SIM_NEVER UINT64_MAX
#define SIM_KERNEL(major, minor) ((major)*100 + (minor))
/* A PCI root that no real machine has, so that real devices stay visible. */
#define SIM_PCI_ROOT "/sys/devices/pci5151:00"
#define SIM_NODE_MODE 01666

enum {
	SIM_MAX_GPUS = 32,
	SIM_MAX_GTS = 8,
	SIM_MAX_CORES = 128,
	SIM_MAX_RATES = 32,
	SIM_RECORD_BYTES = 64,
	SIM_DRM_MAJOR = 226,
	/* Above the kernel's highest process id. */
	SIM_FIRST_CLIENT_PID = 4200001,
};

enum sim_driver {
	SIM_XE,
	SIM_I915,
	SIM_I915_OOT,
	SIM_FOREIGN
};

enum sim_layout {
	SIM_PVC,
	SIM_XE2,
	SIM_XE3P,
	SIM_CANNOT_SAMPLE
};

enum sim_reason {
	SIM_ACTIVE,
	SIM_SBID,
	SIM_SEND,
	SIM_DIST_ACC,
	SIM_PIPESTALL,
	SIM_SYNC,
	SIM_CONTROL,
	SIM_INST_FETCH,
	SIM_PS_DEP,
	SIM_OTHER,
	SIM_REASONS
};

/* What became of a record. tests/cli/simulator.py reads these in the same order. */
enum sim_fate {
	SIM_GENERATED,
	SIM_DELIVERED,
	SIM_DROPPED,
	SIM_LOST_AT_DISABLE,
	SIM_LOST_AT_RESET,
	SIM_REPLAYED,
	SIM_DELIVERED_IN_REPLAY,
	SIM_UNSAMPLED,
	SIM_FATES
};

struct sim_record {
	/* Index into the GT's tally, which has the address. */
	uint32_t entry;
	uint8_t counts[SIM_REASONS];
	bool unread, ever_written;
};

/* The truth about one GT. It is a shared file mapping, which SIGKILL cannot lose. */
struct sim_tally {
	uint64_t entry_count, reads;
	uint64_t records[SIM_FATES];
	struct {
		uint64_t records, samples, overflows;
	} cores[SIM_MAX_CORES];
	struct {
		uint64_t address;
		uint64_t counts[SIM_FATES][SIM_REASONS];
	} entries[];
};

struct sim_ring {
	uint8_t *bytes;
	struct sim_record *slots;
	/* As in the hardware, pointers count bytes modulo twice the size of the ring. */
	size_t read, write, seen_write;
	size_t unread_records;
	/* Records of a flood take room in the ring, but are copied from the GT's pool. */
	size_t flood_records;
	bool drop, seen_drop;
};

struct sim_stream {
	int fd;
	bool enabled, sampling, pollin;
	bool drop_reported, reset_pending, reset_reported, pointers_zeroed, replaying;
	size_t ring_bytes;
	uint64_t wait_records, period_ns, next_look_ns;
	struct sim_ring rings[SIM_MAX_CORES];
};

/* A record that the hardware still holds back. */
struct sim_delayed {
	uint64_t due_ns;
	int core;
	struct sim_record record;
};

struct sim_gt {
	struct sim_gpu *gpu;
	int id, tile, compute_engines, open_errno;
	bool media;
	int core_count;
	int cores[SIM_MAX_CORES];

	struct sim_stream *stream;
	/* Where an earlier stream left the pointers. */
	size_t ring_starts[SIM_MAX_CORES];
	pid_t owner;
	uint64_t rate_cycles;

	struct sim_track *tracks;
	bool ever_opened, ever_enabled;
	uint64_t clock_ns, random;
	off_t jobs_offset;
	uint64_t newly_dropped, newly_missed;
	uint64_t busy_ns, starved_until_ns;
	int read_errno;
	uint64_t read_errors_left;

	struct sim_delayed *delayed;
	size_t delayed_first, delayed_count, delayed_capacity;

	uint8_t *pool;
	size_t pool_records, pool_next, endless_records;

	struct sim_tally *tally;
	size_t tally_capacity;
	uint32_t *tally_index;
};

struct sim_gpu {
	int index, card;
	enum sim_driver driver;
	enum sim_layout layout;
	char driver_name[32];
	char pci_address[16];
	/* One page in so many of a new ring holds another program's data, or none if 0. */
	size_t dirty_page_period;
	/* What the hardware leaves in the last 8 bytes of each record. */
	uint64_t unused_bits;
	uint64_t delay_ns;
	unsigned vendor_id, device_id, revision, ip_major, ip_minor;
	unsigned reference_clock_hz, threads_per_eu, local_memory_kib, max_mhz;
	unsigned slices, subslices_per_slice, eus_per_core;
	uint16_t eu_masks[SIM_MAX_CORES];
	bool vram, geometry, vf, has_nodes, has_topology;
	int node_errno, enable_errno, perf_revision;
	size_t record_bytes, ring_bytes, ring_start_records;
	uint64_t rates[SIM_MAX_RATES];
	int rate_count, gt_count;
	struct {
		bool devcoredump, wedged;
		unsigned engine_resets, full_resets;
	} at_start;
	struct sim_gt gts[SIM_MAX_GTS];
};

struct sim_machine {
	char directory[PATH_MAX];
	char *text;
	cJSON *scenario, *presets;
	uint64_t seed;
	int kernel;
	bool paranoid, cap_perfmon, cap_sys_admin, keep_bytes, quiet_reads;
	int gpu_count;
	struct sim_gpu *gpus;
};

extern struct sim_machine sim;

static inline uint64_t sim_min(uint64_t a, uint64_t b)
{
	return a < b ? a : b;
}

/* util.c. A broken scenario or state directory is a broken test, so these end the process. */
_Noreturn void sim_die(const char *format, ...) SIM_PRINTF(1);
void *sim_alloc(size_t count, size_t size);
uint64_t sim_now_ns(void);
uint64_t sim_random(uint64_t *state);
void sim_path(char path[PATH_MAX], const char *format, ...) SIM_PRINTF(2);
void sim_find_directory(char directory[PATH_MAX]);
char *sim_read_file(const char *path, off_t offset);
void sim_append(const char *path, const void *data, size_t size);
void sim_make_parents(const char *path);
uint32_t *sim_map_doorbell(const char *directory);
void sim_ring_doorbell(uint32_t *doorbell);

/* json.c */
const cJSON *sim_get(const cJSON *object, const char *key);
uint64_t sim_to_integer(const cJSON *item);
uint64_t sim_integer(const cJSON *object, const char *key, uint64_t fallback);
double sim_number(const cJSON *object, const char *key, double fallback);
bool sim_flag(const cJSON *object, const char *key, bool fallback);
const char *sim_string(const cJSON *object, const char *key, const char *fallback);
int sim_errno(const cJSON *object, const char *key, int fallback);
/* Whether the number or list under @key has @value. An absent key selects everything. */
bool sim_selects(const cJSON *object, const char *key, int value);
/* @known is a list of keys, each with a space on both sides. */
void sim_check_keys(const cJSON *object, const char *known);

/* machine.c. Everything between enter and leave holds the one lock and sees the real libc. */
SIM_EXPORT bool eustall_sim_is_inside(void);
void sim_enter(void);
void sim_leave(void);
void sim_load_scenario(void);

/* tree.c. Paths are those that the program sees. */
void sim_tree_build(void);
void sim_tree_write(const char *directory, const char *name, const char *format, ...) SIM_PRINTF(3);
void sim_tree_link(const char *directory, const char *name, const char *target);
void sim_tree_remove(const char *directory, const char *name);
uint64_t sim_tree_number(const char *directory, const char *name);
void sim_device_directory(const struct sim_gpu *gpu, char path[PATH_MAX]);
void sim_card_directory(const struct sim_gpu *gpu, char path[PATH_MAX]);
void sim_set_frequency(const struct sim_gt *gt, unsigned mhz, const cJSON *throttle);
void sim_add_devcoredump(const struct sim_gpu *gpu);
void sim_unplug(const struct sim_gpu *gpu);
/* Counters that all processes share and that the kernel keeps in no file. */
uint64_t sim_state(const struct sim_gpu *gpu, const char *name);
void sim_state_increment(const struct sim_gpu *gpu, const char *name);

/* clients.c */
int sim_client_count(void);
/* Returns whether the clients' files will change again. */
bool sim_update_clients(uint64_t elapsed_ns);
bool sim_client_holds_stream(const struct sim_gt *gt);

/* truth.c. @format gives further JSON members, each after a comma. */
void sim_log(const struct sim_gt *gt, const char *event, const char *format, ...) SIM_PRINTF(3);
void sim_log_forbidden(const char *what);
void sim_log_drops(struct sim_gt *gt);
void sim_keep_bytes(const struct sim_gt *gt, const void *data, size_t size);
void sim_tally_create(struct sim_gt *gt);
uint32_t sim_tally_entry(struct sim_gt *gt, uint64_t address);
void sim_tally_add(struct sim_gt *gt, enum sim_fate fate, const struct sim_record *record);

/* source.c: where records come from. */
struct sim_source *sim_source_create(struct sim_gt *gt, const cJSON *phase, unsigned max_samples);
void sim_source_destroy(struct sim_source *source);
/* Returns false once exact totals are used up. */
bool sim_source_next(struct sim_source *source, struct sim_record *ret);
unsigned sim_record_samples(const struct sim_record *record);
void sim_record_encode(const struct sim_gt *gt, const struct sim_record *record, uint8_t *out);

/* ring.c: the hardware's side of a stream. */
bool sim_is_sampling(const struct sim_gt *gt);
size_t sim_ring_room(const struct sim_gt *gt, int core);
size_t sim_ring_visible_bytes(const struct sim_stream *stream, const struct sim_ring *ring);
/* Put a record now, or after the GPU's delay. */
void sim_delay_put(struct sim_gt *gt, int core, const struct sim_record *record);
/* Put the records that are due. Returns when the next one is. */
uint64_t sim_delay_release(struct sim_gt *gt, uint64_t now_ns);
void sim_ring_put(struct sim_gt *gt, int core, const struct sim_record *record);
void sim_ring_drop(struct sim_gt *gt, int core, const struct sim_record *record);
void sim_ring_flood(struct sim_gt *gt, int core, size_t records);
size_t sim_ring_take(struct sim_gt *gt, int core, uint8_t *out, size_t size);
void sim_rings_discard(struct sim_gt *gt, enum sim_fate fate);
void sim_rings_zero_i915_pointers(struct sim_gt *gt);

/* stream.c: the driver's side. */
struct sim_open_request {
	uint64_t rate_cycles, wait_records, period_ns;
	size_t ring_bytes;
	bool cloexec, nonblock, enable;
};

bool sim_may_observe(void);
int sim_stream_open(struct sim_gt *gt, const struct sim_open_request *request);
/* Takes no lock, so that reading other descriptors stays safe in signal handlers. */
struct sim_gt *sim_stream_find(int fd);
int sim_stream_ioctl(struct sim_gt *gt, unsigned request);
ssize_t sim_stream_read(struct sim_gt *gt, void *buffer, size_t size);
void sim_stream_close(struct sim_gt *gt);
void sim_stream_set_pollin(struct sim_stream *stream, bool pollin);
/* The driver's periodic worker. Returns when it next has something to do. */
uint64_t sim_stream_look(struct sim_gt *gt, uint64_t now_ns);

/* track.c: workloads in progress. */
void sim_tracks_start_scenario(struct sim_gt *gt);
off_t sim_jobs_end(void);
/* Runs the GT up to @now_ns. Returns when it next has something to do. */
uint64_t sim_tracks_run(struct sim_gt *gt, uint64_t now_ns);

/* events.c */
void sim_fire_event(struct sim_gt *gt, const cJSON *event);

/* worker.c */
void sim_worker_wake(void);
void sim_worker_forget(void);

/* xe.c, i915.c */
int sim_xe_ioctl(struct sim_gpu *gpu, int fd, unsigned request, void *argument);
int sim_i915_ioctl(struct sim_gpu *gpu, unsigned request, void *argument);

/* reply.c: the answer to a query, built field by field. */
struct sim_reply {
	uint8_t bytes[4096];
	size_t size;
};

uint64_t sim_load(const void *base, size_t offset, size_t size);
void *sim_load_pointer(const void *base, size_t offset);
void sim_store(void *base, size_t offset, size_t size, uint64_t value);
bool sim_is_zero(const void *base, size_t offset, size_t size);
void sim_reply_add(struct sim_reply *reply, size_t size, uint64_t value);
void sim_reply_hwconfig(struct sim_reply *reply, const struct sim_gpu *gpu);
int sim_drm_ioctl(struct sim_gpu *gpu, int fd, unsigned request, void *argument);
