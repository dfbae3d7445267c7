#include <errno.h>
#include <pthread.h>

#include "base/file.h"
#include "base/threads.h"
#include "load/loader.h"

/* One input, read as far as that can be done without the store. */
struct input {
	const char *path;
	int fd;
	bool is_database;
	struct eustall_trace *trace;
	struct eustall_profile *profile;
	struct eustall_imported *imported;
};

struct loading {
	struct eustall_loader loader;
	struct eustall_profile_options profile_options;
	char *const *paths;
	size_t count;

	/* The lock guards what follows. The store belongs to the thread whose turn it is. */
	pthread_mutex_t lock;
	pthread_cond_t turn_changed;
	size_t next_to_read;
	size_t next_to_store;
	struct eustall_error *error;
};

static void input_deinit(struct input *input)
{
	eustall_imported_destroy(input->imported);
	eustall_profile_destroy(input->profile);
	eustall_trace_close(input->trace);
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

static struct eustall_error *read_input(const struct loading *loading, struct input *input)
{
	const struct eustall_load_options *options = loading->loader.options;
	uint8_t start[EUSTALL_STORE_MAGIC_BYTES];
	size_t size;
	EUSTALL_TRY(eustall_open_seekable(input->path, &input->fd));
	EUSTALL_TRY(eustall_read_up_to(input->fd, input->path, 0, start, sizeof(start), &size));
	if (!size)
		return eustall_error_new("%s is empty", input->path);

	if (eustall_trace_has_magic(start, size)) {
		EUSTALL_TRY(eustall_trace_open(input->fd, input->path, &input->trace));
		return eustall_profile_create(input->trace, &loading->profile_options,
					      &input->profile);
	}
	input->is_database = eustall_store_has_magic(start, size);
	if (input->is_database)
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

static struct eustall_error *store_input(struct eustall_loader *loader, const struct input *input,
					 struct eustall_error *problem)
{
	struct eustall_store *store = loader->store;
	if (!problem && input->is_database)
		problem = eustall_store_merge(store, input->fd, input->path);
	if (problem && is_fatal(problem))
		return problem;

	if (problem) {
		eustall_store_repeat(store, "INSERT OR IGNORE INTO unreadable_inputs VALUES (?, ?)",
				     "ss", input->path, problem->message);
		eustall_error_destroy(problem);
	} else if (!input->is_database) {
		eustall_store_repeat(store, "BEGIN", "");
		EUSTALL_TRY(input->profile
				    ? eustall_load_profile(loader, input->profile)
				    : eustall_load_imported(loader, input->path, input->imported));
		eustall_store_repeat(store, "COMMIT", "");
	}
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
		error = store_input(&loading->loader, &input, problem);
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

static struct eustall_error *prepare_symbols(struct eustall_loader *loader)
{
	const struct eustall_load_options *options = loader->options;
	for (size_t i = 0; i < options->module_count; i++)
		EUSTALL_TRY(eustall_code_add_elf_file(&loader->given_code, options->modules[i]));
	for (size_t i = 0; i < options->mesa_dump_count; i++)
		EUSTALL_TRY(
			eustall_code_add_mesa_file(&loader->given_code, options->mesa_dumps[i]));
	EUSTALL_TRY(eustall_code_map_seal(&loader->given_code.map));
	return eustall_disassembler_create(options->asm_directory, &loader->disassembler);
}

static void loading_deinit(struct loading *loading)
{
	eustall_disassembler_destroy(loading->loader.disassembler);
	eustall_code_deinit(&loading->loader.given_code);
}

struct eustall_error *eustall_load(struct eustall_store *store, char *const *paths, size_t count,
				   const struct eustall_load_options *options)
{
	struct loading loading EUSTALL_CLEANUP(loading_deinit) = {
		.loader = { store, options },
		.paths = paths,
		.count = count,
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.turn_changed = PTHREAD_COND_INITIALIZER,
	};
	EUSTALL_TRY(prepare_symbols(&loading.loader));

	/* Threads go to inputs first, and those left over to the blocks of each. */
	size_t threads = eustall_thread_count();
	loading.profile_options = (struct eustall_profile_options){
		.has_time_range = options->time_text != NULL,
		.start_ns = options->start_ns,
		.end_ns = options->end_ns,
		.exclude_drops = options->exclude_drops,
		.count_suspect = options->count_suspect,
		.slice_ns = options->slice_ns,
		.given_code = &loading.loader.given_code,
		.threads = EUSTALL_MAX(threads / count, 1),
		.progress = count == 1 ? options->progress : NULL,
		.progress_context = options->progress_context,
	};
	eustall_run_parallel(EUSTALL_MIN(threads, count), load_inputs, &loading);
	if (loading.error)
		return loading.error;
	if (options->module_count || options->mesa_dump_count)
		eustall_store_run(
			store,
			"INSERT OR IGNORE INTO notices SELECT 'No sample falls in the code given by --module or --mesa-dump; is it from the same run, and at the right address?' WHERE NOT EXISTS (SELECT * FROM kernels)",
			"");
	if (options->kernel_glob)
		eustall_store_keep_kernels(store, options->kernel_glob);
	return eustall_store_check(store);
}
