/* How far the counts and times of launches can be trusted. */
#include "store/launches.h"
#include "judge/trust/statements.h"

/* With fewer launches timed, a user who asked for times will wonder why. */
#define FEW_TIMED 0.5

void eustall_trust_launches(struct eustall_store *store, struct eustall_trust *trust)
{
	const struct eustall_launch_overview_row *run = eustall_store_launch_overview(store);
	if (run->may_be_short)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_LAUNCHES_MISSING,
			"Some launches may be missing, so their counts are lower bounds. There are no figures per launch%s.",
			run->has_stacks ? ", and a kernel's samples are not shared among its stacks"
					: "");
	/* The launches that are missing were not timed either, so this holds for a short count too.
	 */
	if (run->timed_launches == EUSTALL_NULL ||
	    (double)run->timed_launches >= FEW_TIMED * (double)run->launches)
		return;
	const struct eustall_overview_row *overview = eustall_store_overview(store);
	if (run->draws || 2 * overview->shader_samples > overview->sums.samples)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_UNTIMED,
				  "--gpu-time does not time Vulkan's dispatches and draws.");
	else
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_UNTIMED,
			"%s launches were timed: --gpu-time needs an immediate Level Zero list that is in order and asynchronous. "
			"Before Battlemage, SYCL and PyTorch use one only with SYCL_UR_USE_LEVEL_ZERO_V2=1 or UR_L0_USE_DRIVER_INORDER_LISTS=1.",
			run->timed_launches ? "Few" : "No");
}
