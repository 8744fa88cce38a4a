#include "util/capture/binaries/descriptors.h"

#include <fcntl.h>
#include <sys/resource.h>

enum { MOST_HELD = 4096 };

void descriptor_budget__init(struct descriptor_budget *budget)
{
	struct rlimit limit = {};

	getrlimit(RLIMIT_NOFILE, &limit);
	*budget = (struct descriptor_budget){ .limit = MIN(limit.rlim_cur / 4 + 1, MOST_HELD) };
}

struct held_file descriptor_budget__hold(struct descriptor_budget *budget, int fd)
{
	const struct held_file held =
		budget->used < budget->limit ? held_file__of(fd) : (struct held_file){};

	if (held.pid)
		budget->used++;
	else
		close_descriptor(&fd);
	return held;
}

struct held_file descriptor_budget__share(struct descriptor_budget *budget,
					  const struct held_file *held)
{
	return descriptor_budget__hold(budget, held_file__duplicate(held));
}

void descriptor_budget__release(struct descriptor_budget *budget, struct held_file *held)
{
	if (held->pid) {
		close(held->fd);
		budget->used--;
	}
	*held = (struct held_file){};
}

int held_file__duplicate(const struct held_file *held)
{
	return held->pid ? fcntl(held->fd, F_DUPFD_CLOEXEC, 0) : -1;
}
