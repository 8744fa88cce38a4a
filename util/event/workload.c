#include "util/event/workload.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { EXIT_CANNOT_RUN = 126, EXIT_NOT_FOUND = 127, EXIT_SIGNALLED = 128, GRACE_SECONDS = 3 };

void inheritance__save(struct inheritance *inheritance)
{
	sigprocmask(SIG_SETMASK, NULL, &inheritance->blocked);
	sigemptyset(&inheritance->ignored);
	for (int number = 1; number < NSIG; number++) {
		struct sigaction action;

		if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
			sigaddset(&inheritance->ignored, number);
	}
	getrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
}

static void inheritance__restore(const struct inheritance *inheritance)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&inheritance->ignored, number) == 1 ? SIG_IGN : SIG_DFL);
	sigprocmask(SIG_SETMASK, &inheritance->blocked, NULL);
	setrlimit(RLIMIT_NOFILE, &inheritance->descriptors);
}

/* One byte releases the child. It answers with an errno, or exec closes the channel. */
static _Noreturn void run_child(const struct workload_options *options, int channel)
{
	char go = 0;

	inheritance__restore(options->inheritance);
	if (options->stdout_to_stderr)
		dup2(STDERR_FILENO, STDOUT_FILENO);
	if (TEMP_FAILURE_RETRY(read(channel, &go, sizeof(go))) != sizeof(go))
		_exit(EXIT_FAILURE);
	execvp(options->argv[0], options->argv);

	const int code = errno;

	send(channel, &code, sizeof(code), MSG_NOSIGNAL);
	_exit(code == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

struct error *workload__init(struct workload *workload, const struct workload_options *options)
{
	int ends[2];

	*workload = (struct workload){};
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error__errno(errno, "cannot start '%s'", options->argv[0]);

	/* The children of a process that ignores SIGCHLD leave no exit status. */
	if (sigismember(&options->inheritance->ignored, SIGCHLD))
		signal(SIGCHLD, SIG_DFL);

	const pid_t pid = fork();

	if (pid == 0) {
		close(ends[0]);
		run_child(options, ends[1]);
	}

	const int exit_fd = pid < 0 ? -1 : pidfd_open(pid, 0);
	const int code = errno;

	close(ends[1]);
	if (exit_fd < 0) {
		close(ends[0]);
		return error__errno(code, "cannot start '%s'", options->argv[0]);
	}
	*workload = (struct workload){ pid, exit_fd, ends[0], options->argv[0] };
	return NULL;
}

void workload__deinit(struct workload *workload)
{
	if (!workload->pid)
		return;
	workload__stop(workload, SIGTERM);
	close(workload->channel);
	close(workload->exit_fd);
	*workload = (struct workload){};
}

struct error *workload__release(struct workload *workload)
{
	int code = 0;

	workload->released = true;
	send(workload->channel, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(workload->channel, &code, sizeof(code))) != sizeof(code))
		return NULL;
	workload__wait(workload);

	struct error *error = error__errno(code, "cannot run '%s'", workload->program);

	error->exit_status = workload__exit_status(workload);
	return error;
}

static bool reap(struct workload *workload, int flags)
{
	if (workload->pid && !workload->reaped)
		workload->reaped = TEMP_FAILURE_RETRY(wait4(workload->pid, &workload->wait_status,
							    flags, &workload->usage)) != 0;
	return workload->reaped;
}

bool workload__has_exited(struct workload *workload)
{
	return reap(workload, WNOHANG);
}

void workload__wait(struct workload *workload)
{
	reap(workload, 0);
}

void workload__stop(struct workload *workload, int signal)
{
	struct pollfd exited = { workload->exit_fd, POLLIN };
	sigset_t all;

	if (!workload->pid || workload__has_exited(workload))
		return;
	kill(workload->pid, workload->released ? signal : SIGKILL);
	sigfillset(&all); /* a signal must neither cut the grace short nor begin it anew */
	if (ppoll(&exited, 1, &(struct timespec){ GRACE_SECONDS }, &all) <= 0)
		kill(workload->pid, SIGKILL);
	workload__wait(workload);
}

int workload__exit_status(const struct workload *workload)
{
	if (WIFSIGNALED(workload->wait_status))
		return EXIT_SIGNALLED + WTERMSIG(workload->wait_status);
	return WEXITSTATUS(workload->wait_status);
}
