#include "util/capture/runtimes/shortfall.h"

#include <inttypes.h>

/* Every process has a few, as it starts and ends. */
enum { LEAST_PERCENT = 2, LEAST_SAMPLES = 20 };

static struct error *explain_python_version(const struct shortfall *shortfall)
{
	AUTO_FREE char *version =
		shortfall->version ? xasprintf("%sPython 3.%" PRIu32,
					       shortfall->is_free_threaded ? "free-threaded " : "",
					       shortfall->version)
				   : xasprintf("Python before 3.%d", PYTHON_OLDEST);
	struct error *error = error__new("%s cannot be read, only 3.%d to 3.%d with a GIL", version,
					 PYTHON_OLDEST, PYTHON_NEWEST);

	return error__hint(error,
			   shortfall->version
				   ? "start it with -X perf, so that it names its own functions"
				   : "run the program with a later Python");
}

static struct error *explain(const struct shortfall *shortfall, enum runtime_kind kind,
			     enum shortfall_cause cause)
{
	if (cause == SHORTFALL_VERSION && kind == RUNTIME_PYTHON)
		return explain_python_version(shortfall);
	if (cause == SHORTFALL_VERSION)
		return error__hint(
			error__new("this VM cannot be read, only HotSpot %d to %d on x86-64",
				   HOTSPOT_OLDEST, HOTSPOT_NEWEST),
			"start it with -XX:+PreserveFramePointer, and have it write a perf map, as "
			"'jcmd PID Compiler.perfmap' does");
	if (cause == SHORTFALL_FORBIDDEN)
		return error__hint(error__new("the memory of their process may not be read"),
				   "record as root, or let 'perf record' start the program");
	if (cause == SHORTFALL_UNMATCHED)
		return error__hint(
			error__new(
				"the frames that were read from outside do not fit their stacks"),
			"record as root, by an event that is no tracepoint, so that BPF reads them "
			"at the sample");
	return error__hint(
		error__new("their process started, ended or replaced code before it could be read"),
		"record for longer, so that these weigh less");
}

struct error *shortfall__conclude(struct shortfall *shortfall, enum runtime_kind kind,
				  bool however_few)
{
	const struct shortfall counted = *shortfall;
	enum shortfall_cause worst = SHORTFALL_VERSION;
	uint64_t lacking = 0;

	*shortfall = (struct shortfall){};
	for (enum shortfall_cause cause = worst; cause < SHORTFALL_CAUSES; cause++) {
		lacking += counted.samples[cause];
		worst = counted.samples[cause] > counted.samples[worst] ? cause : worst;
	}

	const uint64_t all = lacking + counted.samples[SHORTFALL_NONE];
	const bool is_passing = worst == SHORTFALL_UNMATCHED || worst == SHORTFALL_TOO_LATE;

	if (!lacking || (!however_few && (lacking * 100 < all * LEAST_PERCENT ||
					  (is_passing && lacking < LEAST_SAMPLES))))
		return NULL;
	return error__wrap(explain(&counted, kind, worst),
			   "%" PRIu64 " of %" PRIu64 " samples in %s (%.1f%%) lack its functions",
			   lacking, all, kind == RUNTIME_PYTHON ? "Python" : "Java",
			   100.0 * lacking / all);
}
