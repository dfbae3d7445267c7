#include "base/words.h"

#include <stdarg.h>
#include <stdio.h>

struct eustall_error *eustall_words_add(struct eustall_words *words, const char *format, ...)
{
	EUSTALL_TRY(EUSTALL_RESERVE(&words->list, 2));
	va_list arguments;
	va_start(arguments, format);
	int length = vasprintf(&words->list.items[words->list.count], format, arguments);
	va_end(arguments);
	words->list.count += length >= 0;
	words->list.items[words->list.count] = NULL;
	return length < 0 ? eustall_error_nomem() : NULL;
}

void eustall_words_deinit(struct eustall_words *words)
{
	for (size_t i = 0; i < words->list.count; i++)
		free(words->list.items[i]);
	free(words->list.items);
	*words = (struct eustall_words){ 0 };
}
