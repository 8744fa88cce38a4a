#include "ui/cli/rehearsal.h"

#include <sys/stat.h>

static struct error *pass_and_keep_log(struct streaming_job *job, struct command *command,
				       bool is_rehearsal, char **lines)
{
	FILE *const stream = command->log.stream;
	size_t size = 0;

	command->log.stream = open_memstream(lines, &size);
	if (!command->log.stream)
		out_of_memory();

	struct error *error = job->pass(job, command, is_rehearsal);

	fclose(command->log.stream);
	command->log.stream = stream;
	return error;
}

struct error *streaming_job__run(struct streaming_job *job, struct command *command,
				 const char *recording)
{
	AUTO_FREE char *early = NULL;
	AUTO_FREE char *late = NULL;
	struct stat status;

	if (!command->stdout_is_terminal || command->no_pager || strcmp(recording, "-") == 0 ||
	    stat(recording, &status) < 0 || !S_ISREG(status.st_mode))
		return job->pass(job, command, false);

	OWNED(error) recurring = pass_and_keep_log(job, command, true, &early);

	if (recurring && !*early)
		return job->pass(job, command, false);
	command__start_pager(command);
	fputs(early, command->log.stream);
	fflush(command->log.stream);

	struct error *error = pass_and_keep_log(job, command, false, &late);

	error = error__first(error, output__flush(&command->out));
	for (char *rest = late; rest && *rest && !command->out.write_error;) {
		const char *line = strsep(&rest, "\n");

		if (!strstr(early, line))
			fprintf(command->log.stream, "%s\n", line);
	}
	return error;
}
