#include "builtin.h"
#include "ui/stdio/list.h"
#include "util/base/file.h"

static const struct {
	const char *word;
	unsigned int classes;
} class_words[] = {
	{ "hw", EVENT_CLASS_HARDWARE },
	{ "hardware", EVENT_CLASS_HARDWARE },
	{ "sw", EVENT_CLASS_SOFTWARE | EVENT_CLASS_TOOL },
	{ "software", EVENT_CLASS_SOFTWARE | EVENT_CLASS_TOOL },
	{ "tool", EVENT_CLASS_TOOL },
	{ "cache", EVENT_CLASS_CACHE },
	{ "hwcache", EVENT_CLASS_CACHE },
	{ "pmu", EVENT_CLASS_PMU | EVENT_CLASS_VENDOR },
	{ "vendor", EVENT_CLASS_VENDOR },
	{ "pfm", EVENT_CLASS_VENDOR },
	{ "tracepoint", EVENT_CLASS_TRACEPOINT },
};

/* An event is listed if it is in one of the classes or matches one of the patterns. */
struct selection {
	unsigned int classes;
	struct text_list patterns;
	const char *pmu; /* or NULL */
};

static void selection__deinit(struct selection *selection)
{
	text_list__deinit(&selection->patterns);
}

static struct error *selection__add(struct selection *selection, const char *word)
{
	if (strcasecmp(word, "sdt") == 0 || strcasecmp(word, "metric") == 0 ||
	    strcasecmp(word, "metricgroup") == 0)
		return error__hint(error__usage("the class '%s' is not supported", word),
				   "the classes are hw, sw, tool, cache, pmu, vendor and "
				   "tracepoint; usdt:PATH lists a file's markers");
	for (size_t i = 0; i < ARRAY_SIZE(class_words); i++) {
		if (strcasecmp(word, class_words[i].word) == 0) {
			selection->classes |= class_words[i].classes;
			return NULL;
		}
	}
	text_list__split(&selection->patterns, word, ",");
	return NULL;
}

static bool selection__has(const struct selection *selection, const struct catalog_entry *entry)
{
	if (selection->pmu && (!entry->pmu || strcasecmp(entry->pmu, selection->pmu) != 0))
		return false;
	vector__for_each (pattern, &selection->patterns) {
		if (catalog_entry__matches(entry, *pattern))
			return true;
	}
	return entry->class & selection->classes;
}

static struct error *find_events(const struct selection *selection, const struct log *log,
				 struct catalog *catalog)
{
	CLEANUP(pmu_table__deinit) struct pmu_table pmus;
	const unsigned int classes =
		selection->patterns.count ? EVENT_CLASS_ALL : selection->classes;
	size_t kept = 0;

	pmu_table__init(&pmus, sysfs__root());

	struct error *no_tracefs = catalog__add(catalog, classes, &pmus, true);

	if (no_tracefs && classes == EVENT_CLASS_TRACEPOINT)
		return no_tracefs;
	log__warn_error(log, error__wrap(no_tracefs, "tracepoints are left out"));
	vector__for_each (entry, &catalog->entries) {
		if (selection__has(selection, entry))
			catalog->entries.items[kept++] = *entry;
	}
	catalog->entries.count = kept;
	if (!kept && selection->patterns.count)
		log__warn(log, "no event of this machine matches");
	else if (!kept)
		log__warn(log, "this machine has no such events%s",
			  pmus.core_count ? "" : "; 'perf test hardware' says more");
	return NULL;
}

static struct error *print_to_file(const struct catalog *catalog, const struct list_style *style,
				   const char *path)
{
	CLEANUP(replacement__deinit) struct replacement file = {};

	TRY(replacement__init(&file, path, 0666));
	list__print(catalog, style, &file.out);
	return replacement__commit(&file);
}

struct error *cmd_list(struct command *command, int argc, char **argv)
{
	CLEANUP(selection__deinit) struct selection selection = {};
	CLEANUP(catalog__deinit) struct catalog catalog = {};
	struct list_style style = { .descriptions = true };
	const char *path = NULL;
	bool json = false;
	bool names = false;
	const struct option_spec table[] = {
		OPT_FLAG('d', "desc", &style.descriptions, "describe vendor events (the default)"),
		OPT_FLAG(0, "details", &style.encodings, "describe every event, with its encoding"),
		OPT_FLAG(0, "long-desc", &style.encodings, "the same as --details", .hidden = true),
		OPT_FLAG('j', "json", &json, "print a JSON array"),
		OPT_FLAG(0, "raw-dump", &names, "print just the names, on one line"),
		OPT_TEXT(0, "unit", &selection.pmu, "pmu", "list only the events of this PMU"),
		OPT_TEXT('o', "output", &path, "file", "write here, not to standard output"),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(command__parse(
		command,
		"[<options>] [hw|sw|tool|cache|pmu|vendor|tracepoint|usdt:<path>|<pattern>]...",
		&argc, &argv));
	if (json && names)
		return error__usage("--json and --raw-dump exclude each other");
	style.format = json ? LIST_JSON : names ? LIST_NAMES : LIST_TEXT;
	style.encodings |= command->log.verbosity > 0;
	selection.classes = argc ? 0 : EVENT_CLASS_ALL;
	for (int i = 0; i < argc; i++)
		TRY(text__after(argv[i], "usdt:") ? NULL : selection__add(&selection, argv[i]));
	if (selection.classes || selection.patterns.count)
		TRY(find_events(&selection, &command->log, &catalog));
	for (int i = 0; i < argc; i++)
		TRY(text__after(argv[i], "usdt:")
			    ? catalog__add_markers(&catalog, strchr(argv[i], ':') + 1)
			    : NULL);
	if (path)
		return print_to_file(&catalog, &style, path);
	if (style.format == LIST_TEXT)
		command__start_pager(command);
	list__print(&catalog, &style, &command->out);
	return NULL;
}
