/* From the scenario file to the machine's GPUs. */
#include "sim.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
	"sim_presets_json: .incbin \"" SIM_PRESETS_PATH "\"\n"
	".byte 0\n"
	".popsection");
extern const char sim_presets_json[] __attribute__((visibility("hidden")));

#define GT_KEYS " xe_cores fused_off compute_engines open_errno "

/* Copies the members of @from that @object lacks. */
static void inherit(cJSON *object, const cJSON *from)
{
	for (const cJSON *item = from->child; item; item = item->next) {
		if (!cJSON_GetObjectItemCaseSensitive(object, item->string))
			cJSON_AddItemToObject(object, item->string, cJSON_Duplicate(item, true));
	}
}

static cJSON *apply_presets(const cJSON *entry)
{
	bool named = cJSON_IsString(entry);
	cJSON *gpu = named ? cJSON_CreateObject() : cJSON_Duplicate(entry, true);
	const char *name = named ? entry->valuestring : sim_string(entry, "preset", NULL);
	while (name) {
		const cJSON *preset = sim_get(sim.presets, name);
		if (!preset)
			sim_die("unknown preset %s", name);
		inherit(gpu, preset);
		name = sim_string(preset, "preset", NULL);
	}
	return gpu;
}

static void parse_version(const char *text, unsigned *major, unsigned *minor)
{
	char *end;
	*major = (unsigned)strtoul(text, &end, 10);
	if (*end != '.')
		sim_die("%s is not a version such as 6.17", text);
	*minor = (unsigned)strtoul(end + 1, NULL, 10);
}

static void parse_cores(struct sim_gt *gt, const cJSON *json)
{
	const cJSON *cores = sim_get(json, "xe_cores");
	for (int core = 0; cores && core < SIM_MAX_CORES; core++) {
		bool present = cJSON_IsArray(cores) ? sim_selects(json, "xe_cores", core)
						    : (uint64_t)core < sim_to_integer(cores);
		bool fused_off = sim_get(json, "fused_off") && sim_selects(json, "fused_off", core);
		if (present && !fused_off)
			gt->cores[gt->core_count++] = core;
	}
}

static void add_gt(struct sim_gpu *gpu, const cJSON *json, int id, int tile, bool media)
{
	if (gpu->gt_count == SIM_MAX_GTS)
		sim_die("more than %d GTs", SIM_MAX_GTS);

	struct sim_gt *gt = &gpu->gts[gpu->gt_count++];
	*gt = (struct sim_gt){ .gpu = gpu, .id = id, .tile = tile, .media = media };
	uint64_t seed = sim.seed << 16 | (uint64_t)gpu->index << 8 | (uint64_t)id;
	gt->random = sim_random(&seed);
	if (media)
		return;
	gt->compute_engines = (int)sim_integer(json, "compute_engines", 1);
	gt->open_errno = sim_errno(json, "open_errno", 0);
	parse_cores(gt, json);
}

static void parse_gts(struct sim_gpu *gpu, const cJSON *json)
{
	const cJSON *list = sim_get(json, "gts");
	if (!list) {
		for (int tile = 0; tile < (int)sim_integer(json, "tiles", 1); tile++) {
			add_gt(gpu, json, gpu->gt_count, tile, false);
			if (sim_flag(json, "media", false))
				add_gt(gpu, json, gpu->gt_count, tile, true);
		}
		return;
	}
	int tiles = 0;
	for (const cJSON *entry = list->child; entry; entry = entry->next) {
		sim_check_keys(entry, " gt tile media" GT_KEYS);
		bool media = sim_flag(entry, "media", false);
		int tile = media ? tiles - (tiles > 0) : tiles++;
		cJSON *merged = cJSON_Duplicate(entry, true);
		inherit(merged, json);
		add_gt(gpu, merged, (int)sim_integer(entry, "gt", (uint64_t)gpu->gt_count),
		       (int)sim_integer(entry, "tile", (uint64_t)tile), media);
		cJSON_Delete(merged);
	}
}

static void parse_shape(struct sim_gpu *gpu, const cJSON *json)
{
	unsigned cores = 1;
	for (const struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
		if (gt->core_count && (unsigned)gt->cores[gt->core_count - 1] >= cores)
			cores = (unsigned)gt->cores[gt->core_count - 1] + 1;
	}
	gpu->slices = (unsigned)sim_integer(json, "slices", 1);
	gpu->eus_per_core = (unsigned)sim_integer(json, "eus_per_xe_core", 8);
	if (!gpu->slices || gpu->slices > 8 || gpu->eus_per_core > 16)
		sim_die("a GPU has 1 to 8 slices, and at most 16 EUs per Xe-core");

	gpu->subslices_per_slice = (unsigned)sim_integer(json, "subslices_per_slice", 0);
	if (gpu->subslices_per_slice * gpu->slices < cores)
		gpu->subslices_per_slice = (cores + gpu->slices - 1) / gpu->slices;

	uint64_t usual = sim_integer(json, "eu_mask", (1U << gpu->eus_per_core) - 1);
	for (int core = 0; core < SIM_MAX_CORES; core++) {
		char key[16];
		snprintf(key, sizeof(key), "%d", core);
		gpu->eu_masks[core] = (uint16_t)sim_integer(sim_get(json, "eu_masks"), key, usual);
	}
}

static void parse_sampling(struct sim_gpu *gpu, const cJSON *json)
{
	static const char *const layouts[] = { "pvc", "xe2", "xe3p", "none" };
	const char *layout = sim_string(json, "layout", "none");
	while (strcmp(layouts[gpu->layout], layout) != 0) {
		if (gpu->layout++ == SIM_CANNOT_SAMPLE)
			sim_die("unknown layout %s", layout);
	}

	gpu->record_bytes = sim_integer(json, "record_size", SIM_RECORD_BYTES);
	gpu->ring_bytes = sim_integer(json, "ring_bytes", 524288);
	gpu->delay_ns = sim_integer(json, "delay_ms", 0) * SIM_MS;
	gpu->dirty_page_period = sim_integer(json, "dirty_page_period", 1);
	gpu->unused_bits = sim_integer(json, "unused_bits", 0);
	gpu->ring_start_records = sim_integer(json, "ring_start", 0);
	if (!gpu->record_bytes || !gpu->ring_bytes || gpu->ring_bytes % gpu->record_bytes)
		sim_die("ring_bytes must be a multiple of record_size");

	const cJSON *rates = sim_get(json, "rates");
	gpu->rate_count = rates ? cJSON_GetArraySize(rates) : 7;
	if (gpu->rate_count > SIM_MAX_RATES)
		sim_die("more than %d rates", SIM_MAX_RATES);
	for (int i = 0; i < gpu->rate_count; i++)
		gpu->rates[i] = rates ? sim_to_integer(cJSON_GetArrayItem(rates, i))
				      : 251 * (uint64_t)(i + 1);
}

static void parse_driver(struct sim_gpu *gpu, const cJSON *json)
{
	static const char *const drivers[] = { "xe", "i915", "i915-oot" };
	const char *name = sim_string(json, "driver", "xe");
	while (gpu->driver < SIM_FOREIGN && strcmp(drivers[gpu->driver], name) != 0)
		gpu->driver++;
	snprintf(gpu->driver_name, sizeof(gpu->driver_name), "%s",
		 gpu->driver == SIM_I915_OOT ? "i915" : name);
	gpu->perf_revision =
		(int)sim_integer(json, "perf_revision", gpu->driver == SIM_I915_OOT ? 1008 : 7);
}

static void add_gpu(const cJSON *json)
{
	sim_check_keys(
		json,
		" preset count driver vendor_id device_id revision pci_address card"
		" ip_version layout reference_clock threads_per_eu local_memory_kib max_mhz vram"
		" geometry vf nodes topology tiles media gts slices subslices_per_slice"
		" eus_per_xe_core eu_mask eu_masks record_size ring_bytes ring_start dirty_page_period"
		" delay_ms unused_bits"
		" rates node_errno enable_errno devcoredump engine_resets"
		" full_resets wedged perf_revision" GT_KEYS);
	if (sim.gpu_count == SIM_MAX_GPUS)
		sim_die("more than %d GPUs", SIM_MAX_GPUS);

	struct sim_gpu *gpu = &sim.gpus[sim.gpu_count];
	gpu->index = sim.gpu_count++;
	char address[16];
	snprintf(address, sizeof(address), "0000:%02x:00.0", (uint8_t)(3 + gpu->index));
	snprintf(gpu->pci_address, sizeof(gpu->pci_address), "%s",
		 sim_string(json, "pci_address", address));
	gpu->card = (int)sim_integer(json, "card", (uint64_t)gpu->index);
	gpu->vendor_id = (unsigned)sim_integer(json, "vendor_id", 0x8086);
	gpu->device_id = (unsigned)sim_integer(json, "device_id", 0);
	gpu->revision = (unsigned)sim_integer(json, "revision", 0);
	parse_version(sim_string(json, "ip_version", "0.0"), &gpu->ip_major, &gpu->ip_minor);
	gpu->reference_clock_hz = (unsigned)sim_integer(json, "reference_clock", 19200000);
	gpu->threads_per_eu = (unsigned)sim_integer(json, "threads_per_eu", 8);
	gpu->local_memory_kib = (unsigned)sim_integer(json, "local_memory_kib", 0);
	gpu->max_mhz = (unsigned)sim_integer(json, "max_mhz", 2000);
	gpu->vram = sim_flag(json, "vram", true);
	gpu->geometry = sim_flag(json, "geometry", true);
	gpu->vf = sim_flag(json, "vf", false);
	gpu->has_nodes = sim_flag(json, "nodes", true);
	gpu->has_topology = sim_flag(json, "topology", true);
	gpu->node_errno = sim_errno(json, "node_errno", 0);
	gpu->enable_errno = sim_errno(json, "enable_errno", 0);
	gpu->at_start.devcoredump = sim_flag(json, "devcoredump", false);
	gpu->at_start.wedged = sim_flag(json, "wedged", false);
	gpu->at_start.engine_resets = (unsigned)sim_integer(json, "engine_resets", 0);
	gpu->at_start.full_resets = (unsigned)sim_integer(json, "full_resets", 0);
	parse_driver(gpu, json);
	parse_sampling(gpu, json);
	parse_gts(gpu, json);
	parse_shape(gpu, json);
}

void sim_load_scenario(void)
{
	sim_find_directory(sim.directory);
	const char *path = getenv("EUSTALL_SIM");
	sim.text = sim_read_file(path, 0);
	sim.scenario = cJSON_Parse(sim.text);
	if (!sim.scenario)
		sim_die("%s is missing or is not JSON", path);
	sim.presets = cJSON_Parse(sim_presets_json);
	sim_check_keys(sim.scenario, " gpus workload events clients seed kernel paranoid"
				     " cap_perfmon cap_sys_admin keep_bytes quiet_reads hz "
				     " hold_submissions ");

	unsigned major, minor;
	parse_version(sim_string(sim.scenario, "kernel", "6.17"), &major, &minor);
	sim.kernel = (int)SIM_KERNEL(major, minor);
	sim.seed = sim_integer(sim.scenario, "seed", 1);
	sim.paranoid = sim_flag(sim.scenario, "paranoid", false);
	sim.cap_perfmon = sim_flag(sim.scenario, "cap_perfmon", false);
	sim.cap_sys_admin = sim_flag(sim.scenario, "cap_sys_admin", false);
	sim.keep_bytes = sim_flag(sim.scenario, "keep_bytes", false);
	sim.quiet_reads = sim_flag(sim.scenario, "quiet_reads", false);

	const cJSON *gpus = sim_get(sim.scenario, "gpus");
	if (!gpus || !cJSON_IsArray(gpus))
		sim_die("\"gpus\" must be a list");
	sim.gpus = sim_alloc(SIM_MAX_GPUS, sizeof(*sim.gpus));
	for (const cJSON *entry = gpus->child; entry; entry = entry->next) {
		cJSON *gpu = apply_presets(entry);
		for (uint64_t i = sim_integer(gpu, "count", 1); i > 0; i--)
			add_gpu(gpu);
		cJSON_Delete(gpu);
	}
}
