#include "hook/vulkan/launches.h"

#include <string.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/scramble.h"
#include "hook/mesa/batch.h"
#include "hook/table.h"

#define RECENT_BITS 14

/* Some that are alike. */
struct eustall_vk_dispatch {
	/** With a reference. */
	struct eustall_hook_shader *shader;
	/** Of the first, among the submission's dispatches of that shader. */
	uint32_t number;
	uint32_t times;
	uint32_t group_count[3];
	uint32_t stack;
	/** Not 0 if it is a pick. */
	uint32_t weight;
	struct eustall_hook_arguments *arguments;
	/* In the first of each shader: how many walkers were seen, and how many of these passed. */
	uint32_t walker_count, passed;
};

void eustall_vk_pause_launches(struct eustall_vk_launches *launches)
{
	if (launches->has_lock)
		eustall_hook_unlock();
	launches->has_lock = false;
}

static void resume(struct eustall_vk_launches *launches, const struct eustall_hook_shader *shader)
{
	if (!launches->has_lock)
		eustall_hook_lock();
	launches->has_lock = true;
	if (launches->gpu || !shader->space)
		return;
	struct eustall_hook_device gpu = { .local_memory_bytes =
						   launches->device->local_memory_bytes };
	memcpy(gpu.pci_address, shader->space->pci_address, sizeof(gpu.pci_address));
	launches->gpu = eustall_hook_device(&gpu);
}

static void send(struct eustall_vk_launches *launches, struct eustall_hook_shader *shader)
{
	if (!shader->code)
		return;
	eustall_vk_pause_launches(launches);
	eustall_hook_send_shader(shader, launches->time_ns);
}

void eustall_vk_add_draws(struct eustall_vk_launches *launches, struct eustall_hook_shader *shader,
			  bool is_first, uint32_t times)
{
	send(launches, shader);
	if (!eustall_hook_wants(EUSTALL_WISH_LAUNCHES))
		return;
	resume(launches, shader);
	for (uint32_t i = 0; i < shader->program_count; i++) {
		const struct eustall_hook_launch launch = {
			shader->programs[i].kernel,
			launches->gpu,
			{ .local_memory_bytes = EUSTALL_UNKNOWN_BYTES,
			  .kind = is_first && !i ? EUSTALL_LAUNCH_DRAW : EUSTALL_LAUNCH_SAME_DRAW },
			launches->stack,
		};
		eustall_hook_count_launches(&launch, times, launches->time_ns);
	}
}

/* Returns the number of their site, or 0. @param pick NULL unless they are one. */
static uint32_t count(struct eustall_vk_launches *launches,
		      const struct eustall_hook_shader *shader, const uint32_t group_count[3],
		      uint32_t stack, uint32_t times, const struct eustall_vk_dispatch *pick)
{
	if (!eustall_hook_wants(EUSTALL_WISH_LAUNCHES))
		return 0;
	resume(launches, shader);
	const struct eustall_hook_program *program = shader->programs;
	const union eustall_quantity_values *known = &program->quantities;
	const struct eustall_hook_launch launch = {
		program->kernel,
		launches->gpu,
		{ { EUSTALL_MAX(known->group_x, 0), EUSTALL_MAX(known->group_y, 0),
		    EUSTALL_MAX(known->group_z, 0) },
		  { group_count[0], group_count[1], group_count[2] },
		  known->local_memory_bytes < 0 ? EUSTALL_UNKNOWN_BYTES : known->local_memory_bytes,
		  .chooser = EUSTALL_CHOSEN_BY_PROGRAM },
		stack,
	};
	uint32_t site = eustall_hook_count_launches(&launch, times, launches->time_ns);
	if (site && pick)
		eustall_hook_send_launch_pick(&launch, site, pick->weight, pick->arguments,
					      launches->time_ns);
	return site;
}

/* Finding a site would be most of what a dispatch costs, so recent ones are remembered. */
static void count_quickly(struct eustall_vk_launches *launches,
			  const struct eustall_hook_shader *shader, const uint32_t group_count[3],
			  uint32_t times)
{
	static struct recent {
		uint64_t shader;
		uint32_t x, y, z, stack, generation, site;
	} all[1 << RECENT_BITS];
	uint32_t x = group_count[0], y = group_count[1], z = group_count[2],
		 stack = launches->stack;
	uint64_t mix = (shader->serial << 40) + ((uint64_t)stack << 28) + (z << 24) + (y << 12) + x;
	struct recent *recent = &all[eustall_scramble(mix) >> (64 - RECENT_BITS)];
	uint32_t generation = eustall_hook_generation();
	if (recent->site && recent->shader == shader->serial && recent->x == x && recent->y == y &&
	    recent->z == z && recent->stack == stack && recent->generation == generation) {
		resume(launches, shader);
		eustall_hook_count_again(recent->site, times, launches->time_ns);
	} else {
		uint32_t site = count(launches, shader, group_count, stack, times, NULL);
		*recent = (struct recent){ shader->serial, x, y, z, stack, generation, site };
	}
}

static void add(struct eustall_vk_launches *launches, struct eustall_hook_shader *shader,
		const uint32_t group_count[3], uint32_t times, uint32_t weight)
{
	if (!times)
		return;
	if ((shader->code || weight) &&
	    eustall_hook_reserve(&launches->waiting, launches->count, &launches->capacity,
				 sizeof(*launches->waiting))) {
		launches->waiting[launches->count++] = (struct eustall_vk_dispatch){
			eustall_hook_keep_shader(shader),
			shader->dispatches,
			times,
			{ group_count[0], group_count[1], group_count[2] },
			launches->stack,
			weight,
		};
	} else {
		send(launches, shader);
		count_quickly(launches, shader, group_count, times);
	}
	shader->dispatches += times;
}

void eustall_vk_add_dispatches(struct eustall_vk_launches *launches,
			       struct eustall_hook_shader *shader, const uint32_t group_count[3],
			       uint32_t times)
{
	static uint64_t shader_count;
	if (!shader->serial)
		shader->serial = ++shader_count;
	if (shader->submission != launches->submission)
		shader->dispatches = 0;
	shader->submission = launches->submission;
	bool is_picking = eustall_hook_wants(EUSTALL_WISH_ARGUMENTS);
	if (is_picking)
		resume(launches, shader);
	uint32_t round = is_picking ? eustall_hook_pick_round() : 0, unpicked = 0;
	for (; times; times--) {
		uint32_t weight = is_picking ? eustall_hook_pick(&shader->picker, round) : 0;
		if (!weight) {
			unpicked++;
			continue;
		}
		add(launches, shader, group_count, unpicked, 0);
		add(launches, shader, group_count, 1, weight);
		unpicked = 0;
	}
	add(launches, shader, group_count, unpicked, 0);
}

/* The whole payload is the one argument. */
static struct eustall_hook_arguments *copy_arguments(const struct eustall_hook_space *space,
						     const struct eustall_hook_walker *walker)
{
	struct eustall_hook_arguments *arguments;
	size_t offset = sizeof(*arguments) + sizeof(*arguments->items);
	if (!(arguments = malloc(offset + EUSTALL_HOOK_WALKER_PAYLOAD_BYTES)))
		return NULL;
	uint32_t size = eustall_hook_copy_payload(space, walker, (uint8_t *)arguments + offset);
	*arguments = (struct eustall_hook_arguments){ offset + size, 1 };
	arguments->items[0] =
		(struct eustall_hook_argument){ size, offset, size, EUSTALL_ARGUMENT_VALUE };
	return arguments;
}

/* The first of those whose shader is at that address, or NULL. */
static struct eustall_vk_dispatch *find_waiting(const struct eustall_vk_launches *launches,
						uint64_t address)
{
	size_t low = 0;
	for (size_t high = launches->count; low < high;) {
		size_t middle = (low + high) / 2;
		if (launches->waiting[middle].shader->addresses.start < address)
			low = middle + 1;
		else
			high = middle;
	}
	return low < launches->count && launches->waiting[low].shader->addresses.start == address
		       ? &launches->waiting[low]
		       : NULL;
}

static void see_walker(struct eustall_vk_launches *launches, const struct eustall_hook_space *space,
		       const struct eustall_hook_walker *walker)
{
	struct eustall_vk_dispatch *first = find_waiting(launches, walker->address);
	if (!first || first->shader->space != space)
		return;
	struct eustall_hook_shader *shader = first->shader;
	if (!first->walker_count && shader->code) {
		eustall_hook_describe_walker(space, walker, &shader->programs->quantities);
		/* Once the batch has run, another thread may destroy it before we return. */
		eustall_hook_make_due(shader);
	}
	struct eustall_vk_dispatch *dispatch = first + first->passed;
	uint32_t number = first->walker_count++;
	if (dispatch == launches->waiting + launches->count || dispatch->shader != shader ||
	    dispatch->number != number)
		return;
	first->passed++;
	launches->unmatched--;
	/* Otherwise the driver has not made one walker of each dispatch. */
	if (dispatch->weight &&
	    memcmp(dispatch->group_count, walker->group_count, sizeof(walker->group_count)) == 0)
		dispatch->arguments = copy_arguments(space, walker);
}

static void see_batch(struct eustall_hook_observer *observer,
		      const struct eustall_hook_space *space, uint64_t address)
{
	struct eustall_vk_launches *launches = (void *)observer;
	struct eustall_hook_batch batch = { space, address };
	for (struct eustall_hook_walker walker;
	     launches->unmatched && eustall_hook_next_walker(&batch, &walker);)
		see_walker(launches, space, &walker);
}

void eustall_vk_begin_launches(struct eustall_vk_launches *launches,
			       const struct eustall_vk_device *device)
{
	static uint64_t submission_count;
	*launches = (struct eustall_vk_launches){
		{ .see_batch = see_batch }, device, ++submission_count, eustall_now_ns()
	};
}

static int compare_dispatches(const void *a, const void *b)
{
	const struct eustall_vk_dispatch *first = a, *second = b;
	return EUSTALL_COMPARE(first->shader->addresses.start, second->shader->addresses.start)
		       ?: EUSTALL_COMPARE(first->number, second->number);
}

void eustall_vk_await_batches(struct eustall_vk_launches *launches)
{
	eustall_vk_pause_launches(launches);
	if (!launches->count)
		return;
	qsort(launches->waiting, launches->count, sizeof(*launches->waiting), compare_dispatches);
	launches->unmatched = launches->count;
	eustall_hook_observer = &launches->observer;
}

void eustall_vk_end_launches(struct eustall_vk_launches *launches)
{
	eustall_hook_observer = NULL;
	if (launches->unmatched)
		eustall_hook_report(EUSTALL_HOOK_UNKNOWN_DISPATCHES);
	for (struct eustall_vk_dispatch *dispatch = launches->waiting;
	     dispatch && dispatch < launches->waiting + launches->count; dispatch++) {
		send(launches, dispatch->shader);
		count(launches, dispatch->shader, dispatch->group_count, dispatch->stack,
		      dispatch->times, dispatch->weight ? dispatch : NULL);
		free(dispatch->arguments);
		eustall_hook_release_shader(dispatch->shader);
	}
	eustall_vk_pause_launches(launches);
	free(launches->waiting);
}
