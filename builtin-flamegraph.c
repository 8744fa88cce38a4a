#include "builtin.h"
#include "ui/cli/choice.h"
#include "ui/cli/record_options.h"
#include "ui/export/destination.h"
#include "ui/page/flame_caption.h"
#include "ui/page/flame_picture.h"

#include <strings.h>

/* The page offers the others only if asked: arguments may hold secrets. */
enum {
	PAGE_GROUPINGS = ((1 << GROUPING_COUNT) - 1) & ~(1 << GROUP_BY_HOST | 1 << GROUP_BY_CMDLINE)
};

/* A page with more would be slow to follow a drag. */
enum { SPARE_MOMENTS = 1 << 20 };

struct flamegraph {
	struct read_options input;
	struct record_options record;
	const char *output, *format, *baseline, *event, *grouping, *title, *call_graph;
	bool has_record_option;
	bool is_svg;
	struct flame_view view;
	struct flame flame;
	struct output subtitle;
	struct replacement file;
};

static void flamegraph__deinit(struct flamegraph *job)
{
	replacement__deinit(&job->file);
	output__deinit(&job->subtitle);
	flame__deinit(&job->flame);
	record_options__deinit(&job->record);
	read_options__deinit(&job->input);
}

static struct error *parse_options(struct flamegraph *job, struct command *command, int *argc,
				   char ***argv)
{
	struct sampling_settings *sampling = &job->record.settings.sampling;
	const struct option_spec table[] = {
		OPT_TEXT('o', "output", &job->output, "file",
			 "write here instead of flamegraph.html; - is standard output"),
		OPT_TEXT(0, "format", &job->format, "html|svg",
			 "by default svg for a file named *.svg, and otherwise html"),
		OPT_TEXT('e', "event", &job->event, "name",
			 "show this event; with a command, record it"),
		OPT_TEXT(0, "group-by", &job->grouping, "key",
			 "split by comm, process, thread, user, cgroup, container, host, cmdline "
			 "or none"),
		OPT_FLAG('G', "inverted", &job->view.inverted,
			 "start from the functions that were running"),
		OPT_TEXT(0, "diff", &job->baseline, "file",
			 "colour by the change since this earlier recording"),
		OPT_TEXT(0, "title", &job->title, "text", "the heading"),
		OPT_UNSIGNED('F', "freq", &sampling->frequency, "hertz",
			     "with a command: samples a second", .least = 1, .most = UINT32_MAX,
			     .given = &job->has_record_option),
		OPT_TEXT(
			0, "call-graph", &job->call_graph, "mode",
			"with a command: record stacks as 'perf record' does, instead of by unwind",
			.given = &job->has_record_option),
		OPT_FLAG(0, "off-cpu", &sampling->off_cpu,
			 "with a command: record the time asleep too",
			 .given = &job->has_record_option),
		OPT_END,
	};

	options__add(&command->options, table);
	read_options__add_input(&job->input, command);
	read_options__add_symbols(&job->input, command);
	read_options__add_filters(&job->input, command);
	read_options__add_weights(&job->input, command);
	command->options.stop_at_word = true;
	return command__parse(command, "[<options>] [-- <command>]", argc, argv);
}

static struct error *choose_format(struct flamegraph *job)
{
	static const char *const formats[] = { "html", "svg" };
	const char *suffix = job->output ? strrchr(job->output, '.') : NULL;
	unsigned int is_svg = suffix && strcasecmp(suffix, ".svg") == 0;

	if (job->format)
		TRY(error__wrap(choice__parse(job->format, formats, ARRAY_SIZE(formats), &is_svg),
				"option '--format'"));
	job->is_svg = is_svg;
	if (!job->output)
		job->output = is_svg ? "flamegraph.svg" : "flamegraph.html";
	return NULL;
}

static struct error *resolve_options(struct flamegraph *job, bool has_workload)
{
	TRY(choose_format(job));
	if (has_workload && job->input.session.reader.path)
		return error__usage("give a recording with -i or a command to record, not both");
	if (has_workload && strcmp(job->output, "-") == 0)
		return error__usage("the graph cannot share standard output with the command");
	if (has_workload)
		job->input.session.reader.path = job->record.settings.output.path = "perf.data";
	if (!has_workload && job->has_record_option)
		return error__hint(
			error__usage("-F, --call-graph and --off-cpu need a command to record"),
			"to show the off-CPU time of a recording, use --cpu-time");
	read_options__prefer_merge(&job->input, job->event);
	job->view.grouping = GROUP_BY_COMM;
	return job->grouping ? flame_grouping__parse(job->grouping, &job->view.grouping) : NULL;
}

static struct error *check_baseline_survives(const char *baseline)
{
	if (!is_same_file(baseline, "perf.data"))
		return NULL;
	return error__hint(error__new("the new recording would replace '%s'", baseline),
			   "rename it, or give --diff perf.data.old, which is what it becomes");
}

/* Records all that the options will ask of the recording. */
static struct error *record_workload(struct flamegraph *job, struct command *command, int argc,
				     char **argv)
{
	struct sampling_settings *sampling = &job->record.settings.sampling;
	const struct filter_options *filter = &job->input.filter;
	const enum flame_grouping grouping = job->view.grouping;

	if (job->baseline)
		TRY(check_baseline_survives(job->baseline));
	TRY(call_graph__parse(&sampling->call_graph, job->call_graph ? job->call_graph : "unwind"));
	sampling->off_cpu |= job->input.session.cpu_view >= CPU_VIEW_OFF;
	sampling->latency = job->input.session.latency;
	sampling->sample_uid = grouping == GROUP_BY_USER || filter->users.count;
	sampling->all_cgroups = grouping == GROUP_BY_CGROUP || grouping == GROUP_BY_CONTAINER ||
				filter->cgroups.count || filter->containers.count;
	sampling->command_lines = grouping == GROUP_BY_CMDLINE;
	sampling->sample_bits = filter->cpus ? PERF_SAMPLE_CPU : 0;
	if (job->event)
		TRY(evlist__parse(&job->record.target.evlist, STEAL(job->event)));
	return record_run(&job->record, command, argc, argv);
}

static struct error *count_profile(struct flamegraph *job, struct command *command,
				   struct read_options *input, struct profile *profile)
{
	TRY(profile__open(profile, input, command));
	/* A page adds the two up itself, and so can also show each. */
	job->view.sums_time = !job->is_svg && input->session.cpu_view == CPU_VIEW_BOTH;
	if (job->view.sums_time)
		profile->session->weights.view = CPU_VIEW_AS_RECORDED;
	if (!job->is_svg && !job->baseline &&
	    recording__sample_type(profile->session->recording) & PERF_SAMPLE_TIME)
		profile->spare_moments = SPARE_MOMENTS;
	TRY(flame__count(&job->flame, profile, job->view.grouping));
	vector__for_each (moment, &profile->tally.moments.all) {
		if (moment->time)
			continue;
		log__warn(&command->log, "some samples have no time, so the page has no timeline");
		profile->tally.moments.all.count = profile->spare_moments = 0;
		break;
	}
	return NULL;
}

static struct error *choose_event(struct flamegraph *job, const struct profile *profile,
				  const struct log *log)
{
	const struct recorded_event *event = NULL;

	TRY(profile__find_event(profile, job->event, &event));
	job->view.event = event->index;
	if (job->is_svg && !job->event)
		profile__warn_of_other_events(profile, event);
	if (!(event->attr.sample_type & (PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_STACK_USER))) {
		log__warn(log, "the recording has no stacks, so the graph is flat");
		log__hint(log, "record with -g, or with --call-graph unwind");
	}
	return NULL;
}

static struct error *compare_totals(struct flamegraph *job, const struct log *log)
{
	SCRATCH(totals);

	if (!flame__total(&job->flame, job->view.event, FLAME_BEFORE).samples)
		return error__new("'%s' holds no samples of '%s' to compare with", job->baseline,
				  job->flame.events.items[job->view.event].name->raw);
	flame_caption__compare(&job->flame, job->view.event, &totals);
	log__note(log, "%s", output__string(&totals));
	for (uint32_t event = 0; job->view.sums_time && event < job->flame.events.count; event++) {
		SCRATCH(asleep);

		if (!job->flame.events.items[event].is_off_cpu || event == job->view.event)
			continue;
		flame_caption__compare(&job->flame, event, &asleep);
		log__note(log, "%s", output__string(&asleep));
	}
	if (job->is_svg)
		output__printf(&job->subtitle, CAPTION_SEPARATOR "%s", output__string(&totals));
	return NULL;
}

static struct error *load_flame(struct flamegraph *job, struct command *command)
{
	CLEANUP(profile__deinit) struct profile profile = {};
	CLEANUP(profile__deinit) struct profile baseline = {};
	struct read_options baseline_input = job->input;

	baseline_input.session.reader.path = job->baseline;
	baseline_input.inputs = (struct text_list){ (char *[]){ (char *)job->baseline }, 1 };
	job->flame.groupings = job->is_svg ? 0 : PAGE_GROUPINGS;
	/* Ids differ between runs. */
	if (job->baseline)
		job->flame.groupings &= ~(1U << GROUP_BY_THREAD | 1U << GROUP_BY_PROCESS);
	TRY(count_profile(job, command, &job->input, &profile));
	TRY(choose_event(job, &profile, &command->log));
	if (job->baseline)
		TRY(count_profile(job, command, &baseline_input, &baseline));
	if (job->baseline && recording__has_stacks(profile.session->recording) &&
	    !recording__has_stacks(baseline.session->recording))
		log__warn(&command->log, "'%s' has no stacks, so none of its boxes match",
			  job->baseline);
	flame__fill(&job->flame, &profile, job->baseline ? &baseline : NULL);
	flame_caption__describe(profile.session, &job->subtitle);
	return job->baseline ? compare_totals(job, &command->log) : NULL;
}

static struct error *open_output(struct flamegraph *job)
{
	if (job->baseline)
		TRY(destination__check(job->output, job->baseline));
	TRY(destination__check_series(job->output, &job->input));
	return destination__open(&job->file, job->output, read_options__path(&job->input),
				 DESTINATION_TEXT);
}

struct error *cmd_flamegraph(struct command *command, int argc, char **argv)
{
	CLEANUP(flamegraph__deinit)
	struct flamegraph job = { .input.takes_several = true, .subtitle = OUTPUT_MEMORY };

	TRY(parse_options(&job, command, &argc, &argv));
	TRY(resolve_options(&job, argc > 0));
	TRY(open_output(&job));
	if (argc)
		TRY(record_workload(&job, command, argc, argv));
	TRY(load_flame(&job, command));

	AUTO_FREE char *several = xasprintf("%s and %zu more", job.input.session.reader.path,
					    job.input.inputs.count - 1);
	const char *source = job.input.inputs.count > 1 ? several : job.input.session.reader.path;
	AUTO_FREE char *title = flame_caption__title(argc ? argv[0] : source, job.baseline);
	const struct flame_picture picture = { &job.flame, job.view, job.title ? job.title : title,
					       output__string(&job.subtitle) };

	if (job.is_svg)
		flame_picture__write_svg(&picture, &job.file.out);
	else
		flame_picture__write_page(&picture, &job.file.out);
	return destination__commit(&job.file, "a flame graph", &command->log);
}
