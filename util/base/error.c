#include "util/base/error.h"

#include "util/base/alloc.h"

#include <ctype.h>
#include <string.h>

#define FORMAT_ARGUMENTS(format)                                                                   \
	({                                                                                         \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		char *formatted = xvasprintf(format, args);                                        \
		va_end(args);                                                                      \
		formatted;                                                                         \
	})

static struct error *make_error(char *message, int code, int exit_status)
{
	struct error *error = xcalloc(1, sizeof(*error));

	error->message = message;
	error->code = code;
	error->exit_status = exit_status;
	return error;
}

struct error *error__new(const char *format, ...)
{
	return make_error(FORMAT_ARGUMENTS(format), 0, EXIT_FAILURE);
}

struct error *error__errno(int code, const char *format, ...)
{
	AUTO_FREE char *subject = FORMAT_ARGUMENTS(format);
	const char *cause = strerror(code);

	return make_error(xasprintf("%s: %c%s", subject, tolower(cause[0]), cause + 1), code,
			  EXIT_FAILURE);
}

struct error *error__usage(const char *format, ...)
{
	return make_error(FORMAT_ARGUMENTS(format), 0, EXIT_USAGE);
}

struct error *error__exit(int status)
{
	return make_error(NULL, 0, status);
}

void error__delete(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->hint);
	free(error);
}

struct error *error__hint(struct error *error, const char *format, ...)
{
	if (error) {
		char *hint = FORMAT_ARGUMENTS(format);

		free(error->hint);
		error->hint = hint;
	}
	return error;
}

struct error *error__wrap(struct error *error, const char *format, ...)
{
	if (error && error->message) {
		AUTO_FREE char *context = FORMAT_ARGUMENTS(format);
		AUTO_FREE char *cause = error->message;

		error->message = xasprintf("%s: %s", context, cause);
	}
	return error;
}

struct error *error__first(struct error *first, struct error *second)
{
	if (!first)
		return second;
	error__delete(second);
	return first;
}
