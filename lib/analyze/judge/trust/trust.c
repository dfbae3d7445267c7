#include <stdarg.h>
#include <stdio.h>

#include "judge/trust/statements.h"

void eustall_trust_say(struct eustall_trust *trust, enum eustall_severity severity,
		       enum eustall_topic topic, const char *format, ...)
{
	struct eustall_statement statement = { severity, topic };
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&statement.text, format, arguments);
	va_end(arguments);
	if (length < 0) {
		trust->out_of_memory = true;
	} else if (EUSTALL_APPEND(&trust->statements, statement)) {
		free(statement.text);
		trust->out_of_memory = true;
	}
}

struct eustall_error *eustall_trust_collect(struct eustall_store *store,
					    struct eustall_trust *trust)
{
	eustall_trust_loss(store, trust);
	eustall_trust_failures(store, trust);
	eustall_trust_samples(store, trust);
	eustall_trust_launches(store, trust);
	eustall_trust_context(store, trust);
	EUSTALL_TRY(eustall_trust_outliers(store, trust));
	return trust->out_of_memory ? eustall_error_nomem() : eustall_store_check(store);
}

void eustall_trust_deinit(struct eustall_trust *trust)
{
	for (size_t i = 0; i < trust->statements.count; i++)
		free(trust->statements.items[i].text);
	free(trust->statements.items);
	*trust = (struct eustall_trust){ 0 };
}

const char *eustall_severity_name(enum eustall_severity severity)
{
	static const char *const names[] = {
		[EUSTALL_SEVERITY_GOOD] = "good",
		[EUSTALL_SEVERITY_NOTE] = "note",
		[EUSTALL_SEVERITY_WARNING] = "warning",
	};
	return names[severity];
}

const char *eustall_topic_name(enum eustall_topic topic)
{
	static const char *const names[] = {
		[EUSTALL_TOPIC_LOSS] = "loss",
		[EUSTALL_TOPIC_LOSSY_HOSTS] = "lossy_hosts",
		[EUSTALL_TOPIC_LOSSY_STREAMS] = "lossy_streams",
		[EUSTALL_TOPIC_ADVICE] = "advice",
		[EUSTALL_TOPIC_EXCLUDED] = "excluded",
		[EUSTALL_TOPIC_INCOMPLETE] = "incomplete",
		[EUSTALL_TOPIC_PIECES] = "pieces",
		[EUSTALL_TOPIC_UNREADABLE] = "unreadable",
		[EUSTALL_TOPIC_FAILURE] = "failure",
		[EUSTALL_TOPIC_RESET] = "reset",
		[EUSTALL_TOPIC_SUSPECT] = "suspect",
		[EUSTALL_TOPIC_BUSY] = "busy",
		[EUSTALL_TOPIC_SILENCE] = "silence",
		[EUSTALL_TOPIC_RESTART] = "restart",
		[EUSTALL_TOPIC_SAMPLES] = "samples",
		[EUSTALL_TOPIC_RATES] = "rates",
		[EUSTALL_TOPIC_UNKNOWN] = "unknown",
		[EUSTALL_TOPIC_AMBIGUOUS] = "ambiguous",
		[EUSTALL_TOPIC_MISALIGNED] = "misaligned",
		[EUSTALL_TOPIC_UNLAUNCHED] = "unlaunched",
		[EUSTALL_TOPIC_LAUNCHES_MISSING] = "launches_missing",
		[EUSTALL_TOPIC_UNTIMED] = "untimed",
		[EUSTALL_TOPIC_OTHER_PROCESSES] = "other_processes",
		[EUSTALL_TOPIC_SHARED_ADDRESSES] = "shared_addresses",
		[EUSTALL_TOPIC_DOUBTFUL_GPUS] = "doubtful_gpus",
		[EUSTALL_TOPIC_OTHER_GPUS] = "other_gpus",
		[EUSTALL_TOPIC_EXIT_STATUS] = "exit_status",
		[EUSTALL_TOPIC_FAILED_RANKS] = "failed_ranks",
		[EUSTALL_TOPIC_THROTTLING] = "throttling",
		[EUSTALL_TOPIC_FREQUENCY] = "frequency",
		[EUSTALL_TOPIC_PAUSE] = "pause",
		[EUSTALL_TOPIC_LAUNCH_TIMES] = "launch_times",
		[EUSTALL_TOPIC_IMBALANCE] = "imbalance",
		[EUSTALL_TOPIC_XE_CORE_OVERFLOW] = "xe_core_overflow",
		[EUSTALL_TOPIC_OUTLIERS] = "outliers",
	};
	return names[topic];
}
