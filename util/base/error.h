/*
 * Errors as values. A function that can fail returns NULL on success, or an error that the caller
 * owns. Messages are lower case, quote their subject and name the cause; the hint gives the fix.
 * Control characters are escaped when an error is printed, so names may be passed in as they are.
 */
#pragma once

#include "util/base/macros.h"

enum { EXIT_USAGE = 129 };

struct error {
	char *message; /* NULL for a quiet exit */
	char *hint; /* NULL when there is no advice */
	int code; /* errno, or 0 */
	int exit_status;
};

#define MAKES_ERROR __attribute__((returns_nonnull, warn_unused_result))

MAKES_ERROR PRINTF_LIKE(1) struct error *error__new(const char *format, ...);
/* Appends ": " and the text of errno value 'code'. */
MAKES_ERROR PRINTF_LIKE(2) struct error *error__errno(int code, const char *format, ...);
/* A mistake on the command line: the program exits with EXIT_USAGE. */
MAKES_ERROR PRINTF_LIKE(1) struct error *error__usage(const char *format, ...);
/* Unwinds to main and exits with 'status', printing nothing. */
MAKES_ERROR struct error *error__exit(int status);
void error__delete(struct error *error);
DEFINE_OWNED(error)

/* Both return the error that they were given, and let NULL through. */
MUST_CHECK PRINTF_LIKE(2) struct error *error__hint(struct error *error, const char *format, ...);
/* Puts "context: " before the message. */
MUST_CHECK PRINTF_LIKE(2) struct error *error__wrap(struct error *error, const char *format, ...);

/* Keeps the first of two errors, either of which may be NULL, and deletes the other. */
MUST_CHECK struct error *error__first(struct error *first, struct error *second);

#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *failure_ = (call);                                                   \
		if (UNLIKELY(failure_))                                                            \
			return failure_;                                                           \
	} while (0)
