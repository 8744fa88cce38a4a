#include "util/capture/binaries/holder.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { MOST_REACHABLE = 32, MOST_UNREACHABLE = 4096, MOST_COPIES = 16 };

void holder__init(struct holder *holder)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	*holder = (struct holder){};
	holder->pools[POOL_REACHABLE].limit = MIN(limit.rlim_cur / 32 + 1, MOST_REACHABLE);
	holder->pools[POOL_UNREACHABLE].limit = MIN(limit.rlim_cur / 4 + 1, MOST_UNREACHABLE);
	holder->pools[POOL_COPIES].limit = MIN(limit.rlim_cur / 64 + 1, MOST_COPIES);
}

void holder__deinit(struct holder *holder)
{
	for (size_t pool = 0; pool < POOL_COUNT; pool++) {
		vector__for_each (fd, &holder->pools[pool].ring)
			close(*fd);
		vector__deinit(&holder->pools[pool].ring);
	}
}

/* Returns the descriptor that had to make room, or -1. */
static int enter(struct descriptor_pool *pool, int fd)
{
	if (pool->ring.count < pool->limit) {
		vector__push(&pool->ring, fd);
		return -1;
	}

	const int oldest = pool->ring.items[pool->next];

	pool->ring.items[pool->next] = fd;
	pool->next = (pool->next + 1) % pool->limit;
	return oldest;
}

struct held_file holder__keep(struct holder *holder, enum holder_pool pool, int fd)
{
	AUTO_CLOSE int displaced = fd < 0 ? -1 : enter(&holder->pools[pool], fd);
	struct stat status;

	if (pool == POOL_REACHABLE && displaced >= 0 && fstat(displaced, &status) == 0 &&
	    !status.st_nlink)
		displaced = enter(&holder->pools[POOL_UNREACHABLE], displaced);
	return held_file__of(fd);
}

bool held_file__is_still_held(const struct held_file *held, struct stat *status)
{
	return held->pid && fstat(held->fd, status) == 0 && status->st_dev == held->device &&
	       status->st_ino == held->inode;
}

int held_file__duplicate(const struct held_file *held)
{
	struct stat status;

	return held_file__is_still_held(held, &status) ? fcntl(held->fd, F_DUPFD_CLOEXEC, 0) : -1;
}
