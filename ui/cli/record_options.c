#include "ui/cli/record_options.h"

#include "ui/cli/record_flags.h"
#include "util/capture/plan/sampling.h"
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
	target_options__add(&options->target, command);
	record_flags__add_basic(flags_of(options), &command->options);
}

void record_options__add_all(struct record_options *options, struct command *command)
{
	record_options__add_basic(options, command);
	record_flags__add_rest(flags_of(options), &command->options);
	command->options.stop_at_word = true;
}

struct error *record_options__resolve(struct record_options *options, struct command *command,
				      bool has_workload)
{
	struct evlist *evlist = &options->target.evlist;

	TRY(record_flags__settle(flags_of(options)));
	if (options->settings.uid_method && !options->target.target.users.count)
		return error__usage("--uid-method needs -u");
	if (!evlist->events.count)
		TRY(evlist__add_default(evlist));
	if (options->settings.sampling.off_cpu)
		sampling__add_off_cpu_event(evlist);
	TRY(target_options__resolve(&options->target, command, has_workload));
	if (options->settings.sampling.sample_bits & PERF_SAMPLE_DATA_SRC)
		evlist__add_mem_loads_aux(evlist);
	return NULL;
}
