#include "util/capture/binaries/copier.h"

#include "util/base/helper_thread.h"
#include "util/symbol/dwarf/dwarf_parts.h"
#include "util/symbol/elf/debug_search.h"

#include <fcntl.h>

struct copier {
	const struct log *log;
	pthread_t thread;
	bool started;
	pthread_mutex_t lock;
	pthread_cond_t changed;
	VECTOR(struct copy_job) jobs;
	bool closing;
};

struct copier *copier__new(const struct log *log)
{
	struct copier *copier = xcalloc(1, sizeof(*copier));

	copier->log = log;
	pthread_mutex_init(&copier->lock, NULL);
	pthread_cond_init(&copier->changed, NULL);
	return copier;
}

static bool take_job(struct copier *copier, struct copy_job *job)
{
	pthread_mutex_lock(&copier->lock);
	while (!copier->jobs.count && !copier->closing)
		pthread_cond_wait(&copier->changed, &copier->lock);

	const bool has_job = copier->jobs.count;

	if (has_job)
		*job = copier->jobs.items[--copier->jobs.count];
	pthread_mutex_unlock(&copier->lock);
	return has_job;
}

static void copy_job__deinit(struct copy_job *job)
{
	close_descriptor(&job->binary);
	close_descriptor(&job->debug);
	close_descriptor(&job->root);
	free(job->path);
	free(job->dwarf_path);
}

static struct error *copy_file(int fd, enum cache_item item, const struct copy_job *job,
			       uint64_t *allowance)
{
	OWNED(elf_file) file = elf_file__if_valid(fcntl(fd, F_DUPFD_CLOEXEC, 0), job->path);

	if (!file)
		return NULL;
	if (!cache__touch(&file->build_id, item) && cache__spend(allowance, file->size))
		TRY(cache__add_file(file, item, job->path));
	if (job->root < 0 || !elf_file__has_dwarf(file))
		return NULL;
	return dwarf_parts__cache(&file->build_id, item, job->root, job->dwarf_path, allowance);
}

static void *copy_until_closed(void *argument)
{
	struct copier *copier = argument;
	uint64_t limit = 0;
	struct error *error = cache__limit(&limit);
	uint64_t allowance = error ? 0 : cache__allowance(limit);

	for (struct copy_job job; take_job(copier, &job); copy_job__deinit(&job)) {
		error = error__first(error, copy_file(job.binary, CACHE_BINARY, &job, &allowance));
		error = error__first(error, copy_file(job.debug, CACHE_DEBUG, &job, &allowance));
	}
	log__warn_error(copier->log,
			error__wrap(error ?: cache__prune(limit, NULL),
				    "a container's binaries were not cached (-N skips this step)"));
	return NULL;
}

void copier__add(struct copier *copier, struct copy_job job)
{
	if (!copier->started)
		copier->started = helper_thread__start(&copier->thread, copy_until_closed, copier);
	if (!copier->started) {
		copy_job__deinit(&job);
		return;
	}
	pthread_mutex_lock(&copier->lock);
	vector__push(&copier->jobs, job);
	pthread_cond_signal(&copier->changed);
	pthread_mutex_unlock(&copier->lock);
}

void copier__delete(struct copier *copier)
{
	if (!copier)
		return;
	pthread_mutex_lock(&copier->lock);
	copier->closing = true;
	pthread_cond_signal(&copier->changed);
	pthread_mutex_unlock(&copier->lock);
	if (copier->started)
		pthread_join(copier->thread, NULL);
	vector__deinit(&copier->jobs);
	free(copier);
}
