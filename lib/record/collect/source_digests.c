#include "collect/source_digests.h"

#include "base/clock.h"
#include "base/intern.h"
#include "base/source_text.h"
#include "base/worker.h"
#include "collect/build_time.h"
#include "collect/compiled_source.h"
#include "command/privilege.h"

#define LIMIT_MS 10000
/* Of one module, and far below what a chunk holds. Further files go without. */
#define MAX_QUESTION_BYTES (4 << 20)

struct job {
	/** Empty unless it is waiting. */
	struct eustall_buffer question;
	/** The content of its chunk. */
	struct eustall_buffer answer;
	uint32_t id;
	bool is_answered;
	bool is_in_piece;
};

struct eustall_source_digests {
	struct eustall_worker worker;
	/** The digests of modules, which number `jobs`. */
	struct eustall_intern modules;
	EUSTALL_ARRAY(struct job) jobs;
	/** The worker has the first `batch_count` of these. */
	EUSTALL_ARRAY(uint32_t) waiting;
	size_t batch_count;
	EUSTALL_ARRAY(uint32_t) ready;
	/** Only in the child. */
	struct eustall_read_files files;
};

static void answer(struct eustall_source_digests *digests, struct eustall_cursor *question,
		   struct eustall_buffer *reply)
{
	struct eustall_module_origin origin = { (int64_t)eustall_cursor_le(question, 8) };
	origin.built_in_kernel = eustall_cursor_string(question);
	origin.binaries = *question;
	while (*origin.built_in_kernel && *eustall_cursor_string(question))
		continue;
	for (const char *path; *(path = eustall_cursor_string(question));) {
		const char *given = eustall_cursor_string(question);
		const char *place = eustall_cursor_string(question);
		const char *checksum = eustall_cursor_string(question);
		struct eustall_digest found = { "" };
		if (!*given)
			found = eustall_compiled_digest(&digests->files, &origin, place, checksum);
		if (*given || *found.hex) {
			eustall_buffer_put_string(reply, path);
			eustall_buffer_put_string(reply, *given ? given : found.hex);
		}
	}
	eustall_buffer_put_string(reply, "");
}

static void serve(void *digests, struct eustall_cursor *request, struct eustall_buffer *reply)
{
	while (eustall_cursor_left(request))
		answer(digests, request, reply);
}

struct eustall_error *eustall_source_digests_create(struct eustall_source_digests **ret)
{
	struct eustall_source_digests *digests = *ret = malloc(sizeof(*digests));
	if (!digests)
		return eustall_error_nomem();
	*digests = (struct eustall_source_digests){
		{ .serve = serve, .context = digests, .prepare = eustall_privilege_drop }
	};
	return eustall_worker_start(&digests->worker);
}

void eustall_source_digests_destroy(struct eustall_source_digests *digests)
{
	if (!digests)
		return;
	eustall_worker_deinit(&digests->worker);
	for (size_t i = 0; i < digests->jobs.count; i++) {
		eustall_buffer_deinit(&digests->jobs.items[i].question);
		eustall_buffer_deinit(&digests->jobs.items[i].answer);
	}
	eustall_intern_deinit(&digests->modules);
	free(digests->jobs.items);
	free(digests->waiting.items);
	free(digests->ready.items);
	free(digests);
}

static struct eustall_error *put_question(const struct eustall_module_code *code,
					  struct eustall_buffer *question)
{
	const char *kernel = eustall_reduced_text(&code->reduced, EUSTALL_REDUCED_BUILT_IN_KERNEL);
	eustall_buffer_put_le(question, (uint64_t)code->received_unix_ns, 8);
	eustall_buffer_put_string(question, kernel);
	/* The child may lack the right, and by its turn the process may have ended. */
	if (*kernel)
		eustall_list_binaries(code->pid, question);
	for (struct eustall_source_file file = { 0 };
	     question->size < MAX_QUESTION_BYTES && eustall_next_source(code, &file);) {
		struct eustall_digest digest = { "" };
		if (eustall_source_is_program_text(code, file.path))
			EUSTALL_TRY(eustall_source_digest(code->program_text, &digest));
		eustall_buffer_put_string(question, file.path);
		eustall_buffer_put_string(question, digest.hex);
		eustall_buffer_put_string(question, eustall_source_place(code, file.path).path);
		eustall_buffer_put_string(question, file.checksum);
	}
	eustall_buffer_put_string(question, "");
	return eustall_buffer_check(question);
}

struct eustall_error *eustall_source_digests_add(struct eustall_source_digests *digests,
						 const struct eustall_digest *module, uint32_t id,
						 const struct eustall_module_code *code)
{
	if (!eustall_next_source(code, &(struct eustall_source_file){ 0 }))
		return NULL;
	uint32_t number;
	EUSTALL_TRY(EUSTALL_RESERVE(&digests->jobs, 1));
	EUSTALL_TRY(eustall_intern_add(&digests->modules, module, sizeof(*module), &number));
	if (number == digests->jobs.count)
		digests->jobs.items[digests->jobs.count++] = (struct job){ 0 };
	struct job *job = &digests->jobs.items[number];
	job->id = id;
	job->is_in_piece = true;
	if (job->is_answered)
		return EUSTALL_APPEND(&digests->ready, number);
	if (job->question.size)
		return NULL;
	EUSTALL_TRY(put_question(code, &job->question));
	return EUSTALL_APPEND(&digests->waiting, number);
}

static struct eustall_error *take_batch(struct eustall_source_digests *digests)
{
	struct eustall_buffer reply EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	bool is_repeated = eustall_worker_receive(&digests->worker, &reply) == EUSTALL_WORKER_DIED;
	size_t count = is_repeated ? 0 : digests->batch_count;
	digests->batch_count = 0;
	struct eustall_cursor answers = { .data = reply.data, .size = reply.size };
	for (size_t i = 0; i < count; i++) {
		struct job *job = &digests->jobs.items[digests->waiting.items[i]];
		for (const char *path; *(path = eustall_cursor_string(&answers));) {
			eustall_buffer_put_string(&job->answer, path);
			eustall_buffer_put_string(&job->answer, eustall_cursor_string(&answers));
		}
		eustall_buffer_deinit(&job->question);
		job->is_answered = true;
		EUSTALL_TRY(eustall_buffer_check(&job->answer));
		if (job->is_in_piece)
			EUSTALL_TRY(EUSTALL_APPEND(&digests->ready, digests->waiting.items[i]));
	}
	digests->waiting.count -= count;
	memmove(digests->waiting.items, digests->waiting.items + count,
		digests->waiting.count * sizeof(uint32_t));
	return NULL;
}

static void send_batch(struct eustall_source_digests *digests)
{
	struct eustall_buffer request EUSTALL_CLEANUP(eustall_buffer_deinit) = { 0 };
	while (digests->batch_count < digests->waiting.count && request.size < MAX_QUESTION_BYTES) {
		const struct job *job =
			&digests->jobs.items[digests->waiting.items[digests->batch_count++]];
		eustall_buffer_put(&request, job->question.data, job->question.size);
	}
	/* After a failure there is no reply, and the files go without digests. */
	eustall_error_destroy(eustall_worker_send(&digests->worker, &request, LIMIT_MS));
}

struct eustall_error *eustall_source_digests_write(struct eustall_source_digests *digests,
						   struct eustall_writer *writer,
						   int64_t deadline_ns)
{
	while (digests->waiting.count) {
		if (!digests->batch_count)
			send_batch(digests);
		int64_t left_ns = EUSTALL_MAX(deadline_ns - eustall_now_ns(), 0);
		if (eustall_worker_is_ready(&digests->worker,
					    (int)((left_ns + EUSTALL_MS - 1) / EUSTALL_MS)))
			EUSTALL_TRY(take_batch(digests));
		else if (!left_ns)
			break;
	}
	while (digests->ready.count) {
		const struct job *job =
			&digests->jobs.items[digests->ready.items[--digests->ready.count]];
		if (job->answer.size)
			EUSTALL_TRY(
				eustall_writer_add_source_digests(writer, job->id, &job->answer));
	}
	return NULL;
}

bool eustall_source_digests_are_complete(const struct eustall_source_digests *digests)
{
	return !digests->waiting.count;
}

void eustall_source_digests_renew_worker(struct eustall_source_digests *digests)
{
	digests->worker.is_outdated = true;
}

void eustall_source_digests_begin_piece(struct eustall_source_digests *digests)
{
	digests->ready.count = 0;
	for (size_t i = 0; i < digests->jobs.count; i++) {
		struct job *job = &digests->jobs.items[i];
		if (!job->is_in_piece) {
			eustall_buffer_deinit(&job->answer);
			job->is_answered = false;
		}
		job->is_in_piece = false;
	}
}
