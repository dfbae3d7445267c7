/* What the user is told while a recording runs, and when it ends. */
#include <limits.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "record/progress.h"

/* After this many, warnings that can recur are spaced out. The trace has them all. */
#define FREE_WARNINGS 8
#define WARNING_SPACING_NS (10 * EUSTALL_SECOND)
#define CLEAR_TO_END "\033[K"
#define FASTEST_RATE_CYCLES 251
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:,@%="

void progress_clear(struct progress *progress)
{
	if (progress->line_is_shown) {
		fputs(CLEAR_TO_END, stderr);
		fflush(stderr);
	}
	progress->line_is_shown = false;
}

static const char *plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

static void show_line(struct progress *progress, const struct eustall_capture_status *status)
{
	/* A recorder in the background must not draw over the shell's prompt. */
	pid_t foreground = tcgetpgrp(STDERR_FILENO);
	if (foreground > 0 && foreground != getpgrp())
		return;
	char line[160];
	snprintf(line, sizeof(line), "%s %.1f s, %s samples, %s, %s drop%s",
		 status->paused ? "Paused" : "Recording", eustall_seconds(status->elapsed_ns),
		 eustall_format_count(status->samples).text,
		 eustall_format_size(status->size_bytes).text,
		 eustall_format_count(status->drops).text, plural(status->drops));
	/* The cursor goes back, so that the command's own output overwrites the line. */
	fprintf(stderr, "\r%.*s" CLEAR_TO_END "\r", terminal_columns(stderr) - 1, line);
	fflush(stderr);
	progress->line_is_shown = true;
}

static bool may_warn(struct progress *progress)
{
	if (progress->warning_count >= FREE_WARNINGS &&
	    eustall_now_ns() < progress->next_warning_ns)
		return false;
	progress->warning_count++;
	progress->next_warning_ns = eustall_now_ns() + WARNING_SPACING_NS;
	return true;
}

static const char *describe_restart(uint64_t reason)
{
	switch (reason) {
	case EUSTALL_RESTART_UNWRITTEN:
		return "restart: the driver delivered old memory, as it does after a reset";
	case EUSTALL_RESTART_BUSY:
		return "restart: the GPU was busy and no records came, so sampling may have stopped";
	case EUSTALL_RESTART_LAUNCHED:
		return "restart: kernels were launched and no records came, so sampling may have stopped";
	case EUSTALL_RESTART_ODD_READS:
		return "restart: the last records may be a replay after a reset; the report will judge";
	default:
		return "restart: sampling did not resume at once";
	}
}

static const char *describe_loss(const struct eustall_capture_notice *notice)
{
	switch (notice->kind) {
	case EUSTALL_EVENT_OVERFLOW:
		return "overflow: the GPU dropped records";
	case EUSTALL_EVENT_BACKLOG:
		return "backlog: records were dropped because the trace is not written fast enough";
	case EUSTALL_EVENT_HANG:
		return "hang: a job on the GPU timed out";
	case EUSTALL_EVENT_RESTART:
		return describe_restart(notice->value);
	default:
		return "reset: the GPU was reset, and records were lost";
	}
}

static void tell(struct progress *progress, const struct eustall_capture_notice *notice)
{
	progress_clear(progress);
	if (notice->stream == EUSTALL_ALL_STREAMS) {
		say("%s", notice->text);
		return;
	}
	const struct eustall_capture_target *target =
		&progress->targets->list.items[notice->stream];
	const struct eustall_gt *gt = &target->device->gts.items[target->gt_index];
	char where[160];
	snprintf(where, sizeof(where), "%s %s GT %u at %.2f s", gt->device_name, gt->pci_address,
		 gt->id, eustall_seconds(notice->time_ns));

	if (notice->kind == EUSTALL_EVENT_STREAM_FAILED)
		say("%s: no longer sampled: %s", where, notice->text);
	else if (!may_warn(progress))
		return;
	else if (notice->kind == EUSTALL_EVENT_INTERVAL)
		say("%s: now reading every %.0f ms, because %s", where,
		    (double)notice->value / EUSTALL_MS, notice->text);
	else
		say("%s: %s", where, describe_loss(notice));
}

void progress_begin(const struct progress *progress)
{
	const struct targets *targets = progress->targets;
	for (size_t i = 0; i < targets->skipped.list.count; i++)
		say("%s", targets->skipped.list.items[i]);
	for (size_t i = 0; i < targets->list.count; i++) {
		const struct eustall_capture_target *target = &targets->list.items[i];
		const struct eustall_gt *gt = &target->device->gts.items[target->gt_index];
		if (gt->flags & EUSTALL_GT_SAMPLING_OFF)
			say("%s %s GT %u " EUSTALL_SAMPLING_OFF_WARNING, gt->device_name,
			    gt->pci_address, gt->id);
	}
}

void progress_update(struct progress *progress, struct eustall_capture *capture,
		     const struct eustall_capture_status *status)
{
	for (struct eustall_capture_notice notice; eustall_capture_next_notice(capture, &notice);)
		tell(progress, &notice);
	if (progress->on_terminal && !status->finished &&
	    eustall_now_ns() >= progress->next_line_ns) {
		progress->next_line_ns = eustall_now_ns() + PROGRESS_LINE_NS;
		show_line(progress, status);
	}
}

/* Append `length` bytes of `text`, quoted for a shell if they need it. */
static char *put_word(char *end, const char *text, size_t length)
{
	bool quoted = strspn(text, PLAIN_CHARACTERS) < length;
	if (quoted)
		*end++ = '\'';
	for (size_t i = 0; i < length; i++)
		end = text[i] == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, text + i, 1);
	return stpcpy(end, quoted ? "'" : "");
}

static void describe_output(const struct record_settings *settings, char *text)
{
	const char *path = settings->output;
	char *end = stpcpy(text, *path == '-' ? "./" : "");
	if (splits_output(settings)) {
		size_t stem = eustall_trace_file_stem_length(path);
		end = stpcpy(put_word(end, path, stem), ".part*");
		path += stem;
	}
	put_word(end, path, strlen(path));
}

static void explain_emptiness(const struct progress *progress,
			      const struct eustall_capture_status *status, int command_status)
{
	const struct record_settings *settings = progress->settings;
	const struct eustall_words *skipped = &progress->targets->skipped;
	if (status->busy_without_records)
		say("no samples: the GPU was busy, but the driver delivered no records; see eustall-gpus(7)");
	else if (command_status)
		say("no samples: the command ended with status %d, perhaps before it used the GPU",
		    command_status);
	else if (skipped->list.count)
		say("no samples: the program may have used a GPU that is not recorded: %s",
		    skipped->list.items[0]);
	else if (settings->delay_ns || settings->control)
		say("no samples: nothing ran on the GPU while sampling was on; check --delay and --control");
	else
		say("no samples: the driver delivered no records; check that the program uses a GPU that 'eustall info' says can sample, and let it run longer%s",
		    settings->rate_cycles > FASTEST_RATE_CYCLES ? " or try --rate 251" : "");
}

void progress_summarize(const struct progress *progress,
			const struct eustall_capture_status *status, int command_status)
{
	const struct record_settings *settings = progress->settings;
	bool piped = strcmp(settings->output, "-") == 0;
	char output[4 * PATH_MAX + 32] = "standard output";
	if (!piped)
		describe_output(settings, output);
	char pieces[80] = "";
	if (settings->max_pieces && status->pieces > settings->max_pieces)
		snprintf(pieces, sizeof(pieces), " in %u pieces (only the last %lld kept)",
			 status->pieces, (long long)settings->max_pieces);
	else if (status->pieces > 1)
		snprintf(pieces, sizeof(pieces), " in %u pieces", status->pieces);

	say("%s sample%s in %.2f s, %s drop%s; wrote %s%s to %s",
	    eustall_format_count(status->samples).text, plural(status->samples),
	    eustall_seconds(status->elapsed_ns),
	    status->drops ? eustall_format_count(status->drops).text : "no", plural(status->drops),
	    eustall_format_size(status->size_bytes).text, pieces, output);
	if (!status->samples)
		explain_emptiness(progress, status, command_status);
	else if (!piped)
		say("next: eustall analyze %s", output);
}
