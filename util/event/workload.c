#include "util/event/workload.h"

#include "util/base/clock.h"
#include "util/event/breakpoints.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/signalfd.h>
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
	sigset_t child_signal;
	int ends[2];

	*workload = (struct workload){};
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return error__errno(errno, "cannot start '%s'", options->argv[0]);

	/* The children of a process that ignores SIGCHLD leave no exit status. */
	if (sigismember(&options->inheritance->ignored, SIGCHLD))
		signal(SIGCHLD, SIG_DFL);
	sigemptyset(&child_signal);
	sigaddset(&child_signal, SIGCHLD);
	pthread_sigmask(SIG_BLOCK, &child_signal, NULL);

	const int change_fd = signalfd(-1, &child_signal, SFD_CLOEXEC | SFD_NONBLOCK);
	const pid_t pid = change_fd < 0 ? -1 : fork();
	const int code = errno;

	if (pid == 0) {
		close(ends[0]);
		run_child(options, ends[1]);
	}
	close(ends[1]);
	if (pid < 0) {
		close(change_fd);
		close(ends[0]);
		return error__errno(code, "cannot start '%s'", options->argv[0]);
	}
	*workload = (struct workload){ pid, change_fd, ends[0], options->argv };
	return NULL;
}

void workload__deinit(struct workload *workload)
{
	if (!workload->pid)
		return;
	workload__stop(workload, SIGTERM);
	close(workload->channel);
	close(workload->change_fd);
	*workload = (struct workload){};
}

/* It is traced only until its program has been loaded. */
static struct error *place_breakpoints(struct workload *workload, const struct evlist *evlist)
{
	siginfo_t stop = {};

	TEMP_FAILURE_RETRY(waitid(P_PID, workload->pid, &stop, WSTOPPED | WEXITED | WNOWAIT));

	struct error *error = breakpoints__move(evlist, workload->pid);

	if (error)
		kill(workload->pid, SIGKILL);
	ptrace(PTRACE_DETACH, workload->pid, 0, 0);
	return error;
}

struct error *workload__release(struct workload *workload, const struct evlist *evlist)
{
	const bool stops_at_exec = breakpoints__await_exec(evlist);
	int code = 0;

	if (stops_at_exec && ptrace(PTRACE_SEIZE, workload->pid, 0, PTRACE_O_TRACEEXEC))
		return error__errno(errno, "cannot stop '%s' to find its symbols",
				    workload->argv[0]);
	workload->released = true;
	send(workload->channel, "", 1, MSG_NOSIGNAL);
	if (TEMP_FAILURE_RETRY(read(workload->channel, &code, sizeof(code))) != sizeof(code))
		return stops_at_exec ? place_breakpoints(workload, evlist) : NULL;
	workload__wait(workload);

	struct error *error = error__errno(code, "cannot run '%s'", workload->argv[0]);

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
	struct signalfd_siginfo change;

	if (workload->pid)
		(void)!read(workload->change_fd, &change, sizeof(change));
	return reap(workload, WNOHANG);
}

void workload__wait(struct workload *workload)
{
	reap(workload, 0);
}

void workload__stop(struct workload *workload, int signal)
{
	const uint64_t deadline = clock__now() + GRACE_SECONDS * NSEC_PER_SEC;
	struct pollfd change = { workload->change_fd, POLLIN };

	if (!workload->pid || workload__has_exited(workload))
		return;
	kill(workload->pid, workload->released ? signal : SIGKILL);
	for (uint64_t now; (now = clock__now()) < deadline;) {
		poll(&change, 1, (int)howmany(deadline - now, NSEC_PER_MSEC));
		if (workload__has_exited(workload))
			return;
	}
	kill(workload->pid, SIGKILL);
	workload__wait(workload);
}

int workload__exit_status(const struct workload *workload)
{
	if (WIFSIGNALED(workload->wait_status))
		return EXIT_SIGNALLED + WTERMSIG(workload->wait_status);
	return WEXITSTATUS(workload->wait_status);
}

int workload__conclude(struct workload *workload, bool was_interrupted)
{
	const bool stopped_by_us = !workload__has_exited(workload);

	if (stopped_by_us)
		workload__stop(workload, SIGTERM);
	if ((stopped_by_us || was_interrupted) && WIFSIGNALED(workload->wait_status))
		return EXIT_SUCCESS;
	return workload__exit_status(workload);
}
