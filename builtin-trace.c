/* perf trace: system calls and functions as they end, live or from a recording. */
#include "builtin.h"

#include "ui/cli/choice.h"
#include "ui/cli/interrupt.h"
#include "ui/cli/read_options.h"
#include "ui/cli/record_options.h"
#include "ui/live/trace_view.h"
#include "util/base/clock.h"
#include "util/capture/live_stream.h"
#include "util/session/upkeep.h"
#include "util/system/carriers.h"
#include "util/trace/tracer.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>

enum { LONGEST_PAUSE_MS = 100 };

struct trace {
	struct record_options record;
	struct read_options read;
	struct trace_view_options view;
	struct tracer tracer;
	struct text_list functions;
	struct option_handler event_handler;
	struct output file;
	const char *path, *least_duration, *faults, *by;
	uint64_t delay;
	bool system_calls, system_calls_given, only_summary, with_summary, no_bpf, reads_texts;
};

static void trace__deinit(struct trace *trace)
{
	record_options__deinit(&trace->record);
	read_options__deinit(&trace->read);
	call_choice__deinit(&trace->view.choice);
	vector__deinit(&trace->view.excluded);
	tracer__deinit(&trace->tracer);
	text_list__deinit(&trace->functions);
	if (trace->path && trace->file.name)
		close(trace->file.fd);
	output__deinit(&trace->file);
}

static struct error *add_events(struct trace *trace, const char *events)
{
	return target_options__defer(&trace->record.target,
				     evlist__parse(&trace->record.target.evlist, events));
}

static struct error *handle_events(struct option_handler *handler, const char *value,
				   bool negated __attribute__((unused)))
{
	struct trace *trace = CONTAINER_OF(handler, struct trace, event_handler);
	SCRATCH(events);

	TRY(call_choice__parse(&trace->view.choice, value, &events));
	return events.length ? add_events(trace, output__string(&events)) : NULL;
}

static void add_shared_options(struct trace *trace, struct command *command)
{
	const struct option_spec table[] = {
		OPT_HANDLER('e', "event", &trace->event_handler, "list",
			    "these system calls and events; '!' leaves calls out; also --expr",
			    .aliases = { "expr" }),
		OPT_LIST(0, "func", &trace->functions, "names",
			 "time these functions, like system calls"),
		OPT_FLAG(0, "syscalls", &trace->system_calls,
			 "trace system calls beside events and functions",
			 .given = &trace->system_calls_given),
		OPT_TEXT(0, "duration", &trace->least_duration, "ms",
			 "only calls that took so long"),
		OPT_FLAG(0, "failure", &trace->view.choice.only_failures, "only calls that failed"),
		OPT_END,
	};

	trace->event_handler.handle = handle_events;
	options__add(&command->options, table);
}

static void add_options(struct trace *trace, struct command *command)
{
	struct trace_view_options *view = &trace->view;
	const struct option_spec table[] = {
		OPT_TEXT('o', "output", &trace->path, "file", "write here, not to standard error"),
		OPT_FLAG(0, "json", &view->is_json,
			 "print a JSON object for each call, to standard output"),
		OPT_FLAG('s', "summary", &trace->only_summary, "print only a summary"),
		OPT_FLAG('S', "with-summary", &trace->with_summary,
			 "print the calls, and then a summary"),
		OPT_FLAG(0, "errno-summary", &view->shows_errors,
			 "count each error in the summary"),
		OPT_FLAG(0, "percentiles", &view->has_percentiles,
			 "add p50 and p99 to the summary"),
		OPT_TEXT(0, "by", &trace->by, "what",
			 "sum by thread, process, comm, user, cgroup or container"),
		OPT_FLAG('T', "time", &view->style.absolute_times,
			 "print times as the clock has them"),
		OPT_FLAG(0, "comm", &view->style.shows_comm,
			 "print each thread's name (the default)"),
		OPT_TEXT('F', "pf", &trace->faults, "all|maj|min", "trace page faults"),
		OPT_UNSIGNED(0, "max-events", &view->most_lines, "n", "stop after so many",
			     .least = 1),
		OPT_UNSIGNED(0, "min-stack", &view->least_depth, "n",
			     "only calls whose stacks are so deep"),
		OPT_FLAG(0, "kernel-syscall-graph", &view->shows_kernel_stacks,
			 "keep the kernel's part of a system call's stack"),
		OPT_IDS(0, "filter-pids", &view->excluded, "pids", "leave these processes out"),
		OPT_FLAG(0, "no-inherit", &trace->record.settings.sampling.no_inherit,
			 "leave out new threads and children"),
		OPT_UNSIGNED('D', "delay", &trace->delay, "ms", "start after a delay",
			     .most = UINT32_MAX),
		OPT_FLAG(0, "no-bpf", &trace->no_bpf, "use tracepoints alone, which give no texts"),
		OPT_IMPLIED(0, "sort-events", NULL,
			    "accepted: calls always come in the order of their ends"),
		OPT_IMPLIED(0, "proc-map-timeout", "ms",
			    "accepted: mappings are always read in full"),
		OPT_END,
	};

	add_shared_options(trace, command);
	options__add(&command->options, table);
	record_options__add_basic(&trace->record, command);
	read_options__add_input(&trace->read, command);
	read_options__add_symbols(&trace->read, command);
	command->options.stop_at_word = true;
}

/* Events or functions alone mean no system calls. */
static struct error *settle_choice(struct trace *trace)
{
	struct call_choice *choice = &trace->view.choice;
	const bool has_others = trace->record.target.evlist.events.count ||
				trace->record.target.no_tracefs || trace->functions.count;

	choice->has_system_calls = trace->system_calls_given
					   ? trace->system_calls
					   : choice->has_system_calls || !has_others;
	if (!choice->has_system_calls && !has_others && !trace->faults)
		return error__usage("with --no-syscalls, there is nothing to trace");
	if (!trace->least_duration)
		return NULL;
	return error__wrap(
		text__to_duration(trace->least_duration, NSEC_PER_MSEC, &choice->least_duration),
		"option '--duration'");
}

static struct error *settle_view(struct trace *trace)
{
	static const char *const words[] = { "thread", "process", "comm",
					     "user",   "cgroup",  "container" };
	static const enum attribute_id keys[] = { ATTRIBUTE_TID,    ATTRIBUTE_PID,
						  ATTRIBUTE_COMM,   ATTRIBUTE_USER,
						  ATTRIBUTE_CGROUP, ATTRIBUTE_CONTAINER };
	struct trace_view_options *view = &trace->view;
	unsigned int by = 0;

	TRY(trace->by ? error__wrap(choice__parse(trace->by, words, ARRAY_SIZE(words), &by),
				    "option '--by'")
		      : NULL);
	view->by = attribute__get(keys[by]);
	view->shows_summary = trace->only_summary || trace->with_summary || trace->by ||
			      view->has_percentiles || view->shows_errors;
	view->shows_lines = trace->with_summary || !view->shows_summary;
	view->style.shows_tid = trace->record.target.target.tids.count != 1 ||
				trace->record.target.target.pids.count;
	view->style.shows_durations =
		view->choice.has_system_calls || trace->functions.count || trace->faults;
	if (!view->shows_lines &&
	    (view->choice.least_duration || view->choice.only_failures || view->most_lines))
		return error__hint(error__usage("a summary is of all calls: --duration, --failure "
						"and --max-events choose among the lines"),
				   "-S prints both");
	return NULL;
}

static struct error *open_output(struct trace *trace)
{
	const int fd = trace->path
			       ? open(trace->path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)
		       : trace->view.is_json ? STDOUT_FILENO
					     : STDERR_FILENO;

	if (fd < 0)
		return error__errno(errno, "cannot write '%s'", trace->path);
	output__init(&trace->file, fd,
		     trace->path
			     ?: trace->view.is_json ? "standard output"
						    : "standard error");
	return NULL;
}

static struct error *read_recording(struct trace *trace, struct command *command, bool has_workload)
{
	struct target *target = &trace->record.target.target;
	struct filter_options chosen = { .pids = target->pids,
					 .tids = target->tids,
					 .users = target->users,
					 .cgroups = target->cgroups,
					 .cpus = target->cpu_list };
	OWNED(session) session = NULL;
	OWNED(filter) filter = NULL;
	CLEANUP(trace_view__deinit) struct trace_view view = {};
	OWNED(error) damage = NULL;
	bool must_wait = false;

	if (has_workload || trace->functions.count || trace->faults || trace->delay ||
	    trace->record.target.evlist.events.count)
		return error__usage("a command, --func, -F, -D and events in -e are for a live "
				    "trace, not for -i");
	TRY(read_options__open(&trace->read, command, &session));
	TRY(filter__new(&chosen, session, &filter));
	TRY(attribute__require(trace->view.by, session));
	trace->view.style.shows_owners = session->recording->traits & TRAIT_UIDS;
	trace_view__init(&view, &trace->view, session, filter, &trace->file);
	if (!call_reader__has_calls(&view.reader))
		return error__hint(error__new("%s holds no system calls", session->name),
				   "record with 'perf trace record'");
	TRY(open_output(trace));
	while (!view.has_ended && !damage)
		damage = trace_view__read(&view, &must_wait);
	if (trace->view.shows_summary)
		trace_view__print_summary(&view);
	TRY(error__first(STEAL(damage), output__flush(&trace->file)));
	filter__warn_unmatched(filter);
	return session__conclude(session);
}

static bool judges_stacks(const struct trace *trace)
{
	return trace->read.session.rules.focus || trace->read.session.rules.ignore;
}

static struct error *set_up_tracer(struct trace *trace, struct command *command, char **workload,
				   bool is_live)
{
	struct record_options *record = &trace->record;
	const struct trace_view_options *view = &trace->view;
	const bool needs_bpf = !is_live && (trace->reads_texts || view->choice.least_duration ||
					    view->choice.only_failures);
	const struct tracer_request request = {
		&trace->view.choice,
		&trace->functions,
		&view->excluded,
		*workload,
		.may_use_bpf = is_live ? !trace->no_bpf : needs_bpf || trace->functions.count,
		.needs_bpf = needs_bpf,
		.shows_calls = view->shows_lines,
		.sums_calls = view->shows_summary,
		.has_percentiles = view->has_percentiles,
		.sums_by_cgroup = is_live && (view->by->id == ATTRIBUTE_CGROUP ||
					      view->by->id == ATTRIBUTE_CONTAINER),
		.reads_texts = is_live || trace->reads_texts,
		.judges_stacks = judges_stacks(trace),
		.log = &command->log,
	};

	record->adds_events_later = record->target.evlist.is_default = true;
	TRY(record_options__resolve(record, command, *workload));
	if (record->target.target.kind != TARGET_WORKLOAD) {
		vector__push(&trace->view.excluded, getpid());
		if (is_live)
			carriers__find(trace->file.fd, &trace->view.excluded);
	}
	return target_options__explain(
		&record->target, tracer__set_up(&trace->tracer, &request, &record->target.target,
						&record->target.evlist, &record->settings));
}

static struct error *add_faults(struct trace *trace)
{
	static const char *const words[] = { "maj", "min", "all" };
	static const char *const events[] = { "major-faults/period=1/", "minor-faults/period=1/",
					      "major-faults/period=1/,minor-faults/period=1/" };
	unsigned int chosen = 0;

	TRY(error__wrap(choice__parse(trace->faults, words, ARRAY_SIZE(words), &chosen),
			"option '--pf'"));
	trace->record.settings.sampling.sample_bits |= PERF_SAMPLE_ADDR;
	return add_events(trace, events[chosen]);
}

static struct error *prepare_live(struct trace *trace, struct command *command, char **workload)
{
	struct recorder_settings *settings = &trace->record.settings;
	struct call_graph *graph = &settings->sampling.call_graph;

	TRY(trace->faults ? add_faults(trace) : NULL);
	if (!graph->mode && (trace->view.least_depth || trace->read.session.stacks.max_depth ||
			     trace->view.shows_kernel_stacks || judges_stacks(trace)))
		TRY(call_graph__parse(graph, "unwind"));
	if (trace->delay) {
		settings->start_disabled = true;
		settings->spans[settings->span_count++] =
			(struct enabled_span){ trace->delay * NSEC_PER_MSEC, UINT64_MAX };
	}
	trace->record.owners = OWNERS_ALWAYS;
	trace->read.session.stacks.inlines = !trace->read.no_inline;
	trace->read.session.no_frames = !trace->faults;
	TRY(open_output(trace));
	TRY(set_up_tracer(trace, command, workload, true));
	trace->view.style.shows_owners = trace->record.target.target.kind >= TARGET_USERS;
	return NULL;
}

static struct error *follow(struct trace *trace, struct trace_view *view,
			    struct live_stream *stream)
{
	struct pollfd input = { live_stream__fd(stream), POLLIN };
	bool must_wait = false;

	for (uint64_t next_chores = clock__now() + LONGEST_PAUSE_MS * NSEC_PER_MSEC;
	     !view->has_ended;) {
		poll(&input, 1, must_wait ? LONGEST_PAUSE_MS : 0);
		if (interrupt__is_pending())
			live_stream__finish(stream);
		TRY(trace_view__read(view, &must_wait));
		session__let_go(view->session);
		if (clock__now() < next_chores)
			continue;
		next_chores = clock__now() + NSEC_PER_SEC;
		if (trace->tracer.has_sums)
			call_probe__take_sums(trace->tracer.probe, false, &view->summary.waiting);
		trace_view__tidy(view);
		if (must_wait && trace->record.target.target.kind == TARGET_TASKS)
			trace_view__look_at_threads(view);
	}
	return NULL;
}

static struct error *conclude(struct trace *trace, struct trace_view *view)
{
	const struct call_probe *probe = trace->tracer.probe;

	if (trace->tracer.has_sums)
		call_probe__take_sums(probe, true, &view->summary.waiting);
	if (trace->view.shows_summary)
		trace_view__print_summary(view);
	TRY(output__flush(&trace->file));
	if (probe && call_probe__open_functions(probe))
		log__note(view->session->log,
			  "%" PRIu64
			  " calls of functions were not seen to return, and are left out",
			  call_probe__open_functions(probe));
	view->session->caveats.count = 0; /* the recorder has told of them itself */
	return session__conclude(view->session);
}

static struct error *trace_live(struct trace *trace, struct command *command, int argc, char **argv)
{
	struct inheritance inheritance;
	CLEANUP(workload__deinit) struct workload workload = {};
	OWNED(live_stream) stream = NULL;
	OWNED(filter) filter = NULL;
	CLEANUP(trace_view__deinit) struct trace_view view = {};
	const struct recorder_job job = { &trace->record.settings, &trace->record.target.evlist,
					  &trace->record.target.target, argc ? &workload : NULL,
					  &command->log };

	inheritance__save(&inheritance);
	TRY(prepare_live(trace, command, argc ? argv : (char *[]){ NULL }));
	if (argc)
		TRY(workload__init(&workload,
				   &(struct workload_options){ argv, &inheritance,
							       trace->file.fd == STDOUT_FILENO }));
	interrupt__catch(true);
	/* Otherwise a reader that leaves would end us, and not the workload. */
	signal(SIGPIPE, SIG_IGN);
	TRY(live_stream__open(&job, &trace->read.session, &stream));
	TRY(filter__new(&(struct filter_options){}, live_stream__session(stream), &filter));
	TRY(attribute__require(trace->view.by, live_stream__session(stream)));
	trace_view__init(&view, &trace->view, live_stream__session(stream), filter, &trace->file);

	OWNED(error) error = follow(trace, &view, stream);

	TRY(live_stream__stop(stream));
	if (error && error->code == EPIPE)
		return NULL;
	TRY(STEAL(error));
	command->exit_status = argc ? workload__conclude(&workload, interrupt__is_pending()) : 0;
	return conclude(trace, &view);
}

static struct error *trace_record(struct command *command, int argc, char **argv)
{
	CLEANUP(trace__deinit) struct trace trace = { .view.shows_lines = true };
	const struct option_spec table[] = {
		OPT_FLAG(0, "texts", &trace.reads_texts,
			 "also keep paths, addresses and arguments, which may hold secrets"),
		OPT_END,
	};

	command->name = "trace record";
	add_shared_options(&trace, command);
	options__add(&command->options, table);
	record_options__add_all(&trace.record, command);
	TRY(command__parse(command, "[<options>] [--] [<command> [<arguments>]]", &argc, &argv));
	/* As upstream's, it adds events to the system calls. */
	trace.view.choice.has_system_calls |= !trace.functions.count;
	TRY(settle_choice(&trace));
	TRY(set_up_tracer(&trace, command, argc ? argv : (char *[]){ NULL }, false));
	return record_run(&trace.record, command, argc, argv);
}

struct error *cmd_trace(struct command *command, int argc, char **argv)
{
	static const struct subcommand subcommands[] = {
		{ "record", trace_record, "Record calls into perf.data, for 'perf trace -i'" }, {}
	};
	CLEANUP(trace__deinit)
	struct trace trace = { .view.style.shows_comm = true, .read.takes_several = true };

	if (argc > 1 && strcmp(argv[1], "record") == 0)
		return trace_record(command, argc - 1, argv + 1);
	command->subcommands = subcommands;
	add_options(&trace, command);
	TRY(command__parse(command, "[<options>] [--] [<command> [<arguments>]]", &argc, &argv));
	TRY(settle_choice(&trace));
	TRY(settle_view(&trace));
	return trace.read.inputs.count ? read_recording(&trace, command, argc)
				       : trace_live(&trace, command, argc, argv);
}
