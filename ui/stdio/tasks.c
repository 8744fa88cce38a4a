#include "ui/stdio/tasks.h"

#include "ui/stdio/units.h"

#include <inttypes.h>

/* Beyond this a chain of forks is indented no further, so that the text stays linear in size. */
enum { DEEPEST_INDENT = 200, NUMBERS_WIDTH = 32 };

struct task {
	const struct thread *thread;
	struct task *parent, *first_child, *next_sibling;
};

DEFINE_VECTOR(task_vector, struct task);

static int compare_ages(const void *left, const void *right)
{
	const struct task *a = left, *b = right;

	return COMPARE(a->thread->serial, b->thread->serial);
}

static int compare_tids(const void *left, const void *right)
{
	const struct task *a = *(struct task *const *)left, *b = *(struct task *const *)right;
	const int order = COMPARE(a->thread->tid, b->thread->tid);

	return order ? order : compare_ages(a, b);
}

/* A parent is the latest older thread with that tid: right under tid reuse, and free of cycles. */
static void find_parents(struct task_vector *tasks, struct task *root)
{
	CLEANUP(id_map__deinit) struct id_map latest = {};

	vector__sort(tasks, compare_ages);
	vector__for_each (task, tasks) {
		const int32_t parent_tid = task->thread->parent_tid;
		const uint32_t parent = parent_tid > 0 ? id_map__get(&latest, parent_tid) : ID_NONE;

		task->parent = parent == ID_NONE ? root : &tasks->items[parent];
		id_map__set(&latest, task->thread->tid, task - tasks->items);
	}
}

static void link_children(struct task_vector *tasks)
{
	AUTO_VECTOR VECTOR(struct task *) by_tid = {};

	vector__for_each (task, tasks)
		vector__push(&by_tid, task);
	vector__sort(&by_tid, compare_tids);
	for (size_t i = by_tid.count; i--;) {
		struct task *task = by_tid.items[i];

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

	while (!(error = session__next(session, &item)) && item.kind != SESSION_END)
		continue;
	vector__for_each (thread, &session->machine.threads)
		vector__push(&tasks, (struct task){ *thread });
	find_parents(&tasks, &root);
	link_children(&tasks);
	output__text(out, "#      pid      tid     ppid  comm\n");
	print_tree(&root, with_mappings, out);
	return error__first(error, session__conclude(session));
}
