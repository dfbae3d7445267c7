#include "judge/flames.h"

#include <string.h>

#include "base/intern.h"
#include "store/launches.h"
#include "view/stacks.h"

#define NO_STACK "[no stack]\t\t0\n"
#define NO_RANGE "[no range]\t\t0\n"

struct share {
	char *frames;
	/** The samples that it has still to get. */
	uint64_t left;
	bool is_estimated;
};

/* A kernel's run of the shares. */
struct kernel {
	size_t first;
	size_t count;
	uint64_t left;
};

struct sharing {
	struct eustall_store *store;
	bool has_stacks;
	/** The frames of samples without a stack. */
	const char *no_frames;
	struct eustall_intern kernel_ids;
	EUSTALL_ARRAY(struct kernel) kernels;
	EUSTALL_ARRAY(struct share) shares;
	eustall_flame_visitor *visit;
	void *context;
};

static void sharing_deinit(struct sharing *sharing)
{
	for (size_t i = 0; i < sharing->shares.count; i++)
		free(sharing->shares.items[i].frames);
	free(sharing->shares.items);
	free(sharing->kernels.items);
	eustall_intern_deinit(&sharing->kernel_ids);
}

static struct eustall_error *find_kernel(struct sharing *sharing, int64_t id, uint32_t *ret)
{
	EUSTALL_TRY(eustall_intern_add(&sharing->kernel_ids, &id, sizeof(id), ret));
	if (*ret < sharing->kernels.count)
		return NULL;
	struct kernel kernel = { sharing->shares.count };
	EUSTALL_FOR_EACH(stack, eustall_select_kernel_stacks(sharing->store, id)) {
		EUSTALL_TRY(EUSTALL_RESERVE(&sharing->shares, 1));
		struct share share = { strdup(stack->frames ?: sharing->no_frames),
				       (uint64_t)stack->samples, stack->estimated };
		if (!share.frames)
			return eustall_error_nomem();
		sharing->shares.items[sharing->shares.count++] = share;
		kernel.count++;
		kernel.left += share.left;
	}
	return EUSTALL_APPEND(&sharing->kernels, kernel);
}

/* Each stack gets a part in proportion to what it has left, so all come out even at the end. */
static struct eustall_error *share_out(struct sharing *sharing, struct eustall_flame flame)
{
	uint32_t index;
	EUSTALL_TRY(find_kernel(sharing, flame.kernel_id, &index));
	struct kernel *kernel = &sharing->kernels.items[index];
	uint64_t samples = flame.samples, passed = 0, given = 0;
	if (samples > kernel->left)
		return sharing->visit(sharing->context, &flame);
	for (size_t i = kernel->first; i < kernel->first + kernel->count; i++) {
		struct share *share = &sharing->shares.items[i];
		passed += share->left;
		flame.samples =
			(uint64_t)((unsigned __int128)samples * passed / kernel->left) - given;
		flame.cpu_frames = share->frames;
		flame.is_estimated = share->is_estimated;
		given += flame.samples;
		share->left -= flame.samples;
		if (flame.samples)
			EUSTALL_TRY(sharing->visit(sharing->context, &flame));
	}
	kernel->left -= samples;
	return NULL;
}

static struct eustall_error *visit_reasons(void *context, const struct eustall_view_stack *stack)
{
	struct sharing *sharing = context;
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++) {
		struct eustall_flame flame = { sharing->no_frames, stack->frames, stack->kernel_id,
					       reason, stack->sums.counts.of[reason] };
		if (flame.samples)
			EUSTALL_TRY(sharing->has_stacks ? share_out(sharing, flame)
							: sharing->visit(sharing->context, &flame));
	}
	return NULL;
}

struct eustall_error *eustall_visit_flames(const struct eustall_run_view *run,
					   enum eustall_grouping by, eustall_flame_visitor *visit,
					   void *context)
{
	const struct eustall_launch_overview_row *launches =
		eustall_store_launch_overview(run->store);
	struct sharing sharing EUSTALL_CLEANUP(sharing_deinit) = { run->store, launches->has_stacks,
								   launches->has_calls	  ? NO_STACK
								   : launches->has_stacks ? NO_RANGE
											  : "",
								   .visit = visit,
								   .context = context };
	/* Its table must be made before the next selection begins. */
	if (sharing.has_stacks)
		eustall_rows_end(eustall_select_kernel_stacks(run->store, EUSTALL_NULL));
	by = by == EUSTALL_BY_STACK || by == EUSTALL_BY_RANGE ? EUSTALL_BY_KERNEL
	     : by >= EUSTALL_BY_KERNEL && by <= EUSTALL_BY_IP ? by
							      : EUSTALL_BY_LINE;
	EUSTALL_TRY(eustall_visit_stacks(run, by, visit_reasons, &sharing));
	return eustall_store_check(run->store);
}
