#include <inttypes.h>
#include <string.h>

#include "render/trust/statements.h"
#include "render/views.h"

static void say_pauses(struct eustall_store *store, struct eustall_trust *trust)
{
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT count(*), sum(end_ns - start_ns), min(start_ns) / 1e9,"
			     " max(end_ns) / 1e9 FROM (SELECT DISTINCT trace, start_ns, end_ns"
			     " FROM pauses) HAVING count(*) > 0",
			     "") {
		int64_t count = eustall_query_int(row, 0);
		struct eustall_phrase when =
			count == 1
				? eustall_phrase("from %.3f s to %.3f s",
						 eustall_query_real(row, 2),
						 eustall_query_real(row, 3))
				: eustall_phrase(
					  "%s, for %s in all", eustall_phrase_times(count).text,
					  eustall_phrase_duration(eustall_query_int(row, 1)).text);
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "pause",
				  "Sampling was paused on request %s.", when.text);
	}
}

/* Only the worst stream of a topic is described; this tells of the others. */
static struct eustall_phrase others(struct eustall_query *row, int count_column)
{
	int64_t count = eustall_query_int(row, count_column) - 1;
	if (count <= 0)
		return eustall_phrase("%s", "");
	return eustall_phrase(" Likewise on %s.",
			      eustall_phrase_counted(count, "other stream").text);
}

static void say_xe_cores(struct eustall_store *store, struct eustall_trust *trust)
{
	if (!eustall_store_run(store, "SELECT 1 FROM xe_core_samples LIMIT 1", ""))
		return;
	eustall_view_keep(store, "xe_core_balance");
	/* Half as many again as the mean, by more than five standard errors; or some left idle. */
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT name, busiest_xe_core, most_samples / mean_samples, idle_xe_cores,"
		" xe_cores, count(*) OVER () FROM xe_core_balance JOIN stream_names USING (stream)"
		" WHERE samples >= ? AND (idle_xe_cores > 0 AND mean_samples >= 100"
		" OR most_samples >= 1.5 * mean_samples AND (most_samples - mean_samples)"
		" * (most_samples - mean_samples) > 25 * mean_samples) ORDER BY 3 DESC LIMIT 1",
		"i", (int64_t)EUSTALL_MIN_SAMPLES) {
		struct eustall_phrase idle =
			eustall_phrase(", and %s of the %s enabled have none",
				       eustall_query_text(row, 3), eustall_query_text(row, 4));
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "imbalance",
				  "Work is uneven on %s: Xe-core %s has %.1f times the mean "
				  "samples%s.%s",
				  eustall_phrase_name(eustall_query_text(row, 0)).text,
				  eustall_query_text(row, 1), eustall_query_real(row, 2),
				  eustall_query_int(row, 3) ? idle.text : "", others(row, 5).text);
	}
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT stream, name, count(*) OVER () FROM xe_core_balance"
			     " JOIN stream_names USING (stream) WHERE overflows > 0"
			     " ORDER BY overflows DESC LIMIT 1",
			     "") {
		struct eustall_phrase_list list = { 0 };
		EUSTALL_FOR_EACH_ROW(
			core, store,
			"SELECT xe_core, overflows FROM xe_core_samples WHERE"
			" stream = ? AND overflows > 0 ORDER BY overflows DESC, xe_core",
			"i", eustall_query_int(row, 0))
			eustall_phrase_list_add(
				&list, "Xe-core %s %s", eustall_query_text(core, 0),
				eustall_phrase_times(eustall_query_int(core, 1)).text);
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "xe_core_overflow",
				  "Overflows on %s: %s.%s",
				  eustall_phrase_name(eustall_query_text(row, 1)).text,
				  eustall_phrase_list_join(&list).text, others(row, 2).text);
	}
}

static void say_frequency(struct eustall_store *store, struct eustall_trust *trust)
{
	if (!eustall_store_run(store, "SELECT 1 FROM events WHERE kind = 'frequency' LIMIT 1", ""))
		return;
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT name, samples, iif(throttled, throttled_samples, slow_samples), throttled,"
		" replace(throttle_reasons, ',', ', '), min_mhz, max_mhz, count(*) OVER ()"
		" FROM (SELECT *, throttled_samples >= 0.05 * samples AS throttled"
		" FROM frequency_totals) JOIN stream_names USING (stream) WHERE samples > 0"
		" AND (throttled OR slow_samples >= 0.2 * samples) ORDER BY throttled DESC,"
		" 1.0 * iif(throttled, throttled_samples, slow_samples) / samples DESC LIMIT 1",
		"") {
		struct eustall_phrase name = eustall_phrase_name(eustall_query_text(row, 0));
		struct eustall_number share =
			eustall_phrase_share(eustall_query_int(row, 2), eustall_query_int(row, 1));
		struct eustall_phrase range =
			eustall_query_int(row, 5) == eustall_query_int(row, 6)
				? eustall_phrase("%" PRId64 " MHz", eustall_query_int(row, 6))
				: eustall_phrase("%s to %s MHz", eustall_query_text(row, 5),
						 eustall_query_text(row, 6));
		if (eustall_query_int(row, 3))
			eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "throttling",
					  "%s was throttled (%s) for %s of its samples, at %s.%s",
					  name.text,
					  eustall_phrase_name(eustall_query_text(row, 4)).text,
					  share.text, range.text, others(row, 7).text);
		else
			eustall_trust_say(
				trust, EUSTALL_SEVERITY_NOTE, "frequency",
				"%s ran at %s, and well below the top frequency for %s of "
				"its samples.%s",
				name.text, range.text, share.text, others(row, 7).text);
	}
}

static void say_processes(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT ifnull(nullif(name, ''), 'a process'), pid,"
		" iif((SELECT count(DISTINCT host) FROM traces) > 1, ' on ' || host, '')"
		" FROM other_processes AS p JOIN traces ON id = trace"
		" GROUP BY host, pid, name ORDER BY sum(p.end_ns - p.start_ns) DESC",
		"")
		eustall_phrase_list_add(&list, "%s (pid %s%s)",
					eustall_phrase_name(eustall_query_text(row, 0)).text,
					eustall_query_text(row, 1),
					eustall_phrase_name(eustall_query_text(row, 2)).text);
	if (list.count)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, "other_processes",
			"Other processes used the GPU, and their samples are mixed in: %s.",
			eustall_phrase_list_join(&list).text);

	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT max(exit_status), path, count(*), (SELECT count(*) FROM traces)"
		" FROM traces WHERE exit_status <> 0 HAVING count(*) > 0",
		"") {
		struct eustall_phrase where = eustall_phrase(
			" in %s", eustall_phrase_path(eustall_query_text(row, 1)).text);
		struct eustall_phrase more = eustall_phrase(
			", and failed in %s",
			eustall_phrase_counted(eustall_query_int(row, 2) - 1, "other trace").text);
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "exit_status",
				  "The command ended with status %s%s%s.",
				  eustall_query_text(row, 0),
				  eustall_query_int(row, 3) > 1 ? where.text : "",
				  eustall_query_int(row, 2) > 1 ? more.text : "");
	}
}

static void say_failed_ranks(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT text, value FROM events JOIN traces ON id = trace"
			     " WHERE kind = 'rank_exit' ORDER BY started_unix_ns + events.start_ns",
			     "")
		eustall_phrase_list_add(&list, "rank %s with status %s",
					eustall_phrase_name(eustall_query_text(row, 0)).text,
					eustall_query_text(row, 1));
	if (list.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "failed_ranks",
				  "%s failed, so the job may not have done all its work: %s.",
				  eustall_phrase_counted((int64_t)list.count, "rank").text,
				  eustall_phrase_list_join(&list).text);
}

static void add_outlier(struct eustall_phrase_list *list, struct eustall_query *row)
{
	struct eustall_phrase name = eustall_phrase_name(eustall_query_text(row, 0));
	const char *measure = eustall_query_text(row, 1);
	double value = eustall_query_real(row, 2);
	double typical = eustall_query_real(row, 3);
	if (strcmp(measure, "load") != 0)
		eustall_phrase_list_add(list, "%s (%s %.0f%%, typically %.0f%%)", name.text,
					measure, 100 * value, 100 * typical);
	else if (value > 0)
		eustall_phrase_list_add(list, "%s (%.2f times the typical samples)", name.text,
					value / typical);
	else
		eustall_phrase_list_add(list, "%s (no samples)", name.text);
}

/*
 * Each is named once, for what it is most unusual in; a stall that grew says more than one that
 * shrank. A GPU is not named for what its host is, unless it is the one of several to blame.
 */
static void say_outliers_among(struct eustall_store *store, struct eustall_trust *trust,
			       const char *scope, const char *subject)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT host || ifnull(' ' || pci_address, ''), measure, value, typical,"
		" max(iif(measure = 'active' OR measure <> 'load' AND value < typical, excess / 2,"
		" excess)) AS weight FROM outliers WHERE scope = ?1 AND (scope = 'host'"
		" OR (host, measure) NOT IN"
		" (SELECT host, measure FROM outliers WHERE scope = 'host')"
		" OR (host, measure) IN (SELECT host, measure FROM outliers WHERE scope = 'gpu'"
		" GROUP BY host, measure HAVING count(*) = 1) AND host IN (SELECT host"
		" FROM unit_totals WHERE scope = 'gpu' GROUP BY host HAVING count(*) > 1))"
		" GROUP BY host, pci_address ORDER BY weight DESC, host, pci_address",
		"s", scope)
		add_outlier(&list, row);
	if (list.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "outliers",
				  "%s that stand out: %s.", subject,
				  eustall_phrase_list_join(&list).text);
}

static void say_outliers(struct eustall_store *store, struct eustall_trust *trust)
{
	if (!eustall_view_keep_outliers(store))
		return;
	say_outliers_among(store, trust, "host", "Hosts");
	say_outliers_among(store, trust, "gpu", "GPUs");
}

void eustall_trust_context(struct eustall_store *store, struct eustall_trust *trust)
{
	say_processes(store, trust);
	say_failed_ranks(store, trust);
	say_frequency(store, trust);
	say_pauses(store, trust);
	say_xe_cores(store, trust);
	say_outliers(store, trust);
}
