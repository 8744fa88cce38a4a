/* perf record: the workload, the recorder and the signals that end them. */
#include "builtin.h"
#include "ui/cli/interrupt.h"
#include "ui/cli/record_flags.h"
#include "ui/cli/record_options.h"
#include "ui/stdio/record_summary.h"

#include <errno.h>

/* All that a signal handler can reach. */
static struct recorder *_Atomic signalled_recorder;
static volatile sig_atomic_t was_interrupted;

/* Handling SIGPIPE at all makes the write that caused it fail instead. */
static void handle_signal(int signal)
{
	if (signal == SIGPIPE || !signalled_recorder)
		return;
	if (signal == SIGUSR2) {
		recorder__switch_output(signalled_recorder);
	} else {
		was_interrupted = true;
		recorder__stop(signalled_recorder);
		interrupt__end_stalls();
	}
}

/* A hang-up that our caller ignores, as under nohup, stays ignored. */
static struct error *run_until_signal(struct recorder *recorder, const struct inheritance *caller)
{
	static const int handled[] = { SIGINT, SIGTERM, SIGHUP, SIGUSR2, SIGPIPE };
	struct sigaction earlier[ARRAY_SIZE(handled)];
	sigset_t signals;

	sigemptyset(&signals);
	signalled_recorder = recorder;
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		const bool ignored = handled[i] == SIGHUP && sigismember(&caller->ignored, SIGHUP);
		const struct sigaction action = { .sa_handler = ignored ? SIG_IGN : handle_signal,
						  .sa_flags = SA_RESTART };

		sigaction(handled[i], &action, &earlier[i]);
		sigaddset(&signals, handled[i]);
	}
	pthread_sigmask(SIG_UNBLOCK, &signals, NULL);

	struct error *error = recorder__run(recorder);

	signalled_recorder = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(handled); i++) {
		if (handled[i] != SIGUSR2) /* a request that comes just too late must not kill us */
			sigaction(handled[i], &earlier[i], NULL);
	}
	return error;
}

static bool shares_standard_output(const struct output_settings *output)
{
	return output->path &&
	       (strcmp(output->path, "-") == 0 || strcmp(output->path, "/dev/stdout") == 0);
}

static bool is_lack_of_room(int code)
{
	return code == ENOSPC || code == EDQUOT || code == EFBIG;
}

struct error *record_run(struct record_options *options, struct command *command, int argc,
			 char **argv)
{
	const struct output_settings *output = &options->settings.output;
	CLEANUP(workload__deinit) struct workload workload = {};
	OWNED(recorder) recorder = NULL;
	struct inheritance inheritance;
	const struct workload_options launch = {
		argv, &inheritance, options->keeps_standard_output || shares_standard_output(output)
	};
	const struct recorder_job job = {
		.settings = &options->settings,
		.evlist = &options->target.evlist,
		.target = &options->target.target,
		.workload = argc ? &workload : NULL,
		.log = &command->log,
	};

	inheritance__save(&inheritance);
	TRY(record_options__resolve(options, command, argc));
	if (record_flags__is_dry_run(options->flags))
		return NULL;
	if (argc)
		TRY(workload__init(&workload, &launch));
	TRY(recorder__new(&job, &recorder));

	struct error *error = run_until_signal(recorder, &inheritance);
	const struct recorder_totals totals = recorder__totals(recorder);

	if (error && totals.samples && is_lack_of_room(error->code))
		return error__hint(error, "what was written until then can be read");
	TRY(error);
	if (argc)
		command->exit_status = workload__conclude(&workload, was_interrupted);
	record_summary__print(&totals, output, &command->log);
	return NULL;
}

struct error *cmd_record(struct command *command, int argc, char **argv)
{
	CLEANUP(record_options__deinit) struct record_options options = {};

	record_options__add_all(&options, command);
	TRY(command__parse(command, "[<options>] [--] [<command> [<arguments>]]", &argc, &argv));
	return record_run(&options, command, argc, argv);
}
