#include "util/symbol/elf/debuginfod.h"

#include "util/base/progress.h"
#include "util/symbol/build_id_text.h"
#include "util/symbol/safe_open.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>

#define FUNCTION(library, name) ((typeof(name) *)dlsym((library)->handle, #name))

struct debuginfod_library {
	void *handle;
	debuginfod_client *client;
};

/* A signal handler has no argument, and the library's callback none without the library. */
static struct {
	atomic_bool is_interrupted;
	struct progress progress;
} download;

void debuginfod__deinit(struct debuginfod *debuginfod)
{
	struct debuginfod_library *library = debuginfod->library;

	if (library)
		FUNCTION(library, debuginfod_end)(library->client);
	free(library);
}

/* As debuginfod-client-config(7) says. NULL if there is no home. */
static char *cache_directory(void)
{
	const char *home = getenv("HOME"), *given = getenv(DEBUGINFOD_CACHE_PATH_ENV_VAR);
	const char *caches = getenv("XDG_CACHE_HOME");
	AUTO_FREE char *old = home ? xasprintf("%s/.debuginfod_client_cache", home) : NULL;

	if (given && *given)
		return xstrdup(given);
	if (old && access(old, F_OK) == 0)
		return STEAL(old);
	if (caches && *caches)
		return xasprintf("%s/debuginfod_client", caches);
	return home ? xasprintf("%s/.cache/debuginfod_client", home) : NULL;
}

static struct elf_file *open_cached(const struct build_id *id, enum cache_item item)
{
	AUTO_FREE char *directory = cache_directory();
	char text[BUILD_ID_TEXT_SIZE];

	if (!directory)
		return NULL;
	build_id__format(id, text);

	AUTO_FREE char *path = xasprintf("%s/%s/%s", directory, text,
					 item == CACHE_DEBUG ? "debuginfo" : "executable");

	return elf_file__with_build_id(open_in_root(OWN_ROOT, path, true), path, id);
}

static void interrupt(int number __attribute__((unused)))
{
	download.is_interrupted = true;
}

static int show_progress(debuginfod_client *client __attribute__((unused)), long done, long total)
{
	progress__update(&download.progress, MAX(done, 0), MAX(total, 0));
	return download.is_interrupted;
}

static struct error *load_library(struct debuginfod *debuginfod)
{
	struct debuginfod_library library = { dlopen(DEBUGINFOD_SONAME, RTLD_NOW) };

	if (!library.handle)
		return error__hint(error__new("%s", dlerror()), "install libdebuginfod1");
	library.client = FUNCTION(&library, debuginfod_begin)();
	if (!library.client)
		return error__new("cannot start its client");
	FUNCTION(&library, debuginfod_set_progressfn)(library.client, show_progress);
	debuginfod->library = xmemdup(&library, sizeof(library));
	return NULL;
}

/* Returns a descriptor, or a negative errno. */
static int ask_servers(const struct debuginfod *debuginfod, const struct build_id *id,
		       enum cache_item item, const char *path)
{
	const struct debuginfod_library *library = debuginfod->library;
	AUTO_FREE char *title = xasprintf("Fetching %s%.40s (Ctrl-C skips)",
					  item == CACHE_DEBUG ? "symbols of " : "", basename(path));
	struct sigaction before;

	for (char *letter = title; *letter; letter++)
		*letter = *letter < ' ' || *letter > '~' ? '?' : *letter;
	progress__init(&download.progress, title, debuginfod->log);
	sigaction(SIGINT, &(struct sigaction){ .sa_handler = interrupt, .sa_flags = SA_RESTART },
		  &before);

	const int fd = (item == CACHE_DEBUG ? FUNCTION(library, debuginfod_find_debuginfo)
					    : FUNCTION(library, debuginfod_find_executable))(
		library->client, id->bytes, id->size, NULL);

	sigaction(SIGINT, &before, NULL);
	progress__deinit(&download.progress);
	return fd;
}

static struct error *fetch(struct debuginfod *debuginfod, const struct build_id *id,
			   enum cache_item item, const char *path, struct elf_file **file)
{
	TRY(debuginfod->library ? NULL : load_library(debuginfod));

	const int fd = ask_servers(debuginfod, id, item, path);

	*file = elf_file__with_build_id(fd, path, id);
	if (download.is_interrupted)
		return error__new("interrupted");
	if (fd >= 0 || fd == -ENOENT)
		return NULL;
	return error__hint(error__errno(-fd, "cannot fetch a file for '%s'", path),
			   "correct " DEBUGINFOD_URLS_ENV_VAR ", or empty it");
}

struct elf_file *debuginfod__open(struct debuginfod *debuginfod, const struct build_id *id,
				  enum cache_item item, const char *path)
{
	const char *servers = getenv(DEBUGINFOD_URLS_ENV_VAR) ?: "";
	struct elf_file *file = id->size ? open_cached(id, item) : NULL;

	if (file || !id->size || !debuginfod->log || !servers[strspn(servers, " ")])
		return file;

	struct error *error = fetch(debuginfod, id, item, path, &file);

	if (error)
		log__warn_error(STEAL(debuginfod->log),
				error__wrap(error, "no more is fetched from debuginfod"));
	return file;
}
