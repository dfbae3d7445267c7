#include <inttypes.h>
#include <string.h>

#include "judge/trust/statements.h"

#define GROUPS_NAMED 3

/* Zero-initialise. Subjects with the same predicate share a sentence. */
struct groups {
	struct group {
		struct eustall_phrase predicate;
		struct eustall_phrase_list subjects;
	} named[GROUPS_NAMED];
	uint64_t more_subjects;
};

static void add_subject(struct groups *groups, const char *subject, struct eustall_phrase predicate)
{
	for (size_t length = strlen(predicate.text); length && predicate.text[length - 1] == '.';)
		predicate.text[--length] = '\0';
	for (struct group *group = groups->named; group < groups->named + GROUPS_NAMED; group++) {
		if (group->subjects.count && strcmp(group->predicate.text, predicate.text) != 0)
			continue;
		group->predicate = predicate;
		eustall_phrase_list_add(&group->subjects, "%s", eustall_phrase_path(subject).text);
		return;
	}
	groups->more_subjects++;
}

static void say_groups(struct eustall_trust *trust, enum eustall_topic topic,
		       const struct groups *groups, const char *of_the_rest)
{
	for (size_t i = 0; i < GROUPS_NAMED && groups->named[i].subjects.count; i++)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic, "%s %s.",
				  eustall_phrase_list_join(&groups->named[i].subjects).text,
				  groups->named[i].predicate.text);
	if (groups->more_subjects)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, topic,
				  "%s more %s; --format json lists them.",
				  eustall_format_count(groups->more_subjects).text, of_the_rest);
}

static void say_missing_inputs(struct eustall_store *store, struct eustall_trust *trust)
{
	struct eustall_phrase_list broken = { 0 };
	EUSTALL_FOR_EACH(trace, eustall_select_traces(store))
		if (trace->complete == 0)
			eustall_phrase_list_add(&broken, "%s",
						eustall_phrase_path(trace->path).text);
	if (broken.count)
		eustall_trust_say(trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_INCOMPLETE,
				  "%s %s damaged or cut short; only what could be read is counted.",
				  eustall_phrase_list_join(&broken).text,
				  broken.count == 1 ? "is" : "are");
	int64_t pieces = eustall_store_overview(store)->missing_pieces;
	if (pieces)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_PIECES,
			"The inputs lack %s of a split recording, so the counts cover only "
			"part of the run.",
			eustall_phrase_counted(pieces, "piece").text);

	struct groups unreadable = { 0 };
	EUSTALL_FOR_EACH(input, eustall_select_unreadable_inputs(store))
		add_subject(&unreadable,
			    strstr(input->error, input->path) ? "An input" : input->path,
			    eustall_phrase("was left out: %s", input->error));
	say_groups(trust, EUSTALL_TOPIC_UNREADABLE, &unreadable, "could not be read");
}

static struct eustall_phrase describe_failure(const struct eustall_stream_total_row *stream)
{
	if (stream->failed_ns > 0)
		return eustall_phrase("failed after %.2f s: %s", eustall_time_s(stream->failed_ns),
				      stream->failure);
	return eustall_phrase("failed at the start: %s", stream->failure);
}

static struct eustall_phrase describe_resets(const struct eustall_stream_total_row *stream)
{
	return eustall_phrase(
		"%s%s (engine resets %s, full resets %s, hangs %s)",
		stream->resets > 0 ? "had " : "hung",
		stream->resets > 0 ? eustall_phrase_counted(stream->resets, "reset").text : "",
		eustall_phrase_count(stream->engine_resets).text,
		eustall_phrase_count(stream->full_resets).text,
		eustall_phrase_count(stream->hangs).text);
}

static void say_doubtful_records(const struct eustall_overview_row *run,
				 struct eustall_trust *trust)
{
	const char *opening = "A reset is suspected, but cannot be established";
	if (run->replayed_records > 0)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_RESET,
			"The driver can replay old records after a reset. The reads that may "
			"hold them are not counted: %s.",
			eustall_phrase_counted(run->replayed_records, "record").text);
	if (run->suspect_records > 0)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_SUSPECT,
			"%s: the last reads before a silence may be real, or old ones that the "
			"driver replayed. Their %s are left out; --count-suspect counts them.",
			opening, eustall_phrase_counted(run->suspect_records, "record").text);
	if (run->counted_suspect_records > 0)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_WARNING, EUSTALL_TOPIC_SUSPECT,
			"%s. --count-suspect counted %s that may be old ones, replayed by the driver.",
			opening,
			eustall_phrase_counted(run->counted_suspect_records, "record").text);
}

static void say_silences(struct eustall_store *store, struct eustall_trust *trust)
{
	if (eustall_store_overview(store)->longest_silence_ns < EUSTALL_NOTABLE_SILENCE_NS)
		return;
	struct eustall_phrase_list list = { 0 };
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT))
		if (stream->silence_end_ns != EUSTALL_NULL && !stream->failure &&
		    stream->busy_without_records_ns <= 0 &&
		    stream->silence_end_ns >= stream->silence_start_ns + EUSTALL_NOTABLE_SILENCE_NS)
			eustall_phrase_list_add(&list, "%s from %.2f s to %.2f s",
						eustall_phrase_path(stream->name).text,
						eustall_time_s(stream->silence_start_ns),
						eustall_time_s(stream->silence_end_ns));
	if (list.count)
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_SILENCE,
			"Nothing shows that sampling went on for %s. That is fine if it was idle, "
			"but the driver does not report resets, so one cannot be ruled out.",
			eustall_phrase_list_join(&list).text);
}

void eustall_trust_failures(struct eustall_store *store, struct eustall_trust *trust)
{
	struct groups failed = { 0 }, reset = { 0 }, silent = { 0 };
	EUSTALL_FOR_EACH(stream, eustall_select_streams(store, EUSTALL_NO_LIMIT)) {
		if (stream->failure)
			add_subject(&failed, stream->name, describe_failure(stream));
		if (stream->resets > 0 || stream->hangs > 0)
			add_subject(&reset, stream->name, describe_resets(stream));
		if (stream->busy_without_records_ns > 0 && stream->resets <= 0)
			add_subject(
				&silent, stream->name,
				eustall_phrase("gave no records while its GPU was busy for %.2f s",
					       eustall_time_s(stream->busy_without_records_ns)));
	}
	say_missing_inputs(store, trust);
	say_groups(trust, EUSTALL_TOPIC_FAILURE, &failed, "failed");
	say_groups(trust, EUSTALL_TOPIC_RESET, &reset, "streams had resets or hangs");
	say_doubtful_records(eustall_store_overview(store), trust);
	say_groups(trust, EUSTALL_TOPIC_BUSY, &silent,
		   "streams gave nothing while their GPU was busy");
	say_silences(store, trust);
	if (eustall_store_count_windows(store, EUSTALL_LOSS_RESTART))
		eustall_trust_say(
			trust, EUSTALL_SEVERITY_NOTE, EUSTALL_TOPIC_RESTART,
			"In a restart window the recorder took sampling to have stopped, and "
			"started it again. Nothing proves that there was a reset.");
}
