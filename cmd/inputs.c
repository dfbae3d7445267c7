#include "inputs.h"

#include <errno.h>
#include <limits.h>
#include <malloc.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "judge/notices.h"
#include "judge/other_gpus.h"
#include "load/load.h"
#include "store/run.h"

#define BAR_DELAY_NS (500 * EUSTALL_MS)
#define BAR_PERIOD_NS (100 * EUSTALL_MS)
#define BAR_CELLS 30

const char *parse_time_range(void *field, const char *value)
{
	static const char expected[] =
		"two times such as 1.5,3 or 200ms,1s; either may be left out";
	struct time_range *range = field;
	const char *comma = strchr(value, ',');
	char start[64];
	if (!comma || (size_t)(comma - value) >= sizeof(start))
		return expected;
	snprintf(start, sizeof(start), "%.*s", (int)(comma - value), value);
	const char *end = comma + 1 + strspn(comma + 1, " ");

	*range = (struct time_range){ value, 0, INT64_MAX };
	if ((*start && parse_time(&range->start_ns, start)) ||
	    (*end && parse_time(&range->end_ns, end)))
		return expected;
	return range->start_ns < range->end_ns ? NULL : "a start before the end";
}

/* It shows the slower of up to two loads. */
struct progress_bar {
	int64_t next_drawing_ns;
	pthread_mutex_t lock;
	bool drawn;
	double fractions[2];
};

struct progress {
	struct progress_bar *bar;
	size_t index;
};

static struct progress_bar new_bar(size_t loads)
{
	return (struct progress_bar){ eustall_now_ns() + BAR_DELAY_NS, PTHREAD_MUTEX_INITIALIZER,
				      .fractions = { 0, loads < 2 } };
}

static void draw_bar(struct progress_bar *bar, double fraction)
{
	int64_t now_ns = eustall_now_ns();
	if (now_ns < bar->next_drawing_ns)
		return;
	bar->next_drawing_ns = now_ns + BAR_PERIOD_NS;
	bar->drawn = true;
	fputs("\rReading [", stderr);
	for (int cell = 0; cell < BAR_CELLS; cell++)
		fputc(cell < fraction * BAR_CELLS ? '#' : ' ', stderr);
	fprintf(stderr, "] %3.0f%%", 100 * fraction);
	fflush(stderr);
}

static void advance_bar(void *context, double fraction)
{
	const struct progress *progress = context;
	struct progress_bar *bar = progress->bar;
	pthread_mutex_lock(&bar->lock);
	bar->fractions[progress->index] = fraction;
	draw_bar(bar, EUSTALL_MIN(bar->fractions[0], bar->fractions[1]));
	pthread_mutex_unlock(&bar->lock);
}

static void erase_bar(const struct progress_bar *bar)
{
	if (!bar->drawn)
		return;
	fprintf(stderr, "\r%*s\r", BAR_CELLS + 16, "");
	fflush(stderr);
}

static struct eustall_load_options load_options_of(const struct input_options *options,
						   struct eustall_detail detail,
						   struct progress *progress)
{
	return (struct eustall_load_options){
		.time_text = options->time.text,
		.start_ns = options->time.start_ns,
		.end_ns = options->time.end_ns,
		.kernel_glob = options->kernel_glob,
		.devices = options->devices.items,
		.device_count = options->devices.count,
		.exclude_drops = options->exclude_drops,
		.count_suspect = options->count_suspect,
		.all_frames = options->all_frames,
		.slice_ns = options->slice_ns,
		.modules = options->modules.items,
		.module_count = options->modules.count,
		.mesa_dumps = options->mesa_dumps.items,
		.mesa_dump_count = options->mesa_dumps.count,
		.asm_directory = options->asm_directory,
		.boundary = { options->own_code.items, options->own_code.count,
			      options->library_code.items, options->library_code.count },
		.detail = detail,
		.progress = isatty(STDERR_FILENO) ? advance_bar : NULL,
		.progress_context = progress,
	};
}

static int report_problems(struct eustall_store *store)
{
	EUSTALL_FOR_EACH(input, eustall_select_unreadable_inputs(store))
		say("%s", input->error);
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
		if (trace->complete == 0)
			say("%s is damaged or cut short; what is intact is counted", trace->path);
	struct eustall_error *error = eustall_store_check(store);
	if (error)
		return fail(error);
	const struct eustall_overview_row *run = eustall_store_overview(store);
	if (!run->traces)
		return STATUS_FAILED;
	return run->unreadable_inputs || run->incomplete_traces ? STATUS_DAMAGED : STATUS_OK;
}

/*
 * Each step of an analysis frees large arrays. By itself, glibc raises this threshold at the first
 * of them, and then keeps their memory, which adds up to a third to the peak.
 */
static void return_large_arrays(void)
{
	mallopt(M_MMAP_THRESHOLD, 1 << 20);
	/* That also pins this one, at a size that would shrink the heap all the time. */
	mallopt(M_TRIM_THRESHOLD, 2 << 20);
}

int load_inputs(char *const *paths, size_t count, const struct input_options *options,
		struct eustall_detail detail, struct eustall_run_view **ret)
{
	return_large_arrays();
	struct eustall_store *store EUSTALL_AUTO(eustall_store_destroy) = NULL;
	struct eustall_error *error = eustall_store_create(&store);
	struct progress_bar bar = new_bar(1);
	struct progress progress = { &bar };
	struct eustall_load_options load_options = load_options_of(options, detail, &progress);
	error = error ?: eustall_load(store, paths, count, &load_options);
	erase_bar(&bar);
	int status = error ? fail(error) : report_problems(store);
	if (status == STATUS_FAILED)
		return status;
	error = eustall_run_view_create(EUSTALL_TAKE(store), &detail, ret);
	return error ? fail(error) : status;
}

int load_two_inputs(char *const paths[2], const struct input_options *options,
		    struct eustall_detail detail, struct eustall_run_view **first_ret,
		    struct eustall_run_view **second_ret)
{
	return_large_arrays();
	struct eustall_store *first EUSTALL_AUTO(eustall_store_destroy) = NULL;
	struct eustall_store *second EUSTALL_AUTO(eustall_store_destroy) = NULL;
	struct eustall_error *error = eustall_store_create(&first) ?: eustall_store_create(&second);
	if (error)
		return fail(error);
	struct progress_bar bar = new_bar(2);
	struct progress progress[] = { { &bar, 0 }, { &bar, 1 } };
	struct eustall_load_job jobs[] = {
		{ first, paths[0], load_options_of(options, detail, &progress[0]) },
		{ second, paths[1], load_options_of(options, detail, &progress[1]) },
	};
	eustall_load_two(jobs);
	erase_bar(&bar);
	int status = STATUS_OK;
	for (size_t i = 0; i < 2; i++) {
		if (status == STATUS_FAILED) {
			eustall_error_destroy(jobs[i].error);
			break;
		}
		int own = jobs[i].error ? fail(jobs[i].error) : report_problems(jobs[i].store);
		status = own == STATUS_OK ? status : own;
	}
	if (status == STATUS_FAILED)
		return status;
	error = eustall_run_view_create(EUSTALL_TAKE(first), &detail, first_ret)
			?: eustall_run_view_create(EUSTALL_TAKE(second), &detail, second_ret);
	return error ? fail(error) : status;
}

void say_other_gpus(struct eustall_store *store, const char *prefix)
{
	const struct eustall_phrase texts[] = { eustall_phrase_apart(store),
						eustall_phrase_doubtful_gpus(store) };
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(texts); i++)
		if (*texts[i].text)
			say("%s%s", prefix, texts[i].text);
}

struct eustall_error *say_notices(struct eustall_store *store)
{
	say_other_gpus(store, "");
	struct eustall_notices notices EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_notices_collect(store, &notices));
	for (size_t i = 0; i < notices.texts.count; i++)
		say("%s", notices.texts.items[i]);
	return NULL;
}

struct eustall_error *say_notices_of_both(struct eustall_store *before, struct eustall_store *after)
{
	say_other_gpus(before, "before: ");
	say_other_gpus(after, "after: ");
	struct eustall_notices old EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	struct eustall_notices new EUSTALL_CLEANUP(eustall_notices_deinit) = { 0 };
	EUSTALL_TRY(eustall_notices_collect(before, &old));
	EUSTALL_TRY(eustall_notices_collect(after, &new));
	/* Both lists are sorted. */
	for (size_t i = 0, j = 0; i < old.texts.count || j < new.texts.count;) {
		int order = i == old.texts.count   ? 1
			    : j == new.texts.count ? -1
						   : strcmp(old.texts.items[i], new.texts.items[j]);
		if (order > 0)
			say("after: %s", new.texts.items[j]);
		else
			say("%s: %s", order ? "before" : "both runs", old.texts.items[i]);
		i += order <= 0;
		j += order >= 0;
	}
	return NULL;
}

struct eustall_error *check_not_symbol_file(const struct input_options *options, const char *path)
{
	bool is_input = false;
	for (size_t i = 0; i < options->mesa_dumps.count; i++)
		is_input |= eustall_same_file(path, options->mesa_dumps.items[i]);
	for (size_t i = 0; i < options->modules.count; i++) {
		const char *argument = options->modules.items[i];
		const char *at = strrchr(argument, '@');
		char file[PATH_MAX];
		snprintf(file, sizeof(file), "%.*s", at ? (int)(at - argument) : 0, argument);
		is_input |= eustall_same_file(path, argument) || eustall_same_file(path, file);
	}
	return is_input ? eustall_error_new("%s is an input, and will not be overwritten", path)
			: NULL;
}

struct eustall_error *check_source_directory(const char *path)
{
	struct stat status;
	if (stat(path, &status) < 0)
		return eustall_error_os(errno, "cannot use --source-dir %s", path);
	if (!S_ISDIR(status.st_mode))
		return eustall_error_os(ENOTDIR, "cannot use --source-dir %s", path);
	return NULL;
}
