#include "collect/alarm.h"

#include <stdint.h>
#include <sys/mman.h>
#include <sys/shm.h>
#include <unistd.h>

struct eustall_alarm eustall_alarm_create(void)
{
	/* Root's command can become any user. Whoever may raise the alarm cannot take it back. */
	int id = shmget(IPC_PRIVATE, 1, geteuid() ? 0400 : 0444);
	if (id < 0)
		return (struct eustall_alarm){ -1 };
	void *mapping = shmat(id, NULL, SHM_RDONLY);
	/* Linux lets others attach for as long as anyone is attached. */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)mapping == -1)
		return (struct eustall_alarm){ -1 };
	struct eustall_alarm alarm = { id, mapping };
	/* A child of ours would detach at its exec or exit. */
	if (madvise(mapping, 1, MADV_DONTFORK) < 0)
		eustall_alarm_deinit(&alarm);
	return alarm;
}

bool eustall_alarm_is_raised(const struct eustall_alarm *alarm)
{
	struct shmid_ds status;
	return alarm->mapping && shmctl(alarm->id, IPC_STAT, &status) == 0 && status.shm_dtime;
}

void eustall_alarm_deinit(struct eustall_alarm *alarm)
{
	if (alarm->mapping)
		shmdt(alarm->mapping);
	*alarm = (struct eustall_alarm){ -1 };
}
