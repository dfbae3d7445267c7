/* The one machine of this process, and the lock around it. */
#include "sim.h"

#include <errno.h>
#include <pthread.h>

struct sim_machine sim;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread bool inside __attribute__((tls_model("initial-exec")));

/* The fault library asks, so as to leave the simulator's own allocations and writes alone. */
bool eustall_sim_is_inside(void)
{
	return inside;
}

static void leave_in_child(void)
{
	sim_worker_forget();
	sim_leave();
}

void sim_enter(void)
{
	pthread_mutex_lock(&lock);
	inside = true;
	if (sim.gpus)
		return;

	int saved = errno;
	sim_load_scenario();
	sim_tree_build();
	pthread_atfork(sim_enter, sim_leave, leave_in_child);
	errno = saved;
}

void sim_leave(void)
{
	inside = false;
	pthread_mutex_unlock(&lock);
}
