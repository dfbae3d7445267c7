/* The thread that plays the hardware and the driver's periodic worker. */
#include "sim.h"

#include <linux/futex.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define CLIENT_PERIOD_NS (20 * SIM_MS)

static uint32_t *doorbell;

static uint64_t run_gt(struct sim_gt *gt)
{
	/*
	 * The driver looks first, so that new records stay out of a reader's sight for one period,
	 * as the last records of a real program do.
	 */
	uint64_t now_ns = sim_now_ns();
	sim_stream_look(gt, now_ns);
	uint64_t wake_ns = sim_tracks_run(gt, now_ns);
	wake_ns = sim_min(wake_ns, sim_delay_release(gt, now_ns));
	return sim_min(wake_ns, sim_stream_look(gt, now_ns));
}

static uint64_t run_gts(void)
{
	uint64_t wake_ns = SIM_NEVER;
	for (struct sim_gpu *gpu = sim.gpus; gpu < sim.gpus + sim.gpu_count; gpu++) {
		for (struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++) {
			if (gt->ever_opened)
				wake_ns = sim_min(wake_ns, run_gt(gt));
		}
	}
	return wake_ns;
}

static void sleep_until(uint64_t wake_ns, uint32_t rung)
{
	struct timespec deadline = { .tv_sec = (time_t)(wake_ns / (1000 * SIM_MS)),
				     .tv_nsec = (long)(wake_ns % (1000 * SIM_MS)) };
	syscall(SYS_futex, doorbell, FUTEX_WAIT_BITSET, rung,
		wake_ns == SIM_NEVER ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

static void *work(void *unused)
{
	uint64_t start_ns = sim_now_ns();
	uint64_t clients_ns = start_ns;
	for (;;) {
		sim_enter();
		uint32_t rung = __atomic_load_n(doorbell, __ATOMIC_SEQ_CST);
		uint64_t now_ns = sim_now_ns();
		if (now_ns >= clients_ns) {
			bool changing = sim_update_clients(now_ns - start_ns);
			clients_ns = changing ? now_ns + CLIENT_PERIOD_NS : SIM_NEVER;
		}
		uint64_t wake_ns = sim_min(run_gts(), clients_ns);
		sim_leave();
		sleep_until(wake_ns, rung);
	}
	return unused;
}

void sim_worker_wake(void)
{
	if (doorbell) {
		sim_ring_doorbell(doorbell);
		return;
	}
	doorbell = sim_map_doorbell(sim.directory);

	/* The program's signals must go to its own threads. */
	sigset_t all, previous;
	sigfillset(&all);
	pthread_sigmask(SIG_SETMASK, &all, &previous);
	pthread_t thread;
	if (pthread_create(&thread, NULL, work, NULL))
		sim_die("cannot start the worker thread");
	pthread_setname_np(thread, "sim-worker");
	pthread_detach(thread);
	pthread_sigmask(SIG_SETMASK, &previous, NULL);
}

/* Threads do not survive fork, and the parent goes on running its own GTs. */
void sim_worker_forget(void)
{
	doorbell = NULL;
	for (struct sim_gpu *gpu = sim.gpus; gpu < sim.gpus + sim.gpu_count; gpu++) {
		for (struct sim_gt *gt = gpu->gts; gt < gpu->gts + gpu->gt_count; gt++)
			gt->ever_opened = false;
	}
}
