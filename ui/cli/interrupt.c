#include "ui/cli/interrupt.h"

#include "util/base/clock.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <unistd.h>

static const int STOP_SIGNALS[] = { SIGINT, SIGTERM, SIGHUP };

static volatile sig_atomic_t caught;
static volatile sig_atomic_t relay_fd;

static void tick(int number __attribute__((unused)))
{
	alarm(1);
}

void interrupt__end_stalls(void)
{
	sigaction(SIGALRM, &(struct sigaction){ .sa_handler = tick }, NULL);
	tick(SIGALRM);
}

static void note_signal(int number)
{
	caught = number;
	interrupt__end_stalls();
}

static void relay_signal(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	const int interrupted_errno = errno;

	note_signal(number);
	send(relay_fd, info, sizeof(*info), MSG_NOSIGNAL);
	errno = interrupted_errno;
}

struct error *interrupt__relay(int *fd)
{
	const struct sigaction action = { .sa_sigaction = relay_signal,
					  .sa_flags = SA_SIGINFO | SA_RESTART };
	sigset_t signals;
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends) < 0)
		return error__errno(errno, "cannot wait for signals");
	*fd = ends[0];
	relay_fd = ends[1];
	sigemptyset(&signals);
	sigaddset(&signals, SIGINT);
	sigaddset(&signals, SIGTERM);
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
	return NULL;
}

void interrupt__catch(bool only_once)
{
	const struct sigaction action = {
		.sa_handler = note_signal,
		.sa_flags = SA_RESTART | (only_once ? SA_RESETHAND : 0),
	};

	for (size_t i = 0; i < ARRAY_SIZE(STOP_SIGNALS); i++) {
		struct sigaction before;

		if (sigaction(STOP_SIGNALS[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
			sigaction(STOP_SIGNALS[i], &action, NULL);
	}
}

bool interrupt__is_pending(void)
{
	return caught;
}

int interrupt__exit_status(void)
{
	return caught && caught != SIGINT ? 128 + caught : 0;
}

void interrupt__wait(struct pollfd *descriptors, nfds_t count, uint64_t deadline)
{
	const uint64_t now = clock__now(), left = deadline > now ? deadline - now : 0;
	const struct timespec timeout = { left / NSEC_PER_SEC, left % NSEC_PER_SEC };
	sigset_t none, stops, before;

	sigemptyset(&none);
	sigemptyset(&stops);
	for (size_t i = 0; i < ARRAY_SIZE(STOP_SIGNALS); i++)
		sigaddset(&stops, STOP_SIGNALS[i]);
	/* Blocked, so that none can slip in between the check and the sleep. */
	pthread_sigmask(SIG_BLOCK, &stops, &before);
	if (!caught)
		ppoll(descriptors, count, deadline == NO_DEADLINE ? NULL : &timeout, &none);
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}
