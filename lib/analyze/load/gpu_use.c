#include "load/gpu_use.h"

/* The recorder looks for processes now and then, so one can end unseen after its last sighting. */
#define BEFORE_SIGHTING_NS (100 * EUSTALL_MS)
#define AFTER_SIGHTING_NS EUSTALL_SECOND

struct signs {
	bool has_kernels;
	bool has_own_client;
	bool has_unexplained_samples;
	struct eustall_windows others;
};

struct survey {
	const struct eustall_profile *profile;
	/** Something of the command may be on any GPU, or is missing from the trace. */
	bool is_blind;
	struct signs of[EUSTALL_MAX_STREAMS];
};

static void survey_deinit(struct survey *survey)
{
	for (size_t i = 0; i < EUSTALL_MAX_STREAMS; i++)
		free(survey->of[i].others.list.items);
}

static void note_kernels(struct survey *survey, const char *pci_address)
{
	const struct eustall_run *run = &survey->profile->trace->run;
	survey->is_blind |= !*pci_address;
	for (uint32_t i = 0; *pci_address && i < run->stream_count; i++)
		survey->of[i].has_kernels |=
			strcmp(run->streams[i].gt.pci_address, pci_address) == 0;
}

static struct eustall_error *note_event(struct survey *survey, const struct eustall_event *event)
{
	bool is_own = event->kind == EUSTALL_EVENT_OWN_CLIENT;
	if (event->stream == EUSTALL_ALL_STREAMS) {
		survey->is_blind |= is_own;
		return NULL;
	}
	struct signs *signs = &survey->of[event->stream];
	signs->has_own_client |= is_own;
	if (event->kind != EUSTALL_EVENT_OTHER_CLIENT)
		return NULL;
	return EUSTALL_APPEND(
		&signs->others.list,
		(struct eustall_window){ .start_ns = event->start_ns - BEFORE_SIGHTING_NS,
					 .end_ns = event->end_ns + AFTER_SIGHTING_NS });
}

/* Samples from a time when no other process worked may be of a process that came and went. */
static void note_samples(struct survey *survey, uint32_t number)
{
	const struct eustall_profile *profile = survey->profile;
	const struct eustall_stream_profile *stream = &profile->streams[number];
	struct signs *signs = &survey->of[number];
	eustall_windows_merge(&signs->others);
	for (size_t i = 0; i < stream->slices.count; i++) {
		int64_t start_ns = stream->slices.items[i].slice * profile->slice_ns;
		signs->has_unexplained_samples |= !eustall_windows_touch(
			&signs->others, start_ns, start_ns + profile->slice_ns);
	}
	/* --module and --mesa-dump name the user's code too. */
	struct eustall_numbered_counts entry;
	for (size_t position = 0;
	     !signs->has_kernels && eustall_counts_unpack(&stream->samples, &position, &entry);)
		signs->has_kernels =
			profile->places.items[entry.number].place.kernel != EUSTALL_UNKNOWN_CODE;
}

static enum eustall_work_of verdict(const struct survey *survey, uint32_t number)
{
	const struct signs *signs = &survey->of[number];
	if (survey->is_blind)
		return EUSTALL_WORK_UNSEEN;
	if (signs->has_kernels)
		return EUSTALL_WORK_OF_KERNELS;
	if (signs->has_own_client)
		return EUSTALL_WORK_OF_COMMAND;
	/* Recorders began to number GPUs when they began to note the command's own clients. */
	if (signs->has_unexplained_samples || survey->profile->launches.are_incomplete ||
	    !survey->profile->trace->run.streams[number].gt.device_number)
		return EUSTALL_WORK_OF_UNKNOWN;
	return signs->others.list.count ? EUSTALL_WORK_OF_OTHERS : EUSTALL_WORK_OF_NOBODY;
}

struct eustall_error *eustall_judge_gpu_use(const struct eustall_profile *profile,
					    enum eustall_work_of *ret)
{
	const struct eustall_trace *trace = profile->trace;
	struct survey survey EUSTALL_CLEANUP(survey_deinit) = {
		profile, .is_blind = !trace->run.command_count || trace->run.imported
	};
	for (size_t i = 0; i < trace->gaps.count; i++)
		survey.is_blind |= !trace->gaps.items[i].is_truncation;
	for (size_t i = 0; i < trace->loads.count; i++)
		note_kernels(&survey, trace->loads.items[i].pci_address);
	for (size_t i = 0; i < profile->launches.sites.count; i++) {
		const struct eustall_launch_site *site = &profile->launches.sites.items[i];
		if (site->kernel != EUSTALL_NOT_FOUND)
			note_kernels(&survey, eustall_intern_key(&profile->launches.strings,
								 site->pci_address));
	}
	for (size_t i = 0; i < trace->events.count; i++)
		EUSTALL_TRY(note_event(&survey, &trace->events.items[i]));
	for (uint32_t number = 0; number < trace->run.stream_count; number++) {
		note_samples(&survey, number);
		ret[number] = verdict(&survey, number);
	}
	return NULL;
}
