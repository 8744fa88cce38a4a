#include "util/resolve/places.h"

#include "util/base/text.h"

static bool starts_with_any(const char *text, const char *const *prefixes, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (text__after(text, prefixes[i]))
			return true;
	}
	return false;
}

bool frames__is_in_system(const struct frames *frames, frame_id id)
{
	static const char *const libraries[] = { "libc.so",   "libc-2.",   "libpthread",
						 "ld-",	      "libstdc++", "libc++",
						 "libgcc_s",  "librt",	   "libgomp",
						 "libomp",    "libjvm.so", "libjava.so",
						 "libnio.so", "libnet.so" };
	const struct frame *frame = frames__get(frames, id);
	const struct dso *dso = frame->dso;

	if (!dso || frame->mode != PERF_RECORD_MISC_USER || dso->kind == DSO_VDSO)
		return true;
	if (dso->kind == DSO_SOURCE)
		return text__after(dso->path->raw, "<frozen") ||
		       (strstr(dso->path->raw, "/lib/python3") &&
			!strstr(dso->path->raw, "-packages/"));
	return starts_with_any(dso->short_name->raw, libraries, ARRAY_SIZE(libraries));
}

/* The same libraries where they are linked in or inlined, and the ways in which PostgreSQL waits.
 */
static bool is_plumbing(const char *name)
{
	static const char *const prefixes[] = {
		"__",		"_start",
		"pthread_",	"lll_",
		"futex_",	"sem_",
		"std::",	"<std::",
		"core::",	"<core::",
		"parking_lot",	"runtime.",
		"sync.",	"syscall.",
		"internal/",	"os.",
		"net.",		"java.",
		"jdk.",		"sun.",
		"lock_guard",	"~lock_guard",
		"unique_lock",	"~unique_lock",
		"WaitEventSet", "WaitLatch",
		"SetLatch",	"ProcSleep",
		"ProcWakeup",	"ProcLockWakeup",
		"LockAcquire",	"WaitOnLock",
		"PGSemaphore",	"XactLockTableWait",
	};

	return starts_with_any(name, prefixes, ARRAY_SIZE(prefixes)) &&
	       !text__ends_with(name, "__"); /* as Python's __init__ does */
}

static int rank(struct frames *frames, frame_id id)
{
	enum { KERNEL, SYSTEM, NAMELESS, PLUMBING, OWN, OWN_MANAGED };
	const struct frame frame = *frames__get(frames, id);

	if (frames__is_in_system(frames, id))
		return frame.mode == PERF_RECORD_MISC_USER && frame.dso ? SYSTEM : KERNEL;

	const struct name *name = frames__symbol_name(frames, id);
	struct source_location source;

	if (!name)
		return NAMELESS;
	if (is_plumbing(name->raw) ||
	    (frame.inlined && frames__source_location(frames, id, &source) && source.path &&
	     strstr(source.path, "/include/c++/")))
		return PLUMBING;
	return frame.dso->kind == DSO_SOURCE ? OWN_MANAGED : OWN;
}

uint32_t frames__find_place(struct frames *frames, const frame_id *stack, uint32_t depth)
{
	uint32_t place = 0;

	for (int best = -1, i = 0; i < (int)depth; i++) {
		const int next = rank(frames, stack[i]);

		place = next > best ? (uint32_t)i : place;
		best = MAX(best, next);
	}
	return place;
}
