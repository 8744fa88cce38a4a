#include "util/system/process.h"

#include "util/base/alloc.h"
#include "util/base/clock.h"
#include "util/base/file.h"
#include "util/base/text.h"
#include "util/system/thread_map.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>

enum { START_TIME_FIELD = 22, MEMORY_SIZE_FIELD, CODE_END_FIELD = 27, STACK_START_FIELD = 28 };

/* Of the text of /proc/PID/stat, which may be NULL. */
static uint64_t stat_field(const char *text, int wanted)
{
	const char *field = text ? strrchr(text, ')') : NULL;

	for (int number = 2; field && number < wanted; number++)
		field = strchr(field + 1, ' ');
	return field ? strtoull(field, NULL, 10) : 0;
}

uint64_t process__start_ticks(pid_t pid)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/stat", pid);

	return stat_field(text, START_TIME_FIELD);
}

bool process__read_layout(pid_t pid, uint64_t *code_end, uint64_t *stack_start)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/stat", pid);

	*code_end = stat_field(text, CODE_END_FIELD);
	*stack_start = stat_field(text, STACK_START_FIELD);
	return stat_field(text, MEMORY_SIZE_FIELD);
}

char thread__blocked_state(pid_t tid)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/task/%d/stat", tid, tid);
	const char *state = text ? strrchr(text, ')') : NULL;

	return state && state[1] && state[2] && strchr("SDTtI", state[2]) ? state[2] : '\0';
}

/* The line is "running"; or a number, the arguments unless that is negative, and the registers. */
bool thread__read_call(pid_t tid, struct thread_call *call)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/task/%d/syscall", tid, tid);
	char *rest = text;

	*call = (struct thread_call){};
	if (!text)
		return false;
	call->number = (int)strtol(rest, &rest, 10);
	for (size_t i = 0; call->number >= 0 && i < ARRAY_SIZE(call->arguments); i++)
		call->arguments[i] = strtoull(rest, &rest, 16);
	call->sp = strtoull(rest, &rest, 16);
	call->ip = strtoull(rest, &rest, 16);
	return call->ip;
}

pid_t thread__innermost_id(pid_t tid)
{
	AUTO_FREE char *text = file__read_value("/proc/%d/status", tid);
	char *rest = text ? strstr(text, "\nNSpid:") : NULL;

	for (rest = rest ? strchr(rest, '\t') : NULL; rest && *rest == '\t';)
		tid = (pid_t)strtol(rest, &rest, 10);
	return tid;
}

uint64_t start_ticks__to_wall(uint64_t ticks)
{
	return clock__read(CLOCK_REALTIME) - clock__read(CLOCK_BOOTTIME) +
	       ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK));
}

bool task__is_gone(pid_t tid)
{
	return kill(tid, 0) < 0 && errno == ESRCH;
}

bool process__has_ended(pid_t pid)
{
	struct thread_status status;

	if (task__is_gone(pid))
		return true;
	return thread_status__read(&status, pid) ? status.exited && status.thread_count <= 1
						 : task__is_gone(pid);
}

char *process__command_line(pid_t pid)
{
	enum { MOST_READ = 128 * 1024, HEAD = 3 * 1024, TAIL = 1024 };
	AUTO_FREE char *path = xasprintf("/proc/%d/cmdline", pid);
	AUTO_FREE char *text = xmalloc(MOST_READ + 1);
	AUTO_CLOSE const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t size = fd < 0 ? 0 : read(fd, text, MOST_READ);

	if (size <= 0)
		return NULL;
	for (ssize_t i = 0; i < size; i++)
		text[i] = text[i] ?: ' ';
	text[size] = '\0';

	const char *words = text__trim(text);
	const size_t length = strlen(words);

	if (length > HEAD + TAIL)
		return xasprintf("%.*s...%s", HEAD, words, words + length - TAIL);
	return length ? xstrdup(words) : NULL;
}
