#include "ui/cli/target_options.h"

#include "util/event/breakpoints.h"
#include "util/system/privilege.h"
#include "util/system/tracefs.h"

#include <errno.h>

void target_options__deinit(struct target_options *options)
{
	target__deinit(&options->target);
	evlist__deinit(&options->evlist);
	error__delete(options->no_tracefs);
}

#define OPTIONS_OF(handler, member) CONTAINER_OF(handler, struct target_options, member)

struct error *target_options__defer(struct target_options *options, struct error *error)
{
	if (!error || (error->code != EACCES && error->code != EPERM))
		return error;
	options->no_tracefs = error__first(options->no_tracefs, error);
	return NULL;
}

static struct error *refuse_tracepoints(struct target_options *options)
{
	AUTO_FREE char *command = tracefs__opening_command();
	const enum paranoid_level counting =
		options->target.kind == TARGET_CPUS ? LEVEL_CPUS : LEVEL_KERNEL;
	struct permissions permissions;

	permissions__read(&permissions);
	return permissions__advise(&permissions, STEAL(options->no_tracefs),
				   (struct need){ options->samples ? LEVEL_TRACEPOINTS : counting,
						  options->samples, command });
}

struct error *target_options__explain(struct target_options *options, struct error *error)
{
	if (error && !strstr(error->message, "tracefs"))
		return error;
	TRY(target_options__defer(options, error));
	return options->no_tracefs ? refuse_tracepoints(options) : NULL;
}

static struct error *handle_event(struct option_handler *handler, const char *value, bool negated)
{
	(void)negated;

	struct target_options *options = OPTIONS_OF(handler, event_handler);

	return target_options__defer(options, evlist__parse(&options->evlist, value));
}

/* With a value it is --filter, and without one --exclude-perf. */
static struct error *handle_filter(struct option_handler *handler, const char *value, bool negated)
{
	struct evlist *evlist = &OPTIONS_OF(handler, filter_handler)->evlist;

	(void)negated;
	if (OPTIONS_OF(handler, filter_handler)->no_tracefs)
		return NULL;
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
		OPT_FLAG(0, "descendants", &target->descendants,
			 "with -p, also the children that they already have"),
		OPT_IDS('t', "tid", &target->tids, "tids", "observe these running threads"),
		OPT_HANDLER('u', "uid", &options->user_handler, "users",
			    "observe these users, by name or number; also --user and --users",
			    .aliases = { "user", "users" }),
		OPT_FLAG('a', "all-cpus", &target->all_cpus, "observe the whole machine"),
		OPT_TEXT('C', "cpu", &target->cpu_list, "cpus",
			 "observe only these CPUs, as in 0-3,8"),
		OPT_HANDLER('G', "cgroup", &options->cgroup_handler, "cgroups",
			    "observe only these cgroups or containers; also --containers",
			    .aliases = { "cgroups", "container", "containers" }),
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
	TRY(breakpoints__place(&options->evlist, &options->target));
	return options->no_tracefs ? refuse_tracepoints(options) : assign_cgroups(options);
}
