#include "ui/cli/pager.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *pager_command(void)
{
	const char *pager = getenv("PERF_PAGER");

	if (!pager)
		pager = getenv("PAGER");
	return pager ? pager : "if command -v less >/dev/null; then exec less; else exec cat; fi";
}

static pid_t spawn_pager(const char *pager, int input)
{
	char *const argv[] = { "sh", "-c", (char *)pager, NULL };
	posix_spawn_file_actions_t actions;
	pid_t pid = 0;

	setenv("LESS", "FRSX", 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);

	const int failed = posix_spawn(&pid, "/bin/sh", &actions, NULL, argv, environ);

	posix_spawn_file_actions_destroy(&actions);
	return failed ? 0 : pid;
}

pid_t pager__start(struct output *out, struct log *log)
{
	const char *command = pager_command();
	int ends[2];

	if (!*command || strcmp(command, "cat") == 0 || pipe2(ends, O_CLOEXEC) < 0)
		return 0;

	const pid_t pager = spawn_pager(command, ends[0]);

	close(ends[0]);
	if (!pager) {
		close(ends[1]);
		return 0;
	}
	out->fd = ends[1];

	FILE *paged =
		isatty(STDERR_FILENO) ? fdopen(fcntl(ends[1], F_DUPFD_CLOEXEC, 0), "w") : NULL;

	if (paged)
		log->stream = paged;
	return pager;
}

void pager__stop(pid_t pager, struct output *out, struct log *log)
{
	if (log->stream != stderr)
		fclose(log->stream);
	log->stream = stderr;
	close(out->fd);
	TEMP_FAILURE_RETRY(waitpid(pager, NULL, 0));
}
