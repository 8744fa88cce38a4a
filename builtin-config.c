/* perf config: shows and changes the settings of ~/.perfconfig. */
#include "builtin.h"

#include "util/base/file.h"

static void print_entry(const char *key, const char *value, struct output *out)
{
	output__escaped(out, key);
	output__char(out, '=');
	output__escaped(out, value);
}

static struct error *change(enum config_scope scope, char *assignment, const struct log *log)
{
	CLEANUP(config__deinit) struct config config = {};
	CLEANUP(replacement__deinit) struct replacement file = {};
	AUTO_FREE char *path = config__path(scope);
	const char *key = text__trim(strsep(&assignment, "="));
	AUTO_CLOSE int fd = -1;

	if (!path)
		return error__new("HOME is not set");
	error__delete(file__open_regular(path, &fd));
	if (fd >= 0 && file__is_foreign(fd))
		return error__hint(error__new("'%s' belongs to another user", path),
				   "set HOME to root's own, as 'sudo -H' does");
	TRY(config__read(&config, scope, log));
	TRY(config__set(&config, key, text__trim(assignment)));
	TRY(replacement__init(&file, path, 0644));
	config__print_file(&config, &file.out);
	if (!config_key__is_used(key))
		log__warn(log, "'%s' has no effect in perf-ng", key);
	return replacement__commit(&file);
}

static struct error *show(enum config_scope scope, const char *key, struct command *command)
{
	CLEANUP(config__deinit) struct config config = {};

	TRY(config__read(&config, scope, &command->log));
	vector__for_each (entry, &config) {
		if (key && strcasecmp(key, entry->key) != 0)
			continue;
		print_entry(entry->key, entry->value, &command->out);
		output__text(&command->out, key || config_key__is_used(entry->key)
						    ? "\n"
						    : "  # no effect in perf-ng\n");
		if (key && !config_key__is_used(key))
			log__warn(&command->log, "'%s' has no effect in perf-ng", key);
	}
	return NULL;
}

struct error *cmd_config(struct command *command, int argc, char **argv)
{
	bool lists = false, system = false, user = false;
	const struct option_spec table[] = {
		OPT_FLAG('l', "list", &lists, "list all settings; the default"),
		OPT_FLAG(0, "system", &system, "only /etc/perfconfig"),
		OPT_FLAG(0, "user", &user, "only ~/.perfconfig"),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(command__parse(command, "[<options>] [<section>.<name>[=<value>]...]", &argc, &argv));
	if ((system && user) || (lists && argc))
		return error__usage(lists && argc ? "--list takes no names"
						  : "--system and --user exclude each other");

	const enum config_scope scope = system ? CONFIG_SYSTEM : user ? CONFIG_USER : CONFIG_ALL;

	for (int i = 0; i < argc; i++)
		TRY(strchr(argv[i], '=')
			    ? change(system ? CONFIG_SYSTEM : CONFIG_USER, argv[i], &command->log)
			    : show(scope, argv[i], command));
	return argc ? NULL : show(scope, NULL, command);
}
