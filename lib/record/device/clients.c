/* Which other processes use a GPU, as far as this user may see. */
#include "device/clients.h"

#include <inttypes.h>
#include <stdio.h>

#include "device/backend.h"
#include "device/sysfs.h"

typedef struct eustall_error *descriptor_visitor(void *context, pid_t pid, const char *fd_name);

struct descriptor_search {
	/** How the descriptor's link starts. */
	const char *link;
	descriptor_visitor *visit;
	void *context;
};

struct holders {
	char *text;
	size_t size;
	pid_t last_pid;
};

struct client_search {
	const struct eustall_device *device;
	struct eustall_clients *clients;
};

static struct eustall_error *search_process(const struct descriptor_search *search, pid_t pid)
{
	DIR *descriptors EUSTALL_AUTO(closedir) = NULL;
	EUSTALL_TRY(eustall_sysfs_list(&descriptors, "/proc/%d/fd", pid));
	for (const char *name; (name = eustall_sysfs_next(descriptors, ""));) {
		char target[64];
		eustall_sysfs_link(target, sizeof(target), "/proc/%d/fd/%s", pid, name);
		if (strncmp(target, search->link, strlen(search->link)) == 0)
			EUSTALL_TRY(search->visit(search->context, pid, name));
	}
	return NULL;
}

static struct eustall_error *search_processes(const struct descriptor_search *search)
{
	DIR *processes EUSTALL_AUTO(closedir) = NULL;
	EUSTALL_TRY(eustall_sysfs_list(&processes, "/proc"));
	pid_t self = getpid();
	for (const char *name; (name = eustall_sysfs_next(processes, ""));) {
		pid_t pid = (pid_t)strtol(name, NULL, 10);
		if (pid > 0 && pid != self)
			EUSTALL_TRY(search_process(search, pid));
	}
	return NULL;
}

/** What follows "key:" and blanks at the start of a line other than the first, or "". */
static const char *field(const char *text, const char *key)
{
	char pattern[64];
	int length = snprintf(pattern, sizeof(pattern), "\n%s:", key);
	const char *line = strstr(text, pattern);
	return line ? line + length + strspn(line + length, " \t") : "";
}

static uint64_t number(const char *text, const char *key)
{
	return strtoull(field(text, key), NULL, 10);
}

/* Names end up in traces, which people post, so another user's process goes without one. */
static void name_process(pid_t pid, char *name, size_t size)
{
	char status[4096];
	eustall_sysfs_text(status, sizeof(status), "/proc/%d/status", pid);
	const char *invoker = getuid() == 0 ? getenv("SUDO_UID") : NULL;
	uint64_t user = number(status, "Uid");
	*name = '\0';
	if (*status && (user == getuid() || (invoker && user == strtoull(invoker, NULL, 10))))
		eustall_sysfs_text(name, size, "/proc/%d/comm", pid);
}

/* A descriptor does not show which GPU its stream is on, so each holder is a candidate. */
static struct eustall_error *add_holder(void *context, pid_t pid, const char *fd_name)
{
	(void)fd_name;
	struct holders *holders = context;
	if (pid == holders->last_pid)
		return NULL;
	holders->last_pid = pid;
	char name[32];
	name_process(pid, name, sizeof(name));
	size_t used = strlen(holders->text);
	size_t room = holders->size - used;
	if ((size_t)snprintf(holders->text + used, room, "%s%s (pid %d)", used ? " or " : "",
			     *name ? name : "another user's process", pid) >= room)
		holders->text[used] = '\0';
	return NULL;
}

struct eustall_error *eustall_name_stream_holders(const char *stream_link, char *text, size_t size)
{
	*text = '\0';
	struct holders holders = { text, size };
	return search_processes(&(struct descriptor_search){ stream_link, add_holder, &holders });
}

/* Fill in the id and the use of the client behind a descriptor, if it is one of this GPU's. */
static bool read_fdinfo(const struct eustall_device *device, struct eustall_client *client)
{
	const char *address = device->identity.pci_address;
	char text[8192] = "\n";
	eustall_sysfs_text(text + 1, sizeof(text) - 1, "/proc/%d/fdinfo/%d", client->pid,
			   client->fd);
	if (strncmp(field(text, "drm-pdev"), address, strlen(address)) != 0)
		return false;
	client->id = number(text, "drm-client-id");
	/* xe counts cycles of the reference clock, and i915 nanoseconds. */
	uint64_t cycles = number(text, "drm-cycles-rcs") + number(text, "drm-cycles-ccs");
	uint64_t clock_hz = EUSTALL_MAX(device->gts.items[0].reference_clock_hz, 1);
	client->busy_ns = cycles / clock_hz * EUSTALL_SECOND +
			  cycles % clock_hz * EUSTALL_SECOND / clock_hz +
			  number(text, "drm-engine-render") + number(text, "drm-engine-compute");
	return true;
}

static struct eustall_error *add_client(void *context, pid_t pid, const char *fd_name)
{
	const struct client_search *search = context;
	struct eustall_client client = { .pid = pid, .fd = (int)strtol(fd_name, NULL, 10) };
	if (!read_fdinfo(search->device, &client))
		return NULL;
	/* Duplicated and inherited descriptors share a client. */
	for (size_t i = 0; i < search->clients->list.count; i++)
		if (search->clients->list.items[i].id == client.id)
			return NULL;
	name_process(pid, client.name, sizeof(client.name));
	char node[64];
	eustall_sysfs_link(node, sizeof(node), "/proc/%d/fd/%s", pid, fd_name);
	client.may_drive_display = strstr(node, "/card");
	return EUSTALL_APPEND(&search->clients->list, client);
}

/** The out-of-tree i915 lists its clients in sysfs, and has nothing in fdinfo. */
static bool read_listed_use(const struct eustall_device *device, struct eustall_client *client)
{
	static const int render_and_compute[] = { 0, 4 };
	bool found = false;
	client->busy_ns = 0;
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(render_and_compute); i++) {
		int64_t busy = eustall_sysfs_number(
			EUSTALL_DRM_CLASS "/%s/clients/%" PRIu64 "/busy/%d", device->state->card,
			client->id, render_and_compute[i]);
		client->busy_ns += (uint64_t)EUSTALL_MAX(busy, 0);
		found |= busy >= 0;
	}
	return found;
}

static struct eustall_error *add_listed_client(const struct eustall_device *device,
					       const char *directory, const char *id,
					       struct eustall_clients *clients)
{
	int64_t pid = eustall_sysfs_number("%s/%s/pid", directory, id);
	struct eustall_client client = { strtoull(id, NULL, 10), (pid_t)pid, .fd = -1 };
	read_listed_use(device, &client);
	if (pid <= 0 || pid == getpid())
		return NULL;
	name_process(client.pid, client.name, sizeof(client.name));
	return EUSTALL_APPEND(&clients->list, client);
}

bool eustall_device_refresh_client(const struct eustall_device *device,
				   struct eustall_client *client)
{
	struct eustall_client fresh = *client;
	bool found = client->fd < 0 ? read_listed_use(device, &fresh) : read_fdinfo(device, &fresh);
	if (!found || fresh.id != client->id)
		return false;
	client->busy_ns = fresh.busy_ns;
	return true;
}

struct eustall_error *eustall_device_clients(struct eustall_device *device,
					     struct eustall_clients *clients)
{
	clients->list.count = 0;
	char directory[64];
	snprintf(directory, sizeof(directory), EUSTALL_DRM_CLASS "/%s/clients",
		 device->state->card);
	DIR *listed EUSTALL_AUTO(closedir) = NULL;
	EUSTALL_TRY(eustall_sysfs_list(&listed, "%s", directory));
	if (!listed) {
		struct client_search search = { device, clients };
		return search_processes(
			&(struct descriptor_search){ "/dev/dri/", add_client, &search });
	}
	for (const char *id; (id = eustall_sysfs_next(listed, ""));)
		EUSTALL_TRY(add_listed_client(device, directory, id, clients));
	return NULL;
}

static bool connector_says(const char *card, const char *connector, const char *file,
			   const char *word)
{
	char text[16];
	eustall_sysfs_text(text, sizeof(text), EUSTALL_DRM_CLASS "/%s/%s/%s", card, connector,
			   file);
	return strcmp(text, word) == 0;
}

struct eustall_error *eustall_device_has_display(const struct eustall_device *device, bool *ret)
{
	const char *card = device->state->card;
	DIR *entries EUSTALL_AUTO(closedir) = NULL;
	*ret = false;
	EUSTALL_TRY(eustall_sysfs_list(&entries, EUSTALL_DRM_CLASS "/%s", card));
	for (const char *name; !*ret && (name = eustall_sysfs_next(entries, card));)
		*ret = connector_says(card, name, "enabled", "enabled") &&
		       connector_says(card, name, "dpms", "On");
	return NULL;
}
