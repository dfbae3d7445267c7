#include <stdarg.h>
#include <stdio.h>

#include "judge/trust/statements.h"

void eustall_trust_say(struct eustall_trust *trust, enum eustall_severity severity,
		       const char *topic, const char *format, ...)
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
