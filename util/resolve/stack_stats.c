#include "util/resolve/stack_stats.h"

#include "util/symbol/dso_sweep.h"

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

void stack_stats__deinit(struct stack_stats *stats)
{
	vector__deinit(&stats->lost);
}

void stack_stats__add_end(struct stack_stats *stats, enum stack_end end, const struct dso *dso,
			  bool is_missing)
{
	stats->ends[end]++;
	if (end != STACK_LOST || !dso)
		return;
	vector__extend(&stats->lost, dso->id + 1);
	stats->lost.items[dso->id].dso = dso;
	stats->lost.items[dso->id].is_missing = is_missing;
	stats->lost.items[dso->id].count++;
}

void stack_stats__add_walk(struct stack_stats *stats, const struct perf_event_attr *attr,
			   uint64_t depth)
{
	const uint64_t limit = attr->sample_max_stack ?: PERF_MAX_STACK_DEPTH;

	/* A recording does not hold the sysctl, but a longer chain shows that it was raised. */
	stats->kernel_limit_was_raised |= depth > limit;
	if (depth == limit) {
		stats->kernel_limit = MAX(stats->kernel_limit, limit);
		stats->at_kernel_limit++;
	}
}

void stack_stats__add_guesses(struct stack_stats *stats, const struct dso *file, uint64_t count)
{
	stats->guessed += count;
	if (file && (!stats->missing_file || file->id < stats->missing_file->id))
		stats->missing_file = file;
}

void stack_stats__add(struct stack_stats *stats, const struct stack_stats *other)
{
	stats->stacks += other->stacks;
	for (size_t end = 0; end < STACK_END_COUNT; end++)
		stats->ends[end] += other->ends[end];
	vector__for_each (theirs, &other->lost) {
		if (!theirs->count)
			continue;
		vector__extend(&stats->lost, theirs->dso->id + 1);

		struct lost_stacks *ours = &stats->lost.items[theirs->dso->id];

		*ours = (struct lost_stacks){ theirs->dso, ours->count + theirs->count,
					      theirs->is_missing };
	}
	stats->largest_cut_copy = MAX(stats->largest_cut_copy, other->largest_cut_copy);
	stack_stats__add_guesses(stats, other->missing_file, other->guessed);
	stats->damaged += other->damaged;
	stats->kernel_limit = MAX(stats->kernel_limit, other->kernel_limit);
	stats->at_kernel_limit += other->at_kernel_limit;
	stats->kernel_limit_was_raised |= other->kernel_limit_was_raised;
}

static PRINTF_LIKE(4) void warn_share(const struct stack_stats *stats, const struct log *log,
				      uint64_t count, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	AUTO_FREE char *what = xvasprintf(format, args);
	va_end(args);

	log__warn(log, "%" PRIu64 " of %" PRIu64 " stacks (%.1f%%) %s", count, stats->stacks,
		  100.0 * count / stats->stacks, what);
}

static void warn_of_cut(const struct stack_stats *stats, const struct log *log)
{
	warn_share(stats, log, stats->ends[STACK_CUT],
		   "were cut short: they are deeper than the copy of the stack, and end in "
		   "[truncated]");
	if (stats->largest_cut_copy >= LARGEST_COPY)
		log__hint(log, "the kernel copies at most 64 KB; for deeper stacks, build with "
			       "-fno-omit-frame-pointer and record with -g");
	else if (stats->largest_cut_copy)
		log__hint(log, "record with '--call-graph unwind', or copy more with "
			       "'--call-graph dwarf,65528'");
	else
		log__hint(log, "'--call-graph unwind' copies up to 64 KB where locked memory and "
			       "the sampling rate allow; for deeper stacks, build with "
			       "-fno-omit-frame-pointer and record with -g");
}

static struct lost_stacks most_lost(const struct stack_stats *stats)
{
	struct lost_stacks most = { 0 };

	vector__for_each (lost, &stats->lost) {
		if (lost->count > most.count)
			most = *lost;
	}
	return most;
}

void stack_stats__prepare_sweep(struct stack_stats *stats)
{
	dso__mark(most_lost(stats).dso);
	dso__mark(stats->missing_file);
	vector__for_each (lost, &stats->lost) {
		if (lost->count && !dso__survives(lost->dso))
			*lost = (struct lost_stacks){};
	}
}

static void warn_of_lost(const struct stack_stats *stats, const struct log *log)
{
	const struct lost_stacks most = most_lost(stats);

	warn_share(stats, log, stats->ends[STACK_LOST], "end early, most often in %s, %s",
		   most.dso ? most.dso->path->raw : "unmapped code",
		   most.is_missing ? "which is gone or is not the file that ran"
				   : "where neither unwind tables nor frame pointers lead on");
	if (most.dso && most.dso->kind == DSO_JIT)
		return;
	log__hint(log, most.is_missing ? MISSING_FILE_HINT
				       : "build it with -fasynchronous-unwind-tables or "
					 "-fno-omit-frame-pointer");
}

/* Every recording has a few of some kinds, from processes that start and exit. */
static bool is_notable(const struct stack_stats *stats, const struct log *log, uint64_t count)
{
	return count && (log->verbosity || count * 100 >= stats->stacks);
}

const struct dso *stack_stats__lost_in_jit(const struct stack_stats *stats)
{
	const struct dso *dso = most_lost(stats).dso;

	return dso && dso->kind == DSO_JIT && stats->ends[STACK_LOST] * 100 >= stats->stacks ? dso
											     : NULL;
}

void stack_stats__warn(const struct stack_stats *stats, const struct log *log)
{
	if (stats->ends[STACK_CUT])
		warn_of_cut(stats, log);
	if (is_notable(stats, log, stats->ends[STACK_LOST]))
		warn_of_lost(stats, log);
	if (!log->gives_no_advice && is_notable(stats, log, stats->ends[STACK_UNREADABLE]))
		warn_share(stats, log, stats->ends[STACK_UNREADABLE],
			   "lack callers because the kernel could not read the stack, as during "
			   "exec, exit or a page fault on it");
	if (stats->ends[STACK_UNSUPPORTED]) {
		warn_share(stats, log, stats->ends[STACK_UNSUPPORTED],
			   "were not unwound: only 64-bit x86 and arm code can be");
		log__hint(log, "build with -fno-omit-frame-pointer and record with -g");
	}
	if (stats->guessed) {
		warn_share(stats, log, stats->guessed,
			   "may skip callers: frame pointers stood in for the unwind tables of "
			   "missing files, such as %s",
			   stats->missing_file->path->raw);
		log__hint(log, MISSING_FILE_HINT);
	}
	if (stats->at_kernel_limit && !stats->kernel_limit_was_raised) {
		warn_share(stats, log, stats->at_kernel_limit,
			   "were cut short at the kernel's limit of %" PRIu64 " frames",
			   stats->kernel_limit);
		log__hint(log,
			  "record with '--call-graph unwind', or raise the sysctl "
			  "kernel.perf_event_max_stack and any depth given to '--call-graph fp'");
	}
	if (stats->damaged)
		warn_share(stats, log, stats->damaged, "end at a value that is not an address");
}
