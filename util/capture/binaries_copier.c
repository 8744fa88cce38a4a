#include "util/capture/binaries_copier.h"

#include "util/base/helper_thread.h"

#include <fcntl.h>

struct copy_job {
	int fd;
	enum cache_item item;
	char *path;
};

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

static struct error *copy(const struct copy_job *job, uint64_t *allowance)
{
	OWNED(elf_file) file = NULL;

	TRY(elf_file__from_fd(job->fd, job->path, &file));
	if (file->size > *allowance || cache__touch(&file->build_id, job->item))
		return NULL;
	*allowance -= file->size;
	return cache__add_file(file, job->item, job->path);
}

static void *copy_until_closed(void *argument)
{
	struct copier *copier = argument;
	uint64_t limit;
	struct error *error = cache__limit(&limit);
	uint64_t allowance = error ? 0 : limit / 4;

	for (struct copy_job job; take_job(copier, &job); free(job.path))
		error = error__first(error, copy(&job, &allowance));
	log__warn_error(copier->log,
			error__wrap(error ?: cache__prune(limit, NULL),
				    "a container's binaries were not cached (-N skips this step)"));
	return NULL;
}

void copier__add(struct copier *copier, int fd, enum cache_item item, const char *path)
{
	if (!copier->started)
		copier->started = helper_thread__start(&copier->thread, copy_until_closed, copier);

	const int own = copier->started ? fcntl(fd, F_DUPFD_CLOEXEC, 0) : -1;

	if (own < 0)
		return;
	pthread_mutex_lock(&copier->lock);
	vector__push(&copier->jobs, (struct copy_job){ own, item, xstrdup(path) });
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
