#include "builtin.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/cache.h"
#include "util/symbol/elf/debug_search.h"
#include "util/symbol/elf/elf_symbols.h"
#include "util/symbol/safe_open.h"

#include <inttypes.h>

struct cache_settings {
	struct text_list add, update, remove, purge;
	bool list, purge_all, prune;
	const char *limit;
};

static void cache_settings__deinit(struct cache_settings *settings)
{
	text_list__deinit(&settings->add);
	text_list__deinit(&settings->update);
	text_list__deinit(&settings->remove);
	text_list__deinit(&settings->purge);
}

/* A debug file keeps the header of the code's section, but not its bytes. */
static bool is_debug_file(const struct elf_file *file)
{
	return !elf_file__section(file, ".text", NULL) &&
	       (elf_file__has_dwarf(file) || elf_file__has_symtab(file));
}

static struct error *open_with_build_id(const char *path, struct elf_file **file)
{
	TRY(elf_file__open(path, file));
	if (!(*file)->build_id.size)
		return error__hint(error__new("'%s' has no build-id", path),
				   "link it with -Wl,--build-id");
	return NULL;
}

static struct error *add_file(const struct log *log, const char *path, bool replace)
{
	AUTO_FREE char *real_path = realpath(path, NULL);
	OWNED(elf_file) file = NULL;
	char id[BUILD_ID_TEXT_SIZE];

	TRY(open_with_build_id(path, &file));

	const char *listed = real_path ?: path;
	const enum cache_item item = is_debug_file(file) ? CACHE_DEBUG : CACHE_BINARY;
	const struct debug_search search = { OWN_ROOT, "", listed, &file->build_id, file };
	OWNED(elf_file) debug = elf_file__has_dwarf(file) ? NULL : debug_search__run(&search);

	/* The copy that is there may be a stripped one. */
	if (replace || elf_file__has_symtab(file) || !cache__touch(&file->build_id, item))
		TRY(cache__add_file(file, item, listed));
	if (debug && (replace || !cache__touch(&file->build_id, CACHE_DEBUG)))
		TRY(cache__add_file(debug, CACHE_DEBUG, listed));
	log__verbose(log, "added %s %s", build_id__format(&file->build_id, id), listed);
	return NULL;
}

/* Removes the entry with a build-id, or else all that came from a path. */
static struct error *remove_entries(const struct log *log, const struct build_id *id,
				    const char *word)
{
	CLEANUP(cache_entry_vector__deinit) struct cache_entry_vector entries = {};
	AUTO_FREE char *real_path = realpath(word, NULL);
	char text[BUILD_ID_TEXT_SIZE];
	bool found = false;

	TRY(cache__list(&entries));
	vector__for_each (entry, &entries) {
		if (id ? !build_id__equal(id, &entry->id)
		       : strcmp(entry->path, real_path ?: word) != 0)
			continue;
		TRY(cache__remove(&entry->id));
		log__verbose(log, "removed %s %s", build_id__format(&entry->id, text), entry->path);
		found = true;
	}
	return found ? NULL
		     : error__hint(error__new("'%s' is not in the cache", word),
				   "'perf buildid-cache --list' shows what is");
}

static struct error *remove_file(const struct log *log, const char *word)
{
	OWNED(elf_file) file = NULL;
	struct build_id id;

	if (access(word, F_OK) < 0 && build_id__parse(text__after(word, "0x") ?: word, &id))
		return remove_entries(log, &id, word);
	TRY(open_with_build_id(word, &file));
	return remove_entries(log, &file->build_id, word);
}

static struct error *prune(const struct log *log, uint64_t limit)
{
	CLEANUP(cache_entry_vector__deinit) struct cache_entry_vector removed = {};
	struct error *error = cache__prune(limit, &removed);
	uint64_t bytes = 0;

	vector__for_each (entry, &removed)
		bytes += entry->size;
	if (removed.count)
		log__note(log, "removed %zu %s, %.1f MB", removed.count,
			  removed.count == 1 ? "entry" : "entries", (double)bytes / (1 << 20));
	return error;
}

static struct error *list(struct command *command)
{
	CLEANUP(cache_entry_vector__deinit) struct cache_entry_vector entries = {};

	TRY(cache__list(&entries));
	vector__for_each (entry, &entries) {
		build_id__print(&entry->id, &command->out);
		if (command->log.verbosity)
			output__printf(&command->out, " %12" PRIu64, entry->size);
		output__char(&command->out, ' ');
		output__escaped(&command->out, entry->path);
		output__char(&command->out, '\n');
	}
	return NULL;
}

static struct error *run(struct command *command, const struct cache_settings *settings)
{
	const struct log *log = &command->log;
	const bool adds = settings->add.count || settings->update.count;
	const bool prunes = settings->prune || settings->limit || settings->purge_all;
	uint64_t limit;

	TRY(settings->limit ? error__wrap(text__to_size(settings->limit, &limit), "--limit")
			    : cache__limit(&limit));
	if (settings->purge_all)
		TRY(prune(log, 0));
	vector__for_each (path, &settings->purge)
		TRY(remove_entries(log, NULL, *path));
	vector__for_each (word, &settings->remove)
		TRY(remove_file(log, *word));
	vector__for_each (path, &settings->add)
		TRY(add_file(log, *path, false));
	vector__for_each (path, &settings->update)
		TRY(add_file(log, *path, true));
	if (adds || prunes)
		TRY(prune(log, limit));
	if (settings->list || !(adds || prunes || settings->remove.count || settings->purge.count))
		return list(command);
	return NULL;
}

struct error *cmd_buildid_cache(struct command *command, int argc, char **argv)
{
	CLEANUP(cache_settings__deinit) struct cache_settings settings = {};
	const struct option_spec table[] = {
		OPT_FLAG('l', "list", &settings.list, "list the cached files; the default"),
		OPT_LIST('a', "add", &settings.add, "files", "add binaries or debug files"),
		OPT_LIST('u', "update", &settings.update, "files",
			 "add files, replacing the cached copies"),
		OPT_LIST('r', "remove", &settings.remove, "files",
			 "remove the entries of these files or build-ids"),
		OPT_LIST('p', "purge", &settings.purge, "paths",
			 "remove every build that came from these paths"),
		OPT_FLAG('P', "purge-all", &settings.purge_all, "empty the cache"),
		OPT_FLAG(0, "prune", &settings.prune,
			 "remove what was used longest ago, down to the size limit"),
		OPT_TEXT(0, "limit", &settings.limit, "size", "prune down to this size instead"),
		OPT_IMPLIED('f', "force", NULL,
			    "accepted for upstream's scripts: nothing asks first"),
		OPT_END,
	};

	options__add(&command->options, table);
	TRY(command__parse_all(command, "[<options>]", argc, argv));
	return run(command, &settings);
}
