#include "ui/cli/bus_error.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static void say_why(void)
{
	static const char why[] =
		"error: a file shrank while it was being read, or its disk failed\n";

	(void)!write(STDERR_FILENO, why, sizeof(why) - 1);
}

static void give_up(int number, siginfo_t *info, void *context __attribute__((unused)))
{
	static atomic_flag is_ending = ATOMIC_FLAG_INIT;

	if (info->si_code != BUS_ADRERR) {
		signal(number, SIG_DFL);
		raise(number);
		return;
	}
	/* Several threads may be reading the file. */
	while (atomic_flag_test_and_set(&is_ending))
		pause();
	quick_exit(EXIT_FAILURE);
}

void bus_error__catch(void)
{
	at_quick_exit(say_why);
	sigaction(SIGBUS, &(struct sigaction){ .sa_sigaction = give_up, .sa_flags = SA_SIGINFO },
		  NULL);
}
