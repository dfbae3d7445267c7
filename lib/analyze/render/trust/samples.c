#include <math.h>

#include "render/trust/statements.h"
#include "render/views.h"

/* Shares above which unnamed and misplaced samples are more than a remark. */
#define NOTABLE_UNNAMED 0.1
#define NOTABLE_MISALIGNED 0.01

static void say_none(struct eustall_store *store, struct eustall_trust *trust)
{
	bool filtered =
		eustall_store_run(store, "SELECT 1 FROM traces WHERE filter IS NOT NULL", "");
	bool was_busy =
		eustall_store_run(store, "SELECT max(busy_without_records_ns) FROM streams", "");
	eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "samples", "There are no samples%s",
			  filtered   ? " that pass the filter. Try without it."
			  : was_busy ? ", although the GPU was busy. See eustall-gpus(7)."
				     : ". Check that the program runs on this GPU, and record for "
				       "longer or with a smaller --rate.");
}

static void say_enough(struct eustall_store *store, struct eustall_trust *trust, int64_t samples)
{
	if (!samples) {
		say_none(store, trust);
	} else if (samples < EUSTALL_MIN_SAMPLES) {
		/* Two standard errors of a share of one half, which is the worst case. */
		double points = 100 / sqrt((double)samples);
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "samples",
				  "Too few samples (%d): a share can be off by %.0f points. "
				  "Record for longer, or with a smaller --rate.",
				  (int)samples, points);
	}
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT min(rate_cycles), max(rate_cycles) FROM stream_totals"
			     " WHERE samples > 0 HAVING min(rate_cycles) < max(rate_cycles)",
			     "")
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "rates",
				  "The rates differ, from %s to %s cycles, so streams that were "
				  "sampled more often weigh more in the totals.",
				  eustall_query_text(row, 0), eustall_query_text(row, 1));
}

static void say_share(struct eustall_trust *trust, const char *topic, int64_t part, int64_t whole,
		      double notable, const char *explanation)
{
	bool warns = (double)part >= notable * (double)whole;
	if (part)
		eustall_trust_say(trust, warns ? EUSTALL_SEVERITY_WARNING : EUSTALL_SEVERITY_NOTE,
				  topic, "%s of samples %s", eustall_phrase_share(part, whole).text,
				  explanation);
}

static void say_attribution(struct eustall_store *store, struct eustall_trust *trust)
{
	eustall_view_keep(store, "kernel_totals");
	eustall_view_keep(store, "attribution");
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT samples, unknown, ambiguous, misaligned FROM attribution"
			     " WHERE samples > 0",
			     "") {
		int64_t samples = eustall_query_int(row, 0);
		int64_t unknown = eustall_query_int(row, 1);
		if (unknown == samples)
			eustall_trust_say(
				trust, EUSTALL_SEVERITY_NOTE, "unknown",
				"The sampled code is unknown, so addresses have no names. "
				"--module or --mesa-dump adds it.");
		else
			say_share(
				trust, "unknown", unknown, samples, NOTABLE_UNNAMED,
				"are in unknown code, such as the runtime's or another process's.");
		say_share(trust, "ambiguous", eustall_query_int(row, 2), samples, NOTABLE_UNNAMED,
			  "are ambiguous: different code had their address at about that time.");
		say_share(trust, "misaligned", eustall_query_int(row, 3), samples,
			  NOTABLE_MISALIGNED,
			  "fall inside an instruction: the code or its base address may be wrong.");
	}
}

void eustall_trust_samples(struct eustall_store *store, struct eustall_trust *trust)
{
	say_enough(store, trust, eustall_store_run(store, "SELECT samples FROM totals", ""));
	say_attribution(store, trust);
}
