#include "util/probe/program_files.h"

#include "util/base/file.h"

#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>

enum { LARGEST_CACHE = 64 << 20 };

static bool is_for_this_machine(const char *path)
{
	OWNED(elf_file) own =
		elf_file__if_valid(open("/proc/self/exe", O_RDONLY | O_CLOEXEC), "perf");
	OWNED(elf_file) file = NULL;
	OWNED(error) error = elf_file__open(path, &file);

	return !error && (!own || own->header.e_machine == file->header.e_machine);
}

static char *find_in(const char *directories, const char *name, const char *origin, int access_mode)
{
	CLEANUP(text_list__deinit) struct text_list list = {};
	struct stat status;

	text_list__split(&list, directories ?: "", ":");
	vector__for_each (directory, &list) {
		const char *rest =
			text__after(*directory, "$ORIGIN") ?: text__after(*directory, "${ORIGIN}");
		AUTO_FREE char *path =
			xasprintf("%s%s/%s", rest ? origin : "", rest ?: *directory, name);

		if (!stat(path, &status) && S_ISREG(status.st_mode) && !access(path, access_mode))
			return STEAL(path);
	}
	return NULL;
}

char *find_command(const char *name)
{
	return strchr(name, '/') ? xstrdup(name)
				 : find_in(getenv("PATH") ?: "/bin:/usr/bin", name, "", X_OK);
}

/* The loader's cache holds whole paths, each with a NUL. */
static char *find_in_cache(const char *name)
{
	SCRATCH(cache);

	error__delete(file__read("/etc/ld.so.cache", LARGEST_CACHE, &cache));

	const char *all = output__string(&cache);

	for (const char *path = all; path < all + cache.length; path += strlen(path) + 1) {
		const char *rest = *path == '/' ? text__after(strrchr(path, '/') + 1, name) : NULL;

		if (rest &&
		    (!*rest || text__after(rest, ".so.") ||
		     (*rest == '.' && text__ends_with(name, ".so"))) &&
		    is_for_this_machine(path))
			return xstrdup(path);
	}
	return NULL;
}

/* Appends the strings that the dynamic section has for a tag. */
static void list_dynamic(const struct elf_file *file, int64_t tag, struct text_list *strings)
{
	GElf_Shdr header;
	Elf_Scn *section = elf_file__section(file, ".dynamic", &header);
	Elf_Data *entries = section ? elf_getdata(section, NULL) : NULL;
	GElf_Dyn entry;

	for (int i = 0; entries && gelf_getdyn(entries, i, &entry); i++) {
		const char *text = entry.d_tag == tag
					   ? elf_strptr(file->elf, header.sh_link, entry.d_un.d_val)
					   : NULL;

		if (text)
			vector__push(strings, xstrdup(text));
	}
}

char *find_library(const char *name, const struct program *user)
{
	CLEANUP(text_list__deinit) struct text_list places = {};
	AUTO_FREE char *path = xstrdup(user ? user->path : "");
	const char *origin = dirname(path);

	if (strchr(name, '/'))
		return xstrdup(name);
	if (user)
		list_dynamic(user->file, DT_RPATH, &places);
	vector__push(&places, xstrdup(getenv("LD_LIBRARY_PATH") ?: ""));
	if (user)
		list_dynamic(user->file, DT_RUNPATH, &places);
	vector__for_each (place, &places) {
		char *found = find_in(*place, name, origin, R_OK);

		if (found)
			return found;
	}
	return find_in_cache(name);
}

void program_files__deinit(struct program_files *files)
{
	vector__for_each (file, &files->files)
		free(file->path);
	vector__deinit(&files->files);
	id_map__deinit(&files->inodes);
}

/* Takes over the path, which may be NULL. */
static void add(struct program_files *files, struct program_file file)
{
	struct stat status = {};
	const bool exists = file.path && !stat(file.path, &status);
	const uint64_t key = status.st_ino ^ (uint64_t)status.st_dev << 44;

	if (!exists || id_map__get(&files->inodes, key) != ID_NONE) {
		free(file.path);
		return;
	}
	id_map__set(&files->inodes, key, true);
	vector__push(&files->files, file);
}

/* Takes over the path, and gives that of what runs it. */
static char *follow_script(char *path)
{
	CLEANUP(text_list__deinit) struct text_list words = {};
	AUTO_CLOSE int fd = -1;

	error__delete(path ? file__open_regular(path, &fd) : NULL);

	char line[256] = "";

	if (read(fd, line, sizeof(line) - 1) < 0 || !text__after(line, "#!"))
		return path;
	*strchrnul(line, '\n') = '\0';
	text_list__split(&words, line + 2, " \t");
	free(path);
	if (!words.count)
		return NULL;
	return find_command(
		words.items[words.count > 1 && text__ends_with(words.items[0], "/env")]);
}

void program_files__add_command(struct program_files *files, const char *name)
{
	size_t next = files->files.count;

	add(files, (struct program_file){ follow_script(find_command(name)) });
	for (; next < files->files.count; next++) {
		CLEANUP(text_list__deinit) struct text_list needed = {};
		OWNED(program) user = NULL;
		OWNED(error) error = program__open(files->files.items[next].path, &user);

		if (!error)
			list_dynamic(user->file, DT_NEEDED, &needed);
		vector__for_each (library, &needed)
			add(files, (struct program_file){ find_library(*library, user), true });
	}
}

/* The path itself if it leads to the same file, as it then also leads to the debug file. */
static char *path_of_mapping(pid_t pid, uint64_t start, uint64_t end, const char *shown)
{
	AUTO_FREE char *link =
		xasprintf("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, pid, start, end);
	struct stat mapped, named;

	if (stat(link, &mapped))
		return xasprintf("/proc/%d/root%s", pid, shown);
	return !stat(shown, &named) && named.st_ino == mapped.st_ino &&
			       named.st_dev == mapped.st_dev
		       ? xstrdup(shown)
		       : STEAL(link);
}

void program_files__add_process(struct program_files *files, pid_t pid)
{
	AUTO_FREE char *maps = xasprintf("/proc/%d/maps", pid),
		       *link = xasprintf("/proc/%d/exe", pid);
	AUTO_FCLOSE FILE *list = fopen(maps, "re");
	AUTO_FREE char *line = NULL;
	char program[PATH_MAX] = "";
	size_t room = 0;

	if (readlink(link, program, sizeof(program) - 1) < 0)
		return;
	while (list && getline(&line, &room, list) > 0) {
		const char *path = strchr(text__trim(line), '/');
		char *at = line;
		const uint64_t start = strtoull(at, &at, 16), end = strtoull(at + 1, &at, 16);

		if (path && at[strlen(" rw")] == 'x')
			add(files,
			    (struct program_file){ path_of_mapping(pid, start, end, path),
						   strcmp(path, program) != 0, start,
						   strtoull(at + strlen(" rwxp"), NULL, 16) });
	}
}
