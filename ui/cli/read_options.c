#include "ui/cli/read_options.h"

#include "ui/cli/choice.h"
#include "util/data/read/listing.h"
#include "util/session/event_family.h"

#include <poll.h>
#include <sys/stat.h>

void read_options__deinit(struct read_options *options)
{
	filter_options__deinit(&options->filter);
	text_list__deinit(&options->inputs);
	text_list__deinit(&options->session.rules.last_frames);
}

void read_options__add_jobs(struct read_options *options, struct command *command)
{
	const struct option_spec table[] = {
		OPT_UNSIGNED(0, "jobs", &options->session.jobs, "count",
			     "read with this many threads (default: one for each usable CPU)",
			     .least = 1, .most = MAX_JOBS),
		OPT_END,
	};

	options__add(&command->options, table);
}

static struct error *handle_input(struct option_handler *handler, const char *value,
				  bool negated __attribute__((unused)))
{
	struct read_options *options = CONTAINER_OF(handler, struct read_options, input_handler);

	if (!options->inputs.count)
		options->session.reader.path = value;
	vector__push(&options->inputs, xstrdup(value));
	return NULL;
}

void read_options__add_input(struct read_options *options, struct command *command)
{
	struct reader_options *reader = &options->session.reader;
	const struct option_spec table[] = {
		OPT_HANDLER(
			'i', "input", &options->input_handler, "file",
			options->takes_several
				? "read these recordings, or a directory's, as one; - is standard "
				  "input"
				: "read this recording instead of perf.data; - is standard input",
			.takes_also = word__names_recordings),
		OPT_FLAG('f', "force", &reader->force,
			 "read a recording that belongs to another user"),
		OPT_END,
	};

	options->input_handler.handle = handle_input;
	options__add(&command->options, table);
	read_options__add_jobs(options, command);
}

static struct error *handle_frames(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	static const char *const views[] = { [FRAMES_MIXED] = "mixed",
					     [FRAMES_MANAGED] = "managed",
					     [FRAMES_NATIVE] = "native",
					     [FRAMES_ALL] = "all" };
	unsigned int view = 0;

	TRY(choice__parse(value, views, ARRAY_SIZE(views), &view));
	CONTAINER_OF(handler, struct read_options, frames_handler)->session.stacks.view = view;
	return NULL;
}

void read_options__add_symbols(struct read_options *options, struct command *command)
{
	static const char joining[] = "join the patterns with '|'";
	struct symbol_options *symbols = &options->session.symbols;
	const struct option_spec table[] = {
		OPT_TEXT('k', "vmlinux", &symbols->vmlinux, "file",
			 "take kernel symbols from this image"),
		OPT_TEXT(0, "kallsyms", &symbols->kallsyms, "file",
			 "take kernel symbols from this copy of /proc/kallsyms"),
		OPT_TEXT(0, "symfs", &symbols->symfs, "directory",
			 "look for binaries under this root"),
		OPT_FLAG(0, "no-demangle", &symbols->no_demangle,
			 "leave C++, Rust and OCaml names mangled"),
		OPT_FLAG(0, "no-inline", &options->no_inline, "add no frames for inlined calls"),
		OPT_UNSIGNED(0, "max-stack", &options->session.stacks.max_depth, "frames",
			     "use at most this many frames of each stack", .least = 1),
		OPT_TEXT(0, "focus", &options->session.rules.focus, "pattern",
			 "only stacks that pass through such a function", .if_repeated = joining),
		OPT_TEXT(0, "ignore", &options->session.rules.ignore, "pattern",
			 "no stacks that pass through such a function", .if_repeated = joining),
		OPT_TEXT(0, "ignore-callees", &options->session.rules.ignore_callees, "pattern",
			 "charge such a function with all that it calls", .if_repeated = joining),
		OPT_FLAG(0, "full-source-path", &options->session.full_source_paths,
			 "show source files with their directories"),
		OPT_HANDLER(0, "frames", &options->frames_handler, "which",
			    "of Python, Java and JITs, show managed frames, native, mixed or all"),
		OPT_END,
	};

	options->frames_handler.handle = handle_frames;
	options__add(&command->options, table);
}

void read_options__add_switches(struct read_options *options, struct command *command)
{
	struct session_options *session = &options->session;
	const struct option_spec table[] = {
		OPT_TEXT(0, "switch-on", &session->switch_on, "event",
			 "only the samples after each of this event"),
		OPT_TEXT(0, "switch-off", &session->switch_off, "event",
			 "none of the samples after each of this event"),
		OPT_FLAG(0, "show-on-off-events", &session->shows_switches,
			 "keep the samples that switch"),
		OPT_IMPLIED(0, "no-itrace", NULL, "accepted: hardware traces are never decoded"),
		OPT_END,
	};

	options__add(&command->options, table);
}

void read_options__add_owners(struct read_options *options, struct command *command)
{
	struct filter_options *filter = &options->filter;
	const struct option_spec table[] = {
		OPT_LIST('u', "users", &filter->users, "list",
			 "only these users, by name or number; also --uid and --user",
			 .aliases = { "uid", "user" }),
		OPT_LIST(0, "cgroups", &filter->cgroups, "list",
			 "only these cgroups and those below", .aliases = { "cgroup" }),
		OPT_LIST(0, "containers", &filter->containers, "list",
			 "only these containers, by name or id", .aliases = { "container" }),
		OPT_END,
	};

	options__add(&command->options, table);
}

void read_options__add_filters(struct read_options *options, struct command *command)
{
	struct filter_options *filter = &options->filter;
	const struct option_spec table[] = {
		OPT_LIST('c', "comms", &filter->comms, "list", "only these commands"),
		OPT_LIST('d', "dsos", &filter->dsos, "list", "only samples in these objects"),
		OPT_LIST('S', "symbols", &filter->symbols, "list",
			 "only samples in these functions"),
		OPT_IDS(0, "pid", &filter->pids, "list", "only these processes"),
		OPT_IDS(0, "tid", &filter->tids, "list", "only these threads"),
		OPT_LIST(0, "states", &filter->states, "list",
			 "only time in these states, such as lock or disk", .aliases = { "state" }),
		OPT_TEXT('C', "cpu", &filter->cpus, "list", "only these CPUs"),
		OPT_TEXT(0, "time", &filter->time, "range",
			 "only this time: 02:55,03:10, or -15m, or seconds, or 0%-10%"),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_owners(options, command);
}

static struct error *handle_cpu_view(struct option_handler *handler, const char *value,
				     bool negated __attribute__((unused)))
{
	static const char *const views[] = {
		[CPU_VIEW_ON] = "on", [CPU_VIEW_OFF] = "off", [CPU_VIEW_BOTH] = "both"
	};
	unsigned int view = 0;

	TRY(choice__parse(value, views, ARRAY_SIZE(views), &view));
	CONTAINER_OF(handler, struct read_options, cpu_view_handler)->session.cpu_view = view;
	return NULL;
}

void read_options__add_weights(struct read_options *options, struct command *command)
{
	const struct option_spec table[] = {
		OPT_HANDLER(0, "cpu-time", &options->cpu_view_handler, "which",
			    "of an --off-cpu recording, show the time on, off or both"),
		OPT_FLAG(0, "latency", &options->session.latency,
			 "divide each sample by the number of running threads"),
		OPT_END,
	};

	options->cpu_view_handler.handle = handle_cpu_view;
	options__add(&command->options, table);
	read_options__add_merge(options, command);
}

void read_options__add_merge(struct read_options *options, struct command *command)
{
	const struct option_spec table[] = {
		OPT_FLAG(0, "hybrid-merge", &options->session.merges_cores,
			 "add up an event over a hybrid CPU's kinds of core",
			 .given = &options->merge_given),
		OPT_END,
	};

	options__add(&command->options, table);
}

void read_options__prefer_merge(struct read_options *options, const char *event)
{
	if (!options->merge_given)
		options->session.merges_cores = !event || !event_name__has_pmu(event);
}

/* Waits for bytes, or for the end of a pipe that was never used, as under cron. */
static bool recording_is_piped_in(void)
{
	struct pollfd input = { .fd = STDIN_FILENO, .events = POLLIN };
	struct stat status;

	if (fstat(STDIN_FILENO, &status) < 0 || !S_ISFIFO(status.st_mode))
		return false;
	return poll(&input, 1, -1) > 0 && input.revents & POLLIN;
}

const char *read_options__path(struct read_options *options)
{
	struct reader_options *reader = &options->session.reader;

	if (!reader->path)
		reader->path = recording_is_piped_in() ? "-" : "perf.data";
	return reader->path;
}

bool read_options__name_series(const struct read_options *options)
{
	return options->inputs.count > 1 ||
	       (options->inputs.count && path__is_directory(options->inputs.items[0]));
}

struct error *read_options__check_one(const struct read_options *options)
{
	if (options->inputs.count <= 1)
		return NULL;
	return error__hint(
		error__usage("this reads one recording, and %zu are named", options->inputs.count),
		"profiles of several are made by report, script, flamegraph, annotate and data "
		"convert");
}

struct error *read_options__open(struct read_options *options, struct command *command,
				 struct session **session)
{
	struct session_options *chosen = &options->session;

	if (chosen->cpu_view == CPU_VIEW_BOTH && options->merge_given && !chosen->merges_cores)
		return error__usage("--no-hybrid-merge cannot be used with --cpu-time both");
	TRY(options->takes_several ? NULL : read_options__check_one(options));
	read_options__path(options);
	chosen->series = options->takes_several && read_options__name_series(options)
				 ? &options->inputs
				 : NULL;
	chosen->time = options->filter.time;
	chosen->merges_cores |= chosen->cpu_view == CPU_VIEW_BOTH;
	chosen->symbols.downloads = true;
	chosen->stacks.inlines = !options->no_inline;
	return session__open(chosen, &command->log, session);
}
