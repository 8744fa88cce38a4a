#include "ui/cli/record_flags.h"

#include "ui/cli/choice.h"
#include "util/capture/plan/sampling_syntax.h"

enum { HIGHEST_PRIORITY = 99, HIGHEST_COMPRESSION = 22, MAX_SETTERS = 40 };

/* 'value' is NULL if the option has none. */
typedef struct error *setter_function(struct recorder_settings *settings, const char *value);

/* An option that a function handles, or else one that turns fields of the samples on and off. */
struct setter {
	struct option_handler handler;
	struct recorder_settings *settings;
	setter_function *set;
	uint64_t fields;
};

struct record_flags {
	struct recorder_settings *settings;
	struct setter setters[MAX_SETTERS];
	size_t setter_count;
	bool dry_run;
};

struct record_flags *record_flags__new(struct recorder_settings *settings)
{
	struct record_flags *flags = xcalloc(1, sizeof(*flags));

	flags->settings = settings;
	settings->usual_call_graph.mode = CALL_GRAPH_FRAME_POINTERS;
	return flags;
}

static struct error *run_setter(struct option_handler *handler, const char *value, bool negated)
{
	const struct setter *setter = CONTAINER_OF(handler, struct setter, handler);
	struct sampling_settings *sampling = &setter->settings->sampling;

	if (setter->set)
		return setter->set(setter->settings, negated ? "no" : value);
	*(negated ? &sampling->omitted_bits : &sampling->sample_bits) |= setter->fields;
	*(negated ? &sampling->sample_bits : &sampling->omitted_bits) &= ~setter->fields;
	return NULL;
}

static struct option_handler *add_setter(struct record_flags *flags, setter_function *set,
					 uint64_t fields)
{
	if (flags->setter_count == MAX_SETTERS)
		abort();

	struct setter *setter = &flags->setters[flags->setter_count++];

	*setter = (struct setter){ { run_setter }, flags->settings, set, fields };
	return &setter->handler;
}

#define OPT_SETTER(letter, name, function, ...)                                                    \
	OPT_HANDLER(letter, name, add_setter(flags, function, 0), __VA_ARGS__)
#define OPT_FIELDS(letter, name, fields, help)                                                     \
	OPT_HANDLER(letter, name, add_setter(flags, NULL, fields), NULL, help, .negatable = true)

static struct error *set_frequency(struct recorder_settings *settings, const char *value)
{
	AUTO_FREE char *copy = xstrdup(value);
	uint64_t *frequency = &settings->sampling.frequency;

	*frequency = FREQUENCY_MAX;
	if (strcasecmp(text__trim(copy), "max") != 0)
		TRY(text__to_u64(value, frequency));
	return *frequency ? NULL : error__usage("a frequency of 0 takes no samples");
}

/* -g asks for stacks, and leaves the way to an earlier or later --call-graph. */
static struct error *set_stacks(struct recorder_settings *settings, const char *value)
{
	(void)value;
	if (settings->sampling.call_graph.mode == CALL_GRAPH_NONE)
		settings->sampling.call_graph = settings->usual_call_graph;
	return NULL;
}

static struct error *set_record_mode(struct recorder_settings *settings, const char *value)
{
	return call_graph__parse(&settings->usual_call_graph, value);
}

static struct error *set_dump_size(struct recorder_settings *settings, const char *value)
{
	struct call_graph *graph = &settings->usual_call_graph;
	AUTO_FREE char *text =
		xasprintf("%s,%s", graph->mode == CALL_GRAPH_UNWIND ? "unwind" : "dwarf", value);

	return call_graph__parse(graph->stack_size ? graph : &(struct call_graph){}, text);
}

static struct error *set_call_graph(struct recorder_settings *settings, const char *value)
{
	return call_graph__parse(&settings->sampling.call_graph, value);
}

static struct error *set_ring_pages(struct recorder_settings *settings, const char *value)
{
	return ring_pages__parse(value, &settings->ring_pages);
}

static struct error *set_uid_method(struct recorder_settings *settings, const char *value)
{
	return uid_method__parse(value, &settings->uid_method);
}

void record_flags__add_basic(struct record_flags *flags, struct options *options)
{
	struct recorder_settings *settings = flags->settings;
	const struct option_spec table[] = {
		OPT_SETTER(0, "uid-method", set_uid_method, "method",
			   "how -u tells users apart: bpf, filter or threads"),
		OPT_SETTER('F', "freq", set_frequency, "hz", "samples per second, or 'max'"),
		OPT_UNSIGNED('c', "count", &settings->sampling.period, "period",
			     "take a sample every so many events", .least = 1, .most = INT64_MAX),
		OPT_SETTER('g', NULL, set_stacks, NULL,
			   "record stacks, by default by frame pointers"),
		OPT_SETTER(0, "call-graph", set_call_graph, "mode[,size]",
			   "record stacks by fp, dwarf, unwind or lbr", .negatable = true),
		OPT_SETTER(0, "record-mode", set_record_mode, "mode", "what -g stands for",
			   .hidden = true),
		OPT_SETTER(0, "dump-size", set_dump_size, "size", "how much stack that copies",
			   .hidden = true),
		OPT_SETTER('m', "mmap-pages", set_ring_pages, "pages",
			   "the size of each CPU's ring, in pages or with K, M or G"),
		OPT_UNSIGNED('r', "realtime", &settings->realtime_priority, "priority",
			     "read the rings at this SCHED_FIFO priority",
			     .most = HIGHEST_PRIORITY),
		OPT_END,
	};

	options__add(options, table);
}

static struct error *set_delay(struct recorder_settings *settings, const char *value)
{
	return delay__parse(value, settings);
}

static struct error *set_clock(struct recorder_settings *settings, const char *value)
{
	settings->sampling.use_clock = true;
	return clock__parse(value, &settings->sampling.clock);
}

static struct error *set_branch_filter(struct recorder_settings *settings, const char *value)
{
	return branch_filter__parse(value ? value : "any", &settings->sampling.branch_filter);
}

static struct error *set_user_registers(struct recorder_settings *settings, const char *value)
{
	return registers__parse(value, &settings->sampling.user_registers);
}

static struct error *set_interrupt_registers(struct recorder_settings *settings, const char *value)
{
	return registers__parse(value, &settings->sampling.interrupt_registers);
}

static struct error *set_synthesis(struct recorder_settings *settings, const char *value)
{
	CLEANUP(text_list__deinit) struct text_list words = {};

	settings->sampling.skips_earlier_mappings = true;
	text_list__split(&words, value, ",");
	vector__for_each (word, &words) {
		unsigned int chosen = 0;

		TRY(choice__parse(*word,
				  (const char *const[]){ "all", "mmap", "task", "cgroup", "no" }, 5,
				  &chosen));
		settings->sampling.skips_earlier_mappings &= chosen > 1;
	}
	return words.count ? NULL : error__usage("the list is empty");
}

static struct error *set_threads(struct recorder_settings *settings, const char *value)
{
	settings->has_thread_for_each_ring = true;
	if (!value || (strchr(value, '/') && !value[strspn(value, "0123456789,-/: ")]))
		return NULL;
	return choice__parse(value, (const char *const[]){ "cpu", "core", "package", "numa" }, 4,
			     &(unsigned int){ 0 });
}

static void add_sampling(struct record_flags *flags, struct options *options)
{
	struct sampling_settings *sampling = &flags->settings->sampling;
	const struct option_spec table[] = {
		OPT_FLAG(0, "strict-freq", &sampling->strict_frequency,
			 "fail rather than lower a frequency that is too high"),
		OPT_FLAG('i', "no-inherit", &sampling->no_inherit,
			 "leave out new threads and children"),
		OPT_FLAG(0, "per-thread", &sampling->no_inherit, "the same as --no-inherit"),
		OPT_SETTER('D', "delay", set_delay, "ms",
			   "start after a delay, or only when told (-1); or spans: 10-20,50-90"),
		OPT_TEXT(0, "control", &flags->settings->control, "channel",
			 "take commands from fifo:PATH[,ACK] or fd:N[,ACK]"),
		OPT_SETTER('k', "clockid", set_clock, "clock", "time the samples by this clock"),
		OPT_FLAG(0, "cmdlines", &sampling->command_lines,
			 "record each process's arguments, which may hold secrets"),
		OPT_FLAG(0, "switch-events", &sampling->switch_events, "record context switches"),
		OPT_FLAG(0, "namespaces", &sampling->namespaces,
			 "record the namespaces of new tasks"),
		OPT_FLAG('s', "stat", &sampling->thread_counts,
			 "record each thread's counts, for 'report -T'"),
		OPT_FLAG('n', "no-samples", &sampling->no_samples, "take no samples"),
		OPT_SETTER(0, "synth", set_synthesis, "kinds",
			   "without 'mmap' or 'all', do not read what was mapped before"),
		OPT_SETTER(0, "threads", set_threads, "spec",
			   "empty each CPU's ring on a thread of its own",
			   .value = OPTION_VALUE_ATTACHED),
		OPT_FLAG(0, "off-cpu", &sampling->off_cpu, "also record where threads wait"),
		OPT_FLAG(0, "name-waits", &sampling->names_waits,
			 "--off-cpu, with the files, peers and other tasks that were waited for"),
		OPT_FLAG(0, "latency", &sampling->latency, "record what report --latency needs"),
		OPT_FLAG(0, "kernel-callchains", &sampling->kernel_callchains_only,
			 "keep only the kernel's part of each stack"),
		OPT_FLAG(0, "user-callchains", &sampling->user_callchains_only,
			 "keep only the user's part of each stack"),
		OPT_SETTER('b', "branch-any", set_branch_filter, NULL, "record the last branches"),
		OPT_SETTER('j', "branch-filter", set_branch_filter, "kinds",
			   "record the last branches of these kinds"),
		OPT_SETTER('I', "intr-regs", set_interrupt_registers, "names",
			   "record registers as of the interrupt", .value = OPTION_VALUE_ATTACHED),
		OPT_SETTER(0, "user-regs", set_user_registers, "names",
			   "record registers as of user space", .value = OPTION_VALUE_ATTACHED),
		OPT_FLAG(0, "running-time", &sampling->running_time,
			 "record how long the counters of ':S' ran"),
		OPT_FIELDS('d', "data", PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC,
			   "record data addresses"),
		OPT_FIELDS('T', "timestamp", PERF_SAMPLE_TIME, "record times, as is the default"),
		OPT_FIELDS('P', "period", PERF_SAMPLE_PERIOD, "record periods, even with -c"),
		OPT_FIELDS('W', "weight", PERF_SAMPLE_WEIGHT_STRUCT,
			   "record weights, such as latencies"),
		OPT_FIELDS('R', "raw-samples", PERF_SAMPLE_RAW | PERF_SAMPLE_CPU,
			   "record the raw payload of every event"),
		OPT_FIELDS(0, "sample-cpu", PERF_SAMPLE_CPU, "record each sample's CPU"),
		OPT_FIELDS(0, "sample-identifier", PERF_SAMPLE_IDENTIFIER,
			   "record each sample's event id, even for one event"),
		OPT_FIELDS(0, "phys-data", PERF_SAMPLE_PHYS_ADDR, "record physical data addresses"),
		OPT_FIELDS(0, "data-page-size", PERF_SAMPLE_DATA_PAGE_SIZE,
			   "record the page size at the data address"),
		OPT_FIELDS(0, "code-page-size", PERF_SAMPLE_CODE_PAGE_SIZE,
			   "record the page size at the code address"),
		OPT_FIELDS(0, "transaction", PERF_SAMPLE_TRANSACTION, "record transaction flags"),
		OPT_END,
	};

	options__add(options, table);
}

static struct error *set_compression(struct recorder_settings *settings, const char *value)
{
	uint64_t *level = &settings->output.compression_level;

	*level = 1;
	TRY(value ? text__to_u64(value, level) : NULL);
	if (*level > HIGHEST_COMPRESSION)
		return error__usage("the highest level is %d", HIGHEST_COMPRESSION);
	return NULL;
}

static struct error *set_max_size(struct recorder_settings *settings, const char *value)
{
	TRY(text__to_size(value, &settings->output.max_size));
	return settings->output.max_size ? NULL : error__usage("a size of 0 holds no samples");
}

static struct error *set_switch_output(struct recorder_settings *settings, const char *value)
{
	return switch_output__parse(value ? value : "signal", &settings->output);
}

static struct error *set_keep(struct recorder_settings *settings, const char *value)
{
	return keep__parse(value, &settings->output);
}

static void add_output(struct record_flags *flags, struct options *options)
{
	struct output_settings *output = &flags->settings->output;
	const struct option_spec table[] = {
		OPT_TEXT('o', "output", &output->path, "file", "write here, or with '-' to a pipe"),
		OPT_SETTER('z', "compression-level", set_compression, "level",
			   "compress with zstd, at level 1 to 22", .value = OPTION_VALUE_ATTACHED),
		OPT_FLAG('B', "no-buildid", &output->no_symbols, "embed no symbols or build-ids"),
		OPT_FLAG('N', "no-buildid-cache", &output->no_cache,
			 "copy no binaries to the cache"),
		OPT_FLAG(0, "buildid-all", &output->lists_all_build_ids,
			 "list the build-ids of all mapped files, sampled or not"),
		OPT_TEXT(0, "switch-output-event", &output->switch_events, "events",
			 "begin a new file when one of these happens"),
		OPT_SETTER(0, "max-size", set_max_size, "size", "stop once so much is written"),
		OPT_SETTER(0, "switch-output", set_switch_output, "when",
			   "begin a new file on SIGUSR2, or after a size or a time",
			   .value = OPTION_VALUE_ATTACHED),
		OPT_UNSIGNED(0, "switch-max-files", &output->max_files, "count",
			     "keep only so many of those files", .least = 1),
		OPT_SETTER(0, "keep", set_keep, "age,size",
			   "remove such files, earlier runs' too, beyond an age or a total: 7d,5G"),
		OPT_FLAG(0, "timestamp-filename", &output->timestamp_names,
			 "add the time to the name of the file"),
		OPT_FLAG(0, "overwrite", &output->overwrite,
			 "keep the latest records in memory, and write them at the end"),
		OPT_FLAG(0, "dry-run", &flags->dry_run, "check the options, and record nothing"),
		OPT_END,
	};

	options__add(options, table);
}

static const struct option_spec upstream_options[] = {
	OPT_IMPLIED(0, "aio", "n", "accepted: writing never holds up the rings",
		    .value = OPTION_VALUE_ATTACHED),
	OPT_IMPLIED(0, "buildid-mmap", NULL, "accepted: mappings always carry their build-id"),
	OPT_IMPLIED(0, "no-bpf-event", NULL, "accepted: BPF programs are only ever named"),
	OPT_IMPLIED(0, "timestamp-boundary", NULL,
		    "accepted: the span of the samples is always noted"),
	OPT_IMPLIED(0, "tail-synthesize", NULL, "accepted: every file describes its own processes"),
	OPT_IMPLIED(0, "no-buffering", NULL,
		    "accepted: records are written within a quarter second"),
	OPT_IMPLIED(0, "proc-map-timeout", "ms", "accepted: mappings are always read in full"),
	OPT_IMPLIED(0, "no-no-buildid", NULL, "the default", .hidden = true),
	OPT_IMPLIED(0, "no-no-buildid-cache", NULL, "the default", .hidden = true),
	OPT_END,
};

void record_flags__add_rest(struct record_flags *flags, struct options *options)
{
	add_sampling(flags, options);
	add_output(flags, options);
	options__add(options, upstream_options);
}

struct error *record_flags__settle(struct record_flags *flags)
{
	const struct sampling_settings *sampling = &flags->settings->sampling;
	const struct output_settings *output = &flags->settings->output;

	TRY(output->switch_events && !output->switch_on_request
		    ? switch_output__parse("signal", &flags->settings->output)
		    : NULL);
	if (sampling->frequency && sampling->period)
		return error__usage("-F and -c cannot be used together");
	if (sampling->kernel_callchains_only && sampling->user_callchains_only)
		return error__usage(
			"--kernel-callchains and --user-callchains leave no stack together");
	if (output->max_files &&
	    !(output->switch_on_request || output->switch_size || output->switch_interval))
		return error__usage("--switch-max-files needs --switch-output");
	if ((output->kept_age || output->kept_size) && !output->timestamp_names)
		return error__usage("--keep needs --switch-output or --timestamp-filename");
	if (output->overwrite && output->switch_size)
		return error__hint(error__usage("with --overwrite, a file never grows to a size"),
				   "switch on a signal or after a time; -m sets how much is kept");
	if (output->path && !*output->path)
		return error__usage("the name of the output file is empty");
	return NULL;
}

bool record_flags__is_dry_run(const struct record_flags *flags)
{
	return flags->dry_run;
}
