/* Work of a run that went unsampled, and samples that are not its work. */
#include <math.h>

#include "judge/diff/checks.h"
#include "judge/trust.h"

/* The samples that a stretch of time can hold, at the highest rate of any tile in either run. */
static double most_samples_in(const struct eustall_diff *diff, double duration_ns)
{
	return diff->peak_samples_per_ns > 0 ? duration_ns * diff->peak_samples_per_ns : INFINITY;
}

static struct eustall_harm missing(enum eustall_side side, double samples)
{
	struct eustall_harm harm = EUSTALL_HARMLESS;
	harm.missing[side] = samples;
	return harm;
}

static struct eustall_harm surplus(enum eustall_side side, double samples)
{
	struct eustall_harm harm = EUSTALL_HARMLESS;
	harm.surplus[side] = samples;
	return harm;
}

struct eustall_error *eustall_diff_check_coverage(struct eustall_diff *diff, enum eustall_side side,
						  struct eustall_store *store)
{
	const struct eustall_overview_row *run = eustall_store_overview(store);
	const struct eustall_coverage_row *covered = &diff->runs[side].coverage;
	const struct eustall_tally *all = &diff->whole.change.sides[side];
	struct eustall_harm lack =
		eustall_harm_of_lack(diff, side == EUSTALL_BEFORE, side == EUSTALL_AFTER);
	int64_t broken = eustall_store_count_windows(store, EUSTALL_LOSS_DAMAGE) +
			 eustall_store_count_windows(store, EUSTALL_LOSS_TRUNCATION);
	/* Imported windows have no times, and the reads that were left out reach beyond theirs. */
	bool has_timed_loss = run->all_know_loss && run->excluded_records <= 0;
	bool has_idle_failures = covered->knows_gpus && !covered->has_launches_on_failed_stream;
	bool explains_end = run->incomplete_traces || diff->runs[side].conditions.has_deadline;
	struct eustall_phrase unsampled = eustall_phrase(
		"launched kernels on %s, where not every tile that ran them was sampled.",
		eustall_phrase_name(covered->unsampled_gpu).text);
	/* The same command is idle for as long in both runs, unless a reset lengthened one silence.
	 */
	double extra_silence_ns = covered->unproven_ns - diff->runs[!side].coverage.unproven_ns;
	const struct {
		bool applies;
		enum eustall_weakness_kind kind;
		struct eustall_harm harm;
		const char *text;
	} flaws[] = {
		{ run->windows > broken, EUSTALL_WEAK_DROPS,
		  has_timed_loss ? missing(side, most_samples_in(diff, (double)run->affected_ns))
				 : lack,
		  "has drop windows, so its samples may be too few by an unknown amount." },
		{ covered->silent_ns > 0, EUSTALL_WEAK_DROPS,
		  missing(side, most_samples_in(diff, covered->silent_ns)),
		  "has a stream that gave no records while its GPU was busy." },
		{ EUSTALL_MIN(extra_silence_ns, covered->longest_unproven_ns) >=
			  EUSTALL_NOTABLE_SILENCE_NS,
		  EUSTALL_WEAK_SILENCE, missing(side, most_samples_in(diff, extra_silence_ns)),
		  "has more silence than the other is known to have, which a reset that the driver does not report can explain." },
		{ run->incomplete_traces, EUSTALL_WEAK_INCOMPLETE, lack,
		  "is damaged or cut short, so its samples are too few." },
		{ run->unreadable_inputs, EUSTALL_WEAK_INCOMPLETE, lack,
		  "lacks inputs that could not be read." },
		{ run->missing_pieces, EUSTALL_WEAK_INCOMPLETE, lack,
		  "lacks pieces of a split recording." },
		{ run->failed_streams && !has_idle_failures, EUSTALL_WEAK_INCOMPLETE, lack,
		  "has a stream that failed, so its samples are too few." },
		{ run->failed_streams && has_idle_failures, EUSTALL_WEAK_INCOMPLETE,
		  EUSTALL_HARMLESS, "has a stream that failed, but launched nothing there." },
		{ covered->unsampled_gpu, EUSTALL_WEAK_UNSAMPLED_GPU, lack, unsampled.text },
		{ covered->skips_tiles && !covered->unsampled_gpu && !covered->knows_gpus,
		  EUSTALL_WEAK_UNSAMPLED_GPU, lack,
		  "left out a tile or a GPU, and no launches show that it was idle." },
		{ run->was_paused, EUSTALL_WEAK_PAUSED, lack,
		  "was delayed or paused, so it covers only part of the work." },
		{ covered->starts_late, EUSTALL_WEAK_PAUSED, lack,
		  "lacks the work that came before the start of --time." },
		{ covered->lacks_exit && !explains_end, EUSTALL_WEAK_OPEN_END, lack,
		  "ends before its command did, so it covers only part of the work." },
		{ covered->lacks_command && !explains_end, EUSTALL_WEAK_OPEN_END,
		  EUSTALL_HARM_UNKNOWN,
		  "was recorded without a command, so nothing tells which work it covers." },
		/* A job spins until it is taken for hung, and then does not finish its work. */
		{ covered->had_resets, EUSTALL_WEAK_RESETS, EUSTALL_HARM_UNKNOWN,
		  "had a reset or a hang, which can add samples as well as end work early." },
		{ run->counted_suspect_records > 0, EUSTALL_WEAK_RESETS, surplus(side, INFINITY),
		  "counts records that a reset may have replayed." },
		/* They can lie at any kernel's addresses, and slow it for as long as they work. */
		{ run->had_other_clients, EUSTALL_WEAK_OTHER_CLIENTS,
		  surplus(side, covered->other_busy_ns > 0
					? most_samples_in(diff, covered->other_busy_ns)
					: INFINITY),
		  "shared the GPU with other processes, whose samples it includes." },
		{ run->shader_samples && covered->has_unseen_display, EUSTALL_WEAK_OTHER_CLIENTS,
		  surplus(side, INFINITY),
		  "had a display on whose compositor was hidden, so its shaders may have samples of that." },
		/* Where other processes were seen, their work explains these, and is the bound. */
		{ eustall_has_strays(store) && !run->had_other_clients, EUSTALL_WEAK_OTHER_CLIENTS,
		  surplus(side, INFINITY),
		  "has samples of unknown code beside its shaders, so those may have another process's too." },
		{ covered->unlaunched_samples > 0 && all->samples, EUSTALL_WEAK_OTHER_CLIENTS,
		  surplus(side,
			  covered->unlaunched_samples * all->corrected / (double)all->samples),
		  "has samples in kernels that it had not launched, which may be another process's." },
	};
	for (size_t i = 0; i < EUSTALL_ARRAY_SIZE(flaws); i++)
		if (flaws[i].applies)
			EUSTALL_TRY(eustall_diff_add_weakness(
				diff, flaws[i].kind, flaws[i].harm, "The run %s %s",
				eustall_side_name(side), flaws[i].text));
	for (int reason = 0; reason < EUSTALL_REASON_COUNT; reason++)
		if (!(diff->reasons >> reason & 1) && run->sums.counts.of[reason])
			EUSTALL_TRY(eustall_diff_add_weakness(
				diff, EUSTALL_WEAK_MISSING_COUNTER, EUSTALL_HARM_UNKNOWN,
				"Samples with the reason '%s' are left out of the run %s, because not every input counts them.",
				eustall_reasons[reason].name, eustall_side_name(side)));
	return eustall_store_check(store);
}
