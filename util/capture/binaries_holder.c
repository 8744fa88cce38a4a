#include "util/capture/binaries_holder.h"

#include <sys/resource.h>

enum { MOST_REACHABLE = 32, MOST_UNREACHABLE = 4096 };

void holder__init(struct holder *holder)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	*holder = (struct holder){};
	holder->pools[POOL_REACHABLE].limit = MIN(limit.rlim_cur / 32 + 1, MOST_REACHABLE);
	holder->pools[POOL_UNREACHABLE].limit = MIN(limit.rlim_cur / 4 + 1, MOST_UNREACHABLE);
}

void holder__deinit(struct holder *holder)
{
	for (size_t pool = 0; pool < POOL_COUNT; pool++) {
		vector__for_each (fd, &holder->pools[pool].ring)
			close(*fd);
		vector__deinit(&holder->pools[pool].ring);
	}
}

struct held_file holder__keep(struct holder *holder, enum holder_pool which, int fd)
{
	__auto_type pool = &holder->pools[which];

	if (fd >= 0 && pool->ring.count < pool->limit) {
		vector__push(&pool->ring, fd);
	} else if (fd >= 0) {
		close(pool->ring.items[pool->next]);
		pool->ring.items[pool->next] = fd;
		pool->next = (pool->next + 1) % pool->limit;
	}
	return held_file__of(fd);
}

bool held_file__is_still_held(const struct held_file *held, struct stat *status)
{
	return held->pid && fstat(held->fd, status) == 0 && status->st_dev == held->device &&
	       status->st_ino == held->inode;
}
