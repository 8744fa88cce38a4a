#include "util/capture/output/finisher.h"

#include "util/base/file.h"
#include "util/capture/output/embed.h"
#include "util/data/read/summary.h"
#include "util/data/write/repair.h"
#include "util/data/write/writer_features.h"

#include <errno.h>

enum { MOST_PENDING = 4 };

struct finishing {
	struct work work;
	struct finisher *finisher;
	struct ended_file ended; /* without a writer, it is only tidying */
	bool recovers;
	uint64_t size_before;
	struct writer_totals totals;
	struct error *error;
};

void finisher__init(struct finisher *finisher, const struct output_file *output,
		    const struct log *log)
{
	*finisher = (struct finisher){ output->settings, log, WORK_QUEUE_EMPTY,
				       .history = { output->settings, output->path } };
}

void finisher__deinit(struct finisher *finisher)
{
	error__delete(finisher__collect(finisher, true));
	work_queue__deinit(&finisher->queue);
	vector__deinit(&finisher->pending);
	history__deinit(&finisher->history);
	free(finisher->path);
}

/* Through its descriptor, as someone may have moved the file by now. */
static char *path_through(int fd)
{
	return xasprintf("/proc/self/fd/%d", fd);
}

static void embed_symbols(const struct finisher *finisher, int fd, const char *name,
			  struct recording *closing)
{
	AUTO_FREE char *path = path_through(fd);

	if (!finisher->settings->no_symbols)
		log__warn_error(finisher->log, error__wrap(embed__run(path, finisher->settings,
								      finisher->log, closing),
							   "'%s' holds no symbols", name));
}

static struct error *write_end(const struct finisher *finisher, struct ended_file *ended)
{
	const int level = (int)finisher->settings->compression_level;
	SCRATCH(records);

	vector__for_each (keeping, &ended->leftovers.keepings) {
		const struct output *names = keeping__records(*keeping);

		output__bytes(&records, names->data, names->length);
		keeping__delete(*keeping);
	}
	ended->leftovers.keepings.count = 0;
	private_record__append(&records, PRIVATE_END, ended->end_time, NULL, 0);
	writer__add(ended->writer, records.data, records.length);
	writer__end_round(ended->writer);
	TRY(writer__flush(ended->writer));
	if (ended->is_stream || ended->file.is_lost)
		return NULL;
	if (level)
		recording__describe_compression(&ended->closing, level,
						writer__totals(ended->writer));
	embed_symbols(finisher, ended->file.fd, ended->file.path, &ended->closing);
	return writer__finish(ended->writer, &ended->closing);
}

/* One that could not be finished can be read too, so it gets its name all the same. */
static void finish(struct work *work)
{
	struct finishing *finishing = CONTAINER_OF(work, struct finishing, work);
	struct finisher *finisher = finishing->finisher;
	struct ended_file *ended = &finishing->ended;

	finishing->error = write_end(finisher, ended);
	finishing->totals = writer__totals(ended->writer);
	leftovers__deinit(&ended->leftovers);
	finishing->error = error__first(finishing->error, retired_file__publish(&ended->file));
	if (ended->file.is_lost) {
		log__warn(finisher->log,
			  "'%s' was removed while it was being written, so its samples are lost",
			  finisher->history.output);
	} else if (ended->file.is_hidden) {
		history__update(&finisher->history, ended->file.path, true);
		log__note(finisher->log, "[ perf record: Dump %s ]", ended->file.path);
	}
}

/* Writes a whole copy, which is as old as the original. */
static struct error *repair(const struct finisher *finisher, int fd, const char *path)
{
	AUTO_FREE char *source = path_through(fd);
	AUTO_FREE char *name = xasprintf("'%s'", path);
	CLEANUP(replacement__deinit) struct replacement copy = {};
	CLEANUP(recording__deinit) struct recording symbols = {};
	const struct log silence = {};
	OWNED(reader) reader = NULL;
	uint64_t samples = 0;
	struct stat status;

	TRY(reader__open(&(struct reader_options){ source, .file_order = true }, &silence,
			 &reader));
	embed_symbols(finisher, fd, path, &symbols);
	TRY(replacement__init(&copy, path, 0600));
	TRY(repair__copy(reader, &symbols, NULL, &(struct writer_options){ copy.out.fd, name },
			 &silence, &samples));
	if (fstat(fd, &status) == 0)
		futimens(copy.out.fd, (struct timespec[]){ status.st_atim, status.st_mtim });
	return replacement__commit(&copy);
}

static void recover(struct finisher *finisher, const char *hidden)
{
	CLEANUP(retired_file__deinit)
	struct retired_file file = { history__open(hidden), unhidden_path(hidden),
				     .is_hidden = true };
	CLEANUP(file_summary__deinit) struct file_summary summary;

	file_summary__read(&summary, file.fd);
	if (file.fd < 0 || !recording_file__lock(file.fd))
		return;

	struct error *error = summary.is_finished ? NULL : repair(finisher, file.fd, file.path);

	if (summary.is_finished || error)
		error = error__first(error, retired_file__publish(&file));
	else
		unlink(hidden);
	history__update(&finisher->history, file.path, false);
	if (error)
		log__warn_error(finisher->log,
				error__wrap(error, "'%s' stays unfinished", file.path));
	else
		log__note(finisher->log,
			  "[ perf record: Finished %s, which an earlier recorder left ]",
			  file.path);
}

static void tidy(struct work *work)
{
	const struct finishing *finishing = CONTAINER_OF(work, struct finishing, work);
	struct finisher *finisher = finishing->finisher;
	CLEANUP(text_list__deinit) struct text_list hidden = {};

	if (finishing->recovers)
		history__list(finisher->history.output, true, &hidden);
	vector__for_each (path, &hidden)
		recover(finisher, *path);
	history__update(&finisher->history, NULL, false);
}

static void add(struct finisher *finisher, struct finishing finishing)
{
	struct finishing *added = xmemdup(&finishing, sizeof(finishing));

	vector__push(&finisher->pending, added);
	work_queue__add(&finisher->queue, &added->work);
}

void finisher__add(struct finisher *finisher, const struct ended_file *file)
{
	add(finisher, (struct finishing){ { finish },
					  finisher,
					  *file,
					  .size_before = writer__totals(file->writer).size });
}

void finisher__tidy(struct finisher *finisher, bool recovers)
{
	add(finisher, (struct finishing){ { tidy }, finisher, { .file.fd = -1 }, recovers });
}

static struct error *collect(struct finisher *finisher, struct finishing *finishing)
{
	AUTO_FREE struct finishing *done = finishing;

	work_queue__await(&finisher->queue, &done->work);
	if (done->ended.writer) {
		finisher->totals = done->totals;
		finisher->closing_bytes += done->totals.size - done->size_before;
		free(finisher->path);
		finisher->path = STEAL(done->ended.file.path);
	}
	writer__delete(done->ended.writer);
	recording__deinit(&done->ended.closing);
	retired_file__deinit(&done->ended.file);
	return done->error;
}

struct error *finisher__collect(struct finisher *finisher, bool waits)
{
	struct error *error = NULL;

	while (finisher->pending.count && (waits || finisher->pending.items[0]->work.is_done)) {
		error = error__first(error, collect(finisher, finisher->pending.items[0]));
		memmove(finisher->pending.items, finisher->pending.items + 1,
			--finisher->pending.count * sizeof(struct finishing *));
	}
	return error;
}

bool finisher__is_behind(const struct finisher *finisher)
{
	return finisher->pending.count >= MOST_PENDING;
}
