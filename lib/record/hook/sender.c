#include "hook/sender.h"

#include <ar.h>
#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>

#include "base/clock.h"
#include "base/macros.h"
#include "base/socket.h"
#include "hook/level_zero.h"
#include "hook/table.h"

/* Each time this much more is unread, see whether the recorder still exists. */
#define PROBE_EVERY_BYTES (8 << 20)

/* A preloaded library has no caller to keep its state. */
static struct {
	char name[64];
	char token[33];
	unsigned uid;
	int alarm;
	int wishes;
	atomic_bool is_listening;
} recorder;

static struct {
	pthread_mutex_t lock;
	/** The process that has the mapping. Its children must make their own. */
	pid_t owner;
	struct eustall_ring_header *header;
	size_t capacity;
	/** Kept here too, for those from before there was a ring. */
	uint32_t failures;
	bool has_forked;
	bool has_raised_alarm;
	/** Makes its keys differ from those of other processes. */
	uint64_t salt;
	/** The key of each loaded module, under its handle. */
	struct eustall_hook_table module_keys;
	struct eustall_launch_area *_Atomic launches;
} ring = { .lock = PTHREAD_MUTEX_INITIALIZER, .module_keys = { sizeof(uint64_t) } };

static void lock_ring(void)
{
	pthread_mutex_lock(&ring.lock);
}

static void unlock_ring(void)
{
	pthread_mutex_unlock(&ring.lock);
}

static void after_fork_in_parent(void)
{
	ring.has_forked = ring.header;
	unlock_ring();
}

static void after_fork_in_child(void)
{
	ring.launches = NULL;
	unlock_ring();
}

static atomic_bool is_exiting;

bool eustall_hook_is_exiting(void)
{
	return is_exiting;
}

/*
 * As the hook is preloaded, this comes before the destructors of the loader and the driver. It
 * takes no lock, because exit() can be called from a signal handler.
 */
__attribute__((destructor)) static void note_exit(void)
{
	is_exiting = true;
	if (recorder.is_listening && ring.owner == getpid() && ring.header && !ring.has_forked)
		ring.header->exiting_ns = eustall_now_ns();
}

static void configure(void)
{
	const char *value = secure_getenv(EUSTALL_HOOK_VARIABLE);
	/* The fork handlers keep a child from inheriting a held lock, or the memfd. */
	recorder.is_listening =
		value &&
		sscanf(value, EUSTALL_HOOK_SCAN_FORMAT, recorder.name, recorder.token,
		       &recorder.uid, &recorder.alarm, &recorder.wishes) == 5 &&
		pthread_atfork(lock_ring, after_fork_in_parent, after_fork_in_child) == 0;
}

bool eustall_hook_is_recording(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, configure);
	return recorder.is_listening;
}

/* The program may change its environment later. */
__attribute__((constructor)) static void configure_early(void)
{
	int saved_errno = errno;
	eustall_hook_is_recording();
	errno = saved_errno;
}

bool eustall_hook_wants(enum eustall_hook_wish wish)
{
	return recorder.wishes & wish;
}

/* Once the recorder is gone anyone may take its name, so what answers must be its user or ours. */
static bool reach_recorder(int connection)
{
	if (connection < 0)
		return false;
	if (eustall_socket_connect(connection, recorder.name)) {
		uid_t peer = eustall_socket_peer(connection).uid;
		if (peer == recorder.uid || peer == geteuid())
			return true;
	} else if (errno != ECONNREFUSED) {
		return false;
	}
	recorder.is_listening = false;
	return false;
}

/* Passing the file size limit would kill the program, and its address space may be limited. */
static size_t affordable_capacity(void)
{
	struct rlimit file;
	struct rlimit space;
	if (getrlimit(RLIMIT_FSIZE, &file) < 0 || getrlimit(RLIMIT_AS, &space) < 0)
		return 0;
	rlim_t granules =
		EUSTALL_MIN(file.rlim_cur, space.rlim_cur / 32) / EUSTALL_RING_GRANULE_BYTES;
	if (granules < 2)
		return 0;
	return EUSTALL_MIN((granules - 1) * EUSTALL_RING_GRANULE_BYTES, EUSTALL_RING_MAX_BYTES);
}

static bool send_hello(int connection, int memory)
{
	struct eustall_hook_hello hello = { .version = EUSTALL_HOOK_VERSION };
	memcpy(hello.token, recorder.token, sizeof(hello.token));
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	struct msghdr message = {
		.msg_iov = &(struct iovec){ &hello, sizeof(hello) },
		.msg_iovlen = 1,
		.msg_control = control,
		.msg_controllen = sizeof(control),
	};
	struct cmsghdr *rights = CMSG_FIRSTHDR(&message);
	rights->cmsg_len = CMSG_LEN(sizeof(int));
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), &memory, sizeof(memory));
	return sendmsg(connection, &message, MSG_NOSIGNAL) == sizeof(hello);
}

static void open_ring(void)
{
	size_t size = EUSTALL_RING_GRANULE_BYTES + affordable_capacity();
	size_t launch_bytes = eustall_launch_area_bytes(size);
	size_t capacity = size - EUSTALL_RING_GRANULE_BYTES - launch_bytes;
	int memory EUSTALL_AUTO(close) = memfd_create("eustall", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	if (!capacity || memory < 0 || ftruncate(memory, (off_t)size) < 0 ||
	    fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK) < 0 || flock(memory, LOCK_EX | LOCK_NB) < 0)
		return;
	void *mapping = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
	if (mapping == MAP_FAILED)
		return;

	int connection EUSTALL_AUTO(close) = eustall_socket();
	if (madvise((char *)mapping + EUSTALL_RING_GRANULE_BYTES, capacity + launch_bytes,
		    MADV_DONTFORK) < 0 ||
	    madvise(mapping, size, MADV_DONTDUMP) < 0 || !reach_recorder(connection) ||
	    !send_hello(connection, memory)) {
		munmap(mapping, size);
		return;
	}
	ring.header = mapping;
	ring.capacity = capacity;
	if (launch_bytes)
		ring.launches = (void *)((char *)mapping + size - launch_bytes);
}

static void raise_alarm(void)
{
	void *alarm = shmat(recorder.alarm, NULL, SHM_RDONLY);
	ring.has_raised_alarm = (intptr_t)alarm != -1 && shmdt(alarm) == 0;
}

static void close_ring_if_abandoned(void)
{
	int connection EUSTALL_AUTO(close) = eustall_socket();
	if (!reach_recorder(connection) && !recorder.is_listening) {
		munmap(ring.header, EUSTALL_RING_GRANULE_BYTES + ring.capacity);
		ring.header = NULL;
		/* Another thread may be counting a launch in it. */
		if (ring.launches)
			(void)!mmap(ring.launches, eustall_launch_area_bytes(UINT64_MAX),
				    PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED,
				    -1, 0);
	}
}

static uint64_t put(uint64_t position, const void *data, size_t size)
{
	char *bytes = (char *)ring.header + EUSTALL_RING_GRANULE_BYTES;
	size_t offset = position % ring.capacity;
	size_t first = EUSTALL_MIN(size, ring.capacity - offset);
	memcpy(bytes + offset, data, first);
	memcpy(bytes, (const char *)data + first, size - first);
	return position + size;
}

static bool ends_code(const struct eustall_hook_message *message)
{
	return message->kind == EUSTALL_HOOK_UNLOAD || message->kind == EUSTALL_HOOK_RELEASE ||
	       message->kind == EUSTALL_HOOK_IDLE;
}

static bool append(const struct eustall_hook_message *message, const void *const *parts)
{
	uint64_t size = sizeof(*message);
	for (int i = 0; i < EUSTALL_PART_COUNT; i++)
		size += message->part_bytes[i];
	uint64_t position = ring.header->written;
	uint64_t unread = position - ring.header->freed;
	/*
	 * Others leave room for unloads: code that seems to live on would take others' samples.
	 * Picks matter least.
	 */
	size_t reserve = ends_code(message) ? 0 : ring.capacity / 16;
	if (message->kind == EUSTALL_HOOK_PICK)
		reserve = ring.capacity / 2;
	if (unread + size + reserve > ring.capacity)
		return false;

	position = put(position, message, sizeof(*message));
	for (int i = 0; i < EUSTALL_PART_COUNT; i++)
		if (message->part_bytes[i])
			position = put(position, parts[i], message->part_bytes[i]);
	ring.header->written = position;
	if ((unread + size) / PROBE_EVERY_BYTES != unread / PROBE_EVERY_BYTES)
		close_ring_if_abandoned();
	return true;
}

/*
 * Handles are used again, and a forked child launches its parent's modules, so a module needs a
 * key. Code that a process loads again in the same place gets the same one, and needs no new sites.
 *
 * @param message A load comes with the hash of its content in the place of the key.
 */
static void update_module_key(struct eustall_hook_message *message)
{
	bool is_load = message->kind == EUSTALL_HOOK_LOAD;
	if (!is_load && !ends_code(message))
		return;
	uint64_t content = message->module_key;
	message->module_key = 0;
	if (!ring.launches || !eustall_hook_wants(EUSTALL_WISH_LAUNCHES))
		return;
	uint64_t *key = (is_load ? eustall_hook_table_add(&ring.module_keys, &message->handle,
							  sizeof(uint64_t))
				 : eustall_hook_table_find(&ring.module_keys, &message->handle,
							   sizeof(uint64_t)));
	if (key && !(is_load && *key))
		*key = is_load ? (content ^ ring.salt) | 1 : 0;
	message->module_key = key ? *key : 0;
}

/* `message` may be NULL. Returns whether it went into the ring. */
static bool deliver(struct eustall_hook_message *message, const void *const *parts,
		    uint32_t failures)
{
	int saved_errno = errno;
	int cancel_state;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	lock_ring();

	if (ring.owner != getpid()) {
		ring.owner = getpid();
		ring.header = NULL;
		ring.has_forked = false;
		ring.salt = eustall_hook_hash(&ring.owner, sizeof(ring.owner), eustall_now_ns());
	}
	bool needs_ring = !message || !ends_code(message);
	if (!ring.header && needs_ring && recorder.is_listening)
		open_ring();
	if (message)
		update_module_key(message);
	bool is_sent = message && ring.header && append(message, parts);
	/* Without a pick, the others stand for more. */
	if (message && !is_sent && (ring.header || needs_ring) &&
	    message->kind != EUSTALL_HOOK_PICK)
		failures |= message->kind < EUSTALL_HOOK_FRAME ? EUSTALL_HOOK_NO_ROOM
							       : EUSTALL_HOOK_LOST_LAUNCHES;
	ring.failures |= failures;
	if (ring.header)
		ring.header->failures = ring.failures;
	else if (needs_ring && !ring.has_raised_alarm)
		raise_alarm();

	unlock_ring();
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return is_sent;
}

struct eustall_launch_area *eustall_hook_launch_area(void)
{
	if (!ring.launches)
		deliver(NULL, NULL, 0);
	return ring.launches;
}

uint64_t eustall_hook_module_key(const void *handle)
{
	lock_ring();
	const uint64_t *key = eustall_hook_find_handle(&ring.module_keys, handle);
	uint64_t value = key ? *key : 0;
	unlock_ring();
	return value;
}

bool eustall_hook_send_definition(struct eustall_hook_message message, const char *name,
				  const void *definition, size_t size)
{
	message.part_bytes[EUSTALL_PART_NAME] = strlen(name);
	message.part_bytes[EUSTALL_PART_DEFINITION] = size;
	const void *parts[EUSTALL_PART_COUNT] = {
		[EUSTALL_PART_NAME] = name, [EUSTALL_PART_DEFINITION] = definition
	};
	return deliver(&message, parts, 0);
}

void eustall_hook_report(uint32_t failures)
{
	deliver(NULL, NULL, failures);
}

void eustall_hook_send(enum eustall_hook_kind kind, const void *handle)
{
	struct eustall_hook_message message = {
		.kind = kind,
		.handle = (uintptr_t)handle,
		.time_ns = eustall_now_ns(),
	};
	deliver(&message, (const void *[EUSTALL_PART_COUNT]){ 0 }, 0);
}

bool eustall_hook_is_elf(const void *bytes, size_t size)
{
	return size >= SELFMAG && memcmp(bytes, ELFMAG, SELFMAG) == 0;
}

static size_t length_of(const char *text)
{
	return text ? strlen(text) : 0;
}

static void send_elf(const struct eustall_hook_module *module)
{
	if (!module->bare.code_bytes && !eustall_hook_is_elf(module->elf, module->elf_bytes)) {
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
		return;
	}
	size_t source_bytes = length_of(module->source);
	if (module->elf_bytes + source_bytes + module->bare.code_bytes > EUSTALL_RING_MAX_BYTES) {
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return;
	}
	char *directory EUSTALL_AUTO(free) = getcwd(NULL, 0);
	struct eustall_hook_message message = {
		.kind = EUSTALL_HOOK_LOAD,
		.part_bytes = { module->elf_bytes, source_bytes, length_of(directory),
				length_of(module->bare.name), module->bare.code_bytes,
				module->bare.resources ? sizeof(*module->bare.resources) : 0 },
		.handle = (uintptr_t)module->handle,
		.time_ns = module->time_ns ?: eustall_now_ns(),
		.module_key = module->content,
		.address = module->bare.address,
		.pci_id = module->bare.pci_id,
		.tile_mask = module->tiles,
	};
	memcpy(message.pci_address, module->pci_address, sizeof(message.pci_address));
	const void *parts[EUSTALL_PART_COUNT] = { module->elf,	     module->source,
						  directory,	     module->bare.name,
						  module->bare.code, module->bare.resources };
	deliver(&message, parts, 0);
}

/* Beside the modules, such an archive has a list of them in text. */
static bool send_members(const struct eustall_hook_module *archive)
{
	struct eustall_hook_module member = *archive;
	bool has_any = false;
	for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= archive->elf_bytes;
	     at += member.elf_bytes + member.elf_bytes % 2) {
		const struct ar_hdr *header = (const void *)((const char *)archive->elf + at);
		char digits[sizeof(header->ar_size) + 1] = { 0 };
		at += sizeof(*header);
		member.elf = header + 1;
		member.elf_bytes =
			strtoul(memcpy(digits, header->ar_size, sizeof(header->ar_size)), NULL, 10);
		if (member.elf_bytes > archive->elf_bytes - at)
			return false;
		if (eustall_hook_is_elf(member.elf, member.elf_bytes)) {
			send_elf(&member);
			has_any = true;
		}
	}
	return has_any;
}

static uint64_t hash_content(const struct eustall_hook_module *module)
{
	uint64_t hash = eustall_hook_hash(module->elf, module->elf_bytes, module->tiles);
	if (module->bare.resources) {
		hash = eustall_hook_hash(module->bare.code, module->bare.code_bytes,
					 module->bare.address);
		hash = eustall_hook_hash(module->bare.resources, sizeof(*module->bare.resources),
					 hash);
	} else if (module->bare.code_bytes) {
		/* The first of an OpenCL program's bare kernels says nothing about the others. */
		hash = (uint64_t)eustall_now_ns();
	}
	return eustall_hook_hash(module->pci_address, strlen(module->pci_address), hash);
}

void eustall_hook_send_load(const struct eustall_hook_module *given)
{
	struct eustall_hook_module hashed = *given, *module = &hashed;
	module->content = hash_content(given);
	if (module->bare.code_bytes || module->elf_bytes < SARMAG ||
	    memcmp(module->elf, ARMAG, SARMAG) != 0)
		send_elf(module);
	else if (!send_members(module))
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
}

void eustall_hook_send_module(eustall_ze_debug_info_query *query, void *module,
			      const struct eustall_hook_module *load)
{
	size_t size = 0;
	if (!query || is_exiting ||
	    query(module, EUSTALL_ZE_DEBUG_INFO_ELF_DWARF, &size, NULL) != 0 || !size) {
		eustall_hook_report(EUSTALL_HOOK_NO_ELF);
		return;
	}
	void *elf EUSTALL_AUTO(free) = malloc(size);
	if (!elf) {
		eustall_hook_report(EUSTALL_HOOK_NO_ROOM);
		return;
	}
	struct eustall_hook_module whole = *load;
	whole.elf = elf;
	whole.elf_bytes =
		query(module, EUSTALL_ZE_DEBUG_INFO_ELF_DWARF, &size, elf) == 0 ? size : 0;
	eustall_hook_send_load(&whole);
}

void eustall_hook_format_pci_address(char text[16], const uint32_t pci[4])
{
	snprintf(text, 16, "%04x:%02x:%02x.%x", pci[0] & 0xfffff, pci[1] & 0xff, pci[2] & 0x1f,
		 pci[3] & 7);
}
