#include "collect/alarm.h"

#include <stdio.h>
#include <sys/shm.h>
#include <unistd.h>

struct eustall_alarm eustall_alarm_create(const char *socket_name)
{
	/* Root's command can become any user. The memory holds no secret, and only gives a notice.
	 */
	int id = shmget(IPC_PRIVATE, sizeof(struct eustall_hook_alarm), geteuid() ? 0600 : 0666);
	if (id < 0)
		return (struct eustall_alarm){ -1 };
	struct eustall_hook_alarm *shared = shmat(id, NULL, 0);
	/* Linux lets others attach for as long as anyone is attached. */
	shmctl(id, IPC_RMID, NULL);
	if ((intptr_t)shared == -1)
		return (struct eustall_alarm){ -1 };
	snprintf(shared->name, sizeof(shared->name), "%s", socket_name);
	return (struct eustall_alarm){ id, shared };
}

bool eustall_alarm_is_raised(const struct eustall_alarm *alarm)
{
	return alarm->shared && alarm->shared->is_raised;
}

void eustall_alarm_deinit(struct eustall_alarm *alarm)
{
	if (alarm->shared)
		shmdt(alarm->shared);
	*alarm = (struct eustall_alarm){ -1 };
}
