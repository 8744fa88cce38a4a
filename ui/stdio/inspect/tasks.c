#include "ui/stdio/inspect/tasks.h"

#include "ui/stdio/units.h"

#include <inttypes.h>

/* Beyond this a chain of forks is indented no further, so that the text stays linear in size. */
enum { DEEPEST_INDENT = 200, NUMBERS_WIDTH = 32 };

struct task {
	const struct thread *thread;
	struct task *parent, *first_child, *next_sibling;
	const struct task *reached_from;
};

DEFINE_VECTOR(task_vector, struct task);

static int compare_tids(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return COMPARE(a->thread->tid, b->thread->tid);
}

static void find_parents(struct task_vector *tasks, struct task *root)
{
	vector__for_each (task, tasks) {
		const struct task wanted = { &(struct thread){ .tid = task->thread->parent_tid } };

		if (task->thread->parent_tid > 0)
			task->parent = bsearch(&wanted, tasks->items, tasks->count, sizeof(*task),
					       compare_tids);
		if (!task->parent)
			task->parent = root;
	}
}

/* Once a tid has been used again, a thread may seem to descend from itself. */
static void break_cycles(struct task_vector *tasks, struct task *root)
{
	vector__for_each (start, tasks) {
		struct task *task = start;

		for (; task != root && !task->reached_from; task = task->parent)
			task->reached_from = start;
		if (task->reached_from == start)
			task->parent = root;
	}
}

static void link_tree(struct task_vector *tasks, struct task *root)
{
	vector__sort(tasks, compare_tids);
	find_parents(tasks, root);
	break_cycles(tasks, root);
	for (size_t i = tasks->count; i--;) {
		struct task *task = &tasks->items[i];

		task->next_sibling = task->parent->first_child;
		task->parent->first_child = task;
	}
}

static void print_mappings(const struct thread *thread, int indent, struct output *out)
{
	AUTO_VECTOR struct mapping_vector mappings = {};

	address_space__list(&thread->process->space, &mappings);
	vector__for_each (mapping, &mappings) {
		output__repeat(out, ' ', NUMBERS_WIDTH + indent);
		output__printf(out, "%" PRIx64 "-%" PRIx64 " ", mapping->start, mapping->end);
		print_permissions(mapping->protection, mapping->flags, out);
		output__printf(out, " %08" PRIx64 " %" PRIu64 " %s\n", mapping->file_offset,
			       mapping->inode, mapping->dso->path->text);
	}
}

static void print_tree(const struct task *root, bool with_mappings, struct output *out)
{
	int depth = 1;

	for (const struct task *task = root->first_child; task;) {
		const struct thread *thread = task->thread;
		const int indent = thread->tid ? MIN(depth, DEEPEST_INDENT) : 0;

		output__printf(out, "  %8d %8d %8d |%*s%s\n", thread->pid, thread->tid,
			       thread->parent_tid, indent, "", thread->comm->text);
		if (with_mappings)
			print_mappings(thread, indent, out);
		if (task->first_child) {
			task = task->first_child;
			depth++;
			continue;
		}
		for (; task != root && !task->next_sibling; task = task->parent)
			depth--;
		task = task->next_sibling;
	}
}

struct error *tasks__print(struct session *session, bool with_mappings, struct output *out)
{
	AUTO_VECTOR struct task_vector tasks = {};
	struct task root = {};
	struct session_item item;
	struct error *error;

	vector__for_each (event, &session->recording->events)
		reader__ignore_samples(session->reader, *event);
	while (!(error = session__next(session, &item)) && item.kind != SESSION_END)
		continue;
	for (size_t i = 0; i < session->machine.threads.count; i++) {
		const struct thread *thread = session->machine.threads.items[i];

		/* The lookup names a thread that has no command. */
		vector__push(&tasks, (struct task){ machine__thread(&session->machine, thread->pid,
								    thread->tid) });
	}
	link_tree(&tasks, &root);
	output__text(out, "#      pid      tid     ppid  comm\n");
	print_tree(&root, with_mappings, out);
	return error__first(error, session__conclude(session));
}
