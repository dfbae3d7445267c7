#include "capture/gpu_users.h"

#include <stdio.h>

/* Lasting activity is written in parts, so that a trace that is cut short still shows it. */
#define MAX_UNWRITTEN_NS (5 * EUSTALL_SECOND)
#define DISPLAY_INTERVAL_NS EUSTALL_SECOND

static void emit_for_gpu(struct eustall_shared_state *shared, const struct eustall_device *device,
			 struct eustall_event event)
{
	for (event.stream = 0; event.stream < shared->options.target_count; event.stream++)
		if (shared->options.targets[event.stream].device == device)
			eustall_shared_emit(shared, &event);
}

static void write_activity(struct eustall_gpu_user *user, struct eustall_shared_state *shared,
			   const struct eustall_device *device)
{
	if (!user->busy_until_ns)
		return;
	struct eustall_event event = { EUSTALL_EVENT_OTHER_WORK, 0, user->busy_from_ns,
				       user->busy_until_ns, user->work_ns };
	emit_for_gpu(shared, device, event);
	event.kind = EUSTALL_EVENT_OTHER_CLIENT;
	event.value = (uint64_t)user->client.pid;
	event.text = user->client.name;
	emit_for_gpu(shared, device, event);
	user->work_ns = user->busy_until_ns = 0;
}

static struct eustall_error *find_user(struct eustall_gpu_users *users,
				       const struct eustall_capture_options *options,
				       const struct eustall_client *client,
				       struct eustall_gpu_user **ret)
{
	for (size_t i = 0; i < users->list.count; i++) {
		*ret = &users->list.items[i];
		if ((*ret)->client.id == client->id)
			return NULL;
	}
	struct eustall_gpu_user user = {
		.client = *client,
		.looked_busy_ns = client->busy_ns,
		.belongs =
			options->belongs && options->belongs(options->belongs_context, client->pid),
	};
	user.has_worked = user.belongs && client->busy_ns;
	/* All that a newcomer has done, it did during the recording. */
	if (users->scanned && !user.belongs)
		user.client.busy_ns = 0;
	EUSTALL_TRY(EUSTALL_APPEND(&users->list, user));
	*ret = &users->list.items[users->list.count - 1];
	return NULL;
}

static struct eustall_error *update(struct eustall_gpu_users *users,
				    struct eustall_shared_state *shared,
				    struct eustall_device *device, int64_t now_ns)
{
	EUSTALL_TRY(eustall_device_clients(device, &users->clients));
	for (size_t i = 0; i < users->clients.list.count; i++) {
		const struct eustall_client *client = &users->clients.list.items[i];
		struct eustall_gpu_user *user;
		EUSTALL_TRY(find_user(users, &shared->options, client, &user));
		user->seen = true;
		/* A client outlives the descriptor that it was found by, as when a daemon forks. */
		user->client.pid = client->pid;
		user->client.fd = client->fd;
		if (user->belongs || client->busy_ns <= user->client.busy_ns)
			continue;
		user->work_ns += client->busy_ns - user->client.busy_ns;
		user->client = *client;
		if (!user->busy_until_ns)
			user->busy_from_ns = users->scanned_ns;
		user->busy_until_ns = now_ns;
	}
	users->scanned = true;
	users->scanned_ns = now_ns;
	return NULL;
}

/* The processes of other users, and those that hold capabilities, show no descriptors. */
static struct eustall_error *check_display(struct eustall_gpu_users *users,
					   struct eustall_shared_state *shared,
					   const struct eustall_device *device, int64_t now_ns)
{
	struct eustall_event event = { EUSTALL_EVENT_UNSEEN_DISPLAY, 0, users->display_checked_ns,
				       now_ns };
	users->display_checked_ns = now_ns;
	EUSTALL_FOR_EACH_ITEM(user, &users->list)
		if (user->client.may_drive_display && !user->belongs)
			return NULL;
	bool has_display;
	EUSTALL_TRY(eustall_device_has_display(device, &has_display));
	if (has_display)
		emit_for_gpu(shared, device, event);
	return NULL;
}

static void report_failure(struct eustall_shared_state *shared, const struct eustall_error *error,
			   int64_t now_ns)
{
	char text[512];
	snprintf(text, sizeof(text), "Other users of the GPU may have gone unnoticed: %s.",
		 error->message);
	eustall_shared_report(shared,
			      &(struct eustall_event){ EUSTALL_EVENT_NOTICE, EUSTALL_ALL_STREAMS,
						       now_ns, now_ns, 0, text });
}

void eustall_gpu_users_scan(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    struct eustall_device *device, int64_t now_ns, bool last)
{
	struct eustall_error *error EUSTALL_AUTO(eustall_error_destroy) =
		update(users, shared, device, now_ns);
	if (!error && (last || now_ns - users->display_checked_ns >= DISPLAY_INTERVAL_NS))
		error = check_display(users, shared, device, now_ns);
	if (error && !users->failed)
		report_failure(shared, error, now_ns);
	users->failed |= error != NULL;

	size_t kept = 0;
	for (size_t i = 0; i < users->list.count; i++) {
		struct eustall_gpu_user user = users->list.items[i];
		/* One that left while at work took the last of its counts along. */
		if (!user.seen && user.busy_until_ns)
			user.work_ns += (uint64_t)(now_ns - user.busy_until_ns);
		if (last || user.busy_until_ns != now_ns ||
		    now_ns - user.busy_from_ns >= MAX_UNWRITTEN_NS)
			write_activity(&user, shared, device);
		bool stays = user.seen || error;
		user.seen = false;
		if (stays)
			users->list.items[kept++] = user;
	}
	users->list.count = kept;
}

void eustall_gpu_users_look(struct eustall_gpu_users *users, struct eustall_shared_state *shared,
			    const struct eustall_device *device, int64_t now_ns, bool restate)
{
	struct eustall_gpu_work *work = &users->work;
	work->since_ns = work->until_ns;
	work->until_ns = now_ns;
	work->busy_ns = work->counters_work = users->run_is_present = false;
	bool was_told = users->run_has_worked && !restate;
	for (size_t i = 0; i < users->list.count; i++) {
		struct eustall_gpu_user *user = &users->list.items[i];
		struct eustall_client client = user->client;
		if (!eustall_device_refresh_client(device, &client))
			continue;
		if (client.busy_ns > user->looked_busy_ns) {
			work->busy_ns += (int64_t)EUSTALL_MIN(client.busy_ns - user->looked_busy_ns,
							      (uint64_t)now_ns);
			user->looked_busy_ns = client.busy_ns;
			user->has_worked = true;
		}
		work->counters_work |= user->has_worked;
		users->run_is_present |= user->belongs;
		users->run_has_worked |= user->belongs && user->has_worked;
	}
	/* Several engines can work at once. */
	work->busy_ns = EUSTALL_MIN(work->busy_ns, now_ns - work->since_ns);
	work->counters_have_worked |= work->counters_work;
	if (users->run_is_present)
		work->run_seen_ns = EUSTALL_MAX(now_ns, 1);
	if (users->run_has_worked && !was_told)
		emit_for_gpu(shared, device,
			     (struct eustall_event){ EUSTALL_EVENT_OWN_CLIENT, 0, now_ns, now_ns });
}

void eustall_gpu_users_deinit(struct eustall_gpu_users *users)
{
	free(users->list.items);
	free(users->clients.list.items);
}
