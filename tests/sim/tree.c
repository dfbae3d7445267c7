/* The machine's /dev, /sys and /proc/sys: real files beneath STATE/root. */
#include "sim.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const throttle_reasons[] = {
	"pl1", "pl2", "pl4", "thermal", "prochot", "ratl", "vr_thermalert", "vr_tdc",
};

static void real_path(char path[PATH_MAX], const char *directory, const char *name)
{
	sim_path(path, "%s/root%s/%s", sim.directory, directory, name);
}

/* In place and never empty, because a reader may keep the file open, as sysfs allows. */
void sim_tree_write(const char *directory, const char *name, const char *format, ...)
{
	char text[1024], path[PATH_MAX];
	memset(text, '\n', sizeof(text));
	va_list arguments;
	va_start(arguments, format);
	int length = vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	if (length < 0 || (size_t)length >= sizeof(text))
		sim_die("too much text for %s/%s", directory, name);
	text[length] = '\n';

	real_path(path, directory, name);
	int fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0) {
		sim_make_parents(path);
		fd = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
	}
	off_t old_length = lseek(fd, 0, SEEK_END);
	size_t covering =
		sim_min((size_t)(old_length > length ? old_length : length), sizeof(text));
	if (pwrite(fd, text, covering, 0) < 0 || (old_length > length && ftruncate(fd, length)))
		sim_die("cannot write %s: %s", path, strerror(errno));
	close(fd);
}

/* An absolute @target is within the tree. readlink hides that from the program. */
void sim_tree_link(const char *directory, const char *name, const char *target)
{
	char path[PATH_MAX], real_target[PATH_MAX];
	real_path(path, directory, name);
	if (target[0] == '/')
		sim_path(real_target, "%s/root%s", sim.directory, target);
	else
		sim_path(real_target, "%s", target);
	sim_make_parents(path);
	if (symlink(real_target, path) && errno != EEXIST)
		sim_die("cannot create %s: %s", path, strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	(void)status, (void)type, (void)walk;
	return remove(path);
}

void sim_tree_remove(const char *directory, const char *name)
{
	char path[PATH_MAX];
	real_path(path, directory, name);
	nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

uint64_t sim_tree_number(const char *directory, const char *name)
{
	char path[PATH_MAX];
	real_path(path, directory, name);
	char *text = sim_read_file(path, 0);
	uint64_t number = text ? strtoull(text, NULL, 10) : 0;
	free(text);
	return number;
}

uint64_t sim_state(const struct sim_gpu *gpu, const char *name)
{
	char directory[PATH_MAX];
	sim_path(directory, "/state/%d", gpu->index);
	return sim_tree_number(directory, name);
}

void sim_state_increment(const struct sim_gpu *gpu, const char *name)
{
	char directory[PATH_MAX];
	sim_path(directory, "/state/%d", gpu->index);
	sim_tree_write(directory, name, "%" PRIu64 "\n", sim_state(gpu, name) + 1);
}

void sim_device_directory(const struct sim_gpu *gpu, char path[PATH_MAX])
{
	sim_path(path, SIM_PCI_ROOT "/%s", gpu->pci_address);
}

void sim_card_directory(const struct sim_gpu *gpu, char path[PATH_MAX])
{
	sim_path(path, SIM_PCI_ROOT "/%s/drm/card%d", gpu->pci_address, gpu->card);
}

static void frequency_directory(const struct sim_gt *gt, char path[PATH_MAX])
{
	const struct sim_gpu *gpu = gt->gpu;
	if (gpu->driver == SIM_XE)
		sim_path(path, SIM_PCI_ROOT "/%s/tile%d/gt%d/freq0", gpu->pci_address, gt->tile,
			 gt->id);
	else
		sim_path(path, SIM_PCI_ROOT "/%s/drm/card%d/gt/gt%d", gpu->pci_address, gpu->card,
			 gt->id);
}

static void write_throttle_reason(const struct sim_gt *gt, const char *reason, bool active)
{
	char directory[PATH_MAX], name[PATH_MAX];
	frequency_directory(gt, directory);
	sim_path(name, "throttle%creason_%s", gt->gpu->driver == SIM_XE ? '/' : '_', reason);
	sim_tree_write(directory, name, "%d\n", active);
}

void sim_set_frequency(const struct sim_gt *gt, unsigned mhz, const cJSON *throttle)
{
	char directory[PATH_MAX], names[256] = "";
	frequency_directory(gt, directory);
	for (const cJSON *item = throttle ? throttle->child : NULL; item; item = item->next) {
		size_t used = strlen(names);
		snprintf(names + used, sizeof(names) - used, " %s ", item->valuestring);
		write_throttle_reason(gt, item->valuestring, true);
	}
	for (size_t i = 0; i < SIM_COUNT(throttle_reasons); i++) {
		char word[32];
		snprintf(word, sizeof(word), " %s ", throttle_reasons[i]);
		write_throttle_reason(gt, throttle_reasons[i], strstr(names, word) != NULL);
	}
	bool xe = gt->gpu->driver == SIM_XE;
	if (xe && sim.kernel >= SIM_KERNEL(6, 19))
		sim_tree_write(directory, "throttle/reasons", "%s\n", *names ? names + 1 : "none");
	sim_tree_write(directory, xe ? "throttle/status" : "throttle_reason_status", "%d\n",
		       *names != '\0');
	sim_tree_write(directory, xe ? "act_freq" : "rps_act_freq_mhz", "%u\n", mhz);
}

static void add_gt(const struct sim_gt *gt)
{
	static const struct {
		const char *xe, *i915;
		bool highest;
	} limits[] = {
		{ "cur_freq", "rps_cur_freq_mhz", true },
		{ "min_freq", "rps_min_freq_mhz", false },
		{ "max_freq", "rps_max_freq_mhz", true },
		{ "rpn_freq", "rps_RPn_freq_mhz", false },
		{ "rpe_freq", "rps_RP1_freq_mhz", false },
		{ "rp0_freq", "rps_RP0_freq_mhz", true },
	};
	const struct sim_gpu *gpu = gt->gpu;
	char directory[PATH_MAX];
	frequency_directory(gt, directory);
	for (size_t i = 0; i < SIM_COUNT(limits); i++)
		sim_tree_write(directory, gpu->driver == SIM_XE ? limits[i].xe : limits[i].i915,
			       "%u\n", limits[i].highest ? gpu->max_mhz : 400);
	sim_set_frequency(gt, gpu->max_mhz, NULL);
	if (gpu->driver == SIM_I915_OOT)
		sim_tree_write(directory, "error_counter/engine_reset", "%u\n",
			       gpu->at_start.engine_resets);
}

/* As in the kernel, only the first hang leaves a dump. */
void sim_add_devcoredump(const struct sim_gpu *gpu)
{
	if (gpu->driver != SIM_XE)
		return;
	char device[PATH_MAX], dump[PATH_MAX];
	sim_device_directory(gpu, device);
	sim_path(dump, "/sys/class/devcoredump/devcd%d", gpu->index + 1);
	sim_tree_write(dump, "data", "**** Xe Device Coredump ****\nReason: Timedout job\n");
	sim_tree_link(dump, "failing_device", device);
	sim_tree_link(device, "devcoredump", dump);
}

/* Only root can make device nodes. See sim_node_gpu() for what stands in for them. */
static void add_node(const struct sim_gpu *gpu, const char *prefix, int minor)
{
	char name[PATH_MAX], device[PATH_MAX], directory[PATH_MAX], path[PATH_MAX];
	sim_path(name, "%s%d", prefix, minor);
	sim_tree_write("/dev/dri", name, "%s", "");
	real_path(path, "/dev/dri", name);
	if (truncate(path, gpu->index * 256 + minor) || chmod(path, SIM_NODE_MODE))
		sim_die("cannot create %s: %s", path, strerror(errno));

	sim_device_directory(gpu, device);
	sim_path(directory, "%s/drm/%s", device, name);
	sim_tree_write(directory, "dev", "%d:%d\n", SIM_DRM_MAJOR, minor);
	sim_tree_write(directory, "uevent", "MAJOR=%d\nMINOR=%d\nDEVNAME=dri/%s\n", SIM_DRM_MAJOR,
		       minor, name);
	sim_tree_link(directory, "device", device);
	sim_tree_link("/sys/class/drm", name, directory);
	sim_path(path, "%d:%d", SIM_DRM_MAJOR, minor);
	sim_tree_link("/sys/dev/char", path, directory);
}

static void add_pci_device(const struct sim_gpu *gpu)
{
	char device[PATH_MAX], driver[PATH_MAX];
	sim_device_directory(gpu, device);
	sim_tree_write(device, "vendor", "0x%04x\n", gpu->vendor_id);
	sim_tree_write(device, "device", "0x%04x\n", gpu->device_id);
	sim_tree_write(device, "subsystem_vendor", "0x%04x\n", gpu->vendor_id);
	sim_tree_write(device, "subsystem_device", "0x0000\n");
	sim_tree_write(device, "revision", "0x%02x\n", gpu->revision);
	sim_tree_write(device, "class", "0x030000\n");
	sim_tree_write(device, "uevent", "DRIVER=%s\nPCI_ID=%04X:%04X\nPCI_SLOT_NAME=%s\n",
		       gpu->driver_name, gpu->vendor_id, gpu->device_id, gpu->pci_address);
	sim_path(driver, "/sys/bus/pci/drivers/%s", gpu->driver_name);
	sim_tree_link(driver, gpu->pci_address, device);
	if (strcmp(gpu->driver_name, "none") != 0)
		sim_tree_link(device, "driver", driver);
	sim_tree_link(device, "subsystem", "/sys/bus/pci");
	sim_tree_link("/sys/bus/pci/devices", gpu->pci_address, device);
	if (gpu->vf)
		sim_tree_link(device, "physfn", ".");
}

static void add_gpu(const struct sim_gpu *gpu)
{
	add_pci_device(gpu);
	if (!gpu->has_nodes)
		return;
	add_node(gpu, "card", gpu->card);
	add_node(gpu, "renderD", 128 + gpu->index);
	if (gpu->driver == SIM_FOREIGN)
		return;

	char card[PATH_MAX];
	sim_card_directory(gpu, card);
	if (gpu->driver == SIM_I915_OOT)
		sim_tree_write(card, "prelim_uapi_version", "2.1\n");
	if (gpu->driver == SIM_XE)
		sim_tree_write("/proc/sys/dev/xe", "observation_paranoid", "%d\n", sim.paranoid);
	else
		sim_tree_write("/proc/sys/dev/i915", "perf_stream_paranoid", "%d\n", sim.paranoid);
	for (int i = 0; i < gpu->gt_count; i++)
		add_gt(&gpu->gts[i]);

	if (gpu->at_start.devcoredump)
		sim_add_devcoredump(gpu);
	if (gpu->at_start.wedged)
		sim_state_increment(gpu, "wedged");
	for (unsigned i = 0; i < gpu->at_start.full_resets; i++)
		sim_state_increment(gpu, "full_resets");
}

void sim_unplug(const struct sim_gpu *gpu)
{
	char names[2][PATH_MAX];
	sim_path(names[0], "card%d", gpu->card);
	sim_path(names[1], "renderD%d", 128 + gpu->index);
	for (size_t i = 0; i < SIM_COUNT(names); i++) {
		sim_tree_remove("/dev/dri", names[i]);
		sim_tree_remove("/sys/class/drm", names[i]);
	}
	sim_tree_remove(SIM_PCI_ROOT, gpu->pci_address);
}

/* The caller's rights are the scenario's, whoever runs the test. */
static void add_capabilities(void)
{
	uint64_t effective = (uint64_t)sim.cap_sys_admin << 21 | (uint64_t)sim.cap_perfmon << 38;
	sim_tree_write("/proc/self", "status", "Name:\teustall\nCapEff:\t%016" PRIx64 "\n",
		       effective);
	sim_tree_write("/proc/self", "uid_map", "         0          0 4294967295\n");
}

/* The first process builds the tree; the others, such as a job's ranks, share its machine. */
void sim_tree_build(void)
{
	char path[PATH_MAX];
	sim_path(path, "%s/built-from", sim.directory);
	int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
	if (fd < 0 || flock(fd, LOCK_EX))
		sim_die("cannot lock %s: %s", path, strerror(errno));

	char *built_from = sim_read_file(path, 0);
	if (!*built_from) {
		for (int i = 0; i < sim.gpu_count; i++)
			add_gpu(&sim.gpus[i]);
		add_capabilities();
		sim_update_clients(0);
		sim_append(path, sim.text, strlen(sim.text));
	} else if (strcmp(built_from, sim.text) != 0) {
		sim_die("%s belongs to another scenario: remove it", sim.directory);
	}
	free(built_from);
	close(fd);
}
