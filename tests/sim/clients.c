/* Other processes on the GPU. They exist only as files, under ids that no real process can have. */
#include "sim.h"

#include <inttypes.h>
#include <unistd.h>

struct client {
	const struct sim_gpu *gpu;
	const char *name;
	int pid;
	uint64_t compute_ns, video_ns, elapsed_ns;
	char directory[PATH_MAX];
};

static const cJSON *first_client(void)
{
	const cJSON *clients = sim_get(sim.scenario, "clients");
	return clients ? clients->child : NULL;
}

int sim_client_count(void)
{
	return cJSON_GetArraySize(sim_get(sim.scenario, "clients"));
}

bool sim_client_holds_stream(const struct sim_gt *gt)
{
	for (const cJSON *json = first_client(); json; json = json->next) {
		if (sim_integer(json, "gpu", 0) == (uint64_t)gt->gpu->index &&
		    sim_get(json, "holds_gts") && sim_selects(json, "holds_gts", gt->id))
			return true;
	}
	return false;
}

static void write_fdinfo(const struct client *client, const char *name)
{
	const struct sim_gpu *gpu = client->gpu;
	char usage[PATH_MAX] = "";
	if (gpu->driver == SIM_XE) {
		uint64_t total = 1000000 + client->elapsed_ns / 52;
		sim_path(usage,
			 "drm-cycles-rcs:\t0\ndrm-total-cycles-rcs:\t%" PRIu64 "\n"
			 "drm-cycles-vcs:\t%" PRIu64 "\ndrm-total-cycles-vcs:\t%" PRIu64 "\n"
			 "drm-engine-capacity-vcs:\t2\n"
			 "drm-cycles-ccs:\t%" PRIu64 "\ndrm-total-cycles-ccs:\t%" PRIu64 "\n",
			 total, client->video_ns / 52, total, client->compute_ns / 52, total);
	} else {
		sim_path(usage,
			 "drm-engine-render:\t0 ns\ndrm-engine-video:\t%" PRIu64 " ns\n"
			 "drm-engine-capacity-video:\t2\ndrm-engine-compute:\t%" PRIu64 " ns\n",
			 client->video_ns, client->compute_ns);
	}
	if (gpu->driver == SIM_I915_OOT)
		sim_tree_write(client->directory, name, "pos:\t0\nflags:\t02100002\n");
	else
		sim_tree_write(client->directory, name,
			       "pos:\t0\nflags:\t02100002\ndrm-driver:\t%s\ndrm-client-id:\t%d\n"
			       "drm-pdev:\t%s\n%s",
			       gpu->driver_name, client->pid % 1000, gpu->pci_address,
			       gpu->vf && gpu->driver == SIM_XE ? "" : usage);
}

static void write_oot_client(const struct client *client)
{
	char card[PATH_MAX], directory[PATH_MAX];
	sim_card_directory(client->gpu, card);
	sim_path(directory, "%s/clients/%d", card, client->pid % 1000);
	sim_tree_write(directory, "pid", "%d\n", client->pid);
	sim_tree_write(directory, "name", "%s\n", client->name);
	sim_tree_write(directory, "busy/0", "0\n");
	sim_tree_write(directory, "busy/2", "%" PRIu64 "\n", client->video_ns);
	sim_tree_write(directory, "busy/4", "%" PRIu64 "\n", client->compute_ns);
}

static void turn_display_on(const struct sim_gpu *gpu)
{
	char card[PATH_MAX], connector[PATH_MAX];
	sim_card_directory(gpu, card);
	sim_path(connector, "%s/card%d-DP-1", card, gpu->card);
	sim_tree_write(connector, "enabled", "enabled\n");
	sim_tree_write(connector, "dpms", "On\n");
}

static void write_process(const struct client *client, const cJSON *json)
{
	const char *directory = client->directory;
	int parent = sim_flag(json, "child", false) ? getpid() : 1;
	sim_tree_write(directory, "comm", "%.15s\n", client->name);
	sim_tree_write(directory, "cmdline", "%s%c", client->name, '\0');
	sim_tree_write(directory, "stat", "%d (%.15s) S %d %d %d 0 -1 0\n", client->pid,
		       client->name, parent, client->pid, client->pid);
	sim_tree_write(directory, "status",
		       "Name:\t%.15s\nPid:\t%d\nPPid:\t%d\nUid:\t%" PRIu64 "\n", client->name,
		       client->pid, parent, sim_integer(json, "uid", getuid()));

	/* Two descriptors of one client, which must be counted once. */
	char target[PATH_MAX];
	if (sim_flag(json, "compositor", false)) {
		turn_display_on(client->gpu);
		sim_path(target, "/dev/dri/card%d", client->gpu->card);
	} else {
		sim_path(target, "/dev/dri/renderD%d", 128 + client->gpu->index);
	}
	if (sim_flag(json, "hidden", false))
		return;
	write_fdinfo(client, "fdinfo/3");
	write_fdinfo(client, "fdinfo/4");
	sim_tree_link(directory, "fd/3", target);
	sim_tree_link(directory, "fd/4", target);
	if (sim_get(json, "holds_gts")) {
		sim_path(target, "anon_inode:[%s_eu_stall]", client->gpu->driver_name);
		sim_tree_link(directory, "fd/5", target);
	}
	if (client->gpu->driver == SIM_I915_OOT)
		write_oot_client(client);
}

static bool update_client(const cJSON *json, int pid, uint64_t elapsed_ns)
{
	sim_check_keys(
		json,
		" name gpu busy video from_ms until_ms every_ms holds_gts child runs_steps uid compositor hidden ");
	uint64_t gpu = sim_integer(json, "gpu", 0);
	uint64_t from_ns = sim_integer(json, "from_ms", 0) * SIM_MS;
	if (gpu >= (uint64_t)sim.gpu_count)
		sim_die("a client names GPU %" PRIu64 ", which does not exist", gpu);
	if (sim_state(&sim.gpus[gpu], "unplugged"))
		return false;
	if (elapsed_ns < from_ns)
		return true;

	/* Every client has worked before, so that only growth shows it to be busy now. */
	double busy = sim_number(json, "busy", 0), video = sim_number(json, "video", 0);
	uint64_t active_ns =
		sim_min(elapsed_ns, sim_integer(json, "until_ms", UINT32_MAX) * SIM_MS) - from_ns;
	active_ns -= active_ns % (sim_integer(json, "every_ms", 1) * SIM_MS);
	struct client client = {
		.gpu = &sim.gpus[gpu],
		.name = sim_string(json, "name", "other"),
		.pid = pid,
		.compute_ns = 50 * SIM_MS + (uint64_t)(busy * (double)active_ns),
		.video_ns = (uint64_t)(video * (double)active_ns),
		.elapsed_ns = elapsed_ns,
	};
	bool runs_steps = sim_flag(json, "runs_steps", false);
	for (int i = 0; runs_steps && i < client.gpu->gt_count; i++)
		client.compute_ns += client.gpu->gts[i].busy_ns;
	sim_path(client.directory, "/proc/%d", pid);
	write_process(&client, json);
	return busy > 0 || video > 0 || runs_steps;
}

bool sim_update_clients(uint64_t elapsed_ns)
{
	bool changing = false;
	int pid = SIM_FIRST_CLIENT_PID;
	for (const cJSON *json = first_client(); json; json = json->next)
		changing |= update_client(json, pid++, elapsed_ns);
	return changing;
}
