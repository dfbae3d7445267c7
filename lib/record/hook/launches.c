#include "hook/launches.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "hook/picks.h"
#include "hook/table.h"

/* The rest is for sites without geometry and stack, which keep each kernel's count exact. */
#define MAX_DETAILED_SITES (EUSTALL_HOOK_MAX_SITES / 4 * 3)

struct site {
	/** 0 until the recorder has been told of it. */
	uint32_t number;
	/** Its kernel's. NULL if there is none, or arguments are not wanted. */
	struct eustall_hook_picker *picker;
};

static struct {
	pthread_mutex_t lock;
	struct eustall_hook_table kernels;
	struct eustall_hook_table devices;
	/** Under each struct eustall_hook_launch. */
	struct eustall_hook_table sites;
	/** Under the address of each kernel. */
	struct eustall_hook_table pickers;
	uint32_t site_count;
	uint32_t generation;
	uint32_t failures;
	uint32_t blocked_calls;
	/** How many definitions in a row have failed or were not tried. */
	uint64_t refusals;
	struct eustall_launch_area *area;
} state = { PTHREAD_MUTEX_INITIALIZER, .sites = { sizeof(struct site) },
	    .pickers = { sizeof(struct eustall_hook_picker) } };

void eustall_hook_lock(void)
{
	pthread_mutex_lock(&state.lock);
}

void eustall_hook_unlock(void)
{
	pthread_mutex_unlock(&state.lock);
}

static void after_fork_in_child(void)
{
	eustall_hook_table_abandon(&state.sites);
	eustall_hook_table_abandon(&state.pickers);
	state.site_count = state.failures = state.blocked_calls = 0;
	state.refusals = 0;
	state.area = NULL;
	state.generation++;
	eustall_hook_unlock();
}

uint32_t eustall_hook_generation(void)
{
	return state.generation;
}

static void watch_forks(void)
{
	pthread_atfork(eustall_hook_lock, eustall_hook_unlock, after_fork_in_child);
}

/* The sender's fork handlers come first, so that fork() takes the locks in the order used here. */
bool eustall_hook_launches_start(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	return eustall_hook_is_recording() && eustall_hook_wants(EUSTALL_WISH_LAUNCHES) &&
	       pthread_once(&once, watch_forks) == 0;
}

const struct eustall_hook_kernel *eustall_hook_kernel(const void *module, const char *name)
{
	size_t size = sizeof(struct eustall_hook_kernel) + strlen(name) + 1;
	struct eustall_hook_kernel *kernel = malloc(size);
	if (!kernel)
		return NULL;
	kernel->module_key = eustall_hook_module_key(module);
	memcpy(kernel->name, name, strlen(name) + 1);
	const struct eustall_hook_kernel *kept =
		eustall_hook_table_add(&state.kernels, kernel, size);
	free(kernel);
	return kept;
}

const struct eustall_hook_device *eustall_hook_device(const struct eustall_hook_device *device)
{
	return eustall_hook_table_add(&state.devices, device, sizeof(*device));
}

static void report_once(enum eustall_hook_failure failure)
{
	if (!(state.failures & failure))
		eustall_hook_report(failure);
	state.failures |= failure;
}

static bool open_area(void)
{
	/* The innermost launcher first, as in job/rank.c. */
	static const char *const variables[] = { "RANK", "PALS_RANKID", "OMPI_COMM_WORLD_RANK",
						 "PMI_RANK", "SLURM_PROCID" };
	if (state.area || !(state.area = eustall_hook_launch_area()))
		return state.area;
	for (size_t i = 0; !*state.area->rank && i < sizeof(variables) / sizeof(*variables); i++)
		snprintf(state.area->rank, sizeof(state.area->rank), "%s",
			 getenv(variables[i]) ?: "");
	return true;
}

bool eustall_hook_may_define(void)
{
	if (!state.refusals)
		return true;
	state.refusals++;
	return (state.refusals & (state.refusals - 1)) == 0;
}

bool eustall_hook_define(struct eustall_hook_message message, const char *name,
			 const void *definition, size_t size)
{
	bool is_sent = open_area() && eustall_hook_send_definition(message, name, definition, size);
	state.refusals = is_sent ? 0 : state.refusals ?: 1;
	return is_sent;
}

/* One that names the launch's module and device. */
static struct eustall_hook_message message_about(const struct eustall_hook_launch *launch,
						 enum eustall_hook_kind kind, uint32_t site,
						 int64_t time_ns)
{
	struct eustall_hook_message message = {
		.kind = kind,
		.handle = site,
		.time_ns = time_ns,
		.module_key = launch->kernel ? launch->kernel->module_key : 0,
	};
	if (launch->device) {
		message.tile_mask = launch->device->tile_mask;
		memcpy(message.pci_address, launch->device->pci_address,
		       sizeof(message.pci_address));
	}
	return message;
}

static const struct site *add_site(const struct eustall_hook_launch *key, uint32_t thread,
				   int64_t time_ns)
{
	struct eustall_hook_message message =
		message_about(key, EUSTALL_HOOK_SITE, state.site_count + 1, time_ns);
	struct eustall_hook_site definition = { key->geometry,
						key->device ? key->device->local_memory_bytes : 0,
						key->stack, thread };
	struct site *site = eustall_hook_table_add(&state.sites, key, sizeof(*key));
	if (!site || !eustall_hook_define(message, key->kernel ? key->kernel->name : "",
					  &definition, sizeof(definition)))
		return NULL;
	site->number = ++state.site_count;
	if (key->kernel && eustall_hook_wants(EUSTALL_WISH_ARGUMENTS))
		site->picker = eustall_hook_add_handle(&state.pickers, key->kernel);
	return site;
}

static const struct site *find_site(const struct eustall_hook_launch *key, uint32_t thread,
				    int64_t time_ns, uint32_t limit)
{
	const struct site *site = eustall_hook_table_find(&state.sites, key, sizeof(*key));
	if (site && site->number)
		return site;
	return state.sites.count < limit && eustall_hook_may_define()
		       ? add_site(key, thread, time_ns)
		       : NULL;
}

/* The lock makes this the only writer. */
static void add(_Atomic uint64_t *sum, uint64_t more)
{
	atomic_store_explicit(sum, atomic_load_explicit(sum, memory_order_relaxed) + more,
			      memory_order_release);
}

static inline bool log_event(struct eustall_hook_event event)
{
	uint64_t logged = state.area->logged;
	if (logged - state.area->reusable >= EUSTALL_HOOK_LOG_ENTRIES)
		return false;
	state.area->log[logged % EUSTALL_HOOK_LOG_ENTRIES] = event;
	add(&state.area->logged, 1);
	return true;
}

static const struct site *find_vague_site(const struct eustall_hook_kernel *kernel,
					  const struct eustall_hook_device *device,
					  enum eustall_launch_kind kind, int64_t time_ns,
					  uint32_t limit)
{
	const struct eustall_hook_launch vague = {
		kernel, device, { .local_memory_bytes = EUSTALL_UNKNOWN_BYTES, .kind = kind }
	};
	return kernel ? find_site(&vague, 0, time_ns, limit) : NULL;
}

void eustall_hook_announce_launch(const struct eustall_hook_kernel *kernel,
				  const struct eustall_hook_device *device, int64_t time_ns)
{
	find_vague_site(kernel, device, EUSTALL_LAUNCH_DISPATCH, time_ns, MAX_DETAILED_SITES);
}

void eustall_hook_add_blocked_calls(int more)
{
	state.blocked_calls += more;
	if (state.area)
		state.area->blocked_calls = state.blocked_calls;
}

void eustall_hook_count_again(uint32_t site, uint32_t count, int64_t time_ns)
{
	while (count &&
	       log_event((struct eustall_hook_event){ time_ns, 0, site, EUSTALL_HOOK_LAUNCHED }))
		count--;
	if (count)
		add(&state.area->sums[site].launches, count);
}

static const struct site *count_at_site(const struct eustall_hook_launch *launch, uint32_t count,
					int64_t time_ns)
{
	const struct site *site =
		launch->kernel ? find_site(launch, 0, time_ns, MAX_DETAILED_SITES) : NULL;
	if (!site && (site = find_vague_site(launch->kernel, launch->device, launch->geometry.kind,
					     time_ns, EUSTALL_HOOK_MAX_SITES)))
		report_once(EUSTALL_HOOK_VAGUE_LAUNCHES);
	if (!site) {
		report_once(EUSTALL_HOOK_LOST_LAUNCHES);
		return NULL;
	}
	eustall_hook_count_again(site->number, count, time_ns);
	return site;
}

uint32_t eustall_hook_count_launches(const struct eustall_hook_launch *launch, uint32_t count,
				     int64_t time_ns)
{
	const struct site *site = count_at_site(launch, count, time_ns);
	return site ? site->number : 0;
}

uint32_t eustall_hook_pick_round(void)
{
	return state.area ? state.area->pick_round : 0;
}

void eustall_hook_send_launch_pick(const struct eustall_hook_launch *launch, uint32_t site,
				   uint32_t weight, const struct eustall_hook_arguments *arguments,
				   int64_t time_ns)
{
	eustall_hook_send_pick(message_about(launch, EUSTALL_HOOK_PICK, site, time_ns),
			       launch->kernel->name, weight, arguments);
}

uint32_t eustall_hook_count_launch(const struct eustall_hook_launch *launch,
				   const struct eustall_hook_arguments *arguments, int64_t time_ns)
{
	const struct site *site = count_at_site(launch, 1, time_ns);
	uint32_t weight =
		site && site->picker ? eustall_hook_pick(site->picker, state.area->pick_round) : 0;
	if (weight)
		eustall_hook_send_launch_pick(launch, site->number, weight, arguments, time_ns);
	return site ? site->number : 0;
}

void eustall_hook_count_gpu_time(uint32_t site, int64_t submitted_ns, int64_t duration_ns)
{
	if (log_event((struct eustall_hook_event){ submitted_ns, duration_ns, site,
						   EUSTALL_HOOK_TIMED }))
		return;
	add(&state.area->sums[site].gpu_ns, duration_ns);
	add(&state.area->sums[site].timed_launches, 1);
}

void eustall_hook_log_range(uint32_t stack, uint32_t thread, int64_t start_ns, int64_t end_ns)
{
	/* The thread only has to make the key differ. */
	const struct eustall_hook_launch key = { .geometry.group_size = { thread },
						 .stack = stack };
	const struct site *site = find_site(&key, thread, start_ns, MAX_DETAILED_SITES);
	if (site)
		log_event((struct eustall_hook_event){ start_ns, end_ns - start_ns, site->number,
						       EUSTALL_HOOK_RANGE });
}
