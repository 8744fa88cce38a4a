#include "util/capture/tasks/command_lines.h"

#include "util/system/process.h"

struct unread_exec {
	int32_t pid;
	uint64_t time;
	char comm[16];
};

void command_lines__deinit(struct command_lines *lines)
{
	id_map__deinit(&lines->looked_at);
	vector__deinit(&lines->unread);
}

void command_lines__note_comm(struct command_lines *lines, const struct task_filter *filter,
			      const struct record *record)
{
	struct comm_record comm;

	if (!record__as_comm(record, &comm) || !comm.exec || comm.pid <= 0 ||
	    !task_filter__may_select(filter, comm.tid))
		return;

	struct unread_exec exec = { comm.pid, record->time };

	memcpy(exec.comm, comm.comm, strnlen(comm.comm, sizeof(exec.comm) - 1));
	vector__push(&lines->unread, exec);
	id_map__remove(&lines->looked_at, (uint32_t)comm.pid);
}

void command_lines__note_sample(struct command_lines *lines, const struct task_filter *filter,
				const struct record *record, struct synthesis *news)
{
	const struct task_ids ids = record->ids;

	if (ids.pid <= 0 || id_map__get(&lines->looked_at, (uint32_t)ids.pid) != ID_NONE)
		return;
	id_map__set(&lines->looked_at, (uint32_t)ids.pid, true);

	AUTO_FREE char *text =
		task_filter__may_select(filter, ids.tid) ? process__command_line(ids.tid) : NULL;

	if (text)
		synthesis__command_line(news, ids.pid, text);
}

/* False if it is too early. By another name, the process may have gone on to its next program. */
static bool read_exec(const struct unread_exec *exec, struct synthesis *news)
{
	AUTO_FREE char *text = process__command_line(exec->pid);
	struct thread_status status;

	if (!thread_status__read(&status, exec->pid) || status.exited ||
	    strcmp(status.comm, exec->comm) != 0)
		return true;
	news->time = exec->time;
	if (text)
		synthesis__command_line(news, exec->pid, text);
	return text;
}

void command_lines__collect(struct command_lines *lines, bool ends_round, struct synthesis *news)
{
	size_t kept = 0;

	vector__for_each (exec, &lines->unread) {
		if (!read_exec(exec, news) && !ends_round)
			lines->unread.items[kept++] = *exec;
	}
	lines->unread.count = kept;
}

void command_lines__tidy(struct command_lines *lines)
{
	id_map__deinit(&lines->looked_at);
}
