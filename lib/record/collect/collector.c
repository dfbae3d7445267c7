#include "collect/collector.h"

#include <errno.h>
#include <stdio.h>

#include "base/clock.h"
#include "base/socket.h"
#include "collect/alarm.h"
#include "collect/bare_kernel.h"
#include "collect/launches.h"
#include "collect/loaded_modules.h"
#include "collect/ring.h"
#include "command/privilege.h"
#include "gpu/product.h"

/* Each takes a descriptor. Further processes wait in the socket's queue, with their rings. */
#define MAX_PROCESSES 512
/* How long another user's process may take to show the token, while there is room to spare. */
#define HELLO_TIMEOUT_NS (2 * EUSTALL_SECOND)
/* A process that was seen to end this soon after it began to exit ran nothing in between. */
#define EXIT_NS (250 * EUSTALL_MS)

struct process {
	/** -1 once the ring has come. */
	int connection;
	struct eustall_ring ring;
	struct ucred peer;
	uint64_t serial;
	int64_t accepted_ns;
	struct eustall_process_launches launches;
};

struct eustall_collector {
	int listener;
	struct eustall_alarm alarm;
	struct eustall_alarm stub_alarm;
	struct eustall_digest token;
	char address[128];
	struct process processes[MAX_PROCESSES];
	size_t process_count;
	uint64_t serial_count;
	struct eustall_inspector inspector;
	struct eustall_loaded_modules modules;
	struct eustall_launch_output output;
	struct eustall_payload_maps payload_maps;
	struct eustall_pick_relay picks;
	/** Of enum eustall_hook_wish. */
	int wishes;
	uint32_t notices_in_piece;
	bool has_left_listings_out;
};

struct eustall_error *eustall_collector_create(const struct eustall_collector_options *options,
					       struct eustall_collector **ret)
{
	struct eustall_collector *collector EUSTALL_AUTO(eustall_collector_destroy) =
		calloc(1, sizeof(*collector));
	if (!collector)
		return eustall_error_nomem();
	collector->listener = eustall_socket();
	collector->modules.linger_ns = options->linger_ns;
	collector->modules.embedder.inspector = &collector->inspector;
	EUSTALL_TRY(eustall_inspector_init(&collector->inspector, options->reduce));
	collector->modules.embeds_source = options->embeds_source;
	EUSTALL_TRY(eustall_source_digests_create(&collector->modules.source_digests));
	if (options->disassemble)
		EUSTALL_TRY(eustall_listings_create(options->disassemble, options->judge_payload,
						    options->linger_ns,
						    &collector->modules.listings));
	if (options->disassemble && options->observes_launches && options->judge_payload) {
		collector->modules.payload_maps = &collector->payload_maps;
		collector->picks = (struct eustall_pick_relay){ &collector->payload_maps,
								collector->modules.listings };
		collector->output.picks = &collector->picks;
	}
	if (options->name_call)
		EUSTALL_TRY(
			eustall_frame_names_create(options->name_call, &collector->output.names));
	collector->output.has_pieces = options->linger_ns;
	collector->wishes = (options->observes_launches ? EUSTALL_WISH_LAUNCHES : 0) |
			    (collector->output.picks ? EUSTALL_WISH_ARGUMENTS : 0) |
			    (options->name_call ? EUSTALL_WISH_STACKS : 0) |
			    (options->times_launches ? EUSTALL_WISH_GPU_TIME : 0);

	struct eustall_digest unique;
	EUSTALL_TRY(eustall_digest_random(&unique));
	EUSTALL_TRY(eustall_digest_random(&collector->token));
	char name[64];
	snprintf(name, sizeof(name), "eustall-code-%s", unique.hex);
	if (collector->listener < 0 || !eustall_socket_listen(collector->listener, name))
		return eustall_error_os(errno, "cannot make a socket to receive GPU code");
	collector->alarm = eustall_alarm_create();
	collector->stub_alarm = eustall_alarm_create();
	snprintf(collector->address, sizeof(collector->address), EUSTALL_HOOK_PRINT_FORMAT, name,
		 collector->token.hex, geteuid(), collector->alarm.id, collector->stub_alarm.id,
		 collector->wishes);
	*ret = EUSTALL_TAKE(collector);
	return NULL;
}

const char *eustall_collector_address(const struct eustall_collector *collector)
{
	return collector->address;
}

static void add_notice(struct eustall_collector *collector, enum eustall_code_notice notice)
{
	collector->modules.notices |= 1 << notice;
}

static int64_t trace_now_ns(const struct eustall_collector *collector)
{
	return eustall_now_ns() - collector->output.origin_ns;
}

static struct eustall_error *take_load(struct eustall_collector *collector,
				       const struct eustall_hook_message *message,
				       const struct eustall_module_event *event, char *const *parts)
{
	struct eustall_received_code code = {
		.elf = (const uint8_t *)parts[EUSTALL_PART_ELF],
		.elf_bytes = message->part_bytes[EUSTALL_PART_ELF],
		.program_text = parts[EUSTALL_PART_SOURCE],
		.directory = parts[EUSTALL_PART_DIRECTORY],
	};

	struct eustall_buffer made EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (message->part_bytes[EUSTALL_PART_CODE]) {
		if (!eustall_gpu_may_sample(EUSTALL_INTEL_VENDOR_ID, (uint16_t)message->pci_id))
			return NULL;
		struct eustall_bare_kernel kernel = {
			.name = parts[EUSTALL_PART_NAME],
			.address = message->address,
			.code = parts[EUSTALL_PART_CODE],
			.code_bytes = message->part_bytes[EUSTALL_PART_CODE],
			.debug_elf = code.elf,
			.debug_bytes = code.elf_bytes,
			.pci_id = (uint16_t)message->pci_id,
			.has_resources = message->part_bytes[EUSTALL_PART_DEFINITION] ==
					 sizeof(kernel.resources),
		};
		if (kernel.has_resources)
			memcpy(&kernel.resources, parts[EUSTALL_PART_DEFINITION],
			       sizeof(kernel.resources));
		EUSTALL_TRY(eustall_inspect_bare_kernel(&collector->inspector, &kernel, &made));
		code.elf = made.data;
		code.elf_bytes = made.size;
	}
	return eustall_loaded_modules_load(&collector->modules, event,
					   &(struct eustall_module_place){ message->pci_address,
									   message->tile_mask,
									   message->module_key },
					   &code);
}

static struct eustall_error *apply_message(struct eustall_collector *collector,
					   struct process *process,
					   const struct eustall_hook_message *message,
					   char *const *parts)
{
	int64_t time_ns = EUSTALL_MAX(message->time_ns, collector->output.origin_ns) -
			  collector->output.origin_ns;
	int64_t now_ns = trace_now_ns(collector);
	struct eustall_module_event event = {
		.process = process->serial,
		.pid = process->peer.pid,
		.handle = message->handle,
		.time_ns = EUSTALL_MIN(time_ns, now_ns),
	};
	switch (message->kind) {
	case EUSTALL_HOOK_LOAD:
		return take_load(collector, message, &event, parts);
	case EUSTALL_HOOK_UNLOAD:
		return eustall_loaded_modules_unload(&collector->modules, &event);
	case EUSTALL_HOOK_RELEASE:
		return eustall_loaded_modules_release(&collector->modules, &event);
	case EUSTALL_HOOK_IDLE:
		event.handle = EUSTALL_RELEASED;
		return eustall_loaded_modules_unload(&collector->modules, &event);
	case EUSTALL_HOOK_FRAME:
	case EUSTALL_HOOK_STACK:
	case EUSTALL_HOOK_SITE:
		return eustall_launches_define(&process->launches, &collector->output, message,
					       parts);
	case EUSTALL_HOOK_PICK:
		return eustall_launches_take_pick(&process->launches, &collector->output, message,
						  parts);
	default:
		add_notice(collector, EUSTALL_NOTICE_MALFORMED);
		return NULL;
	}
}

/* Everything is copied out of the ring before it is looked at, as the process can change it. */
static struct eustall_error *take_message(struct eustall_collector *collector,
					  struct process *process, uint64_t end, bool *intact_ret)
{
	struct eustall_ring *ring = &process->ring;
	struct eustall_hook_message message;
	*intact_ret = false;
	if (!eustall_ring_read(ring, end, &message, sizeof(message)) || !message.handle)
		return NULL;
	message.pci_address[sizeof(message.pci_address) - 1] = '\0';
	if (message.pci_address[strspn(message.pci_address, "0123456789abcdef:.")])
		message.pci_address[0] = '\0';
	uint64_t size = 0;
	for (int i = 0; i < EUSTALL_PART_COUNT; i++)
		size += message.part_bytes[i];
	if (size > ring->capacity)
		return NULL;

	char *memory EUSTALL_AUTO(free) = malloc(size + EUSTALL_PART_COUNT);
	if (!memory) {
		add_notice(collector, EUSTALL_NOTICE_NO_ROOM);
		*intact_ret = eustall_ring_read(ring, end, NULL, size);
		return NULL;
	}
	char *parts[EUSTALL_PART_COUNT];
	for (size_t i = 0, offset = 0; i < EUSTALL_PART_COUNT; i++) {
		parts[i] = memory + offset;
		if (!eustall_ring_read(ring, end, parts[i], message.part_bytes[i]))
			return NULL;
		parts[i][message.part_bytes[i]] = '\0';
		offset += message.part_bytes[i] + 1;
	}
	*intact_ret = true;
	eustall_ring_free_pages(ring);
	return apply_message(collector, process, &message, parts);
}

/* Before its launches are read for the last time, or a call could return in between. */
static void note_blocked_calls(struct eustall_collector *collector, const struct process *process)
{
	if (process->ring.launches && process->ring.launches->blocked_calls)
		add_notice(collector, EUSTALL_NOTICE_BLOCKED_CALL);
}

static void note_failures(struct eustall_collector *collector, uint32_t failures)
{
	static const struct {
		enum eustall_hook_failure failure;
		enum eustall_code_notice notice;
	} kinds[] = {
		{ EUSTALL_HOOK_NO_ROOM, EUSTALL_NOTICE_NO_ROOM },
		{ EUSTALL_HOOK_NO_ELF, EUSTALL_NOTICE_NO_ELF },
		{ EUSTALL_HOOK_VAGUE_LAUNCHES, EUSTALL_NOTICE_VAGUE_LAUNCHES },
		{ EUSTALL_HOOK_UNKNOWN_PYTHON, EUSTALL_NOTICE_UNKNOWN_PYTHON },
		{ EUSTALL_HOOK_UNKNOWN_HEAP, EUSTALL_NOTICE_UNKNOWN_HEAP },
		{ EUSTALL_HOOK_UNKNOWN_PIPELINES, EUSTALL_NOTICE_UNKNOWN_PIPELINES },
		{ EUSTALL_HOOK_UNKNOWN_DISPATCHES, EUSTALL_NOTICE_UNKNOWN_DISPATCHES },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(kinds); i++)
		if (failures & kinds[i].failure)
			add_notice(collector, kinds[i].notice);
}

static struct eustall_error *drain_ring(struct eustall_collector *collector,
					struct process *process, bool *ended_ret)
{
	struct eustall_ring *ring = &process->ring;
	bool orphaned = eustall_ring_is_orphaned(ring);
	int64_t now_ns = eustall_now_ns(), exiting_ns = ring->header->exiting_ns;
	bool has_just_exited = exiting_ns <= now_ns && exiting_ns > now_ns - EXIT_NS;
	const struct eustall_module_event ending = {
		.process = process->serial,
		.time_ns = (has_just_exited ? exiting_ns : now_ns) - collector->output.origin_ns,
	};

	process->launches.area = ring->launches;
	bool intact = true;
	for (uint64_t end = ring->header->written; intact && ring->position != end;)
		EUSTALL_TRY(take_message(collector, process, end, &intact));

	uint32_t failures = ring->header->failures;
	note_failures(collector, failures);
	if (!intact)
		add_notice(collector, EUSTALL_NOTICE_MALFORMED);
	if (orphaned)
		note_blocked_calls(collector, process);
	*ended_ret = orphaned || !intact;
	EUSTALL_TRY(eustall_launches_write(&process->launches, &collector->output, *ended_ret));
	if (collector->wishes & EUSTALL_WISH_LAUNCHES &&
	    (failures & EUSTALL_HOOK_LOST_LAUNCHES || process->launches.is_broken || !intact))
		add_notice(collector, EUSTALL_NOTICE_LOST_LAUNCHES);
	return *ended_ret ? eustall_loaded_modules_end_process(&collector->modules, &ending) : NULL;
}

static void process_deinit(struct eustall_collector *collector, struct process *process)
{
	if (process->connection >= 0)
		close(process->connection);
	eustall_ring_deinit(&process->ring);
	eustall_launches_deinit(&process->launches, &collector->output);
}

static void limit_workers_to(struct eustall_collector *collector, struct ucred sender)
{
	if (!eustall_privilege_note_sender(sender.uid, sender.gid))
		return;
	collector->inspector.worker.is_outdated = true;
	eustall_source_digests_renew_worker(collector->modules.source_digests);
	if (collector->modules.listings)
		eustall_listings_renew_worker(collector->modules.listings);
	if (collector->output.names)
		eustall_frame_names_renew_worker(collector->output.names);
}

/* Returns whether the process is still of interest. */
static bool await_ring(struct eustall_collector *collector, struct process *process)
{
	enum eustall_hello_result result =
		eustall_ring_receive(process->connection, collector->token.hex, &process->ring);
	if (result == EUSTALL_HELLO_PENDING)
		return process->peer.uid == geteuid() ||
		       (collector->process_count < MAX_PROCESSES / 2 &&
			eustall_now_ns() - process->accepted_ns < HELLO_TIMEOUT_NS);
	close(process->connection);
	process->connection = -1;
	if (result == EUSTALL_HELLO_FAILED)
		add_notice(collector, EUSTALL_NOTICE_LOST_PROCESS);
	if (result == EUSTALL_HELLO_ACCEPTED)
		limit_workers_to(collector, process->peer);
	return result == EUSTALL_HELLO_ACCEPTED;
}

/* Serve the processes from `first` on, and drop those that are done. */
static struct eustall_error *serve(struct eustall_collector *collector, size_t first)
{
	for (size_t i = first; i < collector->process_count;) {
		struct process *process = &collector->processes[i];
		bool ended = process->connection >= 0 && !await_ring(collector, process);
		if (process->ring.header)
			EUSTALL_TRY(drain_ring(collector, process, &ended));
		if (ended) {
			process_deinit(collector, process);
			*process = collector->processes[--collector->process_count];
		} else {
			i++;
		}
	}
	return NULL;
}

static struct eustall_error *accept_processes(struct eustall_collector *collector)
{
	for (int i = 0; i < SOMAXCONN && collector->process_count < MAX_PROCESSES; i++) {
		int connection = eustall_socket_accept(collector->listener);
		if (connection < 0 && errno != EAGAIN)
			add_notice(collector, EUSTALL_NOTICE_LOST_PROCESS);
		if (connection < 0)
			break;
		/* Only root's command can have become another user. */
		struct ucred peer = eustall_socket_peer(connection);
		if (peer.uid != geteuid() && geteuid() != 0) {
			close(connection);
			continue;
		}
		collector->processes[collector->process_count++] = (struct process){
			.connection = connection,
			.peer = peer,
			.serial = collector->serial_count,
			.accepted_ns = eustall_now_ns(),
			.launches = { .process = (uint32_t)collector->serial_count,
				      .pid = peer.pid },
		};
		collector->serial_count++;
		EUSTALL_TRY(serve(collector, collector->process_count - 1));
	}
	return NULL;
}

static struct eustall_error *write_notices(struct eustall_collector *collector)
{
	int64_t now_ns = trace_now_ns(collector);
	for (int notice = 0; notice < EUSTALL_NOTICE_COUNT; notice++) {
		if (!(collector->modules.notices & ~collector->notices_in_piece & 1 << notice))
			continue;
		const struct eustall_event event = {
			.kind = EUSTALL_EVENT_NOTICE,
			.stream = EUSTALL_ALL_STREAMS,
			.start_ns = now_ns,
			.end_ns = now_ns,
			.text = eustall_code_notice_text(notice),
		};
		EUSTALL_TRY(eustall_writer_add_event(collector->modules.writer, &event));
		if (notice == EUSTALL_NOTICE_LOST_LAUNCHES ||
		    notice == EUSTALL_NOTICE_LOST_PROCESS ||
		    notice == EUSTALL_NOTICE_BLOCKED_CALL ||
		    notice == EUSTALL_NOTICE_32_BIT_PROCESS)
			EUSTALL_TRY(eustall_writer_add_definition(
				collector->output.writer,
				&(struct eustall_definition){ EUSTALL_DEFINE_INCOMPLETE }));
	}
	collector->notices_in_piece = collector->modules.notices;
	return NULL;
}

static struct eustall_error *write_listings(struct eustall_collector *collector)
{
	const struct eustall_launch_output *output = &collector->output;
	EUSTALL_TRY(eustall_listings_write(collector->modules.listings, output->writer,
					   trace_now_ns(collector)));
	return output->picks ? eustall_pick_relay_write(output->picks, output->writer) : NULL;
}

struct eustall_error *eustall_collector_drain(struct eustall_collector *collector,
					      struct eustall_writer *writer, int64_t origin_ns)
{
	collector->modules.writer = collector->output.writer = writer;
	collector->output.origin_ns = origin_ns;
	eustall_loaded_modules_expire(&collector->modules, trace_now_ns(collector));
	EUSTALL_TRY(serve(collector, 0));
	EUSTALL_TRY(accept_processes(collector));
	EUSTALL_TRY(eustall_source_digests_write(collector->modules.source_digests, writer, 0));
	if (collector->output.names)
		EUSTALL_TRY(eustall_frame_names_write(collector->output.names, writer, 0));
	if (collector->process_count == MAX_PROCESSES || eustall_alarm_is_raised(&collector->alarm))
		add_notice(collector, EUSTALL_NOTICE_LOST_PROCESS);
	if (eustall_alarm_is_raised(&collector->stub_alarm))
		add_notice(collector, EUSTALL_NOTICE_32_BIT_PROCESS);
	if (collector->modules.listings)
		EUSTALL_TRY(write_listings(collector));
	return write_notices(collector);
}

int64_t eustall_collector_last_launch_ns(const struct eustall_collector *collector,
					 const char *pci_address)
{
	return eustall_launches_last_ns(&collector->output, pci_address);
}

static struct eustall_error *write_all_launches(struct eustall_collector *collector)
{
	for (size_t i = 0; i < collector->process_count; i++) {
		struct eustall_process_launches *launches = &collector->processes[i].launches;
		EUSTALL_TRY(eustall_launches_write(launches, &collector->output, true));
		if (launches->is_broken)
			add_notice(collector, EUSTALL_NOTICE_LOST_LAUNCHES);
	}
	return NULL;
}

struct eustall_error *eustall_collector_note_pause(struct eustall_collector *collector,
						   struct eustall_writer *writer, int64_t origin_ns)
{
	EUSTALL_TRY(eustall_collector_drain(collector, writer, origin_ns));
	EUSTALL_TRY(write_all_launches(collector));
	for (size_t i = 0; i < collector->process_count; i++)
		eustall_launches_begin_afresh(&collector->processes[i].launches);
	return NULL;
}

void eustall_collector_see_records(struct eustall_collector *collector, enum eustall_layout layout,
				   const uint8_t *records, size_t count)
{
	if (collector->modules.listings)
		eustall_listings_see_records(collector->modules.listings, layout, records, count);
}

struct eustall_error *eustall_collector_complete(struct eustall_collector *collector, bool is_last,
						 int64_t deadline_ns, bool *ret)
{
	struct eustall_listings *listings = collector->modules.listings;
	struct eustall_frame_names *names = collector->output.names;
	/* A later piece would count them. */
	for (size_t i = 0; is_last && i < collector->process_count; i++)
		note_blocked_calls(collector, &collector->processes[i]);
	EUSTALL_TRY(write_all_launches(collector));
	EUSTALL_TRY(write_notices(collector));
	while (!(*ret = !listings || eustall_listings_are_complete(listings)) &&
	       eustall_now_ns() < deadline_ns) {
		eustall_listings_wait(listings, deadline_ns - eustall_now_ns());
		EUSTALL_TRY(write_listings(collector));
	}
	while (names && !eustall_frame_names_are_complete(names) && eustall_now_ns() < deadline_ns)
		EUSTALL_TRY(
			eustall_frame_names_write(names, collector->output.writer,
						  EUSTALL_MAX(deadline_ns - eustall_now_ns(), 0)));
	*ret &= !names || eustall_frame_names_are_complete(names);
	EUSTALL_TRY(eustall_source_digests_write(collector->modules.source_digests,
						 collector->modules.writer, deadline_ns));
	*ret &= eustall_source_digests_are_complete(collector->modules.source_digests);
	return NULL;
}

bool eustall_collector_lacks_instructions(const struct eustall_collector *collector)
{
	const struct eustall_listings *listings = collector->modules.listings;
	return listings &&
	       (collector->has_left_listings_out || eustall_listings_have_failed(listings) ||
		!eustall_listings_are_complete(listings));
}

bool eustall_collector_lacks_frame_names(const struct eustall_collector *collector)
{
	const struct eustall_frame_names *names = collector->output.names;
	return names &&
	       (eustall_frame_names_have_failed(names) || !eustall_frame_names_are_complete(names));
}

struct eustall_error *eustall_collector_begin_piece(struct eustall_collector *collector,
						    struct eustall_writer *writer,
						    int64_t origin_ns)
{
	collector->modules.writer = collector->output.writer = writer;
	collector->output.origin_ns = origin_ns;
	collector->notices_in_piece = 0;
	collector->has_left_listings_out = eustall_collector_lacks_instructions(collector);
	if (collector->modules.listings)
		eustall_listings_begin_piece(collector->modules.listings);
	EUSTALL_TRY(eustall_loaded_modules_begin_piece(&collector->modules));
	if (collector->wishes & EUSTALL_WISH_LAUNCHES)
		EUSTALL_TRY(eustall_writer_add_definition(
			writer, &(struct eustall_definition){
					EUSTALL_DEFINE_OBSERVED,
					.number = !!(collector->wishes & EUSTALL_WISH_GPU_TIME) }));
	if (collector->output.names)
		eustall_frame_names_begin_piece(collector->output.names);
	eustall_pick_relay_begin_piece(&collector->picks);
	for (size_t i = 0; i < collector->process_count; i++)
		EUSTALL_TRY(eustall_launches_begin_piece(&collector->processes[i].launches,
							 &collector->output));
	return write_notices(collector);
}

uint32_t eustall_collector_notices(const struct eustall_collector *collector)
{
	return collector->modules.notices;
}

void eustall_collector_destroy(struct eustall_collector *collector)
{
	if (!collector)
		return;
	for (size_t i = 0; i < collector->process_count; i++)
		process_deinit(collector, &collector->processes[i]);
	if (collector->listener >= 0)
		close(collector->listener);
	eustall_alarm_deinit(&collector->alarm);
	eustall_alarm_deinit(&collector->stub_alarm);
	eustall_loaded_modules_deinit(&collector->modules);
	eustall_listings_destroy(collector->modules.listings);
	eustall_pick_relay_deinit(&collector->picks);
	eustall_payload_maps_deinit(&collector->payload_maps);
	eustall_source_digests_destroy(collector->modules.source_digests);
	eustall_frame_names_destroy(collector->output.names);
	eustall_inspector_deinit(&collector->inspector);
	free(collector);
}
