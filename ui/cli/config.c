#include "ui/cli/config.h"

#include "util/base/file.h"
#include "util/symbol/cache.h"

#include <errno.h>
#include <sys/stat.h>

enum { LARGEST_FILE = 64 * 1024 };

/* In the order in which they apply. A row with a value is for that one alone. */
static const struct config_use {
	const char *key, *commands, *option, *value;
} uses[] = {
	{ "call-graph.record-mode", "record top", "record-mode" },
	{ "call-graph.dump-size", "record top", "dump-size" },
	{ "call-graph.order", "report", "call-graph" },
	{ "call-graph.sort-key", "report", "call-graph" },
	{ "call-graph.threshold", "report", "call-graph" },
	{ "call-graph.print-type", "report", "call-graph" },
	{ "record.call-graph", "record", "record-mode" },
	{ "record.build-id", "record", "no-buildid", "skip" },
	{ "record.build-id", "record", "no-buildid-cache", "no-cache" },
	{ "top.call-graph", "top", "record-mode" },
	{ "top.children", "top", "children" },
	{ "report.children", "report", "children" },
	{ "report.group", "report", "group" },
	{ "report.percent-limit", "report", "percent-limit" },
	{ "report.skip-empty", "report", "skip-empty" },
	{ "report.sort_order", "report", "sort" },
	{ "hist.percentage", "report top diff", "percentage" },
	{ "annotate.demangle", "annotate", "demangle" },
	{ "annotate.disassembler_style", "annotate", "disassembler-style" },
	{ "annotate.show_nr_samples", "annotate", "show-nr-samples" },
	{ "annotate.show_total_period", "annotate", "show-total-period" },
	{ "diff.compute", "diff", "compute" },
	{ "diff.order", "diff", "order" },
	{ "stat.big-num", "stat", "big-num" },
	{ "stat.no-csv-summary", "stat", "no-csv-summary" },
	{ "trace.add_events", "trace", "event" },
	{ "trace.no_inherit", "trace", "no-inherit" },
};

void config__deinit(struct config *config)
{
	vector__for_each (entry, config) {
		free(entry->key);
		free(entry->value);
	}
	vector__deinit(config);
}

static struct config_entry *find(const struct config *config, const char *key)
{
	vector__for_each (entry, config) {
		if (strcasecmp(entry->key, key) == 0)
			return entry;
	}
	return NULL;
}

const char *config__get(const struct config *config, const char *key)
{
	return find(config, key) ? find(config, key)->value : NULL;
}

struct error *config__set(struct config *config, const char *key, const char *value)
{
	const char *dot = strrchr(key, '.');

	if (!dot || dot == key || !dot[1] || strpbrk(key, " \t\r\n\v\f=[]#;\"\\") ||
	    strchr(value, '\n'))
		return error__usage(
			"'%s' is not a key such as report.children, with a value of one line", key);
	if (!find(config, key))
		vector__push(config, (struct config_entry){ text__lower(xstrdup(key)) });
	free(find(config, key)->value);
	find(config, key)->value = xstrdup(value);
	return NULL;
}

/* In place: ends it at a comment, and takes out quotes and backslashes. */
static char *unquote(char *line)
{
	char *to = line;
	bool is_quoted = false;

	for (const char *at = line; *at && (is_quoted || !strchr("#;", *at)); at++) {
		if (*at == '"')
			is_quoted = !is_quoted;
		else
			*to++ = *at == '\\' && at[1] ? *++at : *at;
	}
	*to = '\0';
	return text__trim(line);
}

struct error *config__parse(struct config *config, const char *text)
{
	AUTO_FREE char *copy = xstrdup(text__after(text, "\xef\xbb\xbf") ?: text);
	const char *section = NULL;
	char *rest = copy;

	for (int number = 1; rest; number++) {
		char *line = unquote(strsep(&rest, "\n"));

		if (*line == '[' && strchr(line, ']')) {
			section = text__trim(strsep(&line, "]") + 1);
			line = text__trim(line);
			for (char *space; (space = strchr(section, ' '));)
				*space = '.';
		}
		if (*line) {
			AUTO_FREE char *key =
				xasprintf("%s.%s", section ?: "", text__trim(strsep(&line, "=")));
			OWNED(error) error =
				config__set(config, key, line ? text__trim(line) : "true");

			if (error)
				return error__new("line %d is neither '[section]' nor 'name = "
						  "value' below one",
						  number);
		}
	}
	return NULL;
}

char *config__path(enum config_scope scope)
{
	if (getenv("PERF_CONFIG"))
		return xstrdup(getenv("PERF_CONFIG"));
	if (scope == CONFIG_SYSTEM)
		return xstrdup("/etc/perfconfig");
	return getenv("HOME") ? xasprintf("%s/.perfconfig", getenv("HOME")) : NULL;
}

/* sudo may keep the caller's HOME. */
static struct error *read_file(struct config *config, enum config_scope scope,
			       const struct log *log)
{
	AUTO_FREE char *path = config__path(scope);
	struct stat status;
	SCRATCH(text);

	if (!path || stat(path, &status) || !status.st_size)
		return NULL;
	if (status.st_uid && status.st_uid != geteuid()) {
		log__warn(log, "'%s' is ignored: it belongs to neither you nor root", path);
		return NULL;
	}
	TRY(file__read(path, LARGEST_FILE, &text));
	return error__wrap(config__parse(config, output__string(&text)), "'%s'", path);
}

struct error *config__read(struct config *config, enum config_scope scope, const struct log *log)
{
	const bool is_one_file = getenv("PERF_CONFIG") || scope != CONFIG_ALL;

	if (is_one_file)
		return read_file(config, scope, log);
	TRY(getenv("PERF_CONFIG_NOSYSTEM") ? NULL : read_file(config, CONFIG_SYSTEM, log));
	return getenv("PERF_CONFIG_NOGLOBAL") ? NULL : read_file(config, CONFIG_USER, log);
}

void config__print_file(const struct config *config, struct output *out)
{
	vector__for_each (entry, config) {
		const int length = (int)(strrchr(entry->key, '.') - entry->key);

		if (entry == config->items || strncmp(entry[-1].key, entry->key, length + 1) != 0 ||
		    strchr(entry[-1].key + length + 1, '.'))
			output__printf(out, "[%.*s]\n", length, entry->key);
		output__printf(out, "\t%s = ", entry->key + length + 1);
		for (const char *at = entry->value; *at; at++)
			output__printf(out,
				       strchr("#;", *at)     ? "\"%c\""
				       : strchr("\\\"", *at) ? "\\%c"
							     : "%c",
				       *at);
		output__char(out, '\n');
	}
}

bool config_key__is_used(const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (strcasecmp(uses[i].key, key) == 0)
			return true;
	}
	return strcasecmp(key, "buildid.dir") == 0;
}

struct error *config__apply(const struct config *config, const char *command,
			    const struct options *options)
{
	const char *cache = config__get(config, "buildid.dir");
	AUTO_FREE char *at_home = cache && text__after(cache, "~/") && getenv("HOME")
					  ? xasprintf("%s%s", getenv("HOME"), cache + 1)
					  : NULL;

	if (cache)
		setenv(CACHE_VARIABLE, at_home ?: cache, false);
	for (const struct config_use *use = uses; use < uses + ARRAY_SIZE(uses); use++) {
		const char *value = text__has_word(use->commands, command)
					    ? config__get(config, use->key)
					    : NULL;

		if (value && (!use->value || strcasecmp(value, use->value) == 0))
			TRY(error__hint(error__wrap(options__preset(options, use->option,
								    use->value ? "true" : value),
						    "the setting '%s'", use->key),
					"change it with 'perf config %s=VALUE'", use->key));
	}
	return NULL;
}
