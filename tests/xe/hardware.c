#include "hardware.h"

#include <stdio.h>

#include "regs/xe_eu_stall_regs.h"
#include "xe_gt_mcr.h"

enum {
	MAX_CORES = 64,
	CORES_PER_GROUP = 4,
	RECORD_BYTES = 64,
	REFERENCE_CLOCK_HZ = 19200000,
};

/* Pointers count records, modulo two laps of the ring. */
static struct core {
	u32 write, read;
	bool has_dropped;
	u64 records_of_job;
} cores[MAX_CORES];
static u32 base_register, control_register;

static struct xe_bo buffer;
/* One for each place in the buffer. */
static struct record_truth *slots;
static size_t slot_count;

static struct {
	int64_t start_ns, end_ns;
	double records_per_s;
	u64 core_mask;
	unsigned address_count;
} job;

static u64 present_cores;
static int ip_bits;
static bool never_samples;
static int pointer_reads_until_reset, handshakes_until_failure = -1;
static int64_t now_ns, busy_ns;

static u64 next_random(void)
{
	static u64 state = 1;
	state ^= state << 13;
	state ^= state >> 7;
	state ^= state << 17;
	return state;
}

static void put_bits(u8 *record, int bit, u64 value)
{
	for (; value; value >>= 1, bit++)
		record[bit / 8] |= (value & 1) << bit % 8;
}

static u32 ring_records(void)
{
	return 2048 << REG_FIELD_GET(XEHPC_EUSTALL_BASE_XECORE_BUF_SZ, base_register);
}

static void store_record(int index, const struct record_truth *truth, unsigned active)
{
	struct core *core = &cores[index];
	size_t place = (size_t)index * ring_records() + core->write % ring_records();
	assert(place < slot_count);
	assert((base_register & XEHPC_EUSTALL_BASE_BUF_ADDR) == xe_bo_ggtt_addr(&buffer));
	if (slots[place].unread)
		truth_add(DISCARDED, &slots[place]);
	slots[place] = *truth;

	u8 *record = memset((u8 *)buffer.vmap.vaddr + place * RECORD_BYTES, 0, RECORD_BYTES);
	put_bits(record, 0, address_of(truth->address_index) >> 3);
	put_bits(record, ip_bits + 8 * (truth->address_index % 9), truth->samples - active);
	put_bits(record, ip_bits + 72, active);
	put_bits(record, ip_bits + 83, 1);
	core->write = (core->write + 1) % (2 * ring_records());
}

/* A job of one address is a spin loop, whose records are all the same. */
static void make_record(int index, int64_t time_ns)
{
	struct core *core = &cores[index];
	bool spins = job.address_count == 1;
	u64 product = next_random() % job.address_count;
	product *= next_random() % job.address_count;
	unsigned stalled = spins ? 3 : 1 + next_random() % 8;
	unsigned active = spins ? 0 : next_random() % 3;
	struct record_truth truth = { time_ns, product / job.address_count, stalled + active,
				      .unread = true };

	if (!(base_register & XEHPC_EUSTALL_BASE_ENABLE_SAMPLING) || never_samples) {
		truth_add(UNSAMPLED, &truth);
	} else if (((core->write - core->read) & (2 * ring_records() - 1)) >= ring_records()) {
		core->has_dropped = true;
		truth_add(DROPPED, &truth);
	} else {
		store_record(index, &truth, active);
	}
}

/* Xe-cores run at 0.75 to 1.25 of the job's rate, so that their pointers differ. */
static void run_core(int index, int64_t until_ns)
{
	double gap_ns = 1e9 / (job.records_per_s * (0.75 + index * 7 % 11 * 0.05));
	for (u64 *made = &cores[index].records_of_job;; ++*made) {
		int64_t time_ns = job.start_ns + (int64_t)((double)(*made + 1) * gap_ns);
		if (time_ns > until_ns)
			return;
		make_record(index, time_ns);
	}
}

void hardware_run_until(int64_t time_ns)
{
	int64_t work_end_ns = min_t(int64_t, time_ns, job.end_ns);
	if (work_end_ns > now_ns) {
		for (int i = 0; i < MAX_CORES; i++)
			if ((job.core_mask & present_cores) >> i & 1)
				run_core(i, work_end_ns);
		busy_ns += work_end_ns - now_ns;
	}
	if (time_ns > now_ns)
		now_ns = time_ns;
}

int64_t hardware_now_ns(void)
{
	return now_ns;
}

long hardware_busy_cycles(void)
{
	return (long)((double)busy_ns * 1e-9 * REFERENCE_CLOCK_HZ);
}

/* A reset zeroes the sampling registers, and leaves memory alone. */
static void reset(void)
{
	for (int i = 0; i < MAX_CORES; i++)
		cores[i] = (struct core){ .records_of_job = cores[i].records_of_job };
	base_register = control_register = 0;
	truth_log(now_ns, "reset");
}

static int64_t start_job(const char *text)
{
	char *rest;
	job.start_ns = now_ns;
	job.end_ns = now_ns + (int64_t)(strtod(text, &rest) * 1e9);
	job.records_per_s = strtod(rest, &rest);
	job.core_mask = strtoull(rest, &rest, 16);
	job.address_count = (unsigned)strtoul(rest, NULL, 10);
	assert(job.records_per_s > 0 && job.address_count && job.address_count <= ADDRESS_COUNT);
	for (int i = 0; i < MAX_CORES; i++)
		cores[i].records_of_job = 0;
	return job.end_ns;
}

/* What follows `verb` in an order, or NULL if it is another order. */
static const char *after(const char *text, const char *verb)
{
	return strncmp(text, verb, strlen(verb)) == 0 ? text + strlen(verb) : NULL;
}

int64_t hardware_order(const char *text)
{
	truth_log(now_ns, "order %s", text);
	if (after(text, "work "))
		return start_job(after(text, "work "));
	if (after(text, "reset-after-reads "))
		pointer_reads_until_reset = atoi(after(text, "reset-after-reads "));
	else if (after(text, "fail-handshake "))
		handshakes_until_failure = atoi(after(text, "fail-handshake "));
	else if (strcmp(text, "reset") == 0)
		reset();
	else if (strcmp(text, "truth") == 0)
		truth_write(now_ns);
	else if (strcmp(text, "forget") == 0)
		truth_forget(now_ns);
	else
		abort();
	return now_ns;
}

bool hardware_handshake(void)
{
	return handshakes_until_failure < 0 || handshakes_until_failure--;
}

void xe_gt_mcr_get_dss_steering(const struct xe_gt *gt, unsigned dss, u16 *group, u16 *instance)
{
	(void)gt;
	*group = dss / CORES_PER_GROUP;
	*instance = dss % CORES_PER_GROUP;
}

u32 xe_gt_mcr_unicast_read(struct xe_gt *gt, struct xe_reg_mcr reg, int group, int instance)
{
	(void)gt;
	assert(reg.addr == XEHPC_EUSTALL_REPORT.addr);
	if (pointer_reads_until_reset && !--pointer_reads_until_reset)
		reset();
	const struct core *core = &cores[group * CORES_PER_GROUP + instance];
	return REG_FIELD_PREP(XEHPC_EUSTALL_REPORT_WRITE_PTR_MASK, core->write) |
	       (core->has_dropped ? XEHPC_EUSTALL_REPORT_OVERFLOW_DROP : 0);
}

/* This read is how Linux 7.2 and later notice a reset. Hiding it gives the driver before them. */
u32 xe_gt_mcr_unicast_read_any(struct xe_gt *gt, struct xe_reg_mcr reg)
{
	(void)gt;
	assert(reg.addr == XEHPC_EUSTALL_BASE.addr);
	return setting("XE_SILENT", 0) ? 1 : base_register;
}

void xe_gt_mcr_unicast_write(struct xe_gt *gt, struct xe_reg_mcr reg, u32 value, int group,
			     int instance)
{
	(void)gt;
	struct core *core = &cores[group * CORES_PER_GROUP + instance];
	if (reg.addr == XEHPC_EUSTALL_REPORT1.addr) {
		assert(value >> 16 == XEHPC_EUSTALL_REPORT1_READ_PTR_MASK);
		core->read = REG_FIELD_GET(XEHPC_EUSTALL_REPORT1_READ_PTR_MASK, value);
	} else {
		assert(reg.addr == XEHPC_EUSTALL_REPORT.addr);
		assert(value == XEHPC_EUSTALL_REPORT_OVERFLOW_DROP << 16);
		core->has_dropped = false;
	}
}

void xe_gt_mcr_multicast_write(struct xe_gt *gt, struct xe_reg_mcr reg, u32 value)
{
	(void)gt;
	if (reg.addr == XEHPC_EUSTALL_CTRL.addr)
		control_register = (control_register & ~(value >> 16)) | (value & value >> 16);
	if (reg.addr == XEHPC_EUSTALL_BASE.addr) {
		base_register = value;
		truth_log(now_ns, "%s %u", value ? "on" : "off",
			  251 * REG_FIELD_GET(EUSTALL_SAMPLE_RATE, control_register));
	}
}

static void fill_from_file(u8 *memory, size_t size_bytes, const char *path)
{
	FILE *file = fopen(path, "r");
	assert(file);
	for (size_t done = 0; done < size_bytes; rewind(file))
		done += fread(memory + done, 1, size_bytes - done, file);
	fclose(file);
}

/* The driver asks for a kind of memory that the kernel does not clear. */
struct xe_bo *hardware_create_buffer(size_t size_bytes)
{
	slot_count = size_bytes / RECORD_BYTES;
	slots = calloc(slot_count, sizeof(*slots));
	buffer.vmap.vaddr = calloc(size_bytes, 1);
	assert(slots && buffer.vmap.vaddr);
	const char *old_contents = getenv("XE_PAGES");
	if (old_contents)
		fill_from_file(buffer.vmap.vaddr, size_bytes, old_contents);
	return &buffer;
}

void xe_bo_unpin_map_no_vm(struct xe_bo *bo)
{
	for (size_t i = 0; i < slot_count; i++)
		if (slots[i].unread)
			truth_add(DISCARDED, &slots[i]);
	free(bo->vmap.vaddr);
	free(slots);
	slot_count = 0;
}

void hardware_note_copy(const void *from, size_t size_bytes)
{
	size_t first = ((uintptr_t)from - (uintptr_t)buffer.vmap.vaddr) / RECORD_BYTES;
	for (size_t i = 0; first < slot_count && i < size_bytes / RECORD_BYTES; i++) {
		struct record_truth *slot = &slots[first + i];
		truth_add(slot->unread ? DELIVERED : slot->samples ? REPLAYED : UNWRITTEN, slot);
		slot->unread = false;
	}
}

/* Each entry is a key, a length and a value: slices, EUs per Xe-core, threads, Xe-cores. */
static const u32 hardware_table[] = { 1, 1, 5, 3, 1, 8, 15, 1, 8, 70, 1, 20 };

size_t xe_guc_hwconfig_size(struct xe_guc *guc)
{
	(void)guc;
	return sizeof(hardware_table);
}

void xe_guc_hwconfig_copy(struct xe_guc *guc, void *to)
{
	(void)guc;
	memcpy(to, hardware_table, sizeof(hardware_table));
}

bool xe_gt_topology_report_l3(struct xe_gt *gt)
{
	return !xe_gt_is_media_type(gt);
}

static u32 version_register(int version)
{
	return REG_FIELD_PREP(GMD_ID_ARCH_MASK, version / 100) |
	       REG_FIELD_PREP(GMD_ID_RELEASE_MASK, version % 100);
}

void hardware_init(struct xe_device *xe, int64_t start_ns)
{
	int version = (int)setting("XE_VERSION", 0);
	present_cores = setting("XE_CORES", 0);
	never_samples = setting("XE_CHICKEN", 0);
	ip_bits = version >= 3500 ? 61 : 29;
	now_ns = start_ns;
	truth_forget(start_ns);

	xe->info = (typeof(xe->info)){ .devid = (int)setting("XE_PCI_ID", 0),
				       .gt_count = 2,
				       .max_gt_per_tile = 2,
				       .va_bits = 48,
				       .verx100 = version };
	xe->tiles[0] = (struct xe_tile){ xe, .primary_gt = &xe->gts[0], .media_gt = &xe->gts[1] };
	xe->gts[0] = (struct xe_gt){
		xe->tiles,
		.info = { 0, REFERENCE_CLOCK_HZ, version_register(version) },
		.fuse_topo = { .g_dss_mask = { version >= 3500 ? 0 : present_cores },
			       .c_dss_mask = { present_cores },
			       .l3_bank_mask = { 0xf },
			       .eu_mask_per_dss = { 0xff },
			       .eu_type = XE_GT_EU_TYPE_SIMD16 },
	};
	xe->gts[1] = (struct xe_gt){ xe->tiles,
				     .info = { 1, REFERENCE_CLOCK_HZ, version_register(1301) } };
}
