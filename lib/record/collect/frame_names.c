#include "collect/frame_names.h"

#include "base/chars.h"
#include "base/clock.h"
#include "base/intern.h"
#include "base/worker.h"
#include "command/privilege.h"

/* Little enough for the socket to take without waiting. */
#define BATCH_FRAMES 64
/* The debug information of a library such as PyTorch's takes many seconds to read. */
#define LIMIT_MS 60000
#define MAX_FRAMES (1 << 20)
#define MAX_NAMES_BYTES (64 << 10)

struct frame {
	/** NULL until it has been named. */
	char *names;
	/** It is in this piece, or will be. */
	bool is_due;
};

struct eustall_frame_names {
	struct eustall_worker worker;
	eustall_call_namer *name;
	/** Numbers `frames`. Those before `named_count` are done, and the worker has the next. */
	struct eustall_intern texts;
	EUSTALL_ARRAY(struct frame) frames;
	size_t named_count;
	size_t batch_count;
	bool has_failed;
	/** Named frames that are still to be written. */
	EUSTALL_ARRAY(uint32_t) ready;
};

static void serve(void *context, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	const struct eustall_frame_names *names = context;
	while (eustall_cursor_left(request)) {
		struct eustall_chars rest = eustall_chars_of(eustall_cursor_string(request) + 1);
		struct eustall_chars file = eustall_chars_until(&rest, "\t");
		char *path EUSTALL_AUTO(free) = strndup(file.start, eustall_chars_size(file));
		struct eustall_buffer lines EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
		uint64_t offset = strtoull(rest.start, NULL, 16);
		eustall_chars_until(&rest, "\t");
		if (path && strcmp(eustall_file_stamp_of(path).text, rest.start) == 0)
			eustall_error_destroy(names->name(path, offset, &lines));
		eustall_buffer_put(&lines, "", 1);
		eustall_buffer_put_string(reply, lines.failed || lines.size > MAX_NAMES_BYTES
							 ? ""
							 : (const char *)lines.data);
	}
}

struct eustall_error *eustall_frame_names_create(eustall_call_namer *name,
						 struct eustall_frame_names **ret)
{
	struct eustall_frame_names *names = *ret = malloc(sizeof(*names));
	if (!names)
		return eustall_error_nomem();
	*names = (struct eustall_frame_names){
		{ .serve = serve, .context = names, .prepare = eustall_privilege_drop }, name
	};
	return eustall_worker_start(&names->worker);
}

void eustall_frame_names_destroy(struct eustall_frame_names *names)
{
	if (!names)
		return;
	eustall_worker_deinit(&names->worker);
	for (size_t i = 0; i < names->frames.count; i++)
		free(names->frames.items[i].names);
	eustall_intern_deinit(&names->texts);
	free(names->frames.items);
	free(names->ready.items);
	free(names);
}

struct eustall_error *eustall_frame_names_add(struct eustall_frame_names *names, const char *frame)
{
	if (*frame != EUSTALL_FRAME_NATIVE || names->frames.count == MAX_FRAMES)
		return NULL;
	uint32_t number;
	EUSTALL_TRY(eustall_intern_add(&names->texts, frame, strlen(frame) + 1, &number));
	if (number == names->frames.count)
		EUSTALL_TRY(EUSTALL_APPEND(&names->frames, (struct frame){ 0 }));
	struct frame *known = &names->frames.items[number];
	bool is_ready = known->names && !known->is_due;
	known->is_due = true;
	return is_ready ? EUSTALL_APPEND(&names->ready, number) : NULL;
}

static struct eustall_error *take_batch(struct eustall_frame_names *names)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	if (eustall_worker_receive(&names->worker, &reply) == EUSTALL_WORKER_DIED)
		names->batch_count = 0;
	struct eustall_cursor answers = { .data = reply.data, .size = reply.size };
	for (; names->batch_count; names->batch_count--) {
		if (!(names->frames.items[names->named_count].names =
			      strdup(eustall_cursor_string(&answers))))
			return eustall_error_nomem();
		/* Without a stamp, not even the process had the file. */
		const char *stamp =
			strrchr(eustall_intern_key(&names->texts, names->named_count), '\t');
		names->has_failed |=
			!*names->frames.items[names->named_count].names && stamp && stamp[1];
		EUSTALL_TRY(EUSTALL_APPEND(&names->ready, (uint32_t)names->named_count++));
	}
	return NULL;
}

static void send_batch(struct eustall_frame_names *names)
{
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	names->batch_count = EUSTALL_MIN(names->frames.count - names->named_count, BATCH_FRAMES);
	for (size_t i = 0; i < names->batch_count; i++)
		eustall_buffer_put_string(
			&request, eustall_intern_key(&names->texts, names->named_count + i));
	/* After a failure there is no reply, and the frames go without names. */
	eustall_error_destroy(eustall_worker_send(&names->worker, &request, LIMIT_MS));
}

struct eustall_error *eustall_frame_names_write(struct eustall_frame_names *names,
						struct eustall_writer *writer, int64_t timeout_ns)
{
	if (names->batch_count &&
	    eustall_worker_is_ready(&names->worker,
				    (int)((timeout_ns + EUSTALL_MS - 1) / EUSTALL_MS)))
		EUSTALL_TRY(take_batch(names));
	if (!names->batch_count && !eustall_frame_names_are_complete(names))
		send_batch(names);
	while (names->ready.count) {
		uint32_t number = names->ready.items[--names->ready.count];
		EUSTALL_TRY(eustall_writer_add_definition(
			writer, &(struct eustall_definition){
					EUSTALL_DEFINE_NAMES,
					.text = eustall_intern_key(&names->texts, number),
					.names = names->frames.items[number].names }));
	}
	return NULL;
}

bool eustall_frame_names_are_complete(const struct eustall_frame_names *names)
{
	return names->named_count == names->frames.count;
}

bool eustall_frame_names_have_failed(const struct eustall_frame_names *names)
{
	return names->has_failed;
}

void eustall_frame_names_renew_worker(struct eustall_frame_names *names)
{
	names->worker.is_outdated = true;
}

void eustall_frame_names_begin_piece(struct eustall_frame_names *names)
{
	for (size_t i = 0; i < names->frames.count; i++)
		names->frames.items[i].is_due = false;
}
