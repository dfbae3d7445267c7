/* A stack is known by a hash. Only a new one is spelled out, frame by frame, for the recorder. */
#include "hook/stack.h"

#include <errno.h>
#include <inttypes.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/macros.h"
#include "hook/launches.h"
#include "hook/mappings.h"
#include "hook/python.h"
#include "hook/table.h"
#include "hook/unwind.h"
#include "trace/frame.h"

#define MAX_NATIVE 256
#define MAX_PYTHON 192
#define MAX_RANGES 64
#define MAX_STACKS (1 << 16)
#define MAX_FRAMES (1 << 18)

_Static_assert(MAX_NATIVE + MAX_PYTHON + MAX_RANGES <= EUSTALL_MAX_STACK_FRAMES,
	       "a stack must fit");

/* On the heap, as a thread's stack may be small. */
struct thread {
	void *native[MAX_NATIVE];
	size_t native_count;
	struct eustall_python_frame python[MAX_PYTHON];
	size_t python_count;
	/** Of those two. */
	uint64_t hash;
	const char *ranges[MAX_RANGES];
	int64_t range_starts_ns[MAX_RANGES];
	/** Goes on counting beyond the arrays. */
	size_t range_depth;
	/** So many of the outermost ranges have had a launch. */
	size_t launched_depth;
	uint32_t numbers[EUSTALL_MAX_STACK_FRAMES];
	size_t number_count;
};

static struct {
	_Atomic bool has_started;
	pthread_key_t thread_key;
	/* Numbers, under the text of a frame and under the hash of a stack. */
	struct eustall_hook_table frames, stacks;
	uint32_t frame_count, stack_count;
	uint32_t generation;
} state = { .frames = { sizeof(uint32_t) }, .stacks = { sizeof(uint32_t) } };

static void make_thread_key(void)
{
	pthread_key_create(&state.thread_key, free);
}

static struct thread *this_thread(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	pthread_once(&once, make_thread_key);
	struct thread *thread = pthread_getspecific(state.thread_key);
	if (!thread && (thread = calloc(1, sizeof(*thread))) &&
	    pthread_setspecific(state.thread_key, thread) != 0)
		free(EUSTALL_TAKE(thread));
	return thread;
}

void eustall_hook_stacks_start(void)
{
	if (state.has_started || !eustall_hook_wants(EUSTALL_WISH_STACKS))
		return;
	eustall_python_start();
	eustall_hook_unwind_start();
	state.has_started = true;
}

/* These need the lock. */

static uint32_t find_stack(uint64_t hash)
{
	if (state.generation != eustall_hook_generation()) {
		eustall_hook_table_abandon(&state.frames);
		eustall_hook_table_abandon(&state.stacks);
		state.frame_count = state.stack_count = 0;
		state.generation = eustall_hook_generation();
	}
	const uint32_t *number = eustall_hook_table_find(&state.stacks, &hash, sizeof(hash));
	return number ? *number : 0;
}

static void add_frame(struct thread *thread, const char *text)
{
	uint32_t *number = eustall_hook_table_add(&state.frames, text, strlen(text));
	struct eustall_hook_message message = { EUSTALL_HOOK_FRAME,
						.handle = state.frame_count + 1 };
	if (number && !*number && eustall_hook_define(message, text, NULL, 0))
		*number = ++state.frame_count;
	if (number && *number)
		thread->numbers[thread->number_count++] = *number;
}

static void add_range(struct thread *thread, const char *name)
{
	char text[EUSTALL_MAX_FRAME_BYTES];
	snprintf(text, sizeof(text), "%c%s", EUSTALL_FRAME_RANGE, name ?: "");
	text[strcspn(text, "\t\n")] = '\0';
	if (name)
		add_frame(thread, text);
}

static void add_native(struct thread *thread, const void *return_address)
{
	char text[EUSTALL_MAX_FRAME_BYTES];
	uint64_t offset;
	const struct eustall_hook_file *file =
		eustall_hook_file_at((uintptr_t)return_address - 1, &offset);
	if (file && snprintf(text, sizeof(text), "%c%s\t%" PRIx64 "\t%s", EUSTALL_FRAME_NATIVE,
			     file->path, offset, file->stamp.text) < (int)sizeof(text))
		add_frame(thread, text);
}

static void add_python(struct thread *thread, const struct eustall_python_frame *frame)
{
	char text[EUSTALL_MAX_FRAME_BYTES] = "";
	FILE *out = fmemopen(text, sizeof(text) - 1, "w");
	if (!out)
		return;
	fputc(EUSTALL_FRAME_PYTHON, out);
	eustall_python_print(frame, out);
	fclose(out);
	add_frame(thread, text);
}

/* Each call of the interpreter's loop stands for Python frames, and the last for all that remain.
 */
static void add_calls(struct thread *thread)
{
	size_t loops = 0, next = 0;
	for (size_t i = 0; i < thread->native_count; i++)
		loops += eustall_python_is_loop(thread->native[i]);
	for (size_t i = 0; i < thread->native_count; i++) {
		bool is_due = eustall_python_is_loop(thread->native[i]);
		for (loops -= is_due; is_due && next < thread->python_count; next++) {
			add_python(thread, &thread->python[next]);
			is_due = !loops || !thread->python[next].is_entry;
		}
		add_native(thread, thread->native[i]);
	}
	while (next < thread->python_count)
		add_python(thread, &thread->python[next++]);
}

static bool has_room(void)
{
	return state.stacks.count < MAX_STACKS && state.frames.count < MAX_FRAMES;
}

static uint32_t add_stack(struct thread *thread, uint64_t hash)
{
	uint32_t *number = eustall_hook_table_add(&state.stacks, &hash, sizeof(hash));
	struct eustall_hook_message message = { EUSTALL_HOOK_STACK,
						.handle = state.stack_count + 1 };
	if (number && !*number &&
	    eustall_hook_define(message, "", thread->numbers,
				thread->number_count * sizeof(uint32_t)))
		*number = ++state.stack_count;
	if (!has_room())
		eustall_hook_report(EUSTALL_HOOK_VAGUE_LAUNCHES);
	return number ? *number : 0;
}

static uint32_t number_new_stack(struct thread *thread, uint64_t hash)
{
	int saved_errno = errno, cancel_state;
	uint64_t changes = thread->native_count ? eustall_hook_library_changes() : 0;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
	eustall_hook_lock();
	if (thread->native_count)
		eustall_hook_refresh_mappings(changes);
	thread->number_count = 0;
	for (size_t i = EUSTALL_MIN(thread->range_depth, MAX_RANGES); i-- > 0;)
		add_range(thread, thread->ranges[i]);
	add_calls(thread);
	uint32_t number = add_stack(thread, hash);
	if (eustall_python_is_unknown())
		eustall_hook_report(EUSTALL_HOOK_UNKNOWN_PYTHON);
	eustall_hook_unlock();
	pthread_setcancelstate(cancel_state, NULL);
	errno = saved_errno;
	return number;
}

static void take_stack(void)
{
	struct thread *thread = state.has_started ? this_thread() : NULL;
	if (!thread)
		return;
	int count = eustall_hook_unwind(thread->native, MAX_NATIVE);
	thread->native_count = EUSTALL_MAX(count, 0);
	thread->python_count = eustall_python_frames(thread->python, MAX_PYTHON);
	thread->launched_depth = thread->range_depth;
	thread->hash = eustall_hook_hash(thread->native, thread->native_count * sizeof(void *), 0);
	for (size_t i = 0; i < thread->python_count; i++)
		thread->hash = eustall_python_hash(&thread->python[i], thread->hash);
}

uint32_t eustall_hook_stack_within(const char *const *ranges, size_t count)
{
	struct thread *thread = state.has_started || count ? this_thread() : NULL;
	if (!thread)
		return 0;
	size_t depth = thread->range_depth;
	for (size_t i = 0; i < count && thread->range_depth < MAX_RANGES; i++)
		thread->ranges[thread->range_depth++] = ranges[i];
	uint64_t hash = eustall_hook_hash(
		thread->ranges, EUSTALL_MIN(thread->range_depth, MAX_RANGES) * sizeof(char *),
		thread->hash);
	eustall_hook_lock();
	uint32_t number = find_stack(hash);
	bool is_new = !number && has_room() && eustall_hook_may_define();
	eustall_hook_unlock();
	if (is_new)
		number = number_new_stack(thread, hash);
	thread->range_depth = depth;
	return number;
}

uint32_t eustall_hook_stack_number(void)
{
	take_stack();
	return eustall_hook_stack_within(NULL, 0);
}

void eustall_hook_begin_range(const char *name)
{
	struct thread *thread = this_thread();
	if (thread && thread->range_depth++ < MAX_RANGES) {
		thread->ranges[thread->range_depth - 1] = name;
		thread->range_starts_ns[thread->range_depth - 1] = eustall_now_ns();
	}
}

/* Only ranges with a launch are logged: PyTorch has one for every operator. */
void eustall_hook_end_range(void)
{
	struct thread *thread = this_thread();
	if (!thread || !thread->range_depth)
		return;
	size_t index = --thread->range_depth;
	if (index >= thread->launched_depth)
		return;
	thread->launched_depth = index;
	if (index >= MAX_RANGES || !thread->ranges[index])
		return;
	uint64_t hash = eustall_hook_hash(&thread->ranges[index], sizeof(char *), 1);
	eustall_hook_lock();
	uint32_t stack = find_stack(hash);
	if (!stack && has_room() && eustall_hook_may_define()) {
		thread->number_count = 0;
		add_range(thread, thread->ranges[index]);
		stack = add_stack(thread, hash);
	}
	if (stack)
		eustall_hook_log_range(stack, gettid(), thread->range_starts_ns[index],
				       eustall_now_ns());
	eustall_hook_unlock();
}
