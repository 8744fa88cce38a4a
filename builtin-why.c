/* perf why: records a target with its waits, or reads such a recording, and says where its time
 * went. */
#include "builtin.h"
#include "ui/cli/read_options.h"
#include "ui/cli/record_options.h"
#include "ui/export/why_json.h"
#include "ui/stdio/why/why_text.h"

enum { FREQUENCY = 499 }; /* samples tell only where a thread runs, not for how long */

struct why {
	struct read_options input;
	struct record_options record;
	struct text_list users, cgroups;
	const char *least_stall;
	bool is_json, shows_all, has_record_option;
};

static void why__deinit(struct why *why)
{
	read_options__deinit(&why->input);
	record_options__deinit(&why->record);
	text_list__deinit(&why->users);
	text_list__deinit(&why->cgroups);
}

static struct error *parse_options(struct why *why, struct command *command, int *argc,
				   char ***argv)
{
	struct target *target = &why->record.target.target;
	struct recorder_settings *settings = &why->record.settings;
	const struct option_spec table[] = {
		OPT_IDS('p', "pid", &target->pids, "pids", "these processes"),
		OPT_FLAG(0, "descendants", &target->descendants,
			 "with -p, also the children that they already have",
			 .given = &why->has_record_option),
		OPT_IDS('t', "tid", &target->tids, "tids", "these threads"),
		OPT_LIST('u', "uid", &why->users, "users", "these users; also --user and --users",
			 .aliases = { "user", "users" }),
		OPT_LIST('G', "cgroups", &why->cgroups, "cgroups",
			 "these cgroups or containers; also --containers",
			 .aliases = { "cgroup", "container", "containers" }),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "record the whole machine",
			 .given = &why->has_record_option),
		OPT_TEXT('o', "output", &settings->output.path, "file",
			 "keep the recording here instead of in perf.data",
			 .given = &why->has_record_option),
		OPT_UNSIGNED('F', "freq", &settings->sampling.frequency, "hertz",
			     "samples a second of running threads (default: 499)", .least = 1,
			     .most = UINT32_MAX, .given = &why->has_record_option),
		OPT_TEXT(0, "longer-than", &why->least_stall, "time",
			 "list each stall of this length or more, such as 100ms"),
		OPT_FLAG(0, "all", &why->shows_all, "show all threads and places"),
		OPT_FLAG(0, "json", &why->is_json, "print one JSON object"),
		OPT_END,
	};

	settings->sampling.frequency = FREQUENCY;
	options__add(&command->options, table);
	read_options__add_input(&why->input, command);
	read_options__add_symbols(&why->input, command);
	read_options__add_filters(&why->input, command);
	command->options.stop_at_word = true;
	return command__parse(command, "[<options>] [-- <command>]", argc, argv);
}

#define MOVE_VECTOR(to, from) ((to) = (from), (from) = (__typeof__(from)){})

/* What would have chosen the target chooses among the samples. */
static struct error *prepare_to_read(struct why *why, bool has_workload)
{
	struct target *target = &why->record.target.target;
	struct filter_options *filter = &why->input.filter;

	if (has_workload)
		return error__usage("give a recording with -i or a command to record, not both");
	if (why->has_record_option)
		return error__usage(
			"-a, -o, -F and --descendants need a command or a target to record");
	MOVE_VECTOR(filter->pids, target->pids);
	MOVE_VECTOR(filter->tids, target->tids);
	MOVE_VECTOR(filter->users, why->users);
	MOVE_VECTOR(filter->cgroups, why->cgroups);
	return NULL;
}

static struct error *record_target(struct why *why, struct command *command, int argc, char **argv)
{
	struct record_options *record = &why->record;
	struct output_settings *output = &record->settings.output;

	if (output->path && strcmp(output->path, "-") == 0)
		return error__usage("the recording cannot share standard output with the answer");
	why->input.session.reader.path = output->path = output->path ?: "perf.data";
	MOVE_VECTOR(record->target.target.users, why->users);
	MOVE_VECTOR(record->target.target.cgroups, why->cgroups);
	record->owners = OWNERS_ALWAYS;
	record->keeps_standard_output = why->is_json;
	record->settings.sampling.names_waits = true;
	TRY(call_graph__parse(&record->settings.sampling.call_graph, "unwind"));
	if (!argc)
		log__note(&command->log, "Recording; press Ctrl-C for the answer");
	return record_run(record, command, argc, argv);
}

static struct error *answer(struct why *why, uint64_t least_stall, struct command *command)
{
	OWNED(session) session = NULL;
	OWNED(filter) filter = NULL;
	CLEANUP(account__deinit) struct account account = {};

	why->input.session.gives_runs = why->input.session.merges_cores = true;
	TRY(read_options__open(&why->input, command, &session));
	if (!session->weights.off_cpu_event)
		return error__hint(error__new("%s holds no waits", session->name),
				   "record with 'perf why -- COMMAND', or 'perf record --off-cpu'");
	TRY(filter__new(&why->input.filter, session, &filter));

	OWNED(error) damage = account__read(&account, session, filter, least_stall);

	if (why->is_json) {
		why__write_json(&account, &command->out);
	} else if (least_stall) {
		command__start_pager(command);
		why__print_stalls(&account, &command->out);
	} else {
		why__print(&account, why->shows_all, &command->out);
	}
	TRY(error__first(STEAL(damage), output__flush(&command->out)));
	filter__warn_unmatched(filter);
	return session__conclude(session);
}

struct error *cmd_why(struct command *command, int argc, char **argv)
{
	CLEANUP(why__deinit) struct why why = { .input.takes_several = true };
	const struct target *target = &why.record.target.target;
	uint64_t least_stall = 0;

	TRY(parse_options(&why, command, &argc, &argv));
	if (why.least_stall) {
		TRY(error__wrap(text__to_duration(why.least_stall, NSEC_PER_MSEC, &least_stall),
				"option '--longer-than'"));
		least_stall = MAX(least_stall, 1U);
	}

	const bool has_target = argc || target->all_cpus || target->pids.count ||
				target->tids.count || why.users.count || why.cgroups.count;

	if (has_target && !why.input.inputs.count)
		TRY(record_target(&why, command, argc, argv));
	else
		TRY(prepare_to_read(&why, argc));
	return answer(&why, least_stall, command);
}
