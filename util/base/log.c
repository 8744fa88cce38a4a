#include "util/base/log.h"

#include "util/base/alloc.h"
#include "util/base/output.h"

#include <string.h>

/* A newline followed by a tab continues a message; any other control character is escaped. */
static void write_line(const struct log *log, const char *prefix, const char *text)
{
	if (!log->stream)
		return;

	SCRATCH(line);
	const char *next = NULL;

	output__text(&line, prefix);
	for (; (next = strstr(text, "\n\t")); text = next + 2) {
		output__escaped_bytes(&line, text, next - text);
		output__text(&line, "\n\t");
	}
	output__escaped(&line, text);
	output__char(&line, '\n');
	fwrite(line.data, 1, line.length, log->stream);
	fflush(log->stream);
}

#define WRITE_FORMATTED(log, prefix, format)                                                       \
	do {                                                                                       \
		va_list args;                                                                      \
		va_start(args, format);                                                            \
		AUTO_FREE char *text = xvasprintf(format, args);                                   \
		va_end(args);                                                                      \
		write_line(log, prefix, text);                                                     \
	} while (0)

void log__warn(const struct log *log, const char *format, ...)
{
	if (!log->quiet)
		WRITE_FORMATTED(log, "warning: ", format);
}

void log__hint(const struct log *log, const char *format, ...)
{
	if (!log->quiet)
		WRITE_FORMATTED(log, "hint: ", format);
}

void log__note(const struct log *log, const char *format, ...)
{
	if (!log->quiet && !log->gives_no_notes)
		WRITE_FORMATTED(log, "", format);
}

void log__verbose(const struct log *log, const char *format, ...)
{
	if (log->verbosity > 0)
		WRITE_FORMATTED(log, "", format);
}

static void write_error(const struct log *log, const char *prefix, const struct error *error)
{
	if (error && error->message)
		write_line(log, prefix, error->message);
	if (error && error->hint)
		write_line(log, "hint: ", error->hint);
}

void log__error(const struct log *log, struct error *error)
{
	write_error(log, "error: ", error);
	error__delete(error);
}

void log__warn_error(const struct log *log, struct error *error)
{
	if (!log->quiet)
		write_error(log, "warning: ", error);
	error__delete(error);
}
