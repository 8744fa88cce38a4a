#include "util/resolve/stack_tally.h"

#include <inttypes.h>

/* The most that --call-graph unwind is left with, beside the other fields of a sample. */
enum { LARGEST_COPY = 60 * 1024 };

#define MISSING_FILE_HINT                                                                          \
	"supply the binaries with --symfs or 'perf buildid-cache --add', or record with "          \
	"'--call-graph unwind'"

struct lost_stacks {
	const struct dso *dso;
	uint64_t count;
	bool is_missing;
};

void stack_tally__deinit(struct stack_tally *tally)
{
	vector__deinit(&tally->lost);
}

void stack_tally__add_end(struct stack_tally *tally, enum stack_end end, const struct dso *dso,
			  bool is_missing)
{
	tally->ends[end]++;
	if (end != STACK_LOST || !dso)
		return;
	vector__extend(&tally->lost, dso->id + 1);
	tally->lost.items[dso->id].dso = dso;
	tally->lost.items[dso->id].is_missing = is_missing;
	tally->lost.items[dso->id].count++;
}

void stack_tally__add_walk(struct stack_tally *tally, const struct perf_event_attr *attr,
			   uint64_t depth)
{
	const uint64_t limit = attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH;

	/* A recording does not hold the sysctl, but a longer chain shows that it was raised. */
	tally->kernel_limit_was_raised |= depth > limit;
	if (depth == limit) {
		tally->kernel_limit = MAX(tally->kernel_limit, limit);
		tally->at_kernel_limit++;
	}
}

void stack_tally__add_guesses(struct stack_tally *tally, const struct dso *file, uint64_t count)
{
	tally->guessed += count;
	if (file && (!tally->missing_file || file->id < tally->missing_file->id))
		tally->missing_file = file;
}

void stack_tally__add(struct stack_tally *tally, const struct stack_tally *other)
{
	tally->stacks += other->stacks;
	for (size_t end = 0; end < STACK_END_COUNT; end++)
		tally->ends[end] += other->ends[end];
	vector__extend(&tally->lost, other->lost.count);
	vector__for_each (theirs, &other->lost) {
		struct lost_stacks *ours = &tally->lost.items[theirs - other->lost.items];

		if (theirs->count)
			*ours = (struct lost_stacks){ theirs->dso, ours->count + theirs->count,
						      theirs->is_missing };
	}
	tally->largest_cut_copy = MAX(tally->largest_cut_copy, other->largest_cut_copy);
	stack_tally__add_guesses(tally, other->missing_file, other->guessed);
	tally->damaged += other->damaged;
	tally->kernel_limit = MAX(tally->kernel_limit, other->kernel_limit);
	tally->at_kernel_limit += other->at_kernel_limit;
	tally->kernel_limit_was_raised |= other->kernel_limit_was_raised;
}

static PRINTF_LIKE(4) void warn_share(const struct stack_tally *tally, const struct log *log,
				      uint64_t count, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *what = xvasprintf(format, args);
	va_end(args);

	log__warn(log, "%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) %s", count, tally->stacks,
		  100.0 * count / tally->stacks, what);
}

static void warn_of_cut(const struct stack_tally *tally, const struct log *log)
{
	warn_share(tally, log, tally->ends[STACK_CUT],
		   "were cut short: they are deeper than the copy of the stack, and end in "
		   "[truncated]");
	if (tally->largest_cut_copy >= LARGEST_COPY)
		log__hint(log, "the kernel copies at most 64 KB; for deeper stacks, build with "
			       "-fno-omit-frame-pointer and record with -g");
	else if (tally->largest_cut_copy)
		log__hint(log, "record with '--call-graph unwind', or copy more with "
			       "'--call-graph dwarf,65528'");
	else
		log__hint(log, "'--call-graph unwind' copies up to 64 KB where locked memory and "
			       "the sampling rate allow; for deeper stacks, build with "
			       "-fno-omit-frame-pointer and record with -g");
}

static void warn_of_lost(const struct stack_tally *tally, const struct log *log)
{
	struct lost_stacks most = { 0 };

	vector__for_each (lost, &tally->lost) {
		if (lost->count > most.count)
			most = *lost;
	}
	warn_share(tally, log, tally->ends[STACK_LOST], "end early, most often in %s, %s",
		   most.dso ? most.dso->path->raw : "unmapped code",
		   most.is_missing ? "which is gone or is not the file that ran"
				   : "where neither unwind tables nor frame pointers lead on");
	log__hint(log, most.is_missing ? MISSING_FILE_HINT
				       : "build it with -fasynchronous-unwind-tables or "
					 "-fno-omit-frame-pointer");
}

/* Every recording has a few of some kinds, from processes that start and exit. */
static bool is_notable(const struct stack_tally *tally, const struct log *log, uint64_t count)
{
	return count && (log->verbosity || count * 100 >= tally->stacks);
}

void stack_tally__warn(const struct stack_tally *tally, const struct log *log)
{
	if (tally->ends[STACK_CUT])
		warn_of_cut(tally, log);
	if (is_notable(tally, log, tally->ends[STACK_LOST]))
		warn_of_lost(tally, log);
	if (is_notable(tally, log, tally->ends[STACK_UNREADABLE]))
		warn_share(tally, log, tally->ends[STACK_UNREADABLE],
			   "lack callers because the kernel could not read the stack, as during "
			   "exec, exit or a page fault on it");
	if (tally->ends[STACK_UNSUPPORTED]) {
		warn_share(tally, log, tally->ends[STACK_UNSUPPORTED],
			   "were not unwound: only 64-bit x86 and arm code can be");
		log__hint(log, "build with -fno-omit-frame-pointer and record with -g");
	}
	if (tally->guessed) {
		warn_share(tally, log, tally->guessed,
			   "may skip callers: frame pointers stood in for the unwind tables of "
			   "missing files, such as %s",
			   tally->missing_file->path->raw);
		log__hint(log, MISSING_FILE_HINT);
	}
	if (tally->at_kernel_limit && !tally->kernel_limit_was_raised) {
		warn_share(tally, log, tally->at_kernel_limit,
			   "were cut short at the kernel's limit of %" PRIu64 " frames",
			   tally->kernel_limit);
		log__hint(log,
			  "record with '--call-graph unwind', or raise the sysctl "
			  "kernel.perf_event_max_stack and any depth given to '--call-graph fp'");
	}
	if (tally->damaged)
		warn_share(tally, log, tally->damaged, "end at a value that is not an address");
}
