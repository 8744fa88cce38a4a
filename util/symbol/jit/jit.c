#include "util/symbol/jit/jit.h"

#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/symbol/jit/jit_map.h"
#include "util/symbol/jit/jitdump.h"

#include <errno.h>
#include <inttypes.h>

enum { PIECE_SIZE = 256 * 1024, MAX_MAP_SIZE = 512 << 20, TAIL_SIZE = 256 };

#define REREAD_INTERVAL (50 * NSEC_PER_MSEC)

struct jit {
	struct dso_table *table;
	struct dso_entry *entry;
	struct jit_life life;
	struct range_map symbols, shadows;
	struct jit_history history;
	bool history_is_embedded;
	uint64_t read_at; /* 0 before the first reading */
	uint64_t map_position, bad_lines;
	uint32_t tail_digest; /* of what lies before that position, unless it was written anew */
	char *dump_path;
	struct jitdump dump;
};

struct jit *jit__new(struct dso_table *table, struct dso_entry *entry, struct jit_life life,
		     const struct embedded_dso *embedded)
{
	struct jit *jit = xcalloc(1, sizeof(*jit));

	*jit = (struct jit){ table, entry, life, .history_is_embedded = embedded };
	if (embedded)
		jit_history__load(&jit->history, embedded->history);
	entry->dso.is_versioned = table->options->live || jit->history.lives.count;
	table->has_versioned_dso |= entry->dso.is_versioned;
	return jit;
}

void jit__delete(struct jit *jit)
{
	if (!jit)
		return;
	range_map__deinit(&jit->symbols);
	range_map__deinit(&jit->shadows);
	jit_history__deinit(&jit->history);
	jitdump__deinit(&jit->dump);
	free(jit->dump_path);
	free(jit);
}

void jit__set_dump_path(struct jit *jit, const char *path)
{
	if (!jit->dump_path)
		jit->dump_path = xstrdup(path);
	jit->entry->dso.is_versioned |= !jit->history_is_embedded;
	jit->table->has_versioned_dso |= jit->entry->dso.is_versioned;
}

/* The recorder's own table is not live, but it too needs the latest code from a dump. */
static bool is_followed(const struct jit *jit)
{
	return jit->table->options->live || jit->table->options->is_swept;
}

struct jit_life *jit__life(struct jit *jit)
{
	return &jit->life;
}

bool jit__is_complete(const struct jit *jit)
{
	return jit->life.is_superseded ||
	       (jit_life__identity(&jit->life).final_modified && !jit->entry->reason);
}

bool jit__outranks_embedded(struct jit *jit)
{
	const struct jit_identity identity = jit_life__identity(&jit->life);
	AUTO_CLOSE int fd = -1;

	if (!identity.earlier_size || jit->dump_path)
		return false;

	OWNED(error) unusable = jit_life__open(&jit->life, jit->table, NULL, &fd);

	if (!unusable && file__digest(fd, 0, identity.earlier_size) != identity.earlier_digest)
		return true;
	if (unusable || (uint64_t)lseek(fd, 0, SEEK_END) == identity.earlier_size) {
		log__warn(
			jit->table->log,
			"the JIT map of process %d was written before the recording, so its names "
			"may be out of date",
			identity.pid);
		log__hint(jit->table->log, "write it again, as 'jcmd %d Compiler.perfmap' does",
			  identity.pid);
	}
	return false;
}

static uint32_t digest_tail(int fd, uint64_t end)
{
	return file__digest(fd, end - MIN(end, (uint64_t)TAIL_SIZE), end);
}

static struct error *read_map(struct jit *jit)
{
	const struct jit_identity identity = jit_life__identity(&jit->life);
	AUTO_FREE char *path = jit_identity__map_path(&identity);
	AUTO_CLOSE int fd = -1;
	struct stat status = {};

	TRY(jit_life__open(&jit->life, jit->table, NULL, &fd));
	fstat(fd, &status);
	if (status.st_size > MAX_MAP_SIZE)
		return error__new("'%s' is larger than %d MiB", path, MAX_MAP_SIZE >> 20);
	if (digest_tail(fd, jit->map_position) != jit->tail_digest)
		jit->map_position = 0;

	AUTO_FREE char *piece = xmalloc(PIECE_SIZE);

	for (size_t taken = 1; taken && jit->map_position < (uint64_t)status.st_size;
	     jit->map_position += taken) {
		const ssize_t got = pread(fd, piece, PIECE_SIZE, (off_t)jit->map_position);

		if (got < 0)
			return error__errno(errno, "cannot read '%s'", path);
		taken = jit_map__parse(&jit->symbols, cursor__over(piece, got),
				       got < PIECE_SIZE && !is_followed(jit), &jit->bad_lines);
		if (!taken && got == PIECE_SIZE)
			return error__new("'%s' has an endless line at offset %" PRIu64, path,
					  jit->map_position);
	}
	jit->tail_digest = digest_tail(fd, jit->map_position);
	if (jit->bad_lines)
		return error__new("%" PRIu64 " lines of '%s' are not 'START SIZE NAME'",
				  jit->bad_lines, path);
	return NULL;
}

static bool shares_clock_with_dump(const struct jit *jit)
{
	const struct recording *recording = jit->life.boot->recording;
	const struct perf_event_attr *attr =
		recording->events.count ? &recording->events.items[0]->attr : NULL;

	return attr && attr->use_clockid && attr->clockid == CLOCK_MONOTONIC &&
	       !jit->dump.counts_cycles;
}

static struct error *read_dump(struct jit *jit)
{
	const bool wants_history = !jit->history_is_embedded && !is_followed(jit);
	AUTO_CLOSE int fd = -1;

	TRY(jit_life__open(&jit->life, jit->table, jit->dump_path, &fd));

	struct error *error =
		jitdump__read(&jit->dump, fd, &jit->symbols, wants_history ? &jit->history : NULL);

	if (wants_history && jit->history.lives.count && !shares_clock_with_dump(jit)) {
		jit_history__forget_times(&jit->history);
		error = error__first(
			error,
			error__new("it put new code where old code was, and its times cannot be "
				   "compared with the samples': record with -k mono"));
	}
	return error__wrap(error, "'%s'", jit->dump_path);
}

static void read_files(struct jit *jit)
{
	OWNED(error) map_error = read_map(jit);
	OWNED(error) dump_error = jit->dump_path ? read_dump(jit) : NULL;
	const struct error *error = jit->dump_path ? dump_error : map_error;

	free(STEAL(jit->entry->reason));
	if (error)
		dso_entry__explain(jit->entry, "%s", error->message);
}

static void keep_current(struct jit *jit)
{
	if (!jit->read_at || (is_followed(jit) && clock__now() - jit->read_at >= REREAD_INTERVAL)) {
		read_files(jit);
		jit->read_at = clock__now();
	}
}

struct symbol *jit__symbol(struct jit *jit, uint64_t offset)
{
	keep_current(jit);

	const struct symbol *original = shadow__original(&jit->symbols, offset);

	if (!original)
		return range_map__find(&jit->symbols, offset);
	if (!range_map__find(&jit->shadows, shadow__start(original)))
		range_map__add(&jit->shadows, shadow__start(original),
			       MIN(original->end - original->start, UINT32_MAX), original->mangled,
			       strlen(original->mangled));
	return range_map__find(&jit->shadows, offset);
}

/* While the process runs, any code may yet be replaced, so all of it is sampled in shadows. */
uint64_t jit__version(struct jit *jit, uint64_t address, uint64_t time)
{
	if (!jit->history_is_embedded)
		keep_current(jit);
	if (!is_followed(jit))
		return jit_history__offset(&jit->history, address, time);

	const struct symbol *symbol = range_map__find(&jit->symbols, address);

	return symbol && address - symbol->start < UINT32_MAX
		       ? shadow__start(symbol) + (address - symbol->start)
		       : address;
}

struct cursor jit__history(const struct jit *jit)
{
	return cursor__over(jit->history.lives.items,
			    jit->history.lives.count * sizeof(struct code_life));
}

/* Opens the dump, and returns the code that it has at an offset; or NULL. */
static const struct symbol *open_code(struct jit *jit, uint64_t offset, struct jit_place *place,
				      int *fd)
{
	const struct symbol *symbol = jit->dump_path ? jit__symbol(jit, offset) : NULL;
	const struct symbol *code = shadow__original(&jit->symbols, offset) ?: symbol;

	if (!symbol || !jitdump__parts(&jit->dump, code).code)
		return NULL;

	OWNED(error) error = jit_life__open(&jit->life, jit->table, jit->dump_path, fd);

	*place = (struct jit_place){ offset - symbol->start, symbol->end - symbol->start };
	return error ? NULL : code;
}

size_t jit__read_code(struct jit *jit, uint64_t offset, void *buffer, size_t size)
{
	AUTO_CLOSE int fd = -1;
	struct jit_place place = {};
	const struct symbol *code = open_code(jit, offset, &place, &fd);
	const ssize_t got =
		code ? pread(fd, buffer, MIN(size, place.size - place.offset),
			     (off_t)(jitdump__parts(&jit->dump, code).code + place.offset))
		     : 0;

	return MAX(got, 0);
}

bool jit__has_dump(const struct jit *jit)
{
	return jit->dump_path;
}

struct jit_place jit__read_unwinding(struct jit *jit, uint64_t offset, struct output *eh_frame)
{
	AUTO_CLOSE int fd = -1;
	struct jit_place place = {};
	const struct symbol *code = open_code(jit, offset, &place, &fd);

	if (code)
		jitdump__read_unwinding(&jit->dump, fd, code, eh_frame);
	return place;
}

uint32_t jit__line(struct jit *jit, uint64_t offset, const char **path)
{
	AUTO_CLOSE int fd = -1;
	struct jit_place place = {};
	const struct symbol *code = open_code(jit, offset, &place, &fd);
	SCRATCH(text);
	const uint32_t line =
		code ? jitdump__read_line(&jit->dump, fd, code, place.offset, &text) : 0;

	*path = line ? names__add(jit->table->names, text.data)->raw : NULL;
	return line;
}

void jit__mark_names(const struct jit *jit)
{
	range_map__mark_names(&jit->symbols);
	range_map__mark_names(&jit->shadows);
}

size_t jit__symbol_count(const struct jit *jit)
{
	return jit->symbols.all.count;
}
