#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const struct eustall_error out_of_memory = { ENOMEM, "out of memory" };

struct eustall_error *eustall_error_nomem(void)
{
	return (struct eustall_error *)&out_of_memory;
}

EUSTALL_PRINTF(3, 0)
static struct eustall_error *create(int os_code, const char *cause, const char *format,
				    va_list arguments)
{
	char *context;
	if (vasprintf(&context, format, arguments) < 0)
		return eustall_error_nomem();

	size_t size = strlen(context) + (cause ? strlen(cause) + 2 : 0) + 1;
	struct eustall_error *error = malloc(sizeof(*error) + size);
	if (error) {
		error->os_code = os_code;
		error->message = (char *)(error + 1);
		snprintf(error->message, size, "%s%s%s", context, cause ? ": " : "",
			 cause ? cause : "");
	}
	free(context);
	return error ? error : eustall_error_nomem();
}

struct eustall_error *eustall_error_new(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct eustall_error *error = create(0, NULL, format, arguments);
	va_end(arguments);
	return error;
}

struct eustall_error *eustall_error_os(int os_code, const char *format, ...)
{
	char cause[128];
	va_list arguments;
	va_start(arguments, format);
	struct eustall_error *error =
		create(os_code, strerror_r(os_code, cause, sizeof(cause)), format, arguments);
	va_end(arguments);
	return error;
}

struct eustall_error *eustall_error_wrap(struct eustall_error *error, const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	struct eustall_error *wrapped = create(error->os_code, error->message, format, arguments);
	va_end(arguments);
	eustall_error_destroy(error);
	return wrapped;
}

void eustall_error_destroy(struct eustall_error *error)
{
	if (error != &out_of_memory)
		free(error);
}
