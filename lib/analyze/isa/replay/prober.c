#include "isa/replay/prober.h"

#include "isa/replay/thread.h"

void eustall_run_probe(struct eustall_prober *prober, struct eustall_probe probe,
		       struct eustall_request *ret)
{
	struct eustall_thread *thread = prober->thread;
	for (uint32_t i = 0; i < thread->plan->access_count; i++)
		ret[i].lanes = ret[i].depends = 0;
	eustall_launch_enter_group(&prober->launch, probe.group);
	if (probe.thread >= prober->launch.thread_count || thread->steps_left <= 0)
		return;
	thread->observer.kept = ret;
	thread->observer.keeps_last = thread->registers->mixes_guesses = probe.mixes_guesses;
	thread->turns.has_misjudged = false;
	struct eustall_dispatch dispatch = { &prober->launch, probe.group, probe.thread };
	eustall_thread_run(thread, (struct eustall_run){ dispatch, probe.number, 1 });
	thread->observer.kept = NULL;
	thread->registers->mixes_guesses = false;
}
