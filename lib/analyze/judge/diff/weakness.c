#include <stdarg.h>
#include <stdio.h>

#include "judge/diff/checks.h"

#define RECORD_AGAIN "record again"
#define RECORD_ALL "record the whole command, from its start to its end"

const struct eustall_weakness_words eustall_weakness_words[EUSTALL_WEAKNESS_KINDS] = {
	[EUSTALL_WEAK_FAILED_COMMAND] = { "failed_command", "mend the command and " RECORD_AGAIN },
	[EUSTALL_WEAK_FAILED_RANKS] = { "failed_ranks", "mend the job and " RECORD_AGAIN },
	[EUSTALL_WEAK_OTHER_LAUNCHES] = { "other_launches",
					  "give both runs the same work. If they have it, name the kernels with --pair" },
	[EUSTALL_WEAK_NOT_COMPARABLE] = { "not_comparable", "record both runs in the same way" },
	[EUSTALL_WEAK_OTHER_KERNELS] = { "other_kernels",
					 "say which kernels belong together with --pair" },
	[EUSTALL_WEAK_FIXED_END] = { "fixed_end", "compare runs that go on to the command's end" },
	[EUSTALL_WEAK_FEW_SAMPLES] = { "few_samples", "run longer" },
	[EUSTALL_WEAK_LIMIT_WITHIN_NOISE] = { "limit_within_noise", "lower --noise" },
	[EUSTALL_WEAK_UNKNOWN_RATES] = { "unknown_rates", "use 'eustall record'", true },
	[EUSTALL_WEAK_UNKNOWN_LOSS] = { "unknown_loss", "use 'eustall record'", true },
	[EUSTALL_WEAK_DROPS] = { "drops", RECORD_AGAIN ", as 'eustall analyze' advises", true },
	[EUSTALL_WEAK_SILENCE] = { "silence", "record both runs again", true },
	[EUSTALL_WEAK_INCOMPLETE] = { "incomplete", RECORD_AGAIN, true },
	[EUSTALL_WEAK_UNSAMPLED_GPU] = { "unsampled_gpu",
					 "record all the tiles and GPUs that the command uses, and name those GPUs with -d",
					 true },
	[EUSTALL_WEAK_PAUSED] = { "paused", "compare whole runs", true },
	[EUSTALL_WEAK_OPEN_END] = { "open_end", RECORD_ALL, true },
	[EUSTALL_WEAK_RESETS] = { "resets", RECORD_AGAIN, true },
	[EUSTALL_WEAK_OTHER_CLIENTS] = { "other_clients",
					 RECORD_AGAIN " on a GPU that nothing else uses", true },
	[EUSTALL_WEAK_SHORT_LAUNCHES] = { "short_launches",
					  RECORD_AGAIN " with every launch counted", true },
	[EUSTALL_WEAK_MISSING_COUNTER] = { "missing_counter", "record both runs in the same way",
					   true },
	[EUSTALL_WEAK_OTHER_GPU] = { "other_gpu", "record both runs on the same GPUs and tiles",
				     true },
	[EUSTALL_WEAK_OTHER_FREQUENCY] = { "other_frequency",
					   RECORD_AGAIN " at a frequency that the GPU can hold",
					   true },
	[EUSTALL_WEAK_LESS_PARALLEL] = { "less_parallel", "spread the work as widely as before",
					 true },
	[EUSTALL_WEAK_OTHER_TOOL] = { "other_tool", "record both runs with one tool", true },
	[EUSTALL_WEAK_OTHER_FILTER] = { "other_filter", "filter both runs alike", true },
	[EUSTALL_WEAK_NO_NAMES] = { "no_names", "name the code, as 'eustall analyze' advises",
				    true },
	[EUSTALL_WEAK_UNNAMED_SAMPLES] = { "unnamed_samples",
					   "name the code, as 'eustall analyze' advises", true },
	[EUSTALL_WEAK_UNSURE_PAIRS] = { "unsure_pairs",
					"say which kernels belong together with --pair", true },
	[EUSTALL_WEAK_UNPAIRED_KERNELS] = { "unpaired_kernels",
					    "say which kernels belong together with --pair", true },
};

_Static_assert(EUSTALL_WEAKNESS_KINDS <= 64, "a bit of `accepted` for each");

bool eustall_diff_accept(struct eustall_diff_options *options, const char *name)
{
	for (int kind = 0; kind < EUSTALL_WEAKNESS_KINDS; kind++) {
		const struct eustall_weakness_words *words = &eustall_weakness_words[kind];
		if (words->is_acceptable && strcmp(words->name, name) == 0) {
			options->accepted |= UINT64_C(1) << kind;
			return true;
		}
	}
	return false;
}

struct eustall_error *eustall_diff_add_weakness(struct eustall_diff *diff,
						enum eustall_weakness_kind kind,
						struct eustall_harm harm, const char *format, ...)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&diff->weaknesses, 1));
	char *text;
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&text, format, arguments);
	va_end(arguments);
	if (length < 0)
		return eustall_error_nomem();
	bool is_accepted = eustall_diff_accepts(diff, kind) && harm.effect != EUSTALL_EFFECT_VOIDS;
	diff->weaknesses.items[diff->weaknesses.count++] =
		(struct eustall_weakness){ kind, text, is_accepted ? EUSTALL_HARMLESS : harm,
					   is_accepted };
	return NULL;
}

struct eustall_harm eustall_harm_of_lack(const struct eustall_diff *diff, bool before, bool after)
{
	if (before && after)
		return EUSTALL_HARM_UNKNOWN;
	for (size_t i = 0; i < diff->kernels.count; i++) {
		const struct eustall_diff_kernel *kernel = &diff->kernels.items[i];
		/* If launches are lacking too, the samples per launch can be off either way. And a
		 * kernel that the run before missed altogether escapes its own check. */
		if (eustall_diff_per_launch(&kernel->part) != 1 ||
		    (before && eustall_diff_is_only_in(kernel, EUSTALL_AFTER)))
			return EUSTALL_HARM_UNKNOWN;
	}
	return before ? EUSTALL_HARM(FEIGNS) : EUSTALL_HARM(HIDES);
}
