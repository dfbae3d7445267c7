#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>

#include "base/file.h"
#include "base/threads.h"
#include "load/imported.h"
#include "load/traces.h"
#include "load/unused_options.h"
#include "store/run.h"

/* One input, read as far as that can be done without the store. It is a database if neither is set.
 */
struct input {
	const char *path;
	int fd;
	struct eustall_opened_trace *opened;
	struct eustall_imported *imported;
};

struct loading {
	struct eustall_loader loader;
	struct eustall_stack_loader stacks;
	struct eustall_known_modules known_modules;
	struct eustall_profile_options profile_options;
	char **paths;
	size_t count;

	/* The lock guards what follows. The store belongs to the thread whose turn it is. */
	pthread_mutex_t lock;
	pthread_cond_t turn_changed;
	size_t next_to_read;
	size_t next_to_store;
	/** One for each input. */
	bool *was_read;
	struct eustall_error *error;
};

static void input_deinit(struct input *input)
{
	eustall_imported_destroy(input->imported);
	eustall_opened_trace_destroy(input->opened);
	if (input->fd >= 0)
		close(input->fd);
}

/* The first option given that needs the reads of a trace, or NULL. */
static const char *option_needing_reads(const struct eustall_load_options *options)
{
	if (options->time_text)
		return "--time";
	if (options->slice_ns)
		return "--slice";
	if (options->all_frames)
		return "--all-frames";
	if (options->count_suspect)
		return "--count-suspect";
	return options->exclude_drops ? "--exclude-drops" : NULL;
}

static struct eustall_error *check_database_options(const struct eustall_load_options *options,
						    const char *path)
{
	const char *option = option_needing_reads(options);
	if (options->module_count || options->mesa_dump_count || options->asm_directory)
		option = "adding symbols";
	if (!option)
		return NULL;
	return eustall_error_new(
		"%s is a database, whose samples are already summed; %s needs the trace", path,
		option);
}

static struct eustall_error *read_trace(const struct loading *loading, struct input *input)
{
	struct eustall_opened_trace *opened = input->opened = calloc(1, sizeof(*opened));
	if (!opened)
		return eustall_error_nomem();
	opened->fd = input->fd;
	input->fd = -1;
	EUSTALL_TRY(eustall_trace_open(opened->fd, input->path, &opened->trace));
	return eustall_profile_create(opened->trace, &loading->profile_options, &opened->profile);
}

static struct eustall_error *read_input(const struct loading *loading, struct input *input)
{
	const struct eustall_load_options *options = loading->loader.options;
	uint8_t start[EUSTALL_STORE_MAGIC_BYTES];
	size_t size;
	EUSTALL_TRY(eustall_open_seekable(input->path, &input->fd));
	EUSTALL_TRY(eustall_read_up_to(input->fd, input->path, 0, start, sizeof(start), &size));
	if (!size)
		return eustall_error_new("%s is empty", input->path);

	if (eustall_trace_has_magic(start, size))
		return read_trace(loading, input);
	if (eustall_store_has_magic(start, size))
		return check_database_options(options, input->path);

	EUSTALL_TRY(eustall_import_profile(input->fd, input->path, &input->imported));
	if (!input->imported)
		return eustall_error_new(
			"%s is not an eustall trace or database, nor a profile from unitrace, intel_monitor or iaprof (unpack a compressed file, save a spreadsheet as CSV, and give raw records to 'eustall import')",
			input->path);
	if (option_needing_reads(options))
		return eustall_error_new("%s comes from %s, which keeps no times or drops for %s",
					 input->path, input->imported->tool,
					 option_needing_reads(options));
	return NULL;
}

/* Whether an error is about this machine, so that other inputs would fare no better. */
static bool is_fatal(const struct eustall_error *error)
{
	return eustall_error_is_nomem(error) || error->os_code == ENOSPC ||
	       error->os_code == EDQUOT;
}

static struct eustall_error *add_input(const struct eustall_loader *loader, struct input *input)
{
	if (!input->opened && !input->imported)
		return eustall_store_merge(loader->store, input->fd, input->path);
	eustall_store_begin_input(loader->store);
	struct eustall_error *error =
		input->opened
			? eustall_load_trace(loader, input->opened)
			: eustall_load_imported(loader, input->path, input->fd, input->imported);
	if (!error && input->opened)
		error = eustall_kernel_loader_take(loader->kernels, EUSTALL_TAKE(input->opened));
	eustall_store_end_input(loader->store, !error);
	return error;
}

static struct eustall_error *store_input(struct loading *loading, struct input *input,
					 struct eustall_error *problem)
{
	struct eustall_store *store = loading->loader.store;
	bool is_refusal = problem != NULL;
	if (!problem) {
		/* Any other failure can have left the loader with ids that the store does not have.
		 */
		is_refusal = !input->opened && !input->imported;
		problem = add_input(&loading->loader, input);
	}
	if (problem && (!is_refusal || is_fatal(problem)))
		return problem;
	loading->was_read[loading->next_to_store] = !problem;
	if (problem)
		eustall_store_leave_out(store, input->path, problem);
	eustall_error_destroy(problem);
	return eustall_store_check(store);
}

static void load_one(struct loading *loading, size_t index)
{
	const struct eustall_load_options *options = loading->loader.options;
	struct input input EUSTALL_CLEANUP(input_deinit) = { loading->paths[index], -1 };
	struct eustall_error *problem = read_input(loading, &input);

	pthread_mutex_lock(&loading->lock);
	while (loading->next_to_store != index)
		pthread_cond_wait(&loading->turn_changed, &loading->lock);
	struct eustall_error *error = loading->error;
	pthread_mutex_unlock(&loading->lock);

	if (error)
		eustall_error_destroy(problem);
	else
		error = store_input(loading, &input, problem);
	if (options->progress)
		options->progress(options->progress_context,
				  (double)(index + 1) / (double)loading->count);

	pthread_mutex_lock(&loading->lock);
	loading->error = error;
	loading->next_to_store++;
	pthread_cond_broadcast(&loading->turn_changed);
	pthread_mutex_unlock(&loading->lock);
}

static void *load_inputs(void *context)
{
	struct loading *loading = context;
	for (;;) {
		pthread_mutex_lock(&loading->lock);
		bool done = loading->error || loading->next_to_read == loading->count;
		size_t index = done ? 0 : loading->next_to_read++;
		pthread_mutex_unlock(&loading->lock);
		if (done)
			return NULL;
		load_one(loading, index);
	}
}

static bool has_been_read(const struct loading *loading,
			  const struct eustall_unreadable_input_row *input)
{
	char path[2 * PATH_MAX];
	snprintf(path, sizeof(path), "%s%s%s", input->directory, *input->directory ? "/" : "",
		 input->path);
	for (size_t i = 0; i < loading->count; i++)
		if (loading->was_read[i] && eustall_same_file(path, loading->paths[i]))
			return true;
	return false;
}

/*
 * A database remembers the inputs that could not be read when it was saved. Only a file in the same
 * place makes up for one, and as nothing can prove that it is the same, the report tells.
 */
static struct eustall_error *forget_what_was_read(const struct loading *loading)
{
	struct eustall_store *store = loading->loader.store;
	EUSTALL_FOR_EACH(input, eustall_select_unreadable_files(store)) {
		if (!has_been_read(loading, input))
			continue;
		char *text EUSTALL_AUTO(free) = NULL;
		if (asprintf(
			    &text,
			    "%s was left out when a database was saved. The file that is there now is taken for it.",
			    input->path) < 0) {
			text = NULL;
			return eustall_error_nomem();
		}
		eustall_load_notice(store, EUSTALL_NULL, "input_found", text);
		eustall_store_forget_unreadable(store, input);
	}
	return NULL;
}

static void loading_deinit(struct loading *loading)
{
	free(loading->paths);
	free(loading->was_read);
}

/* With node2 before node10. */
static int compare_paths(const void *left, const void *right)
{
	return strverscmp(*(char *const *)left, *(char *const *)right);
}

static struct eustall_error *load(struct eustall_store *store,
				  struct eustall_kernel_loader *kernels, char *const *paths,
				  size_t count, const struct eustall_load_options *options)
{
	struct loading loading EUSTALL_CLEANUP(loading_deinit) = {
		.loader = { store, options, .stacks = &loading.stacks },
		.stacks = { store, &options->boundary },
		.known_modules.lock = PTHREAD_MUTEX_INITIALIZER,
		.paths = calloc(count, sizeof(*paths)),
		.count = count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_changed = PTHREAD_COND_INITIALIZER,
	};
	loading.was_read = calloc(count, sizeof(bool));
	if (!loading.paths || !loading.was_read)
		return eustall_error_nomem();
	memcpy(loading.paths, paths, count * sizeof(*paths));
	qsort(loading.paths, count, sizeof(*paths), compare_paths);
	loading.loader.kernels = kernels;

	/* Threads go to inputs first, and those left over to the blocks of each. */
	size_t threads = eustall_thread_count();
	loading.profile_options = (struct eustall_profile_options){
		.has_time_range = options->time_text != NULL,
		.start_ns = options->start_ns,
		.end_ns = options->end_ns,
		.exclude_drops = options->exclude_drops,
		.count_suspect = options->count_suspect,
		.keeps_runtime_frames = options->all_frames,
		.needs_launch_times = options->detail.launch_times,
		/* Other reports read only the sum of each slice, but --kernel narrows that. */
		.needs_kernel_times = options->detail.launch_times || options->kernel_glob,
		.slice_ns = options->slice_ns,
		.given_code = eustall_given_code(loading.loader.kernels),
		.known_modules = count > 1 ? &loading.known_modules : NULL,
		.threads = EUSTALL_MAX(threads / count, 1),
		.progress = count == 1 ? options->progress : NULL,
		.progress_context = options->progress_context,
	};
	eustall_run_parallel(EUSTALL_MIN(threads, count), load_inputs, &loading);
	eustall_stack_loader_deinit(&loading.stacks);
	eustall_known_modules_deinit(&loading.known_modules);
	if (loading.error)
		return loading.error;
	EUSTALL_TRY(forget_what_was_read(&loading));
	EUSTALL_TRY(eustall_check_given_code(&loading.loader, loading.profile_options.given_code));
	EUSTALL_TRY(eustall_store_seal(store,
				       &(struct eustall_selection){ options->kernel_glob,
								    options->devices,
								    options->device_count },
				       &options->detail));
	eustall_check_other_options(&loading.loader);
	return eustall_store_check(store);
}

struct eustall_error *eustall_load(struct eustall_store *store, char *const *paths, size_t count,
				   const struct eustall_load_options *options)
{
	struct eustall_kernel_loader *kernels;
	EUSTALL_TRY(eustall_kernel_loader_create(store, options, &kernels));
	return load(store, kernels, paths, count, options);
}

struct two_loads {
	struct eustall_load_job *jobs;
	struct eustall_kernel_loader *kernels[2];
};

static void run_job(void *context, size_t index)
{
	const struct two_loads *loads = context;
	struct eustall_load_job *job = &loads->jobs[index];
	if (!job->error)
		job->error = load(job->store, loads->kernels[index], &job->path, 1, &job->options);
}

void eustall_load_two(struct eustall_load_job jobs[2])
{
	/* Each of these forks, which is safe only while no other thread can hold a lock. */
	struct two_loads loads = { jobs };
	for (size_t i = 0; i < 2; i++)
		jobs[i].error = eustall_kernel_loader_create(jobs[i].store, &jobs[i].options,
							     &loads.kernels[i]);
	eustall_run_tasks(2, run_job, &loads);
}
