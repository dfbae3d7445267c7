#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "render/trust/statements.h"

/* The drivers look at the rings every 5 ms, so reading more often gains nothing. */
#define FLOOR_INTERVAL_NS (5 * EUSTALL_MS)
#define SLOWEST_RATE_CYCLES 1757
#define NAMED_AT_MOST 3

static struct eustall_phrase_list list_paths(struct eustall_store *store, const char *sql)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(row, store, sql, "")
		eustall_phrase_list_add(&list, "%s",
					eustall_phrase_path(eustall_query_text(row, 0)).text);
	return list;
}

static struct eustall_phrase describe_extent(int64_t affected_ns, int64_t sampled_ns)
{
	if (affected_ns <= 0 || sampled_ns <= 0)
		return eustall_phrase("%s", "");
	return eustall_phrase(", covering %s of the run",
			      eustall_phrase_share(affected_ns, sampled_ns).text);
}

static void say_windows(struct eustall_store *store, struct eustall_trust *trust)
{
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT sum(windows), sum(affected_ns), sum(sampled_ns),"
		" count(windows) < count(*), EXISTS (SELECT 1 FROM unreadable_inputs)"
		" OR EXISTS (SELECT 1 FROM streams WHERE failure IS NOT NULL)"
		" OR EXISTS (SELECT 1 FROM missing_pieces)"
		" OR EXISTS (SELECT 1 FROM streams WHERE busy_without_records_ns > 0)"
		" OR EXISTS (SELECT 1 FROM traces WHERE NOT complete),"
		" EXISTS (SELECT 1 FROM windows WHERE cause NOT IN ('restart', 'suspect'))"
		" FROM stream_loss",
		"") {
		int64_t windows = eustall_query_int(row, 0);
		bool partial = eustall_query_int(row, 3) || eustall_query_int(row, 4);
		if (windows)
			eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "loss",
					  "Data %s lost in %s%s. How much is unknown.",
					  eustall_query_int(row, 5) ? "was" : "may have been",
					  eustall_phrase_counted(windows, "drop window").text,
					  describe_extent(eustall_query_int(row, 1),
							  eustall_query_int(row, 2))
						  .text);
		else if (!eustall_query_is_null(row, 0) && partial)
			eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "loss",
					  "What was recorded and read has no drop windows.");
		else if (!eustall_query_is_null(row, 0))
			eustall_trust_say(trust, EUSTALL_SEVERITY_GOOD, "loss",
					  "No data was lost: there are no drop windows.");
	}
	struct eustall_phrase_list silent =
		list_paths(store, "SELECT path FROM traces WHERE NOT loss_known ORDER BY id");
	if (silent.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "loss",
				  "Whether data was lost is unknown: %s cannot tell.",
				  eustall_phrase_list_join(&silent).text);
}

/* Each row is a name, its time in windows, its time in all, and how many windows it has. */
static void say_who_lost(struct eustall_store *store, struct eustall_trust *trust, const char *noun,
			 const char *topic, const char *sql)
{
	struct eustall_phrase_list list = { 0 };
	int64_t count = 0;
	EUSTALL_FOR_EACH_ROW(row, store, sql, "") {
		count++;
		if (!eustall_query_int(row, 3))
			continue;
		struct eustall_phrase item = eustall_phrase_name(eustall_query_text(row, 0));
		int64_t affected_ns = eustall_query_int(row, 1);
		if (affected_ns)
			eustall_phrase_append(
				&item, " (%s)",
				eustall_phrase_share(affected_ns, eustall_query_int(row, 2)).text);
		eustall_phrase_list_add(&list, "%s", item.text);
	}
	if (list.count && count > 1)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic, "%s of %s lost data: %s.",
				  eustall_format_count((uint64_t)list.count).text,
				  eustall_phrase_counted(count, noun).text,
				  eustall_phrase_list_join(&list).text);
}

static void say_where_lost(struct eustall_store *store, struct eustall_trust *trust)
{
	say_who_lost(store, trust, "host", "lossy_hosts",
		     "SELECT host, sum(affected_ns), sum(sampled_ns), sum(windows) FROM stream_loss"
		     " JOIN streams AS s ON s.id = stream JOIN traces AS t ON t.id = s.trace"
		     " WHERE host IS NOT NULL GROUP BY host"
		     " ORDER BY total(affected_ns) / sum(sampled_ns) DESC, host");
	say_who_lost(store, trust, "stream", "lossy_streams",
		     "SELECT name, affected_ns, sampled_ns, windows FROM stream_loss"
		     " JOIN stream_names USING (stream)"
		     " ORDER BY 1.0 * affected_ns / sampled_ns DESC, stream");
}

static void advise_rate(struct eustall_trust *trust, int64_t rate_cycles)
{
	const char *opening = "The GPU's buffers overflowed while being read as often as possible";
	if (rate_cycles < SLOWEST_RATE_CYCLES)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "advice",
				  "%s. Try record --rate %" PRId64 ".", opening,
				  EUSTALL_MIN(2 * rate_cycles, SLOWEST_RATE_CYCLES));
	else
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "advice",
				  "%s, at the slowest --rate. Leave the recorder a free CPU core, "
				  "or record fewer tiles with -d or --gt.",
				  opening);
}

static void advise(struct eustall_store *store, struct eustall_trust *trust)
{
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT max(rate_cycles) FILTER (WHERE ifnull(interval_ns, 0) <= ?1),"
			     " min(interval_ns) FILTER (WHERE interval_ns > ?1) FROM overflows",
			     "i", FLOOR_INTERVAL_NS) {
		if (eustall_query_int(row, 0) > 0)
			advise_rate(trust, eustall_query_int(row, 0));
		else if (!eustall_query_is_null(row, 1))
			eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "advice",
					  "The GPU's buffers overflowed while being read every %s. "
					  "Try a shorter record --interval.",
					  eustall_phrase_duration(eustall_query_int(row, 1)).text);
	}
	if (eustall_store_run(store, "SELECT 1 FROM windows WHERE cause = 'backlog' LIMIT 1", ""))
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "advice",
				  "The trace could not be written fast enough. Record to a local "
				  "disk, or with a larger --rate.");
	int64_t excluded =
		eustall_store_run(store, "SELECT sum(excluded_records) FROM streams", "");
	if (excluded)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "excluded",
				  "--exclude-drops left out %s next to the windows.",
				  eustall_phrase_counted(excluded, "record").text);
}

/*
 * Each row is a subject and what befell it. Adjacent rows with one fate share a statement. After
 * the first few statements, the rest are only counted.
 */
static void say_fates(struct eustall_store *store, struct eustall_trust *trust, const char *topic,
		      const char *rest, const char *sql)
{
	struct eustall_query *row EUSTALL_AUTO(eustall_query_end) =
		eustall_query_start(store, sql, "");
	bool has_row = eustall_query_next(row);
	for (int said = 0; has_row && said < NAMED_AT_MOST; said++) {
		struct eustall_phrase fate = eustall_phrase("%s", eustall_query_text(row, 1));
		struct eustall_phrase_list subjects = { 0 };
		do
			eustall_phrase_list_add(
				&subjects, "%s",
				eustall_phrase_path(eustall_query_text(row, 0)).text);
		while ((has_row = eustall_query_next(row)) &&
		       strcmp(eustall_query_text(row, 1), fate.text) == 0);
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic, "%s %s.",
				  eustall_phrase_list_join(&subjects).text, fate.text);
	}
	uint64_t left = 0;
	for (; has_row; has_row = eustall_query_next(row))
		left++;
	if (left)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic,
				  "%s more %s; --format json lists them.",
				  eustall_format_count(left).text, rest);
}

static void say_missing_parts(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list broken =
		list_paths(store, "SELECT path FROM traces WHERE NOT complete ORDER BY id");
	if (broken.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "incomplete",
				  "%s %s damaged or cut short; only what could be read is counted.",
				  eustall_phrase_list_join(&broken).text,
				  broken.count == 1 ? "is" : "are");
	int64_t pieces = eustall_store_run(store, "SELECT sum(pieces) FROM missing_pieces", "");
	if (pieces)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, "pieces",
			"The inputs lack %s of a split recording, so the counts cover only "
			"part of the run.",
			eustall_phrase_counted(pieces, "piece").text);

	say_fates(store, trust, "unreadable", "could not be read",
		  "SELECT iif(instr(error, path), 'An input', path),"
		  " 'was left out: ' || rtrim(error, '.') FROM unreadable_inputs ORDER BY path");
	say_fates(
		store, trust, "failure", "failed",
		"SELECT name, iif(failed_ns > 0, printf('failed after %.2f s: ', failed_ns / 1e9),"
		" 'failed at the start: ') || rtrim(failure, '.') FROM streams"
		" JOIN stream_names ON stream = id WHERE failure IS NOT NULL ORDER BY 2, id");
}

static void say_resets(struct eustall_store *store, struct eustall_trust *trust)
{
	say_fates(store, trust, "reset", "streams had resets or hangs",
		  "SELECT name, printf('%s (engine resets %s, full resets %s, hangs %s)',"
		  " CASE ifnull(resets, 0) WHEN 0 THEN 'hung' WHEN 1 THEN 'had 1 reset'"
		  " ELSE printf('had %,d resets', resets) END, ifnull(engine_resets, 'unknown'),"
		  " ifnull(full_resets, 'unknown'), ifnull(hangs, 'unknown')) FROM streams"
		  " JOIN stream_names ON stream = id WHERE resets > 0 OR hangs > 0"
		  " ORDER BY resets DESC, 2, id");
	int64_t replayed =
		eustall_store_run(store, "SELECT sum(replayed_records) FROM streams", "");
	if (replayed)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, "reset",
			"The driver replayed old records after a reset. The reads that may hold them are not counted: %s.",
			eustall_phrase_counted(replayed, "record").text);
}

static void say_suspicions(struct eustall_store *store, struct eustall_trust *trust)
{
	EUSTALL_FOR_EACH_ROW(
		row, store,
		"SELECT sum(suspect_records), sum(counted_suspect_records) FROM streams", "") {
		const char *opening = "A reset is suspected, but cannot be established";
		if (eustall_query_int(row, 0))
			eustall_trust_say(
				trust, EUSTALL_SEVERITY_WARNING, "suspect",
				"%s: the last reads before a silence may be real, or old ones that the "
				"driver replayed. Their %s are left out; --count-suspect counts them.",
				opening,
				eustall_phrase_counted(eustall_query_int(row, 0), "record").text);
		if (eustall_query_int(row, 1))
			eustall_trust_say(
				trust, EUSTALL_SEVERITY_WARNING, "suspect",
				"%s. --count-suspect counted %s that may be old ones, replayed by the driver.",
				opening,
				eustall_phrase_counted(eustall_query_int(row, 1), "record").text);
	}
	say_fates(store, trust, "busy", "streams gave nothing while their GPU was busy",
		  "SELECT name, printf('gave no records while its GPU was busy for %.2f s',"
		  " busy_without_records_ns / 1e9) FROM streams JOIN stream_names ON stream = id"
		  " WHERE busy_without_records_ns > 0 AND NOT resets > 0 ORDER BY 2, id");
	int64_t restarts = eustall_store_run(
		store, "SELECT count(*) FROM windows WHERE cause = 'restart'", "");
	if (restarts)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, "restart",
			"In a restart window the recorder took sampling to have stopped, and "
			"started it again. Nothing proves that there was a reset.");
}

void eustall_trust_loss(struct eustall_store *store, struct eustall_trust *trust)
{
	say_windows(store, trust);
	say_where_lost(store, trust);
	advise(store, trust);
	say_missing_parts(store, trust);
	say_resets(store, trust);
	say_suspicions(store, trust);
}
