#include <inttypes.h>

#include "base/clock.h"
#include "report/trust/statements.h"

/* The drivers look at the rings every 5 ms, so reading more often gains nothing. */
#define FLOOR_INTERVAL_NS (5 * EUSTALL_MS)
#define SLOWEST_RATE_CYCLES 1757
#define NAMED_AT_MOST 3

static struct eustall_phrase_list list_names(struct eustall_store *store, const char *sql)
{
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH_ROW(row, store, sql, "")
		eustall_phrase_list_add(&list, "%s",
					eustall_phrase_name(eustall_query_text(row, 0)).text);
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
		" OR EXISTS (SELECT 1 FROM traces WHERE NOT complete) FROM stream_loss",
		"") {
		int64_t windows = eustall_query_int(row, 0);
		bool partial = eustall_query_int(row, 3) || eustall_query_int(row, 4);
		if (windows)
			eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "loss",
					  "Data was lost in %s%s. How much is unknown.",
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
		list_names(store, "SELECT path FROM traces WHERE NOT loss_known ORDER BY id");
	if (silent.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "loss",
				  "Whether data was lost is unknown: %s cannot tell.",
				  eustall_phrase_list_join(&silent).text);
}

static void say_who_lost(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list list = { 0 };
	int64_t streams = eustall_store_run(store, "SELECT count(*) FROM streams", "");
	EUSTALL_FOR_EACH_ROW(row, store,
			     "SELECT name, affected_ns, sampled_ns FROM stream_loss"
			     " JOIN stream_names USING (stream) WHERE windows > 0"
			     " ORDER BY 1.0 * affected_ns / sampled_ns DESC, stream",
			     "") {
		struct eustall_phrase name = eustall_phrase_name(eustall_query_text(row, 0));
		int64_t affected_ns = eustall_query_int(row, 1);
		if (affected_ns)
			eustall_phrase_list_add(
				&list, "%s (%s)", name.text,
				eustall_phrase_share(affected_ns, eustall_query_int(row, 2)).text);
		else
			eustall_phrase_list_add(&list, "%s", name.text);
	}
	if (list.count && streams > 1)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "loss",
				  "%s of %s lost data: %s.",
				  eustall_format_count((uint64_t)list.count).text,
				  eustall_phrase_counted(streams, "stream").text,
				  eustall_phrase_list_join(&list).text);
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

/* Each row is a subject and a reason. The first few get a statement, and the rest one together. */
static void say_failures(struct eustall_store *store, struct eustall_trust *trust,
			 const char *topic, const char *rest, const char *sql)
{
	int64_t count = 0;
	EUSTALL_FOR_EACH_ROW(row, store, sql, "")
		if (count++ < NAMED_AT_MOST)
			eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic, "%s.",
					  eustall_phrase("%s: %s", eustall_query_text(row, 0),
							 eustall_query_text(row, 1))
						  .text);
	if (count > NAMED_AT_MOST)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic,
				  "%s more %s; --format json lists them.",
				  eustall_format_count((uint64_t)count - NAMED_AT_MOST).text, rest);
}

static void say_missing_parts(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list broken =
		list_names(store, "SELECT path FROM traces WHERE NOT complete ORDER BY id");
	if (broken.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, "incomplete",
				  "%s %s damaged or cut short; only what could be read is counted.",
				  eustall_phrase_list_join(&broken).text,
				  broken.count == 1 ? "is" : "are");
	say_failures(store, trust, "unreadable", "could not be read",
		     "SELECT iif(instr(error, path), 'An input', path) || ' was left out',"
		     " rtrim(error, '.') FROM unreadable_inputs ORDER BY path");
	say_failures(store, trust, "failure", "failed",
		     "SELECT name || iif(failed_ns > 0,"
		     " printf(' failed after %.3f s', failed_ns / 1e9), ' was not sampled'),"
		     " rtrim(failure, '.') FROM streams JOIN stream_names ON stream = id"
		     " WHERE failure IS NOT NULL ORDER BY id");
}

static void say_resets(struct eustall_store *store, struct eustall_trust *trust)
{
	say_failures(store, trust, "reset", "streams had resets or hangs",
		     "SELECT name || CASE ifnull(resets, 0) WHEN 0 THEN ' hung' WHEN 1 THEN"
		     " ' was reset once' ELSE printf(' was reset %,d times', resets) END,"
		     " printf('engine resets %s, full resets %s, hangs %s',"
		     " ifnull(engine_resets, 'unknown'), ifnull(full_resets, 'unknown'),"
		     " ifnull(hangs, 'unknown')) FROM streams JOIN stream_names ON stream = id"
		     " WHERE resets > 0 OR hangs > 0 ORDER BY resets DESC, id");
	int64_t replayed =
		eustall_store_run(store, "SELECT sum(replayed_records) FROM streams", "");
	if (replayed)
		eustall_trust_say(trust, EUSTALL_SEVERITY_NOTE, "reset",
				  "The driver replayed %s after a reset. They are not counted.",
				  eustall_phrase_counted(replayed, "old record").text);
}

void eustall_trust_loss(struct eustall_store *store, struct eustall_trust *trust)
{
	say_windows(store, trust);
	say_who_lost(store, trust);
	advise(store, trust);
	say_missing_parts(store, trust);
	say_resets(store, trust);
}
