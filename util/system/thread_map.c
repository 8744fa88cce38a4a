#include "util/system/thread_map.h"

#include "util/base/file.h"
#include "util/system/directory.h"
#include "util/system/users.h"

#include <errno.h>
#include <fcntl.h>

void thread_map__deinit(struct thread_map *map)
{
	vector__deinit(&map->threads);
	id_map__deinit(&map->index_by_tid);
	*map = (struct thread_map){};
}

bool thread_map__add(struct thread_map *map, pid_t pid, pid_t tid)
{
	if (thread_map__has(map, tid))
		return false;
	id_map__set(&map->index_by_tid, tid, map->threads.count);
	vector__push(&map->threads, (struct thread_id){ pid, tid });
	return true;
}

/* What follows a key such as "\nUid:\t", or "". No name fakes one: its newlines are escaped. */
static const char *status_field(const char *text, const char *key)
{
	const char *line = strstr(text, key);

	return line ? line + strlen(key) : "";
}

static void copy_comm(char *comm, size_t size, const char *escaped)
{
	size_t length = 0;

	for (; *escaped && *escaped != '\n' && length + 1 < size; escaped++) {
		const bool is_escape = *escaped == '\\' && escaped[1];

		escaped += is_escape;
		comm[length++] = is_escape && *escaped == 'n' ? '\n' : *escaped;
	}
	comm[length] = '\0';
}

bool thread_status__read(struct thread_status *status, pid_t tid)
{
	char path[32];
	char text[4096];

	snprintf(path, sizeof(path), "/proc/%d/status", tid);

	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t length = fd < 0 ? -1 : read(fd, text, sizeof(text) - 1);

	if (length <= 0)
		return false;
	text[length] = '\0';

	const char state = *status_field(text, "\nState:\t");

	*status = (struct thread_status){
		.pid = strtol(status_field(text, "\nTgid:\t"), NULL, 10),
		.parent = strtol(status_field(text, "\nPPid:\t"), NULL, 10),
		.uid = strtoul(status_field(text, "\nUid:\t"), NULL, 10),
		.thread_count = strtoul(status_field(text, "\nThreads:\t"), NULL, 10),
		.exited = state == 'Z' || state == 'X',
	};
	copy_comm(status->comm, sizeof(status->comm), status_field(text, "Name:\t"));
	return status->pid > 0;
}

/* Only the first thread of a process can stay behind as a zombie. */
static bool is_wanted(pid_t pid, pid_t tid, const struct u32_vector *uids)
{
	struct thread_status status;

	if (!uids && tid != pid)
		return true;
	return thread_status__read(&status, tid) && !status.exited &&
	       (!uids || users__has(uids, status.uid));
}

/* The threads of a process can have different uids. Returns whether the process has any wanted. */
static bool add_threads(struct thread_map *map, pid_t pid, const struct u32_vector *uids)
{
	AUTO_VECTOR struct u32_vector tids = {};
	bool found = false;

	directory__list_numbers(&tids, "/proc/%d/task", pid);
	vector__for_each (tid, &tids) {
		if (thread_map__has(map, *tid) || is_wanted(pid, *tid, uids)) {
			thread_map__add(map, pid, *tid);
			found = true;
		}
	}
	return found;
}

static struct error *no_such(const char *what, pid_t id)
{
	struct error *error = error__new("there is no %s %d", what, id);

	error->code = ESRCH;
	return error;
}

struct error *thread_map__add_process(struct thread_map *map, pid_t pid)
{
	struct thread_status status;

	if (!thread_status__read(&status, pid) || !add_threads(map, status.pid, NULL))
		return no_such("running process", pid);
	return NULL;
}

struct error *thread_map__add_thread(struct thread_map *map, pid_t tid)
{
	struct thread_status status;

	if (!thread_status__read(&status, tid) || status.exited)
		return no_such("running thread", tid);
	thread_map__add(map, status.pid, tid);
	return NULL;
}

struct error *thread_map__add_users(struct thread_map *map, const struct u32_vector *uids)
{
	AUTO_VECTOR struct u32_vector pids = {};

	if (!directory__list_numbers(&pids, "/proc"))
		return error__errno(errno, "cannot list the processes in '/proc'");
	vector__for_each (pid, &pids)
		add_threads(map, *pid, uids);
	return NULL;
}

void thread_map__add_descendants(struct thread_map *map, const struct u32_vector *pids)
{
	AUTO_VECTOR struct u32_vector all = {};
	AUTO_VECTOR struct u32_vector next_sibling = {};
	AUTO_VECTOR struct u32_vector due = {};
	CLEANUP(id_map__deinit) struct id_map first_child = {};
	struct thread_status status;

	directory__list_numbers(&all, "/proc");
	vector__extend(&next_sibling, all.count);
	for (uint32_t i = 0; i < all.count; i++) {
		if (!thread_status__read(&status, (pid_t)all.items[i]) || status.pid == getpid())
			continue;
		next_sibling.items[i] = id_map__get(&first_child, status.parent);
		id_map__set(&first_child, status.parent, i);
	}
	vector__for_each (pid, pids)
		vector__push(&due, thread_status__read(&status, (pid_t)*pid) ? (uint32_t)status.pid
									     : *pid);
	while (due.count) {
		const uint32_t parent = due.items[--due.count];

		for (uint32_t i = id_map__get(&first_child, parent); i != ID_NONE;
		     i = next_sibling.items[i]) {
			add_threads(map, (pid_t)all.items[i], NULL);
			vector__push(&due, all.items[i]);
		}
		id_map__remove(&first_child, parent);
	}
}

struct error *thread_map__add_all(struct thread_map *map)
{
	return thread_map__add_users(map, NULL);
}

struct error *thread_map__check_proc(void)
{
	enum { LONGEST_STATUS = 1024 * 1024 }; /* it lists the groups */
	SCRATCH(text);
	OWNED(error) absent = file__read("/proc/self/status", LONGEST_STATUS, &text);
	/* One id for each namespace, from that of /proc down to ours. */
	const char *ids = status_field(output__string(&text), "\nNSpid:\t");
	const bool is_mounted = faccessat(AT_FDCWD, "/proc/self", F_OK, AT_SYMLINK_NOFOLLOW) == 0;

	if (absent ? !is_mounted : ids[strcspn(ids, "\t\n")] != '\t')
		return NULL;
	return error__hint(
		error__new(
			"/proc belongs to another pid namespace, so it describes other processes"),
		"mount this namespace's own, as 'unshare --mount-proc' and 'nsenter --mount' do");
}
