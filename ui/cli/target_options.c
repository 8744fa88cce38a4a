#include "ui/cli/target_options.h"

void target_options__deinit(struct target_options *options)
{
	target__deinit(&options->target);
	evlist__deinit(&options->evlist);
}

#define OPTIONS_OF(handler, member) CONTAINER_OF(handler, struct target_options, member)

static struct error *handle_event(struct option_handler *handler, const char *value, bool negated)
{
	(void)negated;
	return evlist__parse(&OPTIONS_OF(handler, event_handler)->evlist, value);
}

/* With a value it is --filter, and without one --exclude-perf. */
static struct error *handle_filter(struct option_handler *handler, const char *value, bool negated)
{
	struct evlist *evlist = &OPTIONS_OF(handler, filter_handler)->evlist;

	(void)negated;
	return value ? evlist__add_filter(evlist, value) : evlist__exclude_self(evlist);
}

static struct error *handle_users(struct option_handler *handler, const char *value, bool negated)
{
	(void)negated;
	vector__push(&OPTIONS_OF(handler, user_handler)->target.users, xstrdup(value));
	return NULL;
}

/* Empty names count: they stand for the events that are in no cgroup. */
static struct error *handle_cgroups(struct option_handler *handler, const char *value, bool negated)
{
	struct target_options *options = OPTIONS_OF(handler, cgroup_handler);
	AUTO_FREE char *copy = xstrdup(value);

	(void)negated;
	if (!value[strspn(value, " \t\r\n")])
		return error__usage("the list of cgroups is empty");
	for (char *rest = copy; rest;)
		vector__push(&options->target.cgroups, xstrdup(text__trim(strsep(&rest, ","))));
	options->events_before_cgroups = options->evlist.origins;
	return NULL;
}

void target_options__add(struct target_options *options, struct command *command)
{
	struct target *target = &options->target;
	const struct option_spec table[] = {
		OPT_HANDLER('e', "event", &options->event_handler, "events",
			    "the events to measure; 'perf list' names them"),
		OPT_HANDLER(0, "pfm-events", &options->event_handler, "events",
			    "the same as --event", .hidden = true),
		OPT_HANDLER(0, "filter", &options->filter_handler, "expression",
			    "keep only matching hits of the tracepoints of the last -e"),
		OPT_HANDLER(0, "exclude-perf", &options->filter_handler, NULL,
			    "drop perf's own hits of the tracepoints of the last -e"),
		OPT_FLAG(0, "all-user", &options->all_user, "measure in user space only"),
		OPT_FLAG(0, "all-kernel", &options->all_kernel, "measure in the kernel only"),
		OPT_IDS('p', "pid", &target->pids, "pids", "observe these running processes"),
		OPT_IDS('t', "tid", &target->tids, "tids", "observe these running threads"),
		OPT_HANDLER('u', "uid", &options->user_handler, "users",
			    "observe the threads of these users, by name or number"),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "observe the whole machine"),
		OPT_TEXT('C', "cpu", &target->cpu_list, "cpus",
			 "observe only these CPUs, as in 0-3,8"),
		OPT_HANDLER('G', "cgroup", &options->cgroup_handler, "cgroups",
			    "observe only these cgroups, by name or full path"),
		OPT_END,
	};

	options->event_handler.handle = handle_event;
	options->filter_handler.handle = handle_filter;
	options->user_handler.handle = handle_users;
	options->cgroup_handler.handle = handle_cgroups;
	options__add(&command->options, table);
}

/* In "-e a -e b -G name -e c", the one name is for the events before it. */
static struct error *assign_cgroups(struct target_options *options)
{
	const struct text_list *names = &options->target.cgroups;
	const uint32_t before = options->events_before_cgroups;
	AUTO_VECTOR struct text_list borrowed = {};

	if (names->count != 1 || !before || before == options->evlist.origins)
		return evlist__assign_cgroups(&options->evlist, names);
	for (uint32_t i = 0; i < options->evlist.origins; i++)
		vector__push(&borrowed, i < before ? names->items[0] : "");
	return evlist__assign_cgroups(&options->evlist, &borrowed);
}

struct error *target_options__resolve(struct target_options *options, struct command *command,
				      bool has_workload)
{
	if (options->all_user && options->all_kernel)
		return error__usage("--all-user and --all-kernel exclude each other");
	if (options->all_user || options->all_kernel)
		evlist__restrict_levels(&options->evlist, options->all_user);
	TRY(target__resolve(&options->target, has_workload, &command->log));
	return assign_cgroups(options);
}
