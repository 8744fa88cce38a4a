#include "util/session/chunk.h"

#include "util/data/read/ordering.h"

void task_snapshot__init(struct task_snapshot *task, const struct machine *machine,
			 const struct thread *thread)
{
	*task = (struct task_snapshot){ thread->serial,	 thread->uid,
					thread->comm,	 thread->process->command_line,
					thread->is_idle, thread->exited };
	address_space__assign(&task->user, &thread->process->space);
	address_space__assign(&task->before_exec, &thread->process->before_exec);
	address_space__assign(&task->kernel, &machine->kernel);
	address_space__assign(&task->functions, &machine->functions);
}

void task_snapshot__deinit(struct task_snapshot *task)
{
	address_space__deinit(&task->user);
	address_space__deinit(&task->before_exec);
	address_space__deinit(&task->kernel);
	address_space__deinit(&task->functions);
}

void chunk__empty(struct chunk *chunk)
{
	vector__for_each (task, &chunk->tasks)
		task_snapshot__deinit(task);
	chunk->items.count = chunk->tasks.count = chunk->completed.count = 0;
	chunk->damage = (struct damage){};
	chunk->then = READER_RECORD;
	error__delete(STEAL(chunk->failure));
	held_list__deinit(&chunk->held_samples);
}

void chunk__deinit(struct chunk *chunk)
{
	chunk__empty(chunk);
	vector__deinit(&chunk->items);
	vector__deinit(&chunk->tasks);
	vector__deinit(&chunk->completed);
	batch__delete_all(STEAL(chunk->held_batches));
}
