#include "ui/cli/record_options.h"

#include "ui/cli/record_flags.h"
#include "util/capture/plan/sampling.h"
#include "util/capture/tasks/cgroup_watch.h"
#include "util/event/companions.h"

void record_options__deinit(struct record_options *options)
{
	target_options__deinit(&options->target);
	free(STEAL(options->flags));
}

static struct record_flags *flags_of(struct record_options *options)
{
	if (!options->flags)
		options->flags = record_flags__new(&options->settings);
	return options->flags;
}

void record_options__add_basic(struct record_options *options, struct command *command)
{
	struct sampling_settings *sampling = &options->settings.sampling;
	const struct option_spec table[] = {
		OPT_FLAG(0, "sample-uid", &sampling->sample_uid, "note whose each thread is",
			 .given = &options->uids_given),
		OPT_FLAG(0, "all-cgroups", &sampling->all_cgroups,
			 "note each sample's cgroup and container",
			 .given = &options->cgroups_given),
		OPT_FLAG(0, "no-runtimes", &sampling->no_runtimes,
			 "with --call-graph unwind, do not read Python's or Java's frames"),
		OPT_END,
	};

	options->target.samples = true;
	target_options__add(&options->target, command);
	options__add(&command->options, table);
	record_flags__add_basic(flags_of(options), &command->options);
}

void record_options__add_all(struct record_options *options, struct command *command)
{
	record_options__add_basic(options, command);
	record_flags__add_rest(flags_of(options), &command->options);
	command->options.stop_at_word = true;
}

/* Changes of uid are put in their place by their time, which is that of CLOCK_MONOTONIC. */
static bool allow_uids(const struct record_options *options)
{
	const struct sampling_settings *sampling = &options->settings.sampling;

	vector__for_each (evsel, &options->target.evlist.events) {
		if ((*evsel)->terms.given & EVENT_TERM_TIME && !(*evsel)->terms.time)
			return false;
	}
	return !(sampling->omitted_bits & PERF_SAMPLE_TIME) &&
	       (!sampling->use_clock || sampling->clock == CLOCK_MONOTONIC);
}

static void note_owners_by_default(struct record_options *options)
{
	struct sampling_settings *sampling = &options->settings.sampling;
	const enum target_kind kind = options->target.target.kind;
	const bool is_wanted =
		options->owners == OWNERS_ALWAYS || (options->owners == OWNERS_OF_SHARED_TARGETS &&
						     (kind == TARGET_USERS || kind == TARGET_CPUS));

	sampling->sample_uid |= kind == TARGET_USERS && !options->uids_given;
	if (is_wanted && !options->uids_given && !sampling->sample_uid && allow_uids(options)) {
		sampling->sample_uid = true;
		sampling->unasked |= TOPIC_USERS;
	}
	if (is_wanted && !options->cgroups_given && !sampling->all_cgroups &&
	    cgroup_watch__is_possible()) {
		sampling->all_cgroups = true;
		sampling->unasked |= TOPIC_CGROUPS;
	}
}

struct error *record_options__resolve(struct record_options *options, struct command *command,
				      bool has_workload)
{
	struct evlist *evlist = &options->target.evlist;

	if (options->is_resolved)
		return NULL;
	options->is_resolved = true;
	TRY(record_flags__settle(flags_of(options)));
	if (options->settings.uid_method && !options->target.target.users.count)
		return error__usage("--uid-method needs -u");
	if (!evlist->events.count && !options->adds_events_later)
		TRY(evlist__add_default(evlist));
	options->settings.sampling.off_cpu |= options->settings.sampling.names_waits;
	if (options->settings.sampling.off_cpu)
		sampling__add_off_cpu_event(evlist);
	if (options->settings.output.switch_events) {
		TRY(error__wrap(evlist__parse(evlist, options->settings.output.switch_events),
				"option '--switch-output-event'"));
		for (size_t i = evlist->last_parsed; i < evlist->events.count; i++)
			evlist->events.items[i]->switches_output = true;
	}
	TRY(target_options__resolve(&options->target, command, has_workload));
	note_owners_by_default(options);
	if (options->settings.sampling.sample_bits & PERF_SAMPLE_DATA_SRC)
		evlist__add_mem_loads_aux(evlist);
	return NULL;
}
