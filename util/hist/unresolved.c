#include "util/hist/unresolved.h"

#include "util/runtime/python/interpreter.h"
#include "util/session/runtime_hint.h"

/* Without -v, the list ends here. */
enum { MOST_FILES = 8 };
enum { PREFETCH_DISTANCE = 12, NOTABLE_PERCENT = 2, SMALLEST_EVALUATOR = 8192 };

struct unresolved_file {
	const struct dso *dso; /* NULL for addresses that nothing was mapped at */
	uint64_t samples;
	bool in_hidden_kernel;
};

DEFINE_VECTOR(unresolved_files, struct unresolved_file);

static int compare_files(const void *left_file, const void *right_file)
{
	const struct unresolved_file *left = left_file, *right = right_file;

	return COMPARE(right->samples, left->samples)
		       ?: COMPARE(left->dso ? left->dso->id : ID_NONE,
				  right->dso ? right->dso->id : ID_NONE);
}

static bool passes(struct filter *filter, const struct tally *tally,
		   const struct tally_entry *entry)
{
	if (!filter || !filter__has_conditions(filter))
		return true;

	const struct resolved_sample sample = tally__sample(tally, entry);

	return filter__matches(filter, &sample);
}

struct sample_counts {
	uint64_t all, in_python;
};

static bool is_evaluator(const struct symbol *symbol)
{
	return symbol->end - symbol->start > SMALLEST_EVALUATOR &&
	       strcmp(symbol->mangled, PYTHON_EVALUATOR) == 0;
}

/* Lists the files, the worst first. */
static struct sample_counts list_files(const struct tally *tally, struct filter *filter,
				       struct unresolved_files *files)
{
	struct frames *frames = &tally->session->resolver.frames;
	struct sample_counts counts = {};

	vector__for_each (entry, &tally->entries) {
		const struct tally_entry *ahead =
			entry + MIN(vector__last(&tally->entries) - entry, PREFETCH_DISTANCE);
		const frame_id id = tally__path(tally, entry).frame;

		prefetch(&frames__get(frames, tally__path(tally, ahead).frame)->looked_up);
		counts.all += entry->samples;
		if (!passes(filter, tally, entry))
			continue;

		const struct symbol *symbol = frames__symbol(frames, id);

		if (symbol) {
			counts.in_python += is_evaluator(symbol) ? entry->samples : 0;
			continue;
		}

		const struct frame *frame = frames__get(frames, id);
		const struct dso *dso = frame->dso;
		const bool in_hidden_kernel = frame->mode == PERF_RECORD_MISC_KERNEL &&
					      !tally->session->machine.kernel.root;
		const size_t place = dso ? dso->id + 2 : in_hidden_kernel;

		vector__extend(files, place + 1);
		files->items[place].dso = dso;
		files->items[place].in_hidden_kernel = in_hidden_kernel;
		files->items[place].samples += entry->samples;
	}
	vector__sort(files, compare_files);
	while (files->count && !vector__last(files)->samples)
		files->count--;
	return counts;
}

static void note_file(const struct unresolved_file *file, uint64_t total, struct dso_table *dsos,
		      const struct log *log)
{
	const double share = 100.0 * file->samples / total;

	if (file->in_hidden_kernel)
		log__note(log,
			  "%8.2f%%  the kernel: its addresses were hidden from the recorder; "
			  "record as root, with kernel.kptr_restrict below 2",
			  share);
	else if (!file->dso)
		log__note(log, "%8.2f%%  [unknown]: no recorded mapping holds these addresses",
			  share);
	else
		log__note(log, "%8.2f%%  %s: %s", share, file->dso->path->raw,
			  dso_table__why_unresolved(dsos, file->dso));
}

static void list_reasons(const struct unresolved_files *files, uint64_t total,
			 struct dso_table *dsos, const struct log *log)
{
	const size_t shown = log->verbosity ? files->count : MIN(files->count, MOST_FILES);
	uint64_t unresolved = 0;

	vector__for_each (file, files)
		unresolved += file->samples;
	log__warn(log, "%.2f%% of the samples have no symbol:", 100.0 * unresolved / total);
	for (size_t i = 0; i < shown; i++)
		note_file(&files->items[i], total, dsos, log);
	if (shown < files->count)
		log__hint(log, "-v lists %zu more", files->count - shown);
}

static void hint_at_runtime(struct session *session, const struct unresolved_files *files,
			    struct sample_counts counts)
{
	const uint64_t notable = counts.all * NOTABLE_PERCENT / 100;

	vector__for_each (file, files) {
		if (file->dso && file->dso->kind == DSO_JIT &&
		    file->samples > MAX(notable, counts.in_python))
			session__hint_at_jit(session, file->dso);
	}
	if (counts.in_python > notable)
		session__hint_at_python(session);
}

void unresolved__warn(const struct tally *tally, struct filter *filter, const struct log *log)
{
	AUTO_VECTOR struct unresolved_files files = {};
	const struct sample_counts counts = list_files(tally, filter, &files);

	if (files.count)
		list_reasons(&files, counts.all, tally->session->dsos, log);
	hint_at_runtime(tally->session, &files, counts);
}

void unresolved__hint_at_runtime(const struct tally *tally)
{
	AUTO_VECTOR struct unresolved_files files = {};

	hint_at_runtime(tally->session, &files, list_files(tally, NULL, &files));
}
